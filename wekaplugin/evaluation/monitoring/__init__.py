"""New rows beside those that a model learned from. Only sums are kept, so any number of rows will do."""
