"""A CSV file, in two passes: one to settle each column's type, and one to convert its cells."""

import math
import warnings
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path

import numpy as np

from wekaplugin.data.csv.layout import find_layout
from wekaplugin.data.csv.survey import Survey
from wekaplugin.data.csv.types import ColumnType, TypeFinder
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.spellings import read_date, read_number
from wekaplugin.data.table import Chunk, Format, Plan
from wekaplugin.data.text import TextFile, shown
from wekaplugin.errors import DataError, DataWarning

_CELLS_AT_ONCE = 100_000
_PLAIN_NUMBER = {"point": str.maketrans("", "", ","), "comma": str.maketrans(",", ".", ".")}


class CsvTable:
    declares_types = False

    def __init__(self, file: TextFile, given: Format) -> None:
        self._file = file
        self._given = given
        self._layout = find_layout(file, given)
        self.source = file.name
        self.names = self._layout.names

    @property
    def share_read(self) -> float:
        return self._file.share_read

    def chunks(self, plan: Plan) -> Iterator[Chunk]:
        surveys = [Survey() for _ in self.names]
        for lines, columns in self._batches(plan, quietly=False):
            for j, cells in enumerate(columns):
                if lines and (j in plan.trained or j not in plan.unused) and j not in plan.nominal:
                    surveys[j].add(cells, lines)
        finder = TypeFinder(self.names, surveys, plan, self._given, self.source)
        types = finder.types(self._layout.dialect.separator)
        relation = Path(self.source).name.partition(".")[0] or "data"
        for lines, columns in self._batches(plan, quietly=True):
            values = np.empty((len(lines), len(self.names)))
            attributes, spellings = [], {}
            for j, cells in enumerate(columns):
                labels, values[:, j] = _convert(cells, types[j], surveys[j].is_plain)
                attributes.append(Attribute(self.names[j], types[j].kind, labels))
                if types[j].spelling == "point" and surveys[j].is_plain and "," not in "".join(cells):
                    spellings[j] = cells
            self._check_finite(values, lines, columns, plan)
            data = Dataset(tuple(attributes), values, np.ones(len(lines)), relation, self.source)
            yield Chunk(data, spellings)

    def _batches(self, plan: Plan, *, quietly: bool) -> Iterator[tuple[Sequence[int], list[list[str]]]]:
        """Line numbers and columns of stripped cells, which are empty where missing. At least one batch."""
        missing = [self._missing_words(j, plan) for j in range(len(self.names))]
        known = plan.trained[0].labels if 0 in plan.trained else ()
        rows = self._layout.rows(self._file, known, quietly=quietly)
        width = len(self.names)
        size = max(_CELLS_AT_ONCE // max(width, 10), 10)
        for number in count():
            # One flat list: rows that were kept would cost the garbage collector more than parsing does.
            lines: list[int] = []
            cells: list[str] = []
            for line, row in islice(rows, size):
                lines.append(line)
                cells += map(str.strip, row)
            if number and not lines:
                return
            columns = [cells[j::width] for j in range(width)]
            if not quietly and self._given.missing is None:
                self._warn_of_codes(columns, missing)
            yield lines, list(map(_blanked, columns, missing))

    def _missing_words(self, j: int, plan: Plan) -> frozenset[str]:
        if j in plan.unused and j not in plan.trained:
            return frozenset()  # the identifier NA is carried as it is
        words = self._given.missing_words
        return words.difference(plan.trained[j].labels) if j in plan.trained else words

    def _warn_of_codes(self, columns: list[list[str]], missing: list[frozenset[str]]) -> None:
        """Among codes such as EU and SA, NA may be North America or Namibia."""
        for name, cells, words in zip(self.names, columns, missing, strict=True):
            if "NA" in words and "NA" in cells:
                codes = set(cells) - {"NA", ""}
                if len(codes) > 1 and all(
                    1 < len(code) < 6 and code.isalpha() and code.isupper() for code in codes
                ):
                    notice = f"NA in {shown(name)} is read as missing; -missing '?' keeps it as a label"
                    warnings.warn(f"{self.source}: {notice}", DataWarning, stacklevel=2)

    def _check_finite(
        self, values: np.ndarray, lines: Sequence[int], columns: list[list[str]], plan: Plan
    ) -> None:
        for row, j in np.argwhere(np.isinf(values)).tolist():
            if j not in plan.unused:
                cause = f"column {shown(self.names[j])} holds an infinity, {shown(columns[j][row])}"
                raise DataError(f"{cause}; correct it, or list it in -missing", self.source, lines[row])
            values[row, j] = np.nan


def _blanked(cells: list[str], missing: frozenset[str]) -> list[str]:
    return cells if missing.isdisjoint(cells) else ["" if cell in missing else cell for cell in cells]


def _convert(cells: list[str], column: ColumnType, is_plain: bool) -> tuple[tuple[str, ...], list[float]]:
    """The labels, if the column has any, and the cells' values."""
    if column.kind == "numeric" and is_plain and cells:
        texts = "\0".join(cells).translate(_PLAIN_NUMBER[column.spelling]).split("\0")
        return (), [float(text) if text else math.nan for text in texts]
    distinct = [cell for cell in dict.fromkeys(cells) if cell]
    labels: tuple[str, ...] = ()
    value_of: dict[str, float]
    if column.kind == "numeric":
        numbers = zip(distinct, map(read_number, distinct), strict=True)
        value_of = {cell: number.readings[column.spelling] for cell, number in numbers if number}
    elif column.kind == "date":
        value_of = {cell: read_date(cell).get(column.spelling, math.nan) for cell in distinct}
    else:
        labels = tuple(distinct)
        value_of = {label: code for code, label in enumerate(labels)}
    return labels, [value_of.get(cell, math.nan) for cell in cells]
