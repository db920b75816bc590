"""Every number of a points model, so that a row can be added up from the page alone."""

import numpy as np

from wekaplugin.explain.lookup import Show, example_row, how_to_read, meaning, note_on, points_format
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.rows import added_up
from wekaplugin.explain.text import signed
from wekaplugin.report.card import in_parts
from wekaplugin.report.page import Page
from wekaplugin.text.tables import TextTable, counted

_MOST_NUMBERS = 15_000
_MOST_TERMS = 100


def add_tables(page: Page, view: PointsModel) -> None:
    show = points_format(view, 1)
    page.section("Adding up", how_to_read(view))
    order = sorted(view.strongest_first, key=lambda at: len(view.tables[at].axes))
    sizes = np.cumsum([view.tables[at].points[..., : view.link.shown].size for at in order])
    shown = order[: min(int(sizes.searchsorted(_MOST_NUMBERS)), _MOST_TERMS)]
    if left_out := len(order) - len(shown) + len(view.model.texts):
        page.note(f"The page has no room for {counted(left_out, 'term')}; an exported calculator has all.")
    columns = view.favoured if view.link.shown > 1 else [" for ".join(["Points", *view.favoured])]
    base = TextTable("Base", ["", *columns], [["Every row", *map(show, view.link.base[: len(columns)])]])
    page.add(base, *(_single(view, at, columns, show) for at in shown if len(view.tables[at].axes) == 1))
    for at in (at for at in shown if len(view.tables[at].axes) > 1):
        page.add(*(_pair(view, at, total, show) for total in range(len(columns))))
    last = meaning(view, show)
    page.heading(last.title)
    page.note(
        " ".join(["Between two totals, take a value in between."] * (view.link.shown == 1) + [*last.notes])
    )
    page.add(*in_parts(last))
    page.heading("One row, worked through")
    page.add(added_up(view, example_row(view), "A made-up row", _MOST_TERMS).table)


def _single(view: PointsModel, at: int, columns: list[str], show: Show) -> TextTable:
    headings, (name, unit) = view.headings(at), view.link.multiplier
    points = view.tables[at].points[headings.index, : len(columns)]
    rows = [
        [heading, *(signed(show(x)) for x in own), *[f"{np.exp(unit * own[0]):#.4g}"] * bool(name)]
        for heading, own in zip(headings, points, strict=True)
    ]
    header = ["Value", *columns, *[name.capitalize()] * bool(name)]
    return TextTable(view.names[at], header, rows, list(filter(None, [note_on(view, at)])))


def _pair(view: PointsModel, at: int, total: int, show: Show) -> TextTable:
    sides, names = [view.headings(at, side) for side in (0, 1)], view.terms[at]
    points = view.tables[at].points[np.ix_(sides[0].index, sides[1].index)][..., total]
    rows = [[name, *(signed(show(x)) for x in own)] for name, own in zip(sides[0], points, strict=True)]
    title = (
        view.names[at] + f", for {view.favoured[total]}" * (view.link.shown > 1)
        if view.favoured
        else view.names[at]
    )
    return TextTable(title, [f"{names[0]} \u2193 {names[1]} \u2192", *sides[1]], rows)
