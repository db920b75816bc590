"""One progress bar for a run's jobs, and an early notice if they will take long."""

import time
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, Protocol

from wekaplugin import progress
from wekaplugin.errors import DataWarning
from wekaplugin.evaluation.configurations import Configuration

LONG_SECONDS = 120
PATIENCE = 20  # seconds, before which compiling would pass for the pace


class Work(Protocol):
    @property
    def scheme(self) -> Configuration: ...

    def caption(self, share: float) -> str:
        """What it is doing when this share of it is done."""


class Meter:
    """`costs` are guesses of the jobs' times. Any thread may report."""

    def __init__(self, costs: Mapping[Any, float], advance: Callable[..., None]) -> None:
        self._costs, self._advance = costs, advance
        self._shares = dict.fromkeys(costs, 0.0)
        self._start, self._has_judged = time.perf_counter(), False

    @contextmanager
    def following(self, job: Work) -> Iterator[None]:
        """Around a job that runs in this thread."""
        self.add(job, 0)
        with progress.followed(lambda share: self.add(job, share)):
            yield

    def add(self, job: Work, share: float = 1) -> None:
        """By default, all the rest of the job."""
        share = min(share, 1 - self._shares[job])
        self._shares[job] += share
        self._advance(share * self._costs[job], job.caption(self._shares[job]))
        if share and not self._has_judged and (elapsed := time.perf_counter() - self._start) > PATIENCE:
            self._has_judged = True
            done = sum(self._shares[job] * cost for job, cost in self._costs.items())
            if (seconds := elapsed * sum(self._costs.values()) / done) > LONG_SECONDS:
                warnings.warn(self._notice(seconds), DataWarning, stacklevel=1)

    def _notice(self, seconds: float) -> str:
        options = ((job.scheme, option) for job in self._costs for option in job.scheme.entry.options)
        flags = dict.fromkeys(o.flag for scheme, o in options if o.sets_effort and o.flag in scheme.flags)
        return (
            f"at this pace it will take about {seconds / 60:,.0f} minutes. For fewer fits, see -schemes, -x, "
            "-split-percentage, -runs" + f"; for quicker ones, {', '.join(flags)}" * bool(flags)
        )


@contextmanager
def metered(label: str, costs: Mapping[Any, float]) -> Iterator[Meter]:
    with progress.task(label, sum(costs.values())) as advance:
        yield Meter(costs, advance)
