"""How a command ends when it is told to, or cannot print."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="Windows has no such signals")

HALFWAY = """
import signal, sys
from wekaplugin.cli import main
from wekaplugin.files import replacing

def write(_):
    with replacing("out.txt") as stream:
        stream.write("half")
        try:
            signal.raise_signal(signal.{name})
        finally:
            signal.raise_signal(signal.{name})
    return 0

signal.signal(signal.{name}, signal.{disposition})
main._dispatch = write
sys.exit(main.main([]))
"""


def signalled(folder, name, disposition):
    script = HALFWAY.format(name=name, disposition=disposition)
    result = subprocess.run([sys.executable, "-c", script], cwd=folder, capture_output=True, text=True)
    return result.returncode, result.stderr, [path.name for path in folder.iterdir()]


@pytest.mark.parametrize(("name", "status"), [("SIGTERM", 143), ("SIGHUP", 129)])
def test_termination_leaves_no_draft(tmp_path, name, status):
    assert signalled(tmp_path, name, "SIG_DFL") == (status, "wekaplugin: interrupted\n", [])


def test_nohup_is_respected(tmp_path):
    assert signalled(tmp_path, "SIGHUP", "SIG_IGN") == (0, "", ["out.txt"])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no /dev/full")
def test_full_standard_output_gets_one_message():
    with Path("/dev/full").open("w") as full:
        result = subprocess.run(
            [sys.executable, "-m", "wekaplugin", "-h"], stdout=full, stderr=subprocess.PIPE
        )
    (message,) = result.stderr.splitlines()
    assert result.returncode == 2
    assert b"standard output" in message
