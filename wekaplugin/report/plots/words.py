"""The words that give and take most points."""

import pandas as pd

from wekaplugin.explain.words import by_class, strongest_words
from wekaplugin.report.plots.effects import evidence_panel
from wekaplugin.report.plots.panel import Gallery

_MOST_CLASSES = 12


def word_gallery(words: pd.DataFrame) -> Gallery:
    """A panel for each text and total. `words` is the table of a global explanation."""
    panels = []
    for name, lines in words.groupby("attribute", sort=False):
        totals = by_class(lines)
        figure = f"the weightiest of {len(lines) // len(totals) - 2:,} words"
        for label, own in list(totals.items())[:_MOST_CLASSES]:
            givers, takers = strongest_words(own, 10 if len(totals) == 1 else 6)
            meaning = "Points" if label is None else f"Points for {label}"
            if len(points := pd.concat([givers, takers[::-1]])):
                title = str(name) if len(totals) == 1 else f"{name}: {label}"
                panels.append(evidence_panel(title, points, meaning, figure * (len(totals) == 1)))
    return Gallery(panels)
