import os
import pickle
import platform
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from tests.schemes.nbr import textbook
from wekaplugin.data.dataset import Attribute
from wekaplugin.schemes.cso.evolution.rounds import CompiledRounds
from wekaplugin.schemes.cso.evolution.search import SearchSettings, evolve
from wekaplugin.schemes.cso.evolution.space import TableSpace
from wekaplugin.schemes.cso.kernel import layout
from wekaplugin.schemes.cso.problem import NBRProblem


def make_problem(seed, rows, is_nominal, prediction):
    X, y = textbook.random_table(seed, rows, is_nominal, missing=0.1)
    inputs = [
        Attribute("label", "nominal", tuple("abcde")) if nominal else Attribute("x") for nominal in is_nominal
    ]
    weights = np.random.default_rng(seed).uniform(0.5, 2, rows)
    return NBRProblem(X, y, weights, (*inputs, Attribute("y")), prediction)


def random_tables(problem, n, count=2):
    space = TableSpace.of(problem, bounded=False)
    return space.decode(np.random.default_rng(n).normal(0.5, 0.5, (count, n * space.columns)))


@given(
    seed=st.integers(0, 999),
    rows=st.integers(3, 80),
    is_nominal=st.lists(st.booleans(), max_size=20),
    n=st.sampled_from([1, 2, 3, 10, 10, 33]),
    prediction=st.sampled_from(["mode", "mean"]),
)
def test_kernel_equals_the_float64_model(seed, rows, is_nominal, n, prediction):
    assume(n != 2 or prediction == "mean")  # two rows can give two modes of equal height
    problem = make_problem(seed, rows, is_nominal, prediction)
    tables = random_tables(problem, n)
    assert problem.fitness(slice(None))(tables) == pytest.approx(problem.judge(tables), rel=1e-3)


def test_blocks_and_panels_do_not_change_the_error(monkeypatch):
    problem = make_problem(0, 200, [False] * 19 + [True] * 4, "mean")
    tables = random_tables(problem, 10)
    monkeypatch.setattr(layout, "BLOCK_ROWS", 64)
    monkeypatch.setattr(layout, "PANEL_ENTRIES", 100)
    assert problem.fitness(slice(None))(tables) == pytest.approx(problem.judge(tables), rel=1e-4)


def test_hundreds_of_attributes_that_disagree_do_not_underflow():
    problem = make_problem(1, 20, [False] * 300, "mean")
    tables = random_tables(problem, 20, count=1)
    tables[0, 0, -1] = 1000  # one row far from the others, so that most of the grid lies in their tails
    assert problem.fitness(slice(None))(tables) == pytest.approx(problem.judge(tables), rel=1e-3)


@pytest.mark.parametrize("prediction", ["mode", "mean"])
@pytest.mark.parametrize("n", [10, 30])
def test_the_swarm_finds_no_gap_between_kernel_and_model(prediction, n):
    problem = make_problem(2, 25, [False, False, True], prediction)
    outcome = evolve(problem, SearchSettings(n, 0.1, 40, 300, "cso", 0, None, seed=1))
    assert outcome.history[-1] < 0.8 * outcome.history[0]
    assert outcome.fitness == pytest.approx(outcome.history[-1], rel=0.01)


@pytest.mark.parametrize(("batch_rows", "bounded"), [(0, False), (20, True)])
def test_compiled_rounds_change_nothing(monkeypatch, batch_rows, bounded):
    problem = make_problem(5, 40, [False, True, False], "mode")
    settings = SearchSettings(4, 0.1, 11, 130, "cso", 0, batch_rows, seed=1, bounded=bounded)
    played, play = [], CompiledRounds.play
    monkeypatch.setattr(CompiledRounds, "play", lambda *given: played.append(play(*given)) or played[-1])
    quick = evolve(problem, settings)
    assert sum(map(len, played)) > 120
    monkeypatch.setattr(CompiledRounds, "play", lambda *_: [])
    plain = evolve(problem, settings)
    assert np.array_equal(quick.history, plain.history)
    assert np.array_equal(quick.table, plain.table)


@pytest.mark.parametrize("cell", [np.nan, np.inf])
def test_a_particle_that_has_flown_off_loses(cell):
    problem = make_problem(3, 30, [False, True], "mode")
    assert problem.fitness(slice(None))(np.full((1, 10, 3), cell)) == [np.inf]


@pytest.mark.slow
@pytest.mark.skipif(platform.machine() not in ("x86_64", "AMD64"), reason="names an x86 processor")
def test_narrower_vectors_give_the_same_errors(tmp_path):
    """SSE2 has the four lanes of ARM's NEON, and no fused multiply-add."""
    problem = make_problem(4, 100, [False] * 5 + [True] * 2, "mode")
    tables = random_tables(problem, 10)
    script = "import pickle, sys; p, t = pickle.load(sys.stdin.buffer); print(*p.fitness(slice(None))(t))"
    environment = {"NUMBA_CPU_NAME": "x86-64", "NUMBA_CPU_FEATURES": "", "NUMBA_CACHE_DIR": str(tmp_path)}
    output = subprocess.check_output(
        [sys.executable, "-c", script], input=pickle.dumps((problem, tables)), env=os.environ | environment
    )
    assert [float(word) for word in output.split()] == pytest.approx(problem.judge(tables), rel=1e-4)
