"""The worker: stopping, dying, and set-ups that cannot work."""

import io
import os
import subprocess
import sys

import jpype
import numpy as np
import psutil
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.e2e.weka_tools import CSONBR, NBR, find_worker, is_idle, is_running, wait_until, wait_until_busy
from wekaplugin import NBRegressor, __version__, read_dataset
from wekaplugin.bridge.client.baselines import make_classifier
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import finish, java_class, java_command
from wekaplugin.bridge.worker import wire
from wekaplugin.data.io.bundled import bundled_sets

PEAK = bundled_sets()["peak.arff"]
ENDLESS = f"{CSONBR} -I 1000000000"
with_scripts = pytest.mark.skipif(os.name == "nt", reason="the stand-ins for Python are shell scripts")


@pytest.fixture(scope="module")
def rows():
    return to_instances(read_dataset(PEAK), -1)


def building(spec, rows):
    return java_class("wekaplugin.Job").build(make_classifier(spec), rows)


def predictions(model, rows):
    return np.array(model.distributionsForInstances(rows))


def warm_worker(rows):
    """With the kernel loaded, since a cancellation that arrives during compilation ends the whole worker."""
    finish(building(f"{CSONBR} -I 1", rows))
    return find_worker()


@pytest.mark.parametrize("base", [NBR, "weka.classifiers.lazy.IBk"])
def test_stopping_one_fit_spares_the_worker_and_its_other_calls(base, rows):
    worker = warm_worker(rows)
    endless = building(f"{ENDLESS} -W {base}", rows)
    wait_until_busy(worker, 0.03)
    beside = building(f"{CSONBR} -I 30", rows)
    endless.cancel()
    assert "fitted on 10 artificial rows" in str(finish(beside))
    wait_until(lambda: is_idle(worker))
    assert is_running(worker)


def test_a_dead_worker_fails_its_fit_and_the_next_takes_over_the_models(rows):
    model = finish(building(NBR, rows))
    before, worker = predictions(model, rows), warm_worker(rows)
    endless = building(ENDLESS, rows)
    wait_until_busy(worker)
    worker.kill()
    with pytest.raises(jpype.JException, match=r"The Python worker died.*Run the scheme again"):
        finish(endless)
    assert str(model) == NBRegressor().fit(*read_dataset(PEAK).xy()).describe()
    np.testing.assert_array_equal(predictions(model, rows), before)
    assert find_worker().pid != worker.pid


@pytest.mark.parametrize("victim", ["java", "worker"])
def test_killing_either_side_in_a_fit_leaves_nothing_running(victim):
    words = [*ENDLESS.split(), "-t", PEAK, "-num-slots", "2", "-backend", "processes"]
    with subprocess.Popen([*java_command(), *words], stderr=subprocess.PIPE, text=True) as java:
        try:
            worker = wait_until(lambda: find_worker(java.pid))
            wait_until(lambda: any("--process-name" in child.cmdline() for child in worker.children()))
            family = [psutil.Process(java.pid), worker, *worker.children()]
            assert not any(process.net_connections() for process in family)
            {"java": java, "worker": worker}[victim].kill()
            wait_until(lambda: not any(map(is_running, family)))
        finally:
            java.kill()
        assert ("The Python worker died" in java.stderr.read()) == (victim == "worker")


@with_scripts
@pytest.mark.parametrize(
    ("script", "problem"),
    [
        (None, "is missing or cannot be run"),
        (f'exec "{sys.executable}" -I -S "$@"', "No module named 'wekaplugin'"),
        ("echo Welcome; echo wekaplugin worker 0.0.1; exec cat", f"0.0.1, but this package is {__version__}"),
        ("exec sleep 600", "did not answer within 2 seconds"),
    ],
)
def test_a_python_that_cannot_serve_is_named_with_the_remedy(script, problem, tmp_path):
    python = tmp_path / "python"
    if script:
        python.write_text(f"#!/bin/sh\n{script}\n")
        python.chmod(0o755)
    flags = [f"-Dwekaplugin.python={python}"]
    if "sleep" in (script or ""):
        flags.append("-Dwekaplugin.startSeconds=2")
    result = subprocess.run([*java_command(), *flags, NBR, "-t", PEAK], capture_output=True, text=True)
    assert f"The Python at {python} (named by -Dwekaplugin.python)" in result.stderr
    assert problem in result.stderr
    assert "wekaplugin package -install" in result.stderr


leaves = st.one_of(
    st.text(),
    st.lists(st.floats()).map(lambda numbers: np.array(numbers, np.float64)),
    st.lists(st.integers(-(2**31), 2**31 - 1)).map(lambda numbers: np.array(numbers, np.int32)),
)


@given(st.lists(st.recursive(leaves, st.lists, max_leaves=6), max_size=4))
def test_messages_survive_the_pipe_and_half_of_one_is_an_end(message):
    encoded = wire.encode_message(7, message)
    np.testing.assert_equal(wire.read_message(io.BytesIO(encoded)), (7, message))
    with pytest.raises(EOFError):
        wire.read_message(io.BytesIO(encoded[:-1]))
