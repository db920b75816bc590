"""What an interval gains where a row has a blank, a new label, or a value beyond the training range."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import ndtri

from wekaplugin.model.expression import Values, named
from wekaplugin.model.parts import Part
from wekaplugin.model.tables import Table

FARTHEST = 100
"""In ranges, of an attribute or of the target. No interval grows beyond."""


@dataclass(frozen=True, eq=False)
class Widening(Part, kind="widening"):
    """Each of `tables` gives a row a further standard deviation, in `unit`s. Their squares add up.

    The target may be unable to pass the link's ends, as a count cannot pass zero.
    """

    tables: tuple[Table, ...] = ()
    unit: float = 1.0
    stops_below: bool = True
    stops_above: bool = True

    def variance(self, X: Any) -> np.ndarray:
        found = np.zeros(X.shape[0])
        X = sparse.csc_array(X) if sparse.issparse(X) else X
        for table in self.tables:
            cells = X[:, table.columns]
            found += table.read(cells.toarray() if sparse.issparse(cells) else cells)[:, 0] ** 2
        return found

    def applied(
        self, quantile: Values, level: float, median: Values, variance: Values, ends: tuple[float, float]
    ) -> Values:
        """As if a normal error were added. With no variance, the quantile stays exactly as it is."""
        if not (z := float(np.clip(ndtri(level), -4, 4))):
            return quantile
        unit = np.sign(z) * self.unit
        distance = named("distance", (quantile - median) / unit)
        gain = np.maximum(np.sqrt(distance * distance + z * z * variance) - distance, 0)
        if z < 0:
            return np.maximum(quantile + unit * gain, ends[0] + FARTHEST * unit * (not self.stops_below))
        return np.minimum(quantile + unit * gain, ends[1] + FARTHEST * unit * (not self.stops_above))

    def is_sound(self) -> bool:
        return self.unit > 0 and all(table.fits(1) for table in self.tables)
