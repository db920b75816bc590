"""Which attributes a model uses, and with what weights."""
