import _thread
import operator
import os
import threading
import time
from types import SimpleNamespace

import joblib
import psutil
import pytest

from wekaplugin import parallel
from wekaplugin.errors import SetupError
from wekaplugin.parallel import Abandoned, Pool, checkpoint, count_slots


@pytest.mark.parametrize(("slots", "backend"), [(1, "threads"), (3, "threads"), (2, "processes")])
def test_results_keep_their_order(slots, backend):
    with Pool(2, slots, backend) as pool:
        assert pool.map(pow, range(8)) == [1, 2, 4, 8, 16, 32, 64, 128]


def test_an_error_ends_the_other_tasks_even_in_nested_pools():
    started, ended = threading.Event(), []

    def endless(_, __):
        started.set()
        try:
            while True:
                checkpoint()
        except Abandoned:
            ended.append(True)
            raise

    def task(_, fails):
        if fails:
            started.wait()
            raise KeyError
        with Pool(None, 2) as inner:
            inner.map(endless, [0])

    with pytest.raises(KeyError), Pool(None, 2) as pool:
        pool.map(task, [False, True])
    assert ended == [True]


def test_a_dead_worker_is_reported():
    with pytest.raises(SetupError, match="worker process died"), Pool(os._exit, 2, "processes") as pool:
        pool.map(operator.call, [1])


def test_slot_counts():
    assert [count_slots(None), count_slots(3), count_slots(-1000)] == [1, 3, 1]
    assert count_slots(0) == count_slots(-1) >= 1


@pytest.mark.filterwarnings("error")
def test_leaving_the_block_kills_the_processes_and_drops_their_queue():
    with Pool(os.getpid, 2, "processes") as pool:
        (pid,) = pool.map(lambda getpid, _: getpid(), [None])
        pool.completed(lambda _, seconds: time.sleep(seconds), [600] * 20)
    assert not psutil.pid_exists(pid)


def test_no_slot_count_follows_joblib():
    with joblib.parallel_config(n_jobs=3):
        assert [count_slots(None), count_slots(2)] == [3, 2]


def test_ctrl_c_is_seen_though_it_wakes_no_wait():
    """That is how it arrives on Windows, and how `interrupt_main` sends it."""
    stopped = []

    def task(*_):
        time.sleep(0.05)
        _thread.interrupt_main()
        try:
            for _ in range(2000):
                time.sleep(0.01)
                checkpoint()
        except Abandoned:
            stopped.append(True)

    with pytest.raises(KeyboardInterrupt), Pool(None, 2) as pool:
        pool.map(task, [0])
    assert stopped


def test_windows_gets_no_more_processes_than_it_can_wait_for(monkeypatch):
    asked = []
    monkeypatch.setattr(parallel, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(parallel, "_Processes", lambda _, slots: asked.append(slots))
    with Pool(None, 128, "processes"):
        assert asked == [60]
