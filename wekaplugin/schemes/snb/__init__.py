"""Selective Naive Bayes on arrays: MODL partitions, attribute weights and parsimonious selection."""
