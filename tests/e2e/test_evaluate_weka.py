"""``evaluate`` against WEKA's own command line."""

from dataclasses import replace

import numpy as np
import pytest

from wekaplugin import read_dataset
from wekaplugin.bridge.client.baselines import LINEAR_REGRESSION, NAIVE_BAYES, make_classifier
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.cli.main import main
from wekaplugin.data.bundled import bundled_sets
from wekaplugin.data.writing import write_arff

CLASSES = {"LR": LINEAR_REGRESSION, "WekaNB": NAIVE_BAYES}


def weka_output(scheme, *words):
    return str(
        java_class("weka.classifiers.Evaluation").evaluateModel(make_classifier(CLASSES[scheme]), words)
    )


def our_output(capsys, scheme, *words):
    assert main(["evaluate", "-schemes", scheme, *words]) == 0
    return capsys.readouterr().out


def block(text, start):
    """The paragraph that begins at the last line with `start`."""
    first = text.rfind("\n", 0, text.rindex(start)) + 1
    return [line.rstrip() for line in text[first:].split("\n\n")[0].splitlines()]


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    """Two bundled sets; each also with weights and missing targets, and that one cut in two."""
    folder, paths = tmp_path_factory.mktemp("data"), {}
    for name in ("auto93", "iris"):
        data = read_dataset(bundled_sets()[f"{name}.arff"])
        random = np.random.default_rng(0)
        values = data.values.copy()
        values[random.choice(len(data), 6, replace=False), -1] = np.nan
        rough = replace(data, values=values, weights=random.choice([0.5, 1, 2.25], len(data)))
        rows = np.arange(len(data))
        parts = {
            "": data,
            "-rough": rough,
            "-train": rough.take(rows % 3 > 0),
            "-test": rough.take(rows % 3 == 0),
        }
        for suffix, part in parts.items():
            paths[name + suffix] = str(folder / f"{name}{suffix}.arff")
            write_arff(part, paths[name + suffix])
    return paths


@pytest.mark.parametrize(("scheme", "name"), [("LR", "auto93"), ("WekaNB", "iris")])
@pytest.mark.parametrize(
    "options",
    [
        "-t {}",
        "-t {} -split-percentage 66",
        "-t {}-rough -x 4 -s 7",
        "-t {}-rough -split-percentage 80 -s -3",
        "-t {}-rough -split-percentage 75 -preserve-order",
        "-t {}-train -T {}-test",
    ],
)
def test_summary_equals_wekas(capsys, files, scheme, name, options):
    words = [files.get(word, word) for word in options.replace("{}", name).split()]
    ours, theirs = our_output(capsys, scheme, *words), weka_output(scheme, *words)
    start = "Correlation coefficient" if scheme == "LR" else "Correctly Classified"
    assert block(ours, start) == block(theirs, start)
    if scheme == "WekaNB":
        matrices = [[line.split() for line in block(text, "<-- classified as")] for text in (ours, theirs)]
        assert matrices[0] == matrices[1]
    if scheme == "WekaNB" and words[1] == files[name]:  # its AUC goes astray on rows with no class
        weighted_auc = float(block(theirs, "Weighted Avg.")[0].split()[-2])
        assert float(block(ours, "WekaNB  ")[0].split()[2]) == pytest.approx(weighted_auc, abs=6e-4)


@pytest.mark.parametrize(("scheme", "column"), [("LR", "7"), ("WekaNB", "2")])
def test_another_target_column(capsys, files, scheme, column):
    words = ["-t", files["auto93"], "-c", column, "-x", "3"]
    start = "Mean absolute error"
    assert block(our_output(capsys, scheme, *words), start) == block(weka_output(scheme, *words), start)


def test_predictions_equal_wekas_row_for_row(capsys, files):
    words = ["-t", files["auto93"], "-x", "3", "-p", "0"]
    ours, theirs = our_output(capsys, "LR", *words), weka_output("LR", *words)
    figures = np.loadtxt(block(ours, "inst#")[1:])
    np.testing.assert_allclose(figures[:, :4], np.loadtxt(block(theirs, "inst#")[1:]), atol=0.0011)
    targets = read_dataset(files["auto93"]).column(-1)
    np.testing.assert_allclose(figures[:, 1], targets[figures[:, 4].astype(int) - 1])


def test_a_saved_split_gives_weka_the_papers_figure(capsys, files, tmp_path):
    ours = our_output(capsys, "LR", files["auto93"], "-paper", "-save-split", str(tmp_path / "split"))
    theirs = weka_output(
        "LR", "-t", str(tmp_path / "split/train.arff"), "-T", str(tmp_path / "split/test.arff")
    )
    assert block(ours, "Correlation coefficient") == block(theirs, "Correlation coefficient")
    assert block(ours, "Dataset ")[1].split() == ["auto93", "11.08"]
