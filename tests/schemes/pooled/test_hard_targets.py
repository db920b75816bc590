"""Targets that are not a mean plus even noise."""

import numpy as np
import pytest

from tests.schemes.pooled.generated import clinic, coverage
from wekaplugin import PooledNBRegressor

pytestmark = pytest.mark.filterwarnings("error")

KINDS = {
    "mostly zero": lambda rng, s: (
        (rng.random(len(s)) < 1 / (1 + np.exp(1.2 - s))) * rng.gamma(2, np.exp(s / 2))
    ),
    "counts": lambda rng, s: rng.poisson(np.exp(s - 0.5)),
    "log-normal": lambda rng, s: np.exp(s + rng.normal(size=len(s))),
}


@pytest.mark.parametrize("kind", KINDS)
def test_the_mean_is_unbiased_and_no_bound_is_negative(kind):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 4))
    y = KINDS[kind](rng, 0.6 * X[:, 0] + 0.5 * np.sin(2 * X[:, 1]))
    model = PooledNBRegressor().fit(X[:3000], y[:3000])
    assert model.predict(X[:3000]).mean() == pytest.approx(y[:3000].mean(), rel=0.03)
    assert model.predict_interval(3 * X, 0.999).min() >= 0
    assert 0.87 < coverage(model, X[3000:], y[3000:]) < 0.98


def test_a_far_target_that_an_attribute_accounts_for_is_kept():
    X, y, _ = clinic(600, 0)
    X["is_large"] = X.index < 8
    model = PooledNBRegressor().fit(X, y + 500 * X["is_large"])
    assert model.predict(X[:8]).mean() == pytest.approx(y[:8].mean() + 500, rel=0.02)


@pytest.mark.parametrize("as_label", [False, True])
def test_noisy_and_quiet_rows_are_each_covered(as_label):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(6000, 3))
    is_noisy = X[:, 1] > 0
    y = 2 * X[:, 0] + np.where(is_noisy, 3, 0.5) * rng.normal(size=6000)
    X[:, 1] = is_noisy if as_label else X[:, 1]
    model = PooledNBRegressor().fit(X[:2000], y[:2000])
    for rows in (is_noisy[2000:], ~is_noisy[2000:]):
        assert 0.86 < coverage(model, X[2000:][rows], y[2000:][rows]) < 0.94
    assert "width also depends on x1" in model.describe()
