"""Runs an experiment's jobs on a Dask cluster. Rows and results travel through the scheduler."""

import warnings
from collections.abc import Generator, Mapping, Sequence
from typing import Any

from wekaplugin import __version__
from wekaplugin.errors import DataWarning
from wekaplugin.evaluation.experiment.running import Executor, Failure, Job, Outcome, run_job
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.running.dask_client import check_version, connected
from wekaplugin.evaluation.running.workers import in_worker, repeat_notices


def on_cluster(address: str) -> Executor:
    return lambda problems, jobs, _: _run(address, problems, jobs)


def _run(
    address: str, problems: Mapping[str, Problem], jobs: Sequence[Job]
) -> Generator[tuple[Job, Outcome], None, None]:
    """Dask blames a worker's death on every run that it held, so each of those is tried again, alone."""
    with connected(address, "; finished runs are saved") as client:
        for suspect in (yield from _run_together(client, address, problems, jobs)):
            if (yield from _run_together(client, address, problems, [suspect])):
                cause = "every worker that tried it died, perhaps for lack of memory"
                yield suspect, Failure(suspect.dataset, suspect.scheme.name, cause)


def _run_together(
    client: Any, address: str, problems: Mapping[str, Problem], jobs: Sequence[Job]
) -> Generator[tuple[Job, Outcome], None, list[Job]]:
    """Yields the runs that end, and returns those whose workers kept dying."""
    from distributed import KilledWorker, as_completed

    suspects = []
    if not client.nthreads():
        warnings.warn(
            f"waiting for workers; start one with: dask worker {address}", DataWarning, stacklevel=2
        )
    # Scattered data would be lost with its worker. A task's arguments stay with the scheduler.
    names = dict.fromkeys(job.dataset for job in jobs)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        held = {name: client.submit(_hold, problems[name], pure=False) for name in names}
    futures = {
        client.submit(_work, held[job.dataset], job, __version__, pure=False, priority=-order): job
        for order, job in enumerate(jobs)
    }
    for future in as_completed(list(futures), loop=client.loop):
        job = futures.pop(future)
        try:
            outcome, notices = future.result()
        except KilledWorker:
            suspects.append(job)
            continue
        repeat_notices(notices)
        yield job, outcome
    return suspects


def _hold(problem: Problem) -> Problem:
    return problem


def _work(problem: Problem, job: Job, version: str) -> tuple[Outcome, list[str]]:
    check_version(version)
    return in_worker(run_job, problem, job, 1)
