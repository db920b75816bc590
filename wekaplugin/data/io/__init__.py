"""Files: reading and writing them, with a folder for each large format."""
