"""An experiment as files: CSV for spreadsheets, Markdown, LaTeX, and ARFF for WEKA's Experimenter."""

import csv
import io
import math
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from wekaplugin import __version__
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.writing import spreadsheet_text, write_arff
from wekaplugin.evaluation.catalogue import short_name
from wekaplugin.evaluation.experiment.running import Experiment
from wekaplugin.evaluation.experiment.standings import standings
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.files import write_text
from wekaplugin.text.tables import TextTable

ENDINGS = (".md", ".tex", ".csv", "-ranks.csv", "-runs.csv", ".arff")
"""What follows the stem in the names of the files."""

_KEYS = ("Key_Dataset", "Key_Run", "Key_Fold", "Key_Scheme", "Key_Scheme_options", "Key_Scheme_version_ID")
_SIZES = ("Number_of_training_instances", "Number_of_testing_instances")
_WEKA_MEASURES = {
    "Percent_correct": ("accuracy", 100),
    "Kappa_statistic": ("kappa", 1),
    "Weighted_avg_area_under_ROC": ("auc", 1),
    "True_positive_rate": ("sensitivity", 1),
    "True_negative_rate": ("specificity", 1),
    "IR_precision": ("ppv", 1),
    "Avg_cost": ("average_cost", 1),
    "Log_loss": ("log_loss", 1),
    "Root_mean_squared_error": ("rmse", 1),
    "Mean_absolute_error": ("mae", 1),
    "Relative_absolute_error": ("rae", 100),
    "Root_relative_squared_error": ("rrse", 100),
    "Correlation_coefficient": ("correlation", 1),
    "Elapsed_Time": ("seconds", 1),
}


def write_tables(tables: Sequence[TextTable], stem: Path) -> list[Path]:
    texts = {".md": [table.markdown() for table in tables], ".tex": [table.latex() for table in tables]}
    for suffix, parts in texts.items():
        write_text(f"{stem}{suffix}", "\n\n".join(parts) + "\n")
    return [Path(f"{stem}{suffix}") for suffix in texts]


def write_figures(experiment: Experiment, stem: Path) -> list[Path]:
    """Every figure at full precision: by data set and scheme, over all data sets, and by run."""
    by_measure = standings(experiment)
    sheets = {
        Path(f"{stem}.csv"): [
            {"dataset": name, "scheme": scheme, "measure": s.measure, **asdict(found), "baseline": s.baseline}
            for s in by_measure
            for name, row in s.figures.items()
            for scheme, found in row.items()
        ],
        Path(f"{stem}-ranks.csv"): [
            {"scheme": scheme, "measure": s.measure, "datasets": len(s.complete), **asdict(record)}
            for s in by_measure
            for scheme, record in s.records.items()
        ],
        Path(f"{stem}-runs.csv"): [
            {"dataset": name, "scheme": scheme, "seed": run.seed, **run.scores}
            for name, row in experiment.runs.items()
            for scheme, runs in row.items()
            for run in runs
        ],
    }
    for path, records in sheets.items():
        write_text(path, _csv_text(records))
    write_arff(experimenter_results(experiment), f"{stem}.arff")
    return [*sheets, Path(f"{stem}.arff")]


def experimenter_results(experiment: Experiment) -> Dataset:
    """A row for each data set, scheme, run and fold, under the names that the Analyse tab looks for.

    Its tests pair rows and count each as evidence. So a fold has one row, with the mean of its runs, and a
    repeat is its run. On a single split, the one run of a scheme with no seed stands beside each run of the
    others.
    """
    keys, figures = [], []
    for name, row in experiment.runs.items():
        folds, per_repeat = experiment.problems[name].folds, experiment.problems[name].folds_per_repeat
        for scheme, runs in row.items():
            title, _, options = short_name(scheme).partition(" ")
            measures = np.array([[_weka_measures(scores) for scores in run.folds] for run in runs])
            if len(folds) > 1:
                measures = measures.mean(axis=0, keepdims=True)
            elif len(runs) == 1:
                measures = measures.repeat(max(map(len, row.values())), axis=0)
            for run, fold in np.ndindex(measures.shape[:2]):
                repeat, place = divmod(fold, per_repeat)
                keys.append((name, str(run + repeat + 1), str(place + 1), title, options, __version__))
                figures.append([len(folds[fold].train), len(folds[fold].test), *measures[run, fold]])
    attributes, columns = [], []
    for key, texts in zip(_KEYS, zip(*keys, strict=True), strict=True):
        codes = {text: code for code, text in enumerate(dict.fromkeys(texts))}
        attributes.append(Attribute(key, "nominal", tuple(codes)))
        columns.append(np.array([codes[text] for text in texts], dtype=np.float64))
    for measure, column in zip([*_SIZES, *_WEKA_MEASURES], np.array(figures).T, strict=True):
        if not np.isnan(column).all():
            attributes.append(Attribute(measure))
            columns.append(column)
    return Dataset(tuple(attributes), np.column_stack(columns), np.ones(len(keys)), "InstanceResultListener")


def _weka_measures(scores: Scores) -> list[float]:
    return [scores.get(ours, math.nan) * scale for ours, scale in _WEKA_MEASURES.values()]


def _csv_text(records: Sequence[dict[str, Any]]) -> str:
    names = list(dict.fromkeys(name for record in records for name in record))
    rows: Iterable[Iterable[Any]] = (map(_csv_cell, map(record.get, names)) for record in records)
    text = io.StringIO()
    csv.writer(text).writerows([names, *rows])
    return text.getvalue()


def _csv_cell(value: Any) -> Any:
    if isinstance(value, str):
        return spreadsheet_text(value)
    return None if isinstance(value, float) and math.isnan(value) else value
