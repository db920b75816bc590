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
from wekaplugin.cli.experiment.command import ExperimentRequest
from wekaplugin.cli.shared import data_input, notices
from wekaplugin.cli.shared.outputs import check_outputs, dataset_name
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.evaluation import catalogue
from wekaplugin.evaluation.configurations import Configuration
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
from wekaplugin.evaluation.experiment.stored import stored_experiment
from wekaplugin.evaluation.paper.peak import PeakStudy, peak_study
from wekaplugin.evaluation.paper.sets import PaperSets
from wekaplugin.evaluation.paper.studies import PEAK, STUDIES
from wekaplugin.evaluation.protocols import PAPER_RUNS, Problem
from wekaplugin.files import write_text
from wekaplugin.parallel import count_slots
from wekaplugin.text.plain_json import json_text
from wekaplugin.text.tables import TextTable, counted

_DATA_SUFFIXES = (".arff", ".csv", ".arff.gz", ".csv.gz", ".xlsx", ".xls", ".ods", ".parquet")


@dataclass
class _Results:
    """What one study, or the user's own experiment, came to."""

    tables: list[TextTable]
    document: dict[str, Any]
    files: list[Path]
    experiment: Experiment | None = None
    peak: PeakStudy | None = None


def run(request: ExperimentRequest) -> int:
    """Returns the exit status: 2 if a data set or a run failed, once the rest has been done."""
    results = _paper_studies(request) if request.studies else {"": _own_experiment(request)}
    if request.outputs.json is not None:
        documents = {name: result.document for name, result in results.items()}
        document = documents if len(documents) > 1 else next(iter(documents.values()))
        write_text(request.outputs.json, json_text(document))
    if request.outputs.report is not None:
        _write_report(request, request.outputs.report, results)
    experiments = [result.experiment for result in results.values() if result.experiment]
    failures = dict.fromkeys(str(failure) for experiment in experiments for failure in experiment.failures)
    sys.stdout.flush()
    for failure in failures:
        print(f"wekaplugin: error: {failure}", file=sys.stderr)
    return 2 if failures else 0


def _own_experiment(request: ExperimentRequest) -> _Results:
    protocol, files = request.protocol, _data_files(request.paths)
    _prepare_outputs(request, [*files.values(), *filter(None, [request.judging.cost_file])], ["results"])
    plans, failures = [], []
    with progress.shown(), progress.task("Reading", len(files)) as advance:
        for name, path in files.items():
            try:
                loaded = data_input.load(request.reading, path)
                problem = request.judging.applied(
                    protocol.problem(loaded.train, loaded.targets[0], loaded.groups)
                )
                settings = {
                    flag: [loaded.resolve(flag, value) for value in values]
                    for flag, values in request.settings.items()
                }
            except (DataError, OSError) as error:
                failures.append(Failure(name, None, str(error)))
            else:
                notices.mention_two_valued_target(problem)
                schemes = [] if request.stored else _schemes(request, settings, name, problem, failures)
                notices.mention_copies(problem)
                plans += [Plan(name, problem, schemes, request.seeds)] if schemes or request.stored else []
            advance()
    if plans and not request.stored:
        notices.mention_unused(request.settings, (s for plan in plans for s in plan.schemes))
    if request.stored:
        problems = {plan.name: plan.problem for plan in plans}
        experiment = stored_experiment(problems, Path(request.folder, "runs"), failures)
    else:
        experiment = _run(request, plans, failures)
    tables = [table for found in standings(experiment) for table in standings_tables(found)]
    results = _written(request, "results", experiment, tables)
    _show(results, f"Test mode:  {_test_mode(request)}")
    return results


def _test_mode(request: ExperimentRequest) -> str:
    whole = "" if request.reading.group is None else f", keeping whole the groups of {request.reading.group}"
    return request.protocol.description + whole


def _schemes(
    request: ExperimentRequest,
    settings: dict[str, list[Any]],
    dataset: str,
    problem: Problem,
    failures: list[Failure],
) -> list[Configuration]:
    """Those that suit the data set. The others are added to `failures`."""
    schemes = []
    for name in request.schemes or catalogue.default_names(problem):
        try:
            schemes += catalogue.scheme_grid(name, problem, settings, paper=request.paper)
        except DataError as error:
            failures.append(Failure(dataset, name, error.cause))
    return schemes


def _paper_studies(request: ExperimentRequest) -> dict[str, _Results]:
    names, paths, settings, seeds = request.studies, request.paths, request.settings, request.seeds
    sets = PaperSets(paths)
    for name in names:
        _check_study(name, settings, sets, paths)
    _prepare_outputs(request, paths, names)
    changes = [f"{flag} {','.join(map(str, values))}" for flag, values in settings.items()]
    changes += [counted(len(seeds), "run")] if len(seeds) != PAPER_RUNS else []
    if changes:
        print(f"Settings other than the paper's defaults: {', '.join(changes)}\n")
    results = {}
    for name in names:
        if name == PEAK:
            results[name] = _peak(request, {flag: values[0] for flag, values in settings.items()}, seeds)
        else:
            experiment = _run(request, *STUDIES[name].plans(sets, settings, seeds))
            results[name] = _written(request, name, experiment, STUDIES[name].tables(experiment))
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


def _peak(request: ExperimentRequest, settings: dict[str, Any], seeds: Sequence[int]) -> _Results:
    from wekaplugin.report.plots.peak import write_peak_figure

    with progress.shown():
        study = peak_study(settings, seeds, count_slots(request.slots))
    stem, tables = Path(request.folder, PEAK), study.tables()
    files = [*exports.write_tables(tables, stem), stem.with_suffix(".png")]
    write_peak_figure(study, files[-1])
    return _Results(tables, study.to_json(), files, peak=study)


def _data_files(words: Sequence[str]) -> dict[str, str]:
    """The files by the names that tables give them. A folder stands for the data files in it."""
    paths: dict[str, str] = {}
    for word in words:
        found = [word]
        if Path(word).is_dir():
            inside = sorted(Path(word).glob("[!.~]*"))  # Excel keeps ~$NAME beside an open workbook
            found = [str(file) for file in inside if file.name.lower().endswith(_DATA_SUFFIXES)]
            if not found:
                raise DataError("this folder holds no ARFF or CSV file, workbook or Parquet file", word)
        for path in found:
            paths.setdefault(os.path.realpath(path), path)
    uses = Counter(map(dataset_name, paths.values()))
    return {name if uses[name := dataset_name(path)] == 1 else path: path for path in paths.values()}


def _prepare_outputs(request: ExperimentRequest, inputs: Sequence[str], stems: Sequence[str]) -> None:
    make_folder(request.folder)
    outputs = [str(Path(request.folder, stem + ending)) for stem in stems for ending in exports.ENDINGS]
    check_outputs([*outputs, *request.outputs.paths], inputs)


def _run(request: ExperimentRequest, plans: Sequence[Plan], failures: Sequence[Failure]) -> Experiment:
    if request.scheduler is not None:
        execute = on_cluster(request.scheduler)
    else:
        execute = on_this_machine(count_slots(request.slots), request.backend)
    for failure in failures if plans else ():  # now, and not only after hours of work
        warnings.warn(f"skipped: {failure}", DataWarning, stacklevel=2)
    folder = Path(request.folder, "runs")
    try:
        with progress.shown():
            return run_experiment(plans, RunStore(folder), execute, failures)
    except KeyboardInterrupt:
        notice = f"finished runs are saved in {folder}; the same command carries on from there"
        warnings.warn(notice, DataWarning, stacklevel=2)
        raise


def _written(
    request: ExperimentRequest, name: str, experiment: Experiment, tables: list[TextTable]
) -> _Results:
    stem = Path(request.folder, name)
    files = [*exports.write_tables(tables, stem), *exports.write_figures(experiment, stem)] if tables else []
    return _Results(tables, experiment.to_json(), files, experiment)


def _write_report(request: ExperimentRequest, path: str, results: dict[str, _Results]) -> None:
    from wekaplugin.cli.experiment.page import StudySection, experiment_page
    from wekaplugin.report.plots.peak import peak_gallery

    studies = [
        StudySection(
            name, result.tables, result.experiment, [peak_gallery(result.peak)] if result.peak else []
        )
        for name, result in results.items()
    ]
    test_mode = _test_mode(request) if "" in results else ""
    experiment_page(studies, test_mode).write(path, request.outputs.command_line)
    print(f"Saved the report to {path}.")


def _show(results: _Results, *heading: str) -> None:
    if not results.tables:
        return
    ending = f"Tables in {results.files[0].parent}: {', '.join(file.name for file in results.files)}"
    if experiment := results.experiment:
        ending = f"{counted(experiment.made, 'run')} made, {experiment.reused:,} reused. {ending}"
    print("\n\n".join([*heading, *(table.text() for table in results.tables), ending]))
