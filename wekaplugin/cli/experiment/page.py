"""The page of ``wekaplugin experiment``."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.experiment.running import Experiment
from wekaplugin.evaluation.experiment.standings import Standings, standings
from wekaplugin.options.measures import HIGHER_IS_BETTER, MEASURES
from wekaplugin.report.page import Page
from wekaplugin.report.plots.panel import Gallery, Panel
from wekaplugin.report.plots.results import comparison_panel, standings_gallery
from wekaplugin.report.plots.style import COLOURS
from wekaplugin.text.tables import TextTable


@dataclass(frozen=True)
class StudySection:
    """One of the paper's tables or, with no name, the user's own experiment."""

    name: str
    tables: Sequence[TextTable]
    experiment: Experiment | None
    figures: Sequence[Gallery] = ()


def experiment_page(studies: Sequence[StudySection], test_mode: str) -> Page:
    experiments = [study.experiment for study in studies if study.experiment is not None]
    datasets = {name for each in experiments for name, runs in each.runs.items() if runs}
    schemes = {scheme for each in experiments for runs in each.runs.values() for scheme in runs}
    counts = {"Data sets": f"{len(datasets):,}", "Schemes": f"{len(schemes):,}"} if experiments else {}
    page = Page("Experiment", counts | ({"Test mode": test_mode} if test_mode else {}))
    for study in studies:
        _add_study(page, study)
    if failures := dict.fromkeys(str(failure) for each in experiments for failure in each.failures):
        page.section("Failures")
        for failure in failures:
            page.note(failure)
    return page


def _add_study(page: Page, study: StudySection) -> None:
    plots = {} if study.experiment is None else {
        MEASURES[found.measure].title: _plot(found, study.experiment) for found in standings(study.experiment)
    }  # fmt: skip
    if study.name:
        page.section(study.name.capitalize().replace("Table", "Table "))
        page.add(*study.figures, *plots.values())
        page.add(*study.tables)
        return
    for measure, plot in plots.items():
        page.section(measure)
        page.add(plot)
        page.add(*(table for table in study.tables if table.title.startswith(measure)))


def _plot(found: Standings, experiment: Experiment) -> Gallery | Panel:
    measure, is_gain = MEASURES[found.measure].title, found.measure in HIGHER_IS_BETTER
    means = {
        name: {short_name(s): each.mean for s, each in row.items()} for name, row in found.figures.items()
    }
    if len(means) == 1:
        ((name, scores),) = means.items()
        runs = {
            short_name(s): [run.scores[found.measure] for run in each]
            for s, each in experiment.runs[name].items()
        }
        repeated = {scheme: each for scheme, each in runs.items() if len(each) > 1}
        return comparison_panel(f"{measure} on {name}", scores, repeated, higher_is_better=is_gain)
    table, baseline = pd.DataFrame.from_dict(means, orient="index"), short_name(found.baseline)
    are_ratios = not is_gain and len(table.columns) > 1
    meaning = f"{measure} ({'higher' if is_gain else 'lower'} is better)"
    if are_ratios:  # errors come in each data set's own units
        table = table.div(table[baseline], axis=0)
        table = table.where(np.isfinite(table) & (table > 0))
        meaning = f"{measure} divided by {baseline}'s (lower is better)"
    best = table.rank(axis=1, ascending=not is_gain).mean().sort_values(kind="stable").index[: len(COLOURS)]
    title = f"The best {len(best)} schemes by mean rank" if len(best) < len(table.columns) else "By data set"
    shown = table[[name for name in table.columns if name in best]]
    return standings_gallery(title, shown, meaning, are_ratios=are_ratios)
