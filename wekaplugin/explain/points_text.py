"""A points model as text that a person can add a row up from."""

import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.explain.words import words_text
from wekaplugin.model.axes import Knots
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import align_columns, counted

_WIDTH = 100
_MOST_LINES = 60
_MOST_CELLS = 150

Show = Callable[[float], str]


def points_text(view: PointsModel, most: int, words: pd.DataFrame | None) -> str:
    """The base, the strongest terms, and what the total means."""
    if not view.terms:
        return "No attribute changes the prediction."
    show = difference_format(Attribute(""), max([*view.strengths, *(text.size for text in view.model.texts)]))
    totals = [""] if view.link.shown == 1 else [shortened(each, 24) for each in view.favoured]
    base = "   ".join(
        f"{name}: {show(base)}".removeprefix(": ") for name, base in zip(totals, view.link.base, strict=False)
    )
    rule = f"Start from the base, and add each term's points. {_how_to_read(view)}"
    blocks = [textwrap.fill(rule, _WIDTH), textwrap.fill(f"Base   {base}", _WIDTH)]
    blocks += [] if words is None else [words_text(words)]
    order = [at for at in view.strongest_first if view.strengths[at] > 0]
    for at in order[:most]:
        lay_out = _single if len(view.tables[at].columns) == 1 else _pair
        blocks.append(f"{shortened(view.names[at], 80)}\n{lay_out(view, at, totals, show)}")
    if len(order) > most:
        blocks.append(f"and {counted(len(order) - most, 'weaker term')}")
    return "\n\n".join([*blocks, *_meaning(view, show)])


def _how_to_read(view: PointsModel) -> str:
    has_knots = any(isinstance(axis, Knots) for table in view.tables for axis in table.axes)
    between = "Between two listed numbers take points in between, and beyond them the last. " * has_knots
    if not view.tables:
        return ""
    return f"{between}A blank or a label that is not listed gets none."


def _single(view: PointsModel, at: int, totals: Sequence[str], show: Show) -> str:
    lines = view.lines(at)
    shown = lines if len(lines) <= _MOST_LINES else lines.nlargest(_MOST_LINES, "share").sort_index()
    points = view.tables[at].points[shown.index].T
    rows = [[name, *(signed(show(each)) for each in own)] for name, own in zip(totals, points, strict=False)]
    text = _wrapped([["", *(shortened(label, 30) for label in shown["label"])], *rows])
    return text + f"\n  and {len(lines) - len(shown):,} rarer labels" * (len(lines) > len(shown))


def _pair(view: PointsModel, at: int, totals: Sequence[str], show: Show) -> str:
    sides = [view.lines(at, side) for side in (0, 1)]
    points = view.tables[at].points[np.ix_(sides[0].index, sides[1].index)]
    if len(sides[0]) * len(sides[1]) * len(totals) > _MOST_CELLS:
        return f"  {len(sides[0])} by {len(sides[1])} cells: see a report, or an export."
    names = list(view.terms[at])
    if len(sides[0]) > len(sides[1]):
        sides, names, points = sides[::-1], names[::-1], points.swapaxes(0, 1)
    rows = [
        [f"{shortened(label, 24)} {name}".rstrip(), *(signed(show(each)) for each in own)]
        for label, line in zip(sides[0]["label"], points, strict=True)
        for name, own in zip(totals, line.T, strict=False)
    ]
    corner = " \\ ".join(shortened(name, 16) for name in names)
    return _wrapped([[corner, *(shortened(label, 24) for label in sides[1]["label"])], *rows])


def _meaning(view: PointsModel, show: Show) -> list[str]:
    table, target = view.link.table(), view.target
    if not table:
        return ["Each class has its own total. Its probability is exp(total), over the sum of that for all."]
    if "probability" in table:
        rows = [
            ["Total", *map(show, table["total"])],
            ["Probability", *(f"{p:.0%}" for p in table["probability"])],
        ]
        return [f"From the total to the probability of {shortened(view.favoured[0])}\n{_wrapped(rows)}"]
    answers = np.array(format_cells(target, np.ravel(list(table.values())[1:], "F"), 4))
    rows = [
        [name, *own]
        for name, own in zip(("Prediction", "90% from", "to"), answers.reshape(-1, 3).T, strict=True)
    ]
    lines = _wrapped([["Total", *map(show, table["total"])], *rows])
    found = [f"From the total to {shortened(target.name)}\n{lines}"]
    terms: Any = zip(view.names, view.model.terms, strict=True)
    if widening := ", ".join(shortened(name) for name, term in terms if term.points[..., 1:].any()):
        found.append(textwrap.fill(f"The interval's width also depends on {widening}.", _WIDTH))
    return found


def _wrapped(rows: Sequence[Sequence[str]]) -> str:
    """A wide table in parts, one under the other, each with the first column."""
    heads, *columns = zip(*rows, strict=True)
    parts: list[list[Sequence[str]]] = []
    room = 0
    for column in columns:
        width = max(map(len, column)) + 2
        if width > room:
            parts.append([heads])
            room = _WIDTH - 2 - max(map(len, heads))
        parts[-1].append(column)
        room -= width
    texts = (align_columns(list(zip(*part, strict=True))) for part in parts)
    return textwrap.indent("\n\n".join(texts), "  ")
