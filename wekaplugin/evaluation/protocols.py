"""Which rows train and which test. The rows and their order are WEKA's."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np
from scipy import sparse

from wekaplugin.data import folds as weka_folds
from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataError
from wekaplugin.estimator.inputs import encode
from wekaplugin.evaluation.metrics import prior_prediction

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

    `refit` says that the model worth keeping needs a fit of its own, on all rows.
    """

    data: Dataset
    target: int
    folds: tuple[Fold, ...]
    description: str
    refit: bool = False
    first_row_of_tested_file: int = 0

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
        """The test rows of all folds, in the order in which predictions are kept."""
        return np.concatenate([fold.test for fold in self.folds])

    @property
    def test_to_train(self) -> float:
        return len(self.test_rows) / max(1, sum(len(fold.train) for fold in self.folds))

    def prior(self, fold: Fold) -> np.ndarray:
        """The prediction, for each of a fold's test rows, of a model that ignores the attributes."""
        count = None if self.classes is None else len(self.classes)
        train = np.asarray(fold.train)
        prior = prior_prediction(self.targets[train], self.data.weights[train], count)
        return np.broadcast_to(prior, (len(fold.test), *prior.shape))


@dataclass(frozen=True)
class Protocol:
    """`folds` serves cross-validation, and `percent` a percentage split."""

    kind: Literal["cross-validation", "percentage", "paper"] = "cross-validation"
    seed: int = 1
    folds: int = 10
    percent: float = 66
    preserve_order: bool = False

    @property
    def description(self) -> str:
        if self.kind == "cross-validation":
            return f"{self.folds}-fold cross-validation, seed {self.seed}"
        name = f"{self.percent:g}% split" if self.kind == "percentage" else "the paper's split"
        return f"{name}, {'order preserved' if self.preserve_order else f'seed {self.seed}'}"

    def problem(self, data: Dataset, target: int) -> Problem:
        try:
            problem = self._split(data, target)
        except DataError as error:
            raise DataError(error.cause, data.source) from None
        return _checked(problem)

    def _split(self, data: Dataset, target: int) -> Problem:
        if self.kind == "cross-validation":
            classes = data.column(target) if data.attributes[target].is_nominal else None
            folds = weka_folds.cross_validation(len(data), self.folds, self.seed, classes)
            description = self.description if classes is None else f"stratified {self.description}"
            return Problem(data, target, tuple(Fold(*fold) for fold in folds), description, refit=True)
        if self.kind == "percentage":
            fold = Fold(*weka_folds.percentage_split(len(data), self.percent, self.seed, self.preserve_order))
        else:
            fold = Fold(*weka_folds.paper_split(len(data), self.seed, self.preserve_order))
        return Problem(
            data, target, (fold,), f"{self.description} ({_sizes(fold)})", self.kind == "percentage"
        )


def supplied_test(train: Dataset, test: Dataset, target: int, *, unlabelled: bool = False) -> Problem:
    """Fit on `train` and test on `test`, which has the same header. With `unlabelled` it needs no targets."""
    _check_test_file(test, target, unlabelled)
    if train.is_sparse:
        values = sparse.vstack([train.values, sparse.csr_array(test.values)], format="csr")
    else:
        values = np.vstack([train.values, test.dense()])
    data = replace(train, values=values, weights=np.concatenate([train.weights, test.weights]))
    fold = Fold(np.arange(len(train)), np.arange(len(train), len(data)))
    description = f"test file {test.source} ({_sizes(fold)})"
    return _checked(Problem(data, target, (fold,), description, False, len(train)), unlabelled=True)


def first_rows_train(data: Dataset, target: int, count: int) -> Problem:
    fold = Fold(np.arange(count), np.arange(count, len(data)))
    return _checked(Problem(data, target, (fold,), f"order preserved ({_sizes(fold)})"))


def without_training(test: Dataset, target: int, *, unlabelled: bool = False) -> Problem:
    """For a model that is fitted already. Its training rows are unknown, so relative errors are too."""
    _check_test_file(test, target, unlabelled)
    fold = Fold(np.arange(0), np.arange(len(test)))
    return Problem(test, target, (fold,), f"a saved model on {len(test):,} test rows")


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
    elif all(a.kind == "string" for j, a in enumerate(data.attributes) if j != problem.target):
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


def _usable(data: Dataset, target: int) -> np.ndarray:
    return ~np.isnan(data.column(target)) & (data.weights > 0)


def _sizes(fold: Fold) -> str:
    return f"{len(fold.train):,} training and {len(fold.test):,} test rows"
