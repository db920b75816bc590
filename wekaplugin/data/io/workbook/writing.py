"""Writing an .xlsx workbook, a chunk at a time. Text stays text, and is never run as a formula."""

import re
import tempfile
from collections.abc import Iterable
from typing import Any

import numpy as np
import xlsxwriter

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.io.source import Chunk
from wekaplugin.data.schema.texts import cell_texts
from wekaplugin.errors import OptionError
from wekaplugin.files import StrPath, replacing

MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_TEXT = 32_767

_DAY = 86_400_000
_DAYS_BEFORE_1970 = 25_569
_FIRST_TRUE_DAY = 61  # Excel has no days before 1900, and counts a 29 February in that year
_SHORT_NUMBER = re.compile(r"(?=.{,15}$)-?(0|[1-9][0-9]*)(\.[0-9]*[1-9]|\.0)?")


def write_workbook(chunks: Iterable[Chunk], path: StrPath) -> None:
    with (
        replacing(path, binary=True) as stream,
        tempfile.TemporaryDirectory() as scratch,
        xlsxwriter.Workbook(stream, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}) as book,
    ):
        sheet = book.add_worksheet()
        sheet.freeze_panes(1, 0)
        days, times = (book.add_format({"num_format": f"yyyy-mm-dd{time}"}) for time in ("", " hh:mm:ss"))
        at = 0
        for data, originals in chunks:
            if at + len(data) >= MOST_ROWS or len(data.attributes) > _MOST_COLUMNS:
                raise _too_large(path, f"{MOST_ROWS:,} rows of {_MOST_COLUMNS:,} columns")
            if not at:
                for j, attribute in enumerate(data.attributes):
                    sheet.set_column(
                        j, j, min(max(len(attribute.name) + 2, 19 if attribute.kind == "date" else 12), 40)
                    )
                    sheet.write_string(0, j, attribute.name)
            cells = data.dense().T
            columns = [_values(a, cells[j], originals.get(j)) for j, a in enumerate(data.attributes)]
            is_date = [attribute.kind == "date" for attribute in data.attributes]
            for row in zip(*columns, strict=True):
                at += 1
                for j, value in enumerate(row):
                    if isinstance(value, float):
                        sheet.write_number(
                            at, j, value, (times if value % 1 else days) if is_date[j] else None
                        )
                    elif value and sheet.write_string(at, j, value):
                        raise _too_large(path, f"{_LONGEST_TEXT:,} characters in a cell")


def _values(attribute: Attribute, cells: np.ndarray, originals: Any) -> list[Any]:
    """Floats and texts, with None or an empty text where missing."""
    if attribute.kind == "date":
        days = (cells / _DAY + _DAYS_BEFORE_1970).tolist()
        return [
            day if day >= _FIRST_TRUE_DAY else text
            for day, text in zip(days, cell_texts(attribute, cells), strict=True)
        ]
    if attribute.kind == "numeric":
        numbers = np.where(np.isnan(cells), None, cells.astype(object))  # type: ignore[call-overload]
        for row in np.flatnonzero(np.abs(cells) >= 1e15) if originals is not None else ():
            numbers[row] = str(originals[row].as_py())  # Excel would round an identifier to 15 digits
        return list(numbers)
    texts = cell_texts(attribute, cells)
    # A column that is only carried along has no known type. 007 stays text, but 7 is better as a number.
    is_carried = attribute.kind == "string"
    return [float(text) if is_carried and _SHORT_NUMBER.fullmatch(text) else text for text in texts]


def _too_large(path: StrPath, limit: str) -> OptionError:
    return OptionError(f"cannot write {path}: a sheet holds at most {limit}; write .csv or .parquet instead")
