"""From a table to a design: how finely each attribute is described, and in a wide table which are."""

import numpy as np
from scipy import sparse

from wekaplugin.gam import policy
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.terms.basis import Basis, linear_basis, nominal_basis, numeric_basis, stepped_basis
from wekaplugin.gam.terms.design import Design
from wekaplugin.gam.terms.interaction import Interaction
from wekaplugin.parallel import checkpoint


def lay_out(rows: Rows, signals: np.ndarray, settings: Settings) -> Design:
    """`signals` is rows by totals: what screening looks for."""
    constraints, attributes = settings.constraints, rows.X.shape[1]
    most = policy.resolution(len(rows), attributes, settings.seconds)
    columns = np.arange(attributes)
    if attributes > most.attributes:
        columns = np.union1d(_screened(rows, signals, most.attributes), np.array([*constraints.forced], int))
    bases: dict[int, Basis] = {}
    for j in np.setdiff1d(columns, [*constraints.offsets]).tolist() * (settings.shape != "constant"):
        checkpoint()
        special = constraints.special.get(j, ())
        if j in constraints.cuts:
            found = stepped_basis(j, rows.column(j), constraints.cuts[j], special)
        elif rows.is_nominal[j]:
            found = nominal_basis(j, *rows.labels(j), most.labels)
        elif settings.shape == "linear":
            found = linear_basis(j, rows.column(j), special)
        else:
            found = numeric_basis(
                j,
                rows.column(j),
                2 if j in constraints.straight else most.knots,
                j in settings.dates,
                special,
            )
        if found:
            bases[j] = found
    design = Design(bases.values(), rows, signals.shape[1], attributes / max(len(columns), 1) - 1)
    design.is_plain = settings.shape != "auto"
    for j in bases.keys() if design.is_plain else bases.keys() & constraints.forced:
        design.force(bases[j])
    for own in constraints.interactions:
        if bases.keys() >= set(own):
            design.add(term := Interaction.of(tuple(bases[j] for j in own), len(rows)))
            design.force(term)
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
