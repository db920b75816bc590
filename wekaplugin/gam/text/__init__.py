"""Free text in a points model. Its words are too many for the dense fit, so they enter it as one score."""
