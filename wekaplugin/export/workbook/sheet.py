"""A sheet on which text stays text, and nothing is dropped in silence."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from xlsxwriter import Workbook
from xlsxwriter.utility import xl_range_abs, xl_rowcol_to_cell

from wekaplugin.data.dataset import DAY
from wekaplugin.errors import OptionError

DAYS_BEFORE_1970 = 25_569

Style = dict[str, Any]
HEADING: Style = {"bold": True, "bottom": 1, "bottom_color": "#8792A0", "valign": "bottom"}
MUTED: Style = {"font_color": "#5F6B7A"}
RIGHT: Style = {"align": "right"}


class Formula(str):
    """The only text that a spreadsheet may run. Of the user's, only quoted words for missing are put in one.

    A preview shows its `result`. With none, LibreOffice works it out on opening, and nothing shows a false 0.
    """

    result: str | float = ""

    def showing(self, result: str | float) -> "Formula":
        self.result = result
        return self


class Worksheet:
    def __init__(self, book: Workbook, name: str) -> None:
        self.name, self.own, self._book = name, book.add_worksheet(name), book
        self._formats: dict[tuple[Any, ...], Any] = {}

    def put(self, row: int, column: int, value: str | float, style: Style | None = None) -> str:
        """Returns the cell's address."""
        look = self.format(style) if style else None
        if isinstance(value, Formula):
            failure = self.own.write_formula(row, column, value, look, value.result)
        elif isinstance(value, str):
            failure = self.own.write_string(row, column, value, look)
        else:
            failure = self.own.write_number(row, column, value, look)
        if failure:
            raise OptionError(
                "this model does not fit on a sheet, which holds 16,384 columns and 32,767 characters in a "
                "cell; export it as .sql or .html"
            )
        return self.cell(row, column)

    def put_down(
        self, row: int, column: int, values: Iterable[str | float], style: Style | None = None
    ) -> None:
        for at, value in enumerate(values, row):
            self.put(at, column, value, style)

    def put_across(
        self, row: int, column: int, values: Iterable[str | float], style: Style | None = None
    ) -> None:
        for at, value in enumerate(values, column):
            self.put(row, at, value, style)

    def cell(self, row: int, column: int) -> str:
        return f"{self.name}!{xl_rowcol_to_cell(row, column, True, True)}"

    def area(self, row: int, column: int, rows: int, columns: int) -> str:
        return f"{self.name}!{xl_range_abs(row, column, row + rows - 1, column + columns - 1)}"

    def format(self, style: Style) -> Any:
        if (key := tuple(style.items())) not in self._formats:
            self._formats[key] = self._book.add_format(style)
        return self._formats[key]


def in_sheet(kind: str, cells: np.ndarray) -> np.ndarray:
    """A spreadsheet counts a date in days since 1900."""
    return cells / DAY + DAYS_BEFORE_1970 if kind == "date" else cells


def date_format(*, has_times: bool) -> str:
    return "yyyy-mm-dd" + " hh:mm:ss" * has_times
