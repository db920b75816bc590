"""ARFF and CSV files. Large ones take other routes than small ones, so each input is sent down them all."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np

from wekaplugin import DataError, read_dataset
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.arff import rows
from wekaplugin.data.io.csv import cells, splitting
from wekaplugin.data.io.joining import join
from wekaplugin.data.io.reading import open_table
from wekaplugin.data.io.source import Format, ReadingPlan
from wekaplugin.data.io.streams import csv_pieces
from wekaplugin.data.io.text import Block
from wekaplugin.data.io.writing import write_arff

# An input's length chooses among these.
FORMATS = [{}] * 4 + [{"header_line": 0}, {"header_line": 2}, {"decimal": "comma", "date_order": "mdy"}]


def read_arff(path: Path) -> None:
    """The compiled scanner agrees with the plain reader."""
    data = _outcome(lambda: read_dataset(path))
    with patch.object(rows, "SCANNED_BYTES", 0):
        assert _are_alike(_outcome(lambda: read_dataset(path)), data)
    _write_back(data, path)


def read_csv(path: Path) -> None:
    """Arrow agrees with our own rules, and rows that are streamed in pieces with rows that are held."""
    options = FORMATS[path.stat().st_size % len(FORMATS)]
    data = _outcome(lambda: read_dataset(path, **options))
    with patch.object(splitting, "_split", lambda *_: None), patch.object(cells, "_cast", lambda *_: None):
        assert _are_alike(_outcome(lambda: read_dataset(path, **options)), data)
    with patch.object(splitting, "_joined", _halved):
        assert _are_alike(_outcome(lambda: _streamed(path, Format(**options))), data)
    _write_back(data, path)


def _outcome(read: Callable[[], Dataset]) -> Dataset | None:
    try:
        return read()
    except DataError:
        return None


def _are_alike(one: Dataset | None, other: Dataset | None) -> bool:
    if one is None or other is None:
        return one is other
    return one.to_frame().equals(other.to_frame()) and np.array_equal(one.weights, other.weights)


def _write_back(data: Dataset | None, path: Path) -> None:
    """Whatever is read comes back the same from ARFF."""
    if data is not None:
        write_arff(data, copy := path.with_name("copy.arff"))
        assert _are_alike(_outcome(lambda: read_dataset(copy)), data)


def _halved(blocks: Iterable[Block], _: int) -> Iterator[Block]:
    for line, data in blocks:
        cut = data.find(b"\n", len(data) // 2) + 1
        yield Block(line, data[:cut])
        if data[cut:]:
            yield Block(line + data.count(b"\n", 0, cut), data[cut:])


def _streamed(path: Path, given: Format) -> Dataset:
    with open_table(path, given) as table:
        chunks = list(table.chunks(ReadingPlan()))
    assert "".join(csv_pieces(chunks)).endswith("\n")
    return join(chunk.data for chunk in chunks)
