"""Times to an event. A row's prediction is its total, and then its survival at the field's times."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from wekaplugin.estimator.events import concordance
from wekaplugin.evaluation.field import Field, ranked_groups
from wekaplugin.evaluation.metrics import Scores

_STEPS = 20
_RISK_GROUPS, _CALIBRATION_GROUPS = 4, 5
_POINTS_OF_A_CURVE = 100


def kaplan_meier(
    times: np.ndarray, events: np.ndarray, weights: np.ndarray, at: np.ndarray, *, of_censoring: bool = False
) -> np.ndarray:
    """The share that has had no event, or no censoring, by each time `at`. Events precede censorings."""
    steps, places = np.unique(times, return_inverse=True)
    leaving, dying = (np.bincount(places, each, len(steps)) for each in (weights, weights * events))
    at_risk = np.cumsum(leaving[::-1])[::-1] - dying * of_censoring
    hazards = (leaving - dying if of_censoring else dying) / np.maximum(at_risk, 1e-300)
    return np.asarray(np.r_[1, np.cumprod(1 - np.minimum(hazards, 1))][steps.searchsorted(at, "right")])


@dataclass(frozen=True, eq=False)
class Survival(Field):
    """`tested` are the rows from which the censoring, and the times of the Brier score, are taken."""

    kind, schemes, measures = "survival", ("KM", "Cox", "PooledSurvival"), ("concordance", "integrated_brier")

    durations: np.ndarray
    events: np.ndarray
    weights: np.ndarray
    tested: np.ndarray
    horizons: tuple[float, ...]

    @cached_property
    def times(self) -> tuple[float, ...]:
        """The horizons, and then even steps from the 10th to the 80th percentile, short of the last time."""
        known = self.durations[self.tested[self._is_known(self.tested)]]
        first, last = np.percentile(known, [10, 80]) if len(known) else (0, 0)
        last = min(last, np.unique(np.r_[0, 0, known])[-2:][0])
        return (*self.horizons, *np.linspace(min(first, last), last, _STEPS).tolist())

    def scores(self, rows: np.ndarray, predicted: np.ndarray) -> Scores:
        rows, predicted = rows[known := self._is_known(rows)], predicted[known]
        if not len(rows):
            return dict.fromkeys([*self.measures, "instances"], np.nan)
        times, events, weights = self._of(rows)
        briers = self._briers(rows, predicted)[len(self.horizons) :]
        return {
            "concordance": concordance(times, events, predicted[:, 0], weights),
            "integrated_brier": float(np.mean(briers[1:] + briers[:-1]) / 2),
            "instances": float(weights.sum()),
            "events": float(weights @ events),
        }

    def details(self, rows: np.ndarray, predicted: np.ndarray) -> dict[str, pd.DataFrame]:
        rows, predicted = rows[known := self._is_known(rows)], predicted[known]
        weights, briers = self.weights[rows], self._briers(rows, predicted)
        whole, parts, decisions = [], [], []
        for horizon, risks, brier in zip(self.horizons, 1 - predicted[:, 1:].T, briers, strict=False):

            def figures(
                own: np.ndarray, horizon: float = horizon, risks: np.ndarray = risks
            ) -> dict[str, float]:
                observed = 1 - kaplan_meier(*self._of(rows[own]), np.array([horizon]))[0]
                expected = np.average(risks[own], weights=weights[own])
                return {
                    "horizon": horizon,
                    "share": weights[own].sum() / weights.sum(),
                    "expected": expected,
                    "observed": observed,
                }

            whole.append(everybody := figures(weights > 0) | {"brier": brier})
            groups = ranked_groups(risks, weights, _CALIBRATION_GROUPS)
            parts += [figures(groups == group) for group in np.unique(groups)]
            for level in np.arange(1, np.clip(np.ceil(50 * np.quantile(risks, 0.99)), 3, 47) + 1) / 50:
                own = figures(risks >= level) if (risks >= level).any() else everybody | {"share": 0}
                benefits = [x["share"] * (x["observed"] - level) / (1 - level) for x in (own, everybody)]
                decisions.append((horizon, level, *benefits))
        groups, curves = ranked_groups(predicted[:, 0], weights, _RISK_GROUPS), []
        for group in np.unique(groups):
            times, events, weights = self._of(rows[groups == group])
            at = np.union1d(
                np.linspace(0, times.max(), _POINTS_OF_A_CURVE),
                [x for x in self.horizons if x <= times.max()],
            )
            own_curve = {
                "group": group + 1,
                "rows": len(times),
                "time": at,
                "survival": kaplan_meier(times, events, weights, at),
            }
            curves.append(pd.DataFrame(own_curve))
        return {
            "calibration": pd.DataFrame(whole).drop(columns="share"),
            "calibration_groups": pd.DataFrame(parts),
            "risk_groups": pd.concat(curves, ignore_index=True),
            "decision_curve": pd.DataFrame(
                decisions, columns=["horizon", "threshold", "net_benefit", "act_on_all"]
            ),
        }

    def _is_known(self, rows: np.ndarray) -> np.ndarray:
        return np.asarray(~np.isnan(self.durations[rows] + self.events[rows]) & (self.weights[rows] > 0))

    def _of(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return self.durations[rows], self.events[rows], self.weights[rows]

    @cached_property
    def _inverse_censoring(self) -> list[np.ndarray]:
        """At each row's own time, and at each of `times`."""
        known = self._of(self.tested[self._is_known(self.tested)])
        shares = (
            kaplan_meier(*known, np.array(at), of_censoring=True) for at in (self.durations, self.times)
        )
        return [1 / np.where(each > 0, each, np.inf) for each in shares]

    def _briers(self, rows: np.ndarray, predicted: np.ndarray) -> np.ndarray:
        """At each of `times`. A row stands in for those censored before it (Graf and others, 1999)."""
        (times, events, weights), (own, common) = self._of(rows), self._inverse_censoring
        lasts, survival = times[:, None] > self.times, predicted[:, 1:]
        squares = np.where(lasts, common * (1 - survival) ** 2, (events * own[rows])[:, None] * survival**2)
        return np.asarray(weights @ squares / weights.sum())
