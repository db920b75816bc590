"""What one total is fitted to: a target on some rows, under a family."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import ClassVar, Self

import numpy as np

from wekaplugin.gam.families import Family
from wekaplugin.gam.problem import Rows


@dataclass(frozen=True, eq=False)
class Response:
    """`y` is in the family's units. A row stands for so many `cases`, and `offset` is added to its total."""

    family: Family
    y: np.ndarray
    weights: np.ndarray
    cases: np.ndarray | float = 1.0
    offset: np.ndarray | float = 0.0
    is_separable: ClassVar[bool] = True
    """Whether its loss is a sum over rows."""

    @classmethod
    def of(cls, family: Family, rows: Rows, y: np.ndarray | None = None) -> Self:
        """Of the rows' own target, unless another is given."""
        scaled = ((rows.y if y is None else y) - family.origin) / family.unit
        return cls(family, scaled, rows.weights, rows.cases)

    def offset_by(self, rows: Rows) -> Self:
        """Twice the exposure is twice the evidence, whatever the family's variance."""
        power = getattr(self.family, "power", 1) if rows.is_exposure else 1
        weights = self.weights if power == 1 else self.weights * np.exp((power - 1) * rows.offsets)
        return replace(self, weights=weights, offset=rows.offsets)

    @cached_property
    def total_variance(self) -> float:
        return self.family.total_variance(self.y, self.weights)

    def intercept(self) -> float:
        """A start for a fit. Half an imagined case keeps it finite."""
        mean = (self.weights @ self.y + 0.25) / (self.weights.sum() + 0.5) * np.ones(1)
        return float(self.family.link(mean)[0])

    def loss(self, totals: np.ndarray) -> float:
        """In nats, at a dispersion of 1."""
        return float(np.sum(self.family.loss(self.y, totals + self.offset) @ self.weights))

    def derivatives(self, totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The gradient and the Hessian, row by row."""
        gradient, hessian = self.family.derivatives(self.y, totals + self.offset)
        return self.weights * gradient, self.weights if self.family.is_quadratic else self.weights * hessian

    def dispersion(self, totals: np.ndarray, edf: float) -> float:
        """After a fit with so many effective degrees of freedom.

        It is the gradient's variance over the Hessian, which holds for survey weights and for precisions
        alike. Unlike Pearson's, it is not ruled by a row whose mean is next to nothing.
        """
        if not self.family.has_dispersion:
            return 1.0
        (gradient, hessian), count = self.derivatives(totals), self.weights.sum()
        found = gradient @ (gradient / self.cases) / hessian.sum() * count / max(count - edf, 0.5)
        return float(max(found, 1e-8 * self.total_variance))
