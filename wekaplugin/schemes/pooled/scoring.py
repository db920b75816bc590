"""The loss that pooling, refinement and pruning minimise."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.model.outcomes import node_widths
from wekaplugin.schemes.pooled import kernels

Emphasis = tuple[float, float, float]
"""How much the squared error of the mean, the CRPS and the log density count."""

ON_DENSITY: Emphasis = (0.3, 0.0, 0.7)
ON_ERROR: Emphasis = (1.0, 0.25, 0.05)

_NO_MIX = np.zeros(3, np.float32)


@dataclass(frozen=True, eq=False)
class Scores:
    """One entry for each row. `gradient`, with shape (nodes, rows), is the loss's by the log posteriors."""

    errors: np.ndarray
    crps: np.ndarray
    surprise: np.ndarray
    gradient: np.ndarray

    def totals(self) -> np.ndarray:
        """Times a mix, this is the loss."""
        return np.array([self.errors @ self.errors, self.crps.sum(), self.surprise.sum()])

    def mix(self, emphasis: Emphasis) -> np.ndarray:
        """Weights that put the three parts in nats. A part counts less if a few rows make up most of it."""
        scales = [_quasi_likelihood(self.errors**2, 0.5), _quasi_likelihood(self.crps, 2), 1]
        return (np.array(emphasis) * scales).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Scorer:
    """Scores log posteriors of the rows with `targets`, on the `chosen` ones of the axis's `nodes`."""

    nodes: np.ndarray
    chosen: np.ndarray
    targets: np.ndarray

    def log_masses(self, sums: np.ndarray, curves: np.ndarray, base: np.ndarray) -> np.ndarray:
        """Shape (chosen nodes, rows), with each row's highest at zero, where float32 is finest."""
        logits = curves[:, self.chosen].T @ sums.T
        logits += (base[self.chosen] + np.log(node_widths(self.nodes[self.chosen])))[:, None]
        logits -= logits.max(axis=0)
        return np.maximum(logits, -1e6).astype(np.float32)

    def __call__(
        self, sums: np.ndarray, curves: np.ndarray, base: np.ndarray, mix: np.ndarray = _NO_MIX
    ) -> Scores:
        logits, out = self.log_masses(sums, curves, base), np.empty((3, len(sums)), np.float32)
        kernels.score(
            logits, self.nodes[self.chosen].astype(np.float32), self.targets.astype(np.float32), mix, out
        )
        errors, crps, surprise = out.astype(float)
        return Scores(errors, crps, surprise, logits)

    def levels(self, sums: np.ndarray, curves: np.ndarray, base: np.ndarray) -> np.ndarray:
        """The share of each row's posterior that lies below its target."""
        nodes, mass = self.nodes[self.chosen], np.exp(self.log_masses(sums, curves, base))
        edges = np.r_[nodes[0], (nodes[1:] + nodes[:-1]) / 2]
        passed = np.clip((self.targets - edges[:, None]) / node_widths(nodes)[:, None], 0, 1)
        return (mass * passed).sum(axis=0) / mass.sum(axis=0)


def _quasi_likelihood(losses: np.ndarray, normal: float) -> float:
    """Mean over variance, as for a gamma variable, but no more than normal errors would give."""
    mean = losses.mean() + 1e-20
    return min(mean / (losses.var() + 1e-40), normal / mean)
