"""The classifier that we recommend."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import softmax

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.partitions import by_partition
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.classes import encode_classes, seen_classes
from wekaplugin.estimator.classifier import Classifier
from wekaplugin.estimator.decision import rule_text
from wekaplugin.explain.card import Card
from wekaplugin.explain.evidence import Findings
from wekaplugin.gam.card.fitting import card_for_classes
from wekaplugin.gam.classification import ScoreScale, fit_classes
from wekaplugin.gam.families import Binomial
from wekaplugin.gam.policy import MOST_CLASSES
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.ranked.fitting import fit_ranked
from wekaplugin.gam.ranked.ordinal import ProportionalOdds
from wekaplugin.gam.recalibration import levelled_odds, recalibrated_odds
from wekaplugin.model.links import Link, OddsLink, OrdinalLink
from wekaplugin.parallel import one_blas_thread
from wekaplugin.schemes.pooled.base import Pooled, group_codes
from wekaplugin.schemes.pooled.options import CLASSIFIER_OPTIONS, MAX_PAIRS, MAX_SUBTOTALS, SCORE_SCALE


class PooledNBClassifier(Pooled, Classifier):
    """A points model for classes: a base, and points for each attribute and a few pairs, in log odds.

    Two classes have one total, which speaks for `positive`, or else for the second of `classes_`; so do
    monotone constraints. With more classes each has its own total. There is nothing to tune.

    Parameters
    ----------
    positive, threshold : the class of interest, and the probability from which it is predicted.
    cost_matrix : rows of actual classes by predicted ones. The class of least expected cost is predicted.
    ordinal : True for classes that are ordered categories or numbers, or the classes from the lowest.
        They then share one total, which speaks for the higher ones.
    score_scale : (points, odds, doubling). The total is a score, with so many points at those odds against
        the positive class, and so many more for each doubling of them.

    The others are those of `PooledNBRegressor`.
    """

    OPTIONS = CLASSIFIER_OPTIONS
    ordinal: Any
    score_scale: Any

    def __init__(
        self,
        *,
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
        text_features: Any = None,
        positive: Any = None,
        threshold: float | None = None,
        cost_matrix: Any = None,
        max_subtotals: int = MAX_SUBTOTALS.default,
        special_values: Mapping[Any, Any] | None = None,
        shape: str = "auto",
        offset: str | int | None = None,
        ordinal: bool | Sequence[Any] | None = None,
        score_scale: Sequence[float] | None = None,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Weights and groups are as for `PooledNBRegressor`."""
        X, y, sample_weight = self._in_memory(X, y, sample_weight, groups)
        target, given, labels = encode_classes(y, "PooledNB")
        self._note_classes(y, target)
        data, cells, places = self._training_rows(X, given, sample_weight)
        target, seen, codes = seen_classes(target, cells)
        if len(seen) > MOST_CLASSES:
            raise DataError(
                f"{target.name!r} has {len(seen):,} classes, but PooledNB takes at most {MOST_CLASSES}",
                data.source,
            )
        self.check_header(data.attributes, target)
        self._mention_rows(data, codes, target, places)
        groups = group_codes(groups, len(given), places)
        with one_blas_thread():
            if self.ordinal and len(seen) > 1:
                is_high = self._fit_ordered(data, codes, groups, target, self._order(y, target))
            else:
                is_high = self._fit_odds(data, codes, groups, target)
        self.classes_, self.target_ = labels[seen], target
        self._mention_constraints(
            data,
            is_high[codes],
            lambda: self.predict_proba(data) @ is_high,
            f"the probability of {self.points_model().adverse!r}",
            "; -positive (positive=) names the class that it speaks for" * (not self.ordinal),
        )
        return self

    def _fit_odds(
        self, data: Dataset, codes: np.ndarray, groups: np.ndarray | None, target: Attribute
    ) -> np.ndarray:
        """Returns how much a constraint speaks for each class."""
        curves, scale, factor = np.eye(len(target.labels)), self._scale(), 1.0
        if len(curves) == 2:
            is_first = self.positive is not None and label_text(self.positive) == target.labels[0]
            curves = curves[:1] if is_first else curves[1:]
        problem = self._problem(data, target, codes, groups, are_classes=True)
        rows, settings = problem.rows, problem.settings
        if self.max_steps is None:
            points, link = fit_classes(rows, curves, settings)
        else:
            points, link = card_for_classes(
                rows, curves, settings, self.max_steps, scale and 1 / scale.factor
            )
        if scale:
            factor, link = -scale.factor, scale.link(link.outcomes.log_base @ (2 * curves[0] - 1), curves)
            points = points.times(factor if self.max_steps is None else -1)
            link = link if self.max_steps is None else replace(link, base=np.rint(link.base))
        self._adopt(points, link, problem, data, factor)
        return np.asarray(curves[0])

    def _fit_ordered(
        self, data: Dataset, codes: np.ndarray, groups: np.ndarray | None, target: Attribute, order: list[int]
    ) -> np.ndarray:
        ranks = np.argsort(order)
        target = replace(target, labels=tuple(target.labels[k] for k in order))
        rows = (problem := self._problem(data, target, ranks[codes], groups)).rows
        points, unit = fit_ranked(ProportionalOdds, rows, problem.settings, self.max_steps)
        totals = unit * points.totals(rows.column, len(rows))[:, 0]
        cuts = ProportionalOdds.start(rows).calibrated(totals, np.inf)[1].cuts
        self._adopt(points, OrdinalLink(np.zeros(1), cuts, tuple(order), unit), problem, data)
        return ranks

    def _order(self, y: Any, target: Attribute) -> list[int]:
        """The positions of the classes, from the lowest. The alphabet says nothing of that."""
        dtype, labels = getattr(as_pandas(y), "dtype", None), target.labels
        if self.ordinal is not True:
            listed = (
                [x.strip() for x in self.ordinal.split(",")]
                if isinstance(self.ordinal, str)
                else self.ordinal
            )
        elif getattr(dtype, "ordered", False):
            listed = dtype.categories  # type: ignore[union-attr]
        elif None not in (numbers := [java_number(label) for label in labels]):
            return np.argsort(np.array(numbers)).tolist()
        else:
            raise DataError(
                f"the classes of {target.name!r} have no order of their own; "
                f"list them from the lowest, as in ordinal={list(labels[:3])}"
            )
        texts = list(map(label_text, listed))
        if len(set(texts)) < len(texts):
            raise OptionError("ordinal lists a class twice")
        if absent := [label for label in labels if label not in texts]:
            raise DataError(f"{target.name!r} has the class {absent[0]!r}, which ordinal does not list")
        return [labels.index(text) for text in texts if text in labels]

    def _scale(self) -> ScoreScale | None:
        if self.score_scale is None:
            return None
        if len(numbers := SCORE_SCALE.numbers(self.score_scale)) != len(ScoreScale._fields):
            raise OptionError(
                "a score's scale is its points, their odds and the points of a doubling: 600,50,20"
            )
        return ScoreScale(*numbers)

    @by_partition
    def predict_score(self, X: Any) -> np.ndarray:
        """On `score_scale`: the base and each term's points, rounded to whole numbers and added up."""
        if not (view := self.points_model()).link.is_score:
            raise OptionError("this model has no score; fit it with score_scale, such as (600, 50, 20)")
        return view.answer_rows(self.aligned(X), 0)[:, -1].astype(np.int64)

    def predict_from_points(self, totals: Any) -> np.ndarray:
        """Probabilities, as from `predict_proba`, for one total in each row, or for one for each class."""
        prior, totals = self.points_model().link, np.asarray(totals, np.float64)
        if len(prior.base) > 1 and totals.shape[-1:] != prior.base.shape:
            raise DataError(f"each row needs {len(prior.base)} totals, one for each class")
        return softmax(prior.outcomes.log_joint(totals.reshape(-1, len(prior.base))), axis=1)

    def facts(self) -> dict[str, float]:
        return {"attributes_used": len(self.model_.used)}

    def score_card(self) -> Card | None:
        card = super().score_card()
        return card and replace(
            card, rule=" ".join(filter(None, [rule_text(self.rule_, self.target_.labels), card.rule]))
        )

    def _with_rule(self, text: str) -> str:
        return text if self._is_card else super()._with_rule(text)

    def check_header(self, attributes: Sequence[Attribute], target: Attribute) -> None:
        super().check_header(attributes, target)
        if self._scale() and (self.ordinal or len(target.labels) != 2):
            raise OptionError(
                f"a score's scale is for two classes, with no ordinal; "
                f"{target.name!r} has {len(target.labels)}"
            )
        if (self._knowledge.signs or self._knowledge.offsets) and len(target.labels) > 2 and not self.ordinal:
            raise OptionError(
                f"{'a monotone constraint' if self._knowledge.signs else 'an offset'} needs two classes, "
                f"but {target.name!r} has {len(target.labels)}; if they have an order, give -ordinal"
            )

    def _restore(self, state: dict[str, Any]) -> None:
        self._scale()  # it refuses a malformed one

    def _target_cells(self, X: Any, y: Any) -> np.ndarray:
        column = pd.Series(as_pandas(y))
        return self._class_codes(column, np.full(len(column), np.nan))

    def _recalibrated(self, rows: Rows, keeps_slope: bool) -> Link:
        old, rows = self.model_.prior, replace(rows, y=rows.y.astype(np.intp))
        if isinstance(old, OrdinalLink):
            rows = replace(rows, y=np.argsort(old.order)[rows.y])
            response = ProportionalOdds(Binomial(), rows.y, rows.weights, cuts=old.cuts)
            is_fixed = keeps_slope or self.model_.offsets
            slope, response = response.calibrated(old.unit * rows.X[:, 0], np.inf if is_fixed else 1)
            return replace(old, cuts=response.cuts, unit=old.unit * slope)
        assert isinstance(old, OddsLink)
        if not (keeps_slope or self.model_.offsets):
            return recalibrated_odds(old, rows)
        new = levelled_odds(old, rows)
        if not self._is_card:
            return new
        if old.is_score or len(old.base) > 1:
            return replace(new, base=np.rint(new.base))
        return replace(old, logs=old.logs + (new.base - old.base) @ old.curves)

    def _findings(self, data: Dataset, y: pd.Series | None) -> Findings:
        if isinstance(self.model_.prior, OrdinalLink):
            return self.points_model().sums(data, self.predict(data))
        return super()._findings(data, y)

    def _describe(self) -> str:
        view = self.points_model()
        lines = [self._title("PooledNB", f"The probability of {view.adverse}")]
        if isinstance(view.link, OrdinalLink):
            lines.append(
                f"Points speak for the later of: {', '.join(view.target.labels[k] for k in view.link.order)}."
            )
        if scale := view.link.is_score and self._scale():
            odds = f"odds of {scale.odds:g} to 1 against {view.adverse}"
            lines.append(
                f"The total is a score: {scale.points:g} at {odds}, "
                f"and {scale.doubling:g} more for each doubling."
            )
        return "\n".join(lines)
