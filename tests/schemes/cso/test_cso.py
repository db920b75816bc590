import subprocess
import sys
import threading
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.neighbors import KNeighborsRegressor
from sklearn.tree import DecisionTreeRegressor

from wekaplugin import CSONBClassifier, CSONBRegressor, NBRegressor, read_dataset
from wekaplugin.data.synthetic import peak
from wekaplugin.errors import OptionError
from wekaplugin.schemes.cso.evolution.batches import BatchFitness
from wekaplugin.schemes.cso.evolution.spreading import SpreadFitness
from wekaplugin.schemes.cso.problem import NBRProblem

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
QUICK = {"swarm_size": 20, "max_iter": 30}


@pytest.fixture(scope="module")
def cars():
    return read_dataset("auto93.arff").xy()


@pytest.fixture(scope="module")
def iris():
    return read_dataset("iris.arff").xy()


def rmse(model, X, y, weights=None):
    return np.sqrt(np.average((model.predict(X) - y) ** 2, weights=weights))


def test_evolved_rows_beat_the_real_ones_on_peak():
    train, test = peak(100, 2, 1).xy(), peak(100, 2, 2).xy()
    assert rmse(CSONBRegressor().fit(*train), *test) < 0.7 * rmse(NBRegressor().fit(*train), *test)


def test_rows_are_in_the_users_names_and_labels(cars):
    X, y = cars
    model = CSONBRegressor(n_surrogates=7, **QUICK).fit(X, y)
    rows = model.surrogates_
    assert list(rows) == [*X, y.name]
    assert len(rows) == 7
    assert rows["Type"].dtype == X["Type"].dtype
    assert rows.notna().all(axis=None)
    assert "artificial" in model.describe()
    assert rows["Manufacturer"][0] in model.describe()


@pytest.mark.parametrize("options", [{}, {"prediction": "mean"}, {"optimizer": "spso"}, {"sample_size": 30}])
def test_fitness_is_the_models_weighted_error_on_all_rows(cars, options):
    weights = np.arange(93) % 4
    model = CSONBRegressor(**QUICK, **options).fit(*cars, sample_weight=weights)
    assert model.fitness_ == pytest.approx(rmse(model, *cars, weights))
    assert (model.fitness_ == pytest.approx(model.history_[-1], rel=1e-2)) == ("sample_size" not in options)


def test_the_best_run_wins_and_seeds_wrap_around(cars):
    singles = [CSONBRegressor(random_state=seed, **QUICK).fit(*cars).fitness_ for seed in (2**32 - 1, 0, 1)]
    assert len(set(singles)) == 3
    assert CSONBRegressor(random_state=-1, n_runs=3, **QUICK).fit(*cars).fitness_ == min(singles)


@pytest.mark.parametrize("options", [{}, {"n_runs": 3}, {"n_surrogates": "auto"}])
def test_slots_do_not_change_the_result(cars, options):
    one, three = (CSONBRegressor(n_jobs=slots, **QUICK, **options).fit(*cars) for slots in (1, 3))
    pd.testing.assert_frame_equal(one.surrogates_, three.surrogates_, check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize("backend", ["threads", "processes"])
def test_each_backend_computes_the_same_fitness_and_leaves_no_worker(backend):
    data, batch = peak(100, 3, 0), np.arange(30)
    cells = data.values
    problem = NBRProblem(cells[:, :-1], cells[:, -1], data.weights, data.attributes, "mode")
    fitness = BatchFitness(problem, slice(None))
    tables = cells[:70].reshape(7, 10, 4)
    with SpreadFitness(fitness, 2, backend) as spread:
        assert spread.in_parallel(batch, tables).tolist() == fitness(batch, tables).tolist()
        workers = [
            child for child in psutil.Process().children() if "popen_loky" in " ".join(child.cmdline())
        ]
    assert bool(workers) == (backend == "processes")
    assert not any(worker.is_running() for worker in workers)


@pytest.mark.parametrize("slots", [2, 3, 8])
@pytest.mark.parametrize("slow_is_main", [True, False])
def test_work_moves_to_the_faster_slots_and_every_table_keeps_its_place(slots, slow_is_main):
    own_sizes = []

    def fitness(_, tables):
        is_main = threading.current_thread() is threading.main_thread()
        own_sizes.extend([len(tables)] * is_main)
        time.sleep(0.01 * (is_main == slow_is_main))
        return tables[:, 0, 0]

    with SpreadFitness(fitness, slots, "threads") as spread:
        for count in [48] * 10 + [1, 2, 3, 7]:
            assert spread.in_parallel(None, np.arange(count).reshape(-1, 1, 1)).tolist() == list(range(count))
    assert own_sizes[0] == 48 // slots
    assert (own_sizes[9] > own_sizes[0]) != slow_is_main


@pytest.mark.slow
def test_processes_work_from_a_script_with_no_main_guard(tmp_path):
    script = tmp_path / "fit.py"
    script.write_text(
        "from wekaplugin import CSONBRegressor\n"
        "for slots in (1, 2):\n"
        "    model = CSONBRegressor(max_iter=5, n_runs=2, n_jobs=slots, backend='processes')\n"
        "    print(model.fit([[1], [2], [4], [7]], [1, 3, 2, 9]).fitness_)\n"
    )
    result = subprocess.run([sys.executable, script], capture_output=True, text=True, check=True)
    one, two = result.stdout.split()
    assert one == two
    assert result.stderr == ""


def test_the_time_limit_ends_the_search(cars, monkeypatch):
    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    model = CSONBRegressor(max_iter=10**6, swarm_size=4, time_limit=10, calibrate=False).fit(*cars)
    assert model.n_iter_ in range(50, 500, 50)  # it looks at the clock after every 50 rounds


def test_a_swarm_beyond_the_memory_limit_is_refused(cars):
    with pytest.raises(OptionError, match="smaller swarm"):
        CSONBRegressor(swarm_size=100_000, n_surrogates=1000).fit(*cars)


def test_another_base_learner_is_fitted_on_the_rows_alone():
    X, y = peak(60, 2, 0).xy()
    model = CSONBRegressor(estimator=KNeighborsRegressor(1), swarm_size=10, max_iter=10).fit(X, y)
    rows = model.surrogates_
    expected = KNeighborsRegressor(1).fit(rows.iloc[:, :-1], rows.iloc[:, -1]).predict(X)
    assert model.predict(X) == pytest.approx(expected)
    assert model.fitness_ == pytest.approx(rmse(model, X, y))
    assert model.fitness_ < model.history_[0]
    with pytest.raises(OptionError, match="only naive Bayes"):
        model.predict_interval(X)


@pytest.mark.parametrize("learner", [LinearRegression(), DecisionTreeRegressor(max_features=1)])
def test_other_base_learners_take_labels_and_gaps_and_repeat_themselves(cars, learner):
    first, second = (CSONBRegressor(estimator=learner, swarm_size=4, max_iter=2).fit(*cars) for _ in range(2))
    assert np.isfinite(first.predict(cars[0])).all()
    assert first.predict(cars[0]).tolist() == second.predict(cars[0]).tolist()


def test_a_learner_that_refuses_every_table_says_why(cars):
    with pytest.raises(ValueError, match="n_neighbors"):
        CSONBRegressor(estimator=KNeighborsRegressor(11), **QUICK).fit(*cars)


@pytest.mark.parametrize(
    "options", [QUICK, {"estimator": LogisticRegression(), "swarm_size": 4, "max_iter": 2}]
)
def test_classifier_fitness_is_the_rmse_of_the_probabilities(iris, options):
    X, y = iris
    X = X.assign(band=pd.cut(X.iloc[:, 2], 3, labels=list("abc"))).mask(np.eye(150, 5, dtype=bool))
    model = CSONBClassifier(**options).fit(X, y)
    errors = model.predict_proba(X) - (y.to_numpy()[:, None] == model.classes_)
    assert model.fitness_ == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_classifier_follows_its_formulas(iris):
    X, y = iris
    model = CSONBClassifier(max_iter=100).fit(X, y)
    rows, logs = model.surrogates_, []
    for label in model.classes_:
        own = rows[rows[y.name] == label][list(X)]
        variance = (own.var(ddof=0) * len(own) + rows[list(X)].var(ddof=0) / 9) / (len(own) + 1)
        logs.append(np.log(len(own) + 1) + norm.logpdf(X, own.mean(), np.sqrt(variance)).sum(axis=1))
    assert model.predict_proba(X) == pytest.approx(softmax(np.transpose(logs), axis=1))
    assert model.score(X, y) > 0.96


def test_an_outside_fitness_sees_classes_in_declared_order():
    y = pd.Series(pd.Categorical(list("zaza"), categories=["z", "unused", "a"]), name="class")
    model = CSONBClassifier(n_surrogates=3, **QUICK)
    rows = model.evolve_rows(np.arange(4.0)[:, None], y, lambda tables: -tables[..., -1].sum(axis=1))
    assert rows[:, -1].tolist() == [2, 2, 2]


def test_auto_takes_few_rows_for_noise_and_many_for_a_winding_curve():
    rng = np.random.default_rng(0)
    auto = CSONBRegressor("auto", swarm_size=40, max_iter=100, prediction="mean")
    assert auto.fit(rng.normal(size=(30, 4)), rng.normal(size=30)).n_surrogates_ <= 3
    X = rng.uniform(0, 12, (300, 1))
    assert auto.fit(X, np.sin(X[:, 0])).n_surrogates_ >= 10
    fixed = CSONBRegressor(**auto.get_params() | {"n_surrogates": auto.n_surrogates_}).fit(X, np.sin(X[:, 0]))
    assert fixed.surrogates_.equals(auto.surrogates_)
