"""The steps of ``wekaplugin experiment``, on the user's data sets or on the paper's."""

import os
import sys
import warnings
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekaplugin import progress
from wekaplugin.cli.experiment.command import FOLDER, REPEATS, SCHEDULER, SEEDS
from wekaplugin.cli.shared import choices, data_input
from wekaplugin.cli.shared.data_options import CLASS, READING_OPTIONS
from wekaplugin.cli.shared.options import ALL_SLOTS, JSON, PAPER, PROTOCOL_OPTIONS, REPORT, SCHEMES
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.evaluation import catalogue
from wekaplugin.evaluation.experiment import exports
from wekaplugin.evaluation.experiment.cluster import on_cluster
from wekaplugin.evaluation.experiment.running import (
    Experiment,
    Failure,
    Plan,
    on_this_machine,
    run_experiment,
)
from wekaplugin.evaluation.experiment.standings import standings, standings_tables
from wekaplugin.evaluation.experiment.store import RunStore, make_folder
from wekaplugin.evaluation.paper.peak import PeakStudy, peak_study
from wekaplugin.evaluation.paper.sets import PaperSets
from wekaplugin.evaluation.paper.studies import PEAK, STUDIES, is_study_list, parse_studies
from wekaplugin.evaluation.protocols import PAPER_RUNS, Problem
from wekaplugin.evaluation.recipes import Scheme
from wekaplugin.files import write_text
from wekaplugin.options.common import BACKEND, BASE_LEARNER
from wekaplugin.parallel import count_slots
from wekaplugin.text.plain_json import json_text
from wekaplugin.text.tables import Table, counted

_DATA_SUFFIXES = (".arff", ".csv", ".arff.gz", ".csv.gz")


@dataclass
class _Results:
    """What one study, or the user's own experiment, came to."""

    tables: list[Table]
    document: dict[str, Any]
    files: list[Path]
    experiment: Experiment | None = None
    peak: PeakStudy | None = None


def run_experiments(arguments: Arguments) -> int:
    """Returns the exit status: 2 if a data set or a run failed, once the rest has been done."""
    if not arguments.files:
        raise OptionError("name data files or a folder, as in: wekaplugin experiment auto93.arff cpu.arff")
    if SCHEDULER in arguments:
        choices.refuse(arguments, [ALL_SLOTS, BACKEND], "with -scheduler, the workers are the slots")
    first = arguments.files[0]
    if not arguments[PAPER] and is_study_list(first) and "table" in first and not Path(first).exists():
        raise OptionError(f"there is no file {first}; for the paper's results, give -paper {first}")
    if arguments[PAPER] and is_study_list(first) and not Path(first).is_file():
        results = _paper_studies(arguments, parse_studies(first), arguments.files[1:])
    else:
        results = {"": _own_experiment(arguments)}
    if JSON in arguments:
        documents = {name: result.document for name, result in results.items()}
        document = documents if len(documents) > 1 else next(iter(documents.values()))
        write_text(arguments[JSON], json_text(document))
    if REPORT in arguments:
        _write_report(arguments, results)
    experiments = [result.experiment for result in results.values() if result.experiment]
    failures = dict.fromkeys(str(failure) for experiment in experiments for failure in experiment.failures)
    sys.stdout.flush()
    for failure in failures:
        print(f"wekaplugin: error: {failure}", file=sys.stderr)
    return 2 if failures else 0


def _own_experiment(arguments: Arguments) -> _Results:
    protocol, seeds = choices.chosen_protocol(arguments), _seeds(arguments)
    names = catalogue.parse_names(arguments[SCHEMES]) if SCHEMES in arguments else None
    files = _data_files(arguments.files)
    _prepare_outputs(arguments, list(files.values()), ["results"])
    plans, failures = [], []
    with progress.shown(), progress.task("Reading", len(files)) as advance:
        for name, path in files.items():
            try:
                loaded = data_input.load(arguments, path)
                problem = protocol.problem(loaded.train, loaded.targets[0])
            except (DataError, OSError) as error:
                failures.append(Failure(name, None, str(error)))
            else:
                choices.mention_two_valued_target(problem)
                schemes = _schemes(
                    arguments, names or catalogue.default_names(problem), name, problem, failures
                )
                plans += [Plan(name, problem, schemes, seeds)] if schemes else []
            advance()
    if plans:
        choices.mention_unused(_settings(arguments), (s for plan in plans for s in plan.schemes))
    experiment = _run(arguments, plans, failures)
    tables = [table for found in standings(experiment) for table in standings_tables(found)]
    results = _written(arguments, "results", experiment, tables)
    _show(results, f"Test mode:  {protocol.description}")
    return results


def _schemes(
    arguments: Arguments, names: Sequence[str], dataset: str, problem: Problem, failures: list[Failure]
) -> list[Scheme]:
    """Those that suit the data set. The others are added to `failures`."""
    schemes = []
    for name in names:
        try:
            schemes += catalogue.scheme_grid(name, problem, _settings(arguments), paper=arguments[PAPER])
        except DataError as error:
            failures.append(Failure(dataset, name, error.cause))
    return schemes


def _paper_studies(arguments: Arguments, names: Sequence[str], paths: Sequence[str]) -> dict[str, _Results]:
    fixed = [
        SCHEMES,
        CLASS,
        *READING_OPTIONS,
        *(option for option in PROTOCOL_OPTIONS if option is not PAPER),
    ]
    choices.refuse(
        arguments, [*fixed, BASE_LEARNER], "the paper's tables have their own data, splits and schemes"
    )
    settings, seeds = _settings(arguments), _seeds(arguments)
    sets = PaperSets(paths)
    for name in names:
        _check_study(name, settings, sets, paths)
    _prepare_outputs(arguments, paths, names)
    changes = [f"{flag} {','.join(map(str, values))}" for flag, values in settings.items()]
    changes += [counted(len(seeds), "run")] if len(seeds) != PAPER_RUNS else []
    if changes:
        print(f"Settings other than the paper's defaults: {', '.join(changes)}\n")
    results = {}
    for name in names:
        if name == PEAK:
            results[name] = _peak(arguments, {flag: values[0] for flag, values in settings.items()}, seeds)
        else:
            experiment = _run(arguments, *STUDIES[name].plans(sets, settings, seeds))
            results[name] = _written(arguments, name, experiment, STUDIES[name].tables(experiment))
        _show(results[name])
        print(end="" if name == names[-1] else "\n", flush=True)
    return results


def _check_study(name: str, settings: dict[str, list[Any]], sets: PaperSets, paths: Sequence[str]) -> None:
    varied = () if name == PEAK else STUDIES[name].varied
    for flag, values in settings.items():
        if flag in varied and not set(values) <= set(STUDIES[name].varied[flag]):
            raise OptionError(f"{name} has {flag} {','.join(map(str, STUDIES[name].varied[flag]))} only")
        if flag not in varied and len(values) > 1:
            raise OptionError(f"{name} takes one value of {flag}")
    if name == PEAK:
        return
    if not paths:
        raise OptionError(
            f"name the folder or jar of the data sets, as in: wekaplugin experiment -paper {name} data/"
        )
    if not any(dataset in sets for dataset in STUDIES[name].datasets):
        raise DataError(
            f"{name} needs {STUDIES[name].datasets[0]}.arff, which is not in {' or '.join(paths)}"
        )


def _peak(arguments: Arguments, settings: dict[str, Any], seeds: Sequence[int]) -> _Results:
    from wekaplugin.evaluation.paper.peak_figure import write_peak_figure

    with progress.shown():
        study = peak_study(settings, seeds, count_slots(arguments[ALL_SLOTS]))
    stem, tables = Path(arguments[FOLDER], PEAK), study.tables()
    files = [*exports.write_tables(tables, stem), stem.with_suffix(".png")]
    write_peak_figure(study, files[-1])
    return _Results(tables, study.to_json(), files, peak=study)


def _settings(arguments: Arguments) -> dict[str, list[Any]]:
    given = choices.scheme_settings(arguments)
    return {flag: values if isinstance(values, list) else [values] for flag, values in given.items()}


def _seeds(arguments: Arguments) -> list[int]:
    given = list(dict.fromkeys(arguments.given.get(SEEDS.flag, [SEEDS.default])))
    if len(given) > 1:
        choices.refuse(arguments, [REPEATS], "-S lists the seed of each run")
        return given
    return choices.run_seeds(given[0], arguments[REPEATS] or (PAPER_RUNS if arguments[PAPER] else 1))


def _data_files(words: Sequence[str]) -> dict[str, str]:
    """The files by the names that tables give them. A folder stands for the data files in it."""
    paths: dict[str, str] = {}
    for word in words:
        found = [word]
        if Path(word).is_dir():
            inside = sorted(Path(word).glob("[!.]*"))
            found = [str(file) for file in inside if file.name.lower().endswith(_DATA_SUFFIXES)]
            if not found:
                raise DataError("this folder holds no ARFF or CSV file", word)
        for path in found:
            paths.setdefault(os.path.realpath(path), path)
    uses = Counter(map(choices.dataset_name, paths.values()))
    return {name if uses[name := choices.dataset_name(path)] == 1 else path: path for path in paths.values()}


def _prepare_outputs(arguments: Arguments, inputs: Sequence[str], stems: Sequence[str]) -> None:
    make_folder(arguments[FOLDER])
    outputs = [str(Path(arguments[FOLDER], stem + ending)) for stem in stems for ending in exports.ENDINGS]
    choices.check_outputs([*outputs, *(arguments[o] for o in (JSON, REPORT) if o in arguments)], inputs)


def _run(arguments: Arguments, plans: Sequence[Plan], failures: Sequence[Failure]) -> Experiment:
    if SCHEDULER in arguments:
        execute = on_cluster(arguments[SCHEDULER])
    else:
        execute = on_this_machine(count_slots(arguments[ALL_SLOTS]), arguments[BACKEND])
    for failure in failures if plans else ():  # now, and not only after hours of work
        warnings.warn(f"skipped: {failure}", DataWarning, stacklevel=2)
    folder = Path(arguments[FOLDER], "runs")
    try:
        with progress.shown():
            return run_experiment(plans, RunStore(folder), execute, failures)
    except KeyboardInterrupt:
        notice = f"finished runs are saved in {folder}; the same command carries on from there"
        warnings.warn(notice, DataWarning, stacklevel=2)
        raise


def _written(arguments: Arguments, name: str, experiment: Experiment, tables: list[Table]) -> _Results:
    stem = Path(arguments[FOLDER], name)
    files = [*exports.write_tables(tables, stem), *exports.write_figures(experiment, stem)] if tables else []
    return _Results(tables, experiment.to_json(), files, experiment)


def _write_report(arguments: Arguments, results: dict[str, _Results]) -> None:
    from wekaplugin.cli.experiment.page import Study, experiment_page
    from wekaplugin.evaluation.paper.peak_figure import peak_figure

    studies = [
        Study(name, result.tables, result.experiment, [peak_figure(result.peak)] if result.peak else [])
        for name, result in results.items()
    ]
    test_mode = choices.chosen_protocol(arguments).description if "" in results else ""
    experiment_page(studies, test_mode).write(arguments[REPORT], arguments.command, arguments.words)
    print(f"Saved the report to {arguments[REPORT]}.")


def _show(results: _Results, *heading: str) -> None:
    if not results.tables:
        return
    ending = f"Tables in {results.files[0].parent}: {', '.join(file.name for file in results.files)}"
    if experiment := results.experiment:
        ending = f"{counted(experiment.made, 'run')} made, {experiment.reused:,} reused. {ending}"
    print("\n\n".join([*heading, *(table.text() for table in results.tables), ending]))
