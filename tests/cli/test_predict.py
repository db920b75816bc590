"""wekaplugin predict, against the estimators that it applies."""

import csv
import io
import re
import tracemalloc
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from wekaplugin import NBRegressor, SNBClassifier, SNBSelector, read_dataset, save_model
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.cli.main import main
from wekaplugin.cli.predict import job as predict_rows
from wekaplugin.data.io import streams, text

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.errors.DataWarning")

TRAINING = pd.DataFrame(
    {"size": np.arange(1.0, 13), "soil": ["clay", "=sand"] * 6, "yield": np.arange(12) ** 1.5 + [0, 5] * 6}
)


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    fitted = NBRegressor(calibrate=False).fit(TRAINING[["size", "soil"]], TRAINING["yield"])
    save_model(fitted, "model.json")
    return fitted


@pytest.fixture
def predict(capsys):
    """The output's columns as texts, and the messages."""

    def run(content, *options, status=0):
        Path("new").write_text(content, "utf-8")
        assert main(["predict", "model.json", "new", *options]) == status
        output, messages = capsys.readouterr()
        return {
            name: list(cells) for name, *cells in zip(*csv.reader(io.StringIO(output)), strict=True)
        }, messages

    return run


def numbers(texts):
    return list(map(float, texts))


def test_rows_keep_their_order_and_identifiers_across_chunks(predict, model, monkeypatch):
    monkeypatch.setattr(text, "BLOCK_BYTES", 16)
    monkeypatch.setattr(predict_rows, "_DENSE_CELLS", 30)
    names = ["007", "NA", "12345678901234567890", "a, b", *map(str, range(30))]
    rows = pd.DataFrame({"soil": ["clay", None] * 17, "id": names, "size": np.linspace(12, 1, 34)})
    columns, messages = predict(rows.to_csv(index=False), "-coverage", "0.5")
    assert list(columns) == ["soil", "id", "size", "prediction", "lower", "upper"]
    assert columns["id"] == names
    assert messages.count("notice") == messages.count("intervals are uncalibrated") == 1
    written = np.transpose([numbers(columns[name]) for name in ("prediction", "lower", "upper")])
    expected = np.column_stack([model.predict(rows), model.predict_interval(rows, 0.5)])
    np.testing.assert_allclose(written, expected, rtol=1e-12)


def test_a_messy_file_gives_the_clean_files_output(predict):
    clean, _ = predict("size,soil,yield\n2.5,clay,1.5\n,clay,\n")
    assert predict("Plots\n\nsize;soil;yield\n2,5; clay ;1,5\n;;\nn/a;clay;-\n")[0] == clean


def test_a_trained_label_is_not_taken_for_a_row_of_totals(predict):
    assert predict("soil,size\nclay,1\nTotal,1\n")[0]["soil"] == ["clay"]
    save_model(
        NBRegressor(calibrate=False).fit(
            TRAINING[["soil", "size"]].replace("=sand", "Total"), TRAINING["yield"]
        ),
        "model.json",
    )
    assert predict("soil,size\nclay,1\nTotal,1\n")[0]["soil"] == ["clay", "Total"]


def test_the_target_may_hold_anything_and_old_predictions_are_kept(predict):
    columns, _ = predict(
        "size,soil,yield,prediction,note\n2,clay,to come,7,x\n", "-coverage", "0", "-ignore", "note"
    )
    assert list(columns) == ["size", "soil", "yield", "prediction", "prediction_2"]
    assert (columns["yield"], columns["prediction"]) == (["to come"], ["7"])


def test_unseen_labels_and_far_values_are_counted(predict):
    columns, messages = predict("size,soil\n3,peat\n3,\n23,loam\n24,clay\n-11,clay\n-500,clay\n")
    assert columns["prediction"][0] == columns["prediction"][1]
    assert "never saw: 2 (2 in 'soil')" in messages
    assert "far outside the training range: 3 (3 in 'size')" in messages


@pytest.mark.slow
def test_formulas_stay_text_in_csv_and_unchanged_in_arff(predict):
    written = "size,soil,@note\n-3,=sand,+cmd|x\n4,clay,-2.5\n"
    columns, _ = predict(written)
    assert [columns["size"], columns["soil"], columns["'@note"]] == [
        ["-3", "4"],
        ["'=sand", "clay"],
        ["'+cmd|x", "-2.5"],
    ]
    predict(written, "-o", "out.arff")
    in_weka = java_class("weka.core.Instances")(
        java_class("java.io.FileReader")(str(Path("out.arff").resolve()))
    )
    assert [in_weka.get(0).stringValue(j) for j in (1, 2)] == ["=sand", "+cmd|x"]
    assert in_weka.get(1).value(3) == float(columns["prediction"][1])


@pytest.mark.parametrize(("most_labels", "kind"), [(100, "nominal"), (15, "string")])
def test_arff_output_declares_labels_that_come_late(predict, monkeypatch, most_labels, kind):
    monkeypatch.setattr(text, "BLOCK_BYTES", 16)
    monkeypatch.setattr(streams, "MOST_LABELS", most_labels)
    soils = [f"soil {i}" for i in range(35)]
    predict("size,soil\n" + "".join(f"1,{soil}\n" for soil in soils), "-o", "out.arff.gz")
    written = read_dataset("out.arff.gz")
    assert (written.attributes[1].kind, written.to_frame()["soil"].tolist()) == (kind, soils)


def test_class_probabilities_from_a_sparse_file():
    X, y = read_dataset("topics.arff").separate("sport", ignore=["money", "travel"])
    model = SNBClassifier().fit(X, y)
    save_model(model, "topics.json")
    assert main(["predict", "topics.json", "topics.arff", "-o", "out.csv"]) == 0
    written = pd.read_csv("out.csv", dtype={"prediction": str})
    assert list(written) == ["sport", "money", "travel", "prediction", "probability_0", "probability_1"]
    assert written["prediction"].tolist() == model.predict(X).tolist()
    np.testing.assert_allclose(written.iloc[:, -2:], model.predict_proba(X), rtol=1e-12)


def test_a_date_is_predicted_as_a_date(predict):
    days = pd.Series(pd.date_range("2024-01-01", periods=12), name="ripe")
    save_model(NBRegressor(calibrate=False).fit(TRAINING[["size"]], days), "model.json")
    assert predict("size\n6\n")[0]["prediction"][0].startswith("2024-01-0")


@pytest.mark.parametrize(
    ("written", "options", "cause"),
    [
        ("soil,area\nclay,1\n", [], "new: missing attribute 'size'"),
        ("size,soil\n1,clay\nbig,clay\n", [], "new, line 3: 'big' is not a number"),
        ("size,soil\n", [], "no rows"),
        (
            "@relation r\n@attribute size real\n@attribute soil {clay}\n@data\n" + "1,clay\n" * 99 + "1",
            [],
            "line 104",
        ),
        ("size,soil\n1,clay\n", ["-coverage", "1"], "-coverage must be"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_leaves_the_old_output_alone(predict, monkeypatch, written, options, cause):
    monkeypatch.setattr(text, "BLOCK_BYTES", 100)
    Path("out.csv").write_text("old")
    assert cause in predict(written, "-o", "out.csv", *options, status=2)[1]
    assert Path("out.csv").read_text() == "old"
    assert len(list(Path().iterdir())) == 3


def test_inputs_are_not_overwritten_and_a_selector_is_refused(predict):
    assert "overwrite an input" in predict("size,soil\n1,clay\n", "-o", "./model.json", status=2)[1]
    save_model(SNBSelector().fit(TRAINING[["size"]], TRAINING["soil"]), "model.json")
    assert "predicts nothing" in predict("size\n1\n", status=2)[1]


@pytest.mark.parametrize("output", ["out.csv", "out.arff"])
def test_memory_does_not_grow_with_the_file(monkeypatch, output):
    monkeypatch.setattr(text, "BLOCK_BYTES", 4096)
    peaks = []
    for rows in (600, 2000, 8000):  # the first run fills caches
        Path("new.csv").write_text(
            "id,size,soil\n" + "".join(f"{i:0200}x,{i % 9},clay\n" for i in range(rows))
        )
        tracemalloc.start()
        status = main(["predict", "model.json", "new.csv", "-o", output, "-coverage", "0"])
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert status == 0
    assert peaks[2] - peaks[1] < 6000 * 100


@pytest.mark.parametrize("output", ["out.xlsx", "out.parquet"])
def test_workbooks_and_parquet_files_are_written(predict, model, monkeypatch, output):
    monkeypatch.setattr(text, "BLOCK_BYTES", 16)
    rows = pd.DataFrame(
        {"id": ["007", "x"] * 9, "size": [2.5, None] * 9, "soil": ["clay"] * 17 + ["=sand"]},
    )
    predict(rows.to_csv(index=False), "-o", output, "-coverage", "0")
    written = pd.read_excel(output, engine="calamine") if "xlsx" in output else pd.read_parquet(output)
    pd.testing.assert_frame_equal(written, rows.assign(prediction=model.predict(rows)), rtol=1e-12)


def test_a_parquet_file_keeps_its_long_identifiers():
    rows = TRAINING.assign(id=2**60 + np.arange(12))
    rows.to_parquet("new.parquet")
    for output, read in (("out.parquet", pd.read_parquet), ("out.csv", pd.read_csv)):
        assert main(["predict", "model.json", "new.parquet", "-o", output]) == 0
        assert read(output)["id"].tolist() == rows["id"].tolist()


@pytest.mark.parametrize("options", [["-format", "xlsx"], ["-o", "out.parquet.gz"], ["-o", "out.xls"]])
def test_an_output_that_could_not_be_opened_is_refused(predict, options):
    assert re.search("needs a file|cannot write", predict("size,soil\n1,clay\n", *options, status=2)[1])
