"""``evaluate`` against WEKA's own command line."""

import json
import shlex
from dataclasses import replace

import numpy as np
import pytest

from tests.e2e.weka_tools import LINEAR_REGRESSION, NAIVE_BAYES
from wekaplugin import read_dataset
from wekaplugin.bridge.client.baselines import make_classifier
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.data.io.writing import write_arff

CLASSES = {"LR": LINEAR_REGRESSION, "WekaNB": NAIVE_BAYES, "Logistic": "weka.classifiers.functions.Logistic"}
COSTS = "[0 1 2.5; 3 0 1; 40 25 0.5]"


def weka_output(scheme, *words):
    name, *options = shlex.split(CLASSES.get(scheme, scheme))
    evaluation = java_class("weka.classifiers.Evaluation")
    return str(evaluation.evaluateModel(make_classifier(name), [*words, *options]))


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


@pytest.mark.parametrize(("scheme", "name"), [("LR", "auto93"), ("WekaNB", "iris"), ("Logistic", "iris")])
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
    if scheme != "LR":
        matrices = [[line.split() for line in block(text, "<-- classified as")] for text in (ours, theirs)]
        assert matrices[0] == matrices[1]
    if scheme != "LR" and words[1] == files[name]:  # its AUC goes astray on rows with no class
        weighted_auc = float(block(theirs, "Weighted Avg.")[0].split()[-2])
        assert float(block(ours, f"{scheme}  ")[0].split()[2]) == pytest.approx(weighted_auc, abs=6e-4)


@pytest.fixture
def costs(tmp_path):
    """As WEKA's editor saves it."""
    path = tmp_path / "iris.cost"
    writer = java_class("java.io.FileWriter")(str(path))
    java_class("weka.classifiers.CostMatrix").parseMatlab(COSTS).write(writer)
    writer.close()
    return str(path)


@pytest.mark.parametrize("options", ["-t iris", "-t iris-rough -x 4", "-t iris-train -T iris-test"])
@pytest.mark.parametrize(
    ("flags", "theirs"),
    [
        ("", "WekaNB"),
        ("-min-cost", f'meta.CostSensitiveClassifier -M -cost-matrix "{COSTS}" -W {NAIVE_BAYES}'),
    ],
)
def test_costs_equal_wekas(capsys, files, costs, options, flags, theirs):
    words = [*(files.get(word, word) for word in options.split()), "-m", costs]
    outputs = our_output(capsys, "WekaNB", *words, *flags.split()), weka_output(theirs, *words)
    # Under -M, WEKA's errors are of probabilities turned to 0 and 1. The lines above them are of choices.
    ours, theirs = (block(text, "Correctly Classified")[: 5 if flags else None] for text in outputs)
    assert ours == theirs and ours[3].startswith("Total Cost")


def test_the_positive_class_has_wekas_rates(capsys, files):
    words = ["-t", files["iris"], "-x", "3"]
    label = read_dataset(files["iris"]).attributes[-1].labels[1]
    ours, theirs = our_output(capsys, "Logistic", *words, "-positive", label), weka_output("Logistic", *words)
    true_rate, false_rate, precision = map(float, block(theirs, "TP Rate")[2].split()[:3])
    found = [float(line.split()[-2]) / 100 for line in block(ours, "Positive class  ")[1:4]]
    assert found == pytest.approx([true_rate, 1 - false_rate, precision], abs=6e-4)


@pytest.mark.parametrize(
    ("ours", "inside"),
    [("-min-cost", f'-cost-matrix "{COSTS}"'), ("-positive Iris-virginica -threshold 0.02",) * 2],
)
def test_a_rule_gives_the_same_costs_inside_weka(capsys, files, costs, ours, inside):
    words = ["-t", files["iris-train"], "-T", files["iris-test"], "-m", costs]
    outputs = our_output(capsys, "SNB", *words, *ours.split()), weka_output(f"bayes.SNB {inside}", *words)
    assert block(outputs[0], "Correctly Classified")[:5] == block(outputs[1], "Correctly Classified")[:5]


def test_repeats_are_the_runs_of_wekas_experimenter(capsys, files, tmp_path):
    results = tmp_path / "results.arff"
    words = ["-L", "1", "-U", "3", "-T", files["auto93"]]
    words += ["-D", f'weka.experiment.InstancesResultListener -O "{results.as_posix()}"']
    words += ["-P", "weka.experiment.CrossValidationResultProducer", "--", "-X", "2"]
    experiment = java_class("weka.experiment.Experiment")()
    experiment.setOptions(
        [*words, "-W", "weka.experiment.RegressionSplitEvaluator", "--", "-W", LINEAR_REGRESSION]
    )
    experiment.initialize()
    experiment.runExperiment(False)
    experiment.postProcess()
    our_output(
        capsys, "LR", files["auto93"], "-x", "2", "-repeats", "3", "-json", str(tmp_path / "ours.json")
    )
    (run,) = json.loads((tmp_path / "ours.json").read_text())["schemes"]["LR"]["runs"]
    expected = read_dataset(results).to_frame()["Root_mean_squared_error"].tolist()
    assert [fold["rmse"] for fold in run["folds"]] == pytest.approx(expected, abs=1e-5)


def test_a_class_of_wekas_that_takes_no_weights_says_so(capsys, files):
    assert main(["evaluate", files["iris-rough"], "-x", "2", "-schemes", "trees.J48,rules.OneR"]) == 2
    assert "OneR cannot use this data" in (error := capsys.readouterr().err) and "instance weights" in error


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
