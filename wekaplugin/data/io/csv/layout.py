"""Where a table starts in its grid, perhaps below a title, and which columns it has."""

import re
from collections import Counter
from dataclasses import dataclass

import pandas as pd

from wekaplugin.data.io import limits
from wekaplugin.data.io.csv.dialect import usual_length
from wekaplugin.data.io.csv.grid import CellGrid, Row
from wekaplugin.data.io.source import Format
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.spellings import NO_VALUE_WORDS, is_value
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError


@dataclass(frozen=True)
class TableLayout:
    """`columns` are the positions of the `names` in a row. A whole row has one of `lengths` cells."""

    names: list[str]
    columns: list[int]
    usual_length: int
    heading: list[Row]
    value_columns: list[int]  # those that mostly hold numbers or dates
    missing: frozenset[str]

    @property
    def lengths(self) -> set[int]:
        return {self.usual_length, *(len(header.cells) for header in self.heading[:1])}


def find_layout(grid: CellGrid, given: Format) -> TableLayout:
    rows, source = grid.sample(given.header_line or 1), grid.source
    if not rows or (given.header_line and rows[0].line != given.header_line):
        cause = f"line {given.header_line} holds no names" if given.header_line else "the file is empty"
        raise DataError(cause, source)
    if widest := next((row for row in rows if len(row.cells) > limits.ATTRIBUTES), None):
        raise DataError(
            f"there are more columns than the limit of {limits.ATTRIBUTES:,}", source, widest.line
        )
    sample = _Sample(rows, source, given.missing_words)
    if given.header_line == 0:
        width = max(row.filled[-1] + 1 for row in rows if len(row.cells) == sample.length)
        return TableLayout(
            [f"column{j + 1}" for j in range(width)],
            list(range(width)),
            sample.length,
            [],
            sample.value_columns,
            given.missing_words,
        )
    at = 0 if given.header_line else sample.header_position()
    header, top, at = sample.with_upper_names(at, is_settled=given.header_line is not None)
    body = rows[at + 1 :]
    if top and not re.fullmatch("sep=.?", grid.separator.join(rows[top - 1].cells)):
        notice(f"the names are on line {header.line}; the text above them is skipped", source)
    has_units = bool(body) and sample.is_units(header, body[0], is_settled=given.header_line is not None)
    columns, length = _columns(header, body), usual_length(body or [header])
    length = length if length > columns[-1] else len(header.cells)
    return TableLayout(
        _names(header, columns, source),
        columns,
        length,
        rows[at : at + 1 + has_units],
        sample.value_columns,
        given.missing_words,
    )


def _columns(header: Row, body: list[Row]) -> list[int]:
    """A column with no name counts if it is used; right of the names, a few remarks are not enough."""
    last_named = header.filled[-1]

    def is_used(j: int) -> bool:
        count = sum(bool("".join(row.cells[j : j + 1]).strip()) for row in body)
        return count > (len(body) / 4 if j > last_named else 0)

    return [j for j, name in enumerate(header.cells) if name.strip() or is_used(j)]


class _Sample:
    """A file's first rows. The later ones show how wide the table is, and where it holds numbers or dates."""

    def __init__(self, rows: list[Row], source: str, missing: frozenset[str]) -> None:
        self._rows = rows
        self._missing = missing
        self._source = source
        self.length = usual_length(rows)
        later = [row for row in rows[len(rows) // 2 :] if len(row.cells) == self.length]
        later = later[-max(20_000 // self.length, 3) :]
        self._width = len(set().union(*(row.filled for row in later)))
        later = [row for row in later if len(row.filled) > self._width / 2] or later  # not the notes below
        valued = Counter(j for row in later for j in row.filled if is_value(row.cells[j]))
        self.value_columns = [j for j, count in valued.items() if count > len(later) / 2]

    def header_position(self) -> int:
        """The fullest row above the first row of data."""
        rows = self._rows
        first_data = next((at for at, row in enumerate(rows) if self._is_data(row)), None)
        if first_data is None:
            at = next((at for at in range(len(rows)) if not self._is_title(at)), 0)
            if not _recurs(rows[at], rows[at + 1 :]):
                return at
            first_data = at
        elif first_data:
            at = max(range(first_data), key=self._likeness_to_header)
            if len(rows[at].filled) >= self._width / 2 and len(rows[at].cells) > self._width / 2:
                return at
        row = rows[first_data]
        cause = (
            f"this looks like data, but no row of names comes before it; use -header-line {row.line} if "
            "these are the names, or -header-line 0 if there are none"
        )
        if len(rows[0].cells) == 1 and len(row.cells) == 2 and "".join(row.cells).lstrip("-").isdigit():
            cause += ", or -separator semicolon if this is one column with decimal commas"
        raise DataError(cause, self._source, row.line)

    def with_upper_names(self, at: int, is_settled: bool) -> tuple[Row, int, int]:
        """The names, and their first and last row. One that recurs is told apart by the name above it."""
        rows = self._rows
        for top in (at - 1, at) if _repeated(rows[at]) else (at,):
            if not 0 <= top < len(rows) - 1 or (top == at and not self._continues(at, is_settled)):
                continue
            upper, lower = rows[top], rows[top + 1]
            repeated = _repeated(lower)
            spans = pd.Series([cell.strip() or None for cell in upper.cells], dtype=object).ffill().fillna("")
            cells = [
                f"{span} {name}".strip() if name in repeated else name or own
                for name, own, span in zip(map(str.strip, lower.cells), upper.cells, spans, strict=False)
            ]
            if len(cells) == len(lower.cells) and not _repeated(header := lower._replace(cells=cells)):
                return header, top, top + 1
        return rows[at], at, at

    def _continues(self, at: int, is_settled: bool) -> bool:
        """Whether these names are unfit by themselves, and the next row has words in place of values."""
        upper, words = self._rows[at], self._value_cells(self._rows[at + 1])
        is_unfit = bool(_repeated(upper)) or (is_settled and len(upper.filled) < self._width - 1)
        return is_unfit and len(words) > 1 and not any(map(is_value, words))

    def is_units(self, header: Row, row: Row, is_settled: bool) -> bool:
        """Whether the row below the header is part of the heading: units, or a rule of dashes."""
        words = [cell for cell in self._value_cells(row) if cell.strip("-")]
        is_rule = all(re.fullmatch(":?-+:?", row.cells[j].strip()) for j in row.filled)
        if not is_rule and (len(words) < 2 or any(map(is_value, words))):
            return False
        if not (is_rule or is_settled or all(re.fullmatch(r"[(\[].*[)\]]", word) for word in words)):
            raise DataError(
                f"this looks like a second row of names; use -header-line {row.line} to take the names from "
                f"here, or -header-line {header.line} to skip it as a row of units, or list its "
                "words in -missing",
                self._source,
                row.line,
            )
        notice("the row below the names is skipped, as units", self._source, row.line)
        return True

    def _value_cells(self, row: Row) -> list[str]:
        cells = (row.cells[j].strip() for j in self.value_columns if j < len(row.cells))
        return [
            cell
            for cell in cells
            if cell and cell not in self._missing and cell.lower() not in NO_VALUE_WORDS
        ]

    def _is_data(self, row: Row) -> bool:
        cells = self._value_cells(row)
        return len(row.filled) > self._width / 2 and sum(map(is_value, cells)) > len(cells) / 2

    def _is_title(self, at: int) -> bool:
        row = self._rows[at]
        return len(row.filled) <= self._width / 2 or (self._stands_apart(at) and not self._is_full(row))

    def _stands_apart(self, at: int) -> bool:
        return any(below.line > self._rows[at].next_line for below in self._rows[at + 1 : at + 2])

    def _is_full(self, row: Row) -> bool:
        return self._name_count(row) == self._width - 1

    def _name_count(self, row: Row) -> int:
        """The first column does not count, since a column of row names often has no name itself."""
        return min(sum(j > 0 for j in row.filled), self._width - 1)

    def _likeness_to_header(self, at: int) -> tuple[bool, int, bool, bool]:
        row = self._rows[at]
        names_values = len(self._value_cells(row)) >= len(self.value_columns) / 2
        is_comment = row.cells[0].startswith("# ")
        return names_values, self._name_count(row), not self._stands_apart(at), not is_comment


def _repeated(row: Row) -> set[str]:
    return {name for name, count in Counter(map(str.strip, row.cells)).items() if name and count > 1}


def _recurs(row: Row, below: list[Row]) -> bool:
    """Labels recur in their column, and names do not."""
    others = [other for other in below if other.cells != row.cells]
    return (
        sum(any(other.cells[j : j + 1] == [row.cells[j]] for other in others) for j in row.filled)
        > len(row.filled) / 2
    )


def _names(header: Row, columns: list[int], source: str) -> list[str]:
    names = [header.cells[j].strip() or f"column{position}" for position, j in enumerate(columns, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise DataError(f"the column name {shown(name)} is used twice", source, header.line)
    return names
