"""The terms of the papers' naive Bayes, which are densities and not tables."""
