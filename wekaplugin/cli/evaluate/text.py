"""What ``wekaplugin evaluate`` prints."""

import math

import numpy as np
import pandas as pd

from wekaplugin.cli.evaluate.figures import fixed, format_of, main_measures, measure_columns, requested_tables
from wekaplugin.cli.evaluate.weka_text import confusion_text, detection_text, predictions_text, summary_text
from wekaplugin.cli.shared.outputs import dataset_name
from wekaplugin.data.dataset import Dataset
from wekaplugin.estimator.decision import costs_table
from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.comparison import Evaluation
from wekaplugin.evaluation.configurations import COVERAGE
from wekaplugin.evaluation.paper.line import table2_line
from wekaplugin.options.measures import HIGHER_IS_BETTER, MEASURES
from wekaplugin.text.tables import TextTable, counted

SIGNIFICANCE = 0.05


def evaluation_text(evaluation: Evaluation, *, paper: bool, prediction_columns: Dataset | None) -> str:
    """Predictions, if they are asked for, take the place of the model, as they do in WEKA."""
    result = evaluation.results[evaluation.featured]
    run = result.runs[result.shown_run]
    name = short_name(evaluation.featured)
    which = "the run with the best training fitness" if "training_rmse" in run.scores else "the first run"
    title = f"{name}, {which} (seed {run.seed})" if len(result.runs) > 1 else name
    tables = [*evaluation_tables(evaluation, paper=paper), *requested_tables(evaluation)]
    blocks = [_heading(evaluation), *(table.text() for table in tables)]
    problem, stakes = evaluation.problem, evaluation.problem.stakes
    mean, first = (", the mean of the repeats", ", the first repeat") if problem.repeats > 1 else ("", "")
    blocks += (
        [f"=== Summary: {title}{mean} ===", summary_text(run.scores)] if problem.kind != "survival" else []
    )
    if problem.classes is not None:
        if stakes.positive is not None:
            blocks.append(detection_text(run.scores, problem.classes[stakes.positive]))
        if stakes.costs is not None:
            blocks += ["=== Evaluation Cost Matrix ===", costs_table(stakes.costs, problem.classes)]
        matrix = evaluation.confusion_matrix(evaluation.featured)
        blocks += ["=== Confusion Matrix ===", confusion_text(matrix, problem.classes)]
    if prediction_columns is not None:
        predictions = predictions_text(
            problem,
            result.predicted[:, 0] if problem.kind == "survival" else result.predicted,
            prediction_columns,
        )
        blocks += [f"=== Predictions: {title}{first} ===", predictions]
    elif evaluation.model is not None:
        model = evaluation.model.describe().strip("\n")
        blocks += [f"=== Model: {name}, {model_origin(evaluation)} ===", model]
    return "\n\n".join(blocks)


def evaluation_tables(evaluation: Evaluation, *, paper: bool) -> list[TextTable]:
    tables = [_comparison(evaluation)]
    if paper and evaluation.problem.kind == "numeric":
        data = evaluation.problem.data
        tables.append(
            table2_line(evaluation, dataset_name(data.source or data.relation), format_of(evaluation, "rmse"))
        )
    if any(len(result.runs) > 1 for result in evaluation.results.values()):
        tables.append(_runs(evaluation))
    return tables


def model_origin(evaluation: Evaluation) -> str:
    problem, result = evaluation.problem, evaluation.results[evaluation.featured]
    if problem.refit:
        return f"refitted on all {len(problem.data):,} rows"
    if not len(problem.folds[0].train):
        return "as saved"
    seed = f" with seed {result.runs[result.shown_run].seed}" if len(result.runs) > 1 else ""
    return f"fitted on the {len(problem.folds[0].train):,} training rows{seed}"


def _heading(evaluation: Evaluation) -> str:
    problem = evaluation.problem
    data, target = problem.data, problem.data.attributes[problem.target]
    kind = target.kind if problem.classes is None else f"{len(problem.classes):,} classes"
    kind = "a time to an event" if problem.kind == "survival" else kind
    kind += "; errors in milliseconds" if target.kind == "date" else ""
    rows = problem.first_row_of_tested_file or len(data)
    sizes = f"{counted(rows, 'row')}, {counted(problem.input_count, 'attribute')}"
    return (
        f"Data:       {data.source or data.relation} ({sizes}{', weighted' if data.is_weighted else ''})\n"
        f"Target:     {target.name} ({kind})\n"
        f"Test mode:  {problem.description}"
    ) + (f"\nDecision:   {decision}" if (decision := problem.stakes.description) else "")


def _comparison(evaluation: Evaluation) -> TextTable:
    scores = {name: result.scores for name, result in evaluation.results.items()}
    problem = evaluation.problem
    columns = measure_columns(evaluation, main_measures(problem))
    if problem.classes is not None:
        columns["Attributes"] = "attributes_used", fixed(".1f" if len(problem.folds) > 1 else ".0f")
        everything = len(evaluation.problem.data.attributes) - 1
        for name, row in scores.items():
            uses_all = evaluation.results[name].scheme.entry.uses_every_attribute
            row.setdefault("attributes_used", everything if uses_all else math.nan)
    columns["Seconds"] = ("seconds", fixed(".1f"))
    header = ["Scheme", *columns]
    rows = [
        [short_name(name), *(show(row[key]) for key, show in columns.values())]
        for name, row in scores.items()
    ]
    notes, left = _notes(evaluation), [0]
    if len(evaluation.problem.folds) > 1 and len(scores) > 1:
        left.append(len(header))
        header.append(f"Against {short_name(evaluation.featured)}")
        rows = [[*row, _verdict(evaluation, name)] for row, name in zip(rows, scores, strict=True)]
        measure = MEASURES[problem.measure].noun
        test = f"Differences in {measure} are judged by a corrected paired t-test, at p < {SIGNIFICANCE}."
        is_tested = any(row[-1] for row in rows)
        notes.insert(0, test if is_tested else f"Too few folds have a figure for a test of {measure}.")
    return TextTable("", header, rows, notes + _featured_note(evaluation), left)


def _featured_note(evaluation: Evaluation) -> list[str]:
    measure = evaluation.problem.measure
    scores = pd.Series({name: result.scores[measure] for name, result in evaluation.results.items()}).dropna()
    if len(scores) < 2:
        return []
    best, featured = scores.idxmax() if measure in HIGHER_IS_BETTER else scores.idxmin(), evaluation.featured
    merit = f"has the best {MEASURES[measure].noun}"
    start = f"{short_name(featured)} is featured, so its model is the one shown and saved"
    if scores.get(featured) == scores[best]:
        return [f"{start}. It {merit}."]
    return [f"{start}. {short_name(best)} {merit}; -feature chooses."]


def _verdict(evaluation: Evaluation, name: str) -> str:
    p_value = evaluation.p_value(name)
    if math.isnan(p_value):
        return ""
    verdict = "better" if evaluation.p_better(name, evaluation.featured) < 0.5 else "worse"
    stated = "p < 0.001" if p_value < 0.001 else f"p = {p_value:.3f}"
    return f"{verdict if p_value < SIGNIFICANCE else 'no clear difference'} ({stated})"


def _notes(evaluation: Evaluation) -> list[str]:
    notes = []
    for name, result in evaluation.results.items():
        scores, parts = result.scores, []
        if len(result.runs) > 1:
            parts.append(f"the mean of {len(result.runs)} runs")
        if not math.isnan(scores.get("coverage", math.nan)):
            width = format_of(evaluation, "rmse")(scores["width"])
            parts.append(
                f"{COVERAGE:.0%} intervals cover {scores['coverage']:.1%} of test rows; mean width {width}"
            )
        note = result.trials[0][0].note
        parts += filter(
            None, [note if len(evaluation.problem.folds) == 1 else result.scheme.common_note(note)]
        )
        if parts:
            notes.append(f"{short_name(name)}: {'; '.join(parts)}.")
    return notes


def _runs(evaluation: Evaluation) -> TextTable:
    repeated = {name: result.runs for name, result in evaluation.results.items() if len(result.runs) > 1}
    measure = evaluation.problem.measure
    show = format_of(evaluation, measure)
    figures = np.array([[run.scores[measure] for run in runs] for runs in repeated.values()])
    seeds = [str(run.seed) for run in next(iter(repeated.values()))]
    rows = [[seed, *map(show, row)] for seed, row in zip(seeds, figures.T, strict=True)]
    title = f"Runs: test {MEASURES[measure].noun}"
    return TextTable(title, ["Seed", *repeated], rows, left=())
