"""Writing a table a chunk at a time, in memory that does not grow with its rows."""

import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.io.csv.cells import text_bytes
from wekaplugin.data.io.source import Chunk
from wekaplugin.data.io.writing import FORMULA_START, arff_header, arff_rows, spreadsheet_text
from wekaplugin.data.schema.texts import cell_texts, number_texts
from wekaplugin.files import StrPath, replacing

MOST_LABELS = 10_000


def csv_pieces(chunks: Iterable[Chunk]) -> Iterator[str]:
    """Standard CSV: commas, decimal points, ISO dates, and an empty cell for a missing value.

    Arrow's own writer would put every text in quotes, and with them the numbers that are kept as written.
    """
    for number, (data, originals) in enumerate(chunks):
        if not number:
            yield ",".join(_csv_words(data.names).to_pylist()) + "\n"
        columns = [
            originals[j].cast(pa.string()) if j in originals else _csv_column(attribute, cells)
            for j, (attribute, cells) in enumerate(zip(data.attributes, data.dense().T, strict=True))
        ]
        columns[-1] = pc.binary_join_element_wise(columns[-1].fill_null(""), "\n", "")
        lines = pc.binary_join_element_wise(*columns, ",", null_handling="replace")
        yield text_bytes(lines)[0].tobytes().decode()


def arff_pieces(chunks: Iterable[Chunk]) -> Iterator[str]:
    """The header must declare labels that only the last row may have, so the rows wait in a scratch file.

    A column whose labels keep growing, past `MOST_LABELS`, is declared as a string attribute.
    """
    attributes: list[Attribute] = []
    with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as rows:
        for data, _ in chunks:
            attributes = list(map(_widened, attributes or data.attributes, data.attributes))
            relation = data.relation
            rows.write(arff_rows(data))
        yield arff_header(relation, attributes)
        rows.seek(0)
        while piece := rows.read(2**16):
            yield piece


def write_parquet(chunks: Iterable[Chunk], path: StrPath) -> None:
    import pyarrow.parquet as pq

    tables = map(_arrow_table, chunks)
    first = next(tables)
    with replacing(path, binary=True) as stream, pq.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            writer.write_table(table)


def _arrow_table(chunk: Chunk) -> pa.Table:
    columns = {}
    for j, (attribute, cells) in enumerate(zip(chunk.data.attributes, chunk.data.dense().T, strict=True)):
        if j in chunk.originals and chunk.originals[j].type != pa.string():
            column = chunk.originals[j]
        elif attribute.kind == "numeric":
            column = pa.array(cells, from_pandas=True)
        elif attribute.kind == "date":
            column = _whole_numbers(cells).cast(pa.timestamp("ms", "UTC"))
        else:
            column = pa.array(attribute.labels, pa.string()).take(_whole_numbers(cells))
        columns[attribute.name] = column
    return pa.table(columns)


def _whole_numbers(cells: np.ndarray) -> pa.Array:
    return pa.array(np.round(cells), from_pandas=True).cast(pa.int64())


def _csv_column(attribute: Attribute, cells: np.ndarray) -> pa.Array:
    if attribute.kind == "date":
        return pa.array(cell_texts(attribute, cells), pa.string())
    if attribute.kind != "numeric":
        return _csv_words(attribute.labels).take(_whole_numbers(cells))
    encoded = pa.array(cells, from_pandas=True).dictionary_encode()  # looking up is quicker than spelling
    return _csv_numbers(encoded.dictionary).take(encoded.indices)


def _csv_numbers(numbers: pa.Array) -> pa.Array:
    """Arrow finds the same digits as Python, but turns to exponents at other sizes."""
    cells = numbers.to_numpy()
    sizes = np.abs(cells)
    is_extreme = (sizes >= 1e10) | ((sizes < 1e-4) & (sizes > 1e-10))
    extremes = pa.array(number_texts(cells[is_extreme]), pa.string())
    return pc.replace_with_mask(numbers.cast(pa.string()), pa.array(is_extreme), extremes)


def _csv_words(texts: Sequence[str]) -> pa.Array:
    words = pa.array(texts, pa.string())
    if (is_suspect := pc.match_substring_regex(words, FORMULA_START.pattern)).true_count:
        disarmed = list(map(spreadsheet_text, words.filter(is_suspect).to_pylist()))
        words = pc.replace_with_mask(words, is_suspect, pa.array(disarmed, pa.string()))
    needs_quotes = pc.match_substring_regex(words, '[,"\r\n]')
    if not needs_quotes.true_count:
        return words
    quoted = pc.binary_join_element_wise('"', pc.replace_substring(words, '"', '""'), '"', "")
    return pc.if_else(needs_quotes, quoted, words)


def _widened(so_far: Attribute, latest: Attribute) -> Attribute:
    if not so_far.is_nominal or so_far.labels == latest.labels:
        return so_far
    labels = tuple(dict.fromkeys(so_far.labels + latest.labels))
    return replace(so_far, labels=labels) if len(labels) <= MOST_LABELS else Attribute(so_far.name, "string")
