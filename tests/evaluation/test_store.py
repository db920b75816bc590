"""Saved runs outlive a version, but not a revision of their scheme.

Releases 0.1 and 0.2 made samples/runs-1 and runs-2.
"""

import json
import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from tests.places import SAMPLES
from wekaplugin.cli.main import main
from wekaplugin.evaluation.configurations import WekaConfiguration
from wekaplugin.evaluation.experiment import store
from wekaplugin.schemes import registry


@pytest.fixture
def experiment(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(store, "__version__", "9.0")

    def run(line):
        """The numbers of runs made and reused."""
        assert main(f"experiment {line} -x 2 -I 3 -swarm-size 6 -num-slots 1".split()) == 0
        text, run.notices = capsys.readouterr()
        words = text.splitlines()[-1].split()
        return int(words[0]), int(words[3])

    return run


def test_every_stored_run_is_tabulated_as_it_stands(experiment, capsys, monkeypatch):
    for sample in ("runs-1", "runs-2"):
        shutil.copytree(SAMPLES / sample, "results/runs", dirs_exist_ok=True)
    saved = {path: path.read_text() for path in Path("results/runs").iterdir()}
    monkeypatch.setattr("wekaplugin.evaluation.experiment.running.run_trial", None)
    shown = []
    for files in ("auto93 iris biopsy", "auto93 -c 2"):
        assert main(f"experiment {files} -x 2 -stored -json out.json -report out.html".split()) == 0
        for found in json.loads(Path("out.json").read_text())["datasets"].values():
            shown += [
                (each["release"], run["rmse"]) for each in found["schemes"].values() for run in each["runs"]
            ]
    documents = map(json.loads, saved.values())
    assert sorted(shown) == sorted(
        (each.get("version", "0.1.0"), each["scores"]["rmse"]) for each in documents
    )
    assert {path: path.read_text() for path in Path("results/runs").iterdir()} == saved
    names = {
        "LR (0.1.0)",
        "LR (0.2.0)",
        "NB (0.1.0)",
        "SNB (0.2.0)",
        "CSONBR -n 3 (0.2.0)",
        "PooledNBR (0.1.0)",
    }
    assert names <= set(re.findall(r"\w+(?: -n \d)? \(0...0\)", capsys.readouterr().out))


def test_stored_says_when_the_folds_are_others(experiment, capsys):
    shutil.copytree(SAMPLES / "runs-2", "results/runs")
    assert main(["experiment", "auto93", "-x", "3", "-stored"]) == 2
    assert "holds no run of auto93 with this target and test mode" in capsys.readouterr().err


@pytest.mark.slow
def test_the_last_releases_runs_are_reused_unless_their_scheme_has_changed(experiment):
    shutil.copytree(SAMPLES / "runs-2", "results/runs")
    assert experiment("iris -schemes trees.J48,PooledNB") == (1, 1)


def test_a_new_revision_makes_runs_again_and_a_new_version_does_not(experiment, monkeypatch):
    assert experiment("peak auto93 -schemes NBR") == (2, 0) and "other results" not in experiment.notices
    versions = {json.loads(path.read_text()).get("version") for path in Path("results/runs").iterdir()}
    assert versions == {"9.0"}
    monkeypatch.setattr(store, "__version__", "10.0")
    assert experiment("peak auto93 -schemes NBR") == (0, 2)
    around = WekaConfiguration("bagged", "meta.Bagging -W weka.classifiers.bayes.NBR")
    before = around.entry.revision
    monkeypatch.setattr(registry, "SCHEMES", [replace(s, revision=s.revision + 1) for s in registry.SCHEMES])
    assert experiment("peak auto93 -schemes NBR") == (2, 0) and "makes 2 runs again" in experiment.notices
    assert around.entry.revision > before > WekaConfiguration("tree", "trees.J48").entry.revision
