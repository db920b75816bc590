"""Which terms a model has."""
