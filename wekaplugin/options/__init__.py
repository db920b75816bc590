"""Each option, declared once for the command line, the estimators and the WEKA classes."""
