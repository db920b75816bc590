"""Targets that one total ranks: ordered classes, and times to an event."""
