"""A CSV file as a grid. Arrow splits the stretches that are regular, and the csv module the others."""

import csv
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from wekaplugin.data.io.csv.dialect import CsvDialect, find_dialect
from wekaplugin.data.io.csv.grid import SAMPLE_ROWS, Batch, Part, Row, in_parts
from wekaplugin.data.io.source import Format
from wekaplugin.data.io.text import Block, TextFile, count_lines
from wekaplugin.data.schema.spellings import as_typed


class CsvGrid:
    def __init__(self, file: TextFile, given: Format) -> None:
        self._file = file
        self._start = list(islice(file.blocks(parts=8), 8))  # short, since each dialect is tried on them
        self._dialect = find_dialect(self._start, given)
        self.source = file.name
        self.separator = self._dialect.separator

    @property
    def share_read(self) -> float:
        return self._file.share_read

    @property
    def unended_line(self) -> int | None:
        return self._file.unended_line

    def sample(self, first_line: int) -> list[Row]:
        rows = self._dialect.sample(self._start, first_line)
        if len(rows) < 2:  # either a row is broken, which raises here, or the rows lie further on
            rows = list(islice(self._dialect.rows(self._file.blocks(), self.source, first_line), SAMPLE_ROWS))
        return rows

    def parts(self, first_line: int, usual_length: int) -> Iterator[Part]:
        # Each column of each block has a fixed cost, so a wide table gets longer blocks.
        count = min(usual_length // 4 + 1, max(16, usual_length // 100), 256)
        blocks = _joined(_from_line(self._file.blocks(), first_line), count)
        for block in blocks:
            if (batch := _split(block, self._dialect, usual_length)) is not None:
                yield _without_empty_rows(batch)
            else:
                rows = self._dialect.rows(chain([block], blocks), self.source, block.line, one_block=True)
                yield from in_parts(rows, usual_length)


def _from_line(blocks: Iterable[Block], line: int) -> Iterator[Block]:
    for block in blocks:
        if block.line >= line:
            yield block
        elif rest := block.data.split(b"\n", line - block.line)[-1]:
            yield Block(line, rest)


def _joined(blocks: Iterator[Block], count: int) -> Iterator[Block]:
    while group := list(islice(blocks, count)):
        yield Block(group[0].line, b"".join(block.data for block in group))


def _split(block: Block, dialect: CsvDialect, length: int) -> Batch | None:
    """None unless each row has `length` cells, which `CsvDialect.rows` would split in the same way."""
    data = _as_typed(block.data)
    if (quotes := _quotes(data, dialect)) is None:
        return None
    names = list(map(str, range(length)))
    # Arrow converts by column, which is quickest while the rows are in cache.
    step = 2**20 * (1 + length // 50)
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(use_threads=False, block_size=step, column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=dialect.separator,
                quote_char=dialect.quote,
                ignore_empty_lines=False,
                newlines_in_values=True,
            ),
            pyarrow.csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
            ),
        )
    except pa.ArrowInvalid:
        return None
    [texts] = table.combine_chunks().to_batches()
    limit = csv.field_size_limit()
    has_long_line = any(data.find(b"\n", at, at + limit // 2) < 0 for at in range(0, len(data), limit // 2))
    if has_long_line and any(
        (pc.max(pc.binary_length(cells)).as_py() or 0) > limit for cells in texts.columns
    ):
        return None
    next_lines = block.line + 1 + np.arange(len(texts))
    if len(quotes) and count_lines(data) > len(texts):  # a line end after an odd number of quotes ends no row
        line_ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
        next_lines = block.line + 1 + np.flatnonzero(np.searchsorted(quotes, line_ends) % 2 == 0)
    return Batch(np.append(block.line, next_lines[:-1]), next_lines, texts)


def _as_typed(data: bytes) -> bytes:
    """Below U+0300, which is where accents of their own begin, only the no-break space can change."""
    if data.isascii() or (np.frombuffer(data, np.uint8).max() < 0xCC and b"\xa0" not in data):
        return data
    return as_typed(data.decode()).encode()


def _quotes(data: bytes, dialect: CsvDialect) -> np.ndarray | None:
    """Where the quotes are.

    None where Arrow would misread without complaint: a stray quote, padding around quotes, or an escape.
    """
    if (
        dialect.separator == " "
        or not dialect.separator.isascii()
        or (dialect.quote == "'" and b"\\" in data)
    ):
        return None
    characters = np.frombuffer(data, np.uint8)
    if dialect.quote.encode() not in data:
        return np.empty(0, int)
    quotes = np.flatnonzero(characters == ord(dialect.quote))
    neighbours = np.append(characters[quotes[::2] - 1], characters[quotes[1::2] + 1])
    if len(quotes) % 2 or neighbours.tobytes().translate(
        None, f"{dialect.separator}{dialect.quote}\n".encode()
    ):
        return None
    return quotes


def _without_empty_rows(batch: Batch) -> Batch:
    empty = np.arange(len(batch))
    for j, cells in enumerate(batch.texts.columns):
        lengths = pc.binary_length(pc.utf8_trim_whitespace(cells.take(empty) if j else cells))
        empty = empty[lengths.fill_null(0).to_numpy() == 0]
        if not len(empty):
            return batch
    return batch.take(np.delete(np.arange(len(batch)), empty))
