"""Reading a data file, whichever its format."""

import codecs
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import IO

from wekaplugin.data.dataset import Column, Dataset, Habits
from wekaplugin.data.io.arff.syntax import looks_like_arff
from wekaplugin.data.io.arff.table import ArffTable
from wekaplugin.data.io.bundled import locate
from wekaplugin.data.io.joining import join
from wekaplugin.data.io.source import Chunk, Format, ReadingPlan, Source
from wekaplugin.data.io.text import TextFile, open_seekable
from wekaplugin.data.schema.alignment import recoded, without_missing
from wekaplugin.data.schema.columns import find_columns
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import OptionError
from wekaplugin.files import StrPath
from wekaplugin.options.data import DATE_ORDER, DECIMAL, ENCODING, HEADER_LINE, SEPARATOR

_UTF16_OR_GZIP = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, b"\x1f\x8b")


def read_dataset(
    path: StrPath,
    *,
    nominal: Column | Iterable[Column] = (),
    numeric: Column | Iterable[Column] = (),
    encoding: str | None = None,
    separator: str | None = None,
    header_line: int | None = None,
    decimal: str | None = None,
    date_order: str | None = None,
    missing: str | Sequence[str] | None = None,
    sheet: str | int | None = None,
) -> Dataset:
    """Read an ARFF or CSV file, which may be gzipped, a workbook, or a Parquet file or folder.

    A bare name that is no file may be a bundled set. `sheet` is a sheet's name, or its index from 0.
    `nominal` and `numeric` set the type of columns, given as names or as indices from 0. The other arguments
    settle what a file leaves in doubt: `header_line` counts from 1, with 0 for none; `decimal` is "point" or
    "comma"; `date_order` is "dmy", "mdy" or "ymd"; `missing` lists the words for a missing value.
    Raises `DataError`, which names the file, the line and the cause.
    """
    given = Format(encoding, separator, header_line, decimal, date_order, missing, sheet)
    with open_table(path, given) as table:
        plan = ReadingPlan(
            nominal=frozenset(find_columns(nominal, table.names, table.source)),
            numeric=frozenset(find_columns(numeric, table.names, table.source)),
        )
        return read_table(table, plan)


@contextmanager
def open_table(path: StrPath, given: Format) -> Iterator[Source]:
    for option in (ENCODING, SEPARATOR, HEADER_LINE, DECIMAL, DATE_ORDER):
        option.check(getattr(given, option.name))
    name = os.fspath(path)
    if (place := locate(path)).is_dir():
        from wekaplugin.data.io.parquet import ParquetTable

        yield _WithHabits(ParquetTable(place, name), given)
        return
    with open_seekable(place, name) as stream:
        yield _WithHabits(_table(stream, name, given), given)


def folder_parts(path: StrPath, given: Format) -> tuple[list[Source], list[int]]:
    """A folder of Parquet files as tables that can be read apart, and the rows of each."""
    from wekaplugin.data.io.parquet import ParquetTable

    parts = list(ParquetTable(Path(path), os.fspath(path)).parts())
    return [_WithHabits(each, given) for each in parts], [each.rows for each in parts]


class _WithHabits:
    """A table of any format, whose attributes note what the user has said of their cells."""

    def __init__(self, table: Source, given: Format) -> None:
        self._table, self._given = table, given
        self.source, self.names, self.declares_types = table.source, table.names, table.declares_types

    @property
    def share_read(self) -> float:
        return self._table.share_read

    def chunks(self, plan: ReadingPlan) -> Iterator[Chunk]:
        given = self._given
        missing = () if given.missing is None else tuple(sorted(given.missing_words))
        spellings = {"numeric": given.decimal, "date": given.date_order}
        for data, originals in self._table.chunks(plan):
            if missing or plan.numeric or any(spellings.values()):
                attributes = tuple(
                    replace(
                        a,
                        habits=Habits(missing, spellings.get(a.kind) or "", j in plan.numeric, a.habits.unit),
                    )
                    for j, a in enumerate(data.attributes)
                )
                read = {
                    j: a.habits for j, a in enumerate(attributes) if j in plan.trained or j not in plan.unused
                }
                data = without_missing(replace(data, attributes=attributes), read)
            yield Chunk(data, originals)


def _table(stream: IO[bytes], name: str, given: Format) -> Source:
    """Each reader is imported only for a file that needs it, to keep start-up short."""
    start = stream.read(4096)
    stream.seek(0)
    # An ending counts only if the file is not text, since some programs name their CSV files .xls.
    is_binary = b"\0" in start and not start.startswith(_UTF16_OR_GZIP)
    ending = Path(name).suffix.lower() if is_binary else ""
    if start.startswith(b"PAR1\x15") or ending == ".parquet":
        from wekaplugin.data.io.parquet import ParquetTable

        return ParquetTable(stream, name)
    is_workbook = start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")) or ending in (
        ".xlsx",
        ".xls",
        ".ods",
    )
    if not is_workbook:
        file = TextFile(stream, name, given.encoding)
        if name.lower().endswith((".arff", ".arff.gz")) or looks_like_arff(file):
            return ArffTable(file)

    from wekaplugin.data.io.csv.splitting import CsvGrid
    from wekaplugin.data.io.csv.table import GridTable
    from wekaplugin.data.io.workbook.grid import SheetGrid

    return GridTable(SheetGrid(stream, name, given.sheet) if is_workbook else CsvGrid(file, given), given)


def read_table(table: Source, plan: ReadingPlan) -> Dataset:
    """All the rows at once."""
    if both := plan.nominal & plan.numeric:
        raise OptionError(f"{shown(table.names[min(both)])} cannot be both nominal and numeric")
    data = join(chunk.data for chunk in table.chunks(replace(plan, is_held=True)))
    return _with_numbers_in_order(data, plan.nominal)


def _with_numbers_in_order(data: Dataset, columns: Iterable[int]) -> Dataset:
    """Sort labels that are all numbers, as WEKA's NumericToNominal does."""
    attributes = list(data.attributes)
    translations = {}
    for j in columns:
        numbers = {label: java_number(label) for label in attributes[j].labels}
        if None not in numbers.values():
            code_of = {
                label: code for code, label in enumerate(sorted(numbers, key=lambda text: numbers[text] or 0))
            }
            translations[j] = [code_of[label] for label in numbers]
            attributes[j] = replace(attributes[j], labels=tuple(code_of))
    return replace(data, attributes=tuple(attributes), values=recoded(data, translations))
