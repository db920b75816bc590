"""Each `load` imports a small package of kernels afresh, as a new process would."""

import importlib
import os
import shutil
import sys

import numba
import pytest

import wekaplugin
from tests.places import ROOT
from wekaplugin import compiling
from wekaplugin.errors import DataWarning

SOURCES = {
    "toy_constants": "SCALE = 2\nUNUSED = 0\n",
    "toy_callee": "from numba import njit\n@njit\ndef shifted(x):\n    return x + 1\n",
    "toy_caller": """
from wekaplugin.compiling import kernel
from wekaplugin.toy_callee import shifted
from wekaplugin.toy_constants import SCALE
@kernel
def scaled(x):
    return SCALE * shifted(x)
""",
}


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    places = list(wekaplugin.__path__)

    def load(old="", new=""):
        """The kernel's result for 1, and whether it came from the cache."""
        checkout = tmp_path / f"checkout{len(list(tmp_path.iterdir()))}"
        checkout.mkdir()
        for name, source in SOURCES.items():
            (checkout / f"{name}.py").write_text(source.replace(old, new))
            sys.modules.pop(f"wekaplugin.{name}", None)
        monkeypatch.setattr(wekaplugin, "__path__", [*places, str(checkout)])
        scaled = importlib.import_module("wekaplugin.toy_caller").scaled
        return scaled(1), bool(scaled.stats.cache_hits)

    return load


def test_only_a_change_to_what_is_compiled_compiles_again(load):
    assert load() == (4, False)
    assert load("UNUSED = 0", "UNUSED = 1") == (4, True)
    assert load("x + 1", "x + 2") == (6, False)
    assert load("SCALE = 2", "SCALE = 5") == (10, False)
    assert load() == (4, True)


@pytest.mark.parametrize("damage", [lambda saved: saved[:100], lambda saved: saved[:-99] + bytes(99)])
def test_a_damaged_file_is_compiled_again_and_mended(load, damage):
    load()
    (path,) = compiling.cache_folder().iterdir()
    path.write_bytes(damage(path.read_bytes()))
    assert [load(), load()] == [(4, False), (4, True)]


def test_without_a_writable_folder_it_runs_and_says_so_once(load, tmp_path):
    (tmp_path / "cache").touch()  # this stops root too, which a mode would not
    with pytest.warns(DataWarning, match="set NUMBA_CACHE_DIR") as caught:
        assert [load(), load()] == [(4, False), (4, False)]
    assert len(caught) == 1


def test_kernels_long_unused_are_deleted(load):
    compiling.cache_folder().mkdir(parents=True)
    old, recent = (compiling.cache_folder() / name for name in ("old.nbc", "recent.nbc"))
    recent.touch()
    os.utime(shutil.copy(recent, old), (0, 0))
    load()
    assert (old.exists(), recent.exists()) == (False, True)


def test_no_kernel_uses_numbas_own_cache():
    sources = (ROOT / "wekaplugin").rglob("*.py")
    assert [path.name for path in sources if "cache=True" in path.read_text("utf-8")] == []
