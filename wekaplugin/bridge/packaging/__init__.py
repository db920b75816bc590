"""Building and installing the WEKA package."""
