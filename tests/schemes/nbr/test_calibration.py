import pickle
import time
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from wekaplugin import CSONBRegressor, DataWarning, NBRegressor, load_model, save_model
from wekaplugin.cli.main import main
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.model.widening import Widening
from wekaplugin.schemes.nbr.calibration import calibrated
from wekaplugin.schemes.nbr.fitting import fit_nbr

MODELS = [NBRegressor, lambda **options: CSONBRegressor(swarm_size=20, max_iter=60, **options)]


def copies(rows):
    """Naive Bayes takes each copy for new evidence, and is far too sure. The noise grows with the target."""
    rng = np.random.default_rng(0)
    x = rng.random(rows)
    return x[:, None] + rng.normal(0, 0.01, (rows, 8)), x + rng.normal(0, 0.02 + 0.2 * x)


def covered(model, X, y, coverage):
    low, high = model.predict_interval(X, coverage).T
    return np.mean((low <= y) & (y <= high))


@pytest.mark.parametrize("create", MODELS)
def test_intervals_hold_their_share_of_new_rows_and_nothing_else_changes(create):
    X, y = copies(2500)
    plain, model = (create(calibrate=calibrate).fit(X[:500], y[:500]) for calibrate in (False, True))
    X, y = X[500:], y[500:]
    for coverage in (0.5, 0.9):
        assert covered(model, X, y, coverage) == pytest.approx(coverage, abs=0.05)
    assert covered(plain, X, y, 0.9) != pytest.approx(0.9, abs=0.05)
    narrow, wide = np.ptp(model.predict_interval([[0.1] * 8, [0.9] * 8]), axis=1)
    assert wide > 2 * narrow
    assert model.predict(X[:9]).tolist() == plain.predict(X[:9]).tolist()
    assert model.predict_density(X[:9], y[:9]).tolist() == plain.predict_density(X[:9], y[:9]).tolist()


@pytest.mark.parametrize(("rows", "trained_on"), [(100, [75] * 4), (4000, [3000] * 2), (9000, [7000])])
def test_errors_come_from_unseen_rows_and_a_long_table_needs_fewer_fits(rows, trained_on):
    y, seen = np.random.default_rng(0).random(rows), []

    def fit(chosen):  # it knows each training row by its label, and nothing of any other
        seen.append(len(chosen))
        return fit_nbr(chosen[:100, None].astype(float), y[chosen[:100]], [True])

    data = Dataset((Attribute("row", "nominal"),), np.arange(rows, dtype=float)[:, None], np.ones(rows))
    model = calibrated(fit(np.arange(rows)), fit, data, y, "mean")
    assert seen == [rows, *trained_on]
    model = replace(model, calibration=replace(model.calibration, widening=Widening()))
    assert np.ptp(model.quantiles(np.array([[-1.0]]), np.array([0.05, 0.95]))) == pytest.approx(0.9, abs=0.1)


def test_weights_count_in_the_coverage():
    y = np.random.default_rng(0).normal(size=800) * np.tile([1, 10], 400)
    model = CSONBRegressor(1, swarm_size=10, max_iter=30, calibrate=True)
    model.fit(np.zeros((800, 1)), y, sample_weight=np.tile([1000, 1], 400))
    assert np.ptp(model.predict_interval([[0]])) == pytest.approx(2 * 1.645, rel=0.2)


@pytest.mark.parametrize("create", MODELS)
@pytest.mark.parametrize("scale", [1, 0, 1e-170])
def test_calibration_survives_saving_and_pickling(create, scale, tmp_path):
    X, y = copies(40)
    model = create(calibrate=True).fit(X, y * scale)
    save_model(model, tmp_path / "model.json")
    assert (np.ptp(model.predict_interval(X), axis=1) > 0).all() == (scale > 0)
    for again in (load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))):
        assert again.predict_interval(X).tolist() == model.predict_interval(X).tolist()


def test_with_too_few_rows_the_commands_give_no_interval_and_say_why(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    X, y = copies(19)
    with pytest.warns(DataWarning, match="at least 20 training rows"):
        NBRegressor().fit(X, y).predict_interval(X)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv("few.csv", index=False)
    assert main(["evaluate", "few.csv", "-schemes", "NBR", "-x", "2", "-d", "model.json"]) == 0
    assert "an NBR model is its training rows" in capsys.readouterr().err
    assert main(["predict", "model.json", "few.csv"]) == 0
    said = capsys.readouterr()
    assert said.out.splitlines()[0].endswith(",prediction")
    assert "at least 20 training rows" in said.err


def test_another_base_learner_needs_no_intervals():
    model = CSONBRegressor(estimator=Ridge(), swarm_size=4, max_iter=1).fit(*copies(40))
    assert not model.has_calibrated_intervals


def test_the_time_limit_holds_for_all_the_searches(monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    assert CSONBRegressor(swarm_size=4, max_iter=10**6, time_limit=100).fit(*copies(40)).n_iter_ > 10
    assert 100 <= next(ticks) < 110


@pytest.mark.parametrize("flag", ["", "-calibrate", "-no-calibrate"])
def test_the_commands_say_which_intervals_are_calibrated(flag, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(f"evaluate peak.arff -schemes NBR -x 2 -d model.json {flag}".split()) == 0
    assert ("90% intervals cover" in capsys.readouterr().out) == (flag == "-calibrate")
    for more, notices in [("", flag == "-no-calibrate"), ("-coverage 0", 0)]:
        assert main(f"predict model.json peak.arff -o out.csv {more}".split()) == 0
        assert capsys.readouterr().err.count("uncalibrated") == notices
