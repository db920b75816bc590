"""Changes to the types that a file declares, as the user or a trained model asks for them."""

from dataclasses import replace
from functools import partial

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.source import ReadingPlan
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.alignment import mapped, recoded
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.data.schema.texts import cell_texts, shown
from wekaplugin.errors import DataError


def wanted_kinds(plan: ReadingPlan) -> dict[int, str]:
    kinds: dict[int, str] = {
        j: attribute.kind for j, attribute in plan.trained.items() if j not in plan.unused
    }
    return kinds | dict.fromkeys(plan.nominal, "nominal") | dict.fromkeys(plan.numeric, "numeric")


def retyped(data: Dataset, plan: ReadingPlan) -> Dataset:
    changed = {j: kind for j, kind in wanted_kinds(plan).items() if kind != data.attributes[j].kind}
    if nominal := [j for j, kind in changed.items() if kind == "nominal"]:
        data = _as_nominal(data, nominal)
    if numeric := [j for j, kind in changed.items() if kind == "numeric"]:
        data = _as_numeric(data, numeric, plan)
    return data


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


def _as_numeric(data: Dataset, columns: list[int], plan: ReadingPlan) -> Dataset:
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
    notice(f"words in {name}, such as {word}, are read as missing", source)
