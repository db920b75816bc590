from functools import partial

import numpy as np
import pytest

from wekaplugin.schemes.cso.swarm.cso import CompetitiveSwarm
from wekaplugin.schemes.cso.swarm.spso import StandardSwarm


def sphere(positions):
    return ((positions - 1.2) ** 2).sum(axis=1)


@pytest.mark.parametrize(
    ("create", "evaluations"),
    [
        (lambda rng: CompetitiveSwarm(rng.random((101, 3)), rng, phi=0.0), 101 + 300 * 50),
        (lambda rng: StandardSwarm(rng.random((50, 3)), rng), 301 * 50),
    ],
)
def test_finds_a_minimum_outside_the_starting_cube(create, evaluations):
    swarm, asked, best = create(np.random.default_rng(0)), 0, []
    for _ in range(301):
        positions = swarm.ask()
        swarm.tell(sphere(positions))
        asked += len(positions)
        best.append(swarm.fitness.min())
    assert asked == evaluations
    assert best == sorted(best, reverse=True)
    assert best[-1] < 1e-6
    assert swarm.fitness == pytest.approx(sphere(swarm.positions))


@pytest.mark.parametrize("kind", [partial(CompetitiveSwarm, phi=0.1), StandardSwarm])
def test_a_swarm_that_forgets_is_judged_wholly_by_the_new_function(kind):
    rng = np.random.default_rng(0)
    swarm = kind(rng.random((11, 3)), rng)
    for offset in range(4):
        swarm.forget()
        for _ in range(3):
            swarm.tell(sphere(swarm.ask()) + 100 * offset)
            assert swarm.fitness == pytest.approx(sphere(swarm.positions) + 100 * offset)


@pytest.mark.parametrize("size", [2, 6, 33, 64])
def test_competition_follows_the_papers_algorithm_with_numpys_draws(size):
    dimensions, phi = 5, 0.3
    x, v = np.random.default_rng(4).random((size, dimensions)), np.zeros((size, dimensions))
    swarm, rng = CompetitiveSwarm(x.copy(), np.random.default_rng(5), phi), np.random.default_rng(5)
    for _ in range(5):
        swarm.tell(sphere(swarm.ask()))
        assert swarm.positions == pytest.approx(x)
        pairs, centre = rng.permutation(size)[: size // 2 * 2].reshape(-1, 2), x.mean(axis=0)
        draws = len(pairs) * 3 * dimensions
        noise = rng.bit_generator.random_raw(-(-draws // 4)).view(np.uint16)[:draws] / 65535
        for pair, r in zip(pairs, noise.reshape(-1, 3, dimensions), strict=True):
            winner, loser = pair[np.argsort(sphere(x[pair]))]
            v[loser] = r[0] * v[loser] + r[1] * (x[winner] - x[loser]) + phi * r[2] * (centre - x[loser])
            x[loser] += v[loser]
