"""pip replaces the package, and leaves whatever was compiled from the old one."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv

import pytest
from hatchling.builders.wheel import WheelBuilder

from tests.places import ROOT

# A small kernel that adds up two results of `span_cost`, which is in another file.
COST = """
import numpy, wekaplugin
from wekaplugin.schemes.snb.modl.intervals import _best_cut
counts = numpy.array([[0, 0], [2, 0], [2, 2]])
print(wekaplugin.__version__, _best_cut(counts, 0, 2, numpy.log([1, 1, 2, 6]))[1])
"""


def edit(path, old, new):
    text = path.read_text("utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), "utf-8")


def test_an_upgrade_in_place_runs_a_changed_callee(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    source = tmp_path / "source"
    for name in ("wekaplugin", "datasets"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, source)
    venv.create(tmp_path / "venv")
    python = tmp_path / "venv" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")

    def install_and_run():
        (wheel,) = WheelBuilder(str(source)).build(directory=str(tmp_path), versions=["standard"])
        pip = [sys.executable, "-m", "pip", "--python", python, "install", "-qU", "--no-deps", "--no-index"]
        subprocess.run([*pip, "--no-compile", wheel], check=True)
        # Only the dependencies are borrowed, from the end of the path.
        code = f"import sys; sys.path.append({sysconfig.get_path('purelib')!r}){COST}"
        version, cost = subprocess.check_output([python, "-Ic", code], text=True).split()
        return version, float(cost)

    version, before = install_and_run()
    edit(source / "wekaplugin/__init__.py", f'"{version}"', '"99.0"')
    edit(source / "wekaplugin/schemes/snb/modl/costs.py", "    return cost + ", "    return 1 + cost + ")
    version, after = install_and_run()
    assert version == "99.0"
    assert after == pytest.approx(before + 2)
