"""Given the terms, their coefficients and their smoothness."""
