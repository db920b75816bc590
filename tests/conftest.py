import os
import shlex
import shutil
import signal
import subprocess

import pytest
from hypothesis import settings

from tests.places import ROOT

# A shell starts background jobs with Ctrl-C ignored, and the processes that we interrupt would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)

# The tests run side by side, and idle BLAS threads would spin on each other's cores.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

# The programs that tests start must find this checkout, and the tests' own helpers.
os.environ["PYTHONPATH"] = str(ROOT)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=40)
settings.load_profile("seeded")


def pytest_itemcollected(item):
    if "e2e" not in item.path.relative_to(ROOT).parts and not item.get_closest_marker("slow"):
        item.add_marker("quick")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and "CI" in os.environ:
        report.outcome, report.longrepr = "failed", f"no test may skip in CI: {report.longrepr[-1]}"
    return report


@pytest.fixture(scope="session", autouse=True)
def weka_home(tmp_path_factory):
    """Keep WEKA away from the user's own packages and settings."""
    os.environ["WEKA_HOME"] = str(tmp_path_factory.mktemp("wekafiles"))


@pytest.fixture
def screen(tmp_path, monkeypatch):
    """Start a display, and yield the file that mirrors its pixels."""
    if not shutil.which("Xvfb"):
        pytest.skip("the Explorer needs a display to itself, and Xvfb is not installed")
    command = [*shlex.split("Xvfb -displayfd 1 -nolisten tcp -screen 0 1320x820x24 -fbdir"), tmp_path]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            monkeypatch.setenv("WEKA_HOME", str(tmp_path / "wekafiles"))
            yield tmp_path / "Xvfb_screen0"
        finally:
            server.terminate()


@pytest.fixture(autouse=True)
def no_java_in_quick_tests(request, monkeypatch):
    if request.node.get_closest_marker("quick"):
        monkeypatch.setattr(
            "wekaplugin.bridge.client.jvm._start", lambda *_, **__: pytest.fail("mark it slow")
        )
