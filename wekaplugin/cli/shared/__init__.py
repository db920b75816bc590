"""What several commands read from a command line."""
