from dataclasses import dataclass
from types import SimpleNamespace

import pytest

from wekaplugin import progress
from wekaplugin.evaluation import forecast as forecasting
from wekaplugin.evaluation.backlog import Backlog
from wekaplugin.evaluation.forecast import Forecast
from wekaplugin.evaluation.meter import kind_of

TICK = 0.01


@dataclass(eq=False)
class Job:
    scheme: SimpleNamespace
    seconds: float
    dataset = ""


def jobs_like_evaluates(searches):
    """One of each scheme, and then the rest, the slowest first."""
    seconds = {"search": 1.0, "pooled": 0.15, "gpr": 0.1, "nbr": 0.05}
    schemes = {name: SimpleNamespace(name=name, is_compiled=name == "search") for name in seconds}
    names = [*seconds, *["search"] * searches, *(name for name in list(seconds)[1:] for _ in range(9))]
    return [Job(schemes[name], seconds[name]) for name in names]


def backlog_of(jobs, slots):
    forecast = Forecast(dict.fromkeys(jobs, 1), kind_of)
    return Backlog(jobs, slots, forecast), forecast


@pytest.mark.parametrize(("slots", "searches"), [(2, 10), (2, 11), (2, 30), (4, 20)])
def test_interpreted_jobs_run_beside_compiled_ones(monkeypatch, slots, searches):
    """On a machine where the interpreted jobs under way share one core."""
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(forecasting, "starting_up", SimpleNamespace(clock=lambda: clock.now))
    jobs = jobs_like_evaluates(searches)
    (backlog, forecast), left = backlog_of(jobs, slots), {}
    while backlog or left:
        while backlog and len(left) < slots:
            job = backlog.begin_next()
            left[job] = job.seconds
        clock.now += TICK
        sharing = sum(not job.scheme.is_compiled for job in left)
        for job in list(left):
            done = TICK if job.scheme.is_compiled else TICK / sharing
            forecast.advance(job, done / job.seconds)
            left[job] -= done
            if left[job] < 1e-9:
                del left[job]
                forecast.end(job, 0)
    assert clock.now < sum(job.seconds for job in jobs) / slots + 0.75  # in the given order, over 1.2


def test_one_slot_keeps_the_order_but_for_compiling():
    jobs = jobs_like_evaluates(3)
    backlog, _ = backlog_of(jobs, 1)
    with progress.starting_up:
        assert backlog.begin_next() is jobs.pop()
    assert [backlog.begin_next() for _ in jobs] == jobs
