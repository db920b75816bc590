"""The columns of the linear model behind the points: one for each shape of each term, on the rows."""

from collections.abc import Collection
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np
from scipy import sparse

from wekaplugin.gam import policy
from wekaplugin.gam.problem import Rows
from wekaplugin.gam.terms.basis import MOST_FACTORS, Basis, Kind, SparseBasis
from wekaplugin.gam.terms.interaction import Interaction, crossed
from wekaplugin.gam.terms.lookups import read_lines

Term = Basis | Interaction


class Columns(NamedTuple):
    """Some of a design's, as columns by rows. Coefficients are those of `dense`, and then of `labels`."""

    dense: np.ndarray
    labels: sparse.csr_array | None

    def totals(self, coefficients: np.ndarray) -> np.ndarray:
        count = len(self.dense)
        found = (coefficients[:count].astype(self.dense.dtype) @ self.dense).astype(np.float64)
        return np.asarray(found if self.labels is None else found + coefficients[count:] @ self.labels)

    def sums(self, values: np.ndarray) -> np.ndarray:
        """The transpose of `totals`."""
        found = (self.dense @ values.astype(self.dense.dtype)).astype(np.float64)
        return np.asarray(found if self.labels is None else np.r_[found, self.labels @ values])


class Design:
    """Column 0 is the intercept. The dense bases' columns follow, the sparse ones', and the interactions'."""

    is_plain = False
    """Whether it is to be fitted with no smoothing and no selection."""

    def __init__(self, bases: Collection[Basis], rows: Rows, totals: int = 1, left_out: float = 0) -> None:
        self.rows, self.table = len(rows), rows
        self.lookups = {
            axis: axis.locate(rows.column(each.column))
            for each in bases
            for axis in {each.axis, each.factor_axis}
        }
        self.bases = sorted(bases, key=lambda each: isinstance(each, SparseBasis))
        self.interactions: list[Interaction] = []
        self.left_out = left_out
        """Attributes that were screened out, for each one that was not."""
        self.dtype, self.most_active = policy.precision(self.rows), policy.most_active(totals)
        self.spans: dict[Term, slice] = {}
        self.band_of = np.zeros(0, np.intp)
        """For each column but the intercept."""
        self.kinds = np.zeros(0, np.intp)
        self.term_of = np.zeros(0, np.intp)
        """For each band, its term's place in `spans`."""
        self.is_forced = np.zeros(0, bool)
        self._note(self.bases)
        self._own = np.ones(
            (self.width - np.count_nonzero(self.is_sparse[self.band_of]), self.rows), self.dtype
        )
        labels = []
        for each in self.bases:
            lookup = self.lookups[each.axis]
            if isinstance(each, SparseBasis):
                cells = np.ones(self.rows), (lookup[0][0], np.arange(self.rows))
                labels.append(sparse.csr_array(cells, shape=(each.axis.lines, self.rows)))
            else:
                self._own[self.spans[each]] = read_lines(each.shapes.astype(self.dtype), lookup)
        self._labels = sparse.vstack(labels, format="csr") if labels else np.zeros((0, self.rows))
        self._factors: dict[Basis, np.ndarray] = {}

    @property
    def width(self) -> int:
        return len(self.band_of) + 1

    @property
    def is_sparse(self) -> np.ndarray:
        """For each band."""
        return np.asarray(self.kinds == Kind.MANY_LABELS)

    def add(self, interaction: Interaction) -> None:
        self.interactions.append(interaction)
        self._note([interaction])

    def bands_of(self, terms: Collection[Term]) -> np.ndarray:
        """A mask."""
        return np.array([term in terms for term in self.spans], bool)[self.term_of]

    def force(self, term: Term) -> None:
        """Its first band is always active."""
        self.is_forced[self.bands_of([term]).argmax()] = True

    def factors(self, each: Basis) -> np.ndarray:
        if each not in self._factors:
            if each.factor_axis not in self.lookups:
                self.lookups[each.factor_axis] = each.factor_axis.locate(each.cells(self.table))
            shapes = each.factors[:, :MOST_FACTORS].astype(self.dtype)
            self._factors[each] = read_lines(shapes, self.lookups[each.factor_axis])
        return self._factors[each]

    def columns(self, dense: np.ndarray, labels: np.ndarray) -> Columns:
        """Both ascend."""
        found = np.empty((len(dense), self.rows), self.dtype)
        own = dense.searchsorted(len(self._own))
        np.take(self._own, dense[:own], axis=0, out=found[:own], mode="clip")
        for term in self.interactions:
            span = self.spans[term]
            part = slice(*dense.searchsorted([span.start, span.stop]))
            local = dense[part] - span.start
            scales = term.scales[local, None].astype(self.dtype)
            np.multiply(self.products(term, local), scales, out=found[part])
        return Columns(found, self._labels[labels - len(self._own)] if len(labels) else None)

    def products(self, term: Interaction, wanted: np.ndarray | slice) -> np.ndarray:
        """Columns of an interaction that need not have been added, without their scales."""
        parts = (self.factors(each)[own[wanted]] for each, own in zip(term.bases, term.picks, strict=True))
        return np.asarray(reduce(np.ndarray.__imul__, parts))

    def sums(self, values: np.ndarray, power: int = 1) -> np.ndarray:
        """For every column, the sum over rows of `values` times the column, or times its square."""
        values = values.astype(self.dtype)
        parts = [
            self._own @ values if power == 1 else self._own_squares * values.mean(),
            self._labels @ values,
        ]
        for term in self.interactions:
            first, *rest = (self.factors(each) ** power for each in term.bases)
            cells = ((first * values) @ crossed(rest, first).T).reshape(len(first), *map(len, rest))
            parts.append(cells[term.picks] * term.scales**power)
        return np.concatenate(parts, dtype=np.float64)

    @cached_property
    def _own_squares(self) -> np.ndarray:
        return np.asarray(np.einsum("cr,cr->c", self._own, self._own))

    def _note(self, terms: Collection[Term]) -> None:
        start, counts = self.width, np.array([size for term in terms for size in term.sizes.values()], int)
        owners = np.repeat(np.arange(len(terms)), np.array([len(term.sizes) for term in terms], int))
        self.band_of = np.append(self.band_of, len(self.kinds) + np.repeat(np.arange(len(counts)), counts))
        self.kinds = np.append(self.kinds, np.array([kind for term in terms for kind in term.sizes], np.intp))
        self.term_of = np.append(self.term_of, len(self.spans) + owners)
        self.is_forced = np.append(self.is_forced, np.zeros(len(counts), bool))
        for term in terms:
            self.spans[term] = slice(start, start := start + sum(term.sizes.values()))
