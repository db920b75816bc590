"""Score cards: the few steps and whole points that best stand in for a full points model."""
