"""-positive, -threshold and costs: the figures are those of the model that is saved."""

import io
import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from sklearn import metrics

from tests.places import SAMPLES
from wekaplugin import SNBClassifier, load_model, plots, read_dataset
from wekaplugin.cli.main import main
from wekaplugin.evaluation.calibration import Forecasts

FIT = "evaluate rows.csv -T rows.csv -schemes SNB"


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """The first label in rows.csv is well, which is the last in sorted order."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(2)
    rows = pd.DataFrame(random.normal(size=(600, 3)).round(2), columns=list("abc"))
    rows["y"] = np.where(random.random(600) < expit(rows.sum(axis=1) * 1.5 - 1), "ill", "well")
    rows.sort_values("y", ascending=False).to_csv("rows.csv", index=False)
    rows.sort_values("y").to_csv("reversed.csv", index=False)
    Path("costs.txt").write_text("% well, ill\n2 2\n0 1\n6 0\n")

    def runner(line, status=0):
        found = main([*line.split(), *["-json", "out.json"] * (not line.startswith("predict"))])
        runner.text, errors = capsys.readouterr()
        assert found == status, errors
        return errors if status else json.loads(Path("out.json").read_text())

    return runner


def predictions(run):
    run("predict m.json rows.csv")
    return pd.read_csv(io.StringIO(run.text))


def test_a_threshold_is_reported_saved_and_followed(run):
    found = run(f"{FIT} -positive ill -threshold 0.2 -d m.json -p 0")
    summary, scores, rows = run.text, found["schemes"]["SNB"], predictions(run)
    is_ill, is_called = rows["y"] == "ill", rows["prediction"] == "ill"
    assert (is_called == (rows["probability_ill"] >= 0.2)).all()
    assert (is_called != (rows["probability_ill"] > 0.5)).any()
    expected = {
        "sensitivity": metrics.recall_score(is_ill, is_called),
        "specificity": metrics.recall_score(~is_ill, ~is_called),
        "ppv": metrics.precision_score(is_ill, is_called),
        "npv": metrics.precision_score(~is_ill, ~is_called),
        "accuracy": metrics.accuracy_score(is_ill, is_called),
        "brier": metrics.brier_score_loss(is_ill, rows["probability_ill"]),
    }
    assert {name: scores[name] for name in expected} == pytest.approx(expected)
    assert (found["positive"], found["rule"], found["threshold"]) == ("ill", "threshold", 0.2)
    line = next(line for line in summary.splitlines() if line.startswith("Sensitivity"))
    assert float(line.split()[1]) == pytest.approx(100 * expected["sensitivity"], abs=1e-4)
    printed = [line.split() for line in summary.split("inst#")[1].split("\n\n")[0].splitlines()[1:]]
    assert [words[2].partition(":")[2] for words in printed] == rows["prediction"].tolist()


def test_costs_are_only_reported_unless_they_are_to_choose(run):
    totals = []
    for flag, threshold in (("", 1 / 2), ("-min-cost", 1 / 7)):
        scores = run(f"{FIT} -m costs.txt -d m.json {flag}")["schemes"]["SNB"]
        rows = predictions(run)
        is_ill, is_called = rows["y"] == "ill", rows["prediction"] == "ill"
        assert (is_called == (rows["probability_ill"] > threshold)).all()
        totals.append(6 * (is_ill & ~is_called).sum() + (~is_ill & is_called).sum())
        assert (scores["total_cost"], scores["average_cost"]) == pytest.approx((totals[-1], totals[-1] / 600))
    assert totals[1] < totals[0]


def test_the_interval_of_a_cost_stays_within_the_costs(run):
    Path("steep.txt").write_text("[0 0; 1000 0]")
    line = "evaluate rows.csv -schemes SNB -m steep.txt -x 2 -repeats 1 -positive ill -threshold 0.12"
    scores = run(line)["schemes"]["SNB"]
    low, high = scores["confidence_intervals"]["average_cost"]
    assert low == 0 and high > 2 * scores["average_cost"] > 0


def test_a_saved_model_keeps_its_rule_and_the_order_of_its_costs(run):
    fitted = run(f"{FIT} -m costs.txt -min-cost -d m.json")["schemes"]["SNB"]
    for flags in ("", "-m costs.txt", "-m costs.txt -min-cost", "-positive well"):
        again = run(f"evaluate -l m.json reversed.csv {flags}")["schemes"]["SNB"]
        assert (again["total_cost"], again["correct"]) == (fitted["total_cost"], fitted["correct"])
    assert run("evaluate -l m.json rows.csv -positive ill -threshold 0")["schemes"]["SNB"]["sensitivity"] == 1


def test_another_positive_class_does_not_take_over_a_saved_threshold(run):
    ill = run(f"{FIT} -positive ill -threshold 0.2 -d m.json")["schemes"]["SNB"]
    well = run("evaluate -l m.json rows.csv -positive well")["schemes"]["SNB"]
    assert (well["sensitivity"], well["npv"]) == (ill["specificity"], ill["ppv"])
    assert (
        run("evaluate -l m.json rows.csv -threshold 0.6")["schemes"]["SNB"]["sensitivity"]
        < ill["sensitivity"]
    )


def test_a_model_of_the_first_format_takes_a_rule(run):
    model = load_model(SAMPLES / "snb-1-classifier.json")
    cells = np.zeros((len(model.classes_), len(model.attributes_)))
    rows = pd.DataFrame({a.name: a.decode(cells[:, j]) for j, a in enumerate(model.attributes_)})
    rows.assign(**{model.target_.name: model.classes_}).to_csv("old.csv", index=False)
    line = f"evaluate -l {SAMPLES / 'snb-1-classifier.json'} old.csv -positive {model.classes_[-1]}"
    assert [run(f"{line} -threshold {p}")["schemes"]["SNB"]["sensitivity"] for p in (0, 1)] == [1, 0]


def test_a_class_without_rows_is_not_chosen_since_no_model_knows_it(run):
    rows = "".join(f"{k},{'ab'[k % 2]}\n" for k in range(40))
    Path("t.arff").write_text(f"@relation r\n@attribute x real\n@attribute y {{a,refer,b}}\n@data\n{rows}")
    Path("three.txt").write_text("3 3\n0 0.1 1\n1 0 1\n2 0.1 0\n")
    found = run("evaluate t.arff -T t.arff -schemes SNB -m three.txt -min-cost -d m.json")["schemes"]["SNB"]
    assert found["confusion_matrix"] == [[0, 0, 20], [0, 0, 0], [0, 0, 20]]
    assert set(load_model("m.json").predict(read_dataset("t.arff").xy()[0])) == {"b"}


def test_an_experiment_does_not_reuse_runs_of_other_stakes(run):
    found = {}
    for flags in (
        "",
        "-positive ill",
        "-positive ill -threshold 0.1",
        "-m costs.txt",
        "-m costs.txt -min-cost",
    ):
        found[flags] = run(f"experiment rows.csv -schemes NB -x 2 {flags}")["datasets"]["rows"]["schemes"][
            "NB"
        ]
        assert "1 run made, 0 reused" in run.text
    assert "=== Average cost ===" in run.text
    assert found["-positive ill -threshold 0.1"]["sensitivity"] > found["-positive ill"]["sensitivity"]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("-positive sick", "rows.csv: the positive class 'sick' is not one of well, ill"),
        ("-threshold 0.3", "a threshold needs a positive class"),
        ("-positive ill -threshold 1.5", "-threshold must be a number from 0 to 1"),
        ("-min-cost", "-min-cost needs the costs: give -m FILE"),
        ("-m absent.txt", "absent.txt: No such file"),
        ("-m three.txt", 'three.txt, line 1: a cost matrix starts with its size, "2 2" for the 2 classes'),
        ("-m costs.txt -min-cost -positive ill -threshold 0.3", "give only one"),
        ("-m costs.txt -d costs.txt", "cannot write costs.txt"),
    ],
)
def test_a_fault_gets_one_message_before_any_fit(run, monkeypatch, flags, message):
    monkeypatch.setattr(SNBClassifier, "fit", pytest.fail)
    Path("three.txt").write_text("3 3\n0 1 1\n1 0 1\n1 1 0\n")
    errors = run(f"{FIT} {flags}", status=2)
    assert message in errors and errors.count("error:") == 1


def test_slope_and_intercept_are_those_of_most_likelihood():
    random = np.random.default_rng(3)
    truth, weights = random.normal(-1, 1.5, 4000), random.random(4000)
    happened, stated = random.random(4000) < expit(truth), 2 * truth + 1
    forecasts = Forecasts(happened, expit(stated), weights)

    def loss(log_odds):
        return -np.average(log_expit(np.where(happened, log_odds, -log_odds)), weights=weights)

    slope = minimize(lambda line: loss(line[0] + line[1] * stated), [0, 1], tol=1e-9).x[1]
    intercept = minimize(lambda shift: loss(shift + stated), [0], tol=1e-9).x[0]
    assert (forecasts.slope(), forecasts.intercept()) == pytest.approx((slope, intercept), abs=1e-4)
    assert slope == pytest.approx(0.5, abs=0.05)
    mean, share, low, high = Forecasts(happened, expit(truth), weights).bins()
    assert ((low < share) & (share < high)).all() and ((low < mean) & (mean < high)).sum() >= 8


@pytest.mark.parametrize("stated", [[0, 0, 1, 1], [0.3] * 4, [1, 1, 0, 0]])
def test_forecasts_that_no_line_fits_best_have_no_slope(stated):
    forecasts = Forecasts(np.array([False, False, True, True]), np.array(stated, float), np.ones(4))
    assert np.isnan(forecasts.slope())
    if stated[0] == 0.3:
        assert forecasts.intercept() == pytest.approx(-logit(0.3))


def test_the_report_and_the_plots_show_the_calibration_of_the_json(run):
    found = run(f"{FIT} -positive ill -by a -d m.json -report page.html")["schemes"]["SNB"]["calibration"][
        "ill"
    ]
    page = Path("page.html").read_text("utf-8")
    figures = [f"Slope {found['slope']:.2f}", f"Brier score {found['brier']:.4f}"]
    for text in (*figures, f"{found['average_precision']:.3f}", "Positive class: ill", "SNB by a"):
        assert text in page
    model, (X, y) = load_model("m.json"), read_dataset("rows.csv").xy()
    legends = [
        plot(model, X, y).axes[0].get_legend().get_texts()[0].get_text()
        for plot in (plots.calibration, plots.precision_recall)
    ]
    assert all(text in legends[0] for text in figures)
    assert legends[1].endswith(
        f"{metrics.average_precision_score(y == 'ill', model.predict_proba(X)[:, 0]):.3f}"
    )
