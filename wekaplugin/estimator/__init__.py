"""What the scikit-learn classes share, and all checks on input."""
