"""How an experiment's schemes compare by one measure: t-tests, wins and mean ranks."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import stats

from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.experiment.running import Experiment
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.significance import CONFIDENCE
from wekaplugin.evaluation.trials import Run, compare, confidence_intervals
from wekaplugin.options.measures import HIGHER_IS_BETTER, MEASURES
from wekaplugin.schemes.registry import references
from wekaplugin.text.tables import NO_FIGURE, TextTable, counted, figure, number_format

_MOST_COLUMNS = 6


@dataclass(frozen=True)
class Figure:
    """A scheme's runs on one data set. `p_value` is one-sided, for its being better than the baseline.

    `low` and `high` are its confidence interval, if one was asked for.
    """

    runs: int
    mean: float
    deviation: float
    best: float
    p_value: float = math.nan
    low: float = math.nan
    high: float = math.nan

    @classmethod
    def of(cls, runs: Sequence[Run], measure: str = "rmse", p_value: float = math.nan) -> "Figure":
        values = np.array([run.scores[measure] for run in runs])
        deviation = (values - values[0]).std(ddof=1) if len(values) > 1 else math.nan  # equal runs give 0
        best = values.max() if measure in HIGHER_IS_BETTER else values.min()
        return cls(len(values), float(values.mean()), float(deviation), float(best), p_value)


@dataclass(frozen=True)
class Record:
    """A scheme over all data sets. `ratio` is the geometric mean of its figure over the baseline's."""

    mean_rank: float
    ratio: float
    wins: int
    wins_at_5_percent: int
    wins_at_1_percent: int


@dataclass(frozen=True)
class Standings:
    """`figures[data set][scheme]`. The `records` count the `complete` data sets: those with every figure."""

    measure: str
    baseline: str
    over_folds: bool
    figures: Mapping[str, Mapping[str, Figure]]
    complete: Sequence[str]
    records: Mapping[str, Record]


def standings(experiment: Experiment) -> list[Standings]:
    """For each measure, over the data sets that are judged by it."""
    found = []
    for measure in MEASURES:
        names = [
            name
            for name, problem in experiment.problems.items()
            if measure in _measures(problem) and experiment.runs[name]
        ]
        if names:
            found.append(_standings(experiment, names, measure))
    return found


def geometric_mean(ratios: Sequence[float] | np.ndarray) -> float:
    """Of the ratios that are positive and finite."""
    logs = [math.log(ratio) for ratio in ratios if 0 < ratio < math.inf]
    return math.exp(sum(logs) / len(logs)) if logs else math.nan


def _measures(problem: Problem) -> list[str]:
    if problem.chosen_measure is not None or problem.classes is None:
        return [problem.measure]
    detection = ["sensitivity", "specificity"] * (problem.stakes.positive is not None)
    return ["accuracy", "auc", "log_loss", *detection, *["average_cost"] * (problem.stakes.costs is not None)]


def _standings(experiment: Experiment, datasets: Sequence[str], measure: str) -> Standings:
    schemes = list(dict.fromkeys(scheme for name in datasets for scheme in experiment.runs[name]))
    baseline = next((s for wanted in references() for s in schemes if s.split()[0] == wanted), schemes[0])
    figures: dict[str, dict[str, Figure]] = {}
    for name in datasets:
        runs, share = experiment.runs[name], experiment.problems[name].test_to_train
        figures[name] = {}
        for scheme in runs:
            tested = scheme != baseline and baseline in runs
            p_value = compare(runs[scheme], runs[baseline], measure, share) if tested else math.nan
            figures[name][scheme] = Figure.of(runs[scheme], measure, p_value)
            if experiment.problems[name].shows_confidence:
                low, high = confidence_intervals(runs[scheme], experiment.problems[name])[measure]
                figures[name][scheme] = replace(figures[name][scheme], low=low, high=high)

    complete = [
        name
        for name, row in figures.items()
        if all(scheme in row and not math.isnan(row[scheme].mean) for scheme in schemes)
    ]
    shape = (len(complete), len(schemes))
    means = np.reshape([[figures[name][s].mean for s in schemes] for name in complete], shape)
    p_values = np.reshape([[figures[name][s].p_value for s in schemes] for name in complete], shape)
    errors = -means if measure in HIGHER_IS_BETTER else means
    ranks, base = stats.rankdata(errors, axis=1), schemes.index(baseline)
    with np.errstate(divide="ignore", invalid="ignore"):
        records = {
            scheme: Record(
                float(ranks[:, j].sum() / np.float64(len(complete))),
                geometric_mean(means[:, j] / means[:, base]),
                int((errors[:, j] < errors[:, base]).sum()),
                int((p_values[:, j] < 0.05).sum()),
                int((p_values[:, j] < 0.01).sum()),
            )
            for j, scheme in enumerate(schemes)
        }
    over_folds = len(experiment.problems[datasets[0]].folds) > 1
    return Standings(measure, baseline, over_folds, figures, complete, records)


def standings_tables(standings: Standings) -> list[TextTable]:
    is_contest = len(standings.records) > 1 and len(standings.complete) > 1
    return [_figures_table(standings), *([_records_table(standings)] if is_contest else [])]


def _figures_table(standings: Standings) -> TextTable:
    schemes, baseline = list(standings.records), short_name(standings.baseline)
    grid = [["Data set", *map(short_name, schemes)]]
    for name, figures in standings.figures.items():
        show = number_format([f.mean for f in figures.values()], 2 if standings.measure == "rmse" else 3)
        grid.append([name])
        for found in map(figures.get, schemes):
            text = show(found.mean) if found else NO_FIGURE
            spread = f" ± {show(found.deviation)}" if found and found.deviation > 0 else ""
            if found and not math.isnan(found.low):
                spread += f" ({show(found.low)} to {show(found.high)})"
            stars = "*" * ((found.p_value < 0.05) + (found.p_value < 0.01)) if found else ""
            grid[-1].append(f"{text}{spread} {stars:<2}")
    grid[0][1:] = [f"{name}   " for name in grid[0][1:]]  # above the figures, not their stars
    if len(schemes) > max(_MOST_COLUMNS, len(standings.figures)):
        grid = [list(row) for row in zip(*grid, strict=True)]
        grid[0] = ["Scheme", *(f"{name}   " for name in grid[0][1:])]

    all_figures = [found for row in standings.figures.values() for found in row.values()]
    runs, varies = max(found.runs for found in all_figures), any(f.deviation > 0 for f in all_figures)
    notes = [f"± is the standard deviation of {runs} runs."] if varies else []
    if any(not math.isnan(found.low) for found in all_figures):
        notes.append(f"In brackets is the {CONFIDENCE:.0%} confidence interval.")
    if any(not math.isnan(found.p_value) for found in all_figures):
        test = "corrected paired t-test over the folds" if standings.over_folds else "t-test over the runs"
        notes.append(f"Better than {baseline} at p < 0.05 (*) or 0.01 (**): one-sided {test}.")
    return TextTable(MEASURES[standings.measure].title, grid[0], grid[1:], notes)


def _records_table(standings: Standings) -> TextTable:
    rows = []
    for scheme, record in sorted(standings.records.items(), key=lambda item: item[1].mean_rank):
        wins = (record.wins, record.wins_at_5_percent, record.wins_at_1_percent)
        counts = [NO_FIGURE] * 3 if scheme == standings.baseline else map(str, wins)
        rows.append([short_name(scheme), f"{record.mean_rank:.2f}", figure(record.ratio, ".3f"), *counts])
    baseline = short_name(standings.baseline)
    return TextTable(
        f"{MEASURES[standings.measure].title} over {counted(len(standings.complete), 'data set')}",
        ["Scheme", "Mean rank", "Ratio", "Wins", "p < 0.05", "p < 0.01"],
        rows,
        [f"Ratio is the geometric mean of the scheme's figure over {baseline}'s. Wins are over {baseline}."],
    )
