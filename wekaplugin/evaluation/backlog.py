"""Which job a free slot takes next."""

import threading
from collections import OrderedDict, defaultdict
from collections.abc import Iterable
from typing import Generic, TypeVar

from wekaplugin.evaluation.forecast import Forecast
from wekaplugin.evaluation.meter import Job, kind_of
from wekaplugin.progress import starting_up

SomeJob = TypeVar("SomeJob", bound=Job)


class Backlog(Generic[SomeJob]):
    """Jobs start in order, with two exceptions that keep the cores busy.

    While one compiles, others of its scheme would only wait for it, so jobs are taken from the end.

    Small interpreted jobs take turns at the interpreter, however many slots they have. So one slot starts on
    them while the others still have compiled jobs, in time for all to end together.
    """

    def __init__(self, jobs: Iterable[SomeJob], slots: int, forecast: Forecast) -> None:
        self._waiting = OrderedDict.fromkeys(jobs)
        self._slots, self._forecast = slots, forecast
        self._by_kind = defaultdict[object, OrderedDict[SomeJob, None]](OrderedDict)
        for job in self._waiting:
            self._by_kind[kind_of(job)][job] = None
        self._interpreted = {kind_of(job) for job in self._waiting if not job.scheme.is_compiled}
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._waiting)

    def begin_next(self) -> SomeJob:
        with self._lock:
            job = self._choose()
            del self._waiting[job], self._by_kind[kind_of(job)][job]
            self._forecast.begin(job)
        return job

    def _choose(self) -> SomeJob:
        if starting_up.is_under_way:
            return next(reversed(self._waiting))
        first = next(iter(self._waiting))
        if self._slots == 1 or not all(job.scheme.is_compiled for job in (first, *self._forecast.running())):
            return first
        left = self._forecast.outlook()
        interpreted = {k: left[k] for k in left if k in self._interpreted and self._by_kind[k]}
        # `first` would hold this slot for a while, so the question is how things stand halfway through it.
        half = left[kind_of(first)] / (len(self._by_kind[kind_of(first)]) + self._slots / 2) / 2
        if not interpreted or sum(left.values()) / self._slots - half >= sum(interpreted.values()):
            return first
        # The longest first, since a scheme's first fit is slow, and each further one corrects its estimate.
        return next(iter(self._by_kind[max(interpreted, key=interpreted.__getitem__)]))
