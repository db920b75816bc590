"""One progress bar for a run's jobs, and an early notice if they will take long."""

import threading
import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Protocol

from wekaplugin import progress
from wekaplugin.errors import DataWarning
from wekaplugin.evaluation.forecast import Forecast
from wekaplugin.evaluation.recipes import Recipe

LONG_SECONDS = 120
_CHECK_EVERY = 1.0
_PATIENCE = 15.0  # seconds for which the notice waits to know every scheme's pace
_JOBS_NAMED = 2
_FEWER_FITS = "-schemes, -x, -split-percentage, -runs"


class Job(Protocol):
    @property
    def scheme(self) -> Recipe: ...

    @property
    def dataset(self) -> str: ...

    def caption(self, share: float) -> str:
        """What it is doing when this share of it is done."""


def kind_of(job: Job) -> tuple[str, str]:
    """Jobs of one kind go at one pace."""
    return job.scheme.name, job.dataset


@dataclass(frozen=True)
class Meter:
    forecast: Forecast
    advance: Callable[[float], None]

    @contextmanager
    def following(self, job: Job) -> Iterator[None]:
        """Around a job that has begun, and runs in this thread."""
        with progress.followed(lambda share: self.advance(self.forecast.advance(job, share))):
            yield

    def end(self, job: Job, seconds: float) -> None:
        self.advance(self.forecast.end(job, seconds))


@contextmanager
def metered(label: str, costs: Mapping[Any, float]) -> Iterator[Meter]:
    """For all the jobs in `costs`."""
    forecast = Forecast(costs, kind_of)
    schemes = {job.scheme.name: job.scheme for job in costs}

    def status() -> tuple[str, float]:
        captions = [job.caption(share) for job, share in forecast.running().items()]
        more = [f"{len(captions) - _JOBS_NAMED} more"] if len(captions) > _JOBS_NAMED else []
        return "; ".join(captions[:_JOBS_NAMED] + more) or label, sum(forecast.outlook().values())

    ended = threading.Event()
    threading.Thread(target=_warn_if_long, args=(forecast, schemes, ended), daemon=True).start()
    try:
        with progress.task(label, sum(costs.values()), status) as advance:
            yield Meter(forecast, advance)
    finally:
        ended.set()


def _warn_if_long(forecast: Forecast, schemes: Mapping[Any, Recipe], ended: threading.Event) -> None:
    """On a thread of its own, since a fit in WEKA reports nothing until it ends."""
    start = time.perf_counter()
    while not ended.wait(_CHECK_EVERY):
        elapsed, outlook = time.perf_counter() - start, forecast.outlook(guessing=False)
        total = elapsed + sum(outlook.values())
        if total > LONG_SECONDS and (elapsed > _PATIENCE or forecast.knows_every_pace):
            slowest = schemes[
                max(schemes, key=lambda name: sum(s for k, s in outlook.items() if k[0] == name))
            ]
            flags = [o.flag for o in slowest.entry.options if o.sets_effort and o.flag in slowest.flags]
            quicker = f"; for quicker ones, {', '.join(flags)}" if flags else ""
            how_long = f"{'about' if forecast.knows_every_pace else 'at least'} {progress.duration(total)}"
            notice = f"this will take {how_long}, and {slowest.name} takes longest. For fewer fits, see "
            warnings.warn(notice + _FEWER_FITS + quicker, DataWarning, stacklevel=1)
            return
