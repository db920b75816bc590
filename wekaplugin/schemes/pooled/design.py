"""The columns of the linear model behind the points: one for each shape of each term, on the rows."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from wekaplugin.model.tables import Lookup
from wekaplugin.schemes.pooled.inputs import Input, Kind, read_lines

_MOST_FACTORS = 32
_PAIR_BANDS = {Kind.PAIR_SLOPE: 3, Kind.PAIR_BEND: 30, Kind.PAIR_WAVE: 160, Kind.PAIR_DETAIL: 400}
"""Where each ends."""
_ROWS_IN_DOUBLE = 1000


@dataclass(frozen=True, eq=False)
class Pair:
    """Column c is `scales[c]` times factor `picks[0][c]` of one input times `picks[1][c]` of the other."""

    inputs: tuple[Input, Input]
    picks: tuple[np.ndarray, np.ndarray]
    scales: np.ndarray
    sizes: dict[Kind, int]

    @classmethod
    def of(cls, first: Input, second: Input, rows: int) -> "Pair":
        if first.column > second.column:
            first, second = second, first
        variances = np.outer(first.factor_variances[:_MOST_FACTORS], second.factor_variances[:_MOST_FACTORS])
        order = np.argsort(-variances.astype(np.float32), axis=None, kind="stable")[
            : min(400, max(30, int(0.15 * rows)))
        ]
        parts = np.split(variances.flat[order], list(_PAIR_BANDS.values()))[:-1]
        scales = np.concatenate([np.full(len(part), part.sum() ** -0.5) for part in parts if len(part)])
        sizes = {kind: len(part) for kind, part in zip(_PAIR_BANDS, parts, strict=True) if len(part)}
        left, right = np.unravel_index(order[: len(scales)], variances.shape)
        return cls((first, second), (left, right), scales, sizes)

    def points(self, coefficients: np.ndarray) -> np.ndarray:
        """Lines of the first input by lines of the second."""
        left, right = self._factors
        return np.asarray((left * coefficients * self.scales) @ right.T)

    def sums(self, cells: np.ndarray) -> np.ndarray:
        """The transpose of `points`."""
        left, right = self._factors
        return np.asarray((left * (cells @ right)).sum(axis=0) * self.scales)

    @cached_property
    def _factors(self) -> list[np.ndarray]:
        return [each.factors[:, own] for each, own in zip(self.inputs, self.picks, strict=True)]


class Design:
    """Column 0 is the base. The inputs' own columns follow, and then those of each pair as it is added.

    Arrays of columns are columns by rows. Long ones are in single precision, which doubles their speed.
    """

    def __init__(
        self, inputs: Sequence[Input], lookups: Sequence[Lookup], rows: int, left_out: float = 0
    ) -> None:
        self.inputs, self.rows = list(inputs), rows
        self.left_out = left_out
        """Attributes that were screened out, for each one that was not."""
        self.pairs: list[Pair] = []
        self.dtype = np.float64 if rows <= _ROWS_IN_DOUBLE else np.float32
        self.lookups = dict(zip(inputs, lookups, strict=True))
        self.spans: dict[Input | Pair, slice] = {}
        self.band_of = np.zeros(0, np.intp)
        """For each column but the base."""
        self.kinds = np.zeros(0, np.intp)
        self.term_of = np.zeros(0, np.intp)
        """For each band, its term's place in `spans`."""
        self.is_forced = np.zeros(0, bool)
        self._note({each: {kind: b.shape[1] for kind, b in each.bands.items()} for each in inputs})
        self._own = np.ones((self.width, rows), self.dtype)
        for each in inputs:
            self._own[self.spans[each]] = read_lines(each.shapes.astype(self.dtype), self.lookups[each])
        self._factors: dict[Input, np.ndarray] = {}

    @property
    def width(self) -> int:
        return len(self.band_of) + 1

    def add(self, pair: Pair) -> None:
        self.pairs.append(pair)
        self._note({pair: pair.sizes})

    def bands_of(self, terms: Collection[Input | Pair]) -> np.ndarray:
        """A mask."""
        return np.array([term in terms for term in self.spans], bool)[self.term_of]

    def force(self, term: Input | Pair) -> None:
        """Its first band never sleeps."""
        self.is_forced[self.bands_of([term]).argmax()] = True

    def factors(self, each: Input) -> np.ndarray:
        if each not in self._factors:
            shapes = each.factors[:, :_MOST_FACTORS].astype(self.dtype)
            self._factors[each] = read_lines(shapes, self.lookups[each])
        return self._factors[each]

    def columns(self, wanted: np.ndarray) -> np.ndarray:
        """`wanted` ascends."""
        found = np.empty((len(wanted), self.rows), self.dtype)
        own = wanted.searchsorted(len(self._own))
        np.take(self._own, wanted[:own], axis=0, out=found[:own], mode="clip")
        for pair in self.pairs:
            span = self.spans[pair]
            part = slice(*wanted.searchsorted([span.start, span.stop]))
            local, (left, right) = wanted[part] - span.start, map(self.factors, pair.inputs)
            np.multiply(left[pair.picks[0][local]], right[pair.picks[1][local]], out=found[part])
            found[part] *= pair.scales[local, None].astype(self.dtype)
        return found

    def first_columns(self, pair: Pair, most: int) -> np.ndarray:
        """Of a pair that need not have been added, without its scales."""
        left, right = (
            self.factors(each)[own[:most]] for each, own in zip(pair.inputs, pair.picks, strict=True)
        )
        return np.asarray(left * right)

    def sums(self, values: np.ndarray, power: int = 1) -> np.ndarray:
        """For every column, the sum over rows of `values` times the column, or times its square."""
        values = values.astype(self.dtype)
        parts = [self._own @ values if power == 1 else self._own_squares * values.mean()]
        for pair in self.pairs:
            left, right = (self.factors(each) ** power for each in pair.inputs)
            parts.append(((left * values) @ right.T)[pair.picks] * pair.scales**power)
        return np.concatenate(parts, dtype=np.float64)

    @cached_property
    def _own_squares(self) -> np.ndarray:
        return np.einsum("cr,cr->c", self._own, self._own)

    def _note(self, terms: dict[Input | Pair, dict[Kind, int]]) -> None:
        start, counts = self.width, [size for sizes in terms.values() for size in sizes.values()]
        owners = np.repeat(np.arange(len(terms)), np.array([*map(len, terms.values())], int))
        self.band_of = np.append(
            self.band_of, len(self.kinds) + np.repeat(np.arange(len(counts)), np.array(counts, int))
        )
        self.kinds = np.append(self.kinds, np.array([kind for s in terms.values() for kind in s], np.intp))
        self.term_of = np.append(self.term_of, len(self.spans) + owners)
        self.is_forced = np.append(self.is_forced, np.zeros(len(counts), bool))
        for term, sizes in terms.items():
            self.spans[term] = slice(start, start := start + sum(sizes.values()))
