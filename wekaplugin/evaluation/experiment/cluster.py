"""Runs an experiment's jobs on a Dask cluster. Rows and results travel through the scheduler."""

import logging
import warnings
from collections.abc import Generator, Iterator, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from typing import Any

from wekaplugin import __version__
from wekaplugin.errors import DataWarning, SetupError
from wekaplugin.evaluation.experiment.running import Executor, Failure, Job, Outcome, run_job
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.workers import in_worker, repeat_notices

CONNECT_SECONDS = 10


def on_cluster(address: str) -> Executor:
    return lambda problems, jobs, _: _run(address, problems, jobs)


def _run(
    address: str, problems: Mapping[str, Problem], jobs: Sequence[Job]
) -> Generator[tuple[Job, Outcome], None, None]:
    """Dask blames a worker's death on every run that it held, so each of those is tried again, alone."""
    with _connected(address) as client:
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
    try:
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
    except (CancelledError, OSError):
        raise SetupError(f"lost the scheduler at {address}; finished runs are saved") from None
    except ImportError as error:
        raise SetupError(f"install wekaplugin {__version__} on every worker ({error})") from None
    return suspects


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    try:
        from distributed import Client
    except ImportError:
        raise SetupError('-scheduler needs Dask: pip install "dask[distributed]"') from None
    level = logging.root.manager.disable
    logging.disable()  # Dask logs tracebacks of faults that also arrive as exceptions
    try:
        try:
            client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise SetupError(f"cannot reach a Dask scheduler at {address}: {error}") from None
        with client:
            yield client
    finally:
        logging.disable(level)


def _hold(problem: Problem) -> Problem:
    return problem


def _work(problem: Problem, job: Job, version: str) -> tuple[Outcome, list[str]]:
    if version != __version__:
        raise SetupError(f"a worker has wekaplugin {__version__}, but this is {version}; make them the same")
    return in_worker(run_job, problem, job, 1)
