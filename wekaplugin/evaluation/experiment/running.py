"""Data sets x schemes x seeds: the work of ``wekaplugin experiment``. Only unsaved runs are made."""

import warnings
from collections.abc import Callable, Generator, Mapping, Sequence
from contextlib import closing
from dataclasses import asdict, dataclass
from typing import Any

from wekaplugin import __version__, progress
from wekaplugin.errors import DataError, DataWarning, UserError
from wekaplugin.evaluation.configurations import Configuration
from wekaplugin.evaluation.experiment.store import RunStore, fingerprint, identity
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.running.meter import Meter, metered
from wekaplugin.evaluation.running.workers import run_jobs
from wekaplugin.evaluation.trials import Run, confidence_intervals, mean_scores, run_trial, score_run
from wekaplugin.text.tables import counted

FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class Plan:
    """What is to run on one data set. A seeded scheme runs once for each of `seeds`, another once."""

    name: str
    problem: Problem
    schemes: Sequence[Configuration]
    seeds: Sequence[int]


@dataclass(frozen=True, eq=False)
class Job:
    """One run: all the folds of one data set, scheme and seed."""

    dataset: str
    scheme: Configuration
    seed: int | None
    folds: int = 1

    def caption(self, share: float) -> str:
        fold = f", fold {min(int(share * self.folds + 1e-9) + 1, self.folds):,} of {self.folds:,}"
        return f"{self.scheme.name} on {self.dataset}{fold if self.folds > 1 else ''}"


@dataclass(frozen=True)
class Failure:
    """`scheme` is None if the data set could not be used at all."""

    dataset: str
    scheme: str | None
    cause: str

    def __str__(self) -> str:
        return self.cause if self.scheme is None else f"{self.scheme} on {self.dataset}: {self.cause}"


@dataclass(frozen=True, eq=False)
class Experiment:
    """`runs[data set][scheme]` lists the runs in the order of the seeds. A scheme that failed is absent."""

    problems: Mapping[str, Problem]
    descriptions: Mapping[str, Mapping[str, dict[str, Any]]]
    """What the JSON says of each scheme, besides its figures."""
    runs: Mapping[str, Mapping[str, list[Run]]]
    failures: Sequence[Failure]
    reused: int
    made: int

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "datasets": {name: self._dataset_json(name) for name in self.problems},
            "failures": [asdict(failure) for failure in self.failures],
        }

    def _dataset_json(self, name: str) -> dict[str, Any]:
        problem = self.problems[name]
        schemes = {
            scheme: {
                **mean_scores(runs),
                **(
                    {"confidence_intervals": confidence_intervals(runs, problem)}
                    if problem.shows_confidence
                    else {}
                ),
                **self.descriptions[name][scheme],
                "runs": [run.to_json() for run in runs],
            }
            for scheme, runs in self.runs[name].items()
        }
        return {
            "target": problem.data.names[problem.target],
            "protocol": problem.description,
            **problem.stakes.to_json(problem.classes or ()),
            "schemes": schemes,
        }


Outcome = Run | Failure
Executor = Callable[[Mapping[str, Problem], Sequence[Job], Meter], Generator[tuple[Job, Outcome], None, None]]


def on_this_machine(slots: int, backend: str) -> Executor:
    return lambda problems, jobs, meter: run_jobs(_run_one_of, problems, jobs, slots, backend, meter)


def run_experiment(
    plans: Sequence[Plan], store: RunStore, execute: Executor, failures: Sequence[Failure] = ()
) -> Experiment:
    """`failures` are those met while planning."""
    problems = {plan.name: plan.problem for plan in plans}
    hashes = {name: fingerprint(problem) for name, problem in problems.items()}
    cells = {
        (plan.name, scheme.name): [
            Job(plan.name, scheme, seed, len(plan.problem.folds))
            for seed in (plan.seeds if scheme.is_seeded else [None])
        ]
        for plan in plans
        for scheme in plan.schemes
    }
    # Every cell's first run comes before any second one, so a stopped experiment is whole for fewer runs.
    by_turn = sorted(
        ((turn, job) for jobs in cells.values() for turn, job in enumerate(jobs)), key=lambda t: t[0]
    )
    identities = {job: identity(hashes[job.dataset], job.scheme, job.seed) for _, job in by_turn}
    finished = {job: run for job in identities if (run := store.load(identities[job]))}
    waiting = [job for job in identities if job not in finished]
    reused = len(finished)
    _mention_outdated([job for job in waiting if store.has_outdated(identities[job])])

    failed: dict[tuple[str, str], Failure] = {}
    costs = {job: job.scheme.cost * _size(problems[job.dataset]) for job in waiting}
    if waiting:
        with metered("Running", costs) as meter, closing(execute(problems, waiting, meter)) as ended:
            for job, outcome in ended:
                if isinstance(outcome, Failure):
                    failed[job.dataset, job.scheme.name] = outcome
                else:
                    store.save(identities[job], outcome)
                    finished[job] = outcome
                meter.add(job)

    runs: dict[str, dict[str, list[Run]]] = {name: {} for name in problems}
    for (dataset, scheme), jobs in cells.items():
        if (dataset, scheme) not in failed:
            runs[dataset][scheme] = [finished[job] for job in jobs]
    targets = {name: problem.data.attributes[problem.target] for name, problem in problems.items()}
    schemes = {p.name: {s.name: {"options": s.reported(targets[p.name])} for s in p.schemes} for p in plans}
    all_failures = [*failures, *(failed[cell] for cell in cells if cell in failed)]
    return Experiment(problems, schemes, runs, all_failures, reused, len(finished) - reused)


def run_job(problem: Problem, job: Job, slots: int) -> Outcome:
    trials = []
    try:
        with progress.task("Folds", len(problem.folds)) as advance:
            for fold in problem.folds:
                with progress.step(advance):
                    trials.append(run_trial(problem, job.scheme, job.seed, fold, slots=slots))
    except Exception as error:  # whatever it is, the other runs are still worth having
        if isinstance(error, UserError):
            cause = error.cause if isinstance(error, DataError) else str(error)
        else:
            cause = f"{type(error).__name__}: {error}"
        return Failure(job.dataset, job.scheme.name, cause)
    return score_run(problem, job.seed, trials)


def _mention_outdated(jobs: Sequence[Job]) -> None:
    if jobs:
        names = ", ".join(dict.fromkeys(job.scheme.name.split()[0] for job in jobs))
        cause = f"this version gives other results for {names} than the one that saved the runs"
        warnings.warn(f"{cause}, so it makes {counted(len(jobs), 'run')} again", DataWarning, stacklevel=3)


def _run_one_of(problems: Mapping[str, Problem], job: Job, slots: int) -> Outcome:
    return run_job(problems[job.dataset], job, slots)


def _size(problem: Problem) -> int:
    """Roughly what a run's time grows with. A fit has a fixed cost of about a hundred rows."""
    return sum(len(fold.train) + 100 for fold in problem.folds) * len(problem.data.attributes)
