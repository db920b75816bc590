"""An option that lists attributes means the same columns at every door, and is one setting."""

import json

import numpy as np
import pytest

from tests.schemes import toy
from wekaplugin.bridge import schemes as weka_schemes
from wekaplugin.cli.main import main
from wekaplugin.data.schema.columns import find_columns
from wekaplugin.errors import OptionError
from wekaplugin.options.option import ColumnList
from wekaplugin.schemes import registry

WATCH = ColumnList("-watch", "watch", str, None, "Attributes.", metavar="COLUMNS")
NAMES = ["id", "y", "a", "b", "c"]


class WatchingRegressor(toy.QuadrantRegressor):
    OPTIONS = (toy.SHRINKAGE, WATCH)

    def __init__(self, shrinkage=0.0, watch=None):
        self.shrinkage, self.watch = shrinkage, watch

    def facts(self):
        return {"last_watched": find_columns(self.watch, list(self.feature_names_in_), None)[-1]}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    entry = registry.Scheme(
        "Watching", {"numeric": WatchingRegressor}, WatchingRegressor.OPTIONS, weka_class="weka.Watching"
    )
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "SCHEMES", [*registry.SCHEMES, entry])
    np.savetxt(
        "t.csv", np.random.default_rng(1).random((20, 5)), delimiter=",", header=",".join(NAMES), comments=""
    )

    def runner(line):
        status = main(f"{line} t.csv -c y -ignore id -schemes Watching -x 2 -json o.json".split())
        out, errors = capsys.readouterr()
        return (out, json.loads((tmp_path / "o.json").read_text())) if status == 0 else errors

    return runner


def test_positions_count_the_columns_of_the_file(run):
    found = run("evaluate -watch c,4")[1]["schemes"]["Watching"]
    assert (found["options"]["-watch"], found["last_watched"]) == (["c", "b"], 1)
    assert "t.csv: -watch: there is no attribute named 'd'" in run("evaluate -watch a,d")


def test_an_experiment_takes_the_list_as_one_setting_and_reuses_its_runs(run):
    schemes = run("experiment -watch a,last -shrinkage 0,5")[1]["datasets"]["t"]["schemes"]
    assert list(schemes) == ["Watching -shrinkage 0", "Watching -shrinkage 5"]
    assert all(scheme["options"]["-watch"] == ["a", "c"] for scheme in schemes.values())
    assert "0 runs made, 2 reused" in run("experiment -watch 3,c -shrinkage 0,5")[0]


@pytest.mark.usefixtures("run")
def test_in_weka_positions_count_the_class_too(monkeypatch):
    monkeypatch.setitem(weka_schemes.OPTIONS, "Watching", WatchingRegressor.OPTIONS)
    assert weka_schemes.keywords("Watching", ["-watch", "3-4"], NAMES) == {"watch": ["a", "b"]}


def test_python_gives_names_or_indices():
    for value in (None, "a", ["a", 2], (), np.array(["a"]), np.arange(2)):
        WATCH.check(value)
    for value in (3.5, [1.5], [True], {"a": 1}, [["a"]]):
        with pytest.raises(OptionError, match="watch must be a list of attributes"):
            WATCH.check(value)
