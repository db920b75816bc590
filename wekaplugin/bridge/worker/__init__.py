"""Answering WEKA: the process behind our Java classes."""
