"""The scikit-learn classes, their input checks and their saved form."""
