import csv
import json
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from tests.places import SAMPLES
from wekaplugin import read_dataset
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.cli.main import main
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.data.io.writing import write_arff
from wekaplugin.errors import DataError
from wekaplugin.evaluation.configurations import EstimatorConfiguration
from wekaplugin.evaluation.experiment.store import RunStore

QUICK = ["-I", "5", "-swarm-size", "10"]


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("data").mkdir()
    for name in ("auto93", "peak", "veteran"):
        shutil.copy(bundled_sets()[f"{name}.arff"], "data")


@pytest.fixture
def experiment(capsys):
    def run(*words, status=0):
        found = main(["experiment", *words])
        output = capsys.readouterr()
        assert found == status, output.err
        return output.out + output.err

    return run


def sheet(name):
    with Path("results", name).open(encoding="utf-8") as stream:
        return list(csv.DictReader(stream))


@pytest.mark.slow
def test_a_grid_gives_evaluates_figures_with_the_papers_tests(experiment):
    words = ["-paper", "-runs", "3", *QUICK]
    text = experiment("data", "-schemes", "LR,NBR,CSONBR", "-phi", "0,0.5", "-n", "3,4", *words)
    assert "42 runs made, 0 reused" in text
    main(
        [
            "evaluate",
            "data/peak.arff",
            "-schemes",
            "CSONBR",
            "-phi",
            "0.5",
            "-n",
            "3",
            *words,
            "-json",
            "one.json",
        ]
    )
    errors = {}
    for row in sheet("results-runs.csv"):
        errors.setdefault((row["dataset"], row["scheme"]), []).append(float(row["rmse"]))
    alone = json.loads(Path("one.json").read_text())["schemes"]["CSONBR"]["runs"]
    assert errors["peak", "CSONBR -phi 0.5 -n 3"] == [run["rmse"] for run in alone]

    p_values = {}
    for row in sheet("results.csv"):
        runs, (nbr,) = errors[row["dataset"], row["scheme"]], errors[row["dataset"], "NBR"]
        assert (float(row["mean"]), float(row["best"])) == pytest.approx((np.mean(runs), min(runs)))
        if len(runs) > 1:
            p_values[row["dataset"], row["scheme"]] = stats.ttest_1samp(runs, nbr, alternative="less").pvalue
            assert float(row["p_value"]) == pytest.approx(p_values[row["dataset"], row["scheme"]])

    records, names = sheet("results-ranks.csv"), ["auto93", "peak", "veteran"]
    means = np.array([[np.mean(errors[name, record["scheme"]]) for record in records] for name in names])
    for j, record in enumerate(records):
        assert float(record["mean_rank"]) == pytest.approx(1 + (means < means[:, [j]]).sum() / 3)
        assert float(record["ratio"]) == pytest.approx(stats.gmean(means[:, j] / means[:, 1]))
        assert int(record["wins"]) == (means[:, j] < means[:, 1]).sum()
        assert int(record["wins_at_5_percent"]) == sum(
            p_values.get((n, record["scheme"]), 1) < 0.05 for n in names
        )


def test_only_runs_of_the_same_data_and_options_are_reused(experiment):
    def made(*words, file="data/peak.arff"):
        text = experiment(file, "-schemes", "NBR,CSONBR", "-split-percentage", "66", *QUICK, *words)
        return int(text.split(" made,")[0].split()[-2])

    assert made() == 2
    assert made("-num-slots", "1", "-phi", "0.1") == 0
    assert made("-runs", "3") == 2
    assert made("-S", "3,9") == 1
    assert made("-phi", "0.1,0.2") == 1
    assert [made(*words.split()) for words in ("-prediction mean", "-s 2", "-c 1", "-ignore 1")] == [2] * 4
    shutil.copy("data/peak.arff", "renamed.arff")
    assert made(file="renamed.arff") == 0
    data = read_dataset("data/peak.arff")
    write_arff(replace(data, weights=np.r_[2, data.weights[1:]]), "data/peak.arff")
    assert made() == 2
    data.values[0, 0] += 1e-9
    write_arff(data, "data/peak.arff")
    assert made() == 2


@pytest.mark.parametrize("damage", ["", "[]", '{"format_version": 1, "identity": {}}'])
def test_a_damaged_run_is_repeated(experiment, damage):
    first = experiment("data/peak.arff", "-schemes", "NBR", "-x", "2")
    (saved,) = Path("results/runs").iterdir()
    saved.write_text(damage)
    again = experiment("data/peak.arff", "-schemes", "NBR", "-x", "2")
    assert again.startswith(first)
    assert "is damaged" in again


def test_a_run_of_the_first_format_still_loads():
    saved = json.loads((SAMPLES / "experiment-run-1.json").read_text())
    store = RunStore("runs")
    shutil.copy(SAMPLES / "experiment-run-1.json", store.path(saved["identity"]))
    run = store.load(saved["identity"])
    assert (run.seed, run.scores, run.folds) == (1, saved["scores"], saved["folds"])


@pytest.mark.slow
def test_bad_data_sets_and_failing_fits_do_not_stop_the_rest(experiment, monkeypatch):
    Path("data/broken.arff").write_text("@relation r\n@attribute x real\n@attribute y real\n@data\n1,z\n")
    shutil.copy(bundled_sets()["iris.arff"], "data")
    fit = EstimatorConfiguration.fit

    def fit_but_not_veteran(scheme, train, *rest):
        if "veteran" in train.source:
            raise DataError("it cannot be fitted")
        return fit(scheme, train, *rest)

    monkeypatch.setattr(EstimatorConfiguration, "fit", fit_but_not_veteran)
    text = experiment("data", "absent.arff", "-schemes", "LR,NBR", "-x", "2", "-json", "all.json", status=2)
    for fault in ("broken.arff, line 5", "absent.arff", "NBR on iris", "NBR on veteran: it cannot be fitted"):
        assert fault in text
    assert "RMSE over 2 data sets" in text
    assert [row["dataset"] for row in sheet("results.csv")] == ["auto93", "auto93", "peak", "peak", "veteran"]
    assert len(json.loads(Path("all.json").read_text())["failures"]) == 5


@pytest.mark.slow
def test_nominal_targets_are_ranked_with_the_highest_accuracy_first(experiment):
    text = experiment("iris", "biopsy", "-schemes", "rules.ZeroR,WekaNB", "-x", "3")
    ranks = {(row["measure"], row["scheme"]): row["mean_rank"] for row in sheet("results-ranks.csv")}
    # On biopsy, NaiveBayes is so overconfident that its log loss is worse than ZeroR's.
    assert [ranks[measure, "WekaNB"] for measure in ("accuracy", "auc", "log_loss")] == ["1.0", "1.0", "1.5"]
    zero_r = [
        row for row in sheet("results.csv") if (row["scheme"], row["measure"]) == ("rules.ZeroR", "auc")
    ]
    assert [float(row["p_value"]) > 0.99 for row in zero_r] == [True, True]
    assert "=== AUC over 2 data sets ===" in text


@pytest.mark.slow
def test_runs_that_all_agree_are_no_evidence(experiment):
    text = experiment("iris", "-paper", "-schemes", "WekaNB,1NB,NB", "-runs", "3")
    assert "±" not in text
    assert "*" not in text
    assert {row["p_value"] for row in sheet("results.csv")} == {""}


def test_names_stay_text_and_files_of_one_name_stay_apart(experiment):
    shutil.copy("data/peak.arff", "=a_b&100%.arff")
    shutil.copy("data/veteran.arff", "peak.arff")
    experiment("=a_b&100%.arff", "peak.arff", "data/peak.arff", "./peak.arff", "-schemes", "NBR", "-x", "2")
    assert [row["dataset"] for row in sheet("results.csv")] == ["'=a_b&100%", "peak.arff", "data/peak.arff"]
    assert r"=a\_b\&100\%" in Path("results/results.tex").read_text(encoding="utf-8")
    assert r"| =a\_b\&100%" in Path("results/results.md").read_text(encoding="utf-8")
    assert read_dataset("results/results.arff").attributes[0].labels[0] == "=a_b&100%"


@pytest.mark.slow
def test_the_experimenters_tester_reads_the_arff_file_and_agrees(experiment):
    experiment("data/peak.arff", "-schemes", "NBR,CSONBR", "-x", "5", "-runs", "2", *QUICK)
    rows = java_class("weka.core.converters.ConverterUtils$DataSource").read(
        str(Path("results/results.arff").resolve())
    )
    tester = java_class("weka.experiment.PairedCorrectedTTester")()
    tester.setOptions(["-D", "1", "-R", "2", "-F", "3", "-G", "4-6"])
    tester.setInstances(rows)
    assert (tester.getNumDatasets(), tester.getNumResultsets()) == (1, 2)
    found = tester.calculateStatistics(rows.get(0), 0, 1, rows.attribute("Root_mean_squared_error").index())
    one_sided = float(sheet("results.csv")[1]["p_value"])
    assert found.differencesProbability == pytest.approx(2 * min(one_sided, 1 - one_sided), rel=1e-5)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("", "name data files"),
        ("data -n 3,0", "-n must be"),
        ("data -S 1,2 -runs 3", "-runs does not apply"),
        ("data -schemes NBR,Nonsense", "unknown scheme"),
        ("data -o data/peak.arff", "cannot make the folder"),
        ("data -json data/peak.arff", "also reads or writes"),
        ("data -scheduler unused:// -num-slots 2", "-num-slots does not apply"),
        ("table2 data", "give -paper table2"),
        ("-paper table3 data", "no results called 'table3'"),
        ("-paper table2", "name the folder or jar"),
        ("-paper table2 nowhere", "no such file or folder"),
        ("-paper table4 data", "needs wine-red.arff"),
        ("-paper table4 data -n 7", "table4 has -n 3,10,20 only"),
        ("-paper table2 data -phi 0,1", "takes one value of -phi"),
        ("-paper table2 data -s 3", "-s does not apply"),
    ],
)
def test_bad_options_stop_it_before_any_run(experiment, words, message):
    assert message in experiment(*words.split(), status=2)
    assert not list(Path().glob("results/runs/*"))
