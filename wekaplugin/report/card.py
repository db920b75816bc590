"""A score card on a page. In print it is a form, with a sheet to itself."""

import math
from dataclasses import replace

from wekaplugin.explain.card import Card
from wekaplugin.report.page import Page
from wekaplugin.report.tables import BOX
from wekaplugin.text.tables import TextTable

_PARTS = 3


def add_card(page: Page, card: Card, name: str) -> None:
    page.section(card.title, f"Model: {name}", is_sheet=True)
    page.blanks("Name", "Date")
    page.note(card.instruction)
    columns = card.terms[0].header[1:] if card.terms else ["Points"]
    boxes = [BOX] * len(columns)
    total = TextTable("", ["All together", *columns], [["Total", *boxes]])
    terms = (
        replace(x, rows=[*x.rows, *[["Points", *boxes]] * (x.rows[0][0] != "always")]) for x in card.terms
    )
    page.add(*terms, total)
    page.heading(card.meaning.title)
    page.add(*in_parts(card.meaning), marked=card.deciding)
    for note in [*card.meaning.notes, card.rule]:
        page.note(note)


def in_parts(table: TextTable) -> list[TextTable]:
    """A long one as several, to stand side by side."""
    length = max(math.ceil(len(table.rows) / _PARTS), 6)
    starts = range(0, len(table.rows), length)
    return [replace(table, title="", notes=(), rows=table.rows[at : at + length]) for at in starts]
