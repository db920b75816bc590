"""-text, and the commands that apply a model of text."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.words import texts
from wekaplugin import load_model, read_dataset, save_model
from wekaplugin.cli.main import main
from wekaplugin.data.io.writing import write_arff

X, Y = texts.reviews()


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X.assign(stars=Y).to_csv("stars.csv", index=False)
    X.assign(verdict=texts.classes(Y)).to_csv("verdicts.csv", index=False)
    texts.new_rows().to_csv("new.csv", index=False)

    def runner(line, status=0):
        assert main(line.split()) == status
        return capsys.readouterr()

    return runner


def figures(scheme):
    return json.loads(Path("found.json").read_text("utf-8"))["schemes"][scheme]


def test_every_format_gives_the_figures_of_the_estimator(run):
    table = X.assign(stars=Y)
    table.to_parquet("stars.parquet")
    table.to_excel("stars.xlsx", index=False)
    write_arff(read_dataset("stars.csv").with_texts([1]), "stars.arff")
    expected = np.sqrt(np.mean((texts.model("PooledNBR").predict(X) - Y) ** 2))
    for ending, test in (("csv", "arff"), ("arff", "parquet"), ("parquet", "xlsx"), ("xlsx", "csv")):
        printed = run(f"evaluate stars.{ending} -text 2 -T stars.{test} -json found.json -d model.json")
        assert figures("PooledNBR")["rmse"] == pytest.approx(expected, 1e-3)
        assert "superb +" in printed.out and "sentences" not in printed.err
    run("evaluate -l model.json -T stars.parquet -json found.json")
    assert figures("PooledNBR")["rmse"] == pytest.approx(expected, 1e-3)


def test_the_vocabulary_is_that_of_the_training_rows(run):
    table = X.assign(stars=Y)
    table.loc[450:, "review"] += " late"
    table.loc[:299, "review"] += " early"
    table.assign(stars=Y + 9 * (Y.index < 300) + 9 * (Y.index >= 450)).to_csv("late.csv", index=False)
    run("evaluate late.csv -text review -split-percentage 75 -preserve-order -json found.json")
    assert figures("PooledNBR")["rmse"] > 8


def test_predict_and_explain_name_the_words(run):
    run("evaluate verdicts.csv -text review -schemes PooledNB -x 2 -d model.json -report report.html")
    assert "<h2>Words</h2>" in Path("report.html").read_text("utf-8")
    model, rows = load_model("model.json"), texts.new_rows()
    found = pd.read_csv(io.StringIO(run("predict model.json new.csv -points -reasons 2").out))
    np.testing.assert_allclose(found["probability_good"], model.predict_proba(rows)[:, 1])
    np.testing.assert_allclose(found["points_review"], model.points(rows)["review"])
    reasons = found["reason_1"] + found["reason_2"]
    assert "review is blank" in reasons[0] and "review has 'superb'" in reasons[4]
    printed = run("explain model.json new.csv -rows 5 -json why.json -report why.html").out
    assert "=== Words of row 5 ===" in printed
    why = json.loads(Path("why.json").read_text("utf-8"))
    assert set(why["rows"][0]["words"]["review"]) == {"superb", "(any text)"}
    assert {"attribute", "word", "share", "class", "effect"} == set(why["words"][0])


def test_schemes_that_take_no_text_say_so(run):
    printed = run("evaluate stars.csv -text review -schemes NBR,PooledNBR -x 2 -json found.json")
    assert "NBR takes no text" in printed.err
    assert figures("PooledNBR")["rmse"] < figures("NBR")["rmse"] / 2
    assert "no other attribute" in run("evaluate stars.csv -text 2 -ignore 1,3 -schemes NBR", 2).err


def test_an_experiment_tells_text_from_labels(run):
    line = "experiment verdicts.csv -schemes SNB -x 2"
    assert "'review' holds sentences, and each is read as one label; -text" in run(line).err
    assert "1 run made" in run(f"{line} -text review").out
    assert "1 reused" in run(f"{line} -text 2").out


def test_select_ranks_words(run):
    run("select verdicts.csv -text review -split-percentage 80 -N 3 -json found.json -o few.arff")
    selected = json.loads(Path("found.json").read_text("utf-8"))["selected"]
    assert set(selected) == {"price", "review: superb", "review: awful"}
    few = read_dataset("few-test.arff")
    assert len(few) == 120 and set(few.column(few.index("review: superb"))) == {0, 1}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("-text stars", "'stars' cannot be both text and the target"),
        ("-text review -nominal 2", "'review' cannot be both text and nominal"),
        ("-text review -steps 3", "no room for the words of 'review'"),
        ("-text reviews", "did you mean 'review'?"),
        ("-text review -increasing review", "'review' is text"),
    ],
)
def test_mistakes(run, options, message):
    assert message in run(f"evaluate stars.csv {options}", 2).err


@pytest.mark.parametrize("output", ["model.xlsx", "model.sql", "model.sql -dialect postgres"])
def test_a_format_that_cannot_find_words_names_the_term(run, output):
    save_model(texts.model("SNB"), "model.json")
    assert "the term 'review' (words) cannot be exported" in run(f"export model.json -o {output}", 2).err
    assert not Path(output.split()[0]).exists()
