"""One class and one line of registration make a family, which then works behind every door."""

import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.special import spence

from tests.e2e import databases, test_export_page, test_export_workbook
from tests.e2e.test_browser import browser  # noqa: F401
from tests.e2e.test_java_scorer import assert_scores_alike
from tests.export import generated, reference
from wekaplugin import load_model
from wekaplugin.cli.main import main
from wekaplugin.gam.choices import FAMILY_CHOICES
from wekaplugin.gam.families import Family


class Softplus(Family):
    formula = "ln(1 + exp(total))"

    def mean(self, totals):
        return np.log(1 + np.exp(np.clip(totals, -30, 300)))

    def link(self, means):
        return np.log(np.expm1(means))

    def variance(self, means):
        return -np.expm1(-means)  # the slope of the mean, so the link is canonical

    def loss(self, y, totals):
        def area(t):
            return -spence(1 + np.exp(np.clip(t, -30, 300)))

        best = self.link(y + 1e-9)
        return area(totals) - area(best) - y * (totals - best)


@pytest.fixture(autouse=True)
def case(monkeypatch, tmp_path):
    monkeypatch.setitem(FAMILY_CHOICES, "softplus", Softplus("a toy, with a softplus link"))
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    table = pd.DataFrame({"x": rng.normal(size=600).round(2), "shop": rng.choice(["a", "b"], 600)})
    means = np.log1p(np.exp(1 + 2 * table["x"] + 3 * (table["shop"] == "b")))
    table.assign(y=rng.gamma(20, means / 20)).to_csv("sales.csv", index=False)
    run("evaluate sales.csv -schemes PooledNBR -family softplus -x 2 -num-slots 1 -d m.json -json e.json")
    model = load_model("m.json")
    return reference.case_of(model, generated.rows(model, 20))


def run(line):
    assert main(line.split()) == 0


def test_the_commands(case):
    assert json.loads(Path("e.json").read_text())["schemes"]["PooledNBR"]["correlation"] > 0.9
    totals = case.added.filter(like="points").sum(axis=1)
    np.testing.assert_allclose(case.added["prediction"], np.log1p(np.exp(totals)), 1e-9)
    points = case.model.points(pd.DataFrame({"x": [0, 0], "shop": ["a", "b"]})).sum(axis=1)
    assert points.diff()[1] == pytest.approx(3, abs=0.3)
    run("explain m.json sales.csv -report page.html -json rows.json")
    assert "The prediction of y is ln(1 + exp(total))." in Path("page.html").read_text()
    row = json.loads(Path("rows.json").read_text())["rows"][0]
    assert row["baseline"] + sum(row["contributions"].values()) == pytest.approx(row["prediction"])


def test_wekas_scorer(case):
    assert_scores_alike(case.model)


@pytest.mark.parametrize("dialect", databases.OPENERS)
def test_the_query(case, dialect):
    run(f"export m.json -o m.sql -dialect {dialect}")
    with databases.connected(dialect) as database:
        database.load("data", case.rows)
        names, rows = database.run(Path("m.sql").read_text())
    case.check(pd.DataFrame(rows, columns=names).sort_values("id")[list(case.answers)].to_dict("list"))


@test_export_workbook.pytestmark
def test_the_workbook(case, tmp_path):
    run("export m.json -o m.xlsx -rows 20")
    rows = reference.plain_rows(case.rows)
    test_export_workbook.fill("m.xlsx", case.rows.names, rows, rows[0])
    found = test_export_workbook.answers(test_export_workbook.recalculate(tmp_path)("m"))
    case.check({name: found[name] for name in case.answers})


@test_export_page.pytestmark
def test_the_calculator(case, browser, tmp_path):  # noqa: F811
    run("export m.json -o m.html")
    rows = np.flatnonzero(~np.isnan(case.rows.values[:, 1:]).all(axis=1))  # an empty form has no answer
    case = replace(case, rows=case.rows.take(rows), added=case.added.iloc[rows])
    (page := browser.new_page()).goto((tmp_path / "m.html").as_uri())
    typed = zip(*map(test_export_page.entered, case.rows.attributes[1:], case.rows.values.T[1:]), strict=True)
    answers = np.array([found[0] for found in page.evaluate(test_export_page.ENTER, list(map(list, typed)))])
    case.check(dict(zip(case.answers, answers.T.astype(float), strict=True)))
