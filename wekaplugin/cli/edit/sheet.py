"""The long table of a model's lines, as a sheet for a person to change."""

import io
from pathlib import Path
from typing import Any

import pandas as pd
from xlsxwriter import Workbook

from wekaplugin.data.io.text import open_seekable
from wekaplugin.data.io.workbook.grid import SheetGrid
from wekaplugin.errors import DataError
from wekaplugin.export.workbook.sheet import HEADING, Worksheet
from wekaplugin.files import replacing

_SHEET = "Points"
_MARK = "The points of the model "
_ADVICE = (
    "Change the points in the sheet Points, and save this file. Formulas may be used.",
    "To add a knot, a cut, a label or a code, copy a row and change its value. Rows may stand in any order.",
    "To remove a term, delete all its rows. The share is that of the training rows, and is not read.",
)
_WIDTHS = {"term": 34, "value": 20, "value_2": 20}


def write_sheet(table: pd.DataFrame, checksum: str, path: str) -> None:
    book = Workbook(stream := io.BytesIO(), {"in_memory": True})
    sheet, about = Worksheet(book, _SHEET), Worksheet(book, "About")
    about.put_down(0, 0, [_MARK + checksum, *_ADVICE])
    styles: dict[str, Any] = {"points": {"bg_color": "#FFF9E5"}, "share": {"num_format": "0.0%"}}
    for column, (name, cells) in enumerate(table.items()):
        sheet.put(0, column, name, HEADING)
        sheet.own.set_column(column, column, _WIDTHS.get(name, 12))
        for row, cell in enumerate(cells, 1):
            if isinstance(cell, str | pd.Timestamp):  # so that 007 stays, and a cut keeps its millisecond
                sheet.put(row, column, str(cell), {"num_format": "@"})
            elif cell is not None:
                sheet.put(row, column, cell, styles.get(name))
    sheet.own.freeze_panes(1, 1)
    sheet.own.autofilter(0, 0, len(table), table.shape[1] - 1)
    book.close()
    with replacing(path, binary=True) as file:
        file.write(stream.getvalue())


def read_sheet(path: str, checksum: str) -> pd.DataFrame:
    """Its index has the sheet's row numbers."""
    with open_seekable(Path(path), path) as stream:
        about = SheetGrid(stream, path, "About").sample(1)
        stream.seek(0)
        header, *rows = SheetGrid(stream, path, _SHEET).rows(1)
    if (mark := about[0].cells[0]).startswith(_MARK) and mark != _MARK + checksum:
        raise DataError(
            f"these are the points of another model, whose checksum is {mark.split()[-1][:12]}", path
        )
    table = pd.DataFrame([row.cells for row in rows], [row.line for row in rows], header.cells, dtype=object)
    return table.loc[:, ~table.columns.duplicated()].mask(lambda cells: cells == "")
