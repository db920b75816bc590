"""PooledNBR's kernels and solvers, against plain float64 versions and finite differences."""

import numpy as np
import pytest
from scipy.optimize import approx_fprime
from scipy.special import log_softmax, softmax

from wekaplugin.model.outcomes import node_widths
from wekaplugin.model.tables import Knots, Labels, Table
from wekaplugin.schemes.pooled import additive, kernels
from wekaplugin.schemes.pooled.axis import Axis
from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.knots import fenced
from wekaplugin.schemes.pooled.member import split_at_random, split_in_order
from wekaplugin.schemes.pooled.pooling import Weighing
from wekaplugin.schemes.pooled.refinement import WAVES, Descent
from wekaplugin.schemes.pooled.scoring import Scorer

NODES = np.sinh(np.linspace(-1.5, 1.5, 21))
MIXES = np.array([*np.eye(3), [0.5, 2, 0.25]], np.float32)


def plain_loss(logits, targets, mix):
    """`logits` is (rows, nodes). CRPS is in its other form, E|Y - target| - E|Y - Y'| / 2."""
    p = softmax(logits, axis=1)
    crps = (p * abs(NODES - targets[:, None])).sum() - ((p @ abs(NODES - NODES[:, None])) * p).sum() / 2
    logs = [
        np.interp(target, NODES, row)
        for target, row in zip(targets, log_softmax(logits, axis=1), strict=True)
    ]
    return mix @ np.array([((p @ NODES - targets) ** 2).sum(), crps, -sum(logs)])


def hats(design, X):
    """Each row's share of each knot, and a one."""
    axes = {
        c.attribute: (Labels.apart if c.knots.is_nominal else Knots)(c.knots.values) for c in design.columns
    }
    sizes = (len(c.knots) for c in design.columns)
    shares = [Table.of_known(j, axes[j], np.eye(n)).read(X[:, [j]]) for j, n in zip(axes, sizes, strict=True)]
    return np.column_stack([*shares, np.ones(len(X))])


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def rows(rng):
    X = np.c_[rng.normal(size=40), np.ones(40), rng.integers(3, size=40), rng.exponential(size=40)]
    X[rng.random(X.shape) < 0.1] = np.nan
    return X, Design.of(X, [False, False, True, False], np.arange(4), 50)


@pytest.mark.parametrize("mix", MIXES)
def test_the_loss_and_its_gradient(rng, mix):
    logits, targets = 3 * rng.normal(size=(11, len(NODES))), rng.uniform(-2, 2, 11)
    scores = Scorer(NODES, np.arange(len(NODES)), targets)(
        np.eye(11), logits, -np.log(node_widths(NODES)), mix
    )
    assert scores.totals() @ mix == pytest.approx(plain_loss(logits, targets, mix), rel=1e-4)
    expected = approx_fprime(
        logits.ravel(), lambda flat: plain_loss(flat.reshape(11, -1), targets, mix), 1e-6
    )
    np.testing.assert_allclose(scores.gradient.T.ravel(), expected, atol=3e-4)


def test_the_gradient_of_a_refinement(rng, rows):
    X, design = rows
    bases = [rng.normal(size=(len(column.knots), 2)) for column in design.columns]
    start, curves = rng.normal(size=(40, 2)), 0.3 * rng.normal(size=(2 + WAVES, len(NODES)))
    targets, batch, weights = rng.uniform(-2, 2, 40), np.arange(5, 30), 0.3 * rng.normal(size=7 * WAVES)
    features = hats(design, X)
    features = np.column_stack(
        [*(features[:, design.block(j)] @ b for j, b in enumerate(bases)), np.ones(40)]
    )

    def loss(flat):
        return plain_loss(
            (np.c_[start, features @ flat.reshape(7, WAVES)] @ curves)[batch], targets[batch], MIXES[3]
        )

    problem = Descent(design, bases, start, curves, NODES, targets).problem
    found = kernels.loss_gradient(problem, weights.astype(np.float32), batch, MIXES[3])
    np.testing.assert_allclose(found, approx_fprime(weights, loss, 1e-6), atol=2e-3)


def test_the_gradient_of_the_pool(rng):
    targets, size = rng.uniform(-2, 2, 30), len(NODES)
    parts = (rng.normal(size=shape) for shape in [(2, size), (3, 30, 2), (3, size), 3, (2, size)])
    weighing, parameters = Weighing(Scorer(NODES, np.arange(size), targets), *parts), rng.normal(size=6)

    def loss(point):
        sums, curves, base = weighing.posterior(point)
        return (
            plain_loss(sums @ curves + base + np.log(node_widths(NODES)), targets, MIXES[3])
            + point @ point / 2
        ) / 30

    value, gradient = weighing.loss(parameters, MIXES[3])
    assert value == pytest.approx(loss(parameters), rel=1e-4)
    np.testing.assert_allclose(gradient, approx_fprime(parameters, loss, 1e-6), atol=1e-4)


def test_sums_and_products_are_those_of_the_dense_matrix(rng, rows):
    X, design = rows
    dense, values = hats(design, X), rng.normal(size=(40, 3))
    table = rng.normal(size=(dense.shape[1], 5))
    assert [column.attribute for column in design.columns] == [0, 2, 3]
    np.testing.assert_allclose(design.sums(table), dense @ table, atol=1e-5)
    gram, moments = design.products(values)
    np.testing.assert_allclose(gram, dense[:, :-1].T @ dense[:, :-1], atol=1e-5)
    np.testing.assert_allclose(moments, dense[:, :-1].T @ values, atol=1e-5)


def test_the_sampler_finds_the_exact_posterior_mean(rng):
    """Two overlapping lines: every pair of their variances can be enumerated."""
    X = rng.integers(2, size=(30, 2)).astype(float)
    X[:18, 1] = X[:18, 0]
    y = X[:, 0] + rng.normal(size=30)
    design = Design.of(X, [False, False], np.arange(2), 50)
    Z, centred, priors = (X - X.mean(axis=0)) / X.std(axis=0), y - y.mean(), np.exp(additive._priors())
    log_chances, fits = [], []
    for first, second in np.ndindex(len(additive.RATIOS), len(additive.RATIOS)):
        signal = Z * additive.RATIOS[[first, second]] @ Z.T
        solved = np.linalg.solve(signal + np.eye(30), centred)
        evidence = -0.5 * (np.linalg.slogdet(signal + np.eye(30))[1] + 29 * np.log(centred @ solved))
        log_chances.append(evidence + np.log(priors[first] * priors[second] @ priors[-1]))
        fits.append(signal @ solved + y.mean())
    table = additive.LeastSquares.of(design, y[:, None]).bayes_average(600, rng, np.inf)
    assert np.ptp(softmax(log_chances) @ fits) > 0.3
    np.testing.assert_allclose(design.sums(table)[:, 0], softmax(log_chances) @ fits, atol=0.02)


@pytest.mark.parametrize("count", [2, 7, 100, 12_345])
def test_folds_hold_each_row_out_at_most_once(rng, count):
    *folds, (everything, nothing) = split_at_random(rng.normal(size=count), rng)
    held = np.concatenate([rows for _, rows in folds])
    assert len(set(held)) == len(held) >= min(count, 5000)
    assert all(sorted([*train, *rows]) == list(range(count)) for train, rows in folds)
    assert (len(everything), len(nothing)) == (count, 0)


@pytest.mark.parametrize("count", [2, 7, 100, 12_345])
def test_ordered_folds_train_on_no_row_between_their_held_ones(count):
    *folds, (everything, nothing) = split_in_order(count)
    for train, held in folds:
        assert 0 < len(held) <= 1000 and len(train) >= count * 4 // 5
        assert not ((held.min() <= train) & (train <= held.max())).any()
    assert (len(everything), len(nothing)) == (count, 0)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("offset", [0, 3, 1e9])
def test_warps_rise_everywhere(rng, sign, offset):
    warps = Axis.of(offset + sign * rng.lognormal(sigma=3, size=200)).warps()
    assert (np.diff(warps) > 0).all()


def test_only_gross_errors_are_fenced(rng):
    values = rng.lognormal(size=1000)
    np.testing.assert_array_equal(fenced(values), values)
    np.testing.assert_array_equal(fenced(np.r_[values, 1e9, -1e9]), np.r_[values, values.max(), values.min()])
