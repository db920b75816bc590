"""ARFF's data rows: dense or sparse, with or without weights.

`RowReader._row` is the definition. Large files go through `arff_scanner`, which leaves to it every line
and cell that is not plain, so errors have one wording and one source.
"""

import math
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import TYPE_CHECKING

import numpy as np
from scipy import sparse

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.arff.syntax import Header, tokens, unquoted
from wekaplugin.data.io.text import Block
from wekaplugin.data.schema.dates import JAVA_ISO, DatePattern
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

if TYPE_CHECKING:
    from wekaplugin.data.io.arff.scanner import Scanned

SCANNED_BYTES = 400_000
_INDEX = re.compile(r"\+?[0-9]{1,10}")


class RowReader:
    """Turns lines into datasets. `unused` columns may hold infinities, which are read as missing."""

    def __init__(self, header: Header, source: str, unused: Collection[int] = ()) -> None:
        self._header = header
        self._source = source
        self._unused = set(unused)
        self._texts = {j: {"": 0} for j, a in enumerate(header.attributes) if a.kind == "string"}
        self._codes = cache(lambda labels: {label: code for code, label in enumerate(labels)})
        self._converters = list(map(self._converter, range(len(header.attributes))))
        self._without_labels = {j for j, a in enumerate(header.attributes) if a.is_nominal and not a.labels}

    def chunks(self, blocks: Iterable[Block]) -> Iterator[Dataset]:
        """A dataset for each block, and at least one. A string attribute has each chunk's own texts."""
        scanner = None
        for block in blocks:
            if scanner is None and len(block.data) >= SCANNED_BYTES:
                from wekaplugin.data.io.arff.scanner import Scanner  # loading numba would slow small files

                scanner = Scanner(self._header.attributes)
            scanned = None if scanner is None else scanner.scan(block.data)
            if scanned is None or (scanned.is_sparse and self._without_labels):
                yield self._read(block)
            else:
                yield self._completed(scanned, block)

    def _completed(self, scanned: "Scanned", block: Block) -> Dataset:
        positions, starts, ends = scanned.deferred.T.tolist()
        words = (block.data[start:end].decode() for start, end in zip(starts, ends, strict=True))
        try:
            scanned.cells[positions] = list(map(self._cell, scanned.columns[positions].tolist(), words))
        except ValueError:
            return self._read(block)  # which raises, with the line
        columns = scanned.columns if scanned.is_sparse else None
        return self._dataset(scanned.cells, columns, scanned.ends, scanned.weights)

    def _read(self, block: Block) -> Dataset:
        columns: list[int] = []
        cells: list[float] = []
        ends, weights, is_sparse = [0], [], False
        for number, line in enumerate(block.lines(), block.line):
            try:
                if words := tokens(line):
                    row_columns, row_cells, weight = self._row(words)
                    columns += row_columns
                    cells += row_cells
                    ends.append(len(cells))
                    weights.append(weight)
                    is_sparse |= words[0] == "{"
            except ValueError as error:
                raise DataError(str(error), self._source, number) from None
        sparse_columns = np.array(columns, dtype=np.int32) if is_sparse else None
        return self._dataset(
            np.array(cells, float), sparse_columns, np.array(ends, np.int32), np.array(weights)
        )

    def _dataset(
        self, cells: np.ndarray, columns: np.ndarray | None, ends: np.ndarray, weights: np.ndarray
    ) -> Dataset:
        attributes = self._header.attributes
        shape = len(weights), len(attributes)
        values = cells.reshape(shape) if columns is None else sparse.csr_array((cells, columns, ends), shape)
        if self._texts:
            attributes = tuple(
                replace(attribute, labels=tuple(self._texts[j])) if j in self._texts else attribute
                for j, attribute in enumerate(attributes)
            )
            self._texts = {j: {"": 0} for j in self._texts}  # code 0 is what a sparse row leaves out
        return Dataset(attributes, values, weights, self._header.relation, self._source)

    def _row(self, words: list[str]) -> tuple[Iterable[int], list[float], float]:
        """The columns that the row gives, their cells, and its weight."""
        width = len(self._converters)
        columns: Iterable[int]
        if words[0] == "{":
            if "}" not in words:
                raise ValueError("the sparse row has no closing brace")
            end = words.index("}")
            if end % 2 == 0 or "{" in words[1:end]:
                raise ValueError("a sparse row holds pairs of an index and a value")
            columns, values, rest = _indices(words[1:end:2], width), words[2:end:2], words[end + 1 :]
            if omitted := self._without_labels.difference(columns):
                name = shown(self._header.attributes[min(omitted)].name)
                raise ValueError(f"the row omits {name}, which means its first label, but it declares none")
        else:
            end = words.index("{") if "{" in words else len(words)
            columns, values, rest = range(width), words[:end], words[end:]
            if "}" in values:
                raise ValueError("the row has a stray closing brace")
            if end != width:
                raise ValueError(f"the row has {end} values, but {width} attributes are declared")
        return columns, list(map(self._cell, columns, values)), _weight(rest)

    def _cell(self, column: int, token: str) -> float:
        return math.nan if token == "?" else self._converters[column](unquoted(token))

    def _converter(self, column: int) -> Callable[[str], float]:
        attribute = self._header.attributes[column]
        if attribute.kind == "numeric":
            return partial(_number, attribute, column in self._unused)
        if attribute.kind == "nominal":
            return partial(_label, attribute, self._codes(attribute.labels))
        if attribute.kind == "date":
            return lru_cache(4096)(partial(_date, attribute, DatePattern(attribute.date_format or JAVA_ISO)))
        return lambda text: self._texts[column].setdefault(text, len(self._texts[column]))


def _number(attribute: Attribute, is_unused: bool, text: str) -> float:
    number = java_number(text)
    if number is None:
        raise ValueError(f"{shown(text)} is not a number, but {shown(attribute.name)} is numeric")
    if math.isinf(number) and not is_unused:
        raise ValueError(f"{shown(attribute.name)} holds an infinity, {shown(text)}; a missing value is ?")
    return number if math.isfinite(number) else math.nan


def _label(attribute: Attribute, codes: dict[str, int], text: str) -> float:
    if text not in codes:
        raise ValueError(f"{shown(text)} is not a declared label of {shown(attribute.name)}")
    return codes[text]


def _date(attribute: Attribute, pattern: DatePattern, text: str) -> float:
    instant = pattern.parse(text)
    if instant is None:
        form = shown(attribute.date_format or JAVA_ISO)
        raise ValueError(f"{shown(text)} is not a date in the format of {shown(attribute.name)}, {form}")
    return instant


def _indices(words: list[str], width: int) -> list[int]:
    indices = [-1]
    for word in map(unquoted, words):
        if not _INDEX.fullmatch(word) or int(word) >= width:
            raise ValueError(f"{shown(word)} is not an attribute's index: they run from 0 to {width - 1}")
        if int(word) <= indices[-1]:
            raise ValueError(f"the indices of a sparse row must rise, but {word} follows {indices[-1]}")
        indices.append(int(word))
    return indices[1:]


def _weight(words: list[str]) -> float:
    if not words:
        return 1.0
    weight = java_number(unquoted(words[1])) if len(words) == 3 and words[::2] == ["{", "}"] else None
    if weight is None or not 0 <= weight < math.inf:
        raise ValueError(f"only a weight such as {{2}} may follow a row, not {shown(' '.join(words))}")
    return weight
