"""Many penalised regressions on one sparse matrix at once, so that a pass over it serves them all."""

import numpy as np
from scipy import sparse
from scipy.special import expit, logit

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.pooled.problem import Settings

_STEPS = 25
_STEPS_IN_HASTE = 4
_RESCALING_STEPS = (0, 5, 12)
_LONGEST_MOVE = 4  # of a row's log odds, in one Newton step


def solve(
    X: sparse.csr_array,
    y: np.ndarray,
    weights: np.ndarray,
    variances: np.ndarray,
    is_class: bool,
    settings: Settings,
) -> np.ndarray:
    """Ridge or logistic coefficients by conjugate gradients: columns by problems, without the intercepts.

    `weights` is rows by problems, and `variances`, those of the normal priors, is columns by problems.
    """
    X, target = X.astype(np.float32), y.astype(np.float32)[:, None]
    weights, precisions = weights.astype(np.float32), (1 / variances).astype(np.float32)
    centres, squares = X.mean(axis=0).astype(np.float32), X.power(2)
    means = ((weights * target).sum(axis=0) + 0.5 * is_class) / (weights.sum(axis=0) + is_class)
    totals = np.tile(logit(means) if is_class else means, (len(y), 1)).astype(np.float32)

    def slopes(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        if not is_class:
            return weights * (target - totals), weights
        chances = expit(totals)
        return weights * (target - chances), weights * (chances * (1 - chances) + 1e-6)

    # The last line is the intercept's. The columns are centred, so that it hardly depends on the others.
    precisions = np.pad(precisions, [(0, 1), (0, 0)])
    coefficients, direction, last_gradient = np.zeros((3, *precisions.shape), np.float32)
    last_size = np.full(weights.shape[1], np.inf, np.float32)
    for step in range(_STEPS):
        checkpoint()
        if step >= _STEPS_IN_HASTE and not settings.has_time(0.5):
            break
        pulls, curvatures = slopes(totals)
        if step in _RESCALING_STEPS:
            scales = 1 / (precisions + np.vstack([0.3 * (squares.T @ curvatures), curvatures.sum(axis=0)]))
        net = pulls.sum(axis=0)
        gradient = np.vstack([X.T @ pulls - np.outer(centres, net), net]) - precisions * coefficients
        scaled = scales * gradient
        size = _dots(gradient, scaled)
        direction = scaled + np.maximum(size - _dots(last_gradient, scaled), 0) / last_size * direction
        last_gradient, last_size = gradient, size + 1e-20

        moves = X @ direction[:-1] + (direction[-1] - centres @ direction[:-1])
        held = precisions * direction
        lean, stiffness = _dots(held, coefficients), _dots(held, direction) + 1e-20
        longest = _LONGEST_MOVE / (np.abs(moves).max(axis=0) + 1e-20) if is_class else np.inf
        length = np.zeros_like(size)
        for again in range(1 + is_class):
            if again:
                pulls, curvatures = slopes(totals + length * moves)
            change = (_dots(pulls, moves) - lean - length * stiffness) / (
                _dots(curvatures * moves, moves) + stiffness
            )
            length += np.clip(change, -longest, longest)
        coefficients += length * direction
        totals += length * moves
    return np.asarray(coefficients[:-1], np.float64)


def _dots(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return np.asarray(np.einsum("ip,ip->p", first, second))
