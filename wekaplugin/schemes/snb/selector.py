"""The parsimonious procedure as a scikit-learn feature selector."""

from dataclasses import dataclass
from typing import Any, Self

import narwhals
import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.alignment import positions
from wekaplugin.data.schema.frames import as_pandas
from wekaplugin.data.schema.matching import matched_names
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator import inputs
from wekaplugin.estimator.classes import encode_classes, seen_classes
from wekaplugin.explain.effects import GlobalExplanation, importances_table
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.snb import parsimony
from wekaplugin.schemes.snb.base import (
    SNBEstimator,
    column_weights,
    importances,
)
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.effects import part_effects
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.copies import counted_columns
from wekaplugin.schemes.snb.options import FREE_SIZE, METHOD, PENALTY_SCALE, PRIOR, SELECTOR_OPTIONS
from wekaplugin.schemes.snb.saved import bayes_state, restore_bayes
from wekaplugin.schemes.snb.training import Training
from wekaplugin.text.tables import align_columns

_SAVED = {
    "levels": np.float64,
    "map": np.bool_,
    "weights": np.float64,
    "refitted_weights": np.float64,
    "ranking": np.intp,
    "support": np.bool_,
    "curve": np.float64,
}


@dataclass(frozen=True)
class FittedTarget:
    """What a fit learned about one target. `attribute` has the classes seen in training."""

    attribute: Attribute
    training: Training
    refitted: WeightedBayes


class SNBSelector(SelectorMixin, SNBEstimator):
    """Boullé's parsimonious selection: few attributes that serve one or several nominal targets.

    It starts from the MAP subsets of the targets and of their concatenation, and keeps removing the
    attribute without which naive Bayes has the highest mean AUC on the training rows.

    Parameters
    ----------
    max_features : int or None
        Take the point of that path with this many attributes. None takes the best penalised AUC.
    fill : bool
        If the path is shorter than `max_features`, add the other attributes by Weight, then Level.
    free_size, penalty_scale : int, float
        Each size from `free_size` up scores AUC - ((size - free_size) / penalty_scale)^2.
    method, prior, categorical_features, random_state, n_jobs
        As in `SNBClassifier`. The method gives the weights; it does not change the path.

    Attributes
    ----------
    levels_, map_, weights_ : each attribute's Level, MAP flag and Weight; a row per target if y is a table.
    refitted_weights_ : the weights of a model that may use only the selected attributes.
    ranking_ : each attribute's rank from 1. The selected ones come first.
    curve_ : entry i is the training AUC of the attributes ranked up to i + 1; a row per target likewise.
    feature_importances_ : Level times refitted Weight, over all targets, scaled to add up to 1.
    """

    OPTIONS = SELECTOR_OPTIONS

    max_features: int | None
    fill: bool
    free_size: int
    penalty_scale: float
    levels_: np.ndarray
    map_: np.ndarray
    weights_: np.ndarray
    refitted_weights_: np.ndarray
    curve_: np.ndarray
    ranking_: np.ndarray
    support_: np.ndarray

    def __init__(
        self,
        *,
        max_features: int | None = None,
        fill: bool = False,
        free_size: int = FREE_SIZE.default,
        penalty_scale: float = PENALTY_SCALE.default,
        method: str = METHOD.default,
        prior: str = PRIOR.default,
        categorical_features: Any = "from_dtype",
        random_state: Any = 1,
        n_jobs: int | None = 1,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """y is one target, or a table with a column per target. A missing label counts for no target."""
        self.fit_targets(X, y, sample_weight)
        return self

    def transform(self, X: Any) -> Any:
        """The selected columns, in their training order. A frame or a sparse table stays what it is."""
        data = self.aligned(X)
        kept = np.flatnonzero(self.support_).tolist()
        if isinstance(X, Dataset):
            return X.select(
                positions(matched_names(X.names, self.attributes_), data.select(kept).attributes, X.source)
            )
        table = inputs.as_table(X, accept_sparse=True)
        if isinstance(table, pd.DataFrame):
            columns = np.array(self._positions(table) or range(self.n_features_in_))[kept].tolist()
            return X.iloc[:, columns] if X is table else narwhals.from_native(X)[:, columns].to_native()
        holds_labels = any(attribute.is_nominal for attribute in self.attributes_)
        return (data.values if table.dtype == object and not holds_labels else table)[:, kept]

    def explain_global(self) -> GlobalExplanation:
        """The attributes by rank, and the effects in each target's model on the selected ones.

        `importances` has the mean Level and refitted Weight over the targets. `effects` starts with `target`.
        """
        check_is_fitted(self)
        levels, weights = np.atleast_2d(self.levels_), np.atleast_2d(self.refitted_weights_)
        ranked = importances_table(
            self.attributes_,
            self.feature_importances_,
            level=levels.mean(axis=0),
            weight=weights.mean(axis=0),
            rank=self.ranking_,
            selected=self.support_,
        )
        tables = []
        for (target, bayes), own in zip(self._refitted, levels * weights, strict=True):
            tables.append(part_effects(bayes, self.attributes_, own, np.array(target.labels, dtype=object)))
            tables[-1].insert(0, "target", target.name)
        return GlobalExplanation(
            ranked.sort_values("rank", ignore_index=True), pd.concat(tables, ignore_index=True)
        )

    def fit_targets(self, X: Any, y: Any, sample_weight: Any = None) -> list[FittedTarget]:
        """Fit, and return the working state, which holds the training rows."""
        y = as_pandas(y)
        is_table = sparse.issparse(y) or np.asarray(y).ndim == 2
        targets, by_target, _ = zip(*map(encode_classes, _columns_of(y) if is_table else [y]), strict=True)
        cells = np.column_stack(by_target)
        has_label = ~np.isnan(cells).all(axis=1)
        data, _, rows = self._training_rows(X, np.where(has_label, 0, np.nan), sample_weight)
        if self.fill and self.max_features is None:
            raise OptionError("fill needs max_features, the size to fill up to")
        columns, cells = counted_columns(data, cells[rows])
        attributes, trainings = zip(
            *(self._train_target(columns, *pair) for pair in zip(targets, cells.T, strict=True)), strict=True
        )

        def per_target(arrays: list[np.ndarray]) -> np.ndarray:
            return np.array(arrays) if is_table else arrays[0]

        width = self.n_features_in_
        self.levels_ = per_target([each.by_column(each.levels) for each in trainings])
        self.map_ = per_target([each.by_column(each.map_subset) for each in trainings])
        self.weights_ = per_target([column_weights(each.fit(self.method), width) for each in trainings])
        order, length = self._rank(trainings, self._joint_map(columns, cells))
        path = order[:length]
        curves = [parsimony.LabelledRows(t, t.columns, t.classes, path).auc_curve(path) for t in trainings]
        self.curve_ = per_target(curves)
        size = self.max_features or parsimony.best_size(
            np.mean(curves, axis=0), self.free_size, self.penalty_scale
        )
        self.ranking_ = order.argsort() + 1
        self.support_ = self.ranking_ <= min(size, length)
        refitted = [each.restricted(path[:size]).fit(self.method) for each in trainings]
        self._refitted = list(zip(attributes, refitted, strict=True))
        self.refitted_weights_ = per_target([column_weights(bayes, width) for bayes in refitted])
        self.feature_importances_ = importances(self.levels_, self.refitted_weights_)
        self.target_ = (
            attributes[0] if len(targets) == 1 else Attribute(", ".join(t.name for t in targets), "nominal")
        )
        return list(map(FittedTarget, attributes, trainings, refitted))

    def _train_target(
        self, columns: ColumnReader, target: Attribute, cells: np.ndarray
    ) -> tuple[Attribute, Training]:
        known = ~np.isnan(cells)
        target, seen, classes = seen_classes(target, cells[known])
        if len(seen) < 2:
            found = f"only one class, {target.labels[0]!r}" if len(seen) else "no known value"
            raise DataError(f"the target {target.name!r} has {found}, so there is nothing to select for")
        return target, self._train(columns.take(known), classes)

    def _joint_map(self, columns: ColumnReader, cells: np.ndarray) -> np.ndarray:
        """The MAP flags of the concatenated target, on the rows that have all labels."""
        complete = ~np.isnan(cells).any(axis=1)
        if cells.shape[1] == 1 or not complete.any():
            return np.zeros(self.n_features_in_, bool)
        joint = self._train(columns.take(complete), parsimony.joint_classes(cells[complete]))
        return joint.by_column(joint.map_subset)

    def _rank(self, trainings: tuple[Training, ...], joint_map: np.ndarray) -> tuple[np.ndarray, int]:
        """All columns from best to worst, and how many of them the curve covers."""
        levels, weights = (np.atleast_2d(each).sum(axis=0) for each in (self.levels_, self.weights_))
        in_union = np.atleast_2d(self.map_).any(axis=0) | joint_map
        weakest_first = np.argsort(levels, kind="stable")
        path = parsimony.eliminate(
            trainings, weakest_first[in_union[weakest_first]], count_slots(self.n_jobs)
        )
        hints = np.max([each.hints for each in trainings], axis=0)
        by_weight = np.lexsort((-hints, -levels, -weights))
        order = np.append(path, by_weight[~in_union[by_weight]])
        return order, max(len(path), min(self.max_features or 0, len(order)) if self.fill else 0)

    def _get_support_mask(self) -> np.ndarray:
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _describe(self) -> str:
        chosen = self.ranking_.argsort()[: self.support_.sum()]
        title = f"Selected for {self.target_.name}: {len(chosen):,} of {self.n_features_in_:,} attributes"
        if not len(chosen):
            return f"{title}\n\nNo attribute is worth its cost."
        levels, aucs = (np.atleast_2d(each).mean(axis=0) for each in (self.levels_, self.curve_))
        rows = [
            [str(rank + 1), f"{levels[j]:.4f}", f"{aucs[rank]:.4f}", self.attributes_[j].name]
            for rank, j in enumerate(chosen)
        ]
        table = align_columns([["Rank", "Level", "Training AUC up to here", "Attribute"], *rows], left=(3,))
        return f"{title}\n\n{table}"

    def targets(self) -> list[Attribute]:
        return [target for target, _ in self._refitted]

    def _try_out(self) -> None:
        """Most of a selector serves only to explain it."""
        super()._try_out()
        self.describe()
        self.explain_global()

    def _state(self) -> dict[str, Any]:
        refitted = [
            {"target": target.name, "classes": target.labels, **bayes_state(bayes)}
            for target, bayes in self._refitted
        ]
        return {name: getattr(self, f"{name}_") for name in _SAVED} | {"refitted": refitted}

    def _restore(self, state: dict[str, Any]) -> None:
        for name, kind in _SAVED.items():
            array: np.ndarray = np.array(state[name], kind)
            if name != "curve" and array.shape[-1] != self.n_features_in_:
                raise ValueError(f"its {name} do not fit its header")
            setattr(self, f"{name}_", array)
        self._refitted = []
        for saved in state["refitted"]:
            target = Attribute(saved["target"], "nominal", tuple(saved["classes"]))
            self._refitted.append((target, restore_bayes(saved, self.attributes_, target)))
        self.feature_importances_ = importances(self.levels_, self.refitted_weights_)


def _columns_of(y: Any) -> list[pd.Series]:
    table = pd.DataFrame(y.toarray() if sparse.issparse(y) else y)
    if not table.shape[1]:
        raise DataError("y has no column")
    names = [name if isinstance(name, str) else f"y{j}" for j, name in enumerate(table.columns)]
    return [table.iloc[:, j].rename(name) for j, name in enumerate(names)]
