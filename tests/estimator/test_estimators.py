"""What holds for every estimator, and for every regressor."""

import inspect
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

import wekaplugin
from wekaplugin import CSONBClassifier, CSONBRegressor, DataError, NBRegressor
from wekaplugin.errors import OptionError
from wekaplugin.estimator.base import Estimator

ESTIMATORS = [
    kind
    for kind in (getattr(wekaplugin, name) for name in wekaplugin.__all__)
    if isinstance(kind, type) and issubclass(kind, Estimator)
]


@pytest.fixture(params=[NBRegressor("mean"), CSONBRegressor(swarm_size=20, max_iter=60, prediction="mean")])
def regressor(request):
    return clone(request.param)


@pytest.fixture
def table():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"dose": rng.uniform(0, 10, 60).round(2), "group": rng.choice(["a", "b"], 60)})
    return X, (2 * X["dose"] + 5 * (X["group"] == "b")).rename("effect")


@pytest.mark.slow
@pytest.mark.parametrize(
    "estimator",
    [NBRegressor(), CSONBRegressor(swarm_size=30, max_iter=60), CSONBClassifier(swarm_size=20, max_iter=20)],
    ids=lambda estimator: type(estimator).__name__,
)
@pytest.mark.filterwarnings("ignore")
def test_scikit_learn_checks(estimator):
    results = check_estimator(estimator, on_fail=None)
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.parametrize("kind", ESTIMATORS)
def test_constructor_defaults_are_the_declared_ones(kind):
    defaults = {name: parameter.default for name, parameter in inspect.signature(kind).parameters.items()}
    declared = {option.name: option.default for option in kind.OPTIONS}
    if kind is CSONBRegressor:
        declared["n_surrogates"] = 10  # as released, and what None means for a number
    assert declared.items() <= defaults.items()
    assert defaults.keys() - declared.keys() <= {"categorical_features", "estimator", "monotonic_cst"}


def test_grid_search_over_a_pipeline(regressor, table):
    X, y = table
    pipeline = make_pipeline(StandardScaler(), regressor)
    grid = {f"{pipeline.steps[-1][0]}__prediction": ["mode", "mean"]}
    assert GridSearchCV(pipeline, grid, cv=2, error_score="raise").fit(X[["dose"]], y).best_score_ > 0.6


@pytest.mark.parametrize(("scale", "offset"), [(1e-12, 0), (1e12, 0), (1, 1e12), (1e-100, 0), (1e100, 0)])
def test_units_do_not_matter(regressor, table, scale, offset):
    X, y = table
    plain = clone(regressor).fit(X, y).predict(X)
    moved = X.assign(dose=X["dose"] * scale + offset)
    predictions = (regressor.fit(moved, y * scale + offset).predict(moved) - offset) / scale
    assert np.std(predictions - y) < 1.5 * np.std(plain - y)
    assert "dose" in regressor.describe()


def test_useless_columns_and_far_values_do_no_harm(regressor, table):
    X, y = table
    X = X.assign(constant=7.0, empty=np.nan, one_label="x", no_label=pd.Categorical([None] * 60, ["u"]))
    assert regressor.fit(X, y).score(X, y) > 0.9
    far = regressor.predict(X.assign(dose=1e140, constant=-5.0, empty=1.0, group="new", no_label="u"))
    assert ((far > -50) & (far < 75)).all()


@pytest.mark.parametrize("rows", [1, 60])
def test_a_constant_target_is_predicted(regressor, table, rows):
    X, _ = table
    regressor.fit(X[:rows], np.full(rows, 3.5))
    assert regressor.predict(X).tolist() == [3.5] * 60
    assert regressor.predict_interval(X[:1]).tolist() == [[3.5, 3.5]]


def test_rows_with_no_target_are_dropped(regressor, table):
    X, y = table
    expected = clone(regressor).fit(X[10:], y[10:]).predict(X)
    assert regressor.fit(X, y.mask(y.index < 10)).predict(X).tolist() == expected.tolist()


def test_columns_and_labels_are_matched_by_name(table):
    X, y = table
    model = NBRegressor().fit(X, y)
    other = X.assign(group=pd.Categorical(X["group"], ["z", "b", "a"]), effect="?")[
        ["effect", "group", "dose"]
    ]
    assert model.predict(other).tolist() == model.predict(X).tolist()
    with pytest.raises(DataError, match="missing attribute 'dose'"):
        model.predict(X[["group"]])
    with pytest.raises(DataError, match="'dose' is nominal, but was numeric"):
        model.predict(X.assign(dose="high"))


@pytest.mark.parametrize("nominal", [[1], [False, True], ["x1"]])
def test_arrays_name_their_nominal_columns(table, nominal):
    X, y = table
    expected = NBRegressor().fit(X, y).predict(X).tolist()
    model = NBRegressor(categorical_features=nominal)
    assert model.fit(X.to_numpy(), y).predict(X.to_numpy().tolist()).tolist() == expected


def test_whole_number_labels_survive_a_missing_value():
    model = NBRegressor(categorical_features=["ward"]).fit(pd.DataFrame({"ward": [1, 1, 2, 2]}), [1, 2, 8, 9])
    with_gap = model.predict(pd.DataFrame({"ward": [2, None]}))
    assert with_gap[0] == model.predict(pd.DataFrame({"ward": [2]}))[0] > 7


def test_dates_count_as_numbers_whatever_their_resolution():
    days = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=30, unit="s")})
    model = NBRegressor().fit(days, np.arange(30.0))
    assert model.predict(days[10:20].astype("datetime64[ns]")) == pytest.approx(np.arange(10, 20), abs=0.5)


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1.0], [np.inf]], [1, 2], "'x0' holds an infinity"),
        ([[1.0], [2.0]], [1, -np.inf], "'y' holds an infinity"),
        ([[1.0], [2.0]], ["a", "b"], "needs a numeric one"),
        ([[1.0], [2.0]], [None, np.nan], "no row with a known target"),
        ([[1.0], [2.0]], [1], "X has 2 rows, but y has 1"),
        ([["a"], ["b"]], [1, 2], "categorical_features"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), [1], "'a' is used twice"),
    ],
)
def test_bad_data_is_named(regressor, X, y, message):
    with pytest.raises(DataError, match=message):
        regressor.fit(X, y)


@pytest.mark.parametrize(
    "option",
    [{"n_surrogates": 0}, {"phi": np.nan}, {"max_iter": 1.5}, {"prediction": "median"}, {"estimator": "NB"}],
)
def test_bad_options_are_named(table, option):
    with pytest.raises(OptionError, match=f"{next(iter(option))} must be"):
        CSONBRegressor(**option).fit(*table)


def test_importing_and_help_load_nothing_heavy():
    script = (
        "import sys; from wekaplugin.cli.main import COMMANDS, main\n"
        "assert all(main([command, '-h']) == 0 for command in COMMANDS)\n"
        "print(sorted({'numba', 'jpype', 'sklearn', 'pandas', 'matplotlib'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()[-1] == "[]"
