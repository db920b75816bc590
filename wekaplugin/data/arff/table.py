"""An ARFF file, with the changes of type that the user or a trained model asks for."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from wekaplugin.data.alignment import mapped, recoded
from wekaplugin.data.arff.rows import RowReader
from wekaplugin.data.arff.syntax import java_number, read_header
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.table import Chunk, Plan
from wekaplugin.data.text import TextFile, shown
from wekaplugin.data.writing import cell_texts
from wekaplugin.errors import DataError, DataWarning


class ArffTable:
    declares_types = True

    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._header, self._blocks = read_header(file)
        self.source = file.name
        self.names = [attribute.name for attribute in self._header.attributes]

    @property
    def share_read(self) -> float:
        return self._file.share_read

    def chunks(self, plan: Plan) -> Iterator[Chunk]:
        kinds: dict[int, str] = {
            j: attribute.kind for j, attribute in plan.trained.items() if j not in plan.unused
        }
        kinds |= dict.fromkeys(plan.nominal, "nominal") | dict.fromkeys(plan.numeric, "numeric")
        changed = {j: kind for j, kind in kinds.items() if kind != self._header.attributes[j].kind}
        nominal = [j for j, kind in changed.items() if kind == "nominal"]
        numeric = [j for j, kind in changed.items() if kind == "numeric"]
        for data in RowReader(self._header, self.source, plan.unused).chunks(self._blocks):
            data = _as_nominal(data, nominal) if nominal else data
            yield Chunk(_as_numeric(data, numeric, plan) if numeric else data)


def _as_nominal(data: Dataset, columns: list[int]) -> Dataset:
    attributes = list(data.attributes)
    functions = {}
    for j in columns:
        cells = data.column(j)
        distinct = np.unique(cells[~np.isnan(cells)])
        attributes[j] = Attribute(attributes[j].name, "nominal", tuple(cell_texts(attributes[j], distinct)))
        functions[j] = partial(_rank, distinct)
    return replace(data, attributes=tuple(attributes), values=mapped(data, functions))


def _rank(distinct: np.ndarray, cells: np.ndarray) -> np.ndarray:
    return np.where(np.isnan(cells), np.nan, np.searchsorted(distinct, cells))


def _as_numeric(data: Dataset, columns: list[int], plan: Plan) -> Dataset:
    attributes = list(data.attributes)
    translations = {}
    for j in columns:
        if attributes[j].kind != "date":
            numbers = np.array([java_number(label) for label in attributes[j].labels], dtype=np.float64)
            translations[j] = np.where(np.isfinite(numbers), numbers, np.nan).tolist()
            if words := np.intersect1d(np.flatnonzero(~np.isfinite(numbers)), data.column(j)).tolist():
                _report_word(attributes[j], int(words[0]), data.source, is_allowed=j in plan.numeric)
        attributes[j] = Attribute(attributes[j].name)
    return replace(data, attributes=tuple(attributes), values=recoded(data, translations))


def _report_word(attribute: Attribute, code: int, source: str | None, is_allowed: bool) -> None:
    name, word = shown(attribute.name), shown(attribute.labels[code])
    if not is_allowed:
        raise DataError(f"attribute {name} has the label {word}, but was numeric in training", source)
    warnings.warn(
        f"{source}: words in {name}, such as {word}, are read as missing", DataWarning, stacklevel=2
    )
