"""How much evidence the rows are: counts are so many cases, but survey weights and copies are not."""

import numpy as np

from wekaplugin.data.checks.copies import Twins

_MOST_CASES = 100  # in an average row of a table of shares, which does not say how many there were


def evidence(twins: Twins, weights: np.ndarray) -> tuple[np.ndarray, bool, np.ndarray]:
    """The weights of the rows that are kept, whether they are counts, and those rows.

    Copies that chance cannot explain become one row with all their weight, and so are held out together.
    """
    if twins.are_counted(weights):
        unit = min(max(weights.min(), weights.mean() / _MOST_CASES), 1)
        return weights / unit, True, np.arange(len(weights))
    kept, places = np.unique(twins.originals(), return_inverse=True)
    return effective(np.bincount(places, weights / weights.max())), False, kept


def effective(weights: np.ndarray) -> np.ndarray:
    """Weights of which only the ratios count. They add up to Kish's effective number of rows."""
    ratios = np.maximum(weights / weights.max(), 1e-12).astype(np.float32).astype(np.float64)
    return np.asarray(ratios * (ratios.sum() / (ratios @ ratios)))
