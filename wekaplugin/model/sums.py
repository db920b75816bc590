"""Terms that take some arithmetic: an offset, and a curve of a short weighted sum."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.model.expression import Values, linear, named
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import Part, Reader, Term, are_points
from wekaplugin.model.tables import Table

_LEAST_EXPOSURE = 1e-100


@dataclass(frozen=True, eq=False)
class Offset(Term, kind="offset"):
    """The first total gains `factor` times the cell, or an exposure's log. A blank adds nothing."""

    is_exposure: bool
    factor: float = 1.0

    def of(self, x: Values) -> Values:
        x = np.where(np.isnan(x), float(self.is_exposure), x)
        return linear(0, [self.factor], [np.log(np.maximum(x, _LEAST_EXPOSURE)) if self.is_exposure else x])

    def reader(self, outcomes: Outcomes) -> Reader:
        return lambda cells: np.pad(self.of(cells), [(0, 0), (0, len(outcomes.base) - 1)])

    def name(self, header: Sequence[Attribute]) -> str:
        name = super().name(header)
        name = f"ln({name})" if self.is_exposure else name
        return name if self.factor == 1 else f"{self.factor:.6g} * {name}"

    def is_sound(self) -> bool:
        return len(self.columns) == 1 and bool(self.factor) and are_points(self.factor)


@dataclass(frozen=True, eq=False)
class Sum(Part, kind="sum"):
    """Of numbers times `weights`. A blank counts as that number's one of `blanks`.

    A number with a floor above 0 is taken as its logarithm, and as at least that floor. If all are, the sum
    is raised again, and so is a ratio.
    """

    weights: np.ndarray
    floors: np.ndarray
    blanks: np.ndarray

    def of(self, cells: Sequence[Values]) -> Values:
        known = (np.where(np.isnan(x), blank, x) for x, blank in zip(cells, self.blanks, strict=True))
        parts = (np.log(np.maximum(x, low)) if low else x for x, low in zip(known, self.floors, strict=True))
        total = linear(0, self.weights, parts)
        return named("subtotal", np.exp(np.clip(total, -300, 300)) if self.floors.all() else total)

    def text(self, names: Sequence[str]) -> str:
        is_ratio, text = self.floors.all(), ""
        for at in np.argsort(self.weights < 0, kind="stable"):
            size, name = abs(self.weights[at]), names[at]
            if is_ratio:
                signs, part = "*/", name if size == 1 else f"{name}^{size:g}"
            else:
                signs, part = (
                    "+-",
                    f"{size:g} " * bool(size != 1) + (f"ln({name})" if self.floors[at] else name),
                )
            text += f" {signs[int(self.weights[at] < 0)]} {part}"
        return text[3:] if text[1] in "+*" else f"{int(is_ratio)}{text}"

    def is_sound(self) -> bool:
        fits = self.weights.shape == self.floors.shape == self.blanks.shape == (self.weights.size,)
        return fits and bool(self.weights.all() and (self.floors >= 0).all()) and are_points(self.weights)


@dataclass(frozen=True, eq=False)
class Subtotal(Table, kind="subtotal"):
    """Its one axis measures `sum` of its attributes."""

    sum: Sum

    def along(self, cells: Sequence[Values]) -> Sequence[Values]:
        return [self.sum.of(cells)]

    def sides(self, header: Sequence[Attribute]) -> list[Attribute]:
        return [Attribute(self.sum.text([header[j].name for j in self.columns]))]

    def is_sound(self) -> bool:
        return super().is_sound() and len(self.axes) == 1 < len(self.columns) == len(self.sum.weights)
