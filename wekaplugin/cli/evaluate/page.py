"""The page of ``wekaplugin evaluate``."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wekaplugin.cli.evaluate.figures import requested_tables
from wekaplugin.estimator.decision import costs_table
from wekaplugin.evaluation.calibration import MOST_CLASSES, classes_to_show
from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.comparison import Evaluation
from wekaplugin.evaluation.configurations import FittedEstimator
from wekaplugin.evaluation.metrics import confusion_matrix
from wekaplugin.explain.sections import Context
from wekaplugin.explain.text import ATTRIBUTES_SHOWN
from wekaplugin.options.measures import HIGHER_IS_BETTER, MEASURES
from wekaplugin.report.model import add_effects
from wekaplugin.report.page import Page
from wekaplugin.report.particulars import add_particulars
from wekaplugin.report.plots import results as result_plots
from wekaplugin.report.plots import style
from wekaplugin.report.plots.fields import field_gallery
from wekaplugin.report.plots.panel import THIRD, Panel
from wekaplugin.report.plots.probabilities import CURVES, ClassCurves
from wekaplugin.text.tables import TextTable, counted


def evaluation_page(evaluation: Evaluation, tables: Sequence[TextTable], origin: str) -> Page:
    """`tables` are those that the command prints, the comparison first. `origin` is how it was fitted."""
    problem, featured = evaluation.problem, short_name(evaluation.featured)
    data, target = problem.data, problem.data.attributes[problem.target]
    rows = problem.first_row_of_tested_file or len(data)
    page = Page(
        f"Predicting {target.name}",
        {
            "Data": Path(data.source).name if data.source else data.relation,
            "Size": f"{counted(rows, 'row')}, {counted(problem.input_count, 'attribute')}",
            "Test mode": problem.description,
            **({"Decision": problem.stakes.description} if problem.stakes.description else {}),
            "Model shown": f"{featured}, {origin}",
        },
    )
    is_tested = not np.isnan(problem.targets[problem.test_rows]).all()
    if is_tested:
        _add_comparison(page, evaluation, tables)
    if evaluation.estimator is not None:
        add_effects(
            page, evaluation.estimator, name=f"{featured}, from {Path(data.source or data.relation).name}"
        )
    if is_tested:
        _add_predictions(page, evaluation)
    if evaluation.estimator is not None:
        add_particulars(page, evaluation.estimator, _context(evaluation))
    if evaluation.model is not None:
        page.section("Model")
        page.folded(f"{featured} as text", evaluation.model.describe())
    return page


def _add_comparison(page: Page, evaluation: Evaluation, tables: Sequence[TextTable]) -> None:
    problem = evaluation.problem
    is_repeated = any(len(result.runs) > 1 for result in evaluation.results.values())
    part = "fold" if len(problem.folds) > 1 else "run" if is_repeated else ""
    marks = f" Each grey mark is one {part}." if part else ""
    page.section(
        "Comparison", f"On rows that each model had not seen.{marks}" if len(problem.folds[0].train) else ""
    )
    if problem.data.attributes[problem.target].kind == "date":
        page.note("The tables give errors in milliseconds, as WEKA does.")
    measures = ["rmse"] if problem.classes is None else ["accuracy", "auc", "log_loss"]
    measures = list(problem.field.measures[:2]) if problem.field else measures
    measures = list(dict.fromkeys([problem.measure, *measures]))[:3]
    panels = [_comparison(evaluation, measure) for measure in measures if part or len(evaluation.results) > 1]
    page.add(*tables[:1], *panels * (len(panels) == 1), marked=short_name(evaluation.featured))
    if len(panels) > 1:
        page.add(*panels)
    for table in requested_tables(evaluation):
        page.add(table, marked=short_name(evaluation.featured))
    if problem.classes is not None and problem.stakes.costs is not None:
        page.folded("The costs", costs_table(problem.stakes.costs, problem.classes))
    for table in tables[1:]:
        page.folded(table.title, TextTable("", table.header, table.rows, table.notes, table.left))


def _comparison(evaluation: Evaluation, measure: str) -> Panel:
    problem, target = evaluation.problem, evaluation.problem.data.attributes[evaluation.problem.target]
    unit, name = style.differences(target)
    meanings = {"rmse": f"RMSE of {name}", "accuracy": "Rows classified correctly (%)"}
    if problem.classes is not None or problem.field:
        unit, meanings["rmse"] = 0.01 if MEASURES[measure].is_percentage else 1, "RMSE of the probabilities"
    scores, parts = {}, {}
    for scheme, result in evaluation.results.items():
        each = result.runs[0].folds if len(problem.folds) > 1 else [run.scores for run in result.runs]
        scores[short_name(scheme)] = result.scores[measure] / unit
        parts[short_name(scheme)] = [found[measure] / unit for found in each if len(each) > 1]
    return result_plots.comparison_panel(
        MEASURES[measure].title,
        scores,
        parts,
        higher_is_better=measure in HIGHER_IS_BETTER,
        featured=short_name(evaluation.featured),
        width=THIRD,
        meaning=meanings.get(measure, MEASURES[measure].title + " (%)" * MEASURES[measure].is_percentage),
    )


def _add_predictions(page: Page, evaluation: Evaluation) -> None:
    problem, target = evaluation.problem, evaluation.problem.data.attributes[evaluation.problem.target]
    actual, weights = problem.targets[problem.test_rows], problem.data.weights[problem.test_rows]
    schemes = sorted(evaluation.results, key=lambda name: name != evaluation.featured)
    predicted = {short_name(name): evaluation.results[name].predicted for name in schemes}
    is_repeated = any(len(result.runs) > 1 for result in evaluation.results.values())
    which = f"{', in one run of each scheme' * is_repeated}{', in the first repeat' * (problem.repeats > 1)}"
    page.section("Predicted against actual", f"The test rows{which}.")
    if problem.field:
        page.add(field_gallery(evaluation.results[evaluation.featured].details, target.name))
        return
    if problem.classes is None:
        page.add(result_plots.prediction_gallery(target, actual, predicted, weights))
        return
    matrix = confusion_matrix(actual, predicted[short_name(evaluation.featured)], weights, problem.stakes)
    page.add(result_plots.confusion_panel(short_name(evaluation.featured), matrix, target))
    shown = classes_to_show(actual, weights, problem.stakes.positive)
    curves = ClassCurves(
        problem.classes, shown, actual, predicted, weights, problem.stakes.decision.threshold
    )
    if len(shown) == 1:
        page.section(
            "ROC curves and calibration", f"For {problem.classes[shown[0]]}, against the rest{which}."
        )
        page.add(*(curves.panel(title, draw, shown[0]) for title, draw in CURVES.items()))
    elif shown:
        is_cut = len(problem.classes) > MOST_CLASSES
        for title, draw in CURVES.items():
            page.section(title, f"The commonest {len(shown)} classes." if is_cut else "")
            page.add(curves.gallery(draw))


def _context(evaluation: Evaluation) -> Context:
    problem, fold = evaluation.problem, evaluation.problem.folds[0]
    rows = np.arange(len(problem.data)) if problem.refit or not len(fold.train) else fold.train
    fitted = (trial.model for run in evaluation.results[evaluation.featured].trials for trial in run)
    others = [m.estimator for m in fitted if isinstance(m, FittedEstimator) and m is not evaluation.model]
    return Context(ATTRIBUTES_SHOWN, problem.data.take(rows), rows + 1, others)
