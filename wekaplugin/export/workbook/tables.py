"""The sheets that hold the model: its tables, and the lists of labels that pick their lines."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.data.dataset import DAY, Attribute
from wekaplugin.data.schema.matching import other_spellings
from wekaplugin.data.schema.spellings import read_time
from wekaplugin.export.language import Side, rounded
from wekaplugin.export.workbook.sheet import HEADING, MUTED, RIGHT, Style, Worksheet, date_format, in_sheet
from wekaplugin.model.axes import Knots, Steps
from wekaplugin.model.expression import Grid

_LONGEST_HEADING = 200
_NOTE = (
    "A term's points are straight between two values, and level beyond the ends. "
    "The other sheets read these cells."
)


@dataclass(frozen=True)
class Placed:
    """The areas of a grid: its numbers for one column, and the knots or cuts along each side.

    `numbers` takes in the empty row and column beyond the lines of missing values.
    """

    numbers: str
    marks: tuple[str, ...]


class Tables:
    def __init__(self, sheet: Worksheet) -> None:
        self._sheet, self._row = sheet, 2
        sheet.put(0, 0, _NOTE, MUTED)
        sheet.own.set_column(0, 0, 30)
        sheet.own.set_column(1, 200, 18)

    def add(self, grid: Grid, sides: Sequence[Side], kind: str) -> list[Placed]:
        layers = np.moveaxis(in_sheet(kind, rounded(grid)), -1, 0)
        style = {"num_format": date_format(has_times=True) if kind == "date" else "0.0000"}
        if len(sides) == 2:
            titles = (f"{grid.title}: {column}" for column in grid.columns)
            return [
                self._pair(title, sides, layer, style) for title, layer in zip(titles, layers, strict=True)
            ]
        top = self._start(grid.title)
        self._sheet.put(top, 0, sides[0].attribute.name if sides else "", HEADING)
        self._sheet.put_across(top, 1, grid.columns, HEADING | RIGHT)
        marks, placed = tuple(self._headings(side, top, is_down=True) for side in sides), []
        for column, layer in enumerate(layers, 1):
            self._sheet.put_down(top + 1, column, layer.ravel().tolist(), style)
            placed.append(Placed(self._sheet.area(top + 1, column, layer.size + len(marks), 1), marks))
        self._row = top + layers[0].size + 2
        return placed

    def _pair(self, title: str, sides: Sequence[Side], numbers: np.ndarray, style: Style) -> Placed:
        top, (down, across), (rows, columns) = self._start(title), sides, numbers.shape
        self._sheet.put(top, 0, f"{down.attribute.name} \u2193  {across.attribute.name} \u2192", HEADING)
        marks = self._headings(down, top, is_down=True), self._headings(across, top, is_down=False)
        for row, line in enumerate(numbers.tolist(), top + 1):
            self._sheet.put_across(row, 1, line, style)
        self._row = top + rows + 2
        return Placed(self._sheet.area(top + 1, 1, rows + 1, columns + 1), marks)

    def _start(self, title: str) -> int:
        self._sheet.put(self._row, 0, title, {"bold": True, "font_size": 13, "font_color": "#2A6FB0"})
        return self._row + 1

    def _headings(self, side: Side, top: int, *, is_down: bool) -> str:
        axis, kind, shown = side.axis, side.attribute.kind, "General"
        headings: list[Any]
        if isinstance(axis, Knots | Steps):
            cells = axis.values if isinstance(axis, Knots) else axis.cuts
            if kind == "date":
                ends_day = cells % DAY == DAY - 1
                shown = date_format(
                    has_times=not (ends_day if isinstance(axis, Steps) else cells % DAY == 0).all()
                )
                cells = (
                    cells - 600 * ends_day
                )  # a spreadsheet would show the last half second as the next day
            headings, count = in_sheet(kind, cells).tolist(), len(cells)
            if isinstance(axis, Steps):
                headings, shown = [*map(_comparable, headings), "above"], f'"up to "{shown};"up to "-{shown}'
        else:
            headings, count = [", ".join(group)[:_LONGEST_HEADING] for group in side.groups()], 0
            headings.append("any other")
        if is_down:
            self._sheet.put_down(top + 1, 0, [*headings, "missing"], {"align": "left", "num_format": shown})
            return self._sheet.area(top + 1, 0, count, 1) if count else ""
        self._sheet.put_across(top, 1, [*headings, "missing"], HEADING | RIGHT | {"num_format": shown})
        return self._sheet.area(top, 1, 1, count) if count else ""


class LabelLists:
    """A column of labels for each nominal attribute, followed by their other spellings, such as 1.0 for 1."""

    def __init__(self, sheet: Worksheet) -> None:
        self._sheet, self._width = sheet, 0
        self._columns: dict[Attribute, int] = {}

    def spellings(self, attribute: Attribute) -> str:
        return self._sheet.area(1, self._column(attribute), len(_meanings(attribute)), 1)

    def labels(self, attribute: Attribute) -> str:
        return self._sheet.area(1, self._column(attribute), len(attribute.labels), 1)

    def label(self, attribute: Attribute, position: int) -> str:
        return self._sheet.cell(1 + position, self._column(attribute))

    def lines(self, side: Side, title: str) -> str:
        """The line of a table, from 1, that the spelling in each row of the sheet reads."""
        line_of = dict(zip(side.attribute.labels, side.label_lines(), strict=True))
        lines = [line_of[label] + 1 for label in _meanings(side.attribute).values()]
        return self._sheet.area(
            0, self._add(f"{side.attribute.name}: line in {title}", lines), len(lines) + 1, 1
        )

    def _column(self, attribute: Attribute) -> int:
        if attribute not in self._columns:
            self._columns[attribute] = self._add(attribute.name, list(_meanings(attribute)))
        return self._columns[attribute]

    def _add(self, heading: str, values: list[Any]) -> int:
        column, self._width = self._width, self._width + 1
        self._sheet.put(0, column, heading, HEADING | {"text_wrap": True})
        self._sheet.put_down(1, column, values, {"align": "left"})
        self._sheet.own.set_column(column, column, 20)
        return column


def _meanings(attribute: Attribute) -> dict[str, str]:
    times = ((read_time(label), label) for label in attribute.labels)
    in_days = {f"{seconds * 1000 / DAY:.15g}": label for seconds, label in times if seconds is not None}
    return {label: label for label in attribute.labels} | other_spellings(attribute.labels) | in_days


def _comparable(cut: float) -> float:
    """A spreadsheet compares 15 digits, so a typed 0.4 would seem to lie on the cut 0.39999999999999997."""
    typed = float(f"{cut:.12g}")
    return min(cut, typed - 2e-14 * abs(typed)) if typed > cut else cut
