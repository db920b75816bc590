"""Labels that would tell who was among the training rows."""

import re
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import UNSEEN, Dataset
from wekaplugin.data.schema.alignment import recoded

_FEWEST_ROWS = 10
_MOSTLY = 0.9
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_ANONYMOUS = {"0", "1", "true", "false", "yes", "no"}


def without_personal_labels(data: Dataset, y: np.ndarray, cases: np.ndarray, least: int) -> Dataset:
    """A column of identifiers becomes empty, and a label with fewer than `least` cases becomes a new one.

    Each row stands for so many `cases`.
    """

    @cache
    def people() -> float:
        """After a bad join each is there twice. In a narrow table, different people look alike."""
        if (cases > 1).any() or data.is_sparse or len(data.attributes) < 3:
            return float(cases.sum())
        return float((~pd.DataFrame(data.values).assign(y=y).duplicated()).sum())

    attributes, translations = list(data.attributes), {}
    columns = replace(data, values=data.values.tocsc()) if data.is_sparse else data
    for j, attribute in enumerate(attributes):
        if not attribute.is_nominal or _ANONYMOUS.issuperset(map(str.lower, attribute.labels)):
            continue
        known = (cells := columns.column(j)) >= 0
        counts = np.bincount(cells[known].astype(np.intp), cases[known], len(attribute.labels))
        distinct, share_known = np.count_nonzero(counts), counts.sum() / cases.sum()
        is_identifier = distinct >= _FEWEST_ROWS and distinct >= _MOSTLY * people() * share_known
        is_identifier |= np.mean([bool(_EMAIL.fullmatch(each)) for each in attribute.labels[:100]]) > _MOSTLY
        if not (kept := (counts >= least) & (not is_identifier)).all():
            translations[j] = np.where(kept, kept.cumsum() - 1, np.nan if is_identifier else UNSEEN).tolist()
            attributes[j] = replace(attribute, labels=tuple(np.array(attribute.labels, object)[kept]))
    return replace(data, attributes=tuple(attributes), values=recoded(data, translations))
