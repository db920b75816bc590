"""Several schemes on one data set: the work of ``wekaplugin evaluate``."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin import __version__
from wekaplugin.evaluation import catalogue, metrics
from wekaplugin.evaluation.calibration import Forecasts, classes_to_show
from wekaplugin.evaluation.configurations import Configuration, Fitted, FittedEstimator
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import PAPER_BASELINE, Fold, Problem
from wekaplugin.evaluation.running.meter import metered
from wekaplugin.evaluation.running.workers import run_jobs
from wekaplugin.evaluation.significance import two_sided
from wekaplugin.evaluation.subgroups import subgroup_scores
from wekaplugin.evaluation.trials import (
    Run,
    Tested,
    Trial,
    bootstrap_intervals,
    by_repeat,
    compare,
    confidence_intervals,
    mean_of,
    mean_scores,
    run_trial,
    score_run,
)

FORMAT_VERSION = 1
_MODELS_KEPT = 20


@dataclass(frozen=True, eq=False)
class SchemeResult:
    """`trials[run][fold]` holds the predictions, and for the featured scheme the first models too."""

    problem: Problem
    scheme: Configuration
    runs: list[Run]
    trials: list[list[Trial]]

    @property
    def scores(self) -> Scores:
        return mean_scores(self.runs)

    @property
    def shown_run(self) -> int:
        """The run that stands for all: the one with the best training fitness, or else the first."""
        return int(np.argmin([run.scores.get("training_rmse", 0) for run in self.runs]))

    @property
    def predicted(self) -> np.ndarray:
        """The shown run's predictions for the problem's `test_rows`."""
        trials = self.trials[self.shown_run][: self.problem.folds_per_repeat]
        return np.concatenate([trial.predicted for trial in trials])

    def tested(self) -> Iterator[Tested]:
        """Each repeat of each run."""
        for trials in self.trials:
            yield from (Tested.of(self.problem, *repeat) for repeat in by_repeat(self.problem, trials))

    @cached_property
    def confidence(self) -> dict[str, tuple[float, float]]:
        if len(self.problem.folds) > 1:
            return confidence_intervals(self.runs, self.problem)
        return bootstrap_intervals(Tested.of(self.problem, self.problem.folds, self.trials[self.shown_run]))

    @cached_property
    def details(self) -> dict[str, pd.DataFrame]:
        """The tables of the problem's field, for the shown run."""
        field, rows = self.problem.field, self.problem.test_rows
        return (
            field.details(rows, self.predicted)
            if field and not np.isnan(self.problem.targets[rows]).all()
            else {}
        )

    @cached_property
    def calibration(self) -> dict[int, Scores]:
        """For the classes that plots show, each against the rest."""
        rows = self.problem.test_rows
        actual, weights = self.problem.targets[rows], self.problem.data.weights[rows]
        return {
            code: mean_of(
                [Forecasts.of(code, t.actual, t.predicted, t.weights).scores() for t in self.tested()]
            )
            for code in classes_to_show(actual, weights, self.problem.stakes.positive)
        }


@dataclass(frozen=True, eq=False)
class Evaluation:
    """`model` is the `featured` scheme's. It is None if it needed a refit that was not asked for.

    Each of `by` gives a subgroup to every row of the tested file.
    """

    problem: Problem
    results: Mapping[str, SchemeResult]
    featured: str
    model: Fitted | None
    by: Sequence[pd.Series] = ()

    @property
    def estimator(self) -> Any:
        """The model as a scikit-learn estimator, or None if it is WEKA's."""
        return self.model.estimator if isinstance(self.model, FittedEstimator) else None

    def p_better(self, name: str, other: str) -> float:
        """The one-sided p value for one scheme being better than another. NaN if nothing was repeated."""
        runs, others = self.results[name].runs, self.results[other].runs
        return compare(runs, others, self.problem.measure, self.problem.test_to_train)

    def p_value(self, name: str) -> float:
        """Over folds, two-sided against the featured scheme. Over runs, one-sided against NBR."""
        if len(self.problem.folds) > 1:
            return math.nan if name == self.featured else two_sided(self.p_better(name, self.featured))
        is_tested = name != PAPER_BASELINE and PAPER_BASELINE in self.results
        return self.p_better(name, PAPER_BASELINE) if is_tested else math.nan

    def confusion_matrix(self, name: str) -> np.ndarray:
        """Of the shown run: the mean of its repeats."""
        problem, result = self.problem, self.results[name]
        repeats = (Tested.of(problem, *each) for each in by_repeat(problem, result.trials[result.shown_run]))
        matrices = [
            metrics.confusion_matrix(t.actual, t.predicted, t.weights, problem.stakes) for t in repeats
        ]
        return np.mean(matrices, axis=0)

    def to_json(self) -> dict[str, Any]:
        problem = self.problem
        return {
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "relation": problem.data.relation,
            "target": problem.data.names[problem.target],
            **({} if problem.classes is None else {"classes": list(problem.classes)}),
            "protocol": problem.description,
            "featured": self.featured,
            "measure": problem.measure,
            **problem.stakes.to_json(problem.classes or ()),
            "schemes": {name: self._scheme_json(name) for name in self.results},
        }

    def _scheme_json(self, name: str) -> dict[str, Any]:
        result = self.results[name]
        found: dict[str, Any] = {**result.scores, "p_value": self.p_value(name)}
        if self.problem.shows_confidence:
            found["confidence_intervals"] = result.confidence
        if (classes := self.problem.classes) is not None:
            found["confusion_matrix"] = self.confusion_matrix(name).tolist()
            found["calibration"] = {classes[code]: scores for code, scores in result.calibration.items()}
            rows = self.problem.test_rows
            tested = self.problem.targets[rows], result.predicted, self.problem.data.weights[rows]
            found["decision_curve"] = {
                classes[k]: Forecasts.of(k, *tested).decision_curve() for k in result.calibration
            }
        found |= {name: table.to_dict("records") for name, table in result.details.items()}
        if self.by:
            found["subgroups"] = {column.name: subgroup_scores(result.tested(), column) for column in self.by}
        options = result.scheme.reported(self.problem.data.attributes[self.problem.target])
        return found | {"options": options, "runs": [run.to_json() for run in result.runs]}


@dataclass(frozen=True, eq=False)
class _Fit:
    scheme: Configuration
    seed: int | None
    fold: int | None  # None is the refit on all rows
    keep_model: bool
    folds: int

    def caption(self, share: float) -> str:
        if self.fold is None:
            return f"{self.scheme.name}, all rows"
        return self.scheme.name + (f", fold {self.fold + 1:,} of {self.folds:,}" if self.folds > 1 else "")


def evaluate(
    problem: Problem,
    schemes: Sequence[Configuration],
    seeds: Mapping[str, Sequence[int | None]],
    *,
    feature: str | None = None,
    by: Sequence[pd.Series] = (),
    refit: bool = True,
    slots: int = 1,
    backend: str = "threads",
) -> Evaluation:
    """Run each scheme on each fold, once for each of its `seeds`."""
    featured = catalogue.featured(schemes, feature).name
    folds = range(len(problem.folds))
    fits: list[_Fit] = []
    for scheme in sorted(schemes, key=lambda scheme: -scheme.cost):
        is_featured = scheme.name == featured
        if is_featured and refit and problem.refit:
            fits.append(_Fit(scheme, seeds[featured][0], None, True, len(folds)))
        keep_models = is_featured and (len(folds) == 1 or not scheme.in_jvm)
        fits += [
            _Fit(scheme, seed, fold, keep_models and fold < _MODELS_KEPT, len(folds))
            for seed in seeds[scheme.name]
            for fold in folds
        ]
    # One fit of each scheme goes first, the quickest ahead, so that a fault shows before the long work.
    probes = list({fit.scheme.name: fit for fit in reversed(fits)}.values())
    fits = [*probes, *(fit for fit in fits if fit not in probes)]

    trials: dict[tuple[str, int | None, int | None], Trial] = {}
    with (
        metered("Evaluating", {fit: fit.scheme.cost for fit in fits}) as meter,
        closing(run_jobs(_run_fit, problem, fits, slots, backend, meter)) as finished,
    ):
        for fit, trial in finished:
            trials[fit.scheme.name, fit.seed, fit.fold] = trial
            meter.add(fit)

    results = {}
    for scheme in schemes:
        by_seed = {seed: [trials[scheme.name, seed, fold] for fold in folds] for seed in seeds[scheme.name]}
        runs = [score_run(problem, seed, run_trials) for seed, run_trials in by_seed.items()]
        results[scheme.name] = SchemeResult(problem, scheme, runs, list(by_seed.values()))
    if problem.refit:
        model = trials[featured, seeds[featured][0], None].model if refit else None
    else:
        model = results[featured].trials[results[featured].shown_run][0].model
    return Evaluation(problem, results, featured, model, by)


def _run_fit(problem: Problem, fit: _Fit, slots: int) -> Trial:
    everything = Fold(np.arange(len(problem.data)), np.arange(0))
    fold = everything if fit.fold is None else problem.folds[fit.fold]
    return run_trial(problem, fit.scheme, fit.seed, fold, slots=slots, keep_model=fit.keep_model)
