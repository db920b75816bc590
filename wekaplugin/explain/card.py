"""A score card as tables that a person can add up on paper. Nothing is left out, and nothing shortened."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise, product, zip_longest

import numpy as np

from wekaplugin.data.rounding import round_grid
from wekaplugin.explain.lookup import meaning
from wekaplugin.explain.points import PointsModel
from wekaplugin.model.axes import Labels, Steps
from wekaplugin.text.cells import cut_texts, format_cells, interval_texts
from wekaplugin.text.tables import TextTable, align_columns

_WIDTH = 100
_LABELS_WIDTH = 44
_MOST_TOTALS = 60
_FEWEST_LINES = 8  # in a part of the table of totals


@dataclass(frozen=True)
class Card:
    """`terms` have a value and its points in each row. A long value goes on in rows without points.

    The row of `meaning` that starts with `deciding` is the one from which the prediction changes.
    """

    title: str
    instruction: str
    terms: Sequence[TextTable]
    meaning: TextTable
    rule: str = ""
    """How the class is chosen, if not as the likeliest."""
    deciding: str | None = None

    def text(self) -> str:
        rows = [[term.header[0] * (at == 0), *row] for term in self.terms for at, row in enumerate(term.rows)]
        blocks = [f"=== {self.title} ===", textwrap.fill(self.instruction, _WIDTH)]
        if rows:
            blocks.append(align_columns([["Attribute", "Value", *self.terms[0].header[1:]], *rows], (0, 1)))
        return "\n\n".join(filter(None, [*blocks, _folded(self.meaning).text(), self.rule]))


def card_of(view: PointsModel) -> Card:
    link, title = view.link, f"Score card for {view.target.name}"
    columns = view.favoured if link.shown > 1 else ["Points"]
    order = sorted(view.strongest_first, key=lambda at: len(view.terms[at]))
    terms = [TextTable("", [view.names[at], *columns], _rows(view, at)) for at in order]
    instruction = "Add up the points of each attribute's value. What is not listed gets 0."
    if link.shown == 1:
        terms[:0] = [TextTable("", ["Start", *columns], [["always", f"{link.base[0]:.0f}"]])] * link.is_score
        title = (
            " = ".join([title, *[view.adverse] * ("probability" in link.table())]) if view.favoured else title
        )
        return Card(title, instruction, terms, *_meaning(view))
    unit = link.outcomes.logs(np.eye(link.shown))[0, 0]
    starts = link.outcomes.log_base / unit
    terms.insert(0, TextTable("", ["Start", *columns], [["always", *(f"{each:z.4g}" for each in starts)]]))
    return Card(title, f"Each class has a total. {instruction}", terms, _odds(unit))


def _rows(view: PointsModel, at: int) -> list[list[str]]:
    """A pair lists only the cells that have points."""
    table = view.tables[at]
    sides = [_values_of(view, at, side) for side in range(len(table.axes))]
    if len(sides) == 1 and isinstance(table.axes[0], Labels):
        last = table.axes[0].lines - 2
        sides[0].sort(key=lambda line: (max(line[0], last - 1), table.points[line[0]].tolist()))
    rows = []
    for cell in product(*sides):
        points = table.points[tuple(line for line, _ in cell)]
        if len(cell) == 1 or points.any():
            first, *rest = _wrapped([words for _, words in cell])
            rows.append([first, *(f"{each:+.0f}" if each else "0" for each in points)])
            rows += [[f"  {line}", *[""] * len(points)] for line in rest]
    return rows or [["any", *["0"] * view.link.shown]]


def _values_of(view: PointsModel, at: int, side: int) -> list[tuple[int, list[str]]]:
    """The lines that training saw, each as its labels or as one phrase."""
    axis, attribute = view.tables[at].axes[side], view.attributes[view.tables[at].columns[side]]
    if isinstance(axis, Labels):
        groups = (format_cells(attribute, codes) for codes in axis.members)
        names = [*([_unmistakable(label) for label in group] for group in groups), ["(any other)"]]
    else:
        assert isinstance(axis, Steps)
        cuts = cut_texts(axis.cuts, attribute)
        inner = (f"over {low}, up to {high}" for low, high in pairwise(cuts))
        steps = [f"up to {cuts[0]}", *inner, f"over {cuts[-1]}"] if cuts else ["(any)"]
        steps = ["0", "1"] if interval_texts(axis.cuts, attribute) == ["0", "1"] else steps
        names = [[name] for name in (*steps, *(f"code {code:.15g}" for code in axis.special))]
    return [(line, [*names, ["(blank)"]][line]) for line in view.lines(at, side).index]


def _unmistakable(label: str) -> str:
    is_plain = label == label.strip() != "" and label[0] not in "('\"" and not set(label) & set(",&")
    return label if is_plain and label.isprintable() else repr(label)


def _wrapped(sides: Sequence[Sequence[str]]) -> list[str]:
    """No label is split."""
    words = [
        word + ("," if k < len(side) - 1 else " &" * (at < len(sides) - 1))
        for at, side in enumerate(sides)
        for k, word in enumerate(side)
    ]
    lines = words[:1]
    for word in words[1:]:
        if len(lines[-1]) + len(word) < _LABELS_WIDTH:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def _meaning(view: PointsModel) -> tuple[TextTable, str, str | None]:
    """For each total from the least to the greatest that a row could have; and where the prediction turns."""
    low, high = (view.link.base[0] + sum(end(t.points) for t in view.tables) for end in (np.min, np.max))
    totals, turns, rule = np.arange(low, high + 1.0), np.zeros(0), ""
    if len(view.target.labels) == 2:
        is_adverse = view.answers([totals], [], 0)[0] == view.target.labels.index(view.adverse)
        if np.ptp(is_adverse * 1):
            turns, way = (
                (totals[is_adverse][-1:], "down") if is_adverse[0] else (totals[is_adverse][:1], "up")
            )
            rule = f"It predicts {view.adverse} from a total of {turns[0]:z.0f} {way}."
    if len(totals) > _MOST_TOTALS and view.link.is_score:
        totals = np.union1d(round_grid(low, high, _MOST_TOTALS), turns)
    table = meaning(view, "{:z.0f}".format, totals)
    if table.header[-1] == "to":
        rows = [[total, value, f"{start} to {end}"] for total, value, start, end in table.rows]
        table = replace(table, header=["Total", "Value", "90% range"], rows=rows)
    deciding = f"{turns[0]:z.0f}" if len(turns) else None
    return _merged(table, deciding), rule, deciding


def _odds(unit: float) -> TextTable:
    behind = np.arange(math.ceil(min(math.log(1000) / unit, 200)) + 1.0)
    texts = [f"{weight:.3f}" if weight >= 0.001 else "<0.001" for weight in np.exp(-unit * behind)]
    note = (
        "The class with the highest total is the likeliest. A class's probability is its weight over the sum "
        f"of all weights. Each point behind that class divides the weight by {math.exp(unit):.4g}."
    )
    rows = [[f"{each:.0f}", text] for each, text in zip(behind, texts, strict=True)]
    return _merged(TextTable("From the totals to probabilities", ["Behind", "Weight"], rows, [note], ()))


def _merged(table: TextTable, apart: str | None = None) -> TextTable:
    """Totals that read the same share a line."""
    rows = []
    for (_, *texts), run in groupby(table.rows, key=lambda row: (row[0] == apart, *row[1:])):
        first, *rest = (row[0] for row in run)
        rows.append([f"{first} to {rest[-1]}" if rest else first, *texts])
    return replace(table, rows=rows)


def _folded(table: TextTable) -> TextTable:
    """In parts, side by side."""
    header, lines = table.header, table.rows
    width = sum(max(map(len, column)) + 2 for column in zip(header, *lines, strict=True)) + 2
    length = max(math.ceil(len(lines) / max(_WIDTH // width, 1)), _FEWEST_LINES)
    parts = [[header, *lines[start : start + length]] for start in range(0, len(lines), length)]
    top, *rows = (
        [cell for part in row for cell in ("", *part)][1:]
        for row in zip_longest(*parts, fillvalue=[""] * len(header))
    )
    return replace(table, header=top, rows=rows)
