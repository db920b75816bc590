"""Where the table is in a CSV file: below a title, perhaps, and above a footer."""

import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from wekaplugin.data import limits
from wekaplugin.data.csv.dialect import SAMPLE_ROWS, Dialect, Row, find_dialect, usual_length
from wekaplugin.data.csv.footer import without_footer
from wekaplugin.data.spellings import NO_VALUE_WORDS, is_value
from wekaplugin.data.table import Format
from wekaplugin.data.text import TextFile, shown
from wekaplugin.errors import DataError, DataWarning


@dataclass(frozen=True)
class Layout:
    """`columns` are the positions of the `names` in a row, which has one of `lengths` cells."""

    dialect: Dialect
    names: list[str]
    columns: list[int]
    lengths: frozenset[int]
    heading: list[Row]

    def rows(self, file: TextFile, known: Iterable[str], *, quietly: bool = False) -> Iterator[Row]:
        """The data rows, with one cell for each name. `known` are labels that the first column may have."""
        rows = self.dialect.rows(file.blocks(), file.name, self.heading[0].line if self.heading else 1)
        header = self.heading[0].cells if self.heading and len(self.names) > 1 else None
        plain_length = len(self.names) if self.columns[-1] == len(self.names) - 1 else None
        footer: list[Row] = []
        above, gaps, first_gap = None, 0, 0
        for row in without_footer(islice(rows, len(self.heading), None), self.columns[0], known, footer):
            if row.cells == header:
                raise DataError("the header is repeated here; remove this line", file.name, row.line)
            if above and row.line > above.line + 1 and row.line > above.next_line:
                gaps, first_gap = gaps + row.line - above.next_line, first_gap or above.next_line
            yield row if len(row.cells) == plain_length else self._trimmed(row, file.name)
            above = row
        if gaps and not quietly:
            _notice(f"{file.name}, line {first_gap}: empty rows in the table are skipped ({gaps:,} in all)")
        if footer and not quietly:
            start = shown(footer[0].cells[footer[0].filled[0]].strip())
            _notice(
                f"{file.name}, line {footer[0].line}: {start} and all below are skipped, as totals or notes"
            )

    def _trimmed(self, row: Row, source: str) -> Row:
        if len(row.cells) not in self.lengths or len(row.cells) <= self.columns[-1]:
            expected = len(self.heading[0].cells) if self.heading else max(self.lengths)
            cause = (
                f"the table has {expected} columns, but the row {shown(row.cells[0])}... has {len(row.cells)}"
            )
            if len(row.cells) > expected:
                cause += f"; a cell that holds {self.dialect.separator!r} must be in quotes"
            raise DataError(f"{cause} (see also -separator and -header-line)", source, row.line)
        if strays := set(row.filled).difference(self.columns):
            cause = f"{shown(row.cells[min(strays)])} stands in a column that has no name"
            raise DataError(cause, source, row.line)
        return Row(row.line, [row.cells[j] for j in self.columns])


def find_layout(file: TextFile, given: Format) -> Layout:
    start = list(islice(file.blocks(), 3))
    dialect, first_line = find_dialect(start, given), given.header_line or 1
    rows = dialect.sample(start, first_line)
    if len(rows) < 2:  # either a row is broken, which raises here, or the rows lie further on
        rows = list(islice(dialect.rows(file.blocks(), file.name, first_line), SAMPLE_ROWS))
    if not rows or (given.header_line and rows[0].line != given.header_line):
        cause = f"line {given.header_line} holds no names" if given.header_line else "the file is empty"
        raise DataError(cause, file.name)
    if widest := next((row for row in rows if len(row.cells) > limits.ATTRIBUTES), None):
        cause = f"there are more columns than the limit of {limits.ATTRIBUTES:,}"
        raise DataError(cause, file.name, widest.line)
    sample = _Sample(rows, file.name, given.missing_words)
    if given.header_line == 0:
        width = max(row.filled[-1] + 1 for row in rows if len(row.cells) == sample.length)
        names = [f"column{j + 1}" for j in range(width)]
        return Layout(dialect, names, list(range(width)), frozenset([sample.length]), [])
    at = 0 if given.header_line else sample.header_position()
    header, body = rows[at], rows[at + 1 :]
    if at and not re.fullmatch("sep=.?", dialect.separator.join(rows[at - 1].cells)):
        _notice(f"{file.name}: the names are on line {header.line}; the text above them is skipped")
    has_units = bool(body) and sample.is_units(header, body[0], is_settled=given.header_line is not None)
    unnamed = [j for j, cell in enumerate(header.cells) if not cell.strip()]
    empty = {j for j in unnamed if not any("".join(row.cells[j : j + 1]).strip() for row in body)}
    columns = [j for j in range(len(header.cells)) if j not in empty]
    lengths = frozenset([len(header.cells), usual_length(body or [header])])
    return Layout(
        dialect, _names(header, columns, file.name), columns, lengths, rows[at : at + 1 + has_units]
    )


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
        valued = Counter(j for row in later for j in row.filled if is_value(row.cells[j]))
        self._value_columns = [j for j, count in valued.items() if count > len(later) / 2]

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
        _notice(f"{self._source}, line {row.line}: the row below the names is skipped, as units")
        return True

    def _value_cells(self, row: Row) -> list[str]:
        cells = (row.cells[j].strip() for j in self._value_columns if j < len(row.cells))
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
        names_values = len(self._value_cells(row)) >= len(self._value_columns) / 2
        is_comment = row.cells[0].startswith("# ")
        return names_values, self._name_count(row), not self._stands_apart(at), not is_comment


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


def _notice(text: str) -> None:
    warnings.warn(text, DataWarning, stacklevel=2)
