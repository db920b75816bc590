"""Writing ARFF that WEKA reads back exactly, and CSV that a spreadsheet does not take for formulas.

liac-arff quotes and escapes every name and label. Its `dump` cannot lay out the file: it has no dates or
weights, leaves quotes in names unescaped, and writes the labels '' and '?' as missing values.
"""

import gzip
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, pairwise

import arff
import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.dates import JAVA_ISO
from wekaplugin.data.schema.spellings import read_number
from wekaplugin.data.schema.texts import iso_texts, label_codes, number_texts
from wekaplugin.files import StrPath, replacing

FORMULA_START = re.compile(r"^ *[-=+@\t\r\n]")

_CELLS_AT_ONCE = 200_000
_STILL_NEEDS_QUOTES = re.compile(r"\A\??\Z|[{}\0- ]|[^\0-\xff]")


def write_arff(dataset: Dataset, path: StrPath) -> None:
    """Write `dataset` whole or not at all: sparse if it is, and gzipped if the name ends in .gz."""
    write_pieces(_pieces(dataset), path)


def write_pieces(pieces: Iterable[str], path: StrPath) -> None:
    with replacing(path, binary=True) as stream:
        if str(path).lower().endswith(".gz"):
            with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                packed.writelines(map(str.encode, pieces))
        else:
            stream.writelines(map(str.encode, pieces))


def arff_header(relation: str, attributes: Sequence[Attribute]) -> str:
    declarations = (f"@attribute {quoted(attribute.name)} {_type(attribute)}" for attribute in attributes)
    return "\n".join([f"@relation {quoted(relation)}", "", *declarations, "", "@data", ""])


def arff_rows(data: Dataset) -> str:
    """The lines of the rows, for the header that `arff_header` writes."""
    rows = _sparse_rows(data) if data.is_sparse else _dense_rows(data)
    weights = ("" if weight == "1" else f",{{{weight}}}" for weight in number_texts(data.weights))
    return "".join(f"{row}{weight}\n" for row, weight in zip(rows, weights, strict=True))


def quoted(text: str) -> str:
    """`text` as one ARFF word."""
    word: str = arff.encode_string(text)
    return f"'{word}'" if word == text and _STILL_NEEDS_QUOTES.search(text) else word


def spreadsheet_text(text: str) -> str:
    """`text` for a CSV cell. A leading apostrophe stops a spreadsheet from running it as a formula."""
    is_formula = FORMULA_START.match(text) and len(text) > 1 and not read_number(text)
    return f"'{text}" if is_formula else text


def _pieces(dataset: Dataset) -> Iterator[str]:
    stored = dataset.values.nnz if dataset.is_sparse else dataset.values.size
    step = max(_CELLS_AT_ONCE * len(dataset) // max(stored, 1), 1)
    parts = (np.arange(start, min(start + step, len(dataset))) for start in range(0, len(dataset), step))
    header = arff_header(dataset.relation, dataset.attributes)
    return chain([header], (arff_rows(dataset.take(rows)) for rows in parts))


def _type(attribute: Attribute) -> str:
    if attribute.is_nominal:
        return f"{{{','.join(map(quoted, attribute.labels))}}}"
    return f'date "{JAVA_ISO}.SSS"' if attribute.kind == "date" else attribute.kind


def _words(attribute: Attribute, cells: np.ndarray) -> list[str]:
    if attribute.kind == "numeric":
        return number_texts(cells, "?")
    if attribute.kind == "date":
        return iso_texts(cells, "?")
    codes = label_codes(cells)
    word_of = {code: "?" if code < 0 else quoted(attribute.labels[code]) for code in set(codes)}
    return [word_of[code] for code in codes]


def _dense_rows(data: Dataset) -> Iterator[str]:
    return map(",".join, zip(*map(_words, data.attributes, data.values.T), strict=True))


def _sparse_rows(data: Dataset) -> Iterator[str]:
    entries = data.values.tocoo()
    # WEKA does not read an omitted string as the first text of the column, so strings are always written.
    strings = [j for j, attribute in enumerate(data.attributes) if attribute.kind == "string"]
    kept = (entries.data != 0) & ~np.isin(entries.col, strings)
    rows = np.concatenate([entries.row[kept], *(np.arange(len(data)) for _ in strings)])
    columns = np.concatenate([entries.col[kept], *(np.full(len(data), j) for j in strings)])
    cells = np.concatenate([entries.data[kept], *map(data.column, strings)])
    words = np.empty(len(cells), dtype=object)
    is_number = np.array([attribute.kind == "numeric" for attribute in data.attributes])[columns]
    words[is_number] = number_texts(cells[is_number], "?")
    others = np.flatnonzero(~is_number)
    others = others[np.argsort(columns[others], kind="stable")]
    for group in np.split(others, np.flatnonzero(np.diff(columns[others])) + 1) if len(others) else []:
        words[group] = _words(data.attributes[columns[group[0]]], cells[group])
    order = np.lexsort((columns, rows))
    pairs = [f"{j} {word}" for j, word in zip(columns[order].tolist(), words[order], strict=True)]
    ends = np.searchsorted(rows[order], np.arange(len(data) + 1)).tolist()
    return (f"{{{','.join(pairs[start:end])}}}" for start, end in pairwise(ends))
