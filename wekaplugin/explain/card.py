"""A score card as tables that a person can add up on paper. Nothing is left out, and nothing shortened."""

import math
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise, product, zip_longest

import numpy as np
from scipy.special import softmax

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.frames import label_text
from wekaplugin.explain.points import Sheet
from wekaplugin.model.tables import Labels, Steps
from wekaplugin.model.totals import OddsPrior, TablePrior
from wekaplugin.text.cells import cut_texts, format_cells
from wekaplugin.text.tables import Table, align_columns

_WIDTH = 100
_LABELS_WIDTH = 44
_FEWEST_LINES = 8  # in a part of the table of totals


@dataclass(frozen=True)
class Card:
    """`terms` have a value and its points in each row. A long value goes on in rows without points."""

    title: str
    instruction: str
    terms: Sequence[Table]
    meaning: Table
    rule: str = ""
    """How the class is chosen, if not as the likeliest."""

    def text(self) -> str:
        rows = [[term.header[0] * (at == 0), *row] for term in self.terms for at, row in enumerate(term.rows)]
        blocks = [f"=== {self.title} ===", textwrap.fill(self.instruction, _WIDTH)]
        if rows:
            blocks.append(align_columns([["Attribute", "Value", *self.terms[0].header[1:]], *rows], (0, 1)))
        return "\n\n".join(filter(None, [*blocks, self.meaning.text(), self.rule]))


def score_card(sheet: Sheet, target: Attribute) -> Card:
    classes = [] if sheet.classes is None else list(map(label_text, sheet.classes))
    columns = classes if sheet.totals > 1 else ["Points"]
    order = sorted(sheet.strongest_first, key=lambda at: len(sheet.terms[at]))
    terms = [Table("", [sheet.names[at], *columns], _rows(sheet, at)) for at in order]
    instruction = "Add up the points of each attribute's value. What is not listed gets 0."
    if isinstance(prior := sheet.prior, TablePrior):
        return Card(f"Score card for {target.name}", instruction, terms, _values(sheet, prior, target))
    assert isinstance(prior, OddsPrior)
    if sheet.totals == 1:
        title = f"Score card for {target.name} = {classes[0]}"
        return Card(title, instruction, terms, _risks(sheet, prior, classes[0]))
    unit = prior.curves[0, 0]
    starts = prior.base + prior.logs / unit
    terms.insert(0, Table("", ["Start", *columns], [["always", *(f"{each:z.4g}" for each in starts)]]))
    return Card(f"Score card for {target.name}", f"Each class has a total. {instruction}", terms, _odds(unit))


def _rows(sheet: Sheet, at: int) -> list[list[str]]:
    """A pair lists only the cells that have points."""
    table = sheet.tables[at]
    sides = [_values_of(sheet, at, side) for side in range(len(table.axes))]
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
    return rows or [["any", *["0"] * sheet.totals]]


def _values_of(sheet: Sheet, at: int, side: int) -> list[tuple[int, list[str]]]:
    """The lines that training saw, each as its labels or as one phrase."""
    axis, attribute = sheet.tables[at].axes[side], sheet.attributes[sheet.tables[at].columns[side]]
    if isinstance(axis, Labels):
        groups = (format_cells(attribute, codes) for codes in axis.members)
        names = [*([_unmistakable(label) for label in group] for group in groups), ["(any other)"]]
    else:
        assert isinstance(axis, Steps)
        cuts = cut_texts(axis.cuts, attribute)
        inner = (f"over {low}, up to {high}" for low, high in pairwise(cuts))
        names = [[name] for name in ([f"up to {cuts[0]}", *inner, f"over {cuts[-1]}"] if cuts else ["(any)"])]
    return [(line, [*names, ["(blank)"]][line]) for line in sheet.lines(at, side).index]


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


def _totals(sheet: Sheet) -> np.ndarray:
    """From the least to the greatest that a row could have."""
    low, high = (sum(end(table.points) for table in sheet.tables) for end in (np.min, np.max))
    return np.arange(low, high + 1.0)


def _risks(sheet: Sheet, prior: OddsPrior, name: str) -> Table:
    totals = _totals(sheet)
    chances = softmax(prior.outcomes.log_joint(prior.base + totals[:, None]), axis=1) @ prior.curves[
        0
    ].astype(bool)
    texts = ["<0.1%" if p < 0.001 else ">99.9%" if p > 0.999 else f"{p:.1%}" for p in chances]
    return _folded(f"From the total to the probability of {name}", totals, {"Probability": texts})


def _values(sheet: Sheet, prior: TablePrior, target: Attribute) -> Table:
    totals = _totals(sheet)
    own = prior.base + totals[:, None]
    cells = np.column_stack([prior.predict(own[:, 0]), prior.outcomes.quantiles(own, np.array([0.05, 0.95]))])
    predictions, lows, highs = np.reshape(format_cells(target, cells.ravel()), (-1, 3)).T
    ranges = [f"{low} to {high}" for low, high in zip(lows, highs, strict=True)]
    return _folded(f"From the total to {target.name}", totals, {"Value": predictions, "90% range": ranges})


def _odds(unit: float) -> Table:
    behind = np.arange(math.ceil(min(math.log(1000) / unit, 200)) + 1.0)
    texts = [f"{weight:.3f}" if weight >= 0.001 else "<0.001" for weight in np.exp(-unit * behind)]
    note = (
        "The class with the highest total is the likeliest. A class's probability is its weight over the sum "
        f"of all weights. Each point behind that class divides the weight by {math.exp(unit):.4g}."
    )
    table = _folded("From the totals to probabilities", behind, {"Weight": texts}, "Behind")
    return Table(table.title, table.header, table.rows, [note], table.left)


def _folded(title: str, totals: np.ndarray, columns: dict[str, Sequence[str]], head: str = "Total") -> Table:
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
    return Table(title, top, rows, left=())
