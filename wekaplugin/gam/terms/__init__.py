"""The terms that a model may have, and their columns on the rows."""
