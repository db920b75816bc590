"""The fitted model: a prior and one term per attribute, all tabulated at the same target values."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import logsumexp, softmax

from wekaplugin.schemes.nbr.posterior import Posterior
from wekaplugin.schemes.pooled.knots import Knots


@dataclass(frozen=True, eq=False)
class Term:
    """`table` has a row for each knot: how much of each of the model's curves that value adds."""

    knots: Knots
    table: np.ndarray


@dataclass(eq=False)
class PooledPosterior(Posterior):
    """log_term(j, x, y) = sum over r of terms[j].table[x, r] * curves[r, y].

    `prior` and `curves` are tabulated at `nodes`, which lie closest where most targets do. Between two nodes
    the density is linear. A constant target has one node.
    """

    origin: float
    nodes: np.ndarray
    """Ascending distances from `origin`, which keeps a large offset from rounding them together."""
    prior: np.ndarray
    curves: np.ndarray
    terms: dict[int, Term]

    def __post_init__(self) -> None:
        self.low, self.high = self.origin + float(self.nodes[0]), self.origin + float(self.nodes[-1])
        self.grid_points = len(self.nodes)

    @classmethod
    def constant(cls, value: float) -> "PooledPosterior":
        return cls(value, np.zeros(1), np.zeros(1), np.zeros((0, 1)), {})

    @property
    def used(self) -> Sequence[int]:
        return list(self.terms)

    def grid(self, points: int | None = None) -> np.ndarray:
        """The nodes, or as many values with the same uneven spacing."""
        places = np.linspace(0, len(self.nodes) - 1, points or len(self.nodes))
        return self.origin + np.interp(places, np.arange(len(self.nodes)), self.nodes)

    def log_prior(self, y: np.ndarray) -> np.ndarray:
        return np.interp(y - self.origin, self.nodes, self.prior)

    def log_term(self, attribute: int, x: np.ndarray, y: np.ndarray) -> np.ndarray:
        if attribute not in self.terms:
            return np.zeros((len(x), len(y)))
        term = self.terms[attribute]
        curves = np.array([np.interp(y - self.origin, self.nodes, curve) for curve in self.curves])
        return term.knots.interpolate(term.table, x) @ curves

    def log_joint(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        """The terms share their curves, so their sum needs one product, not one each."""
        curves = np.array([np.interp(y - self.origin, self.nodes, curve) for curve in self.curves])
        amounts = np.zeros((len(X), len(self.curves)))
        for attribute, term in self.terms.items():
            amounts += term.knots.interpolate(term.table, X[:, attribute])
        # Not BLAS, whose rounding depends on a row's place in the batch.
        return self.log_prior(y) + np.einsum("nr,rg->ng", amounts, curves.reshape(-1, len(y)))

    def mode(self, X: np.ndarray) -> np.ndarray:
        grid, result = self.grid(), np.empty(len(X))
        for rows, log_joint in self._chunks(X, grid):
            result[rows] = grid[log_joint.argmax(axis=1)]
        return result

    def mean(self, X: np.ndarray) -> np.ndarray:
        result = np.full(len(X), self.origin)
        if len(self.nodes) > 1:
            log_widths = np.log(node_widths(self.nodes))
            for rows, log_joint in self._chunks(X, self.grid()):
                result[rows] += (softmax(log_joint + log_widths, axis=1) * self.nodes).sum(axis=1)
        return result

    def log_density(self, X: np.ndarray, y: np.ndarray) -> np.ndarray:
        if len(self.nodes) == 1:
            return super().log_density(X, y)
        left, ahead = Knots(self.nodes, False).locate(y - self.origin)
        widths, result = node_widths(self.nodes), np.empty(len(X))
        for rows, log_joint in self._chunks(X, self.grid()):
            ends = np.take_along_axis(log_joint, left[rows, None] + [0, 1], axis=1)
            shares = ahead[rows, None] * [-1, 1] + [1, 0]
            result[rows] = logsumexp(ends, axis=1, b=shares) - logsumexp(log_joint, axis=1, b=widths)
        result[(y < self.low) | (y > self.high)] = -np.inf
        return np.where(np.isnan(y), np.nan, result)

    def quantiles(self, X: np.ndarray, levels: np.ndarray) -> np.ndarray:
        result = np.full((len(X), len(levels)), self.origin)
        if len(self.nodes) > 1:
            for rows, log_joint in self._chunks(X, self.grid()):
                cumulative = distribution(log_joint, self.nodes)
                for column, level in enumerate(levels):
                    result[rows, column] += self._quantile(cumulative, level)
        return result

    def _quantile(self, cumulative: np.ndarray, level: float) -> np.ndarray:
        left = (cumulative[:, 1:] < level).sum(axis=1)
        below, above = np.take_along_axis(cumulative, left[:, None] + [0, 1], axis=1).T
        ahead = (level - below) / np.maximum(above - below, np.finfo(float).tiny)
        return self.nodes[left] + ahead * np.diff(self.nodes)[left]

    def state(self) -> dict[str, Any]:
        terms = [
            {
                "attribute": j,
                "nominal": term.knots.is_nominal,
                "knots": term.knots.values,
                "table": term.table,
            }
            for j, term in self.terms.items()
        ]
        return {
            "origin": self.origin,
            "nodes": self.nodes,
            "prior": self.prior,
            "curves": self.curves,
            "terms": terms,
        }

    @classmethod
    def restored(cls, state: dict[str, Any]) -> "PooledPosterior":
        """Undo `state`. Raises ValueError if the numbers do not fit together."""
        nodes = _ascending(state["nodes"])
        prior = _numbers(state["prior"]).reshape(len(nodes))
        curves = _numbers(state["curves"]).reshape(len(state["curves"]), len(nodes))
        terms = {}
        for term in state["terms"]:
            knots = Knots(_ascending(term["knots"]), bool(term["nominal"]))
            table = _numbers(term["table"]).reshape(len(knots), len(curves))
            if term["attribute"] < 0 or len(knots) < 2:
                raise ValueError("one of its terms is malformed")
            terms[int(term["attribute"])] = Term(knots, table)
        return cls(float(state["origin"]), nodes, prior, curves, terms)


def node_widths(nodes: np.ndarray) -> np.ndarray:
    """The trapezoid rule's weights."""
    return np.convolve(np.diff(nodes), [0.5, 0.5])


def distribution(log_densities: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """Each row's probability of lying below each node."""
    density = np.exp(log_densities - log_densities.max(axis=1, keepdims=True))
    cumulative = np.zeros(density.shape)
    np.cumsum((density[:, :-1] + density[:, 1:]) * np.diff(nodes), axis=1, out=cumulative[:, 1:])
    return cumulative / cumulative[:, -1:]


def _numbers(saved: Any) -> np.ndarray:
    values = np.array(saved, float)
    if not (np.abs(values) < 1e100).all():
        raise ValueError("its tables hold numbers that are missing or too large")
    return values


def _ascending(saved: Any) -> np.ndarray:
    values = np.array(saved, float)
    if values.ndim != 1 or not (len(values) and np.isfinite(values).all() and (np.diff(values) > 0).all()):
        raise ValueError("its knots or nodes are out of order")
    return values
