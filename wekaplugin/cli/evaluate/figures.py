"""The measures that ``wekaplugin evaluate`` shows, and its tables beyond the comparison."""

import math
from collections.abc import Callable, Mapping, Sequence

import numpy as np
import pandas as pd

from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.comparison import Evaluation
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.significance import CONFIDENCE
from wekaplugin.evaluation.subgroups import subgroup_scores
from wekaplugin.options.measures import MEASURES
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import NO_FIGURE, TextTable, figure, number_format

Show = Callable[[float], str]

_DETECTION = ("sensitivity", "specificity", "ppv", "npv")
_SUBGROUPS_SHOWN = 50


def main_measures(problem: Problem) -> list[str]:
    usual = ["rmse", "mae", "correlation"] if problem.classes is None else ["accuracy", "auc", "log_loss"]
    usual = list(problem.field.measures) if problem.field else usual
    costs = [] if problem.stakes.costs is None else ["average_cost"]
    return list(dict.fromkeys([*usual, *costs, problem.measure]))


def format_of(evaluation: Evaluation, measure: str) -> Show:
    if measure in ("average_cost", "deviance"):
        return number_format(
            (result.scores[measure] for result in evaluation.results.values()),
            4 if measure == "deviance" else 3,
        )
    if measure in ("rmse", "mae") and evaluation.problem.classes is None:
        return number_format(result.scores["rmse"] for result in evaluation.results.values())
    return fixed(".2%" if MEASURES[measure].is_percentage else ".3f" if measure == "correlation" else ".4f")


def fixed(pattern: str) -> Show:
    return lambda value: figure(value, pattern)


def requested_tables(evaluation: Evaluation) -> list[TextTable]:
    """Those of -repeats or a test file, of -positive, of the field and of -by."""
    problem, tables = evaluation.problem, []
    if problem.shows_confidence:
        tables.append(_confidence(evaluation, main_measures(problem)))
    if (positive := problem.stakes.positive) is not None and problem.classes is not None:
        tables.append(_detection(evaluation, positive, problem.classes[positive]))
        if problem.shows_confidence:
            tables.append(_confidence(evaluation, [*_DETECTION, "brier"], f": {problem.classes[positive]}"))
    return tables + _of_the_field(evaluation) + [_subgroups(evaluation, column) for column in evaluation.by]


def _of_the_field(evaluation: Evaluation) -> list[TextTable]:
    details, name, share = (
        evaluation.results[evaluation.featured].details,
        short_name(evaluation.featured),
        fixed(".1%"),
    )
    if (lift := details.get("lift_groups")) is not None:
        show, mass = number_format(lift["expected"], 3), number_format(lift["exposure"], 1)
        rows = [[str(k), mass(size), *map(show, rates)] for k, size, *rates in lift.itertuples(index=False)]
        return [
            TextTable(
                f"{name}, by its predicted rate", ["Group", "Exposure", "Expected", "Actual"], rows, left=()
            )
        ]
    if not details:
        return []
    rows = [
        [short_name(scheme), f"{x.horizon:.15g}", share(x.expected), share(x.observed), f"{x.brier:.4f}"]
        for scheme, result in evaluation.results.items()
        for x in result.details["calibration"].itertuples()
    ]
    horizons, groups = details["calibration"]["horizon"], []
    for group, curve in details["risk_groups"].groupby("group"):
        risks = 1 - curve.set_index("time")["survival"].reindex(horizons)
        groups.append([str(group), f"{curve['rows'].iloc[0]:,}", *map(share, risks)])
    header = ["Group", "Rows", *(f"Risk by {each:.15g}" for each in horizons)]
    return [
        TextTable("Calibration", ["Scheme", "Horizon", "Expected", "Observed", "Brier score"], rows),
        TextTable(f"Kaplan-Meier risks, by the total of {name}", header, groups, left=()),
    ]


def _confidence(evaluation: Evaluation, measures: Sequence[str], subject: str = "") -> TextTable:
    def span(measure: str, ends: tuple[float, float]) -> str:
        return NO_FIGURE if math.isnan(ends[0]) else " to ".join(map(format_of(evaluation, measure), ends))

    rows = [
        [short_name(name), *(span(measure, result.confidence[measure]) for measure in measures)]
        for name, result in evaluation.results.items()
    ]
    has_gaps = any(NO_FIGURE in row for row in rows)
    notes = ["A figure has none if all folds agree on it, or fewer than two have it."] * has_gaps
    notes = notes if len(evaluation.problem.folds) > 1 else ["By the bootstrap, over the test rows."]
    header = ["Scheme", *(MEASURES[measure].title for measure in measures)]
    return TextTable(f"{CONFIDENCE:.0%} confidence intervals{subject}", header, rows, notes)


def _detection(evaluation: Evaluation, positive: int, label: str) -> TextTable:
    columns = measure_columns(evaluation, [*_DETECTION, "brier"])
    columns |= {"Slope": ("slope", fixed("z.2f")), "Intercept": ("intercept", fixed("z.2f"))}
    scores = {
        short_name(name): result.calibration.get(positive, {}) | result.scores
        for name, result in evaluation.results.items()
    }
    note = (
        "Probabilities that can be taken at their word have a calibration slope of 1 and an intercept of 0."
    )
    return _table(f"Positive class: {label}", "Scheme", columns, scores, [note])


def _subgroups(evaluation: Evaluation, column: pd.Series) -> TextTable:
    problem, result = evaluation.problem, evaluation.results[evaluation.featured]
    scores = subgroup_scores(result.tested(), column)
    largest = set(sorted(scores, key=lambda name: -scores[name]["rows"])[:_SUBGROUPS_SHOWN])
    notes = [f"The largest {len(largest)} of {len(scores):,}; -json has all."] * (len(largest) < len(scores))
    columns = {"Rows": ("rows", fixed(",.0f"))}
    if problem.data.is_weighted:
        columns["Weight"] = "instances", number_format(each["instances"] for each in scores.values())
    is_detecting = problem.stakes.positive is not None
    columns |= measure_columns(evaluation, [*main_measures(problem), *_DETECTION[:2] * is_detecting])
    if "coverage" in result.scores:
        columns["Covered"] = "coverage", fixed(".1%")
    if problem.kind == "numeric":
        target, mean = problem.data.attributes[problem.target], format_of(evaluation, "rmse")
        if target.kind == "date":
            mean = lambda value: format_cells(target, np.array([value]))[0]  # noqa: E731
        columns |= {"Mean actual": ("mean_actual", mean), "Mean predicted": ("mean_predicted", mean)}
    elif is_detecting:
        columns |= {"Positive": ("mean_actual", fixed(".1%")), "Expected": ("mean_predicted", fixed(".1%"))}
        notes.append("Positive is the class's share of the rows, and Expected its mean probability.")
    shown = {name: each for name, each in scores.items() if name in largest}
    return _table(
        f"{short_name(evaluation.featured)} by {column.name}", str(column.name), columns, shown, notes
    )


def measure_columns(evaluation: Evaluation, measures: Sequence[str]) -> dict[str, tuple[str, Show]]:
    return {MEASURES[measure].title: (measure, format_of(evaluation, measure)) for measure in measures}


def _table(
    title: str,
    corner: str,
    columns: Mapping[str, tuple[str, Show]],
    scores: Mapping[str, Scores],
    notes: Sequence[str],
) -> TextTable:
    rows = [
        [name, *(show(each.get(key, math.nan)) for key, show in columns.values())]
        for name, each in scores.items()
    ]
    return TextTable(title, [corner, *columns], rows, notes)
