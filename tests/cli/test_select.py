"""``wekaplugin select``, from its files to its text, JSON and reduced data."""

import json
import subprocess
import sys
from pathlib import Path

import arff
import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from tests.places import SAMPLES
from wekaplugin import SNBClassifier, SNBSelector, read_dataset
from wekaplugin.cli.main import main
from wekaplugin.data.io.writing import write_arff

TOPICS = ["sport", "money", "travel"]
ALL_TOPICS = ("-c", "sport,money,travel")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def select(capsys):
    def run(*words):
        status = main(["select", *words, "-json", "out.json"])
        output = capsys.readouterr()
        assert status == 0, output.err
        return output, json.loads(Path("out.json").read_text(), parse_constant=pytest.fail)

    return run


@pytest.fixture
def halves():
    data = read_dataset("topics.arff")
    train, test = data.take(np.arange(600)), data.take(np.arange(600, 1000))
    write_arff(train, "train.arff")
    write_arff(test, "test.arff")
    return train, test


def csv(name, header, rows):
    Path(name).write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
    return name


def keys_of(document):
    if isinstance(document, list):
        return keys_of(document[0])
    return {key: keys_of(value) for key, value in document.items()} if isinstance(document, dict) else None


@pytest.mark.slow
def test_the_module_runs_as_a_command():
    command = [sys.executable, "-m", "wekaplugin.select", "iris.arff", "-N", "1"]
    lines = [line.split() for line in subprocess.check_output(command, text=True).splitlines()]
    assert ["Attribute", "Level", "MAP", "Weight", "Refitted"] in lines
    assert [line[:2] for line in lines if "<-" in line] == [["1", "petalwidth"]]


def test_text_json_and_estimator_agree(select):
    output, result = select("biopsy.arff", "-N", "3", "-method", "snb", "-S", "7")
    selector = SNBSelector(max_features=3, method="snb", random_state=7).fit(
        *read_dataset("biopsy.arff").xy()
    )
    assert sorted(result["selected"]) == sorted(selector.get_feature_names_out())
    assert [point["auc"] for point in result["curve"]] == selector.curve_.tolist()
    attributes = result["targets"]["class"]["attributes"]
    for key, expected in [("level", selector.levels_), ("map", selector.map_), ("weight", selector.weights_)]:
        assert [attribute[key] for attribute in attributes] == expected.tolist()
    text = " ".join(output.out.split())
    for a in attributes:
        assert f"{a['name']} {a['level']:.4f} {'yes' if a['map'] else 'no'} {a['weight']:.3f}" in text


def test_held_out_auc_is_that_of_a_classifier_on_the_reduced_files(select, halves):
    _, result = select(
        "train.arff", "-T", "test.arff", *ALL_TOPICS, "-N", "8", "-prior", "classic", "-o", "r.arff"
    )
    aucs = []
    for topic in TOPICS:
        model = SNBClassifier(method="nb", prior="classic").fit(*read_dataset(f"r-{topic}.arff").separate())
        X, y = read_dataset(f"r-{topic}-test.arff").separate()
        aucs.append(roc_auc_score(y == model.classes_[1], model.predict_proba(X)[:, 1]))
    assert [result["targets"][topic]["curve"][7]["test_auc"] for topic in TOPICS] == pytest.approx(aucs)
    assert result["curve"][7]["test_auc"] == pytest.approx(np.mean(aucs))
    spread = result["ensemble"]["test_auc"]
    assert 0.7 < spread["min"] < spread["mean"] < spread["max"]


def test_selection_never_sees_the_held_out_rows(select, halves):
    _, alone = select("train.arff", *ALL_TOPICS)
    _, tested = select("train.arff", *ALL_TOPICS, "-T", "test.arff")
    _, split = select("topics.arff", *ALL_TOPICS, "-split-percentage", "60", "-preserve-order")
    assert split == tested
    assert tested["selected"] == alone["selected"]
    assert all(tested["targets"][t]["attributes"] == alone["targets"][t]["attributes"] for t in TOPICS)


def test_reduced_files_are_sparse_and_hold_one_label_each(select, halves):
    output, result = select("train.arff", "-T", "test.arff", "-c", "301-303", "-N", "5", "-o", "reduced")
    assert len(list(Path("reduced").iterdir())) == output.out.count("Wrote") == 6
    for topic in TOPICS:
        for data, ending in zip(halves, ("", "-test"), strict=True):
            path = Path("reduced", f"train-reduced-{topic}{ending}.arff")
            names = [name for name, _ in arff.loads(path.read_text())["attributes"]]
            assert names == [*(name for name in data.names if name in result["selected"]), topic]
            reduced = read_dataset(path)
            assert reduced.is_sparse
            assert np.array_equal(reduced.dense(), data.select([data.index(name) for name in names]).dense())


def test_a_spreadsheet_with_an_identifier_is_reduced_to_dense_arff(select):
    _, result = select("penguins.csv", "-c", "Species", "-N", "2", "-o", "two.arff.gz")
    levels = {a["name"]: a["level"] for a in result["targets"]["Species"]["attributes"]}
    reduced = read_dataset("two.arff.gz")
    assert levels["Bird"] == 0
    assert (len(reduced), reduced.is_sparse) == (327, False)
    assert set(reduced.names) == {*result["selected"], "Species"}


def test_a_short_path_points_to_fill(select):
    output, result = select("iris.arff", "-N", "3")
    assert len(result["selected"]) == 2
    assert "-fill adds the next best" in output.out
    assert select("iris.arff", "-N", "3", "-fill")[1]["selected"] == [*result["selected"], "sepallength"]


def test_noise_selects_nothing(select):
    csv("noise.csv", "x,y", [(i // 2 * 0.37, "ab"[i % 2]) for i in range(100)])
    output, result = select("noise.csv", "-split-percentage", "70", "-o", "none.arff", "-report", "none.html")
    assert (result["selected"], result["curve"]) == ([], [])
    assert "No attribute is worth its cost" in output.out
    assert read_dataset("none.arff").names == ["y"]


def test_held_out_rows_with_a_new_class_or_only_one(select):
    csv("train.csv", "x,y", [(i / 7, "ab"[i > 20]) for i in range(40)])
    csv("new.csv", "x,y", [(0.5, "a"), (5, "b"), (5.5, "b"), (5, "?"), (0.1, "c")])
    # a ties with c and beats both b; b beats all; c was never seen.
    expected = (2.5 / 3 + 2 * 1 + 0.5) / 4
    assert select("train.csv", "-T", "new.csv")[1]["curve"][0]["test_auc"] == pytest.approx(expected)
    for label in "a?":
        output, result = select("train.csv", "-T", csv("one.csv", "x,y", [(0.5, label), (5, label)]))
        assert result["curve"][0]["test_auc"] is None
        assert "fewer than two classes of 'y'" in output.err


def test_the_report_names_the_selection(select):
    _, result = select("topics.arff", *ALL_TOPICS, "-split-percentage", "70", "-N", "4", "-report", "r.html")
    page = Path("r.html").read_text()
    assert all(name in page for name in result["selected"])


def test_json_keeps_the_keys_of_the_first_release(select):
    first = json.loads((SAMPLES / "select-1.json").read_text())
    assert keys_of(select("iris.arff", "-split-percentage", "70")[1]) == keys_of(first)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("auto93.arff", "is numeric, but select needs classes. For the regression schemes"),
        ("one.csv", "one.csv: the target 'y' has only one class, 'a'"),
        ("penguins.csv -c Bird", "'Bird' has 327 classes in 327 rows"),
        ("iris.arff -ignore 1-4", "no attribute besides the target"),
        ("iris.arff -fill", "-fill needs -N"),
        ("iris.arff -N 0", "-N must be a whole number of at least 1"),
        ("iris.arff -N 2 -free-size 3", "-free-size does not apply"),
        ("iris.arff -s 3", "there is no -split-percentage"),
        ("iris.arff -T iris.arff -split-percentage 50", "give only one"),
        ("iris.arff -o reduced.csv", "-o takes a folder, or a name that ends in .arff"),
        ("iris.arff -o nowhere/reduced.arff", "its folder does not exist"),
        ("iris.arff -json same -report same", "also reads or writes that file"),
        ("one.csv -json one.csv", "also reads or writes that file"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(words, message, capsys):
    csv("one.csv", "x,y", [(i / 3, "a") for i in range(20)])
    assert main(["select", *words.split()]) == 2
    output = capsys.readouterr()
    assert message in output.err
    assert (output.out, [path.name for path in Path().iterdir()]) == ("", ["one.csv"])


def test_a_new_label_among_the_held_out_rows_is_no_evidence(tmp_path):
    header = "@relation r\n@attribute x {usual,rare,new}\n@attribute y {well,sick}\n@data\n"
    (tmp_path / "train.arff").write_text(header + "usual,well\n" * 70 + "rare,sick\n" * 30)
    (tmp_path / "test.arff").write_text(header + "usual,well\nnew,well\n?,well\nrare,sick\n")
    words = [tmp_path / "train.arff", "-T", tmp_path / "test.arff", "-json", tmp_path / "out.json"]
    assert main(["select", *map(str, words)]) == 0
    found = json.loads((tmp_path / "out.json").read_text())
    assert found["curve"][0]["test_auc"] == found["refitted"]["test_auc"] == 1
    assert found["ensemble"]["test_auc"]["min"] == 1
