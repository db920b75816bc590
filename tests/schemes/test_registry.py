"""A scheme needs its estimator and an entry, and nothing else knows of it."""

import io
import json
import re

import numpy as np
import pandas as pd
import pytest

import wekaplugin
from tests.schemes import toy
from wekaplugin.cli.main import main
from wekaplugin.errors import OptionError
from wekaplugin.schemes import registry

ROWS = pd.DataFrame(
    [(a, b, 10 * (a > 2) * (b > 2) + a) for a in range(6) for b in range(6)], columns=list("aby")
)
MEANS = ROWS.groupby([ROWS["a"] > 2, ROWS["b"] > 2])["y"].transform("mean")


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(registry, "SCHEMES", [*registry.SCHEMES, toy.ENTRY])
    ROWS.to_csv("rows.csv", index=False)

    def runner(line):
        assert main(line.split()) == 0
        return capsys.readouterr().out

    return runner


def test_it_is_evaluated_saved_applied_and_explained(run, tmp_path):
    text = run("evaluate rows.csv -schemes quadrants -T rows.csv -d model.json -json found.json")
    assert "Quadrant means" in text and "Effects on y" in text
    found = json.loads((tmp_path / "found.json").read_text())["schemes"]["Quadrants"]
    assert found["rmse"] == pytest.approx(np.std(MEANS - ROWS["y"]))
    assert found["options"] == {"-shrinkage": 0}

    predicted = pd.read_csv(io.StringIO(run("predict model.json rows.csv")))
    assert predicted["prediction"].to_numpy() == pytest.approx(MEANS)

    assert "Row 36 (actual 15): predicted 14" in run("explain model.json rows.csv -rows last -json why.json")
    why = json.loads((tmp_path / "why.json").read_text())
    (row,) = why["rows"]
    assert row["log_prior"] + sum(row["evidence"].values()) + row["normaliser"] == pytest.approx(
        row["log_posterior"]
    )
    assert [line["attribute"] for line in why["importances"]] == ["a", "b"]


def test_it_has_a_report(run, tmp_path):
    run("evaluate rows.csv -schemes Quadrants -x 2 -report page.html")
    page = (tmp_path / "page.html").read_text("utf-8")
    assert all(text in page for text in ("Effect on y", "Importance", "Quadrants as text"))


def test_an_experiment_varies_its_option(run):
    text = run("experiment rows.csv -schemes NBR,Quadrants -shrinkage 0,5 -x 2")
    assert "Quadrants -shrinkage 0" in text and "Quadrants -shrinkage 5" in text


def test_the_help_and_the_package_know_it(run):
    text = " ".join(run("evaluate -h").split())
    assert (
        re.search(r"on request [\w,]*Quadrants", text) and "Quadrants: -shrinkage X Rows of average" in text
    )
    assert wekaplugin.QuadrantRegressor is toy.QuadrantRegressor


def test_an_unknown_scheme_is_an_error(run, monkeypatch):
    run("evaluate rows.csv -schemes Quadrants -x 2 -d model.json")
    monkeypatch.setattr(registry, "SCHEMES", registry.SCHEMES[:-1])
    with pytest.raises(wekaplugin.DataError, match="'QuadrantRegressor' is not one of our estimators"):
        wekaplugin.load_model("model.json")
    with pytest.raises(OptionError, match="unknown scheme 'Quadrants'"):
        registry.named("Quadrants")


@pytest.mark.parametrize("scheme", registry.SCHEMES, ids=lambda scheme: scheme.name)
def test_an_entry_declares_its_estimators_options(scheme):
    taken = {option for target in scheme.estimators for option in scheme.estimator(target).OPTIONS}
    assert taken == set(scheme.options)
