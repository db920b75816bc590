"""Each family's derivatives against differences of its loss, and its deviance against statsmodels'."""

import numpy as np
import pytest
from statsmodels.genmod import families as peers

from wekaplugin.gam.families import FAMILIES, Binomial, Multinomial

ALL = FAMILIES | {"binomial": Binomial()}
PEERS = {
    "gaussian": peers.Gaussian(),
    "poisson": peers.Poisson(),
    "sqrt": peers.Poisson(),
    "gamma": peers.Gamma(peers.links.Log()),
    "tweedie": peers.Tweedie(var_power=1.5),
    "quasibinomial": peers.Binomial(),
    "binomial": peers.Binomial(),
}
STEP = 1e-5
Y, TOTALS = np.random.default_rng(0).uniform([[0.01], [-2]], [[0.99], [2]], (2, 200))


def slope(function, at):
    return (function(at + STEP) - function(at - STEP)) / (2 * STEP)


@pytest.mark.parametrize("name", ALL)
def test_the_gradient_is_the_slope_of_the_loss(name):
    family = ALL[name]
    expected = slope(lambda totals: family.loss(Y, totals), TOTALS)
    np.testing.assert_allclose(family.derivatives(Y, TOTALS)[0], expected, 1e-5, 1e-7)


@pytest.mark.parametrize("name", ALL)
def test_the_hessian_is_the_slope_of_the_gradient(name):
    """That of the square root is kept positive, so it is exact only where a row is fitted."""
    family = ALL[name]
    y = family.mean(TOTALS) if name == "sqrt" else Y
    expected = slope(lambda totals: family.derivatives(y, totals)[0], TOTALS)
    np.testing.assert_allclose(family.derivatives(y, TOTALS)[1], expected, 1e-5, 1e-7)
    assert (family.derivatives(Y, TOTALS)[1] > 0).all()


@pytest.mark.parametrize("name", ALL)
def test_the_loss_is_half_the_deviance_and_the_link_undoes_the_mean(name):
    family, means = ALL[name], ALL[name].mean(TOTALS)
    assert 2 * family.loss(Y, TOTALS).sum() == pytest.approx(PEERS[name].deviance(Y, means))
    np.testing.assert_allclose(family.variance(means), PEERS[name].variance(means), atol=1e-8)
    np.testing.assert_allclose(family.link(means), TOTALS, atol=1e-9)


def test_the_softmax_has_its_derivatives():
    family, totals, y = Multinomial(), TOTALS.reshape(4, 50), np.eye(4)[:, np.arange(50) % 4]
    first = np.eye(4)[:, :1]
    gradient, hessian = family.derivatives(y, totals)
    np.testing.assert_allclose(
        gradient[0], slope(lambda t: family.loss(y, totals + t * first).sum(0), 0), 1e-5
    )
    np.testing.assert_allclose(
        hessian[0], slope(lambda t: family.derivatives(y, totals + t * first)[0][0], 0), 1e-5
    )
