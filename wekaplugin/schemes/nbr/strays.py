"""The notice of a stray value, for the estimators that scale by the range."""

import warnings

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.strays import stray_notice
from wekaplugin.errors import RowWarning


def mention_strays(data: Dataset, y: np.ndarray, target: Attribute, positions: np.ndarray) -> None:
    """`positions` are those of the rows in the caller's X. The notice counts from 1."""
    if notice := stray_notice((*data.attributes, target), (*data.dense().T, y), positions + 1):
        warnings.warn(notice, RowWarning, stacklevel=3)
