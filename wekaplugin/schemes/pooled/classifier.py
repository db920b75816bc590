"""The classifier that we recommend."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd
from scipy.special import softmax

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.classes import encode_classes, seen_classes
from wekaplugin.estimator.classifier import Classifier
from wekaplugin.estimator.decision import rule_text
from wekaplugin.explain.card import Card
from wekaplugin.gam.card.fitting import card_for_classes
from wekaplugin.gam.classification import fit_classes
from wekaplugin.gam.policy import MOST_CLASSES
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.recalibration import recalibrated_odds
from wekaplugin.model.links import OddsLink
from wekaplugin.options.decisions import DECISION_OPTIONS
from wekaplugin.parallel import one_blas_thread
from wekaplugin.schemes.pooled.base import Pooled, group_codes
from wekaplugin.schemes.pooled.options import MAX_PAIRS, POOLED_OPTIONS


class PooledNBClassifier(Pooled, Classifier):
    """A points model for classes: a base, and points for each attribute and a few pairs, in log odds.

    Two classes have one total, which speaks for `positive`, or else for the second of `classes_`; so do
    monotone constraints. With more classes each has its own total. There is nothing to tune.

    Parameters
    ----------
    positive, threshold : the class of interest, and the probability from which it is predicted.
    cost_matrix : rows of actual classes by predicted ones. The class of least expected cost is predicted.

    The others are those of `PooledNBRegressor`.
    """

    OPTIONS = (*POOLED_OPTIONS, *DECISION_OPTIONS)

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
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Weights and groups are as for `PooledNBRegressor`."""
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
        curves = np.eye(len(seen))
        if len(seen) == 2:
            is_first = self.positive is not None and label_text(self.positive) == target.labels[0]
            curves = curves[:1] if is_first else curves[1:]
        with one_blas_thread():
            problem = self._problem(data, codes, group_codes(groups, len(given), places))
            rows, settings = problem.rows, problem.settings
            if self.max_steps is None:
                points, prior = fit_classes(rows, curves, settings)
            else:
                points, prior = card_for_classes(rows, curves, settings, self.max_steps, data.attributes)
        self._adopt(points, prior, problem)
        self.classes_, self.target_ = labels[seen], target
        own = int(curves[0].argmax())
        self._mention_constraints(
            data,
            codes == own,
            lambda: self.predict_proba(data)[:, own],
            f"the probability of {target.labels[own]!r}",
            "; -positive (positive=) names the class that it speaks for",
        )
        return self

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
        return card and replace(card, rule=rule_text(self.rule_, self.target_.labels))

    def check_header(self, attributes: Sequence[Attribute], target: Attribute) -> None:
        super().check_header(attributes, target)
        if self._knowledge.signs and len(target.labels) > 2:
            raise OptionError(
                f"a monotone constraint needs two classes, but {target.name!r} has {len(target.labels)}"
            )

    def _target_cells(self, y: Any) -> np.ndarray:
        column = pd.Series(as_pandas(y))
        return self._class_codes(column, np.full(len(column), np.nan))

    def _recalibrated(self, rows: Rows) -> OddsLink:
        return recalibrated_odds(cast(OddsLink, self.model_.prior), replace(rows, y=rows.y.astype(np.intp)))

    def _describe(self) -> str:
        return self._title("PooledNB", f"The probability of {self.points_model().favoured[0]}")
