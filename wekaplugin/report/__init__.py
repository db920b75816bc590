"""Plots, drawn from plain tables, and the HTML pages that hold them."""
