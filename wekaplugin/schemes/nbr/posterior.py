"""What follows from a naive Bayes posterior over a numeric target, however its terms were fitted."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence

import numpy as np
from scipy.special import logsumexp, softmax

from wekaplugin.parallel import checkpoint

FINE_GRID = 481
_CELLS_AT_ONCE = 1_000_000


class Posterior(ABC):
    """log posterior(y | x) = log_prior(y) + sum over j of log_term(j, x[j], y) + a constant of x.

    Everything is in the user's units. The posterior lives on [low, high], which is one point if the target
    is constant. Points are predicted from `grid_points` values across it; densities use a fine grid.
    """

    low: float
    high: float
    grid_points: int

    @property
    @abstractmethod
    def used(self) -> Sequence[int]:
        """The attributes that have a term."""

    @abstractmethod
    def log_prior(self, y: np.ndarray) -> np.ndarray:
        """One value for each y, up to a constant."""

    @abstractmethod
    def log_term(self, attribute: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Shape (x, y), up to a constant of each x. Zero where x is missing or unseen."""

    def grid(self, points: int | None = None) -> np.ndarray:
        return np.linspace(self.low, self.high, points or self.grid_points)

    def log_joint(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The log posterior before it is normalised: shape (rows, y)."""
        total = np.tile(self.log_prior(y), (len(X), 1))
        for attribute in self.used:
            total += self.log_term(attribute, X[:, attribute], y)
        return total

    def mode(self, X: np.ndarray) -> np.ndarray:
        grid = self.grid()
        result = np.empty(len(X))
        for rows, log_joint in self._chunks(X, grid):
            result[rows] = self.low + (self.high - self.low) * peak_position(log_joint) / (len(grid) - 1)
        return result

    def mean(self, X: np.ndarray) -> np.ndarray:
        grid = self.grid()
        result = np.empty(len(X))
        for rows, log_joint in self._chunks(X, grid):
            mass = softmax(log_joint + np.log(trapezoid_weights(len(grid))), axis=1)
            result[rows] = self.low + (mass * (grid - self.low)).sum(axis=1)
        return result

    def log_density(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The normalised log posterior of each row at its own y, interpolated between grid points."""
        if self.low == self.high:
            return np.where(y == self.low, np.inf, -np.inf)
        grid = self.grid(FINE_GRID)
        step = (self.high - self.low) / (len(grid) - 1)
        position = np.clip(np.nan_to_num((y - self.low) / step), 0, len(grid) - 1)
        left = np.minimum(position.astype(np.intp), len(grid) - 2)
        trapezoid = trapezoid_weights(len(grid)) * step
        result = np.empty(len(X))
        for rows, log_joint in self._chunks(X, grid):
            ends = np.take_along_axis(log_joint, left[rows, None] + [0, 1], axis=1)
            share = (position - left)[rows, None] * [-1, 1] + [1, 0]
            result[rows] = logsumexp(ends, axis=1, b=share) - logsumexp(log_joint, axis=1, b=trapezoid)
        result[(y < self.low) | (y > self.high)] = -np.inf
        return np.where(np.isnan(y), np.nan, result)

    def quantiles(self, X: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Shape (rows, levels)."""
        grid = self.grid(FINE_GRID)
        result = np.empty((len(X), len(levels)))
        for rows, log_joint in self._chunks(X, grid):
            result[rows] = grid_quantiles(log_joint, grid, levels)
        return result

    def _chunks(self, X: np.ndarray, grid: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
        size = _CELLS_AT_ONCE // len(grid)
        for start in range(0, len(X), size):
            checkpoint()
            rows = slice(start, start + size)
            yield rows, self.log_joint(X[rows], grid)


def trapezoid_weights(points: int) -> np.ndarray:
    return np.r_[0.5, np.ones(points - 2), 0.5]


def peak_position(log_values: np.ndarray) -> np.ndarray:
    """Each row's highest point in grid steps, refined by the parabola through it and its neighbours."""
    best = log_values.argmax(axis=1)
    centre = np.clip(best, 1, log_values.shape[1] - 2)
    left, middle, right = np.take_along_axis(log_values, centre[:, None] + [-1, 0, 1], axis=1).T
    bend = 2 * middle - left - right
    inside = (centre == best) & (bend > 0)
    return best + np.divide(right - left, 2 * bend, out=np.zeros(len(best)), where=inside)


def grid_quantiles(log_values: np.ndarray, grid: np.ndarray, levels: np.ndarray) -> np.ndarray:
    """Quantiles of each row's density, by the trapezoid rule."""
    density = softmax(log_values, axis=1)
    mass = density[:, :-1] + density[:, 1:]
    cumulative = np.cumsum(mass, axis=1)
    rows = np.arange(len(mass))
    result = np.empty((len(mass), len(levels)))
    for column, level in enumerate(levels):
        wanted = level * cumulative[:, -1]
        cell = (cumulative < wanted[:, None]).sum(axis=1)
        excess = (cumulative[rows, cell] - wanted) / np.maximum(mass[rows, cell], np.finfo(float).tiny)
        result[:, column] = grid[cell + 1] - np.minimum(excess, 1) * (grid[cell + 1] - grid[cell])
    return result
