"""WEKA's Explorer in a JVM of its own, with our schemes on its class path."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from wekaplugin.bridge.client.jvm import java_command
from wekaplugin.bridge.runtime import find_java
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.writing import write_arff
from wekaplugin.errors import SetupError


def check_display() -> None:
    if sys.platform not in ("win32", "darwin") and not os.environ.get("DISPLAY"):
        raise SetupError("the Explorer needs a display, and DISPLAY is not set; over ssh, connect with -X")


def open_explorer(data: Dataset | None) -> None:
    """Return when the user closes it. WEKA gets a copy of `data`, and so sees the rows as we read them."""
    command = [*java_command(find_java(with_windows=True)), "-Dfile.encoding=UTF-8", "wekaplugin.Launcher"]
    with tempfile.TemporaryDirectory() as scratch:
        if data is not None:
            command.append(str(Path(scratch, "data.arff")))
            write_arff(data, command[-1])
        with subprocess.Popen(command, stdin=subprocess.PIPE) as explorer:  # it ends when this pipe closes
            status = explorer.wait()
    if status:
        raise SetupError(f"the Explorer ended with status {status}")
