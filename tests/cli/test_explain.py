"""The explain command."""

import json

import numpy as np
import pytest
from sklearn.linear_model import Ridge

import wekaplugin
from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
NEW = str(bundled_sets()["penguins-new.csv"])
MASS = "Body mass (g)"


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder, data = tmp_path_factory.mktemp("models"), wekaplugin.read_dataset(bundled_sets()["penguins.csv"])
    for name, model, target in [
        ("cso", wekaplugin.CSONBRegressor(max_iter=10, swarm_size=10), MASS),
        ("ridge", wekaplugin.CSONBRegressor(max_iter=1, swarm_size=4, estimator=Ridge()), MASS),
        ("snb", wekaplugin.SNBClassifier(), "Species"),
        ("selector", wekaplugin.SNBSelector(), "Species"),
    ]:
        wekaplugin.save_model(model.fit(*data.xy(target, ignore=["Bird"])), folder / name)
    return folder


@pytest.fixture
def explain(models, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(model, *words, status=0):
        assert main(["explain", str(models / model), *words]) == status
        printed = capsys.readouterr()
        return printed.err if status else printed.out

    return run


@pytest.mark.parametrize("name", ["cso", "ridge", "snb", "selector"])
def test_a_model_alone_is_its_text(explain, models, name):
    assert explain(name) == wekaplugin.load_model(models / name).describe() + "\n"


@pytest.mark.parametrize("name", ["cso", "snb"])
def test_json_holds_every_row_and_adds_up(explain, models, tmp_path, name):
    text = explain(name, NEW, "-json", "out.json")
    assert "first 3 of 17 rows" in text
    document, model = json.loads((tmp_path / "out.json").read_text()), wekaplugin.load_model(models / name)
    new, rows = wekaplugin.read_dataset(NEW).to_frame(), document["rows"]
    assert [row["row"] for row in rows] == list(range(1, 18))
    assert [row["prediction"] for row in rows] == list(model.predict(new))
    if name == "cso":
        expected = model.predict_log_density(new, [row["outcome"] for row in rows])
        assert document["neighbours"][0]["row"] == model.explain_global().neighbours["row"][0] + 1
    else:
        expected = model.predict_log_proba(new).max(axis=1)
    totals = [row["log_prior"] + sum(row["evidence"].values()) + row["normaliser"] for row in rows]
    np.testing.assert_allclose(totals, expected, atol=1e-9)
    assert document["importances"] == model.explain_global().importances.to_dict("records")


def test_the_printed_evidence_adds_up_when_it_is_cut_short(explain):
    text = explain("cso", NEW, "-rows", "last,9", "-N", "2")
    assert text.index("Row 17 (Bird") < text.index("Row 9 (Bird P171, actual 4800)")
    lines = text.split("Row 9")[1].split("\n\n")[1].splitlines()[1:]
    *parts, posterior = (float(line.split()[-1]) for line in lines)
    assert len(parts) == 5
    assert "weaker" in lines[2]
    assert sum(parts) == pytest.approx(posterior, abs=0.004)


def test_columns_may_be_shuffled_and_the_target_absent(explain, tmp_path):
    new = wekaplugin.read_dataset(NEW).to_frame()
    new.drop(columns=[MASS, "Bird"]).iloc[:, ::-1].to_csv(tmp_path / "new.csv", index=False)
    shuffled, plain = (
        explain("cso", "new.csv", "-rows", "2"),
        explain("cso", NEW, "-rows", "2", "-ignore", "Bird"),
    )
    assert shuffled.split("=== Row 2:")[1] == plain.split("=== Row 2 (actual 3250):")[1]
    assert "nearest to each" in plain
    assert "nearest to each" not in shuffled


def test_new_labels_and_far_values_get_a_notice(models, tmp_path, capsys):
    new = wekaplugin.read_dataset(NEW).to_frame()[:1]
    new.assign(**{"Island": "Elba", "Bill depth (mm)": 900}).to_csv(tmp_path / "new.csv", index=False)
    assert main(["explain", str(models / "cso"), str(tmp_path / "new.csv")]) == 0
    printed = capsys.readouterr()
    assert "1 in 'Island'" in printed.err
    assert "1 in 'Bill depth (mm)'" in printed.err
    assert "a new label" in printed.out


def test_another_base_learner_still_shows_its_rows(explain):
    text = explain("ridge", NEW)
    assert "Artificial 10" in text
    assert "Evidence" not in text


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (["cso", "-rows", "1"], "no data file is named"),
        (["cso", NEW, "-rows", "18"], "the file has 17 rows"),
        (["cso", NEW, "-rows", "0"], "out of range"),
        (["cso", NEW, "-rows", "P011"], "takes row numbers"),
        (["cso", NEW, "-ignore", "Brid"], "Bird"),
        (["cso", NEW, "-nominal", "Brid"], "Bird"),
        (["cso", NEW, NEW], "name a saved model"),
        (["cso", "iris.arff"], "missing attribute 'Island'"),
        (["cso", NEW, "-report", NEW], "also reads or writes"),
        (["cso", "-report", "absent/page.html"], "folder does not exist"),
        (["selector", NEW], "selects attributes"),
        ([NEW], "not a wekaplugin model"),
    ],
)
def test_mistakes_get_a_message_and_write_nothing(explain, tmp_path, words, message):
    assert message in explain(*words, "-json", "out.json", status=2)
    assert not list(tmp_path.iterdir())
