"""Bounds on the artificial rows, and columns in extreme units."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.neighbors import KNeighborsRegressor

from wekaplugin import CSONBClassifier, CSONBRegressor, read_dataset
from wekaplugin.data.synthetic import peak

QUICK = {"swarm_size": 10, "max_iter": 40}


@pytest.mark.parametrize("options", [{}, {"optimizer": "spso"}, {"batch_rows": 20}])
def test_bounded_rows_are_possible_ones(options):
    X, y = read_dataset("auto93.arff").xy()
    real = pd.concat([X, y], axis=1).select_dtypes("number")
    whole = [name for name, column in real.items() if (column.dropna() % 1 == 0).all()]
    for bounded in (False, True):
        model = CSONBRegressor(**QUICK, **options, bounded=bounded).fit(X, y)
        rows = model.surrogates_[list(real)]
        assert ((real.min() <= rows) & (rows <= real.max())).all(axis=None) == bounded
        assert (rows[whole] % 1 == 0).all(axis=None) == bounded
        assert ("impossible" in model.describe()) != bounded
        assert (rows["Engine_size"] % 1 != 0).any()
        assert model.fitness_ == pytest.approx(np.sqrt(np.mean((model.predict(X) - y) ** 2)))


@pytest.mark.parametrize("unit", [2.0**-565, 2.0**480])
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"prediction": "mean"},
        {"n_surrogates": "auto"},
        {"estimator": KNeighborsRegressor(1), "max_iter": 5},
    ],
)
def test_the_targets_units_change_nothing(unit, options):
    X, y = peak(50, 2, 0).xy()
    usual, scaled = (CSONBRegressor(**QUICK | options).fit(X, y * scale) for scale in (1, unit))
    assert scaled.predict(X) / unit == pytest.approx(usual.predict(X))
    assert scaled.fitness_ / unit == pytest.approx(usual.fitness_)


@pytest.mark.parametrize("classes", [2, 5])
def test_the_attributes_units_change_nothing_for_classes(classes):
    X, y = make_blobs(80, 3, centers=classes, cluster_std=5, random_state=0)
    usual, tiny = (
        CSONBClassifier(**QUICK).fit(cells, y).predict_proba(cells) for cells in (X, X * 2.0**-565)
    )
    assert tiny == pytest.approx(usual)
