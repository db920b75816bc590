"""The solver against statsmodels, and its leave-one-out totals against refitting."""

from dataclasses import replace

import numpy as np
import pytest
import statsmodels.api as sm

from wekaplugin.gam.families import FAMILIES, Binomial
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.problem import Constraints, Rows, Settings
from wekaplugin.gam.regression import fit_numbers
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.layout import lay_out

LOG = sm.families.links.Log()
CASES = {
    "gaussian": (sm.families.Gaussian(), lambda rng, s: s + rng.normal(size=len(s))),
    "poisson": (sm.families.Poisson(), lambda rng, s: rng.poisson(np.exp(s)) * 1.0),
    "gamma": (sm.families.Gamma(LOG), lambda rng, s: rng.gamma(3, np.exp(s))),
    "tweedie": (sm.families.Tweedie(LOG, 1.5), lambda rng, s: rng.gamma(rng.poisson(np.exp(s)))),
    "binomial": (sm.families.Binomial(), lambda rng, s: (s + rng.logistic(size=len(s)) > 0) * 1.0),
}


def problem(name, count=300, labels=4):
    """Two straight lines and a label, with an offset."""
    rng = np.random.default_rng(0)
    X = np.c_[rng.normal(size=(count, 2)), np.arange(count) % labels]
    offset = rng.normal(0, 0.3, count)
    y = CASES[name][1](rng, X[:, :2] @ [0.5, -0.3] + rng.normal(0, 0.5, labels)[X[:, 2].astype(int)] + offset)
    rows = Rows(X, np.array([False, False, True]), y, rng.uniform(0.5, 1.5, count))
    design = lay_out(rows, y[:, None], Settings(constraints=Constraints(straight=frozenset([0, 1]))))
    return rows, design, replace(Response.of(FAMILIES.get(name, Binomial()), rows), offset=offset)


def solved(design, response, variance):
    fit = Fit(design, response)
    fit.variances, fit.dispersion = np.full(len(fit.variances), variance), 1.0
    for _ in range(8):
        fit.step()
    return fit


@pytest.mark.parametrize("name", CASES)
def test_with_no_penalty_it_is_a_generalised_linear_model(name):
    rows, design, response = problem(name)
    columns = np.c_[rows.X[:, :2], np.eye(4)[rows.X[:, 2].astype(int)]]
    peer = sm.GLM(rows.y, columns, CASES[name][0], offset=response.offset, var_weights=rows.weights).fit()
    np.testing.assert_allclose(solved(design, response, 1e8).totals, columns @ peer.params, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "labels", "share"),
    [
        ("gaussian", 4, 1e-4),
        ("poisson", 4, 0.05),
        ("gamma", 4, 0.05),
        ("binomial", 4, 0.05),
        ("gaussian", 120, 0.05),
    ],
)
def test_leave_one_out_is_as_refitting(name, labels, share):
    """Exactly so for least squares. `share` is of the move that leaving a row out makes."""
    rows, design, response = problem(name, labels=labels)
    fit, tested = solved(design, response, 0.3), np.arange(20)
    refitted = [
        solved(design, replace(response, weights=rows.weights * (np.arange(300) != row)), 0.3).totals[row]
        for row in tested
    ]
    misses, moves = (np.linalg.norm(each[tested] - refitted) for each in (fit.held_out(), fit.totals))
    assert misses < share * moves


def test_a_term_may_read_three_attributes():
    rng = np.random.default_rng(0)
    X = rng.uniform(-1, 1, (1500, 3))
    rows = Rows(
        X[:1000], np.zeros(3, bool), 9 * X[:1000].prod(axis=1) + rng.normal(0, 0.3, 1000), np.ones(1000)
    )
    found = fit_numbers(rows, Settings(constraints=Constraints(interactions=((0, 1, 2),))))
    predicted = found.table.predict(
        replace(found.points, base=found.table.base).totals(X[1000:].T.__getitem__, 500)[:, 0]
    )
    assert np.std(predicted - 9 * X[1000:].prod(axis=1)) < 0.15
