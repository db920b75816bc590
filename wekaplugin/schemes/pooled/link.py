"""A last fit of a numeric target in its own units, through the table that the fit so far has learned."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from wekaplugin.schemes.pooled.calibration import Calibration
from wekaplugin.schemes.pooled.responses import Response
from wekaplugin.schemes.pooled.scales import Scale

_WILD = 3  # times the typical error: a row pulls no harder beyond that


@dataclass(frozen=True, eq=False)
class Learned(Scale):
    """The mean target and its spread at the totals `lines`. `care` multiplies the rows' weights."""

    lines: np.ndarray
    means: np.ndarray
    spreads: np.ndarray
    care: np.ndarray

    @classmethod
    def of(cls, table: Calibration) -> Self:
        """Noisy rows count for less, but by their spread and not its square: every error is to be small."""
        typical, errors = table.error_sizes()
        sizes = np.interp(table.totals, table.lines, typical)
        care = np.maximum(sizes, 0.3 * sizes.mean()) ** -1 / np.maximum(np.abs(errors) / _WILD, 1)
        return cls(
            table.rows.y, table.rows.weights, table.lines, table.means, table.spreads, care / care.mean()
        )

    def response(self, y: np.ndarray, weights: np.ndarray) -> Response:
        return _Through(y, weights * self.care, lines=self.lines, means=self.means)

    def read(self, totals: np.ndarray, held_out: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        return np.interp(totals, self.lines, self.means), np.interp(totals, self.lines, self.spreads)


@dataclass(frozen=True, eq=False, kw_only=True)
class _Through(Response):
    """Squared error after the table, by the steps of Gauss and Newton."""

    lines: np.ndarray
    means: np.ndarray

    def start(self) -> float:
        return float(np.interp(self._mean(self.y), self.means, self.lines))

    def loss(self, totals: np.ndarray) -> float:
        return float(self.weights @ self._errors(totals) ** 2) / 2

    def slopes(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        rises = np.interp(totals, self.lines, np.gradient(self.means, self.lines))
        return self.weights * rises * self._errors(totals), self.weights * (
            rises**2 + 1e-3 * np.mean(rises**2)
        )

    def noise(self, totals: np.ndarray, freedom: float) -> float:
        return max(2 * self.loss(totals) / max(len(self.y) - freedom, 0.5), 1e-12)

    def _errors(self, totals: np.ndarray) -> np.ndarray:
        return self.y - np.interp(totals, self.lines, self.means)
