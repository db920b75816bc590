"""Tables in HTML. One that is too wide for a phone or for paper is there given in parts, by its columns."""

import html
import re
from collections.abc import Iterable, Sequence

from wekaplugin.text.cells import printable
from wekaplugin.text.tables import TextTable

BOX = "\0"
"""A cell for a person to fill in."""

_PHONE = 350
_ROOMS = (520, 680, 1040)
"""In pixels, as in page.css."""
_LETTER, _PADDING = 9, 14
_LONGEST_WORD = 15  # a longer one may be broken


def table_html(table: TextTable, marked: str | None = None) -> str:
    """The row that starts with `marked` stands out."""
    widths = [_width(table, j) for j in range(len(table.header))]
    if sum(widths) <= _PHONE:
        return _parts(table, widths, _PHONE, marked, "")
    room = room_for(sum(widths))
    return _parts(table, widths, room, marked, f" over-{room}") + _parts(
        table, widths, _PHONE, marked, f" under-{room}"
    )


def room_for(width: float) -> int:
    return next((room for room in _ROOMS if room >= width), _ROOMS[-1])


def tag(name: str, text: str, attributes: str = "") -> str:
    return f"<{name}{attributes}>{escaped(text)}</{name}>"


def escaped(text: str) -> str:
    return html.escape(printable(text))


def _width(table: TextTable, j: int) -> int:
    """The least that a column needs. Headings and texts on the left may take several lines."""
    cells = [row[j] for row in table.rows]
    texts = [table.header[j], *(cells if j in table.left else ())]
    longest = min(max((len(word) for text in texts for word in text.split()), default=0), _LONGEST_WORD)
    return _PADDING + _LETTER * max([longest, *(() if j in table.left else map(len, cells))])


def _parts(table: TextTable, widths: Sequence[int], room: int, marked: str | None, kind: str) -> str:
    """Each has the first column."""
    parts = [[0]]
    for j, width in enumerate(widths[1:], 1):
        if len(parts[-1]) > 1 and sum(widths[k] for k in parts[-1]) + width > room:
            parts.append([0])
        parts[-1].append(j)
    found = []
    for at, columns in enumerate(parts):
        rows = (_row(table, row, columns, "td", row[0] == marked) for row in table.rows)
        caption = tag("caption", table.title + ", continued" * bool(at)) if table.title else ""
        header = _row(table, table.header, columns, "th")
        body = f"{caption}<thead>{header}</thead><tbody>{''.join(rows)}</tbody>"
        notes = "".join(tag("p", note) for note in table.notes) * (at == len(parts) - 1)
        found.append(f'<div class="table{kind}"><div><table>{body}</table></div>{notes}</div>')
    return "".join(found)


def _row(
    table: TextTable, cells: Sequence[str], columns: Iterable[int], name: str, is_marked: bool = False
) -> str:
    def cell(j: int) -> str:
        if cells[j] == BOX:
            return '<td class="box"><i></i></td>'
        kinds = "left" * (j in table.left) + " long" * any(len(x) > _LONGEST_WORD for x in cells[j].split())
        if j in table.left or name == "th":
            return tag(name, cells[j], f' class="{kinds}"')
        return tag(
            name, re.sub(" (?= *$)", "\N{FIGURE SPACE}", cells[j])
        )  # the room that stars take elsewhere

    start = '<tr class="marked">' if is_marked else "<tr>"
    return f"{start}{''.join(map(cell, columns))}</tr>"
