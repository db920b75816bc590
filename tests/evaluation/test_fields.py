"""The measures of survival and of counts, against other libraries."""

import json

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import auc, mean_tweedie_deviance

from tests.schemes.pooled.generated import lending
from wekaplugin.cli.main import main
from wekaplugin.evaluation.calibration import Forecasts
from wekaplugin.evaluation.fields.counts import Counts
from wekaplugin.evaluation.fields.survival import Survival
from wekaplugin.gam.families import FAMILIES

X, Y = lending(800)
ROWS, ONES = np.arange(800), np.ones(800)


def test_survival():
    from sksurv import metrics, nonparametric, util

    field = Survival(Y["time"].to_numpy(), Y["event"].to_numpy(float), ONES, ROWS, (2.0,))
    totals, y = Y["total"].round(1).to_numpy(), util.Surv.from_arrays(Y["event"], Y["time"])
    predicted = np.column_stack([totals, np.exp(-np.outer(np.exp(totals), field.times) / 4)])
    scores, details = field.scores(ROWS, predicted), field.details(ROWS, predicted)
    assert scores["concordance"] == pytest.approx(
        metrics.concordance_index_censored(Y["event"], Y["time"], totals)[0]
    )
    assert scores["integrated_brier"] == pytest.approx(
        metrics.integrated_brier_score(y, y, predicted[:, 2:], field.times[1:])
    )

    def risk(rows):
        times, survival = nonparametric.kaplan_meier_estimator(Y["event"][rows], Y["time"][rows])
        return 1 - survival[times <= 2][-1]

    assert details["calibration"]["observed"][0] == pytest.approx(risk(ROWS))
    flagged = 1 - predicted[:, 1] >= 0.3
    benefit = flagged.mean() * (risk(flagged) - (1 - risk(flagged)) * 0.3 / 0.7)
    assert details["decision_curve"].set_index("threshold")["net_benefit"][0.3] == pytest.approx(benefit)


@pytest.mark.parametrize(("name", "power"), [("poisson", 1), ("tweedie", 1.5)])
def test_counts(name, power):
    claims, years, rates = (
        Y["claims"].to_numpy(float),
        X["years"].to_numpy(),
        np.exp(Y["total"].to_numpy() / 2 + ROWS / 1e5),
    )
    scores = Counts(FAMILIES[name], claims, years, ONES).scores(ROWS, rates * years)
    deviance = mean_tweedie_deviance(claims / years, rates, sample_weight=years, power=power) * years.mean()
    exposed, claimed = (np.r_[0, np.cumsum(each[np.argsort(rates)])] / each.sum() for each in (years, claims))
    expected = [
        deviance,
        1 - 2 * auc(exposed, claimed),
        claims.sum() / (rates @ years),
        10 * (1 - np.interp(0.9, exposed, claimed)),
    ]
    assert list(scores.values()) == pytest.approx(expected, rel=1e-5)


def test_net_benefit():
    forecasts = Forecasts(np.array([True, True, False, False]), np.array([0.9, 0.1, 0.2, 0.1]), np.ones(4))
    assert forecasts.net_benefit(np.array([0.2])) == pytest.approx(1 / 4 - 1 / 4 * 0.2 / 0.8)


def evaluated(line):
    assert main([*line.split(), "-num-slots", "1", "-json", "out.json"]) == 0
    with open("out.json") as stream:  # noqa: PTH123
        return json.load(stream)["schemes"]


def test_the_commands(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for name, (rows, targets) in {"old": (X, Y), "new": lending(1000, 1)}.items():
        rows.assign(time=targets["time"], status=targets["event"] + 1).to_csv(f"{name}.csv", index=False)
        rows.assign(claims=targets["claims"], grade=targets["grade"].cat.codes).to_csv(
            f"{name}-claims.csv", index=False
        )
    found = evaluated("evaluate old.csv -c time -event status -positive 2 -horizon 1,3 -x 2 -d model.json")
    assert (
        found["KM"]["concordance"]
        == 0.5
        < found["Cox"]["concordance"]
        < found["PooledSurvival"]["concordance"]
    )
    (saved,) = evaluated("evaluate -l model.json -T new.csv").values()
    low, high = saved["confidence_intervals"]["concordance"]
    assert low < saved["concordance"] < high < low + 0.08 and [
        x["horizon"] for x in saved["calibration"]
    ] == [1, 3]
    assert main(["predict", "model.json", "new.csv", "-o", "out.csv"]) == 0
    assert list(pd.read_csv("out.csv"))[-3:] == ["prediction", "risk_1", "risk_3"]
    found = evaluated("evaluate old-claims.csv -T new-claims.csv -ignore grade -exposure years -d model.json")
    assert found["Rate"]["deviance"] > found["GLM"]["deviance"] > found["PooledNBR"]["deviance"]
    rmse, (low, high) = found["Rate"]["mae"], found["Rate"]["confidence_intervals"]["mae"]
    errors = pd.read_csv("new-claims.csv").eval(
        f"abs(claims - years * {Y['claims'].sum() / X['years'].sum()})"
    )
    assert (rmse, high - low) == (pytest.approx(errors.mean()), pytest.approx(3.92 * errors.sem(), rel=0.15))
    assert (
        evaluated("evaluate -l model.json -T new-claims.csv")["PooledNBR"]["gini"]
        == found["PooledNBR"]["gini"]
    )
    assert (
        evaluated("evaluate old-claims.csv -schemes PooledNB -ordinal 0,1,2,3 -x 2 -steps 3")["PooledNB"][
            "auc"
        ]
        > 0.6
    )
    capsys.readouterr()
    assert main(["evaluate", "old.csv", "-c", "time", "-event", "status"]) == 2
    assert "old.csv: 'status' is '2' in row" in capsys.readouterr().err
