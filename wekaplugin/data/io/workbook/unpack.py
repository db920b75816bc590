"""A script that reads a workbook from its input, and writes the cells of one sheet to its output.

It has a process to itself, with capped memory, because calamine ends the process in which an allocation
fails, and a damaged length or a stray cell is enough for that. It imports nothing of the package.
"""

import io
import json
import pickle
import re
import sys
from contextlib import suppress
from datetime import datetime, time, timedelta
from itertools import islice
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

_ROWS_TO_JUDGE = 300
_DURATION = re.compile(r"(-?)PT([0-9]{1,9})H([0-9]{2})M([0-9]{2}(?:\.[0-9]+)?)S")


class _Refusal(Exception):
    pass


def unpack(wanted: str | int | None, most_cells: int) -> dict[str, Any]:
    content = sys.stdin.buffer.read()
    book = CalamineWorkbook.from_filelike(io.BytesIO(content))
    tables = _sheets_with_tables(book) if wanted is None else [_named(wanted, book.sheet_names)]
    sheet = book.get_sheet_by_name(tables[0])
    if sheet.start is None:
        raise _Refusal(f"the sheet {sheet.name!r} is empty")
    if sheet.height * sheet.width > most_cells:
        raise MemoryError
    rows = sheet.to_python()
    _mend_durations(rows, is_ods=b"opendocument" in content[:100])
    return {"tables": tables, "first_line": sheet.start[0] + 1, "rows": rows}


def _mend_durations(rows: list[list[Any]], is_ods: bool) -> None:
    """Beside 26:00, 1:30 is a duration too, not a time of day. In .ods, calamine leaves 26:00 as text."""
    for j, column in enumerate(zip(*rows, strict=True)):
        for row, cell in zip(rows, column, strict=True) if is_ods else ():
            if isinstance(cell, str) and (match := _DURATION.fullmatch(cell)):
                length = timedelta(hours=int(match[2]), minutes=int(match[3]), seconds=float(match[4]))
                row[j] = -length if match[1] else length
        if any(type(row[j]) is timedelta for row in rows):
            for row in rows:
                if isinstance(row[j], time):
                    row[j] = datetime.combine(datetime.min, row[j]) - datetime.min


def _sheets_with_tables(book: CalamineWorkbook) -> list[str]:
    """Those with several columns or, failing that, with one. Hidden sheets are read only by name."""
    widths = {
        sheet.name: _table_width(book.get_sheet_by_name(sheet.name))
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    }
    if not any(widths.values()):
        raise _Refusal("every visible sheet of the workbook is empty")
    return [name for name, width in widths.items() if width == max(widths.values())]


def _table_width(sheet: CalamineSheet) -> int:
    """0, 1, or 2 for more."""
    if sheet.start is None:
        return 0
    counts = (len(row) - row.count("") for row in sheet.to_python(nrows=_ROWS_TO_JUDGE))
    return 2 if len(list(islice((count for count in counts if count > 1), 2))) == 2 else 1


def _named(wanted: str | int, names: list[str]) -> str:
    """A text that names no sheet may be a position from 1, as on the command line."""
    choices: dict[str | int, str] = {at: names[at] for at in range(-len(names), len(names))}
    choices |= {str(position): name for position, name in enumerate(names, 1)}
    choices |= {name.casefold(): name for name in names}
    key = wanted.casefold() if isinstance(wanted, str) else wanted
    if key not in choices:
        raise _Refusal(f"there is no sheet {wanted!r}; the sheets are {', '.join(map(repr, names))}")
    return choices[key]


def main() -> None:
    wanted, most_cells, memory = json.loads(sys.argv[1])
    with suppress(ImportError, ValueError, OSError):  # not every system has such a cap
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
    try:
        answer = unpack(wanted, most_cells)
    except _Refusal as refusal:
        answer = {"fault": str(refusal)}
    pickle.dump(answer, sys.stdout.buffer)


if __name__ == "__main__":
    main()
