"""Names, and a diagnosis that one patient has, are planted, and sought in every file."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wekaplugin import PooledNBRegressor, SNBSelector, load_model
from wekaplugin.cli.main import main

RARE = "Huntington"


def patients(rows=150):
    rng = np.random.default_rng(0)
    diagnosis = np.r_[[RARE], rng.choice(["asthma", "diabetes", "gout"], rows - 1)]
    income = rng.lognormal(10.5, 0.5, rows).round(2)
    cost = 20 * np.log(income) + 15 * (diagnosis == "gout") + rng.normal(0, 2, rows)
    names = [f"Secret {k}" for k in np.maximum(np.arange(rows), 1)]  # two have one name
    emails = [f"secret{k // 3}@example.org" for k in range(rows)]
    return pd.DataFrame(
        {"name": names, "email": emails, "diagnosis": diagnosis, "income": income, "cost": cost}
    )


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    with zipfile.ZipFile(path) as book:
        return "".join(book.read(name).decode() for name in book.namelist())


@pytest.mark.parametrize(
    ("scheme", "has_classes"),
    [("PooledNBR", False), ("PooledNBR -steps 4", False), ("NBR", False), ("CSONBR -I 5", False),
     ("PooledNB", True), ("SNB", True), ("NB", True), ("CSONBR -I 5", True)],
)  # fmt: skip
def test_no_file_holds_a_name(scheme, has_classes, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = patients()
    rows["cost"] = np.where(rows["cost"] > 215, "high", "low") if has_classes else rows["cost"]
    rows.to_csv("rows.csv", index=False)
    Path("out").mkdir()
    lines = [f"evaluate rows.csv -x 2 -schemes {scheme} -d out/m.json -report out/r.html -json out/e.json"]
    lines += ["explain out/m.json -json out/x.json"]
    if has_points := not scheme.startswith(("NBR", "CSO")):
        lines += [f"export out/m.json -o out/m.{ending}" for ending in ("sql", "xlsx", "html")]
    assert [main(line.split()) for line in lines] == [0] * len(lines)
    everything = "".join(map(text_of, Path("out").iterdir())) + capsys.readouterr().out
    assert "diabetes" in everything
    assert "secret" not in everything.lower()
    assert not (has_points and RARE in everything)
    incomes = {f"{x:.2f}" for x in rows["income"] if x % 1 and scheme != "NBR"}  # which is its rows
    assert not incomes.intersection(re.findall(r"[\d.]+", everything))
    assert main(["explain", "out/m.json", "rows.csv", "-rows", "5"]) == 0
    assert "Row 5 (name Secret 4," in capsys.readouterr().out
    model, X = load_model("out/m.json"), rows.drop(columns="cost")[:1]
    if has_points:
        answer = getattr(model, "predict_proba", model.predict)
        assert answer(X).tolist() == answer(X.assign(diagnosis="new")).tolist()


def test_a_table_that_was_joined_twice_names_nobody():
    rows = pd.concat([patients()] * 2)
    model = PooledNBRegressor().fit(rows.drop(columns="cost"), rows["cost"])
    assert "Secret" not in repr(model.attributes_)


def test_a_count_is_so_many_rows():
    X = pd.DataFrame({"town": np.repeat([f"town {k}" for k in range(20)], 2)})
    weights = np.column_stack([np.arange(20) * 5 + 1, 100 - np.arange(20) * 5]).ravel()
    model = SNBSelector().fit(X, ["no", "yes"] * 20, sample_weight=weights)
    assert len(model.attributes_[0].labels) == 20
