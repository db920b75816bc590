"""Where the table is in a CSV file: its separator, its quotes, its header and its rows."""

import csv
import re
import warnings
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

from wekaplugin.data import limits
from wekaplugin.data.spellings import is_value
from wekaplugin.data.table import Format
from wekaplugin.data.text import Block, TextFile, shown
from wekaplugin.errors import DataError, DataWarning, OptionError

_SEPARATORS = "\t;|,"  # ties go to the first, since commas are also common inside cells
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}
_SAMPLE_ROWS = 300
_TOTAL = re.compile(r"(?i)(grand )?(totals?|sum|summe|gesamt|average|mean):?")


class Row(NamedTuple):
    line: int
    cells: list[str]

    @property
    def filled(self) -> list[int]:
        return [j for j, cell in enumerate(self.cells) if cell.strip()]


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str = '"'

    def rows(self, blocks: Iterable[Block], source: str, first_line: int = 1) -> Iterator[Row]:
        """The rows that are not empty. A quoted cell may span lines."""
        reader = csv.reader(
            self._lines(blocks, first_line),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.quote == "'" else None,
            skipinitialspace=True,
            strict=True,  # or a stray quote would swallow the rows after it
        )
        line = first_line
        try:
            for cells in reader:
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield Row(line, cells)
                line = first_line + reader.line_num
        except csv.Error as error:
            cause = "a quote is not closed at the end of its cell; a quote inside quotes is written twice"
            if "limit" in str(error):
                cause = f"a cell is over the limit of {csv.field_size_limit():,} characters, or {cause}"
            raise DataError(cause, source, line) from None

    def _lines(self, blocks: Iterable[Block], first_line: int) -> Iterator[str]:
        separator, quote = re.escape(self.separator), self.quote
        pad = "[ ]" if self.separator == "\t" else "[ \t]"
        padded = re.compile(rf"(?m)(^|{separator}){pad}*+({quote}(?:[^{quote}]|{quote * 2})*+{quote}){pad}*+")
        has_padding = re.compile(rf"{quote}{pad}++(?:{separator}|\n)")
        for block in blocks:
            text = block.data.decode()
            if self.separator == " ":
                text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
            elif has_padding.search(text):
                text = padded.sub(r"\1\2", text)
            for line in text.split("\n")[max(first_line - block.line, 0) : -1]:
                yield line + "\n"


@dataclass(frozen=True)
class Layout:
    """`columns` are the positions of the `names` in a row, which has one of `lengths` cells."""

    dialect: Dialect
    names: list[str]
    columns: list[int]
    lengths: frozenset[int]
    header: Row | None

    def rows(self, file: TextFile) -> Iterator[Row]:
        """The data rows, with one cell for each name."""
        rows = self.dialect.rows(file.blocks(), file.name, self.header.line if self.header else 1)
        width = len(self.names)
        is_plain = self.columns[-1] == width - 1
        heading = next(rows).cells if self.header else None
        row = None
        for row in rows:
            if row.cells == heading and width > 1:
                raise DataError("the header is repeated here; remove this line", file.name, row.line)
            yield row if is_plain and len(row.cells) == width else self._trimmed(row, file.name)

    def _trimmed(self, row: Row, source: str) -> Row:
        if len(row.cells) not in self.lengths or len(row.cells) <= self.columns[-1]:
            expected = len(self.header.cells) if self.header else max(self.lengths)
            cause = f"the row has {len(row.cells)} cells, but the table has {expected} columns"
            if len(row.cells) > expected:
                cause += f"; a cell that holds {self.dialect.separator!r} must be in quotes"
            raise DataError(f"{cause} (see also -separator and -header-line)", source, row.line)
        if strays := set(row.filled).difference(self.columns):
            cause = f"{shown(row.cells[min(strays)])} stands in a column that has no name"
            raise DataError(cause, source, row.line)
        return Row(row.line, [row.cells[j] for j in self.columns])


def find_layout(file: TextFile, given: Format) -> Layout:
    start = list(islice(file.blocks(), 3))
    dialect = _dialect(start, given)
    sample = _sample(dialect, start, given.header_line or 1)
    if not sample:  # either the first row is broken, which raises here, or it lies further on
        sample = list(islice(dialect.rows(file.blocks(), file.name, given.header_line or 1), _SAMPLE_ROWS))
    if not sample or (given.header_line and sample[0].line != given.header_line):
        cause = f"line {given.header_line} holds no names" if given.header_line else "the file is empty"
        raise DataError(cause, file.name)
    if len(sample[0].cells) > limits.ATTRIBUTES:
        raise DataError(f"there are more columns than the limit of {limits.ATTRIBUTES:,}", file.name)
    if given.header_line == 0:
        length = _usual_length(sample)
        width = max(row.filled[-1] + 1 for row in sample if len(row.cells) == length)
        names = [f"column{j + 1}" for j in range(width)]
        return Layout(dialect, names, list(range(width)), frozenset([length]), None)
    at = 0 if given.header_line else _header_position(sample, file.name)
    header, body = sample[at], sample[at + 1 :]
    if at and not re.fullmatch("sep=.?", dialect.separator.join(sample[at - 1].cells)):
        notice = f"{file.name}: the names are on line {header.line}; the text above them is skipped"
        warnings.warn(notice, DataWarning, stacklevel=2)
    used = set(header.filled).union(*(row.filled for row in body))
    columns = [j for j in range(len(header.cells)) if j in used]
    lengths = frozenset([len(header.cells), _usual_length(body or [header])])
    return Layout(dialect, _names(header, columns, file.name), columns, lengths, header)


def _dialect(start: list[Block], given: Format) -> Dialect:
    text = start[0].data[:200_000].decode(errors="ignore") if start else ""
    separators = _SEPARATORS
    if given.separator is not None:
        separators = _SEPARATOR_NAMES.get(given.separator, given.separator)
        if len(separators) != 1 or separators in "\"'\\\r\n":
            raise OptionError(f"-separator must be one character, tab or space, not {given.separator!r}")
    elif declared := re.match(r'"?sep=([^"\'\\\n])', text):  # Excel's convention
        separators = declared[1]
    candidates = [Dialect(separator) for separator in separators]
    if not re.search(r'(?m)(^|[\t;|,]) *"', text) and re.search(r"(?m)(^|,)'[^'\n]*'(,|$)", text):
        candidates = [Dialect(",", "'"), *candidates] if "," in separators else candidates  # WEKA's CSV
    scores = {dialect: _regularity(_sample(dialect, start, given.header_line or 1)) for dialect in candidates}
    best = max(scores, key=scores.__getitem__)
    if scores[best] == 0 and len(separators) > 1:
        spaced = _sample(Dialect(" "), start, given.header_line or 1)
        has_values = bool(spaced) and any(map(is_value, spaced[-1].cells))
        return Dialect(" " if has_values and _regularity(spaced) == len(spaced) else ",")
    return best


def _sample(dialect: Dialect, start: list[Block], first_line: int) -> list[Row]:
    sample = []
    with suppress(DataError):  # the full pass will report it
        for row in islice(dialect.rows(start, "", first_line), _SAMPLE_ROWS):
            sample.append(row)
    return sample


def _usual_length(rows: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda length: (counts[length], length))


def _regularity(rows: list[Row]) -> int:
    """How many rows have the usual number of cells, if that is more than one."""
    length = _usual_length(rows) if rows else 0
    return sum(len(row.cells) == length for row in rows) if length > 1 else 0


def _header_position(sample: list[Row], source: str) -> int:
    """The fullest row above the first that holds numbers or dates where later rows do."""
    length = _usual_length(sample)
    lower = [row for row in sample[len(sample) // 2 :][:20] if len(row.cells) == length]
    width = len(set().union(*(row.filled for row in lower)))
    valued = Counter(j for row in lower for j in row.filled if is_value(row.cells[j]))
    value_columns = [j for j, count in valued.items() if count > len(lower) / 2]

    def is_data(row: Row) -> bool:
        cells = [row.cells[j] for j in value_columns if j < len(row.cells) and row.cells[j].strip()]
        return len(row.filled) > width / 2 and sum(map(is_value, cells)) > len(cells) / 2

    first_data = next((at for at, row in enumerate(sample) if is_data(row)), None)
    if first_data is None:
        at = next((at for at, row in enumerate(sample) if len(row.filled) > width / 2), 0)
        if not _recurs_below(sample[at], sample[at + 1 :]):
            return at
        first_data = at
    elif first_data:
        at = max(range(first_data), key=lambda at: _likeness_to_header(sample, at, length))
        if len(sample[at].filled) >= width / 2 and len(sample[at].cells) > length / 2:
            return at
    line = sample[first_data].line
    raise DataError(
        f"this looks like data, but no row of names comes before it; use -header-line {line} if these are "
        "the names, or -header-line 0 if there are none",
        source,
        line,
    )


def _likeness_to_header(sample: list[Row], at: int, length: int) -> tuple[int, bool]:
    row = sample[at]
    return min(len(row.filled), length), sample[at + 1].line == row.line + 1


def _recurs_below(row: Row, below: list[Row]) -> bool:
    """Labels recur in their column, and names do not."""
    repeats = sum(any(other.cells[j : j + 1] == [row.cells[j]] for other in below) for j in row.filled)
    return repeats > len(row.filled) / 2 and all(other.cells != row.cells for other in below)


def _names(header: Row, columns: list[int], source: str) -> list[str]:
    names = [header.cells[j].strip() or f"column{position}" for position, j in enumerate(columns, 1)]
    name, count = Counter(names).most_common(1)[0]
    if count > 1:
        raise DataError(f"the column name {shown(name)} is used twice", source, header.line)
    return names
