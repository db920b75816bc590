"""The target's axis: the nodes at which posteriors are tabulated, and the curves that terms are made of."""

from dataclasses import dataclass

import numpy as np

from wekaplugin.model.kernels import FINE_GRID
from wekaplugin.schemes.pooled.knots import rounded

REACH = 1.0
"""The posterior reaches this many ranges of the target beyond each of its ends."""

_TAIL = np.array([1, 2.5, 5, 10, 20, 40])


@dataclass(frozen=True, eq=False)
class Axis:
    """`targets` and `nodes` are scaled: a value in the user's units is origin + span * node."""

    origin: float
    span: float
    targets: np.ndarray
    nodes: np.ndarray

    @classmethod
    def of(cls, y: np.ndarray) -> "Axis":
        """The nodes lie closest where most targets do, so that a long tail leaves the rest enough of them."""
        origin, span = float(np.median(y)), float(np.ptp(y))
        targets = rounded((y - origin) / span)
        width = max(2 * float(np.median(np.abs(targets[targets != 0]))), 1e-9)
        low, high = np.arcsinh(np.array([targets.min() - REACH, targets.max() + REACH]) / width)
        return cls(origin, span, targets, width * np.sinh(np.linspace(low, high, FINE_GRID)))

    def warps(self) -> np.ndarray:
        """Three curves, standardised over the targets: a line, a square root and a logarithm.

        The last two start from the user's zero if that is near. Against a tail of low values, a logarithm
        from above replaces the root.
        """
        low, high, skew = self.targets.min(), self.targets.max(), self.targets - self.targets.mean()
        zero = rounded(np.clip(np.array(self.origin / self.span + low), -1, 1))
        least = max(0.1 * float(np.median(self.targets[self.targets > low] - low)), 1e-6)
        gap = min(max(float(zero), least), 0.5) if zero > -1e-6 else 0.5
        if np.mean(skew**3) < 0:
            middle = -_bent(high - self.nodes, 0.5, 0)
        else:
            middle = _bent(self.nodes - low, gap, 0.5)
        curves = np.array([self.nodes, middle, _bent(self.nodes - low, gap, 0)])
        at_targets = self.at_targets(curves)
        return (curves - at_targets.mean(axis=0)[:, None]) / at_targets.std(axis=0)[:, None]

    def at_targets(self, curves: np.ndarray) -> np.ndarray:
        """Shape (rows, curves)."""
        return np.column_stack([np.interp(self.targets, self.nodes, curve) for curve in curves])

    def ruler(self, precision: np.ndarray) -> "Ruler":
        """For a posterior whose precision, when it is centred on each node, is `precision`."""
        marks = _integral(np.sqrt(precision), self.nodes)
        levels = np.linspace(0, 1, 201)
        return Ruler(
            marks, np.interp(np.quantile(self.targets, levels), self.nodes, marks), len(self.targets)
        )


@dataclass(frozen=True, eq=False)
class Ruler:
    """The axis measured in a posterior's standard deviations: at the nodes, and at the targets' quantiles."""

    marks: np.ndarray
    quantiles: np.ndarray
    rows: int

    @property
    def length(self) -> float:
        return float(np.ptp(self.quantiles))

    def coarse_nodes(self, per_deviation: float, least: int, most: int) -> np.ndarray:
        """Enough of the nodes to integrate such a posterior, with a few far out to catch stray mass."""
        low, high = self.quantiles[0] - 1.5, self.quantiles[-1] + 1.5
        count = int(np.clip(per_deviation * (high - low), least, most))
        wanted = np.r_[low - _TAIL, np.linspace(low, high, count), high + _TAIL]
        places = np.interp(wanted, self.marks, np.arange(len(self.marks)))
        first, last = np.searchsorted(self.marks, self.quantiles[[0, -1]])
        ends = [first - 2, last + 1]  # so that every target lies inside
        return np.union1d(np.rint(places).astype(np.intp), np.clip(ends, 0, len(self.marks) - 1))

    def waves(self, count: int) -> np.ndarray:
        """Curves with slope cos(pi r u), where u runs from 0 to 1 across the targets, half by their rank.

        Adding the first to a log posterior shifts it by one deviation, the second changes its spread, and
        the others move it by amounts that depend on where it lies.
        """
        eighths = self.quantiles[::25] + 1e-6 * np.arange(9)
        rank = np.interp(self.marks, eighths, np.linspace(0, 1, 9))
        place = (rank + np.interp(self.marks, eighths[[0, -1]], [0, 1])) / 2
        curves = _integral(np.cos(np.pi * np.arange(count)[:, None] * place), self.marks)
        return curves - np.array([[np.interp(self.quantiles, self.marks, curve).mean()] for curve in curves])

    def clumps(self) -> np.ndarray:
        """Where targets crowd: the log of a narrow kernel estimate of them over a wide one."""
        wide = max(float(self.quantiles.std()), 0.3)
        narrow = max(wide * self.rows**-0.2, 0.3)
        distances = self.marks[:, None] - self.quantiles
        sharp, smooth = (
            np.exp(-0.5 * (distances / h) ** 2).mean(axis=1) / h + 0.02 / wide for h in (narrow, wide)
        )
        return np.log(sharp / smooth)


def _bent(distance: np.ndarray, gap: float, power: float) -> np.ndarray:
    """The Box-Cox transform of distance + gap. Below gap / 2 it is straight, so it is defined everywhere."""
    edge = np.maximum(distance + gap, gap / 2)
    return (edge**power / power if power else np.log(edge)) + (distance + gap - edge) * edge ** (power - 1)


def _integral(slopes: np.ndarray, places: np.ndarray) -> np.ndarray:
    steps = (slopes[..., 1:] + slopes[..., :-1]) / 2 * np.diff(places)
    return np.concatenate([np.zeros((*steps.shape[:-1], 1)), np.cumsum(steps, axis=-1)], axis=-1)
