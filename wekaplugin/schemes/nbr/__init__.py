"""Naive Bayes for regression, in float64."""
