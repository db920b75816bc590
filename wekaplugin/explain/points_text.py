"""A points model as text that a person can add a row up from."""

import textwrap
from collections.abc import Sequence

import numpy as np
import pandas as pd

from wekaplugin.explain.lookup import Show, how_to_read, meaning, note_on, points_format
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.text import shortened, signed
from wekaplugin.explain.words import words_text
from wekaplugin.text.tables import align_columns, counted

_WIDTH = 100
_MOST_LINES = 60
_MOST_CELLS = 150


def points_text(view: PointsModel, most: int, words: pd.DataFrame | None) -> str:
    """The base, the strongest terms, and what the total means."""
    if not view.terms and not view.link.risks:
        return "No attribute changes the prediction."
    show = points_format(view)
    totals = [""] if view.link.shown == 1 else [shortened(each, 24) for each in view.favoured]
    base = "   ".join(
        f"{name}: {show(base)}".removeprefix(": ") for name, base in zip(totals, view.link.base, strict=False)
    )
    if view.link.multiplier[0] == "factor":
        base += f", a rate of {np.exp(view.link.base[0]):.6g}"
    blocks = [textwrap.fill(how_to_read(view), _WIDTH), textwrap.fill(f"Base   {base}", _WIDTH)]
    blocks += [] if words is None else [words_text(words)]
    order = [at for at in view.strongest_first if view.strengths[at] > 0]
    for at in order[:most]:
        lay_out = _single if len(view.tables[at].axes) == 1 else _pair
        name = view.names[at] if (note := note_on(view, at)) else shortened(view.names[at], 80)
        note = textwrap.indent(textwrap.fill(note, _WIDTH - 2), "  ")
        blocks.append(f"{name}\n{lay_out(view, at, totals, show)}\n{note}".rstrip())
    if len(order) > most:
        blocks.append(f"and {counted(len(order) - most, 'weaker term')}")
    return "\n\n".join([*blocks, *_meaning(view, show)])


def _single(view: PointsModel, at: int, totals: Sequence[str], show: Show) -> str:
    lines = view.lines(at)
    shown = lines if len(lines) <= _MOST_LINES else lines.nlargest(_MOST_LINES, "share").sort_index()
    points = view.tables[at].points[shown.index].T
    rows = [[name, *(signed(show(each)) for each in own)] for name, own in zip(totals, points, strict=False)]
    if name := view.link.multiplier[0]:
        rows.append([name, *(f"{x:#.4g}" for x in np.exp(view.link.multiplier[1] * points[0]))])
    text = _wrapped([["", *(shortened(label, 30) for label in view.headings(at)[shown.index])], *rows])
    return text + f"\n  and {len(lines) - len(shown):,} rarer labels" * (len(lines) > len(shown))


def _pair(view: PointsModel, at: int, totals: Sequence[str], show: Show) -> str:
    sides = [view.headings(at, side) for side in (0, 1)]
    points = view.tables[at].points[np.ix_(sides[0].index, sides[1].index)]
    if len(sides[0]) * len(sides[1]) * len(totals) > _MOST_CELLS:
        return f"  {len(sides[0])} by {len(sides[1])} cells: the page of explain -report has them all."
    names = list(view.terms[at])
    if len(sides[0]) > len(sides[1]):
        sides, names, points = sides[::-1], names[::-1], points.swapaxes(0, 1)
    rows = [
        [f"{shortened(label, 24)} {name}".rstrip(), *(signed(show(each)) for each in own)]
        for label, line in zip(sides[0], points, strict=True)
        for name, own in zip(totals, line.T, strict=False)
    ]
    corner = " \\ ".join(shortened(name, 16) for name in names)
    return _wrapped([[corner, *(shortened(label, 24) for label in sides[1])], *rows])


def _meaning(view: PointsModel, show: Show) -> list[str]:
    table = meaning(view, show)
    if view.link.shown > 1:
        return [*table.notes, *[align_columns([table.header, *table.rows])] * bool(table.rows)]
    found = [f"{shortened(table.title, 90)}\n{_wrapped(list(zip(table.header, *table.rows, strict=True)))}"]
    terms = zip(view.names, [*view.tables, *view.model.texts], strict=False)
    if widening := ", ".join(shortened(name) for name, term in terms if term.points[..., 1:].any()):  # type: ignore[attr-defined]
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
