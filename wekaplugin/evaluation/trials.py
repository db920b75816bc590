"""One fit on one fold, and the scores of a run's fits."""

import math
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.configurations import Configuration, Fitted
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import Fold, Problem
from wekaplugin.evaluation.significance import CONFIDENCE, corrected_margin, corrected_paired_test, runs_test
from wekaplugin.options.measures import HIGHER_IS_BETTER, MEASURES

_RESAMPLES, _MOST_RESAMPLED = 500, 5000
_FURTHER_BOUNDS = {"coverage": (0.0, 1.0)} | dict.fromkeys(["rae", "rrse", "width"], (0.0, math.inf))


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's predictions for one fold's test rows. `facts` are figures of the model itself."""

    predicted: np.ndarray
    intervals: np.ndarray | None
    prior: np.ndarray
    seconds: float
    facts: Scores
    note: str
    model: Fitted | None


@dataclass(frozen=True, eq=False)
class Run:
    """One scheme with one seed: the scores of all folds pooled, as WEKA pools them, and of each fold.

    With repeats, `scores` are the means of theirs, but for the total of the seconds.
    """

    seed: int | None
    scores: Scores
    folds: list[Scores]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"seed": self.seed, **self.scores, "notes": self.notes, "folds": self.folds}


def run_trial(
    problem: Problem,
    scheme: Configuration,
    seed: int | None,
    fold: Fold,
    *,
    slots: int = 1,
    keep_model: bool = False,
) -> Trial:
    if len(fold.test) and not (keep_model and len(problem.folds) == 1):
        scheme = scheme.in_passing()
    scheme.prepare()
    start = time.perf_counter()
    rows = np.asarray(fold.train)
    groups = None if problem.groups is None else problem.groups[rows]
    model = scheme.fit(problem.data.take(rows), problem.target, seed, slots, groups)
    predicted, intervals = np.empty(0), None
    if len(fold.test):
        test = problem.data.take(fold.test)
        predicted, intervals = model.predict(test), scheme.intervals(model, test)
    seconds = time.perf_counter() - start
    kept = model if keep_model else None
    return Trial(predicted, intervals, problem.prior(rows), seconds, scheme.facts(model), model.note, kept)


@dataclass(frozen=True, eq=False)
class Tested:
    """Predictions for some `rows` of a problem. `prior` is that of a model that ignores the attributes."""

    problem: Problem
    rows: np.ndarray
    predicted: np.ndarray
    prior: np.ndarray
    intervals: np.ndarray | None

    @classmethod
    def of(cls, problem: Problem, folds: Sequence[Fold], trials: Sequence[Trial]) -> Self:
        intervals = [trial.intervals for trial in trials if trial.intervals is not None]
        return cls(
            problem,
            np.concatenate([fold.test for fold in folds]),
            np.concatenate([trial.predicted for trial in trials]),
            np.repeat([trial.prior for trial in trials], [len(fold.test) for fold in folds], axis=0),
            np.concatenate(intervals) if intervals else None,
        )

    @property
    def actual(self) -> np.ndarray:
        return self.problem.targets[self.rows]

    @property
    def weights(self) -> np.ndarray:
        return self.problem.data.weights[self.rows]

    def take(self, places: np.ndarray) -> Self:
        intervals = None if self.intervals is None else self.intervals[places]
        return type(self)(
            self.problem, self.rows[places], self.predicted[places], self.prior[places], intervals
        )

    def scores(self) -> Scores:
        rows = self.actual, self.predicted, self.weights, self.prior
        if self.problem.classes is not None:
            return metrics.classification_scores(*rows, self.problem.stakes)
        scores = self.problem.field.scores(self.rows, self.predicted) if self.problem.field else {}
        if self.problem.kind == "survival":
            return scores
        scores |= metrics.regression_scores(*rows)
        if self.intervals is not None:
            scores |= metrics.interval_scores(self.actual, self.intervals, self.weights)
        return scores


def by_repeat(problem: Problem, trials: Sequence[Trial]) -> Iterator[tuple[Sequence[Fold], Sequence[Trial]]]:
    """`trials` are in the order of the problem's folds."""
    size = problem.folds_per_repeat
    return ((problem.folds[k : k + size], trials[k : k + size]) for k in range(0, len(trials), size))


def score_run(problem: Problem, seed: int | None, trials: Sequence[Trial]) -> Run:
    pooled = mean_of([_score(problem, *repeat) for repeat in by_repeat(problem, trials)])
    folds = [_score(problem, [fold], [trial]) for fold, trial in zip(problem.folds, trials, strict=True)]
    notes = list(dict.fromkeys(trial.note for trial in trials if trial.note))
    return Run(seed, pooled | {"seconds": sum(trial.seconds for trial in trials)}, folds, notes)


def _score(problem: Problem, folds: Sequence[Fold], trials: Sequence[Trial]) -> Scores:
    facts = mean_of([trial.facts for trial in trials])
    return Tested.of(problem, folds, trials).scores() | facts | {"seconds": sum(t.seconds for t in trials)}


def mean_of(scores: Sequence[Scores]) -> Scores:
    return {name: float(np.mean([each.get(name, math.nan) for each in scores])) for name in scores[0]}


def mean_scores(runs: Sequence[Run]) -> Scores:
    return mean_of([run.scores for run in runs])


def bootstrap_intervals(tested: Tested) -> dict[str, tuple[float, float]]:
    """Around each figure of one test, from its rows drawn again. Of many rows it draws fewer, and scales."""
    tested = tested.take(np.flatnonzero(~np.isnan(tested.actual) & (tested.weights > 0)))
    count, random = len(tested.rows), np.random.default_rng(0)
    size, whole = min(count, _MOST_RESAMPLED), tested.scores()
    draws = [tested.take(random.integers(count, size=size)).scores() for _ in range(_RESAMPLES * (count > 1))]
    found = {}
    for name in (name for name in whole if name in MEASURES or name in _FURTHER_BOUNDS):
        own = np.array([each[name] for each in draws if not math.isnan(each[name])])
        ends = (
            np.quantile(own, [(1 - CONFIDENCE) / 2, (1 + CONFIDENCE) / 2]) if len(own) else np.full(2, np.nan)
        )
        low, high = (whole[name] + (ends - whole[name]) * math.sqrt(size / max(count, 1))).tolist()
        found[name] = low, high
    return found


def confidence_intervals(runs: Sequence[Run], problem: Problem) -> dict[str, tuple[float, float]]:
    """Around each figure of a cross-validation, from how it varies over the folds."""
    bounds = {name: measure.bounds for name, measure in MEASURES.items()} | _FURTHER_BOUNDS
    if (costs := problem.stakes.costs) is not None:
        bounds["average_cost"] = costs.min(), costs.max()
    intervals, test_to_train = {}, problem.test_to_train
    for name, figure in mean_scores(runs).items():
        if name in bounds:
            by_fold = np.mean([[fold[name] for fold in run.folds] for run in runs], axis=0)
            margin = corrected_margin(by_fold, test_to_train)
            low, high = np.clip([figure - margin, figure + margin], *bounds[name]).tolist()
            intervals[name] = low, high
    return intervals


def compare(runs: Sequence[Run], others: Sequence[Run], measure: str, test_to_train: float) -> float:
    """The one-sided p value for `runs` being better than `others`: over folds if there are several."""
    sign = -1 if measure in HIGHER_IS_BETTER else 1
    first, second = (
        sign * np.array([[fold[measure] for fold in run.folds] for run in side]) for side in (runs, others)
    )
    if first.shape[1] > 1:
        return corrected_paired_test(first.mean(axis=0), second.mean(axis=0), test_to_train)
    return runs_test(first[:, 0], second[:, 0])
