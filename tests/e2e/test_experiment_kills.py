"""Real processes, killed halfway. Dask listens on loopback only."""

import json
import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import pytest

from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.evaluation.experiment import cluster
from wekaplugin.evaluation.experiment.running import Failure

FILES = [str(bundled_sets()[name]) for name in ("peak.arff", "veteran.arff")]
WORDS = ["experiment", *FILES, "-paper", "-schemes", "LR,NBR,CSONBR", "-I", "60", "-runs", "12"]
RUNS = 2 * (2 + 12)
TABLES = ["results.csv", "results-ranks.csv", "results.md", "results.tex"]


def tables(folder):
    return {name: Path(folder, name).read_bytes() for name in TABLES}


def saved_runs(folder):
    return {path: path.stat().st_mtime_ns for path in Path(folder).glob("runs/*.json")}


def wait_until(condition, process):
    deadline = time.monotonic() + 240
    while not condition():
        assert process.poll() is None, "the process ended too soon"
        assert time.monotonic() < deadline
        time.sleep(0.005)


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    folder = tmp_path_factory.mktemp("unbroken")
    assert main([*WORDS, "-o", str(folder), "-num-slots", "2"]) == 0
    return tables(folder)


@pytest.fixture
def start():
    with ExitStack() as stack:

        def start(*words, **options):
            process = stack.enter_context(
                subprocess.Popen([sys.executable, "-m", *map(str, words)], **options)
            )
            stack.callback(process.kill)
            return process

        yield start


def test_a_killed_experiment_carries_on_without_repeating_work(expected, start, tmp_path, capsys):
    process = start("wekaplugin", *WORDS, "-o", tmp_path, "-num-slots", "1")
    wait_until(lambda: len(saved_runs(tmp_path)) >= 8, process)
    process.kill()
    process.wait()
    before = saved_runs(tmp_path)
    assert len(before) < RUNS

    assert main([*WORDS, "-o", str(tmp_path)]) == 0
    assert f"made, {len(before)} reused" in capsys.readouterr().out
    assert before.items() <= saved_runs(tmp_path).items()
    assert tables(tmp_path) == expected


def test_ctrl_c_says_where_the_finished_runs_are(start, tmp_path):
    process = start("wekaplugin", *WORDS, "-o", tmp_path, "-num-slots", "1", stderr=subprocess.PIPE)
    wait_until(lambda: saved_runs(tmp_path), process)
    process.send_signal(signal.SIGINT)
    notices = process.communicate()[1].decode()
    assert process.returncode == 130
    assert f"finished runs are saved in {tmp_path / 'runs'}" in notices and "Traceback" not in notices


def test_a_dask_cluster_that_loses_a_worker_gives_the_same_tables(expected, start, tmp_path):
    distributed = pytest.importorskip("distributed")
    loopback = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    contact = tmp_path / "scheduler.json"
    scheduler = start("dask", "scheduler", *loopback, "--port", "0", "--scheduler-file", contact)
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"), scheduler)
    address = json.loads(contact.read_text())["address"]
    workers = [
        start("dask", "worker", address, *loopback, "--nthreads", "1", "--no-nanny", "--name", f"w{k}")
        for k in (0, 1)
    ]

    with distributed.Client(address, set_as_default=False) as observer:
        observer.wait_for_workers(2, timeout=240)
        names = {place: worker["name"] for place, worker in observer.scheduler_info()["workers"].items()}
        client = start("wekaplugin", *WORDS, "-o", tmp_path, "-scheduler", address)
        wait_until(lambda: len(saved_runs(tmp_path)) >= 6, client)
        busiest, tasks = max(observer.processing().items(), key=lambda item: len(item[1]))
        assert tasks
        workers[int(names[busiest][1])].kill()
        assert len(saved_runs(tmp_path)) < RUNS
        assert client.wait(240) == 0
    assert tables(tmp_path) == expected

    words = [*WORDS, "-S", "100", "-o", tmp_path, "-scheduler", address]
    client = start("wekaplugin", *words, stderr=subprocess.PIPE, text=True)
    wait_until(lambda: len(saved_runs(tmp_path)) > RUNS, client)
    scheduler.kill()
    message = f"wekaplugin: error: lost the scheduler at {address}; finished runs are saved\n"
    assert client.communicate(timeout=240)[1] == message
    assert client.returncode == 2


def test_an_absent_scheduler_gets_a_message(tmp_path, capsys, monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr("wekaplugin.evaluation.running.dask_client.CONNECT_SECONDS", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        assert main([*WORDS, "-o", str(tmp_path), "-scheduler", address]) == 2
    assert f"cannot reach a Dask scheduler at {address}" in capsys.readouterr().err


@pytest.mark.filterwarnings("ignore:waiting for workers")
def test_only_the_run_that_kills_its_worker_fails(monkeypatch):
    import dask
    import distributed

    def work(problem, job, version):
        time.sleep(0.2)  # until the other runs are queued behind it
        return os._exit(1) if job == "deadly" else ("done", [])

    class Named(str):
        dataset, scheme = "set", SimpleNamespace(name="scheme")

    monkeypatch.setattr(cluster, "_work", work)
    monkeypatch.setattr(cluster, "_hold", lambda problem: problem)  # so that no worker need import us
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "silence_logs": 100}
    with (
        dask.config.set({"distributed.scheduler.allowed-failures": 0}),
        distributed.LocalCluster(n_workers=1, threads_per_worker=1, **loopback) as local,
    ):
        execute = cluster.on_cluster(local.scheduler_address)
        outcomes = dict(execute({"set": 0}, [Named("deadly"), Named("a"), Named("b")], None))
    assert isinstance(outcomes.pop("deadly"), Failure)
    assert outcomes == {"a": "done", "b": "done"}
