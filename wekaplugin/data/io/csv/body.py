"""The rows between a table's heading and its footer, checked against its layout."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from wekaplugin.data.io.csv.footer import Footer, first_text
from wekaplugin.data.io.csv.grid import Batch, CellGrid, Row
from wekaplugin.data.io.csv.layout import TableLayout
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError


@dataclass
class _Tally:
    """How often something was met, and where first."""

    count: int = 0
    line: int = 0
    text: str = ""

    def add(self, count: int, line: int, text: str = "") -> None:
        if not self.count or line < self.line:
            self.line, self.text = int(line), text
        self.count += int(count)


class Body:
    """One pass over the rows. `known` are labels that the first column may have."""

    def __init__(self, grid: CellGrid, layout: TableLayout, known: Iterable[str]) -> None:
        self._grid = grid
        self._layout = layout
        self._footer = Footer(layout, known)
        self._rows = 0
        self._filled = np.zeros(len(layout.names), int)
        self._next_line = 0
        self._gaps, self._strays, self._padded = _Tally(), _Tally(), _Tally()
        self._first_short: dict[int, Row] = {}  # by length
        self._last_short: Row | None = None
        self._drops_empty_ends = False

    def batches(self) -> Iterator[Batch]:
        """At least one, with a column for each name."""
        layout = self._layout
        first_line = layout.heading[-1].next_line if layout.heading else 1
        for part in self._footer.above(self._grid.parts(first_line, layout.usual_length)):
            batch = part if isinstance(part, Batch) else self._squared(part)
            self._check_header(batch)
            self._note_strays(batch)
            self._note_gaps(batch)
            exact = None if batch.exact is None else batch.exact[layout.columns]
            batch = replace(batch, texts=batch.texts.select(layout.columns), exact=exact)
            self._rows += len(batch)
            self._filled += [len(cells) - cells.null_count for cells in batch.texts.columns]
            yield batch
        self._check_short_rows()
        if self._strays.count > self._rows / 2:
            raise self._stray_error()
        if not self._rows:
            yield Batch.of([], len(layout.names), has_exact=False)

    def report(self) -> None:
        """Say what the pass has skipped or filled in."""
        causes = [
            (self._gaps, "empty rows in the table are skipped"),
            (self._padded, "rows leave off their last cells, which are read as missing"),
            (
                self._strays,
                f"cells in a column with no name, such as {shown(self._strays.text)}, are skipped",
            ),
        ]
        source = self._grid.source
        for tally, cause in causes:
            if tally.count:
                notice(f"{cause} ({tally.count:,} in all)", source, tally.line)
        if self._rows and not self._grid.separator and not self._filled.all():
            name = shown(self._layout.names[self._filled.argmin()])
            advice = "if it holds formulas, open the workbook and save it, so that their results are stored"
            notice(f"column {name} is empty; {advice}", source)
        if row := self._footer.spared:
            notice(
                f"the row {shown(first_text(row))} is read as data, since it holds no sums", source, row.line
            )
        for row in self._footer.rows[:1]:
            notice(
                f"{shown(first_text(row))} and all below are skipped, as totals or notes", source, row.line
            )

    def _squared(self, rows: list[Row]) -> Batch:
        layout = self._layout
        for row in rows:
            if len(row.cells) <= layout.columns[-1]:
                self._first_short.setdefault(len(row.cells), row)
                self._last_short = row
                self._drops_empty_ends |= bool(row.cells[-1].strip())
                self._padded.add(1, row.line)
            elif len(row.cells) not in layout.lengths:
                raise self._length_error(row)
        return Batch.of(rows, max(layout.lengths), has_exact=not self._grid.separator)

    def _check_short_rows(self) -> None:
        """A row may lack only last columns that most rows leave empty; otherwise a cell has been lost."""
        needed = max(np.array(self._layout.columns)[self._filled >= self._rows / 2], default=0) + 1
        for length, row in self._first_short.items():
            if length < needed or not self._drops_empty_ends:
                raise self._length_error(row)
        if self._last_short and self._last_short.next_line - 1 == self._grid.unended_line:
            raise self._length_error(self._last_short, "; the file seems to be cut off")

    def _check_header(self, batch: Batch) -> None:
        layout = self._layout
        if layout.heading and len(layout.names) > 1:
            header, last = layout.heading[0].cells, layout.columns[-1]
            alike = pc.ends_with(batch.texts.column(last), header[last]).fill_null(not header[last])
            for at in np.flatnonzero(alike).tolist():
                if all(
                    (batch.texts[j][at].as_py() or "").strip() == header[j].strip() for j in layout.columns
                ):
                    line = int(batch.lines[at])
                    raise DataError("the header is repeated here; remove this line", self._grid.source, line)

    def _note_strays(self, batch: Batch) -> None:
        for j in sorted(set(range(batch.texts.num_columns)).difference(self._layout.columns)):
            texts = pc.utf8_trim_whitespace(batch.texts.column(j))
            if len(found := np.flatnonzero(pc.not_equal(texts, "").fill_null(False))):
                self._strays.add(len(found), batch.lines[found[0]], texts[found[0]].as_py())
        # Where rows differ in length from the header, a stray cell may as well mean that its row is shifted.
        if self._strays.count and (len(self._layout.lengths) > 1 or not self._layout.heading):
            raise self._stray_error()

    def _note_gaps(self, batch: Batch) -> None:
        expected = np.append(self._next_line or batch.lines[0], batch.next_lines[:-1])
        if (gaps := batch.lines - expected).any():
            self._gaps.add(gaps.sum(), expected[gaps > 0][0])
        self._next_line = batch.next_lines[-1]

    def _stray_error(self) -> DataError:
        cause = f"{shown(self._strays.text)} stands in a column that has no name"
        return DataError(cause, self._grid.source, self._strays.line)

    def _length_error(self, row: Row, advice: str = " (see also -separator and -header-line)") -> DataError:
        heading = self._layout.heading
        expected = len(heading[0].cells) if heading else self._layout.usual_length
        cause = f"the table has {expected} columns, but the row {shown(row.cells[0])}... has {len(row.cells)}"
        if len(row.cells) > expected:
            cause += f"; a cell that holds {self._grid.separator!r} must be in quotes"
        return DataError(cause + advice, self._grid.source, row.line)
