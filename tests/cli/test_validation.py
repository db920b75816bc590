"""-group, -weight, -by, -repeats, -compare and -feature, against figures worked out here."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from tests.schemes import toy
from wekaplugin import NBRegressor, SNBClassifier, load_model, read_dataset
from wekaplugin.cli.main import main
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.splits.folds import cross_validation
from wekaplugin.evaluation import trials
from wekaplugin.evaluation.protocols import Protocol
from wekaplugin.schemes import registry

VISITS = 8


class GroupedRegressor(toy.QuadrantRegressor):
    def fit(self, X, y, groups=None):
        self.rows_ = pd.DataFrame({"mark": X.dense()[:, 0], "group": groups})
        return super().fit(X, y)

    def facts(self):
        """In the visits, a mark and a patient stand for each other."""
        return {"marks": self.rows_["mark"].nunique(), "pairs": len(self.rows_.dropna().drop_duplicates())}


@pytest.fixture
def visits(tmp_path, monkeypatch):
    """30 patients. The mark only tells who it is, and each has a level of their own."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(1)
    who = random.permutation(np.repeat(np.arange(30), VISITS))
    dose = random.random(len(who))
    y = 2 * dose + 3 * random.normal(size=30)[who] + 0.3 * random.normal(size=len(who))
    rows = pd.DataFrame(
        {
            "mark": random.random(30)[who],
            "dose": dose,
            "site": np.array(["north", "south", "east"])[who % 3],
            "y": y,
            "count": random.integers(0, 4, len(who)),
            "patient": [f"{k:03}" for k in who],
        }
    )
    rows.to_csv("visits.csv", index=False)
    rows.assign(y=np.where(dose + random.normal(0, 0.2, len(who)) > 0.7, "ill", "well")).to_csv(
        "classes.csv", index=False
    )
    return rows


@pytest.fixture
def run(visits, capsys):
    def runner(line):
        status = main([*line.split(), "-json", "out.json"])
        runner.text, runner.notices = capsys.readouterr()
        assert status == 0, runner.notices
        return json.loads(Path("out.json").read_text())

    return runner


NBR = "evaluate visits.csv -schemes NBR -x 5"


def test_groups_give_the_error_for_new_subjects(run):
    mixed = run(f"{NBR} -nominal mark -ignore count,patient")["schemes"]["NBR"]["rmse"]
    honest = run(f"{NBR} -nominal mark -ignore count -group patient -d m.json")["schemes"]["NBR"]["rmse"]
    assert mixed < 1.5 and honest > 2.5  # the patients' own levels have a deviation of 3
    assert "keeping whole the 30 groups of patient" in run.text and "Target:     y" in run.text
    assert list(load_model("m.json").feature_names_in_) == ["mark", "dose", "site"]


def test_the_pooled_models_intervals_hold_for_new_subjects(run):
    scores = run("evaluate visits.csv -schemes PooledNBR -x 5 -ignore count -group patient")["schemes"]
    assert scores["PooledNBR"]["rmse"] > 2.5 and scores["PooledNBR"]["coverage"] >= 0.8


@pytest.mark.parametrize("mode", ["-x 5", "-x 3 -repeats 2", "-split-percentage 70", "-paper"])
def test_no_subject_is_on_both_sides(run, mode):
    run(f"evaluate visits.csv -schemes NBR -ignore count -group last -save-split split {mode}")
    trains = sorted(Path("split").glob("*train.arff"))
    assert len(trains) == {"-x 5": 5, "-x 3 -repeats 2": 6}.get(mode, 1)
    for path in trains:
        train, test = (read_dataset(str(path).replace("train", part)).column(0) for part in ("train", "test"))
        assert len(train) + len(test) == 30 * VISITS and not set(train) & set(test)


@pytest.mark.parametrize("command", ["evaluate", "experiment"])
def test_groups_reach_a_fit_that_takes_them(run, monkeypatch, command):
    entry = registry.Scheme("Grouped", {"numeric": GroupedRegressor}, GroupedRegressor.OPTIONS)
    monkeypatch.setattr(registry, "SCHEMES", [*registry.SCHEMES, entry])
    found = run(f"{command} visits.csv -schemes Grouped -ignore count -group patient -x 5")
    scores = found.get("datasets", {"visits": found})["visits"]["schemes"]["Grouped"]
    assert scores["marks"] == scores["pairs"] == 24


def test_select_holds_out_whole_subjects(run):
    found = run("select classes.csv -ignore count -group patient -split-percentage 70")
    assert (found["rows"], found["test_rows"]) == (21 * VISITS, 9 * VISITS)
    assert [each["name"] for each in found["targets"]["y"]["attributes"]] == ["mark", "dose", "site"]


def test_a_test_file_with_known_subjects_gets_a_notice(run, visits):
    visits[visits["patient"] < "020"].to_csv("train.csv", index=False)
    for first, is_overlap in (("020", False), ("018", True)):
        visits[visits["patient"] >= first].to_csv("test.csv", index=False)
        run("evaluate train.csv -T test.csv -schemes NBR -ignore count -group patient")
        assert ("test.csv: 2 of the groups in 'patient'" in run.notices) == is_overlap


@given(st.lists(st.integers(0, 150), min_size=8, max_size=300), st.integers(), st.booleans())
def test_grouped_folds_partition_rows_and_subjects(subjects, seed, leaves_one_out):
    groups = pd.Series([*subjects, *range(110 if leaves_one_out else 4)], name="s")
    cells = np.column_stack([np.arange(len(groups)), np.arange(len(groups)) % 2]).astype(float)
    data = Dataset((Attribute("x"), Attribute("y", "nominal", ("a", "b"))), cells, np.ones(len(groups)))
    folds = Protocol(seed=seed, folds=groups.nunique() if leaves_one_out else 4).split(
        data, cells[:, 1], groups
    )
    assert sorted(np.concatenate([fold.test for fold in folds])) == list(range(len(groups)))
    for train, test in folds[:5]:
        assert len(train) == len(groups) - len(test)
        assert sorted([*np.asarray(train), *test]) == list(range(len(groups)))
        assert len(test) and not set(groups[np.asarray(train)]) & set(groups[test])


def test_subjects_of_one_row_get_wekas_folds_and_rare_events_are_spread():
    iris = read_dataset("iris.arff")
    folds = Protocol(seed=3).problem(iris, 4, pd.Series(range(150), name="s")).folds
    np.testing.assert_equal(list(map(tuple, folds)), cross_validation(150, 10, 3, iris.column(4)))
    events = np.isin(np.arange(150), [0, 7, 11, 16, 24]).astype(float)  # one each in five subjects
    folds = Protocol(folds=5).split(iris, events, pd.Series(np.arange(150) // 5, name="s"))
    assert [events[fold.test].sum() for fold in folds] == [1] * 5


def test_a_column_of_weights_is_sample_weight_and_weighs_the_figures(run, visits):
    found = run("evaluate classes.csv -T classes.csv -schemes SNB -ignore patient -weight count -d m.json")
    X, y = read_dataset("classes.csv", nominal=["patient"]).xy("y", ["count", "patient"])
    expected = SNBClassifier().fit(X, y, sample_weight=visits["count"])
    np.testing.assert_allclose(load_model("m.json").predict_proba(X), expected.predict_proba(X))
    assert not np.allclose(SNBClassifier().fit(X, y).predict_proba(X), expected.predict_proba(X))
    saved = run("evaluate -l m.json classes.csv -weight 5")
    for scores in (found["schemes"]["SNB"], saved["schemes"]["SNB"]):
        assert scores["instances"] == visits["count"].sum()
        assert scores["accuracy"] == pytest.approx(expected.score(X, y, sample_weight=visits["count"]))


def test_a_scheme_that_ignores_weights_says_so_once(run):
    run(f"{NBR} -ignore patient -weight count")
    assert run.notices.count("NBR ignores instance weights") == 1


def test_repeats_are_the_next_seeds_and_give_corrected_intervals(run):
    line = f"{NBR} -ignore count,patient"
    single = [run(f"{line} -s {seed}")["schemes"]["NBR"] for seed in (4, 5, 6)]
    found = run(f"{line} -s 4 -repeats 3 -p 0")["schemes"]["NBR"]
    assert found["instances"] == 30 * VISITS
    for measure in ("rmse", "mae", "correlation"):
        assert found[measure] == pytest.approx(np.mean([each[measure] for each in single]))
        folds = [fold[measure] for each in single for fold in each["runs"][0]["folds"]]
        error = np.sqrt((1 / 15 + 1 / 4) * np.var(folds, ddof=1))
        expected = stats.t.interval(0.95, 14, found[measure], error)
        assert found["confidence_intervals"][measure] == pytest.approx(
            np.minimum(expected, 1 + 9 * (measure != "correlation"))
        )
    assert "3 repeats, seeds 4 to 6" in run.text and "95% confidence intervals" in run.text
    assert len(run.text.split("inst#")[1].strip().splitlines()) == 1 + 30 * VISITS


def test_confidence_intervals_cover_the_error_on_new_rows():
    """Least squares on five standard normal attributes, with noise of 1, whose true error is known."""
    random, covered = np.random.default_rng(0), []
    for _ in range(100):
        X = random.normal(size=(100, 5))
        y = X.sum(axis=1) + random.normal(size=100)
        data = Dataset(tuple(map(Attribute, "abcdey")), np.column_stack([X, y]), np.ones(100))
        problem = Protocol(folds=5, repeats=2).problem(data, 5)
        made = [
            trials.Trial(
                X[test] @ np.linalg.lstsq(X[train], y[train])[0], None, problem.prior(train), 0, {}, "", None
            )
            for train, test in problem.folds
        ]
        low, high = trials.confidence_intervals([trials.score_run(problem, None, made)], problem)["rmse"]
        covered.append(low < np.sqrt(1 + np.sum((np.linalg.lstsq(X, y)[0] - 1) ** 2)) < high)
    assert np.mean(covered) >= 0.9


def test_an_experiment_repeats_and_compares_by_the_chosen_measure(run):
    line = "classes.csv -schemes NB,SNB -ignore count,patient -x 3 -repeats 2 -compare log-loss"
    expected = run(f"evaluate {line}")["schemes"]
    first, second = ([fold["log_loss"] for fold in expected[name]["runs"][0]["folds"]] for name in expected)
    t = np.mean(differences := np.subtract(first, second)) / np.sqrt(
        (1 / 6 + 1 / 2) * differences.var(ddof=1)
    )
    assert expected["NB"]["p_value"] == pytest.approx(2 * stats.t.sf(abs(t), 5))
    assert "Differences in log loss" in run.text

    run(f"experiment {line}")
    sheet = pd.read_csv("results/results.csv").set_index("scheme")
    assert set(sheet["measure"]) == {"log_loss"}
    assert sheet.loc["SNB", "p_value"] == pytest.approx(stats.t.sf(t, 5))
    ends = sheet.loc["SNB", ["low", "high"]].tolist()
    assert ends == pytest.approx(expected["SNB"]["confidence_intervals"]["log_loss"])
    keys = read_dataset("results/results.arff").to_frame()[["Key_Run", "Key_Fold"]].drop_duplicates()
    assert keys.to_numpy().tolist() == [[repeat, fold] for repeat in "12" for fold in "123"]


def test_subgroups_have_their_own_figures(run, visits):
    visits.loc[:4, "site"] = None
    visits[:150].to_csv("test.csv", index=False)
    line = "-schemes NBR -ignore count,patient,site -by site,dose -d m.json"
    found = run(f"evaluate visits.csv -T test.csv {line}")["schemes"]["NBR"]["subgroups"]
    model, rows = NBRegressor().fit(visits[["mark", "dose"]], visits["y"]), visits[:150].fillna("(missing)")
    assert set(found["site"]) == {"north", "south", "east", "(missing)"} and "NBR by site" in run.text
    for site, part in rows.groupby("site"):
        scores, predicted = found["site"][site], model.predict(part)
        assert (scores["rows"], scores["mean_predicted"]) == pytest.approx((len(part), predicted.mean()))
        assert scores["rmse"] == pytest.approx(np.sqrt(np.mean((predicted - part["y"]) ** 2)))
    assert [each["rows"] for each in found["dose"].values()] == [38, 37, 38, 37]
    for name, scores in found["dose"].items():
        assert rows["dose"].between(*map(float, name.split(" to "))).sum() == scores["rows"]
    saved = run("evaluate -l m.json test.csv -by site")["schemes"]["NBR"]["subgroups"]["site"]
    assert [each["rmse"] for each in saved.values()] == [found["site"][name]["rmse"] for name in saved]


def test_under_cross_validation_the_subgroups_add_up(run):
    found = run(f"{NBR} -ignore count -group patient -by patient -repeats 2")["schemes"]["NBR"]
    parts = found["subgroups"]["patient"]
    assert "007" in parts and {each["rows"] for each in parts.values()} == {VISITS}
    assert np.mean([each["mae"] for each in parts.values()]) == pytest.approx(found["mae"])


def test_feature_chooses_the_model_that_is_saved_and_adds_it_if_need_be(run):
    line = "evaluate classes.csv -ignore count,patient -x 2 -d m.json"
    assert run(f"{line} -schemes NB,SNB")["featured"] == "SNB"
    for schemes in ("NB,SNB", "SNB"):
        found = run(f"{line} -schemes {schemes} -feature nb")
        assert (found["featured"], set(found["schemes"])) == ("NB", {"NB", "SNB"})
        assert load_model("m.json").method == "nb" and "Against NB" in run.text


@pytest.mark.parametrize(
    ("change", "line", "message"),
    [
        (None, "-group site", "too few groups: 'site' has 3, and 10 folds need at least 10"),
        (None, "-group site -split-percentage 95", "too few groups: 'site' has 3, so one side"),
        (None, "-group patiant", "-group: there is no attribute named 'patiant'; did you mean 'patient'"),
        (None, "-group 1,2", "-group takes one column, not 2"),
        (None, "-group y", "'y' cannot be both the target and the column of -group"),
        (("patient", None), "-group patient", "row 3 has none in 'patient'"),
        (("patient", "NA"), "-group patient", "row 3 has none in 'patient'"),
        (("count", -2), "-weight count", "a weight must be a number from 0 to 1e+100, but row 3 has '-2'"),
        (("count", None), "-weight count", "but row 3 has none in 'count'"),
        (("count", "two"), "-weight count", "'two'"),
        (None, "-weight site", "a weight must be a number from 0 to 1e+100, but row 1 has"),
        (None, "-by age", "-by: there is no attribute named 'age'"),
        (None, "-repeats 2 -split-percentage 50", "-repeats does not apply"),
        (None, "-compare mae -paper", "-compare does not apply"),
        (None, "-compare auc", "-compare auc does not suit a numeric target"),
        (None, "-compare ppv", "-compare ppv needs -positive"),
        (None, "-positive high", "are for classes, but 'y' is numeric"),
        (None, "-feature SNB", "SNB needs a nominal target"),
        (None, "-feature PooledNBR -increasing dos", "no attribute named 'dos'; did you mean 'dose'"),
        (None, "-feature PooledNBR -decreasing site", "'site' is nominal"),
        (None, "-feature PooledNBR -steps 2 -cuts dose:0.2,0.4", "make 3 steps, but at most 2"),
    ],
)
def test_a_fault_gets_one_message_before_any_fit(visits, capsys, monkeypatch, change, line, message):
    monkeypatch.setattr(trials.Configuration, "prepare", pytest.fail)
    monkeypatch.setattr(NBRegressor, "fit", pytest.fail)
    if change:
        visits = visits.astype(object)
        visits.loc[2, change[0]] = change[1]
        visits.to_csv("visits.csv", index=False)
    assert main(f"evaluate visits.csv -c y -schemes NBR {line}".split()) == 2
    (error,) = [text for text in capsys.readouterr().err.splitlines() if "error:" in text]
    assert message in error
