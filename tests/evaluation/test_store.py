"""Saved runs outlive a version, but not a revision of their scheme.

Release 0.1 made samples/runs-1 with the commands of `RELEASED`, and with LR and PooledNBR on auto93.
"""

import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from tests.places import SAMPLES
from wekaplugin import read_dataset
from wekaplugin.cli.main import main
from wekaplugin.evaluation.catalogue import build_scheme
from wekaplugin.evaluation.experiment import store
from wekaplugin.evaluation.experiment.first_release import is_unchanged
from wekaplugin.evaluation.protocols import Protocol
from wekaplugin.evaluation.recipes import WekaRecipe
from wekaplugin.schemes import registry

RELEASED = {
    "auto93 -schemes NBR,CSONBR": (0, 2),
    "iris biopsy -schemes NB,SNB,CSONBR": (0, 6),
    "auto93 -c 2 -schemes SNB,CSONBR": (2, 0),  # makers that a fold never saw, and six classes
}


@pytest.fixture
def experiment(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(store, "__version__", "9.0")
    shutil.copytree(SAMPLES / "runs-1", "results/runs")

    def run(line):
        """The numbers of runs made and reused."""
        assert main(f"experiment {line} -x 2 -I 3 -swarm-size 6 -num-slots 1".split()) == 0
        text, run.notices = capsys.readouterr()
        words = text.splitlines()[-1].split()
        return int(words[0]), int(words[3])

    return run


def identity(name, problem, given=None, seed=None):
    return store.identity(
        store.fingerprint(problem), build_scheme(name, problem, given or {}, paper=False), seed
    )


@pytest.mark.parametrize("line", RELEASED)
def test_the_first_releases_runs_give_the_figures_of_new_ones(experiment, line):
    assert experiment(line) == RELEASED[line]
    assert ("for SNB, CSONBR than the one that saved" in experiment.notices) == bool(RELEASED[line][0])
    assert experiment(line)[0] == 0 and "other results" not in experiment.notices
    assert experiment(f"{line} -o fresh")[1] == 0
    kept, fresh = (pd.read_csv(f"{folder}/results-runs.csv") for folder in ("results", "fresh"))
    pd.testing.assert_frame_equal(
        kept.drop(columns="seconds"), fresh.drop(columns="seconds"), check_like=True
    )
    assert {path.name for path in (SAMPLES / "runs-1").iterdir()} <= {
        p.name for p in Path().glob("results/*/*")
    }


def test_a_baseline_is_reused_and_the_first_pooled_model_never(experiment):
    runs, problem = store.RunStore("results/runs"), Protocol(folds=2).problem(read_dataset("auto93.arff"), 22)
    assert runs.find(identity("LR", problem), problem).scores["instances"] == 93
    pooled = identity("PooledNBR", problem, seed=1)
    assert runs.find(pooled, problem) is None and runs.has_outdated(pooled, problem)


def test_a_new_revision_makes_runs_again_and_a_new_version_does_not(experiment, monkeypatch):
    assert experiment("peak -schemes NBR") == (1, 0) and "other results" not in experiment.notices
    versions = {json.loads(path.read_text()).get("version") for path in Path("results/runs").iterdir()}
    assert versions == {None, "9.0"}
    monkeypatch.setattr(store, "__version__", "10.0")
    assert experiment("peak auto93 -schemes NBR") == (0, 2)
    around = WekaRecipe("bagged", "meta.Bagging -W weka.classifiers.bayes.NBR")
    before = around.entry.revision
    monkeypatch.setattr(registry, "SCHEMES", [replace(s, revision=s.revision + 1) for s in registry.SCHEMES])
    assert experiment("peak auto93 -schemes NBR") == (2, 0) and "makes 2 runs again" in experiment.notices
    assert around.entry.revision > before > WekaRecipe("tree", "trees.J48").entry.revision


@pytest.mark.parametrize(
    ("name", "given", "expected"),
    [
        ("NBR", {}, False),
        ("NBR", {"-exact-rows": 3000}, True),
        ("NBR", {"-exact-rows": 3000, "-calibrate": True}, False),
        ("CSONBR", {}, False),
        ("CSONBR", {"-batch-rows": 0}, True),
        ("CSONBR", {"-batch-rows": 0, "-bounded": True}, False),
        ("CSONBR", {"-batch-rows": 0, "-time-limit": 5}, False),
    ],
)
def test_on_a_long_table_only_the_released_settings_are_unchanged(name, given, expected):
    data = read_dataset("concrete.arff").take(np.arange(2400) % 1000)
    problem = Protocol(folds=2).problem(data, len(data.attributes) - 1)
    assert is_unchanged(identity(name, problem, given), problem) == expected


@pytest.mark.parametrize("hold", [np.array, sparse.csr_array])
def test_snb_has_changed_with_weights_or_a_gap_that_a_fold_never_saw(hold):
    iris = read_dataset("iris.arff")
    gap = iris.values.copy()
    gap[0, 0] = np.nan
    tables = [iris, replace(iris, values=gap), replace(iris, weights=2 * iris.weights)]
    problems = [Protocol().problem(replace(data, values=hold(data.values)), 4) for data in tables]
    assert [is_unchanged(identity("MNB", problem), problem) for problem in problems] == [True, False, False]
