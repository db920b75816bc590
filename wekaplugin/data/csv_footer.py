"""What a spreadsheet has below its table: totals, averages and notes."""

import re
from collections import deque
from collections.abc import Iterable, Iterator

from wekaplugin.data.csv_dialect import Row
from wekaplugin.data.spellings import NO_VALUE_WORDS, is_value

AVERAGE_LABEL = re.compile(r"(?i:mean|average|median|mittelwert|moyenne):?")

_SUMMARY_LABEL = re.compile(
    rf"(?i:(grand |sub-? ?)?totals?|sum|summe|gesamt|totaal|totale):?|{AVERAGE_LABEL.pattern}"
)
_MOST_ROWS = 20
_NOTE = re.compile(r"(?i)(sources?|notes?|quelle) ?:|[*#\u00a9]+ |```$")


def without_footer(
    rows: Iterable[Row], first_column: int, known: Iterable[str], footer: list[Row]
) -> Iterator[Row]:
    """The table's rows. Those below it are put in `footer`, once the others have been given out.

    A label that the first column has anyway, higher up or among the `known`, is data: a firm may be called Total.
    """
    tail: deque[Row] = deque()
    labels = set(map(str.lower, known))
    for row in rows:
        tail.append(row)
        if len(tail) > _MOST_ROWS:
            if label := _summary_label(tail[0], first_column):
                labels.add(label)
            yield tail.popleft()
    last = list(tail)
    end = len(last)
    while end > 1 and (_is_summary(last[end - 1]) or _is_remark(last[end - 1])):
        end -= 1
    labels.update(_summary_label(row, first_column) for row in last[:end])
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


def _summary_label(row: Row, column: int) -> str:
    text = row.cells[column].strip() if column < len(row.cells) else ""
    return text.lower() if _SUMMARY_LABEL.fullmatch(text) else ""


def _is_summary(row: Row) -> bool:
    label, *others = (row.cells[j].strip() for j in row.filled)
    values = [cell for cell in others if cell.lower() not in NO_VALUE_WORDS]
    return bool(_SUMMARY_LABEL.fullmatch(label) and values) and all(map(is_value, values))


def _is_remark(row: Row) -> bool:
    """One text that stands alone in its row."""
    return len(row.filled) == 1 and not is_value(row.cells[row.filled[0]])
