"""Cells in rows and columns, before anything is known of their meaning: a CSV file, or a workbook's sheet."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import NamedTuple, Protocol

import numpy as np
import pyarrow as pa

SAMPLE_ROWS = 300

_CELLS_AT_ONCE = 200_000


class Exact(str):
    """A number that a workbook holds as a number, so that its decimal mark is not in question."""


class Seconds(Exact):
    """A duration."""


class Row(NamedTuple):
    line: int
    cells: list[str]
    next_line: int

    @property
    def filled(self) -> list[int]:
        return [j for j, cell in enumerate(self.cells) if cell.strip()]


_GRADES: dict[type, int] = {Exact: 1, Seconds: 2}


@dataclass(frozen=True)
class Batch:
    """Rows of one length, held by column. An empty cell is null. `exact` is 1 for a cell that is `Exact`,
    and 2 for `Seconds`."""

    lines: np.ndarray
    next_lines: np.ndarray
    texts: pa.RecordBatch
    exact: np.ndarray | None = None

    @classmethod
    def of(cls, rows: Sequence[Row], length: int, has_exact: bool) -> "Batch":
        """Shorter rows are padded."""
        padded = zip_longest([""] * length, *(row.cells for row in rows), fillvalue="")
        columns = [column[1:] for column in padded]
        arrays = [pa.array([cell or None for cell in column], pa.string()) for column in columns]
        exact = (
            np.array([[_GRADES.get(type(cell), 0) for cell in cells] for cells in columns], np.int8)
            if has_exact
            else None
        )
        lines, next_lines = np.array([(row.line, row.next_line) for row in rows], int).reshape(-1, 2).T
        return cls(lines, next_lines, pa.record_batch(arrays, [""] * length), exact)

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, at: int) -> Row:
        cells = [column[at].as_py() or "" for column in self.texts.columns]
        return Row(int(self.lines[at]), cells, int(self.next_lines[at]))

    def take(self, rows: np.ndarray) -> "Batch":
        exact = None if self.exact is None else self.exact[:, rows]
        return Batch(self.lines[rows], self.next_lines[rows], self.texts.take(rows), exact)


Part = Batch | list[Row]
"""Some rows that are not empty. Those in a list may differ in length."""


class CellGrid(Protocol):
    source: str
    separator: str
    """Empty for a sheet."""

    @property
    def share_read(self) -> float: ...

    @property
    def unended_line(self) -> int | None:
        """After a pass, the last line if it has no line end."""

    def sample(self, first_line: int) -> list[Row]:
        """The first `SAMPLE_ROWS` rows that are not empty, `without_notes`."""

    def parts(self, first_line: int, usual_length: int) -> Iterator[Part]: ...


def without_notes(rows: list[Row]) -> list[Row]:
    """A sample without the notes below a short table, which could outnumber its rows."""
    for at in range(len(rows) - 1, 1, -1):
        if rows[at].line > rows[at - 1].next_line and all(len(row.filled) > 1 for row in rows[at - 2 : at]):
            is_mostly_notes = sum(len(row.filled) == 1 for row in rows[at:]) > (len(rows) - at) / 2
            return rows[:at] if is_mostly_notes else rows
    return rows


def in_parts(rows: Iterable[Row], length: int) -> Iterator[list[Row]]:
    rows = iter(rows)
    while part := list(islice(rows, max(_CELLS_AT_ONCE // max(length, 10), 20))):
        yield part


def column_of(part: Part, j: int) -> pa.Array:
    if isinstance(part, Batch):
        return part.texts.column(j)
    return pa.array(["".join(row.cells[j : j + 1]) for row in part], pa.string())
