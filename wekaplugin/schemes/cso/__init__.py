"""The search for artificial training rows: particles as tables, and their fitness."""
