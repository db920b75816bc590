"""The points model of a time to an event."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.partitions import by_partition, is_partitioned
from wekaplugin.data.schema.frames import as_pandas
from wekaplugin.errors import DataError, DataWarning
from wekaplugin.estimator.events import (
    check_horizons,
    check_outcomes,
    concordance,
    event_cells,
    time_and_event,
)
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.explain.evidence import Findings
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.ranked.fitting import fit_ranked
from wekaplugin.gam.ranked.survival import PartialLikelihood, hazard_link, outcome_codes, usual_horizons
from wekaplugin.model.hazards import HazardLink
from wekaplugin.parallel import one_blas_thread
from wekaplugin.schemes.pooled.base import Pooled, group_codes
from wekaplugin.schemes.pooled.options import HORIZONS, MAX_PAIRS, MAX_SUBTOTALS, SURVIVAL_OPTIONS


class PooledSurvival(Pooled):
    """A points model for a time to an event, which may be censored. Points are log hazard ratios.

    Parameters
    ----------
    horizons : numbers, or None
        The times by which the last table and the exports give the risk. By default, one or two round ones.
    positive : the value that stands for an event, unless events are 1 or true, against 0 or false.
    event : a column of X, or None
        If it is given, it holds the events and y only the times. It is no attribute.

    The others are those of `PooledNBRegressor`.

    Attributes
    ----------
    horizons_ : those of the last table.
    changing_ : the terms whose effect clearly changes with time: 1 if it grows, and -1 if it fades.
    """

    OPTIONS = SURVIVAL_OPTIONS
    horizons: Any
    positive: Any
    event: Any
    changing_: dict[str, int]

    def __init__(
        self,
        *,
        horizons: Sequence[float] | float | None = None,
        positive: Any = None,
        event: str | None = None,
        time_limit: float | None = None,
        max_features: int | None = None,
        ordered: bool = False,
        categorical_features: Any = "from_dtype",
        random_state: Any = 1,
        n_jobs: int | None = 1,
        max_pairs: int = MAX_PAIRS.default,
        max_steps: int | None = None,
        monotonic_cst: Any = None,
        increasing: Any = None,
        decreasing: Any = None,
        cuts: Mapping[Any, Any] | None = None,
        pairs: Sequence[Any] | None = None,
        keep: Any = None,
        max_subtotals: int = MAX_SUBTOTALS.default,
        special_values: Mapping[Any, Any] | None = None,
        shape: str = "auto",
        offset: str | int | None = None,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """`y` is a table with `time` and `event`, or scikit-survival's structured array.

        Weights and groups are as for `PooledNBRegressor`.
        """
        if is_partitioned(X):
            raise DataError("a survival model compares rows across partitions; pass X.compute(), or a sample")
        target, times, events = self.outcomes(X, y)
        distinct, given = outcome_codes(times, events)
        data, cells, places = self._training_rows(self._without_event(X), given, sample_weight)
        self.check_header(data.attributes, target)
        self._mention_rows(data, cells, target, places)
        times, events = times[places], events[places]
        check_outcomes(times, events, (target.name, self.event or "event"))
        horizons = usual_horizons(times, events) if self.horizons is None else HORIZONS.numbers(self.horizons)
        check_horizons(horizons, times.max())
        with one_blas_thread():
            problem = self._problem(data, target, cells, group_codes(groups, len(given), places))
            rows = problem.rows
            points, unit = fit_ranked(PartialLikelihood, rows, problem.settings, self.max_steps)
        sums = points.totals(rows.column, len(rows))[:, 0]
        link = hazard_link(
            replace(rows, offset=None), sums + rows.offsets, distinct, sorted(set(horizons)), unit
        )
        self._adopt(points, link, problem, data)
        self.target_, response = target, PartialLikelihood.start(rows)
        parts = (
            table.read(np.column_stack(list(map(rows.column, table.columns)))) for table in points.tables
        )
        drifts = (response.drift(unit * sums, unit * own[:, 0]) for own in parts)
        self.changing_ = {
            name: way for name, way in zip(self.points_model().names, drifts, strict=False) if way
        }
        for sentence in self._changes() if self.shape == "auto" else ():
            warnings.warn(sentence, DataWarning, stacklevel=2)
        return self

    @property
    def horizons_(self) -> tuple[float, ...]:
        return self._link.horizons

    @by_partition
    def predict(self, X: Any) -> np.ndarray:
        """Each row's total, which is higher for a sooner event."""
        model, cells = self._applied(X)
        return model.predict(cells, "total")

    @by_partition
    def predict_survival(self, X: Any, times: Any = None) -> np.ndarray:
        """Rows by `times`: the probability of no event until then. By default, at `horizons_`."""
        return 1 - self.predict_from_points(self.predict(X), times)

    def predict_from_points(self, totals: Any, times: Any = None) -> np.ndarray:
        """Totals by `times`: the risk of an event by then."""
        times = self.horizons_ if times is None else np.ravel(np.asarray(times, np.float64))
        check_horizons(times, self._link.times[-1])
        return 1 - np.transpose(self._link.survival(np.ravel(np.asarray(totals, np.float64)), times))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """Harrell's C."""
        _, times, events = self.outcomes(X, y)
        known, weights = (
            ~np.isnan(times + events),
            np.ones(len(times)) * (1 if sample_weight is None else sample_weight),
        )
        return concordance(*(np.asarray(each)[known] for each in (times, events, self.predict(X), weights)))

    def outcomes(
        self, X: Any, y: Any, *, needs_events: bool = True
    ) -> tuple[Attribute, np.ndarray, np.ndarray]:
        """The attribute of the times, the times, and 1 for each event or 0."""
        X, y = as_pandas(X), as_pandas(y)
        if self.event is None or isinstance(y, pd.DataFrame):
            time, event = time_and_event(y)
        elif isinstance(X, Dataset):
            time, event = y, X.attributes[j := X.index(self.event)].decode(X.column(j))
        elif self.event in getattr(X, "columns", ()):
            time, event = y, X[self.event]
        else:
            raise DataError(f"X has no column {self.event!r}, which event names")
        (target, times), events = encode_numeric_target(time), event_cells(event, self.positive)
        if target.kind == "date":
            raise DataError(
                f"{target.name!r} holds dates, but it must be the time from the start, such as days"
            )
        if len(times) != len(events):
            raise DataError(f"X has {len(events)} rows, but y has {len(times)}")
        check_outcomes(times, events if needs_events else np.ones(len(times)), (target.name, event.name))
        return target, times, events

    def facts(self) -> dict[str, float]:
        return {"attributes_used": len(self.model_.used)}

    @property
    def _link(self) -> HazardLink:
        return cast(HazardLink, self.points_model().link)

    def _without_event(self, X: Any) -> Any:
        if self.event is None:
            return X
        if isinstance(X := as_pandas(X), Dataset):
            return X.select([j for j, name in enumerate(X.names) if name != self.event])
        return X.drop(columns=self.event, errors="ignore")

    def _target_cells(self, X: Any, y: Any) -> np.ndarray:
        self._times, cells = outcome_codes(*self.outcomes(X, y)[1:])
        return cells

    def _recalibrated(self, rows: Rows, keeps_slope: bool) -> HazardLink:
        old, totals, times = self._link, rows.X[:, 0], self.__dict__.pop("_times")
        check_horizons(old.horizons, times[int(rows.y.max()) // 2])
        trust = np.inf if keeps_slope or self.model_.offsets else 1
        slope, _ = PartialLikelihood.start(rows).calibrated(old.unit * (totals - rows.mean(totals)), trust)
        return replace(hazard_link(rows, totals, times, old.horizons, old.unit * slope), base=old.base)

    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings:
        return self.points_model().sums(data, self.predict(data))

    def _changes(self) -> list[str]:
        return [
            f"The effect of {name} clearly {'grows' if way > 0 else 'fades'} with time; "
            "its points are an average."
            for name, way in self.changing_.items()
        ]

    def _describe(self) -> str:
        return "\n".join([self._title("PooledSurvival", "The hazard"), *self._changes()])

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"changing": list(self.changing_.items())}

    def _restore(self, state: dict[str, Any]) -> None:
        self.changing_ = {str(name): int(way) for name, way in state["changing"]}
