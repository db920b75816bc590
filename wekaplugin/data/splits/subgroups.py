"""A column as a few named sets of rows, for which figures are given separately."""

from itertools import pairwise

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import LABELLED, Attribute
from wekaplugin.data.schema.texts import cell_texts

_MOST_NUMBERS = 12


def subgroups_of(attribute: Attribute, cells: np.ndarray) -> pd.Series:
    """A categorical of the labels or values that occur; of many numbers, their quarters. Missing is last."""
    known = ~np.isnan(cells)
    tops = np.unique(cells[known])
    if attribute.kind in LABELLED or len(tops) <= _MOST_NUMBERS:
        names = cell_texts(attribute, tops)
    else:
        quartiles = np.quantile(cells[known], [0.25, 0.5, 0.75, 1], method="inverted_cdf")
        ends = [0, *(np.searchsorted(tops, np.unique(quartiles)) + 1)]
        spans = (cell_texts(attribute, tops[[start, end - 1]]) for start, end in pairwise(ends))
        names, tops = [" to ".join(dict.fromkeys(span)) for span in spans], np.unique(quartiles)
    texts = np.array([*names, "(missing)"], dtype=object)[np.where(known, np.searchsorted(tops, cells), -1)]
    order = list(dict.fromkeys([*names, "(missing)"]))
    return pd.Series(pd.Categorical(texts, order).remove_unused_categories(), name=attribute.name)
