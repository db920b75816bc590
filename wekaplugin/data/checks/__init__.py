"""What in a table would mislead a fit or a test."""
