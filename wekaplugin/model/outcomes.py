"""The values that a target can take, and all that is read from a posterior over them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Classes, or the nodes of a numeric target, between which its density is linear.

    A row's totals are `base` plus its terms' points, and `logs` turns them into its log joint, which is the
    log posterior less a constant. Arrays called `log_joint` have a row for each row, and a column for each
    outcome.
    """

    log_prior: np.ndarray
    nodes: np.ndarray | None = None
    """Ascending distances from `origin`, which keeps a large offset from rounding them together."""
    origin: float = 0.0
    curves: np.ndarray | None = None
    """What a point of each total adds to each outcome's log. Without them, each outcome has its own total."""
    hedge: float = 0.0
    """A share of the probability that is spread evenly over the classes, last of all."""
    scaled: np.ndarray | None = None
    """The nodes on the scale of the model's kernel estimates, if it has any."""
    start: np.ndarray | None = None
    """The totals of a row with no points, if the model names them."""
    limits: tuple[float, float] = (-np.inf, np.inf)
    """Of a predicted number."""

    def __len__(self) -> int:
        return len(self.log_prior)

    @cached_property
    def values(self) -> np.ndarray:
        """In the user's units, or class codes."""
        return np.arange(float(len(self))) if self.nodes is None else self.origin + self.nodes

    @property
    def base(self) -> np.ndarray:
        if self.start is not None:
            return self.start
        return self.log_prior if self.curves is None else np.zeros(len(self.curves))

    @cached_property
    def log_base(self) -> np.ndarray:
        """The log joint of a row with no points."""
        return self.log_prior if self.start is None else self.log_joint(self.start[None])[0]

    def logs(self, points: np.ndarray) -> np.ndarray:
        """What some points add to the log joint."""
        # Not BLAS, whose rounding depends on a row's place in the batch.
        return points if self.curves is None else np.einsum("nt,to->no", points, self.curves)

    def log_joint(self, totals: np.ndarray) -> np.ndarray:
        return totals if self.curves is None else self.log_prior + self.logs(totals)

    def beside(self, log_joint: np.ndarray, X: Any) -> np.ndarray:
        """With whatever else quantiles and densities need to know of the rows."""
        return log_joint

    def log_total(self, logs: np.ndarray) -> np.ndarray:
        """The log of the sum or integral over the outcomes, which the last axis runs along."""
        return log_sum_exp(logs + self._log_widths, axis=-1)

    def normalised(self, logs: np.ndarray) -> np.ndarray:
        logs = logs - logs.max(axis=-1, keepdims=True)
        return logs - np.log(np.exp(logs + self._log_widths).sum(axis=-1, keepdims=True))

    def log_posterior(self, log_joint: np.ndarray) -> np.ndarray:
        logs = self.normalised(log_joint)
        return np.log((1 - self.hedge) * np.exp(logs) + self.hedge / len(self)) if self.hedge else logs

    def evidence(self, logs: np.ndarray) -> np.ndarray:
        """A term's logs with their constant fixed: ln(posterior from this term alone / prior)."""
        return logs - (self.log_total(logs + self.log_base) - self.log_total(self.log_base))[:, None]

    def point(self, log_joint: np.ndarray, prediction: str) -> np.ndarray:
        """The mode or the mean of each row."""
        assert self.nodes is not None
        if prediction == "mode" and len(self) > 1:
            found = np.interp(_peak_position(log_joint), np.arange(len(self)), self.nodes)
        else:
            found = (softmax(log_joint + self._log_widths, axis=1) * self.nodes).sum(axis=1)
        return np.clip(self.origin + found, *self.limits)

    def log_density(self, log_joint: np.ndarray, y: np.ndarray) -> np.ndarray:
        """Of each row at its own y."""
        assert self.nodes is not None
        if len(self) == 1:
            return np.where(y == self.values[0], np.inf, -np.inf)
        left, ahead = between(self.nodes, np.nan_to_num(y - self.origin))
        ends = np.take_along_axis(log_joint, left[:, None] + [0, 1], axis=1)
        found = logsumexp(ends, axis=1, b=ahead[:, None] * [-1, 1] + [1, 0]) - self.log_total(log_joint)
        found[(y < self.values[0]) | (y > self.values[-1])] = -np.inf
        return np.where(np.isnan(y), np.nan, found)

    def quantiles(self, log_joint: np.ndarray, levels: np.ndarray) -> np.ndarray:
        """Shape (rows, levels), by the trapezoid rule."""
        assert self.nodes is not None
        result = np.full((len(log_joint), len(levels)), self.origin)
        if len(self) == 1:
            return result
        density, steps = np.exp(log_joint - log_joint.max(axis=1, keepdims=True)), np.diff(self.nodes)
        cumulative = np.zeros(density.shape)
        np.cumsum((density[:, :-1] + density[:, 1:]) * steps, axis=1, out=cumulative[:, 1:])
        cumulative /= cumulative[:, -1:]
        for column, level in enumerate(levels):
            left = (cumulative[:, 1:] < level).sum(axis=1)
            below, above = np.take_along_axis(cumulative, left[:, None] + [0, 1], axis=1).T
            ahead = (level - below) / np.maximum(above - below, np.finfo(float).tiny)
            result[:, column] += self.nodes[left] + ahead * steps[left]
        return result

    @cached_property
    def _log_widths(self) -> np.ndarray:
        """They turn a density into a mass."""
        return (
            np.zeros(len(self)) if self.nodes is None or len(self) == 1 else np.log(node_widths(self.nodes))
        )


def node_widths(nodes: np.ndarray) -> np.ndarray:
    """The trapezoid rule's weights."""
    return np.convolve(np.diff(nodes), [0.5, 0.5])


def between(nodes: np.ndarray, x: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The node to the left of each x, and x's share of the way to the next. Beyond an end is on it."""
    inside = np.clip(x, nodes[0], nodes[-1])
    left = np.minimum(np.searchsorted(nodes, inside, side="right"), len(nodes) - 1) - 1
    return left, (inside - nodes[left]) / (nodes[left + 1] - nodes[left])


def log_sum_exp(values: np.ndarray, axis: int) -> np.ndarray:
    """As scipy's, whose checks cost ten times the work on a table of ten rows."""
    peak = values.max(axis=axis, keepdims=True)
    return np.log(np.exp(values - peak).sum(axis=axis)) + peak.squeeze(axis)


def _peak_position(log_values: np.ndarray) -> np.ndarray:
    """Each row's highest point in nodes, refined by the parabola through it and its neighbours."""
    best = log_values.argmax(axis=1)
    centre = np.clip(best, 1, log_values.shape[1] - 2)
    left, middle, right = np.take_along_axis(log_values, centre[:, None] + [-1, 0, 1], axis=1).T
    bend = 2 * middle - left - right
    inside = (centre == best) & (bend > 0)
    return best + np.divide(right - left, 2 * bend, out=np.zeros(len(best)), where=inside)
