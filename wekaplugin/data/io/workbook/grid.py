"""A workbook's sheet as a grid, so that it gets the same treatment as CSV."""

import json
import os
import pickle
import re
import subprocess
import sys
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path
from typing import IO, Any

from wekaplugin.data.io import limits
from wekaplugin.data.io.csv.grid import SAMPLE_ROWS, Exact, Part, Row, Seconds, in_parts, without_notes
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.spellings import as_typed
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError, OptionError, SetupError

_DAMAGED = "the workbook is damaged or cut short"
_PROTECTED = "the workbook is protected by a password; save a copy without one"
# Of a stream, calamine says only that it knows no such format. These mark an encrypted .xlsx and .xls.
_ENCRYPTED_PACKAGE = "EncryptedPackage".encode("utf-16-le")
_FILE_PASS_RECORD = re.compile(rb"(?s)\x09\x08\x10\x00\x00\x06\x05\x00.{12}(\x86\x00{3})?\x2f\x00")


class SheetGrid:
    separator = ""
    unended_line = None

    def __init__(self, stream: IO[bytes], source: str, wanted: str | int | None) -> None:
        if isinstance(wanted, bool) or not isinstance(wanted, str | int | None):
            raise OptionError(f"sheet must be a name or an index, not {wanted!r}")
        _check_size(stream, source)
        sheet = _unpacked(stream, source, wanted)
        self._first_line, self._cells = sheet["first_line"], sheet["rows"]
        self.source = source
        self.share_read = 0.0
        name, *others = map(shown, sheet["tables"])
        if others:
            notice(f"the sheet {name} is read; -sheet chooses another: {', '.join(others)}", source)

    def sample(self, first_line: int) -> list[Row]:
        return without_notes(list(islice(self.rows(first_line), SAMPLE_ROWS)))

    def parts(self, first_line: int, usual_length: int) -> Iterator[Part]:
        return in_parts(self.rows(first_line), usual_length)

    def rows(self, first_line: int) -> Iterator[Row]:
        for at in range(max(first_line - self._first_line, 0), len(self._cells)):
            self.share_read = (at + 1) / len(self._cells)
            cells = list(map(_text, self._cells[at]))
            if "".join(cells).strip():
                yield Row(self._first_line + at, cells, self._first_line + at + 1)


def _text(cell: Any) -> str:
    """Dates become ISO dates, which have only one reading. A duration counts in seconds."""
    if isinstance(cell, str):
        return as_typed(cell).replace("\0", "")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, timedelta):
        return Seconds(repr(cell.total_seconds()).removesuffix(".0"))
    if isinstance(cell, int | float):
        return Exact(repr(cell).removesuffix(".0"))
    return str(cell).removesuffix(" 00:00:00") if isinstance(cell, datetime) else str(cell)


def _check_size(stream: IO[bytes], source: str) -> None:
    if stream.read(2) != b"PK":
        return
    try:
        with zipfile.ZipFile(stream) as archive:
            size = sum(member.file_size for member in archive.infolist())
    except (zipfile.BadZipFile, RuntimeError, ValueError, OSError):
        raise DataError(_DAMAGED, source) from None
    limits.check_unpacked(size, os.fstat(stream.fileno()).st_size, source)


def _unpacked(stream: IO[bytes], source: str, wanted: str | int | None) -> dict[str, Any]:
    stream.seek(0)
    content = stream.read()
    request = json.dumps([wanted, limits.SHEET_CELLS, limits.WORKBOOK_MEMORY])
    command = [sys.executable, "-P", str(Path(__file__).with_name("unpack.py")), request]
    done = subprocess.run(command, input=content, capture_output=True, check=False)
    if done.returncode:
        complaint = done.stderr.decode(errors="replace")
        if "ModuleNotFoundError" in complaint:
            raise SetupError("reading a workbook needs python-calamine, which is not installed")
        if "PasswordError" in complaint or _ENCRYPTED_PACKAGE in content or _FILE_PASS_RECORD.search(content):
            raise DataError(_PROTECTED, source)
        if re.search("memory allocation|MemoryError|limit exceeded", complaint):
            cause = (
                f"a sheet is over the limit of {limits.SHEET_CELLS:,} cells between its corners, "
                f"or of {limits.WORKBOOK_MEMORY:,} bytes of memory"
            )
            raise DataError(f"{cause}; remove any stray cell far from the table, or save it as CSV", source)
        raise DataError(_DAMAGED, source)
    sheet: dict[str, Any] = pickle.loads(done.stdout)
    if "fault" in sheet:
        raise DataError(sheet["fault"], source)
    return sheet
