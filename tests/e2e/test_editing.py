"""A workbook that LibreOffice has saved goes round: edit, evaluate, monitor, export, SQL and WEKA."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.e2e.test_export_workbook import recalculate
from tests.export import fitted, generated
from tests.schemes.pooled.generated import lending
from wekaplugin import load_model, read_dataset, save_model
from wekaplugin.bridge.client.baselines import WekaModel
from wekaplugin.cli.main import main

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on the PATH")

NAMES = ["a scaled card", "PooledNBR", "a card for a number", "a card for classes"]


def run(*words):
    return main(list(map(str, words)))


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editing")
    for name in NAMES:
        save_model(fitted.model(name), folder / f"{name}.json")
        assert run("edit", folder / f"{name}.json", "-o", folder / f"{name}.xlsx") == 0
    for name, change in {"edited": "={}-40", "broken": "many"}.items():
        book = openpyxl.load_workbook(folder / f"{NAMES[0]}.xlsx")
        cell = next(row[5] for row in book["Points"].rows if row[2].value == "007")
        cell.value = change.format(cell.value)
        book.save(folder / f"{name}.xlsx")
    recalculate(folder)
    X, y = lending(1000, 1)
    X.assign(default=y["default"]).to_csv(folder / "loans.csv", index=False)
    return folder


@pytest.mark.parametrize("name", NAMES)
def test_an_unchanged_workbook_gives_the_same_answers(folder, name):
    assert (
        run("edit", folder / f"{name}.json", folder / "done" / f"{name}.xlsx", "-o", folder / "same.json")
        == 0
    )
    models = fitted.model(name), load_model(folder / "same.json")
    np.testing.assert_allclose(
        *(m.points_model().answer_rows(generated.rows(models[0]), 0.9) for m in models), 1e-13
    )


def test_an_edit_reaches_every_scorer(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)
    assert (
        run(
            "edit",
            f"{NAMES[0]}.json",
            "done/edited.xlsx",
            "loans.csv",
            "-keep-base",
            "-note",
            "Policy 7",
            "-o",
            "new.json",
        )
        == 0
    )
    old, new, data = fitted.model(NAMES[0]), load_model("new.json"), read_dataset("loans.csv")
    X, _ = data.xy()
    assert (new.predict_score(X) == old.predict_score(X) - 40 * (X["region"] == "007")).all()
    assert (
        f"The decision changed in {(new.predict(X) != old.predict(X)).sum()} rows" in capsys.readouterr().out
    )
    assert run("evaluate", "-l", "new.json", "loans.csv") == run("export", "new.json", "-o", "new.sql") == 0
    assert "Policy 7" in capsys.readouterr().out and "Policy 7" in Path("new.sql").read_text()
    with closing(sqlite3.connect(":memory:")) as connection:
        X.to_sql("data", connection)
        assert (
            pd.read_sql(Path("new.sql").read_text(), connection).sort_values("index")["score"]
            == new.predict_score(X)
        ).all()
    weka = WekaModel(f"weka.classifiers.bayes.PooledNB -saved {folder}/new.json").fit(data, 6)
    np.testing.assert_allclose(
        weka.predict(data)[:, data.attributes[6].labels.index("yes")], new.predict_proba(X)[:, 1], 1e-9
    )


def test_a_fault_names_its_row_and_nothing_is_written(folder, capsys):
    assert (
        run("edit", folder / f"{NAMES[0]}.json", folder / "done/broken.xlsx", "-o", folder / "none.json") == 2
    )
    assert "(region, label 007): its points are not a number" in capsys.readouterr().err
    assert (
        run("edit", folder / f"{NAMES[1]}.json", folder / "done/edited.xlsx", "-o", folder / "none.json") == 2
    )
    assert "another model" in capsys.readouterr().err and not (folder / "none.json").exists()


def test_a_scheduled_job_hears_of_a_shift(folder, monkeypatch):
    monkeypatch.chdir(folder)
    pd.read_csv("loans.csv", dtype={"region": str}).eval("income = income / 2").to_csv(
        "poor.csv", index=False
    )
    assert run("monitor", f"{NAMES[0]}.json", "loans.csv", "-limit", 0.1) == 0
    assert (
        run("monitor", f"{NAMES[0]}.json", "poor.csv", "-limit", 0.1, "-by", "owner", "-json", "out.json")
        == 1
    )
    found = json.loads(Path("out.json").read_text())
    assert found["psi"]["income"] > 1 and list(found["periods"]) == ["0", "1"] and found["auc"] > 0.7
