"""What NBR and CSO-NBR do about values that would squeeze a column, since they scale by its range."""

from dataclasses import replace
from functools import partial

import numpy as np

from wekaplugin.data.checks.codes import is_code
from wekaplugin.data.checks.outliers import fenced, fences, outliers_notice
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.alignment import mapped
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Fenced

Fences = dict[int, np.ndarray]


def pulled_in(data: Dataset, y: np.ndarray, target: Attribute) -> tuple[Dataset, np.ndarray, Fences]:
    found = fences(data.attributes, data.dense().T)
    values = mapped(data, {j: partial(np.clip, a_min=low, a_max=high) for j, (low, high) in found.items()})
    return replace(data, values=values), y if target.is_nominal else fenced(y), found


def with_fences(model: Model, found: Fences) -> Model:
    """New rows are pulled in as the training rows were."""
    limits = (found.get(term.columns[0]) for term in model.terms)
    terms = (
        term if own is None else Fenced(term.columns, float(own[0]), float(own[1]), term)
        for term, own in zip(model.terms, limits, strict=True)
    )
    return replace(model, terms=tuple(terms))


def pulled_in_notices(data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
    columns = (*data.dense().T, np.where(is_code(target, y), np.nan, y))
    return list(filter(None, [outliers_notice((*data.attributes, target), columns, places + 1)]))
