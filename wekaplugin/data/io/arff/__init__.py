"""WEKA's ARFF, read as WEKA reads it."""
