import numpy as np
import pandas as pd
import pytest

from wekaplugin import CSONBRegressor, DataWarning, NBRegressor, PooledNBRegressor
from wekaplugin.cli.main import main


def table(rows=200):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, rows)
    return pd.DataFrame(
        {"dose": x, "rare": np.arange(rows) == 5, "skewed": rng.lognormal(size=rows), "y": x * 2}
    )


@pytest.mark.parametrize("model", [NBRegressor(), CSONBRegressor(swarm_size=4, max_iter=1)])
@pytest.mark.parametrize(("column", "value"), [("dose", 9999), ("y", -5000)])
def test_a_stray_value_is_named_with_its_row(model, column, value):
    rows = table()
    rows.loc[:9, "y"], rows.loc[70, column] = np.nan, value
    with pytest.warns(DataWarning, match=f"^'{column}' is {value} in row 71"):
        model.fit(rows.drop(columns="y"), rows["y"])


@pytest.mark.filterwarnings("error")
def test_skewed_and_rare_values_are_no_strays():
    rows = table().astype(float)
    assert NBRegressor().fit(rows.drop(columns="y"), rows["y"]).n_features_in_ == 3


@pytest.mark.parametrize(
    ("line", "notices"),
    [
        ("evaluate -schemes NBR", 1),
        ("experiment -o out -schemes NBR", 1),
        ("evaluate -schemes NBR -ignore dose", 0),
    ],
)
def test_the_commands_name_the_files_row_once(line, notices, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = table()
    rows.loc[70, "dose"] = 9999
    rows.to_csv("rows.csv", index=False)
    assert main([*line.split(), "rows.csv", "-x", "3"]) == 0
    said = capsys.readouterr().err
    assert said.count("9999") == said.count("rows.csv: 'dose' is 9999 in row 71.") == notices


def noisy(rows, seed):
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(rng.normal(size=(rows, 2)), columns=["a", "b"])
    return X, 5 * X["a"] + 2 * X["b"] + rng.normal(0, 2, rows)


@pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
@pytest.mark.parametrize(
    "model", [NBRegressor(), CSONBRegressor(max_iter=200), PooledNBRegressor()], ids=repr
)
@pytest.mark.parametrize(("column", "every", "code"), [("a", 999, 9999), ("y", 999, 9999), ("y", 20, -999)])
def test_a_code_adds_little_to_the_error(model, column, every, code):
    (X, y), (new, truth) = noisy(200, 0), noisy(1000, 1)
    clean = np.std(model.fit(X, y).predict(new) - truth)
    rows = X.assign(y=y)
    rows.loc[::every, column] = code
    errors = model.fit(rows[["a", "b"]], rows["y"]).predict(new) - truth
    assert np.sqrt(np.mean(errors**2)) < 1.3 * clean


def test_csonbr_predicts_near_the_targets_however_far_the_row():
    X, y = noisy(60, 0)
    raw, kept = (CSONBRegressor(max_iter=100, robust=k).fit(X, y).predict(X * 50) for k in (False, True))
    assert np.ptp(kept) < 1.35 * np.ptp(y) < np.ptp(raw)
