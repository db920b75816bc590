import heapq
import re
import time
from types import SimpleNamespace

import pytest

from wekaplugin import progress
from wekaplugin.__main__ import main
from wekaplugin.evaluation import forecast as forecasting
from wekaplugin.evaluation import meter
from wekaplugin.evaluation.forecast import Forecast

# The guessed cost, the true seconds, and the reports that a fit makes. Each guess is far off.
SCHEMES = {"search": (100, 30, 50), "pooled": (40, 2, 4), "weka": (1, 25, 1), "quick": (5, 0.1, 1)}


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0.0)
    monkeypatch.setattr(forecasting, "starting_up", SimpleNamespace(clock=lambda: clock.now))
    return clock


@pytest.mark.parametrize("slots", [1, 2, 3])
def test_the_estimate_follows_the_work_that_is_left(clock, slots):
    probes = [(name, 0) for name in reversed(SCHEMES)]
    jobs = [*probes, *((name, fold) for name in SCHEMES for fold in range(1, 20))]
    forecast = Forecast({job: SCHEMES[job[0]][0] for job in jobs}, lambda job: job[:1])
    reports, estimates = [], []

    def begin():
        forecast.begin(job := jobs.pop(0))
        _, seconds, count = SCHEMES[job[0]]
        for k in range(1, count + 1):
            heapq.heappush(reports, (clock.now + seconds * k / count, job, k == count))

    for _ in range(slots):
        begin()
    while reports:
        clock.now, job, is_last = heapq.heappop(reports)
        forecast.advance(job, 1 / SCHEMES[job[0]][2])
        if is_last:
            forecast.end(job, 0)
            if jobs:
                begin()
        estimates.append((clock.now, sum(forecast.outlook().values())))
    ratios = [left / (clock.now - now) for now, left in estimates if 0.1 < now / clock.now < 0.95]
    assert 0.5 < min(ratios) <= max(ratios) < 2


def test_a_silent_fit_takes_at_least_as_long_as_it_has_run(clock):
    forecast = Forecast(dict.fromkeys(range(10), 3), lambda _: ("weka",))
    forecast.begin(0)
    clock.now = 20
    assert forecast.outlook(guessing=False) == {("weka",): pytest.approx(180)}
    assert not forecast.knows_every_pace


def test_a_slow_first_step_foretells_nothing(clock):
    forecast = Forecast({0: 1}, lambda _: ("search",))
    forecast.begin(0)
    for clock.now in (5, 6, 7):
        forecast.advance(0, 0.01)
    assert forecast.outlook() == {("search",): pytest.approx(97)}


def test_fits_in_other_processes_are_timed_by_their_results(clock):
    forecast = Forecast(dict.fromkeys(range(10), 3), lambda _: ("far",))
    clock.now = 5
    for job in (0, 1):
        forecast.end(job, 5)
    assert forecast.outlook() == {("far",): pytest.approx(20)}


def test_the_clock_stands_still_while_starting_up():
    before = progress.starting_up.clock()
    with progress.starting_up, progress.starting_up:
        stopped = progress.starting_up.clock()
        time.sleep(0.01)
        assert before <= stopped == progress.starting_up.clock()
    assert progress.starting_up.clock() > stopped


@pytest.mark.parametrize("command", ["evaluate", "experiment"])
def test_a_long_run_says_so_once_and_names_what_shortens_it(command, monkeypatch, capsys, tmp_path):
    monkeypatch.chdir(tmp_path)
    words = [command, "peak.arff", "-schemes", "CSONBR", "-x", "2", "-num-slots", "1", "-I"]
    monkeypatch.setattr(meter, "_CHECK_EVERY", 0.005)
    assert main([*words, "100"]) == 0
    assert "will take" not in capsys.readouterr().err
    monkeypatch.setattr(meter, "LONG_SECONDS", 0)
    monkeypatch.setattr(meter, "_PATIENCE", 0)
    assert main([*words, "200"]) == 0
    (notice,) = re.findall(".*will take.*", capsys.readouterr().err)
    assert all(word in notice for word in ("CSONBR takes longest", "-x,", "-I,", "-time-limit"))


def test_the_bar_names_the_scheme_and_the_fold(monkeypatch):
    seen, task = set(), progress.task

    def watch(label, total, status=None):
        statuses.extend(filter(None, [status]))
        return task(label, total, status)

    statuses = []
    monkeypatch.setattr(progress, "task", watch)
    with progress.followed(lambda _: seen.add(statuses[0]()[0])):
        main(["evaluate", "peak.arff", "-schemes", "CSONBR", "-x", "2", "-I", "2", "-num-slots", "1"])
    assert {"CSONBR, all rows", "CSONBR, fold 1 of 2", "CSONBR, fold 2 of 2"} <= seen
