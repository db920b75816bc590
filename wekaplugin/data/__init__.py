"""The dataset type, ARFF and CSV, and WEKA's shuffles and folds."""
