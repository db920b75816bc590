"""A CSV file or a sheet, in two steps: one to settle each column's type, and one to convert its cells."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekaplugin.data.dataset import DURATION, LABELLED, PERCENT, Attribute, Dataset, Habits
from wekaplugin.data.io import limits
from wekaplugin.data.io.csv.body import Body
from wekaplugin.data.io.csv.cells import Cells, ColumnType, Converted, encode_labels
from wekaplugin.data.io.csv.grid import Batch, CellGrid
from wekaplugin.data.io.csv.layout import find_layout
from wekaplugin.data.io.csv.survey import Survey
from wekaplugin.data.io.csv.types import TypeFinder
from wekaplugin.data.io.source import Chunk, Format, ReadingPlan, relation_of
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.spellings import read_time
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError


class _Rows(NamedTuple):
    lines: np.ndarray
    columns: Sequence[Cells | Converted]

    def suffice(self, types: list[ColumnType]) -> bool:
        pairs = zip(self.columns, types, strict=True)
        return all(isinstance(cells, Cells) or cells.fits(column) for cells, column in pairs)


class GridTable:
    declares_types = False

    def __init__(self, grid: CellGrid, given: Format) -> None:
        self._grid = grid
        self._given = given
        self._missing = given.missing_words
        self._units: dict[int, str] = {}
        self._layout = find_layout(grid, given)
        self.source = grid.source
        self.names = self._layout.names

    @property
    def share_read(self) -> float:
        return self._grid.share_read

    def chunks(self, plan: ReadingPlan) -> Iterator[Chunk]:
        """The file is read again if its rows are streamed, or if what was kept of them proves too little."""
        surveys, kept = self._survey(plan)
        types = TypeFinder(self.names, surveys, plan, self._given, self.source).types(self._grid.separator)
        self._units |= {j: PERCENT for j, survey in enumerate(surveys) if PERCENT in survey.units}
        if plan.is_held and all(rows.suffice(types) for rows in kept):
            yield self._chunk(kept, types, plan)
            return
        kept.clear()
        for batch in self._body(plan).batches():
            columns = [self._cells(batch, j, plan) for j in range(len(types))]
            yield self._chunk([_Rows(batch.lines, columns)], types, plan)

    def _survey(self, plan: ReadingPlan) -> tuple[list[Survey], list[_Rows]]:
        surveys = [Survey() for _ in self.names]
        kept: list[_Rows] = []
        body, count = self._body(plan), 0
        for batch in body.batches():
            columns = []
            for j, survey in enumerate(surveys):
                if plan.is_held or not _is_carried(j, plan):
                    cells = self._cells(batch, j, plan)
                    self._warn_of_codes(self.names[j], cells)
                    if not _is_text(j, plan):
                        survey.add(cells, batch.lines)
                    columns.append(cells.shed())
            if plan.is_held:
                kept.append(_Rows(batch.lines, columns))
                count += len(batch) * len(columns)
                limits.check_cells(count, self.source)
        body.report()
        return surveys, kept

    def _body(self, plan: ReadingPlan) -> Body:
        return Body(self._grid, self._layout, plan.trained[0].labels if 0 in plan.trained else ())

    def _cells(self, batch: Batch, j: int, plan: ReadingPlan) -> Cells:
        if _is_carried(j, plan):
            return Cells.carried(batch.texts.column(j))
        missing = self._missing
        if j in plan.trained:
            missing = missing.union(plan.trained[j].habits.words).difference(plan.trained[j].labels)
        texts, exact = batch.texts.column(j), None if batch.exact is None else batch.exact[j] > 0
        if batch.exact is not None and (batch.exact[j] > 1).any():
            self._units[j] = DURATION
        if j in plan.trained and plan.trained[j].habits.unit == DURATION:
            texts = _in_seconds(texts)
        return Cells.of(texts, missing, exact, as_text=_is_text(j, plan))

    def _chunk(self, batches: list[_Rows], types: list[ColumnType], plan: ReadingPlan) -> Chunk:
        """Empties `batches` on the way, to spare memory."""
        labelled = {j: _labels(batches, j) for j, column in enumerate(types) if column.kind in LABELLED}
        values = np.empty((sum(len(rows.lines) for rows in batches), len(types)))
        originals, end = {}, 0
        while batches:
            lines, columns = batches.pop(0)
            block = np.empty((len(types), len(lines)))
            for j, cells in enumerate(columns):
                if isinstance(cells, Converted):
                    block[j] = cells.values
                elif j in labelled:
                    block[j] = cells.by_row(labelled[j][1].pop(0))
                else:
                    block[j] = cells.values(types[j])
                    self._check_finite(block[j], j, cells, lines, plan)
                    if not plan.is_held and (written := cells.as_written(types[j])) is not None:
                        originals[j] = written
            values[end : end + len(lines)] = block.T
            end += len(lines)
        attributes = tuple(
            Attribute(
                name,
                column.kind,
                labelled[j][0] if j in labelled else (),
                habits=Habits(unit=self._units.get(j, "") * (column.kind == "numeric")),
            )
            for j, (name, column) in enumerate(zip(self.names, types, strict=True))
        )
        data = Dataset(attributes, values, np.ones(len(values)), relation_of(self.source), self.source)
        return Chunk(data, originals)

    def _warn_of_codes(self, name: str, cells: Cells) -> None:
        """Among codes such as EU and SA, NA may be North America or Namibia."""
        if "NA" in cells.blanked and self._given.missing is None and len(cells.unconverted) > 1:
            codes = cells.texts.drop_null().to_pylist()
            if all(1 < len(code) < 6 and code.isalpha() and code.isupper() for code in codes):
                notice(
                    f"NA in {shown(name)} is read as missing; -missing '?' keeps it as a label", self.source
                )

    def _check_finite(
        self, values: np.ndarray, j: int, cells: Cells, lines: np.ndarray, plan: ReadingPlan
    ) -> None:
        infinite = np.flatnonzero(np.isinf(values))
        if len(infinite) and j not in plan.unused:
            row = infinite[0]
            text = cells.texts[row if cells.codes is None else cells.codes[row]].as_py()
            cause = f"column {shown(self.names[j])} holds an infinity, {shown(text)}"
            raise DataError(f"{cause}; correct it, or list it in -missing", self.source, int(lines[row]))
        values[infinite] = np.nan


def _labels(batches: list[_Rows], j: int) -> tuple[tuple[str, ...], list[np.ndarray]]:
    """The labels of column j, and for each batch the codes of its texts."""
    texts = [cells.texts for rows in batches if isinstance(cells := rows.columns[j], Cells)]
    labels, codes = encode_labels(pa.concat_arrays([some.cast(pa.large_string()) for some in texts]))
    return labels, np.split(codes, np.cumsum([len(some) for some in texts]))


def _in_seconds(texts: pa.Array) -> pa.Array:
    """1:30 may be hours or minutes, so only 1:30:00 is read."""
    is_time = pc.equal(pc.count_substring(texts, ":"), 2).fill_null(False)
    times = texts.filter(is_time).to_pylist()
    found = (text if (seconds := read_time(text.strip())) is None else f"{seconds:.15g}" for text in times)
    return pc.replace_with_mask(texts, is_time, pa.array(found, pa.string()))


def _is_carried(j: int, plan: ReadingPlan) -> bool:
    return j in plan.unused and j not in plan.trained


def _is_text(j: int, plan: ReadingPlan) -> bool:
    """Whether the column is known to hold labels or strings, whatever its cells look like."""
    has_labels = j in plan.trained and j not in plan.numeric and plan.trained[j].kind in LABELLED
    return j in plan.nominal or _is_carried(j, plan) or has_labels
