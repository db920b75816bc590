"""What a spreadsheet has below its table: totals, averages and notes."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from wekaplugin.data.csv.dialect import Row
from wekaplugin.data.spellings import NO_VALUE_WORDS, is_value

AVERAGE_LABEL = re.compile(r"(?i:mean|average|median|mittelwert|moyenne):?")

_SUMMARY_LABEL = re.compile(
    rf"(?i:(grand |sub-? ?)?totals?|sum|summe|gesamt|totaal|totale):?|{AVERAGE_LABEL.pattern}"
)
_MOST_ROWS = 10
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle) ?:|[*#\u00a9]+ |```$")


def without_footer(
    rows: Iterator[Row], first_column: int, known: Iterable[str], footer: list[Row]
) -> Iterator[Row]:
    """The table's rows. Those below it are put in `footer`, once the others have been given out.

    A label that the first column has anyway, higher up or among the `known`, is data, as in the firm Total.
    """
    labels = set(map(str.lower, known))
    last: list[Row] = []
    while batch := list(islice(rows, 2 * _MOST_ROWS)):
        last += batch
        labels |= _summary_labels(last[:-_MOST_ROWS], first_column)
        yield from last[:-_MOST_ROWS]
        del last[:-_MOST_ROWS]
    end = len(last)
    while end > 1 and (_is_summary(last[end - 1]) or _is_remark(last[end - 1])):
        end -= 1
    labels |= _summary_labels(last[:end], first_column)
    while end < len(last) and not _starts_footer(last[end], last[end - 1], labels):
        end += 1
    footer += last[end:]
    yield from last[:end]


def _starts_footer(row: Row, above: Row, labels: set[str]) -> bool:
    is_apart = row.line > above.next_line
    text = row.cells[row.filled[0]].strip()
    if _is_summary(row):
        may_be_grade = AVERAGE_LABEL.fullmatch(text) and not is_value(above.cells[above.filled[0]])
        return is_apart or not (may_be_grade or text.lower() in labels)
    return bool(_NOTE.match(text)) or (is_apart and " " in text and len(above.cells) > 1)


def _summary_labels(rows: list[Row], column: int) -> set[str]:
    texts = {cells[column] for _, cells in rows if column < len(cells)}
    return {text.lower() for text in filter(_SUMMARY_LABEL.fullmatch, texts)}


def _is_summary(row: Row) -> bool:
    label, *others = (row.cells[j].strip() for j in row.filled)
    values = [cell for cell in others if cell.lower() not in NO_VALUE_WORDS]
    return bool(_SUMMARY_LABEL.fullmatch(label) and values) and all(map(is_value, values))


def _is_remark(row: Row) -> bool:
    """One text that stands alone in its row."""
    return len(row.filled) == 1 and not is_value(row.cells[row.filled[0]])
