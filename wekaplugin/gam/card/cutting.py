"""The best few steps for one attribute, while all others stand still."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression

from wekaplugin.gam.card.bins import Bins, Stairs
from wekaplugin.gam.card.draft import IMAGINED_ROWS
from wekaplugin.model.axes import Labels


class Wishes:
    """What the rows of each bin ask of some channels: `sums / masses` would be their best points.

    A channel is a total, or for an attribute in a pair, a total on one line of its partner.
    """

    def __init__(
        self, bins: Bins, wanted: np.ndarray, hessian: np.ndarray, partners: Sequence[Stairs] = ()
    ) -> None:
        """`wanted` and `hessian` are totals by rows."""

        def binned(values: np.ndarray) -> np.ndarray:
            sides = [(each.lines, each.axis.lines) for each in partners] or [(np.zeros(1, np.intp), 1)]
            sums = (
                np.bincount(bins.lines * size + lines, own, bins.axis.lines * size).reshape(-1, size)
                for lines, size in sides
                for own in values
            )
            return np.hstack(list(sums))

        self.bins, self.masses, sums = bins, binned(hessian), binned(wanted * hessian)
        everything = self.masses.sum(axis=0) + 1e-300
        self.sums = sums - self.masses * (sums.sum(axis=0) / everything)
        self._imagined = everything * IMAGINED_ROWS / wanted.shape[1]

    def best(self, most: int, price: float, sign: int, *, is_forced: bool) -> tuple[Stairs, float]:
        """At most so many steps, and what they gain after paying `price` for each unit of their own."""
        bins = self.bins
        order = self._label_order() if isinstance(bins.axis, Labels) else np.arange(bins.count)
        sums, masses = self.sums[order], self.masses[order]
        if sign:  # the best monotone steps are cut only where the best monotone curve moves
            for own, mass in zip(sums.T, masses.T + 1e-9 * self._imagined[:, None], strict=True):
                own[:] = mass * isotonic_regression(own / mass, weights=mass, increasing=sign > 0).x
        sums, masses = (np.pad(np.cumsum(each, axis=0), [(1, 0), (0, 0)]) for each in (sums, masses))
        gains = self._gains(sums - sums[:, None], np.abs(masses - masses[:, None]))
        gains -= price * np.r_[1, bins.prices, 0][:, None]
        gains[np.tril_indices(len(gains))] = -np.inf
        if bins.is_given:
            starts, gain = list(range(1, bins.count)), float(gains.diagonal(1).sum())
        else:
            starts, gain = _best_runs(gains, min(1 + is_forced, bins.count), most)
        steps = np.empty(bins.count, np.intp)
        steps[order] = np.searchsorted(starts, np.arange(bins.count), side="right")
        of_no_value = self._gains(self.sums[bins.count :], self.masses[bins.count :]).sum()
        return Stairs(bins, steps), gain + float(of_no_value)

    def points(self, stairs: Stairs) -> np.ndarray:
        """The best points on those steps, as channels by rows."""
        together = stairs.of_bins[:, None] == stairs.of_bins
        return np.asarray(
            (together @ self.sums / (together @ self.masses + self._imagined)).T[:, self.bins.lines]
        )

    def _gains(self, sums: np.ndarray, masses: np.ndarray) -> np.ndarray:
        return np.asarray((sums**2 / (masses + self._imagined)).sum(axis=-1) / 2)

    def _label_order(self) -> np.ndarray:
        """Along the direction in which the labels differ most."""
        sums, masses = self.sums[: self.bins.count], self.masses[: self.bins.count] + self._imagined
        direction = np.linalg.svd(sums / np.sqrt(masses), full_matrices=False)[2][0]
        direction *= np.sign(direction[np.abs(direction).argmax()])
        return np.argsort(sums / masses @ (direction * np.sqrt(masses.sum(axis=0))), kind="stable")


def _best_runs(gains: np.ndarray, fewest: int, most: int) -> tuple[list[int], float]:
    """`gains[a, b]` is that of a run of the bins from a to before b. Gives the later runs' starts."""
    best, sources = [gains[0]], []
    for _ in range(min(most, len(gains) - 1) - 1):
        longer = best[-1][:, None] + gains
        best.append(longer.max(axis=0))
        sources.append(longer.argmax(axis=0))
    cuts = max(range(fewest - 1, len(best)), key=lambda cuts: best[cuts][-1])
    starts = [len(gains) - 1]
    for source in reversed(sources[:cuts]):
        starts.append(int(source[starts[-1]]))
    return starts[:0:-1], float(best[cuts][-1])
