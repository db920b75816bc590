"""Reading a data file, whichever its format."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from wekaplugin.data.alignment import recoded
from wekaplugin.data.arff.syntax import java_number, looks_like_arff
from wekaplugin.data.arff.table import ArffTable
from wekaplugin.data.bundled import locate
from wekaplugin.data.columns import find_columns
from wekaplugin.data.csv.table import CsvTable
from wekaplugin.data.dataset import Column, Dataset
from wekaplugin.data.joining import join
from wekaplugin.data.table import Format, Plan, Table
from wekaplugin.data.text import open_text, shown
from wekaplugin.errors import OptionError
from wekaplugin.files import StrPath
from wekaplugin.options.data import DATE_ORDER, DECIMAL, ENCODING, HEADER_LINE, SEPARATOR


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
) -> Dataset:
    """Read an ARFF or CSV file, which may be gzipped. A bare name that is no file may be a bundled set.

    `nominal` and `numeric` set the type of columns, given as names or as indices from 0. The other arguments
    settle what a file leaves in doubt: `header_line` counts from 1, with 0 for none; `decimal` is "point" or
    "comma"; `date_order` is "dmy", "mdy" or "ymd"; `missing` lists the words for a missing value.
    Raises `DataError`, which names the file, the line and the cause.
    """
    with open_table(path, Format(encoding, separator, header_line, decimal, date_order, missing)) as table:
        plan = Plan(
            nominal=frozenset(find_columns(nominal, table.names, table.source)),
            numeric=frozenset(find_columns(numeric, table.names, table.source)),
        )
        return read_table(table, plan)


@contextmanager
def open_table(path: StrPath, given: Format) -> Iterator[Table]:
    for option in (ENCODING, SEPARATOR, HEADER_LINE, DECIMAL, DATE_ORDER):
        option.check(getattr(given, option.name))
    name = os.fspath(path)
    with open_text(locate(path), name, given.encoding) as file:
        is_arff = name.lower().endswith((".arff", ".arff.gz")) or looks_like_arff(file)
        yield ArffTable(file) if is_arff else CsvTable(file, given)


def read_table(table: Table, plan: Plan) -> Dataset:
    """All the rows at once."""
    if both := plan.nominal & plan.numeric:
        raise OptionError(f"{shown(table.names[min(both)])} cannot be both nominal and numeric")
    data = join(chunk.data for chunk in table.chunks(plan))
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
