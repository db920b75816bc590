"""A model remembers how its file was read."""

import sqlite3
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.places import SAMPLES
from wekaplugin import PooledNBRegressor, load_model, read_dataset
from wekaplugin.cli.main import main


@pytest.fixture
def rows(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(0)
    score, kind = rng.normal(600, 50, 300).round(), rng.choice(["a", "b"], 300).astype(object)
    rows = pd.DataFrame(
        {"score": score, "kind": kind, "y": score / 10 + 5 * (kind == "a") + rng.normal(size=300)}
    )
    rows.loc[::9, "score"], rows.loc[::7, "kind"] = -77, "unknown"
    rows.to_csv("rows.csv", index=False)  # as -77.0
    assert (
        main(
            [
                "evaluate",
                "rows.csv",
                "-missing",
                "-77,unknown",
                "-schemes",
                "PooledNBR",
                "-x",
                "2",
                "-d",
                "m.json",
            ]
        )
        == 0
    )
    return rows


def test_codes_stay_missing_at_every_door(rows, capsys):
    model, blank = load_model("m.json"), rows.replace({-77: np.nan, "unknown": None})
    assert model.ranges_[0, 0] > 300
    expected = model.predict(blank)
    assert model.predict(rows).tolist() == expected.tolist()
    rows.to_parquet("rows.parquet")
    rows.astype({"score": object}).replace({"score": {-77: "unknown"}}).to_csv("words.csv", index=False)
    for name in ("rows.csv", "rows.parquet", "words.csv"):
        assert main(f"predict m.json {name} -o out.csv".split()) == 0
        np.testing.assert_allclose(pd.read_csv("out.csv")["prediction"], expected)
    capsys.readouterr()
    assert main(["evaluate", "-l", "m.json", "-T", "rows.csv"]) == 0
    assert f"{np.sqrt(np.mean((expected - rows['y']) ** 2)):.4f}" in capsys.readouterr().out
    assert main(["export", "m.json", "-o", "m.sql"]) == 0
    for table in (rows, pd.read_csv("words.csv")):
        table.to_sql("data", database := sqlite3.connect(":memory:"), index=False)
        np.testing.assert_allclose(pd.read_sql(Path("m.sql").read_text(), database)["prediction"], expected)


def test_a_frame_carries_them_to_the_model(rows):
    model = PooledNBRegressor().fit(*read_dataset("rows.csv", missing="-77").xy())
    assert model.predict(rows).tolist() == model.predict(rows.replace({-77: np.nan})).tolist()


def test_the_order_of_dates_and_lenient_numbers_are_remembered(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lines = [
        f"{day:02}/{month:02}/2024,{day if day > 1 else 'lost'},{month}"
        for month in range(1, 13)
        for day in range(1, 6)
    ]
    Path("rows.csv").write_text("\n".join(["day,dose,y", *lines]))
    assert (
        main(
            [
                "evaluate",
                "rows.csv",
                "-date-order",
                "dmy",
                "-numeric",
                "dose",
                "-schemes",
                "PooledNBR",
                "-x",
                "2",
                "-d",
                "m.json",
            ]
        )
        == 0
    )
    Path("new.csv").write_text("day,dose\n02/11/2024,broken\n")
    assert main(["predict", "m.json", "new.csv", "-o", "out.csv"]) == 0
    assert pd.read_csv("out.csv")["prediction"][0] == pytest.approx(11, abs=0.5)


@pytest.mark.parametrize("sample", ["model-1-nbr.json", "pooled-2-regressor.json"])
def test_an_old_model_still_reads_a_percentage_as_it_did(sample, tmp_path):
    model = load_model(SAMPLES / sample)
    cells = {a.name: a.labels[0] if a.is_nominal else "" for a in model.attributes_}
    j = next(j for j in model.model_.used if model.attributes_[j].kind == "numeric")
    found = []
    for sign in ("", "%"):
        cell = f"{model.ranges_[j, 1] * 0.9:.6f}{sign}"
        pd.DataFrame([cells | {model.attributes_[j].name: cell}]).to_csv(tmp_path / "new.csv", index=False)
        assert (
            main(["predict", str(SAMPLES / sample), f"{tmp_path}/new.csv", "-o", f"{tmp_path}/out.csv"]) == 0
        )
        found.append(pd.read_csv(tmp_path / "out.csv")["prediction"][0])
    assert found[0] == found[1]
