"""The engine of the points models: a generalised additive model on plain arrays."""
