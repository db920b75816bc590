"""Runs many fits on this machine's cores. The JVM stays in this process, whatever the back end."""

import threading
import warnings
from collections import Counter, deque
from collections.abc import Callable, Generator, Iterator, Sequence
from functools import cache, partial
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from wekaplugin.errors import DataWarning
from wekaplugin.evaluation.running.meter import Meter, Work
from wekaplugin.parallel import Pool

SomeJob = TypeVar("SomeJob", bound=Work)
Shared = TypeVar("Shared")
Result = TypeVar("Result")


def run_jobs(
    function: Callable[[Shared, SomeJob, int], Result],
    shared: Shared,
    jobs: Sequence[SomeJob],
    slots: int,
    backend: str,
    meter: Meter,
) -> Generator[tuple[SomeJob, Result], None, None]:
    """Yield each job with ``function(shared, job, slots of its own)`` as it ends. Close the iterator.

    Jobs start in order, with a slot each. A scheme that can use several slots, and has too few jobs
    to fill them, waits for the others and then shares all slots among its jobs.
    """
    counts = Counter(job.scheme.name for job in jobs if job.scheme.takes_slots)
    few = [name for name, count in counts.items() if 2 * count <= slots and counts.total() <= 2 * slots]
    stages = [[job for job in jobs if job.scheme.name not in few]]
    stages += [[job for job in jobs if job.scheme.name == name] for name in few]
    # BLAS threads would fight the slots for the cores, and their number can change a sum's last digit.
    with threadpool_limits(1):
        for stage in filter(None, stages):
            width = min(slots, len(stage))
            yield from _run_stage(function, shared, stage, width, slots // width, backend, meter)


def _run_stage(
    function: Callable[[Shared, SomeJob, int], Result],
    shared: Shared,
    jobs: Sequence[SomeJob],
    width: int,
    slots_each: int,
    backend: str,
    meter: Meter,
) -> Iterator[tuple[SomeJob, Result]]:
    def run_next(shared: Shared, _: int) -> tuple[SomeJob, Result]:
        with lock:  # interpreted jobs only take turns at the interpreter, so one at a time is enough
            is_compiled = width > 1 and not interpreter.acquire(blocking=False)
            job = (pending[is_compiled] or pending[not is_compiled]).popleft()
        try:
            with meter.following(job):
                return job, function(shared, job, slots_each)
        finally:
            if width > 1 and not is_compiled:
                interpreter.release()

    away = [job for job in jobs if backend == "processes" and width > 1 and not job.scheme.in_jvm]
    here = [job for job in jobs if not away or job.scheme.in_jvm]
    pending = [
        deque(job for job in here if (width > 1 and job.scheme.is_compiled) == flag) for flag in (0, 1)
    ]
    lock, interpreter = threading.Lock(), threading.Lock()
    with Pool(shared, width) as pool:
        yield from (ended for _, ended in pool.completed(run_next, range(len(here))))
    if not away:
        return
    with Pool(shared, width, backend) as pool:
        for index, (result, notices) in pool.completed(partial(in_worker, function, slots=slots_each), away):
            repeat_notices(notices)
            yield away[index], result


def in_worker(function: Callable[..., Result], shared: Any, job: Any, slots: int) -> tuple[Result, list[str]]:
    """The result and the warnings of a job in another process, whose own output nobody reads."""
    _limit_blas()
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", DataWarning)
        result = function(shared, job, slots)
    return result, [str(warning.message) for warning in caught if warning.category is DataWarning]


def repeat_notices(notices: Sequence[str]) -> None:
    for notice in notices:
        warnings.warn(notice, DataWarning, stacklevel=2)


@cache
def _limit_blas() -> None:
    threadpool_limits(1)
