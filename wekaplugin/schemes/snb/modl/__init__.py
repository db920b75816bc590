"""MODL discretisation and grouping: each attribute's intervals or groups."""
