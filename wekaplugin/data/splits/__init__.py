"""Which rows go together: folds, groups and subgroups."""
