"""The population stability index, on bins that a model's saved shares allow."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.points import line_names
from wekaplugin.gam.terms.lookups import line_sums
from wekaplugin.model.axes import Axis, Labels, Steps

LEAST_SHARE = 1e-4
"""What an empty bin counts as, or its logarithm would be infinite."""
_MOST_BINS = 10
_ROWS_IN_A_BIN = 150  # with fewer, the training rows' own noise would look like a shift


@dataclass(frozen=True, eq=False)
class Bins:
    axis: Axis
    expected: np.ndarray
    attribute: Attribute

    @classmethod
    def of(cls, axis: Axis, shares: np.ndarray, attribute: Attribute, rows: float) -> Self:
        """Neighbouring steps are joined, and rare labels count as other ones."""
        count, known = int(np.clip(rows / _ROWS_IN_A_BIN, 2, _MOST_BINS)), shares[: axis.known]
        lines = np.arange(axis.lines)
        if isinstance(axis, Steps) and axis.known > count:
            middles = (np.cumsum(known) - known / 2) / (known.sum() + 1e-12)
            is_cut = np.diff(np.floor(middles * count)) > 0
            lines = np.cumsum(np.r_[0, is_cut, [1] * (axis.lines - axis.known)]).astype(np.intp)
            axis = Steps(axis.cuts[is_cut], special=axis.special)
        elif isinstance(axis, Labels) and axis.known == len(axis.codes) > count:
            kept = np.sort(np.argsort(-known, kind="stable")[:count])
            lines = np.r_[np.full(axis.known + 1, count), count + 1]
            lines[kept], axis = np.arange(count), Labels.apart(axis.codes[kept])
        return cls(axis, np.bincount(lines, shares, axis.lines), attribute)

    def counts(self, x: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return line_sums(self.axis, self.axis.locate(x), weights)

    def table(self, counts: np.ndarray) -> pd.DataFrame:
        """A line for each bin that either side has rows in. `psi` adds up to the index."""
        found = {
            "bin": line_names(self.axis, self.attribute)[1],
            "expected": self.expected,
            "actual": counts / counts.sum(),
        }
        table = pd.DataFrame(found).query("expected > 0 or actual > 0")
        expected, actual = (np.maximum(table[name], LEAST_SHARE) for name in ("expected", "actual"))
        return table.assign(psi=(actual - expected) * np.log(actual / expected)).reset_index(drop=True)
