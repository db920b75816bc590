"""Which rows train and which test. The rows and their order are WEKA's."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from wekaplugin.data.dataset import Dataset
from wekaplugin.data.splits import folds as weka_folds
from wekaplugin.data.splits.groups import GroupIndex
from wekaplugin.errors import DataError
from wekaplugin.estimator.inputs import encode
from wekaplugin.evaluation.field import Field
from wekaplugin.evaluation.metrics import prior_prediction
from wekaplugin.evaluation.stakes import NO_STAKES, Stakes

PAPER_SEED = 42
PAPER_RUNS = 10
PAPER_BASELINE = "NBR"


class Fold(NamedTuple):
    """Among many folds, `train` has a length, but is worked out anew whenever it is used as an array."""

    train: np.ndarray
    test: np.ndarray


@dataclass(frozen=True, eq=False)
class Problem:
    """A data set with its target and folds. A supplied test set follows the training rows in `data`.

    `refit` says that the model worth keeping needs a fit of its own, on all rows. `groups` numbers the
    subject of each row that may train. `folds` holds those of all `repeats`, one repeat after another.
    """

    data: Dataset
    target: int
    folds: tuple[Fold, ...]
    description: str
    refit: bool = False
    first_row_of_tested_file: int = 0
    groups: np.ndarray | None = None
    repeats: int = 1
    shows_confidence: bool = False
    stakes: Stakes = NO_STAKES
    chosen_measure: str | None = None
    field: Field | None = None

    @property
    def measure(self) -> str:
        """What the t-tests compare."""
        usual = self.field.measures[0] if self.field else "rmse" if self.classes is None else "accuracy"
        return self.chosen_measure or usual

    @property
    def kind(self) -> Any:
        """As the registry names targets."""
        return (
            "survival"
            if self.field and self.field.times
            else "numeric"
            if self.classes is None
            else "nominal"
        )

    @property
    def folds_per_repeat(self) -> int:
        return len(self.folds) // self.repeats

    @property
    def classes(self) -> tuple[str, ...] | None:
        """The declared classes, or None for a numeric target."""
        attribute = self.data.attributes[self.target]
        return attribute.labels if attribute.is_nominal else None

    @cached_property
    def targets(self) -> np.ndarray:
        return self.data.column(self.target)

    @cached_property
    def test_rows(self) -> np.ndarray:
        """The test rows of the first repeat's folds, in the order in which predictions are kept."""
        return np.concatenate([fold.test for fold in self.folds[: self.folds_per_repeat]])

    @cached_property
    def training_rows(self) -> np.ndarray:
        """Those that a model may learn from, in the file's order."""
        return np.flatnonzero(_usable(self.data, self.target)[: self.first_row_of_tested_file or None])

    @property
    def input_count(self) -> int:
        return len(self.data.attributes) - 1 - (self.kind == "survival")  # an event is no attribute

    def inputs(self, rows: np.ndarray) -> Dataset:
        return self.data.take(rows).select([j for j in range(len(self.data.attributes)) if j != self.target])

    @property
    def test_to_train(self) -> float:
        return sum(len(fold.test) for fold in self.folds) / max(
            1, sum(len(fold.train) for fold in self.folds)
        )

    def prior(self, train: np.ndarray) -> np.ndarray:
        """The prediction of a model of these rows that ignores the attributes. NaN if there are none."""
        count = None if self.classes is None else len(self.classes)
        prior = prior_prediction(self.targets[train], self.data.weights[train], count)
        return prior if len(train) else np.full(prior.shape, np.nan)


@dataclass(frozen=True)
class Protocol:
    """`folds` and `repeats` serve cross-validation, and `percent` a percentage split."""

    kind: Literal["cross-validation", "percentage", "paper"] = "cross-validation"
    seed: int = 1
    folds: int = 10
    percent: float = 66
    preserve_order: bool = False
    repeats: int | None = None

    @property
    def description(self) -> str:
        if self.kind == "cross-validation" and self.repeats and self.repeats > 1:
            seeds = f"seeds {self.seed} to {self.seed + self.repeats - 1}"
            return f"{self.folds}-fold cross-validation, {self.repeats:,} repeats, {seeds}"
        if self.kind == "cross-validation":
            return f"{self.folds}-fold cross-validation, seed {self.seed}"
        name = f"{self.percent:g}% split" if self.kind == "percentage" else "the paper's split"
        return f"{name}, {'order preserved' if self.preserve_order else f'seed {self.seed}'}"

    def problem(self, data: Dataset, target: int, groups: pd.Series | None = None) -> Problem:
        """`groups` names each row's subject."""
        is_crossed = self.kind == "cross-validation"
        classes = data.column(target) if is_crossed and data.attributes[target].is_nominal else None
        folds = self.split(data, classes, groups)
        description = self.description if classes is None else f"stratified {self.description}"
        if groups is not None:
            description += f", keeping whole the {groups.nunique():,} groups of {groups.name}"
        problem = Problem(
            data,
            target,
            folds,
            description if is_crossed else f"{description} ({_sizes(folds[0])})",
            refit=self.kind != "paper",
            groups=_codes(groups),
            repeats=self.repeats or 1,
            shows_confidence=self.repeats is not None,
        )
        return _checked(problem)

    def split(self, data: Dataset, classes: np.ndarray | None, groups: pd.Series | None) -> tuple[Fold, ...]:
        if groups is None:
            try:
                return tuple(Fold(*split) for split in self._splits(len(data), classes))
            except DataError as error:
                raise DataError(error.cause, data.source) from None
        subjects = GroupIndex(pd.factorize(groups)[0])
        try:
            splits = self._splits(len(subjects), None if classes is None else subjects.strata(classes))
        except DataError:
            cause = f"too few groups: {groups.name!r} has {len(subjects):,}"
            if self.kind == "cross-validation":
                cause += f", and {self.folds} folds need at least {self.folds}; -x sets the folds"
            else:
                cause += f", so one side would have none under {self.description}"
            raise DataError(cause, data.source) from None
        return tuple(Fold(*subjects.split_rows(split)) for split in splits)

    def _splits(self, count: int, classes: np.ndarray | None) -> list[weka_folds.Split]:
        if self.kind == "cross-validation":
            return weka_folds.cross_validation(count, self.folds, self.seed, classes, self.repeats or 1)
        if self.kind == "percentage":
            return [weka_folds.percentage_split(count, self.percent, self.seed, self.preserve_order)]
        return [weka_folds.paper_split(count, self.seed, self.preserve_order)]


def supplied_test(
    train: Dataset, test: Dataset, target: int, groups: pd.Series | None = None, *, unlabelled: bool = False
) -> Problem:
    """Fit on `train` and test on `test`, which has the same header. With `unlabelled` it needs no targets."""
    _check_test_file(test, target, unlabelled)
    if train.is_sparse:
        values = sparse.vstack([train.values, sparse.csr_array(test.values)], format="csr")
    else:
        values = np.vstack([train.values, test.dense()])
    data = replace(train, values=values, weights=np.concatenate([train.weights, test.weights]))
    fold = Fold(np.arange(len(train)), np.arange(len(train), len(data)))
    description = f"test file {test.source} ({_sizes(fold)})"
    return _checked(
        Problem(data, target, (fold,), description, False, len(train), _codes(groups), shows_confidence=True),
        unlabelled=True,
    )


def first_rows_train(data: Dataset, target: int, count: int) -> Problem:
    fold = Fold(np.arange(count), np.arange(count, len(data)))
    return _checked(Problem(data, target, (fold,), f"order preserved ({_sizes(fold)})"))


def without_training(test: Dataset, target: int, *, unlabelled: bool = False) -> Problem:
    """For a model that is fitted already. Its training rows are unknown, so relative errors are too."""
    _check_test_file(test, target, unlabelled)
    fold = Fold(np.arange(0), np.arange(len(test)))
    return Problem(test, target, (fold,), f"a saved model on {len(test):,} test rows", shows_confidence=True)


def _check_test_file(test: Dataset, target: int, unlabelled: bool) -> None:
    encode(test, test.names, ())
    if not (unlabelled or _usable(test, target).any()):
        raise DataError("no test row has a known target; use -p 0 or wekaplugin predict", test.source)


def _checked(problem: Problem, *, unlabelled: bool = False) -> Problem:
    """Raise now whatever would otherwise end a fit halfway through the work."""
    data, target = problem.data, problem.data.attributes[problem.target]
    encode(data, data.names, ())
    usable = _usable(data, problem.target)
    unusable = np.count_nonzero(~usable)
    if target.kind == "string":
        fault = f"the target {target.name!r} is a string attribute; choose another with -c, or use -nominal"
    elif len(data.attributes) == 1:
        fault = f"there is no numeric or nominal attribute to predict {target.name!r} from"
    elif not usable.any():
        fault = f"no row has a known value of the target {target.name!r} and a weight above zero"
    elif any(len(fold.train) - unusable < 2 and usable[fold.train].sum() < 2 for fold in problem.folds):
        fault = f"too few rows: fewer than 2 with a known target would train under {problem.description}"
    elif not (unlabelled or usable[problem.test_rows].any()):
        fault = f"too few rows: none with a known target would be tested under {problem.description}"
    elif target.is_nominal and np.ptp(problem.targets[usable]) == 0:
        label = target.labels[int(problem.targets[usable][0])]
        fault = f"the target {target.name!r} has one class only, {label!r}; there is nothing to predict"
    else:
        return problem
    raise DataError(fault, data.source)


def _codes(groups: pd.Series | None) -> np.ndarray | None:
    return None if groups is None else pd.factorize(groups)[0]


def _usable(data: Dataset, target: int) -> np.ndarray:
    return ~np.isnan(data.column(target)) & (data.weights > 0)


def _sizes(fold: Fold) -> str:
    return f"{len(fold.train):,} training and {len(fold.test):,} test rows"
