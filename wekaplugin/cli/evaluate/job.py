"""The steps of ``wekaplugin evaluate``. Whatever can be checked is checked before the first fit."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wekaplugin import progress
from wekaplugin.cli.evaluate.command import EvaluateRequest
from wekaplugin.cli.evaluate.text import evaluation_tables, evaluation_text, model_origin
from wekaplugin.cli.shared import data_input, notices
from wekaplugin.cli.shared.outputs import check_outputs
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.reading import read_table
from wekaplugin.data.io.source import ReadingPlan
from wekaplugin.data.io.writing import write_arff
from wekaplugin.data.schema.alignment import merge_labels
from wekaplugin.data.schema.columns import parse_columns
from wekaplugin.errors import DataError, OptionError
from wekaplugin.evaluation import catalogue, protocols
from wekaplugin.evaluation.comparison import Evaluation, evaluate
from wekaplugin.evaluation.configurations import Configuration
from wekaplugin.evaluation.experiment.store import make_folder
from wekaplugin.evaluation.fields.choosing import with_field
from wekaplugin.evaluation.fields.survival import Survival
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.files import write_text
from wekaplugin.options.common import BACKEND
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.saving import load_model, save_model
from wekaplugin.text.plain_json import json_text


class _Work(NamedTuple):
    problem: Problem
    schemes: list[Configuration]
    featured: Configuration
    by: Sequence[pd.Series]


def run(request: EvaluateRequest) -> None:
    read = request.training_file, request.test_file, request.load_model, request.judging.cost_file
    inputs = [path for path in read if path]
    outputs = [*([] if request.save_model is None else [request.save_model]), *request.outputs.paths]
    check_outputs(outputs, inputs)
    if any(Path(path).is_dir() for path in read[:2] if path) or request.scheduler is not None:
        from wekaplugin.cli.evaluate import partitioned

        if partitioned.needs_dask(request):
            return partitioned.run(request)
    with progress.shown():
        saved = request.load_model
        problem, schemes, featured, by = _fresh(request) if saved is None else _saved(request, saved)
        if request.save_model and featured.in_jvm:
            raise OptionError(f"-d saves our own models, and {featured.name} is fitted by WEKA")
        columns = _prediction_columns(request)
        if request.save_split is not None:
            _save_split(problem, request.save_split, [*inputs, *outputs])
        evaluation = evaluate(
            problem,
            schemes,
            {scheme.name: _seeds(request, scheme) for scheme in schemes},
            feature=featured.name,
            by=by,
            refit=columns is None or bool(request.save_model or request.outputs.report),
            slots=count_slots(request.slots),
            backend=request.backend,
        )
    text = evaluation_text(evaluation, paper=request.paper, prediction_columns=columns)
    try:
        # The files come first, since a reader such as `head` may close the output at any line.
        text += "".join(f"\n{line}" for line in _write_files(request, evaluation))
    finally:
        print(text)


def _fresh(request: EvaluateRequest) -> _Work:
    loaded = data_input.load(request.reading, request.training_file, request.test_file)
    (target,) = loaded.targets
    if loaded.test is None:
        problem = request.protocol.problem(loaded.train, target, loaded.groups)
    else:
        unlabelled = request.predictions is not None
        problem = protocols.supplied_test(
            loaded.train, loaded.test, target, loaded.groups, unlabelled=unlabelled
        )
    given = {flag: loaded.resolve(flag, value) for flag, value in request.settings.items()}
    event, horizons, exposure = map(given.get, ("-event", "-horizon", "-exposure"))
    positive, family = request.judging.decision.positive, given.get("-family", "auto")
    problem = request.judging.applied(with_field(problem, event, horizons, positive, exposure, family))
    if isinstance(problem.field, Survival):
        given["-horizon"] = problem.field.horizons
    notices.mention_two_valued_target(problem)
    names, feature = request.schemes or catalogue.default_names(problem), None
    if request.feature is not None:
        names, feature = catalogue.with_feature(names, request.feature)
    given[BACKEND.flag] = request.backend
    if len(problem.folds) > 1 and not (request.save_model or request.outputs.report):
        given.setdefault("-calibrate", False)  # nobody reads the intervals of a model that is only printed
    schemes = [catalogue.build_scheme(name, problem, given, paper=request.paper) for name in names]
    notices.mention_copies(problem)
    notices.mention_unused(request.settings, schemes)
    featured = catalogue.featured(schemes, feature, has_text=bool(problem.data.text_columns))
    return _Work(problem, schemes, featured, loaded.by)


def _saved(request: EvaluateRequest, path: str) -> _Work:
    estimator = load_model(path)
    if not hasattr(estimator, "predict"):
        raise DataError("this model selects attributes, and makes no predictions", path)
    missing = tuple({word for each in estimator.attributes_ for word in each.habits.missing})
    habits = replace(estimator.target_.habits, missing=missing)
    is_survival = hasattr(estimator, "predict_survival")
    event = request.settings.get("-event") or estimator.event or "event" if is_survival else None
    header, target = (
        (
            *estimator.attributes_,
            *[Attribute(str(event), "nominal")] * is_survival,
            replace(estimator.target_, habits=habits),
        ),
        estimator.target_.name,
    )
    test, by = data_input.load_for_model(request.reading, request.tested_file, header)
    if parse_columns(request.reading.target, test.names, "-c") not in ([], [test.index(target)]):
        raise OptionError(f"the saved model predicts {target!r}, which is not the column of -c")
    labels_in_file = test.attributes[test.index(target)].labels
    _, test = merge_labels(Dataset(header, np.empty((0, len(header))), np.empty(0)), test)
    problem = protocols.without_training(test, len(header) - 1, unlabelled=request.predictions is not None)
    family = (
        estimator.family_ if getattr(estimator, "exposure", None) else getattr(estimator, "family", "auto")
    )
    positive = request.judging.decision.positive or getattr(estimator, "positive", None)
    horizons = _horizons(request, estimator) if is_survival else None
    if horizons:
        estimator.predict_from_points([0], horizons)  # it refuses a time beyond its own follow-up
    problem = with_field(problem, event, horizons, positive, getattr(estimator, "exposure", None), family)
    problem = request.judging.applied_to_saved(problem, estimator, labels_in_file)
    scheme = catalogue.saved_scheme(estimator, problem)
    return _Work(problem, [scheme], scheme, by)


def _horizons(request: EvaluateRequest, estimator: Any) -> tuple[float, ...]:
    given = request.settings.get("-horizon")
    return tuple(map(float, given.split(",")) if given else estimator.horizons_)


def _seeds(request: EvaluateRequest, scheme: Configuration) -> Sequence[int | None]:
    """The paper's ten runs are for its own scheme. Others are repeated only if -runs asks for it."""
    if not scheme.is_seeded or request.load_model is not None:
        return [None]
    runs = request.paper_runs or scheme.entry.paper_runs if request.paper else 1
    return range(request.seed, request.seed + runs)


def _prediction_columns(request: EvaluateRequest) -> Dataset | None:
    """The columns of -p as the tested file has them, ignored ones too: an identifier is the usual choice."""
    if request.predictions is None:
        return None
    if request.predictions == "0":
        return Dataset((), np.empty((0, 0)), np.empty(0))
    with data_input.opened(request.reading, request.tested_file) as table:
        columns = parse_columns(request.predictions, table.names, "-p", table.source)
        return read_table(table, ReadingPlan(unused=frozenset(range(len(table.names))))).select(columns)


def _save_split(problem: Problem, folder: str, other_files: Sequence[str]) -> None:
    make_folder(folder)
    repeats, folds = _numbered("repeat", problem.repeats), _numbered("fold", problem.folds_per_repeat)
    prefixes = [repeat + fold for repeat in repeats for fold in folds]
    files = {
        str(Path(folder, f"{prefix}{part}.arff")): rows
        for prefix, fold in zip(prefixes, problem.folds, strict=True)
        for part, rows in fold._asdict().items()
    }
    check_outputs(list(files), other_files)
    for path, rows in files.items():
        write_arff(problem.data.take(rows), path)


def _numbered(noun: str, count: int) -> list[str]:
    return [f"{noun}{k:0{len(str(count))}}-" for k in range(1, count + 1)] if count > 1 else [""]


def _write_files(request: EvaluateRequest, evaluation: Evaluation) -> list[str]:
    """Returns what to say of them."""
    lines = []
    if request.save_model is not None:
        save_model(evaluation.estimator, request.save_model)
        lines.append(f"Saved {evaluation.featured}, {model_origin(evaluation)}, to {request.save_model}.")
    if request.save_split is not None:
        lines.append(f"Saved the training and test rows in {request.save_split}.")
    if request.outputs.json is not None:
        write_text(request.outputs.json, json_text(evaluation.to_json()))
    if request.outputs.report is not None:
        from wekaplugin.cli.evaluate.page import evaluation_page  # matplotlib is slow to import

        tables = evaluation_tables(evaluation, paper=request.paper)
        page = evaluation_page(evaluation, tables, model_origin(evaluation))
        page.write(request.outputs.report, request.outputs.command_line)
        lines.append(f"Saved the report to {request.outputs.report}.")
    return ["", *lines] if lines else []
