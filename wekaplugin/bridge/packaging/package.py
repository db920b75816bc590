"""The WEKA package: its zip, and its place in the user's WEKA_HOME."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from wekaplugin import __version__
from wekaplugin.bridge.client.jvm import java_command
from wekaplugin.bridge.packaging.archives import archive
from wekaplugin.bridge.runtime import PLUGIN_JAR, find_java
from wekaplugin.errors import SetupError
from wekaplugin.files import StrPath, replacing

NAME = "wekaplugin"

# WEKA's package list crashes, or skips the package, if most of these are absent.
_DESCRIPTION = f"""\
PackageName={NAME}
Version={__version__}
Date=2026-12-25
Title=Readable models: points models, CSO-NBR and Selective Naive Bayes
Category=Regression, Classification, Attribute selection
Author=The wekaplugin developers
Maintainer=The wekaplugin developers
License=GPL 3.0 or later
Description=Naive Bayes for numeric and nominal classes, and attribute selection. It needs the Python \\
  package wekaplugin, of the same version.
PackageURL=file:{NAME}.zip
Depends=weka (>=3.8.0)
"""
_PYTHON_RECORD = "python.txt"
_REINSTALL = "run 'wekaplugin package -install'"
_TRIAL_ROWS = "@relation trial\n@attribute x numeric\n@attribute y numeric\n@data\n1,2\n2,4\n3,5\n4,8\n"
_PATIENCE = 300


def installed_folder() -> Path:
    return Path(os.environ.get("WEKA_HOME") or Path.home() / "wekafiles") / "packages" / NAME


def write_zip(path: StrPath) -> None:
    """Files must be at the zip's root, or WEKA unpacks them but never loads them."""
    with replacing(path, binary=True) as stream:
        stream.write(archive(_contents()))


def install() -> Path:
    """Install with WEKA's own package manager, in place of any earlier version."""
    folder = installed_folder()
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        write_zip(Path(scratch, f"{NAME}.zip"))
        output = _manage("-install-package", str(Path(scratch, f"{NAME}.zip")))
    if any(_read(folder / name) != content for name, content in _contents().items()):
        raise SetupError(f"WEKA did not install the package in {folder}; close WEKA and try again.\n{output}")
    return folder


def uninstall() -> bool:
    """Whether there was anything to remove."""
    folder = installed_folder()
    if not folder.exists():
        return False
    output = _manage("-uninstall-package", NAME)
    if folder.exists():
        raise SetupError(f"WEKA did not remove {folder}; close WEKA and try again.\n{output}")
    return True


def check() -> Iterator[str]:
    """Yield what works, step by step, and raise at the first thing that does not."""
    java = find_java()
    yield f"Java {java.version} is at {java.home}"
    folder = installed_folder()
    if not folder.is_dir():
        raise SetupError(f"there is no package in {folder}; {_REINSTALL}, with WEKA_HOME as WEKA has it")
    found = re.search(rb"^Version=(\S+)", _read(folder / "Description.props"), re.MULTILINE)
    version = found[1].decode(errors="replace") if found else None
    if version not in (__version__, None):
        raise SetupError(f"the package in {folder} is version {version}, not {__version__}; {_REINSTALL}")
    if version is None or _read(folder / PLUGIN_JAR.name) != PLUGIN_JAR.read_bytes():
        raise SetupError(f"the package in {folder} is damaged, or from another build; {_REINSTALL}")
    yield f"Package {version} is in {folder}"
    recorded = os.fsdecode(_read(folder / _PYTHON_RECORD)).strip()
    _try_a_fit()
    python = os.environ.get("WEKAPLUGIN_PYTHON") or recorded
    yield f"WEKA fitted a model with the Python {f'at {python}' if python else 'on PATH'}"


def _contents() -> dict[str, bytes]:
    return {
        "Description.props": _DESCRIPTION.encode(),
        PLUGIN_JAR.name: PLUGIN_JAR.read_bytes(),
        _PYTHON_RECORD: os.fsencode(sys.executable) + b"\n",  # unresolved: a venv's link is what selects it
    }


def _try_a_fit() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        rows = Path(scratch, "trial.arff")
        rows.write_text(_TRIAL_ROWS, "utf-8")
        output = _run_weka("weka.Run", "weka.classifiers.bayes.NBR", "-t", str(rows), "-no-cv")
    if "Root mean squared error" not in output:
        if "Can't find scheme" in output:
            raise SetupError(
                f"WEKA does not load the package; enable it in the package manager, or {_REINSTALL}"
            )
        cause = output.partition("\n\tat ")[0].replace("weka.core.WekaException: ", "")
        raise SetupError(f"WEKA could not fit a model.\n{cause.strip()}")


def _manage(*words: str) -> str:
    output = _run_weka("weka.core.WekaPackageManager", "-offline", *words)
    # WEKA rebuilds this list. The user's WEKA may be older than ours, and should make its own.
    installed_folder().with_name("installedPackageCache.ser").unlink(missing_ok=True)
    return output


def _run_weka(*words: str) -> str:
    """All that it prints, since WEKA's exit status is 0 even when it fails."""
    environment = {**os.environ, "WEKA_HOME": str(installed_folder().parent.parent)}
    try:
        return subprocess.run(
            [*java_command(with_plugin=False), *words],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            env=environment,
            errors="replace",
            timeout=_PATIENCE,
        ).stdout.strip()
    except subprocess.TimeoutExpired:
        raise SetupError(f"{words[0]} did not finish in {_PATIENCE} seconds") from None


def _read(path: Path) -> bytes:
    return path.read_bytes() if path.is_file() else b""
