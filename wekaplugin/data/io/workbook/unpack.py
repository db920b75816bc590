"""A script that reads a workbook from its input, and writes the cells of one sheet to its output.

It has a process to itself, with capped memory, because calamine ends the process in which an allocation
fails, and a damaged length or a stray cell is enough for that. It imports nothing of the package.
"""

import io
import json
import pickle
import re
import sys
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, time, timedelta
from functools import reduce
from itertools import islice
from typing import Any
from xml.etree import ElementTree

from python_calamine import CalamineSheet, CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

_ROWS_TO_JUDGE = 300
_ODS = "content.xml"
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_FORMULA = re.compile(
    rb'<(?:x:)?c [^>]*?\br="([A-Z]+)([0-9]+)"[^>]*>\s*'
    rb"<(?:x:)?f\b[^>]*?(?:/>|>[^<]*<[^>]*>)\s*(?:<(?:x:)?(v ?/>|v>[^<]*))?"
)
_DURATION = re.compile(r"(-?)PT([0-9]{1,9})H([0-9]{2})M([0-9]{2}(?:\.[0-9]+)?)S")


class _Refusal(Exception):
    pass


def unpack(wanted: str | int | None, most_cells: int) -> dict[str, Any]:
    content = sys.stdin.buffer.read()
    parts = _parts(content) if content.startswith(b"PK") else {}
    book = CalamineWorkbook.from_filelike(_archive(parts) if parts else io.BytesIO(content))
    tables = _sheets_with_tables(book) if wanted is None else [_named(wanted, book.sheet_names)]
    sheet = book.get_sheet_by_name(tables[0])
    if sheet.start is None:
        raise _Refusal(f"the sheet {sheet.name!r} is empty")
    if sheet.height * sheet.width > most_cells:
        raise MemoryError
    rows, (top, left) = sheet.to_python(), sheet.start
    _check_formulas(parts, rows, top, left)
    merged = _merged_in_ods(parts[_ODS], sheet.name) if _ODS in parts else sheet.merged_cell_ranges
    for (first, j), (last, _) in merged or ():  # a value that is merged down belongs to each of its rows
        for row in (
            rows[first - top + 1 : last - top + 1] if first >= top and left <= j < left + sheet.width else ()
        ):
            row[j - left] = rows[first - top][j - left]
    _mend_durations(rows, is_ods=_ODS in parts)
    return {"tables": tables, "first_line": top + 1, "rows": rows}


def _parts(content: bytes) -> dict[str, bytes]:
    """Unlike calamine, zipfile verifies their checksums."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        parts = {each.filename.replace("\\", "/"): archive.read(each) for each in archive.infolist()}
    if b":encryption-data" in parts.get("META-INF/manifest.xml", b""):
        raise PasswordError
    if not any(name == _ODS or name.lower().endswith(".rels") for name in parts):
        raise _Refusal("this is a zip archive, not a workbook; unpack it first")
    return {"mimetype": b"application/vnd.oasis.opendocument.spreadsheet"} | parts if _ODS in parts else parts


def _archive(parts: dict[str, bytes]) -> io.BytesIO:
    """A tidy one, since calamine minds flaws that Excel and LibreOffice do not."""
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    stream.seek(0)
    return stream


def _check_formulas(parts: dict[str, bytes], rows: list[list[Any]], top: int, left: int) -> None:
    """A library that writes a formula stores 0 or nothing as its result, and may ask for a calculation."""
    asks = any(b'fullCalcOnLoad="1"' in data for name, data in parts.items() if name.endswith("workbook.xml"))
    for data in (data for data in parts.values() if b"f>" in data):
        found = _FORMULA.findall(data)
        if any(result.strip(b"<v/>0 ") or (result and not asks) for *_, result in found):
            continue
        places = [(int(row) - 1 - top, _column_number(letters) - left) for letters, row, _ in found]
        inside = [(i, j) for i, j in places if 0 <= i < len(rows) and 0 <= j < len(rows[0])]
        if not inside or any(rows[i][j] not in (0, "") for i, j in inside):
            continue  # they are another sheet's
        if len(rows) < 3 or inside[0][0] < len(rows) - 1:
            cell = b"".join(found[places.index(inside[0])][:2]).decode()
            raise _Refusal(f"the formula in {cell} was never calculated; open the workbook and save it")
        for i, j in inside:  # only a row of totals
            rows[i][j] = ""


def _column_number(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("@"), letters, 0) - 1


def _merged_in_ods(content: bytes, name: str) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The corners of the cells that are merged down, which calamine gives only for Excel's formats."""
    if not re.search(rb'number-rows-spanned="(?!1")', content):
        return
    table = next(
        each
        for each in ElementTree.fromstring(content).iter(f"{_TABLE}table")
        if each.get(f"{_TABLE}name") == name
    )
    i = 0
    for row in table.iter(f"{_TABLE}table-row"):
        j = 0
        for cell in row:
            if (rows := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                yield (i, j), (i + rows - 1, j)
            j += int(cell.get(f"{_TABLE}number-columns-repeated", 1))
        i += int(row.get(f"{_TABLE}number-rows-repeated", 1))


def _mend_durations(rows: list[list[Any]], is_ods: bool) -> None:
    """calamine gives a time of day for anything under 24 hours, and in .ods leaves 26:00 as text.

    Times are durations beside one such, or if most lie within an hour of midnight, as minutes and seconds do.
    """
    for j, column in enumerate(zip(*rows, strict=True)):
        if not is_ods and time not in set(map(type, column)):
            continue
        for row, cell in zip(rows, column, strict=True) if is_ods else ():
            if isinstance(cell, str) and (match := _DURATION.fullmatch(cell)):
                length = timedelta(hours=int(match[2]), minutes=int(match[3]), seconds=float(match[4]))
                row[j] = -length if match[1] else length
        times = sorted(row[j] for row in rows if type(row[j]) is time)
        are_short = bool(times) and times[len(times) // 2].hour == 0 and times[-1] > time()
        if times and (are_short or any(type(row[j]) is timedelta for row in rows)):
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
