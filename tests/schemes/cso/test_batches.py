import time

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import Ridge

from wekaplugin import CSONBClassifier, CSONBRegressor
from wekaplugin.data.dataset import Attribute
from wekaplugin.data.synthetic import peak
from wekaplugin.evaluation.catalogue import build_scheme
from wekaplugin.evaluation.protocols import first_rows_train
from wekaplugin.schemes.cso.evolution.batches import Batches
from wekaplugin.schemes.cso.problem import NBRProblem

QUICK = {"swarm_size": 10, "max_iter": 45}


def rows_of(X, y, **options):
    return CSONBRegressor(**QUICK | options).fit(X, y).surrogates_


def test_only_a_long_table_is_batched_and_never_for_the_paper():
    X, y = peak(1001, 2, 0).xy()
    assert rows_of(X[:1000], y[:1000]).equals(rows_of(X[:1000], y[:1000], batch_rows=0))
    assert not rows_of(X, y).equals(rows_of(X, y, batch_rows=0))
    problem = first_rows_train(peak(20, 2, 0), 2, 10)
    for given, paper, expected in [({}, False, "auto"), ({}, True, 0), ({"-batch-rows": 7}, True, 7)]:
        assert build_scheme("CSONBR", problem, given, paper=paper).settings()["-batch-rows"] == expected


def test_batches_grow_and_draw_every_part_of_the_target_by_weight():
    y = np.random.default_rng(0).permutation(np.repeat([0.0, 1, 2], [900, 80, 20]))
    problem = NBRProblem(y[:, None], y, np.where(y == 1, 13.5, 1), (Attribute("x"), Attribute("y")), "mode")
    batches, rng = Batches(problem, slice(None), 400, 99), np.random.default_rng(1)
    assert np.bincount(y[batches.draw(0, rng)].astype(int)).tolist() == [45, 54, 1]
    assert [len(batches.draw(iteration, rng)) for iteration in (50, 99)] == [200, 395]
    assert len(np.intersect1d(batches.draw(0, rng), batches.draw(0, rng))) < 50


@pytest.mark.parametrize("options", [{}, {"optimizer": "spso"}, {"estimator": Ridge(), "swarm_size": 4}])
def test_the_fitness_of_a_batched_search_is_the_error_on_all_rows(options):
    X, y = peak(300, 2, 0).xy()
    weights = np.arange(300) % 3
    model = CSONBRegressor(**QUICK | options, batch_rows=60).fit(X, y, sample_weight=weights)
    assert model.fitness_ == pytest.approx(np.sqrt(np.average((model.predict(X) - y) ** 2, weights=weights)))
    assert (np.diff(model.history_) > 0).any()  # a new batch undoes an earlier one's luck


def test_batches_learn_as_much_as_all_rows():
    X, y = peak(1200, 2, 0).xy()
    labels = pd.cut(y, 2, labels=["low", "high"])
    for kind, target in [(CSONBRegressor, y), (CSONBClassifier, labels)]:
        batched, whole = (kind(swarm_size=30, max_iter=100, batch_rows=b).fit(X, target) for b in (200, 0))
        assert batched.fitness_ < whole.fitness_ + 0.25 * (whole.history_[0] - whole.fitness_)


def test_slots_do_not_change_a_batched_search():
    X, y = peak(300, 2, 0).xy()
    assert rows_of(X, y, batch_rows=60).equals(rows_of(X, y, batch_rows=60, n_jobs=3))


def test_an_outside_fitness_gets_batches_by_its_own_positions_only_if_it_takes_them():
    X, y = np.arange(40.0)[:, None], np.where(np.arange(40) % 2, np.arange(40), np.nan)
    model, seen = CSONBRegressor(**QUICK, batch_rows=8), []

    def fitness(tables, *batch):
        seen.append(batch)
        return tables[:, 0, 0] ** 2

    model.evolve_rows(X, y, fitness)
    assert not any(seen)
    model.evolve_rows(X, y, fitness, takes_batches=True)
    assert (np.concatenate([batch[0] for batch in seen if batch]) % 2 == 1).all()
    assert seen[-1] == ()


@pytest.mark.parametrize("options", [{"n_runs": 1000}, {"n_runs": 50, "n_surrogates": "auto"}])
def test_the_time_limit_holds_for_all_runs_together(options, monkeypatch):
    X, y = peak(20, 2, 0).xy()
    ticks = iter(range(10**6))
    monkeypatch.setattr(time, "monotonic", lambda: next(ticks))
    model = CSONBRegressor(swarm_size=4, time_limit=60, **options).fit(X, y)
    assert 60 <= next(ticks) < 70
    assert model.n_iter_ > 100  # an equal share for each run would leave it none
