"""What columns and cells mean, and how those of two tables are matched."""
