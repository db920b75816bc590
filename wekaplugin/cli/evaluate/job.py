"""The steps of ``wekaplugin evaluate``. Whatever can be checked is checked before the first fit."""

import warnings
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wekaplugin import progress
from wekaplugin.cli.evaluate.text import evaluation_tables, evaluation_text, model_origin
from wekaplugin.cli.shared import choices, data_input
from wekaplugin.cli.shared.data_options import CLASS, TEST, TRAIN
from wekaplugin.cli.shared.options import (
    ALL_SLOTS,
    JSON,
    LOAD_MODEL,
    PAPER,
    PREDICTIONS,
    PROTOCOL_OPTIONS,
    REPORT,
    SAVE_MODEL,
    SAVE_SPLIT,
    SCHEMES,
)
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.data.alignment import merge_labels
from wekaplugin.data.columns import parse_columns
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.reading import open_table, read_table
from wekaplugin.data.table import Plan
from wekaplugin.data.writing import write_arff
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.evaluation import catalogue, protocols
from wekaplugin.evaluation.comparison import Evaluation, evaluate
from wekaplugin.evaluation.experiment.store import make_folder
from wekaplugin.evaluation.protocols import PAPER_RUNS, Problem
from wekaplugin.evaluation.recipes import Scheme
from wekaplugin.files import write_text
from wekaplugin.options.common import BACKEND, RUNS, SEED
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.saving import load_model, save_model
from wekaplugin.text.plain_json import json_text


def run_evaluation(arguments: Arguments) -> None:
    inputs = [*arguments.files, *(arguments[o] for o in (TRAIN, TEST, LOAD_MODEL) if o in arguments)]
    outputs = [arguments[option] for option in (SAVE_MODEL, JSON, REPORT) if option in arguments]
    choices.check_outputs(outputs, inputs)
    with progress.shown():
        problem, schemes = _saved_model(arguments) if LOAD_MODEL in arguments else _fresh_schemes(arguments)
        featured = catalogue.featured([scheme.name for scheme in schemes])
        if SAVE_MODEL in arguments and any(s.in_jvm for s in schemes if s.name == featured):
            raise OptionError(f"-d saves our own models, and {featured} is fitted by WEKA")
        columns = _prediction_columns(arguments)
        if SAVE_SPLIT in arguments:
            _save_split(problem, arguments[SAVE_SPLIT], [*inputs, *outputs])
        evaluation = evaluate(
            problem,
            schemes,
            {scheme.name: _seeds(arguments, scheme) for scheme in schemes},
            refit=columns is None or SAVE_MODEL in arguments or REPORT in arguments,
            slots=count_slots(arguments[ALL_SLOTS]),
            backend=arguments[BACKEND],
        )
    text = evaluation_text(evaluation, paper=arguments[PAPER], prediction_columns=columns)
    try:
        # The files come first, since a reader such as `head` may close the output at any line.
        text += "".join(f"\n{line}" for line in _write_files(arguments, evaluation))
    finally:
        print(text)


def _fresh_schemes(arguments: Arguments) -> tuple[Problem, list[Scheme]]:
    protocol = choices.chosen_protocol(arguments)
    names = catalogue.parse_names(arguments[SCHEMES]) if SCHEMES in arguments else None
    loaded = data_input.load(arguments)
    (target,) = loaded.targets
    if loaded.test is None:
        problem = protocol.problem(loaded.train, target)
    else:
        problem = protocols.supplied_test(
            loaded.train, loaded.test, target, unlabelled=PREDICTIONS in arguments
        )
    choices.mention_two_valued_target(problem)
    settings = choices.scheme_settings(arguments)
    if RUNS in arguments and not arguments[PAPER]:
        settings[RUNS.flag] = arguments[RUNS]
    given = settings | {BACKEND.flag: arguments[BACKEND]}
    schemes = [
        catalogue.build_scheme(name, problem, given, paper=arguments[PAPER])
        for name in names or catalogue.default_names(problem)
    ]
    choices.mention_unused(settings, schemes)
    return problem, schemes


def _saved_model(arguments: Arguments) -> tuple[Problem, list[Scheme]]:
    fitting = [SCHEMES, SEED, RUNS, SAVE_MODEL, SAVE_SPLIT, *PROTOCOL_OPTIONS, *choices.SCHEME_OPTIONS]
    choices.refuse(arguments, fitting, "-l tests the saved model as it is, on all the file's rows")
    estimator = load_model(arguments[LOAD_MODEL])
    if not hasattr(estimator, "predict"):
        raise DataError("this model selects attributes, and makes no predictions", arguments[LOAD_MODEL])
    if TEST in arguments and (arguments.files or TRAIN in arguments):
        warnings.warn("with -l nothing is fitted, so only the file of -T is read", DataWarning, stacklevel=2)
    header, target = (*estimator.attributes_, estimator.target_), estimator.target_.name
    test = data_input.load_like(arguments, _tested_file(arguments), header)
    if CLASS in arguments and parse_columns(arguments[CLASS], test.names, "-c") != [test.index(target)]:
        raise OptionError(f"the saved model predicts {target!r}, which is not the column of -c")
    _, test = merge_labels(Dataset(header, np.empty((0, len(header))), np.empty(0)), test)
    problem = protocols.without_training(test, len(header) - 1, unlabelled=PREDICTIONS in arguments)
    return problem, [catalogue.saved_scheme(estimator)]


def _tested_file(arguments: Arguments) -> str:
    if TEST in arguments:
        return arguments[TEST]
    files = [*arguments.files, *([arguments[TRAIN]] if TRAIN in arguments else [])]
    if len(files) != 1:
        raise OptionError("name one file to test on, as in: wekaplugin evaluate -l model.json -T test.arff")
    return files[0]


def _seeds(arguments: Arguments, scheme: Scheme) -> Sequence[int | None]:
    """The paper's ten runs are for its own scheme. Others are repeated only if -runs asks for it."""
    if not scheme.is_seeded or LOAD_MODEL in arguments:
        return [None]
    usual = PAPER_RUNS if scheme.name == "CSONBR" else 1
    return choices.run_seeds(
        arguments[SEED], arguments.given.get(RUNS.flag, usual) if arguments[PAPER] else 1
    )


def _prediction_columns(arguments: Arguments) -> Dataset | None:
    """The columns of -p as the tested file has them, ignored ones too: an identifier is the usual choice."""
    if PREDICTIONS not in arguments:
        return None
    if arguments[PREDICTIONS] == "0":
        return Dataset((), np.empty((0, 0)), np.empty(0))
    with open_table(_tested_file(arguments), data_input.file_format(arguments)) as table:
        columns = parse_columns(arguments[PREDICTIONS], table.names, PREDICTIONS.flag, table.source)
        return read_table(table, Plan(unused=frozenset(range(len(table.names))))).select(columns)


def _save_split(problem: Problem, folder: str, other_files: Sequence[str]) -> None:
    make_folder(folder)
    count = len(problem.folds)
    prefixes = [f"fold{k:0{len(str(count))}}-" for k in range(1, count + 1)] if count > 1 else [""]
    files = {
        str(Path(folder, f"{prefix}{part}.arff")): rows
        for prefix, fold in zip(prefixes, problem.folds, strict=True)
        for part, rows in fold._asdict().items()
    }
    choices.check_outputs(list(files), other_files)
    for path, rows in files.items():
        write_arff(problem.data.take(rows), path)


def _write_files(arguments: Arguments, evaluation: Evaluation) -> list[str]:
    """Returns what to say of them."""
    lines = []
    if SAVE_MODEL in arguments:
        save_model(evaluation.estimator, arguments[SAVE_MODEL])
        lines.append(f"Saved {evaluation.featured}, {model_origin(evaluation)}, to {arguments[SAVE_MODEL]}.")
    if SAVE_SPLIT in arguments:
        lines.append(f"Saved the training and test rows in {arguments[SAVE_SPLIT]}.")
    if JSON in arguments:
        write_text(arguments[JSON], json_text(evaluation.to_json()))
    if REPORT in arguments:
        from wekaplugin.cli.evaluate.page import evaluation_page  # matplotlib is slow to import

        tables = evaluation_tables(evaluation, paper=arguments[PAPER])
        page = evaluation_page(evaluation, tables, model_origin(evaluation))
        page.write(arguments[REPORT], arguments.command, arguments.words)
        lines.append(f"Saved the report to {arguments[REPORT]}.")
    return ["", *lines] if lines else []
