"""Many penalised regressions on one sparse matrix at once, so that a pass over it serves them all."""

import numpy as np
from scipy import sparse

from wekaplugin.gam.families import Family
from wekaplugin.gam.policy import Deadline
from wekaplugin.gam.problem import Settings
from wekaplugin.parallel import checkpoint

_STEPS = 25
_STEPS_IN_HASTE = 4
_RESCALING_STEPS = (0, 5, 12)
_LONGEST_MOVE = 4  # of a row's log odds, in one Newton step


def solve(
    X: sparse.csr_array,
    y: np.ndarray,
    weights: np.ndarray,
    variances: np.ndarray,
    family: Family,
    settings: Settings,
) -> np.ndarray:
    """Ridge or logistic coefficients by conjugate gradients: columns by problems, without the intercepts.

    `weights` is rows by problems, and `variances`, those of the normal priors, is columns by problems.
    """
    X, target = X.astype(np.float32), y.astype(np.float32)[:, None]
    weights, precisions = weights.astype(np.float32), (1 / variances).astype(np.float32)
    centres, squares = X.mean(axis=0).astype(np.float32), X.power(2)
    means = ((weights * target).sum(axis=0) + 0.25) / (weights.sum(axis=0) + 0.5)
    totals = np.tile(family.link(means), (len(y), 1)).astype(np.float32)

    def slopes(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The negative gradient, and the Hessian."""
        gradient, hessian = family.derivatives(target, totals)
        return -weights * gradient, weights * hessian

    # The last line is the intercept's. The columns are centred, so that it hardly depends on the others.
    precisions = np.pad(precisions, [(0, 1), (0, 0)])
    coefficients, direction, last_gradient = np.zeros((3, *precisions.shape), np.float32)
    last_size = np.full(weights.shape[1], np.inf, np.float32)
    for step in range(_STEPS):
        checkpoint()
        if step >= _STEPS_IN_HASTE and not settings.has_time(Deadline.WORDS):
            break
        scores, hessian = slopes(totals)
        if step in _RESCALING_STEPS:
            scales = 1 / (precisions + np.vstack([0.3 * (squares.T @ hessian), hessian.sum(axis=0)]))
        net = scores.sum(axis=0)
        gradient = np.vstack([X.T @ scores - np.outer(centres, net), net]) - precisions * coefficients
        scaled = scales * gradient
        size = _dots(gradient, scaled)
        direction = scaled + np.maximum(size - _dots(last_gradient, scaled), 0) / last_size * direction
        last_gradient, last_size = gradient, size + 1e-20

        moves = X @ direction[:-1] + (direction[-1] - centres @ direction[:-1])
        held = precisions * direction
        lean, stiffness = _dots(held, coefficients), _dots(held, direction) + 1e-20
        longest = np.inf if family.is_quadratic else _LONGEST_MOVE / (np.abs(moves).max(axis=0) + 1e-20)
        length = np.zeros_like(size)
        for again in range(1 if family.is_quadratic else 2):
            if again:
                scores, hessian = slopes(totals + length * moves)
            change = (_dots(scores, moves) - lean - length * stiffness) / (
                _dots(hessian * moves, moves) + stiffness
            )
            length += np.clip(change, -longest, longest)
        coefficients += length * direction
        totals += length * moves
    return np.asarray(coefficients[:-1], np.float64)


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ip,ip->p", first, second))
