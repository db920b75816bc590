"""A model as a calculator in one HTML file."""
