"""Calling WEKA: its JVM, its baselines and its Explorer."""
