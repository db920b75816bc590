"""A score card as tables that a person can add up on paper. Nothing is left out, and nothing shortened."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, product, zip_longest

import numpy as np

from wekaplugin.explain.points import PointsModel
from wekaplugin.model.axes import Labels, Steps
from wekaplugin.text.cells import cut_texts, format_cells
from wekaplugin.text.tables import TextTable, align_columns

_WIDTH = 100
_LABELS_WIDTH = 44
_FEWEST_LINES = 8  # in a part of the table of totals


@dataclass(frozen=True)
class Card:
    """`terms` have a value and its points in each row. A long value goes on in rows without points."""

    title: str
    instruction: str
    terms: Sequence[TextTable]
    meaning: TextTable
    rule: str = ""
    """How the class is chosen, if not as the likeliest."""

    def text(self) -> str:
        rows = [[term.header[0] * (at == 0), *row] for term in self.terms for at, row in enumerate(term.rows)]
        blocks = [f"=== {self.title} ===", textwrap.fill(self.instruction, _WIDTH)]
        if rows:
            blocks.append(align_columns([["Attribute", "Value", *self.terms[0].header[1:]], *rows], (0, 1)))
        return "\n\n".join(filter(None, [*blocks, self.meaning.text(), self.rule]))


def card_of(view: PointsModel) -> Card:
    link, title = view.link, f"Score card for {view.target.name}"
    columns = view.favoured if link.shown > 1 else ["Points"]
    order = sorted(view.strongest_first, key=lambda at: len(view.terms[at]))
    terms = [TextTable("", [view.names[at], *columns], _rows(view, at)) for at in order]
    instruction = "Add up the points of each attribute's value. What is not listed gets 0."
    if link.shown == 1:
        return Card(" = ".join([title, *view.favoured]), instruction, terms, _meaning(view))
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
        names = [[name] for name in ([f"up to {cuts[0]}", *inner, f"over {cuts[-1]}"] if cuts else ["(any)"])]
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


def _meaning(view: PointsModel) -> TextTable:
    """For each total from the least to the greatest that a row could have."""
    low, high = (sum(end(table.points) for table in view.tables) for end in (np.min, np.max))
    totals = np.arange(low, high + 1.0)
    _, *answers = view.link.table(view.link.base[0] + totals).values()
    if view.favoured:
        texts = ["<0.1%" if p < 0.001 else ">99.9%" if p > 0.999 else f"{p:.1%}" for p in answers[0]]
        return _folded(
            f"From the total to the probability of {view.favoured[0]}", totals, {"Probability": texts}
        )
    values, lows, highs = np.reshape(format_cells(view.target, np.ravel(answers)), (3, -1))
    ranges = [f"{low} to {high}" for low, high in zip(lows, highs, strict=True)]
    return _folded(f"From the total to {view.target.name}", totals, {"Value": values, "90% range": ranges})


def _odds(unit: float) -> TextTable:
    behind = np.arange(math.ceil(min(math.log(1000) / unit, 200)) + 1.0)
    texts = [f"{weight:.3f}" if weight >= 0.001 else "<0.001" for weight in np.exp(-unit * behind)]
    note = (
        "The class with the highest total is the likeliest. A class's probability is its weight over the sum "
        f"of all weights. Each point behind that class divides the weight by {math.exp(unit):.4g}."
    )
    table = _folded("From the totals to probabilities", behind, {"Weight": texts}, "Behind")
    return TextTable(table.title, table.header, table.rows, [note], table.left)


def _folded(
    title: str, totals: np.ndarray, columns: dict[str, Sequence[str]], head: str = "Total"
) -> TextTable:
    """Totals that read the same share a line, and the lines go in parts, side by side."""
    lines = []
    for texts, run in groupby(zip(totals, *columns.values(), strict=True), key=lambda line: line[1:]):
        own = [f"{line[0]:z.0f}" for line in run]
        lines.append([own[0] if len(own) == 1 else f"{own[0]} to {own[-1]}", *texts])
    header = [head, *columns]
    width = sum(max(map(len, column)) + 2 for column in zip(header, *lines, strict=True)) + 2
    length = max(math.ceil(len(lines) / max(_WIDTH // width, 1)), _FEWEST_LINES)
    parts = [[header, *lines[start : start + length]] for start in range(0, len(lines), length)]
    top, *rows = (
        [cell for part in row for cell in ("", *part)][1:]
        for row in zip_longest(*parts, fillvalue=[""] * len(header))
    )
    return TextTable(title, top, rows, left=())
