"""From a table to a design: how finely each attribute is described, and in a wide table which are."""

import numpy as np
from scipy import sparse

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.pooled.design import Design, Pair
from wekaplugin.schemes.pooled.inputs import MOST_LABELS, Input, nominal_input, numeric_input, stepped_input
from wekaplugin.schemes.pooled.problem import Rows, Settings

MOST_KNOTS = 48
_FEWEST_KNOTS = 5
_MOST_CELLS = 6e7
_MOST_INPUTS = 6000
_INPUTS_PER_SECOND = 500  # of a time limit


def lay_out(rows: Rows, signals: np.ndarray, settings: Settings) -> Design:
    """`signals` is rows by totals: what screening looks for."""
    knowledge, attributes = settings.knowledge, rows.X.shape[1]
    room = min(_MOST_CELLS / len(rows), 50_000)
    most = int(min(room / _FEWEST_KNOTS, _MOST_INPUTS, 30 + _INPUTS_PER_SECOND * settings.seconds))
    columns = np.arange(attributes)
    if attributes > most:
        columns = np.union1d(_screened(rows, signals, most), np.array([*knowledge.forced], int))
    each = room / max(len(columns), 1)
    knots = int(np.clip(each, _FEWEST_KNOTS, MOST_KNOTS))
    labels = int(np.clip(4 * each, 8, MOST_LABELS))
    inputs: dict[int, Input] = {}
    lookups = []
    for j in columns.tolist():
        checkpoint()
        x = rows.column(j)
        if j in knowledge.cuts:
            found = stepped_input(j, x, knowledge.cuts[j])
        elif j in knowledge.straight:
            found = numeric_input(j, x, 2)
        else:
            found = nominal_input(j, x, labels) if rows.is_nominal[j] else numeric_input(j, x, knots)
        if found:
            inputs[j] = found
            lookups.append(found.axis.locate(x))
    design = Design(list(inputs.values()), lookups, len(rows), attributes / max(len(columns), 1) - 1)
    for j in inputs.keys() & knowledge.forced:
        design.force(inputs[j])
    for first, second in knowledge.pairs:
        if first in inputs and second in inputs:
            design.add(pair := Pair.of(inputs[first], inputs[second], len(rows)))
            design.force(pair)
    return design


def _screened(rows: Rows, signals: np.ndarray, most: int) -> np.ndarray:
    """The attributes that explain most alone. A sparse one is judged by whether it is zero."""
    signals = signals - signals.mean(axis=0)
    signals /= signals.std(axis=0) + 1e-300
    if sparse.issparse(rows.X):
        present = (rows.X != 0).astype(np.float64)
        counts = present.sum(axis=0)
        scores = ((present.T @ signals) ** 2).sum(axis=1) / (1 + counts * (1 - counts / len(rows)))
    else:
        scores = np.array([_score(rows.column(j), flag, signals) for j, flag in enumerate(rows.is_nominal)])
    return np.sort(np.argsort(-scores, kind="stable")[:most])


def _score(x: np.ndarray, is_nominal: bool, signals: np.ndarray) -> float:
    """Chi-square over labels or quartiles, in standard deviations above chance."""
    checkpoint()
    if not is_nominal:
        x = np.where(np.isnan(x), -1, np.sort(x)[np.arange(1, 4) * len(x) // 4].searchsorted(x))
    _, parts, sizes = np.unique(x, return_inverse=True, return_counts=True)
    found = sum(np.bincount(parts, signal) ** 2 @ (1 / sizes) for signal in signals.T)
    freedom = (len(sizes) - 1) * signals.shape[1]
    return float((found - freedom) / np.sqrt(freedom + 1e-9))
