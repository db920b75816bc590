"""Counts and amounts, as an actuary judges them. Rates are per unit of exposure."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekaplugin.evaluation.field import Field, ranked_groups
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.gam.families import Family


@dataclass(frozen=True, eq=False)
class Counts(Field):
    kind, schemes = "count", ("Rate", "GLM", "PooledNBR")
    measures = ("deviance", "gini", "actual_over_expected", "lift")

    family: Family
    actual: np.ndarray
    exposure: np.ndarray
    weights: np.ndarray

    def scores(self, rows: np.ndarray, predicted: np.ndarray) -> Scores:
        actual, expected, masses, weights = self._rates(rows, predicted)
        if not masses @ actual > 0:
            return dict.fromkeys(self.measures, np.nan)
        deviances = 2 * self.family.loss(actual, np.log(np.maximum(expected, 1e-300)))
        ranks = np.unique(expected, return_inverse=True)[1]
        exposed, claimed = (np.bincount(ranks, each) / each.sum() for each in (masses, masses * actual))
        top = np.interp(0.9, np.r_[0, np.cumsum(exposed)], np.r_[0, np.cumsum(claimed)])
        return {
            "deviance": float(masses @ deviances / weights.sum()),
            "gini": float(1 - exposed @ (2 * np.cumsum(claimed) - claimed)),
            "actual_over_expected": float(masses @ actual / (masses @ expected)),
            "lift": float((1 - top) / 0.1),
        }

    def details(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, pd.DataFrame]:
        actual, expected, masses, _ = self._rates(rows, predicted)
        sums = np.bincount(groups := ranked_groups(expected, masses, 10), masses)
        rates = {
            name: np.bincount(groups, masses * x) / sums
            for name, x in (("expected", expected), ("actual", actual))
        }
        return {"lift_groups": pd.DataFrame({"group": np.arange(len(sums)) + 1, "exposure": sums, **rates})}

    def _rates(self, rows: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, ...]:
        """The actual and expected ones, and the rows' weights with their exposures and without."""
        used = ~np.isnan(self.actual[rows] + predicted) & (self.exposure[rows] * self.weights[rows] > 0)
        actual, exposure, weights = (each[rows[used]] for each in (self.actual, self.exposure, self.weights))
        # Single precision, so that a constant rate's rounding errors rank no rows.
        expected = (predicted[used] / exposure).astype(np.float32).astype(np.float64)
        return actual / exposure, expected, exposure * weights, weights
