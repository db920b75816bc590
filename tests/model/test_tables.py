"""Tables of one attribute or more, against SciPy's interpolation and against plain lookups."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.interpolate import RegularGridInterpolator
from scipy.special import log_softmax

from wekaplugin.model.axes import Knots, Labels, Steps
from wekaplugin.model.links import ClassPrior
from wekaplugin.model.model import Model
from wekaplugin.model.parts import from_state, to_state
from wekaplugin.model.tables import Table

STEPS = Steps(np.array([0.0, 1.5]))
LABELS = Labels(np.array([0.0, 1, 3]), np.array([1, 0, 1], np.int32))


@given(st.integers(0, 999), st.integers(1, 3))
def test_knots_interpolate_in_any_number_of_attributes_and_are_level_beyond_the_ends(seed, count):
    random = np.random.default_rng(seed)
    axes = tuple(Knots(np.sort(random.normal(size=random.integers(2, 6)))) for _ in range(count))
    table = Table(tuple(range(count)), axes, random.normal(size=(*(axis.lines for axis in axes), 2)))
    cells = random.normal(size=(30, count))
    inside = np.column_stack(
        [np.clip(x, *axis.values[[0, -1]]) for axis, x in zip(axes, cells.T, strict=True)]
    )
    expected = RegularGridInterpolator([axis.values for axis in axes], table.points[(slice(-1),) * count])
    assert table.read(cells) == pytest.approx(expected(inside))


@pytest.mark.parametrize(
    ("axis", "cells", "lines"),
    [
        (STEPS, [-9, 0, 1e-300, 1.5, 9, np.nan], [0, 0, 1, 1, 2, 3]),
        (LABELS, [0, 1, 3, 2, 9, -1, np.nan], [1, 0, 1, 2, 2, 2, 3]),
        (Knots(np.array([1.0, 3])), [1, 2, 3, np.nan], [0, 0.5, 1, 2]),
    ],
)
def test_each_cell_reads_its_line(axis, cells, lines):
    table = Table((0,), (axis,), np.arange(float(axis.lines))[:, None])
    assert table.read(np.array(cells)[:, None]).ravel().tolist() == lines


@given(st.integers(0, 999))
def test_a_model_is_the_sum_of_its_terms_whether_dense_sparse_or_saved(seed):
    random = np.random.default_rng(seed)
    terms = (
        Table((2,), (STEPS,), random.normal(size=(4, 3))),
        Table((0,), (LABELS,), random.normal(size=(4, 3))),
        Table((2, 0), (STEPS, LABELS), random.normal(size=(4, 4, 3))),
    )
    model = Model(ClassPrior(np.log([0.2, 0.3, 0.5])), terms)
    X = random.choice([0, 0, 0, 1, 2, 3, np.nan], (20, 3))
    expected = log_softmax(model.prior.logs + sum(term.read(X[:, term.columns]) for term in terms), axis=1)
    saved = from_state(json.loads(json.dumps(to_state(model), default=np.ndarray.tolist)), Model)
    assert model.used == [0, 2]
    assert model.log_probabilities(X) == pytest.approx(expected)
    assert saved.log_probabilities(sparse.csr_array(X)) == pytest.approx(expected)
