"""How a CSV file separates and quotes its cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from wekaplugin.data.io.csv.grid import SAMPLE_ROWS, Row, without_notes
from wekaplugin.data.io.source import Format
from wekaplugin.data.io.text import Block
from wekaplugin.data.schema.spellings import as_typed, is_value
from wekaplugin.errors import DataError, OptionError

_SEPARATORS = "\t;|,"  # ties go to the first, since commas are also common inside cells
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


@dataclass(frozen=True)
class CsvDialect:
    separator: str
    quote: str = '"'

    def rows(
        self, blocks: Iterable[Block], source: str, first_line: int = 1, *, one_block: bool = False
    ) -> Iterator[Row]:
        """The rows that are not empty. A quoted cell may span lines.

        With `one_block`, a further block is taken only to finish a row.
        """
        line = first_line

        def needed_blocks() -> Iterator[Block]:
            for block in blocks:
                yield block
                if one_block and line == first_line + reader.line_num:
                    return

        reader = csv.reader(
            self._lines(needed_blocks(), first_line),
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar="\\" if self.quote == "'" else None,
            skipinitialspace=True,
            strict=True,  # or a stray quote would swallow the rows after it
        )
        try:
            for cells in reader:
                if cells and (cells[0].strip() or "".join(cells).strip()):
                    yield Row(line, cells, first_line + reader.line_num)
                line = first_line + reader.line_num
        except csv.Error as error:
            cause = "a quote is not closed at the end of its cell; a quote inside quotes is written twice"
            if "limit" in str(error):
                cause = f"a cell is over the limit of {csv.field_size_limit():,} characters, or {cause}"
            raise DataError(cause, source, line) from None

    def sample(self, start: Sequence[Block], first_line: int) -> list[Row]:
        """The first rows, up to any that is broken: the full pass will report that."""
        sample = []
        with suppress(DataError):
            for row in islice(self.rows(start, "", first_line), SAMPLE_ROWS):
                sample.append(row)
        return without_notes(sample)

    def _lines(self, blocks: Iterable[Block], first_line: int) -> Iterator[str]:
        separator, quote = re.escape(self.separator), self.quote
        pad = "[ ]" if self.separator == "\t" else "[ \t]"
        padded = re.compile(rf"(?m)(^|{separator}){pad}*+({quote}(?:[^{quote}]|{quote * 2})*+{quote}){pad}*+")
        has_padding = re.compile(rf"{quote}{pad}++(?:{separator}|\n)|(?:{separator}|\n){pad}*+(?<=\t){quote}")
        for block in blocks:
            text = as_typed(block.data.decode())
            if self.separator == " ":
                text = "\n".join(line.strip() for line in text.replace("\t", " ").split("\n"))
            elif quote in text and (f"{quote} " in text or "\t" in text) and has_padding.search(text):
                text = padded.sub(r"\1\2", text)
            for line in text.split("\n")[max(first_line - block.line, 0) : -1]:
                yield line + "\n"


def find_dialect(start: Sequence[Block], given: Format) -> CsvDialect:
    """The dialect under which most rows have one length; of several, the one that finds most values."""
    text = b"".join(block.data for block in start)[:200_000].decode(errors="ignore")
    separators = _SEPARATORS
    if given.separator is not None:
        separators = _SEPARATOR_NAMES.get(given.separator, given.separator)
        if len(separators) != 1 or separators in "\"'\\\r\n":
            raise OptionError(f"-separator must be one character, tab or space, not {given.separator!r}")
    elif declared := re.match(r'"?sep=([^"\'\\\n])', text):  # Excel's convention
        separators = declared[1]
    candidates = [CsvDialect(separator) for separator in separators]
    if "," in separators and _has_single_quotes(text):
        candidates.insert(-1, CsvDialect(",", "'"))
    first_line = given.header_line or 1
    samples = {dialect: dialect.sample(start, first_line) for dialect in candidates}
    best = max(samples, key=lambda dialect: (_regularity(samples[dialect]), _values(samples[dialect][-3:])))
    if _regularity(samples[best]) == 0 and len(separators) > 1:
        spaced = CsvDialect(" ").sample(start, first_line)
        has_values = bool(spaced) and any(map(is_value, spaced[-1].cells))
        return CsvDialect(" " if has_values and _regularity(spaced) == len(spaced) else ",")
    return best


def usual_length(rows: Sequence[Row]) -> int:
    counts = Counter(len(row.cells) for row in rows)
    return max(counts, key=lambda length: (counts[length], length))


def _regularity(rows: Sequence[Row]) -> int:
    length = usual_length(rows) if rows else 0
    return sum(len(row.cells) == length for row in rows) if length > 1 else 0


def _values(rows: Sequence[Row]) -> int:
    return sum(is_value(cell) for row in rows for cell in row.cells[:100])


def _has_single_quotes(text: str) -> bool:
    """As in the CSV files that WEKA saves."""
    return (
        "'" in text
        and not re.search(r'(?m)(^|,) *+"', text)
        and bool(re.search(r"(?m)(^|,)'[^'\n]*+'(,|$)", text))
    )
