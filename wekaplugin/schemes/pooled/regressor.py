"""The regressor that we recommend."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from wekaplugin.data.checks.codes import is_code
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator.inputs import encode_numeric_target
from wekaplugin.estimator.regressor import Regressor
from wekaplugin.estimator.widening import widened
from wekaplugin.explain.evidence import Findings
from wekaplugin.gam.card.fitting import card_for_numbers
from wekaplugin.gam.families import LOG_LINK, asked_formula, family_named
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.recalibration import levelled_table, recalibrated_table
from wekaplugin.gam.regression import family_for_exposure, fit_numbers
from wekaplugin.gam.runs import errs_in_runs
from wekaplugin.model.quantiles import ExactLink, TableLink
from wekaplugin.parallel import one_blas_thread
from wekaplugin.schemes.pooled.base import Pooled, group_codes
from wekaplugin.schemes.pooled.columns import refuse_rows
from wekaplugin.schemes.pooled.options import MAX_PAIRS, MAX_SUBTOTALS, REGRESSOR_OPTIONS
from wekaplugin.schemes.pooled.partitioned import Sample

_RUNS_NOTICE = (
    "PooledNBR errs alike on neighbouring rows. If they are in order of time or subject, its intervals may "
    "be too narrow for later times or new subjects: use -group or -ordered (groups= or ordered=True)"
)


class PooledNBRegressor(Pooled, Regressor):
    """A points model for a numeric target: a base, points for each attribute and a few pairs, and one table
    from their total to the mean and its intervals. It has nothing to tune.

    Parameters
    ----------
    time_limit : float or None
        Seconds after which the fit settles for its best so far.
    max_features : int or None
        Use at most this many attributes. Those that do not help are left out in any case.
    ordered : bool
        The rows are in order of time or subject, and the model is for later times or new subjects.
        Consecutive rows are then held out together, which gives a smoother model and wider intervals.
    categorical_features : "from_dtype", names, indices or a mask
        Columns to treat as nominal, besides a DataFrame's categorical, text and boolean ones.
    random_state : int, RandomState or None
        It picks the sample on which the terms of a long table are chosen, and mixes a card's rows.
    n_jobs : int or None
        Cores; -1 means all. The result is the same for any number.
    max_pairs : int
        At most this many terms for pairs of attributes. A pair is used only if it helps.
    max_steps : int or None
        Fit a score card: at most this many steps for each attribute, at round values, with whole points.
    monotonic_cst : dict or None
        1 for an attribute with which the prediction may only rise, and -1 for only fall.
    increasing, decreasing : lists of attributes, or None
        The same in other words.
    cuts : dict or None
        An attribute's term is steps at these values. A value on a cut belongs to the step below.
    pairs, keep : a list of pairs, and one of attributes, or None
        They get a term in any case.
    text_features : a list of attributes, or None
        Columns of free text. Each gets one term, which adds up the points of its words.
    family : "auto", "gaussian", "poisson", "gamma" or "tweedie"
        How the target varies about its mean. The last three have a log link: the prediction is exp(total).
    max_subtotals : int
        At most this many terms that are a curve of a short weighted sum, or of a ratio.
    special_values : dict or None
        An attribute's codes, such as -999, each of which gets a line of its own beside the curve.
    shape : "auto", "linear" or "constant"
        "linear" fits straight lines with no smoothing or selection, and "constant" no terms.
    offset : an attribute, or None
        It is added to the total as it is.
    exposure : an attribute, or None
        The prediction is proportional to it, and the link is the log.

    Attributes
    ----------
    terms_ : the attributes of each term, in the order of the columns of `points`.
    family_ : the family that was fitted; None for a model of format version 2.
    base_points_ : ``predict_from_points(base_points_ + points(X).sum(axis=1))`` is ``predict(X)``.
    """

    OPTIONS = REGRESSOR_OPTIONS
    has_calibrated_intervals = True
    prediction = "mean"
    family_: str | None

    def __init__(
        self,
        time_limit: float | None = None,
        max_features: int | None = None,
        ordered: bool = False,
        categorical_features: Any = "from_dtype",
        random_state: Any = 1,
        n_jobs: int | None = 1,
        *,
        max_pairs: int = MAX_PAIRS.default,
        max_steps: int | None = None,
        monotonic_cst: Any = None,
        increasing: Any = None,
        decreasing: Any = None,
        cuts: Mapping[Any, Any] | None = None,
        pairs: Sequence[Any] | None = None,
        keep: Any = None,
        text_features: Any = None,
        family: str = "auto",
        max_subtotals: int = MAX_SUBTOTALS.default,
        special_values: Mapping[Any, Any] | None = None,
        shape: str = "auto",
        offset: str | int | None = None,
        exposure: str | int | None = None,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Weights are counts in a table of counts, and otherwise only their ratios matter.

        `groups` names each row's subject: the model is for new ones. X and y may be Dask's.
        """
        X, y, sample_weight = self._in_memory(X, y, sample_weight, groups)
        target, given = encode_numeric_target(y)
        data, cells, places = self._training_rows(X, given, sample_weight)
        self.check_header(data.attributes, target)
        self._mention_rows(data, cells, target, places)
        data, cells, places = self._exposed(self._without_codes(target, (data, cells, places)))
        self._codes = dict(X.table.codes) if isinstance(X, Sample) else self._codes
        if self._knowledge.offsets and not (len(cells) and np.ptp(cells)):
            raise DataError(f"{target.name!r} is the same in every row, so there is no rate to fit")
        with one_blas_thread():
            problem = self._problem(data, target, cells, group_codes(groups, len(given), places))
            rows, settings = problem.rows, problem.settings
            if rows.offset is not None and self.family == "auto":  # an offset needs a known link
                settings = replace(
                    settings, family=family_for_exposure(rows.y) if rows.is_exposure else "gaussian"
                )
            if self.max_steps is None:
                points, prior, self.family_, errors = fit_numbers(rows, settings)
            else:
                points, prior, self.family_, errors = card_for_numbers(rows, settings, self.max_steps)
            if groups is None and not self.ordered and errs_in_runs(errors, rows, settings):
                warnings.warn(_RUNS_NOTICE, DataWarning, stacklevel=2)
        self._adopt(points, prior, problem, data)
        prior = widened(self.model_, cast(TableLink, self.model_.prior), data, cells, self.prediction)
        self.model_ = replace(self.model_, prior=prior)
        self._mention_constraints(
            data, cells, lambda: self.model_.bound_to(data).predict(data.values, "mean"), target.name
        )
        self.target_ = target
        return self

    def predict_from_points(self, totals: Any) -> np.ndarray:
        """The prediction for each total: the base plus a row's points."""
        return np.asarray(self.points_model().link.answers([np.asarray(totals, np.float64)])[0])

    def _target_cells(self, X: Any, y: Any) -> np.ndarray:
        return encode_numeric_target(y)[1]

    @property
    def is_explained_in_points(self) -> bool:  # type: ignore[override]
        return self._is_card

    def check_header(self, attributes: Sequence[Attribute], target: Attribute) -> None:
        super().check_header(attributes, target)
        if (
            any(self._knowledge.offsets.values())
            and self.family != "auto"
            and asked_formula(self.family) != LOG_LINK
        ):
            raise OptionError(f"an exposure needs a log link, which the {self.family} family has not")

    def check_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
        if (
            name := self.family
            if self.family != "auto"
            else "poisson" * any(self._knowledge.offsets.values())
        ):
            is_wrong, least = family_named(name).refusal(y)
            rule = f"under the {name} family it must be {least}"
            refuse_rows(is_wrong & ~is_code(target, y), y, target.name, places, rule)
        return super().check_rows(data, y, target, places)

    def _recalibrated(self, rows: Rows, keeps_slope: bool) -> TableLink:
        old = cast(TableLink, self.model_.prior)
        if keeps_slope:  # a card's base stays whole, so its table moves
            new = levelled_table(old, rows)
            return (
                replace(new, base=old.base, totals=old.totals - (new.base - old.base)[0])
                if self._is_card
                else new
            )
        new = recalibrated_table(old, rows)
        before, after = (np.ptp(link.predict(rows.X[:, 0])) for link in (old, new))
        unit = old.widening.unit * (after / before if after and before else 1)
        return replace(new, widening=replace(old.widening, unit=float(unit)))

    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings:
        low, high = self.model_.prior.outcomes.values[[0, -1]]
        wanted = None if y is None else self._target_cells(data, y)
        if wanted is not None and len(outside := wanted[(wanted < low) | (wanted > high)]):
            raise DataError(f"the model has no density at {outside[0]:g}, only from {low:g} to {high:g}")
        return self.points_model().findings(data, wanted)

    def _describe(self) -> str:
        return "\n".join([self._title("PooledNBR", "The prediction"), *self._sentences()])

    def _sentences(self) -> list[str]:
        name, found = self.target_.name, []
        if self.family_:
            found.append(f"Family: {family_named(self.family_).title}.")
        if not self._is_card:
            is_exact = isinstance(self.model_.prior, ExactLink)
            formula = asked_formula(self.family_ or "auto") or "the total" if is_exact else ""
            found.append(
                f"The prediction of {name} is {formula}."
                if formula
                else f"A point is worth about one unit of {name}."
            )
        return found

    def _state(self) -> dict[str, Any]:
        return super()._state() | {"family": self.family_}

    def _restore(self, state: dict[str, Any]) -> None:
        self.family_ = state.get("family")
        if self.family_ is not None:
            family_named(self.family_)
