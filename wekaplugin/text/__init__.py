"""Numbers, cells and tables as text."""
