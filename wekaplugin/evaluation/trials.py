"""One fit on one fold, and the scores of a run's fits."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import Fold, Problem
from wekaplugin.evaluation.recipes import Fitted, Recipe
from wekaplugin.evaluation.significance import corrected_paired_test, runs_test


@dataclass(frozen=True, eq=False)
class Trial:
    """A model's predictions for one fold's test rows. `facts` are figures of the model itself."""

    predicted: np.ndarray
    intervals: np.ndarray | None
    seconds: float
    facts: Scores
    note: str
    model: Fitted | None


@dataclass(frozen=True, eq=False)
class Run:
    """One scheme with one seed: the scores of all folds pooled, as WEKA pools them, and of each fold."""

    seed: int | None
    scores: Scores
    folds: list[Scores]
    notes: list[str]

    def to_json(self) -> dict[str, Any]:
        return {"seed": self.seed, **self.scores, "notes": self.notes, "folds": self.folds}


def run_trial(
    problem: Problem,
    scheme: Recipe,
    seed: int | None,
    fold: Fold,
    *,
    slots: int = 1,
    keep_model: bool = False,
) -> Trial:
    scheme.prepare()
    start = time.perf_counter()
    model = scheme.fit(problem.data.take(np.asarray(fold.train)), problem.target, seed, slots)
    predicted, intervals = np.empty(0), None
    if len(fold.test):
        test = problem.data.take(fold.test)
        predicted, intervals = model.predict(test), scheme.intervals(model, test)
    seconds = time.perf_counter() - start
    return Trial(
        predicted, intervals, seconds, scheme.facts(model), model.note, model if keep_model else None
    )


def score_run(problem: Problem, seed: int | None, trials: Sequence[Trial]) -> Run:
    """`trials` are in the order of the problem's folds."""
    pairs = list(zip(problem.folds, trials, strict=True))
    notes = list(dict.fromkeys(trial.note for trial in trials if trial.note))
    return Run(seed, _score(problem, pairs), [_score(problem, [pair]) for pair in pairs], notes)


def _score(problem: Problem, pairs: Sequence[tuple[Fold, Trial]]) -> Scores:
    rows = np.concatenate([fold.test for fold, _ in pairs])
    actual, weights = problem.targets[rows], problem.data.weights[rows]
    predicted = np.concatenate([trial.predicted for _, trial in pairs])
    prior = np.concatenate([problem.prior(fold) for fold, _ in pairs])
    if not all(len(fold.train) for fold, _ in pairs):
        prior = np.full(prior.shape, np.nan)
    measure = metrics.regression_scores if problem.classes is None else metrics.classification_scores
    scores = measure(actual, predicted, weights, prior)
    if intervals := [trial.intervals for _, trial in pairs if trial.intervals is not None]:
        scores |= metrics.interval_scores(actual, np.concatenate(intervals), weights)
    for name in pairs[0][1].facts:
        scores[name] = float(np.mean([trial.facts[name] for _, trial in pairs]))
    return {**scores, "seconds": sum(trial.seconds for _, trial in pairs)}


def mean_scores(runs: Sequence[Run]) -> Scores:
    return {name: float(np.mean([run.scores[name] for run in runs])) for name in runs[0].scores}


def compare(runs: Sequence[Run], others: Sequence[Run], measure: str, test_to_train: float) -> float:
    """The one-sided p value for `runs` being better than `others`: over folds if there are several."""
    sign = -1 if measure in metrics.HIGHER_IS_BETTER else 1
    first, second = (
        sign * np.array([[fold[measure] for fold in run.folds] for run in side]) for side in (runs, others)
    )
    if first.shape[1] > 1:
        return corrected_paired_test(first.mean(axis=0), second.mean(axis=0), test_to_train)
    return runs_test(first[:, 0], second[:, 0])
