"""A model's formulas in a spreadsheet: a column for each step, the same in every row.

They use only functions that Excel 2010 has, and none that ignores case or takes * for a wildcard.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby, product

import numpy as np
from xlsxwriter.utility import xl_col_to_name

from wekaplugin.data.dataset import DAY, DURATION, Attribute
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.language import Language, Side, sides_of
from wekaplugin.export.workbook.sheet import DAYS_BEFORE_1970
from wekaplugin.export.workbook.tables import LabelLists, Placed, Tables
from wekaplugin.model.axes import Knots, Steps
from wekaplugin.model.expression import Grid

_FUNCTIONS = {"log": "LN", "minimum": "MIN", "maximum": "MAX", "where": "IF", "floor": "INT"}
BAD = '"bad"'
"""The value of an input that cannot be read. A missing one is empty, and a new label is 0."""


@dataclass(frozen=True)
class Step:
    """In `formula`, {row} is the row's number, and in an input {given} is the cell that the user fills."""

    name: str
    formula: str


class Spreadsheet(Language):
    """`steps` take the columns from `first` on, and start with the inputs."""

    def __init__(self, view: PointsModel, tables: Tables, lists: LabelLists, first: int) -> None:
        self._target, self._tables, self._lists, self._first = view.target, tables, lists, first
        self._longest = {
            a.name: 100 * np.nan_to_num(np.abs(view.ranges[j]).max()) for j, a in view.used.items()
        }
        self.steps: list[Step] = []

    def inputs(self, attributes: dict[int, Attribute]) -> list[str]:
        return self.define(
            "inputs", ((a.name, f"IFERROR({self._unless_missing(a)},{BAD})") for a in attributes.values())
        )

    def define(self, stage: str, formulas: Iterable[tuple[str, str]]) -> list[str]:
        steps = [Step(*each) for each in formulas]
        start = self._first + len(self.steps)
        self.steps += steps
        return [in_row(start + at) for at in range(len(steps))]

    def look_up(self, grid: Grid, values: Sequence[str]) -> list[str]:
        sides, kind = sides_of(grid, values), self._target.kind if grid.kind == "target" else grid.kind
        placed = self._tables.add(grid, sides, kind)
        picks = [self._picks(*each, grid.title) for each in zip(sides, placed[0].marks, strict=True)]
        found = [_corners(each, picks) for each in placed]
        return [f"({each}-{DAYS_BEFORE_1970})*{DAY}" for each in found] if kind == "date" else found

    def call(self, function: str, *arguments: str) -> str:
        if function in ("isnan", "equal"):
            return "({}={})".format(*arguments, '""')
        return f"{_FUNCTIONS.get(function, function.upper())}({','.join(arguments)})"

    def best(self, merits: Sequence[str]) -> str:
        (peak,) = self.define("best", [("greatest merit", self.call("maximum", *merits))])
        ranks = (f"IF({merit}={peak},{k},{len(merits)})" for k, merit in enumerate(merits, 1))
        labels = (self._lists.label(self._target, k) for k in range(len(merits)))
        return self.call("choose", self.call("minimum", *ranks), *labels)

    def number(self, value: float) -> str:
        return super().number(value).upper().removesuffix(".0")

    def total(self, values: Sequence[str]) -> str:
        """Neighbouring steps are one range, since a formula's length is limited."""
        places = {in_row(self._first + at): at for at in range(len(self.steps))}
        runs = groupby(
            enumerate(values), lambda each: places.get(each[1], -len(values) * each[0] - 1) - each[0]
        )
        ends = ([value for _, value in run] for _, run in runs)
        return "+".join(run[0] if len(run) == 1 else f"SUM({run[0]}:{run[-1]})" for run in ends)

    def _unless_missing(self, attribute: Attribute) -> str:
        habits, read = attribute.habits, self._read(attribute)
        words = (word.replace('"', '""') for word in habits.missing)
        tests = [f'EXACT(TRIM({{given}}),"{word}")' for word in words]
        tests += [f"AND(ISNUMBER({{given}}),{{given}}={self.number(code)})" for code in habits.codes]
        return f'IF(OR({",".join(tests)}),"",{read})' if tests else read

    def _read(self, attribute: Attribute) -> str:
        """A label becomes its row in the sheet of labels."""
        if not attribute.is_nominal:
            word = '""' if attribute.habits.is_lenient else f'IF(TRIM({{given}})="","",{BAD})'
            # A day's last half second lies beyond the cut that stands for its end.
            value = "MIN({given},INT({given})+0.99999)" if attribute.kind == "date" else "{given}"
            if attribute.habits.unit == DURATION:  # a cell holds days, and far too many are plain seconds
                most = self.number(self._longest[attribute.name] / 86_400)
                value = f"IF(ABS({value})>{most},{BAD},ROUND({value}*86400,3))"
            return f"IF(ISNUMBER({{given}}),{value},{word})"
        is_tidy = all(label == " ".join(filter(None, label.split(" "))) for label in attribute.labels)
        typed, listed = "TRIM({given})" if is_tidy else '{given}&""', self._lists.spellings(attribute)
        # How a number or a truth value turns into text depends on the user's language.
        texts = 'SUBSTITUTE({given}&"",",",".")', '"TRUE"', '"FALSE"', typed
        number, true, false, text = (f"SUMPRODUCT(EXACT({listed},{each})*ROW({listed}))" for each in texts)
        truth = self.call("where", "{given}", true, false)
        found = self.call(
            "where", "ISLOGICAL({given})", truth, self.call("where", "ISNUMBER({given})", number, text)
        )
        return self.call("where", f'{typed}=""', '""', found)

    def _picks(self, side: Side, marks: str, title: str) -> list[tuple[str, str]]:
        """The lines that a row reads, from 1, each with what to append to take its share."""
        axis, x, name = side.axis, side.value, f"{side.attribute.name} in {title}"
        if isinstance(axis, Knots):
            known = f"IF({x}<=INDEX({marks},1),1,MIN(MATCH({x},{marks},1),{axis.lines - 2}))"
        elif isinstance(axis, Steps):
            known = f"1+SUMPRODUCT(--({x}>{marks}))" if marks else "1"
        else:
            known = f"IF({x}=0,{axis.lines - 1},INDEX({self._lists.lines(side, title)},{x}))"
        (line,) = self.define("places", [(f"line of {name}", f'IF({x}="",{axis.lines},{known})')])
        if not isinstance(axis, Knots):
            return [(line, "")]
        left, right = f"INDEX({marks},{line})", f"INDEX({marks},{line}+1)"
        ahead = f'IF({x}="",0,IF({x}>={right},1,IF({x}<={left},0,({x}-{left})/({right}-{left}))))'
        (share,) = self.define("places", [(f"share of {name}", ahead)])
        return [(line, f"*(1-{share})"), (f"{line}+1", f"*{share}")]


def in_row(column: int) -> str:
    return f"${xl_col_to_name(column)}{{row}}"


def _corners(placed: Placed, picks: list[list[tuple[str, str]]]) -> str:
    if not picks:
        return placed.numbers
    corners = (zip(*corner, strict=True) for corner in product(*picks))
    cells = (f"INDEX({placed.numbers},{','.join(lines)}){''.join(shares)}" for lines, shares in corners)
    return "+".join(cells)
