"""A folder for each scheme, and the registry that lists them."""
