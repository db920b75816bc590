"""What a spreadsheet has below its table: totals, averages and notes."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice, takewhile

import numpy as np
import pyarrow.compute as pc

from wekaplugin.data.io.csv.cells import text_bytes
from wekaplugin.data.io.csv.grid import Batch, Part, Row, column_of
from wekaplugin.data.io.csv.layout import TableLayout
from wekaplugin.data.schema.spellings import (
    AVERAGE_LABEL,
    NO_VALUE_WORDS,
    Number,
    is_value,
    read_number,
    split_amount,
)

_SUMMARY_LABEL = re.compile(
    rf"(?i:(grand |sub-? ?)?totals?|sum|summe|gesamt|totaal|totale):?|{AVERAGE_LABEL.pattern}"
)
_MOST_ROWS = 1000
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle) ?:|[*#\u00a9]+ |```$")


class Footer:
    """After `above`, `rows` are the footer, and `spared` is a last row that is only named like a total.

    A label that the first column has anyway, higher up or among the `known`, is data, as in the firm Total.
    """

    def __init__(self, layout: TableLayout, known: Iterable[str]) -> None:
        self._layout = layout
        self._labels = set(map(str.lower, known))
        self._given_out = 0
        self.rows: list[Row] = []
        self.spared: Row | None = None

    def above(self, parts: Iterable[Part]) -> Iterator[Part]:
        """The table's own rows. Those that may yet prove to be a footer are held back."""
        held: list[Part] = []
        for part in filter(len, parts):
            held.append(part)
            while sum(map(len, held[1:])) > _MOST_ROWS:
                self._note_labels(held[0])
                self._given_out += len(held[0])
                yield held.pop(0)
        count = sum(map(len, held))
        backwards = (part[at] for part in reversed(held) for at in reversed(range(len(part))))
        candidates = islice(backwards, max(min(count - 1, _MOST_ROWS), 0))
        last = list(takewhile(self._may_be_footer, candidates))[::-1]
        table = _first(held, count - len(last))
        for part in table:
            self._note_labels(part)
        while last and not self._starts_footer(last, table):
            table.append([last.pop(0)])
        self.rows = last
        yield from _first(held, count - len(last))

    def _note_labels(self, part: Part) -> None:
        texts = column_of(part, self._layout.columns[0])
        data, starts = text_bytes(texts)
        if data[starts[starts > 0] - 1].max(initial=0) <= ord("9"):  # as numbers and identifiers end
            return
        found = texts.filter(pc.match_substring_regex(texts, f"^(?:{_SUMMARY_LABEL.pattern})$"))
        self._labels.update(map(str.lower, found.unique().to_pylist()))

    def _may_be_footer(self, row: Row) -> bool:
        """A summary, one cell that stands alone in its row, or a sentence that separators have cut up."""
        if _is_summary(row):
            return True
        has_values = any(is_value(row.cells[j]) for j in row.filled)
        if len(row.filled) == 1:
            return not has_values or len(self._layout.names) > 2
        if has_values:
            return len(row.filled) <= len(self._layout.names) / 2 and (
                first_text(row).endswith((":", "=")) or self._has_stray_word(row)
            )
        return len(row.cells) not in self._layout.lengths or self._has_stray_word(row)

    def _has_stray_word(self, row: Row) -> bool:
        """Where the table has numbers or dates."""
        texts = (row.cells[j].strip() for j in set(row.filled).intersection(self._layout.value_columns))
        words = (text for text in texts if not (is_value(text) or _quantity(text)))
        return any(word not in self._layout.missing and word.lower() not in NO_VALUE_WORDS for word in words)

    def _starts_footer(self, rows: list[Row], table: list[Part]) -> bool:
        row, above = rows[0], table[-1][len(table[-1]) - 1]
        is_apart = row.line > above.next_line
        text = first_text(row)
        if not _is_summary(row):
            has_prose = (" " in prose and not is_value(prose) for prose in map(first_text, rows[:2]))
            is_remark = is_apart and len(above.cells) > 1 and not is_value(text) and any(has_prose)
            # Rows with nothing but words, of which one stands among numbers, could not be read as data.
            wordy = list(takewhile(lambda each: not any(map(is_value, each.cells)), rows))
            is_scattered = (
                len(self._layout.value_columns) > 1
                and len(wordy) + is_apart > 1
                and any(map(self._has_stray_word, wordy))
            )
            return is_remark or is_scattered or bool(_NOTE.match(text))
        if is_apart:
            return True
        is_among_labels = not is_value(first_text(above))
        if text.lower() in self._labels or (is_among_labels and AVERAGE_LABEL.fullmatch(text)):
            return False
        is_like_data = is_among_labels and text.isalpha() and len(row.filled) >= len(above.filled)
        if not is_like_data or any(self._sums_up(row.cells[j], table, j) for j in row.filled[1:]):
            return True
        self.spared = row
        self._labels.add(text.lower())
        return False

    def _sums_up(self, cell: str, table: list[Part], j: int) -> bool:
        """Whether `cell` is the sum or mean of column j, or too large to be one more of its numbers."""
        texts = [text or "" for part in table for text in column_of(part, j)[-_MOST_ROWS:].to_pylist()]
        is_whole = not self._given_out and len(texts) == sum(map(len, table))
        numbers = [number.readings for text in texts if (number := _quantity(text))]
        own = _quantity(cell)
        for mark, value in own.readings.items() if own and numbers else ():
            if all(mark in readings for readings in numbers):
                values = [readings[mark] for readings in numbers]
                totals = (sum(values), sum(values) / len(values))
                is_close = any(math.isclose(value, total, rel_tol=0.005) for total in totals)
                may_cancel = not is_whole and min(values) < 0
                if is_close or may_cancel or abs(value) > 2 * max(map(abs, values)):
                    return True
        return False


def first_text(row: Row) -> str:
    return next((cell.strip() for cell in row.cells if cell.strip()), "")


def _first(parts: Sequence[Part], count: int) -> list[Part]:
    kept = []
    for part in parts:
        if count >= len(part):
            kept.append(part)
        elif count > 0:
            kept.append(part.take(np.arange(count)) if isinstance(part, Batch) else part[:count])
        count -= len(part)
    return kept


def _is_summary(row: Row) -> bool:
    if not _SUMMARY_LABEL.fullmatch(first_text(row)):
        return False
    others = (row.cells[j].strip() for j in row.filled[1:])
    values = [cell for cell in others if cell.lower() not in NO_VALUE_WORDS]
    return bool(values) and all(is_value(cell) or _quantity(cell) for cell in values)


def _quantity(cell: str) -> Number | None:
    """A cell's number, which may have a unit."""
    amount = split_amount(cell.strip())
    return read_number(amount[0] if amount else cell.strip())
