"""A card before rounding: given its steps, the points that come nearest to the goal."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

import numpy as np
from scipy import linalg
from scipy.optimize import nnls

from wekaplugin.gam.card.bins import Stairs
from wekaplugin.gam.card.goals import Goal
from wekaplugin.gam.problem import Constraints
from wekaplugin.model.axes import Steps
from wekaplugin.parallel import checkpoint

IMAGINED_ROWS = 2
"""On each line, so that one with few rows cannot go far: a step from its neighbour, a label from zero."""
_IMAGINED_IN_A_PAIR = 8

Term = tuple[int, ...]


@dataclass(frozen=True, eq=False)
class CardLayout:
    """Each line of each term has a place in one vector of points. Place 0 is the base."""

    stairs: Mapping[int, Stairs]
    constraints: Constraints
    weights: np.ndarray

    @cached_property
    def shapes(self) -> dict[Term, tuple[int, ...]]:
        pairs = [pair for pair in self.constraints.interactions if self.stairs.keys() >= set(pair)]
        terms: list[Term] = [*((j,) for j in self.stairs), *pairs]
        return {term: tuple(self.stairs[j].axis.lines for j in term) for term in terms}

    @cached_property
    def spans(self) -> dict[Term, slice]:
        ends = accumulate((int(np.prod(shape)) for shape in self.shapes.values()), initial=1)
        return {term: slice(*own) for term, own in zip(self.shapes, pairwise(ends), strict=True)}

    @property
    def width(self) -> int:
        return max((span.stop for span in self.spans.values()), default=1)

    @cached_property
    def places(self) -> dict[Term, np.ndarray]:
        """Those that the rows read."""
        return {
            term: self.spans[term].start + np.ravel_multi_index([self.stairs[j].lines for j in term], shape)
            for term, shape in self.shapes.items()
        }

    @cached_property
    def shares(self) -> np.ndarray:
        return self.sums(self.weights / self.weights.sum())

    @cached_property
    def imagined(self) -> np.ndarray:
        """The Gram matrix of the imagined rows, for real ones that weigh 1 in all."""
        found = np.zeros((self.width, self.width))
        for term, span in self.spans.items():
            rows = np.eye(span.stop - span.start)
            if len(term) == 1 and isinstance(axis := self.stairs[term[0]].axis, Steps):
                rows = np.vstack([np.diff(rows[: axis.known], axis=0), rows[axis.known :]])
            found[span, span] = rows.T @ rows * (IMAGINED_ROWS if len(term) == 1 else _IMAGINED_IN_A_PAIR)
        return found / len(self.weights)

    @cached_property
    def order(self) -> np.ndarray:
        """Pairs of places, of which the second must have at least the points of the first."""
        found = [np.zeros((0, 2), np.intp)]
        for term, span in self.spans.items():
            places = np.arange(span.start, span.stop).reshape(self.shapes[term])
            for side, j in enumerate(term):
                if sign := self.constraints.signs.get(j):
                    steps = np.moveaxis(places, side, 0)[: self.stairs[j].count][::sign]
                    found.append(np.column_stack([steps[:-1].ravel(), steps[1:].ravel()]))
        return np.vstack(found)

    def totals(self, points: np.ndarray) -> np.ndarray:
        """`points` may have a first dimension for several totals."""
        start = np.repeat(points[..., :1], len(self.weights), axis=-1)
        return sum((points.take(own, axis=-1) for own in self.places.values()), start)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The transpose of `totals`."""
        start = np.eye(1, self.width)[0] * values.sum()
        return sum((np.bincount(own, values, self.width) for own in self.places.values()), start)

    def gram(self, hessian: np.ndarray) -> np.ndarray:
        """Under the rows' `hessian`, with the imagined rows."""
        found, terms = np.zeros((self.width, self.width)), list(self.spans.items())
        for at, (term, span) in enumerate(terms):
            size = span.stop - span.start
            lines = self.places[term] - span.start
            for other, before in terms[:at]:
                cells = np.bincount(self.places[other] * size + lines, hessian, before.stop * size)
                found[before, span] = cells.reshape(-1, size)[before]
        found[0, 1:] = (sums := self.sums(hessian))[1:]
        return found + found.T + np.diag(sums) + self.imagined * hessian.sum()

    def centred(self, hessian: np.ndarray) -> np.ndarray:
        """With a heavy penalty on each term's mean, which belongs in the base."""
        found = hessian.copy()
        for span in self.spans.values():
            found[span, span] += hessian[0, 0] * np.outer(self.shares[span], self.shares[span])
        return found


@dataclass(frozen=True, eq=False)
class Draft:
    """`points` is totals by places."""

    layout: CardLayout
    points: np.ndarray
    totals: np.ndarray
    loss: float

    @classmethod
    def fitted(cls, layout: CardLayout, goal: Goal, near: np.ndarray, rounds: int) -> "Draft":
        """By reweighted least squares, one total at a time, from the totals `near`."""
        points, totals = np.zeros((len(near), layout.width)), near.copy()
        for at in list(range(len(near))) * rounds:
            checkpoint()
            gradient, hessian = (each[at] for each in goal.derivatives(totals))
            gram, wanted = layout.gram(hessian), layout.sums(hessian * totals[at] - gradient)
            points[at] = _solve_in_order(layout.centred(gram), wanted, layout.order)
            totals[at] = layout.totals(points[at])
        return cls(layout, points, totals, goal.loss(totals))

    def read(self, term: Term) -> np.ndarray:
        """The term's points, as totals by rows."""
        return self.points.take(self.layout.places[term], axis=1)


def _solve_in_order(hessian: np.ndarray, wanted: np.ndarray, order: np.ndarray) -> np.ndarray:
    """The forces that keep the order are the solution of a non-negative least squares problem."""
    root = linalg.cholesky(hessian, lower=True)
    white = linalg.solve_triangular(root, wanted, lower=True)
    if len(order):
        identity = np.eye(len(wanted))
        rises = linalg.solve_triangular(root, identity[:, order[:, 1]] - identity[:, order[:, 0]], lower=True)
        white += rises @ nnls(rises, -white, maxiter=50 * len(order))[0]
    return np.asarray(linalg.solve_triangular(root, white, lower=True, trans=1))
