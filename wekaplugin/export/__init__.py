"""A model as a query, a workbook or a page, and the points that they share with ``predict``."""
