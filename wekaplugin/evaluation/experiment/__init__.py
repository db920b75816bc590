"""Runs over many data sets, which are saved as they end."""
