"""A model as PMML 4.4, which scoring engines take."""
