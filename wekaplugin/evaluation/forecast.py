"""How long the rest of a run's jobs will take, from the pace of those so far."""

import math
import threading
from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass
from typing import Any

from wekaplugin.progress import starting_up

_TELLING_SECONDS = 1.0  # a pace is not judged from less


@dataclass
class _Pace:
    """Of jobs that are alike. `left` and `done` are costs, and `seconds` is what `done` took."""

    left: float = 0
    done: float = 0
    seconds: float = 0
    has_ended_one: bool = False

    @property
    def is_known(self) -> bool:
        return self.done > 0 and (self.has_ended_one or self.seconds >= _TELLING_SECONDS)


class Forecast:
    """`costs` are guesses. Each kind of job is timed, and a guess serves only for a kind not yet begun.

    `kind` gives a job's scheme, and then whatever else makes jobs alike. Any thread may report.
    """

    def __init__(self, costs: Mapping[Any, float], kind: Callable[[Any], tuple[Hashable, ...]]) -> None:
        self._costs, self._kind = costs, kind
        self._shares_left = dict.fromkeys(costs, 1.0)
        self._last_heard: dict[Any, float] = {}
        self._paces: dict[tuple[Hashable, ...], _Pace] = defaultdict(_Pace)
        self._start = starting_up.clock()
        self._lock = threading.Lock()
        for job, cost in costs.items():
            self._paces[kind(job)].left += cost

    def begin(self, job: Any) -> None:
        with self._lock:
            self._last_heard[job] = starting_up.clock()

    def advance(self, job: Any, share: float) -> float:
        """Returns the cost of this further share. Whatever exceeds the whole job does not count."""
        with self._lock:
            left, pace = self._shares_left[job], self._paces[self._kind(job)]
            share, now = min(share, left), starting_up.clock()
            self._shares_left[job] -= share
            cost = share * self._costs[job]
            pace.left -= cost
            if pace.has_ended_one or not share < left == 1:  # the very first steps include loading code
                pace.done += cost
                pace.seconds += now - self._last_heard.get(job, now)
            if job in self._last_heard:
                self._last_heard[job] = now
        return cost

    def end(self, job: Any, seconds: float) -> float:
        """As `advance`. `seconds` count for a job that ran where it could not report."""
        cost, pace = self.advance(job, 1), self._paces[self._kind(job)]
        with self._lock:
            pace.seconds += 0 if self._last_heard.pop(job, None) is not None else seconds
            pace.has_ended_one = True
        return cost

    def running(self) -> dict[Any, float]:
        """The jobs under way, and the share of each that is done."""
        with self._lock:
            return {job: 1 - self._shares_left[job] for job in self._last_heard}

    @property
    def knows_every_pace(self) -> bool:
        """Of each scheme."""
        known = {kind[0] for kind, pace in self._paces.items() if pace.is_known}
        return all(kind[0] in known for kind in self._paces)

    def outlook(self, *, guessing: bool = True) -> dict[tuple[Hashable, ...], float]:
        """The seconds left for each kind, with the slots sharing them. Unguessed, it is a lower bound."""
        with self._lock:
            now, rates = starting_up.clock(), self._rates(guessing)
            silences = {job: now - heard for job, heard in self._last_heard.items()}
            for job, silence in silences.items():
                if not self._paces[kind := self._kind(job)].is_known:  # it takes at least this long
                    rates[kind] = max(rates[kind], silence / self._costs[job])
            work = {kind: rates[kind] * max(pace.left, 0) for kind, pace in self._paces.items()}
            longest = 0.0
            for job, silence in silences.items():
                own = rates[kind := self._kind(job)] * self._shares_left[job] * self._costs[job]
                work[kind] -= min(silence, own)
                longest = max(longest, own - silence)
            busy = sum(pace.seconds for pace in self._paces.values())
        slots = len(silences) or max(busy / max(now - self._start, math.ulp(1)), 1)
        if longest:  # the slots cannot share one job
            slots = min(slots, max(sum(work.values()) / longest, 1))
        return {kind: max(seconds, 0) / slots for kind, seconds in work.items()}

    def _rates(self, guessing: bool) -> dict[tuple[Hashable, ...], float]:
        """Seconds for a unit of cost: the kind's own, or else its scheme's, or else that of all jobs."""
        pooled: dict[tuple[Hashable, ...], _Pace] = defaultdict(_Pace)
        for kind, pace in self._paces.items():
            for wider in {kind, kind[:1], ()} if pace.is_known else ():
                pooled[wider].done += pace.done
                pooled[wider].seconds += pace.seconds
        rates = dict.fromkeys(self._paces, 0.0)
        for kind in rates:
            for wider in ((), kind[:1], kind) if guessing else (kind[:1], kind):
                if wider in pooled:
                    rates[kind] = pooled[wider].seconds / pooled[wider].done
        return rates
