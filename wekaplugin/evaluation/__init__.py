"""Protocols, metrics, significance tests, and runs over one data set or many. Nothing here prints."""
