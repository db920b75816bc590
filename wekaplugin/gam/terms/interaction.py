"""A term of several attributes, whose shapes are products of theirs."""

from dataclasses import dataclass
from functools import cached_property, reduce
from typing import Self

import numpy as np
from scipy.linalg import khatri_rao

from wekaplugin.gam import policy
from wekaplugin.gam.terms.basis import MOST_FACTORS, Basis, Kind
from wekaplugin.model.axes import Axis

_BAND_ENDS = {Kind.JOINT_SLOPE: 3, Kind.JOINT_BEND: 30, Kind.JOINT_WAVE: 160, Kind.JOINT_DETAIL: 400}


@dataclass(frozen=True, eq=False)
class Interaction:
    """Column c is `scales[c]` times the product over k of factor `picks[k][c]` of `bases[k]`."""

    bases: tuple[Basis, ...]
    picks: tuple[np.ndarray, ...]
    scales: np.ndarray
    sizes: dict[Kind, int]

    @classmethod
    def of(cls, bases: tuple[Basis, ...], rows: int) -> Self:
        """It has the largest of the products."""
        bases = tuple(sorted(bases, key=lambda each: each.column))
        variances = reduce(np.multiply.outer, (each.factor_variances[:MOST_FACTORS] for each in bases))
        order = np.argsort(-variances.astype(np.float32), axis=None, kind="stable")
        order = order[: policy.interaction_width(rows)]
        parts = np.split(variances.flat[order], list(_BAND_ENDS.values()))
        bands = {kind: part for kind, part in zip(_BAND_ENDS, parts, strict=False) if len(part)}
        scales = np.concatenate([np.full(len(part), part.sum() ** -0.5) for part in bands.values()])
        picks = np.unravel_index(order[: len(scales)], variances.shape)
        return cls(bases, picks, scales, {kind: len(part) for kind, part in bands.items()})

    @property
    def parts(self) -> tuple[Basis, ...]:
        return tuple(part for each in self.bases for part in each.parts)

    @property
    def axes(self) -> tuple[Axis, ...]:
        return tuple(each.factor_axis for each in self.bases)

    @cached_property
    def factors(self) -> list[np.ndarray]:
        """For each basis, its lines by the columns."""
        return [each.factors[:, own] for each, own in zip(self.bases, self.picks, strict=True)]

    def points(self, coefficients: np.ndarray) -> np.ndarray:
        """With a dimension for each of `axes`."""
        first, *rest = self.factors
        found = (first * coefficients * self.scales) @ crossed(rest, first).T
        return np.asarray(found.reshape([len(each) for each in self.factors]))

    def sums(self, cells: np.ndarray) -> np.ndarray:
        """The transpose of `points`."""
        first, *rest = self.factors
        products = first * (cells.reshape(len(first), -1) @ crossed(rest, first))
        return np.asarray(products.sum(axis=0) * self.scales)


def crossed(parts: list[np.ndarray], like: np.ndarray) -> np.ndarray:
    """Each product of one line from each part. With no part, one line of ones."""
    return np.asarray(reduce(khatri_rao, parts)) if parts else np.ones_like(like[:1])
