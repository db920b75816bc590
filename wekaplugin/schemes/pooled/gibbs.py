"""The Gibbs sampler's compiled sweep over shapes."""

import numpy as np

from wekaplugin.compiling import kernel

_compiled = kernel(fastmath={"contract"}, error_model="numpy")


@_compiled
def sweep(
    gram: np.ndarray, bounds: np.ndarray, kinds: np.ndarray, shrink: np.ndarray, occam: np.ndarray,
    priors: np.ndarray, noise: float, uniforms: np.ndarray, normals: np.ndarray,
    levels: np.ndarray, weights: np.ndarray, residual: np.ndarray, total: np.ndarray,
) -> None:  # fmt: skip
    """Draw each kind's prior, then each shape's variance with its weights integrated out, then its weights.

    There is one sweep for each row of `uniforms` and `normals`. `priors` is (levels + 1, priors), with the
    log prior of each prior last. Updates `levels`, `weights` and `residual` (moments - gram @ weights), and
    adds the weights' conditional means to `total`.
    """
    shapes = len(kinds)
    prior_of = np.empty(uniforms.shape[1] - shapes, np.int64)
    evidence, chances = np.empty(priors.shape[1]), np.empty(shrink.shape[1])
    for turn in range(len(uniforms)):
        for kind in range(len(prior_of)):
            for prior in range(len(evidence)):
                evidence[prior] = priors[len(chances), prior]
            for shape in range(shapes):
                if kinds[shape] == kind:
                    level = levels[shape]
                    for prior in range(len(evidence)):
                        evidence[prior] += priors[level, prior]
            prior_of[kind] = _draw(evidence, uniforms[turn, shapes + kind])
        for shape in range(shapes):
            for level in range(len(chances)):
                chances[level] = priors[level, prior_of[kinds[shape]]] - occam[shape, level]
            for k in range(bounds[shape], bounds[shape + 1]):
                gain = (residual[k] + gram[k, k] * weights[k]) ** 2 / (2 * noise)
                for level in range(len(chances)):
                    chances[level] += gain * shrink[k, level]
            drawn = levels[shape] = _draw(chances, uniforms[turn, shape])
            for k in range(bounds[shape], bounds[shape + 1]):
                mean = (residual[k] + gram[k, k] * weights[k]) * shrink[k, drawn]
                total[k] += mean
                change = mean + np.sqrt(noise * shrink[k, drawn]) * normals[turn, k] - weights[k]
                if change != 0:
                    weights[k] += change
                    for other in range(len(residual)):
                        residual[other] -= change * gram[k, other]


@_compiled
def _draw(log_chances: np.ndarray, uniform: float) -> int:
    """An index drawn in proportion to exp(log_chances), which it overwrites."""
    top, total = -np.inf, 0.0
    for index in range(len(log_chances)):
        top = log_chances[index] if log_chances[index] > top else top
    for index in range(len(log_chances)):
        if log_chances[index] > top - 12:
            total += np.exp(log_chances[index] - top)
        log_chances[index] = total
    for index in range(len(log_chances)):
        if log_chances[index] > uniform * total:
            return index
    return len(log_chances) - 1
