"""The hidden columns that lead from a row's cells to its answers."""

from collections.abc import Sequence

import numpy as np

from wekaplugin.data.dataset import DAY, Dataset
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.formulas import formulate
from wekaplugin.export.showing import Precision
from wekaplugin.export.workbook.language import BAD, Spreadsheet, in_row
from wekaplugin.export.workbook.sheet import (
    DAYS_BEFORE_1970,
    Formula,
    Style,
    Worksheet,
    date_format,
    in_sheet,
)
from wekaplugin.export.workbook.tables import LabelLists, Tables

_NAMES, _CASE, _LEAST, _GREATEST, _POSITIONS = range(5)
_CHECKS = ("is filled", "unreadable input", "unusual input")


class Working:
    """A row is the answers, a note, the checks, and the model's steps, which start with the inputs.

    Its own sheet has that row for the one case, and below each input its range and its pasted column.
    """

    def __init__(
        self, sheet: Worksheet, view: PointsModel, coverage: float, tables: Tables, lists: LabelLists
    ) -> None:
        self._sheet, self._view = sheet, view
        self.answers = view.columns(coverage)
        self.first_hidden = len(self.answers) + 1
        self._first_input = self.first_hidden + len(_CHECKS)
        language = Spreadsheet(view, tables, lists, self._first_input)
        self.formulas, self._steps = formulate(view, language, coverage), language.steps
        self.names = [
            *(a.column.name for a in self.answers),
            "note",
            *_CHECKS,
            *(step.name for step in self._steps),
        ]
        self.precision = Precision.of(view)

    def row(self, row: int, is_filled: str, given: Sequence[str]) -> list[Formula]:
        """`given` has the user's cell for each input."""
        filled, unreadable, unusual = (in_row(self.first_hidden + at) for at in range(len(_CHECKS)))
        answers = self.formulas.answers
        if self._view.target.kind == "date":
            answers = [f"({answer})/{DAY}+{DAYS_BEFORE_1970}" for answer in answers]
        is_sound = f"AND(ISNUMBER({unreadable}),{unreadable}=0)"  # an empty cell equals 0 too
        note = (
            f'IF({unreadable}=0,IF({unusual}=0,"","Unlike the training data: "&{self._name(unusual)}),'
            f'IF({filled},"Cannot be read, or has no column: "&{self._name(unreadable)},""))'
        )
        inputs = (
            step.formula.replace("{given}", cell) for step, cell in zip(self._steps, given, strict=False)
        )
        formulas = [
            *(f'IF({is_sound},{answer},"")' for answer in answers),
            f'IF(ISNUMBER({unreadable}),{note},"Select the whole row, hidden columns too, to fill it down")',
            is_filled,
            *(f"IF({filled},{check},-1)" for check in self._checks()),
            *(f'IF({filled},{formula},"")' for formula in inputs),
            *(f'IF({unreadable}=0,{step.formula},"")' for step in self._steps[len(given) :]),
        ]
        return [Formula(formula.replace("{row}", str(row + 1))) for formula in formulas]

    def write_case(self, given: Sequence[str]) -> None:
        self._sheet.put_across(_NAMES, 0, self.names)
        self._sheet.put_across(_CASE, 0, self.row(_CASE, "TRUE()", given))
        self._sheet.put_down(
            _LEAST, 0, ["least in training", "greatest in training", "column among the pasted"]
        )
        for column, (j, attribute) in enumerate(self._view.used.items(), self._first_input):
            ends = (
                np.array([1, np.nan])
                if attribute.is_nominal
                else in_sheet(attribute.kind, self._view.ranges[j])
            )
            self._sheet.put_down(_LEAST, column, np.where(np.isnan(ends), [-1e300, 1e300], ends).tolist())

    def find_columns(self, header: str, before: str) -> list[str]:
        """For each input, a cell with its position in `header`, or 0. `before` is left of the header."""
        found = []
        for column in range(self._first_input, self._first_input + len(self._view.used)):
            matches = (
                f"EXACT({header},{self._sheet.cell(_NAMES, column)})*(COLUMN({header})-COLUMN({before}))"
            )
            found.append(self._sheet.put(_POSITIONS, column, Formula(f"SUMPRODUCT(MAX({matches}))")))
        return found

    def of_case(self, value: str) -> Formula:
        """A value of `formulas`, or `in_row` of a column, for another sheet."""
        own = value.replace("{row}", f"${_CASE + 1}")
        return Formula(own if "!" in own else f"{self._sheet.name}!{own}")

    def remark(self, at: int, fine: str, unusual: str, unreadable: str) -> Formula:
        """One of three texts, for an input of the case."""
        value, low, high = (
            self._sheet.cell(row, self._first_input + at) for row in (_CASE, _LEAST, _GREATEST)
        )
        codes = "".join(f",{value}<>{x:.17g}" for x in list(self._view.used.values())[at].habits.special)
        is_unusual = f"AND(ISNUMBER({value}),OR({value}<{low},{value}>{high}){codes})"
        return Formula(f'IF({value}={BAD},"{unreadable}",IF({is_unusual},"{unusual}","{fine}"))').showing(
            fine
        )

    def of_empty_case(self, coverage: float) -> tuple[list[str | float], list[list[float]]]:
        """The answers, and the lines of points from the base to the totals."""
        view, link = self._view, self._view.link
        row = Dataset(tuple(view.attributes), np.full((1, len(view.attributes)), np.nan), np.ones(1))
        points = np.vstack([link.base[: link.shown], view.read(row)[0]])
        first, *rest = in_sheet(view.target.kind, view.answer_rows(row, coverage)[0]).tolist()
        first = view.target.labels[int(first)] if view.target.is_nominal else first
        return [first, *rest], [*points.tolist(), points.sum(axis=0).tolist()]

    def answer_styles(self) -> list[Style]:
        is_date, precision = self._view.target.kind == "date", self.precision
        formats = {
            "target": date_format(has_times=precision.has_times)
            if is_date
            else number_format(precision.target),
            "share": "0.0%",
            "points": number_format(precision.points),
            "score": "0",
        }
        return [{"num_format": formats[each.style], "align": "right"} for each in self.answers]

    def _checks(self) -> list[str]:
        """The column of the last input that cannot be read, and of the last that is unusual; or 0."""
        if not (count := len(self._view.used)):
            return ["0", "0"]
        inputs = f"{in_row(self._first_input)}:{in_row(self._first_input + count - 1)}"
        low, high = (self._sheet.area(row, self._first_input, 1, count) for row in (_LEAST, _GREATEST))
        special = sorted({x for each in self._view.used.values() for x in each.habits.special})
        codes = "".join(f"*({inputs}<>{x:.17g})" for x in special)
        faults = f"({inputs}={BAD})", f"ISNUMBER({inputs})*(({inputs}<{low})+({inputs}>{high})){codes}"
        return [f"SUMPRODUCT(MAX({fault}*COLUMN({inputs})))" for fault in faults]

    def _name(self, column: str) -> str:
        return f"INDEX({self._sheet.area(_NAMES, 0, 1, len(self.names))},{column})"


def number_format(decimals: int) -> str:
    return f"#,##0.{'0' * decimals}".removesuffix(".")
