"""Which subtotal to try, by projection pursuit on what a fit leaves unexplained."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wekaplugin.data.rounding import rounded
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.terms.basis import Basis, SumBasis, numeric_basis
from wekaplugin.gam.terms.interaction import Interaction
from wekaplugin.model.axes import Knots
from wekaplugin.model.sums import Sum

_MOST_CANDIDATES = 16
_MOST_ADDENDS = 6
_BENDS = np.array([-1.3, -0.65, 0, 0.65, 1.3])[:, None]  # of the trial curve, in standard deviations
_FINE_BENDS = np.linspace(-2, 2, 13)[:, None]
_PROMISING = 8  # nats, after two steps
_KNOTS = 20
_STRENGTH = 300  # of the trial curve's prior, in units of the least that rows can show


@dataclass(frozen=True, eq=False)
class _Number:
    """An attribute, or if it has a `floor` its logarithm. `cells` are standardised, by `size`."""

    basis: Basis
    floor: float
    blank: float
    size: float
    cells: np.ndarray


class _Direction(NamedTuple):
    gain: float
    numbers: Sequence[_Number]
    weights: np.ndarray


class Pursuit:
    """`bases` are the attributes that may take part, the strongest first."""

    def __init__(self, fit: Fit, bases: Sequence[Basis]) -> None:
        bases = [x for x in bases if isinstance(x.axis, Knots) and x.axis.known > 3][:_MOST_CANDIDATES]
        both = [_numbers(each, each.cells(fit.design.table), fit.design.dtype) for each in bases]
        plain = [
            min(own, key=lambda each: abs(np.mean(each.cells**3)) + bool(each.floor)) for own in both if own
        ]
        logs = [own[1] for own in both if own[1:]]
        self._both = {own[0].basis: own for own in both if own[1:]}
        self._sets = [each for each in (plain, logs) if len(each) > 1]

    def proposals(self, fit: Fit) -> Iterator[Interaction]:
        if not self._sets:
            return
        climber = _Climber(fit)
        starts = (_Direction(0, own, start) for own in self._sets for start in climber.starts(own))
        best = max((climber.climbed(each, 2) for each in starts), key=lambda each: each.gain)
        if best.gain < _PROMISING:
            return
        best = climber.climbed(best, 3)
        while len(best.numbers) > 2:
            count = len(best.numbers)
            kept = np.argsort(-np.abs(best.weights))[: min(count - 1, max(_MOST_ADDENDS, count // 2))]
            fewer = climber.climbed(_Direction(0, [best.numbers[at] for at in kept], best.weights[kept]), 3)
            if count <= _MOST_ADDENDS and fewer.gain < (1 - 0.01 * (count - 1)) * best.gain - 3:
                break
            best = fewer
        # Over a narrow range a ratio looks like a difference. Only a finer curve tells them apart.
        if all(each.basis in self._both for each in best.numbers):
            climber, kinds = (
                _Climber(fit, _FINE_BENDS),
                zip(*(self._both[x.basis] for x in best.numbers), strict=True),
            )
            tried = dict.fromkeys([tuple(best.numbers), *kinds])
            best = max(
                (climber.climbed(best._replace(numbers=own), 2) for own in tried), key=lambda x: x.gain
            )
        if term := _term(best, fit):
            yield term


class _Climber:
    """Gauss and Newton's steps on the weights, with the curve and the fit's own terms free to follow."""

    def __init__(self, fit: Fit, bends: np.ndarray = _BENDS) -> None:
        gradient, hessian = (each / fit.dispersion for each in fit.derivatives(fit.totals))
        self._descent, self._totals = -gradient.astype(fit.design.dtype), fit.totals.astype(fit.design.dtype)
        self._information, self._ridge = fit.beside(), float(hessian.sum()) / _STRENGTH
        self._bends, self._sharpness = bends.astype(fit.design.dtype), float(1 / np.ptp(bends[:2]))

    def starts(self, numbers: Sequence[_Number]) -> list[np.ndarray]:
        """The principal Hessian directions of the errors (Li, 1992), and that of the total itself."""
        cells = np.array([each.cells for each in numbers])
        tame = np.clip(cells, -2.5, 2.5)
        products = (tame * self._descent) @ tame.T
        directions = np.linalg.eigh(products - np.diag(products.diagonal()))[1]
        gram = cells @ cells.T + 0.01 * cells.shape[1] * np.eye(len(cells))
        return [directions[:, 0], directions[:, -1], np.linalg.solve(gram, cells @ self._totals) + 1e-9]

    def climbed(self, start: _Direction, steps: int) -> _Direction:
        cells, weights = np.array([each.cells for each in start.numbers]), start.weights
        best, count = start._replace(gain=-np.inf), len(self._bends)
        for step in range(steps + 1):
            sums = weights.astype(cells.dtype) @ cells
            size = sums.std() + 1e-9
            weights, curves = weights / size, np.tanh(self._sharpness * (sums / size - self._bends))
            scores, ridge = curves @ self._descent, self._ridge * np.eye(count)
            heights = np.linalg.solve(self._information(curves) + ridge, scores)
            if (gain := scores @ heights / 2) < best.gain:
                weights = (weights + best.weights) / 2
                continue
            best = start._replace(gain=gain, weights=weights)
            if step < steps:
                slopes = self._sharpness * heights.astype(cells.dtype) @ (1 - curves**2)
                matrix = self._information(columns := np.vstack([curves, cells * slopes]))
                matrix[:count, :count] += ridge
                damping = np.r_[np.zeros(count), 0.02 * matrix.diagonal()[count:] + 2]
                weights = (
                    weights + np.linalg.solve(matrix + np.diag(damping), columns @ self._descent)[count:]
                )
        return best


def _numbers(basis: Basis, x: np.ndarray, dtype: type) -> list[_Number]:
    """As it is, and its logarithm if it has one. A few wild rows must not steer the search."""
    assert isinstance(basis.axis, Knots)
    known = x[~np.isnan(x)]
    low, middle, high = np.quantile(known, [0.002, 0.5, 0.998])
    if low == high or len(known) < len(x) / 2:
        return []
    blank = float(rounded(middle, (high - low) / 100))
    x, found = np.clip(np.where(np.isnan(x), blank, x), low, high), []
    for floor in [0.0, *[float(rounded(known.min() / 2, known.min() / 2, np.floor))] * bool(known.min() > 0)]:
        cells = np.log(np.maximum(x, floor)) if floor else x / (high - low)
        size = cells.std() * (1 if floor else high - low)
        found.append(_Number(basis, floor, blank, size, ((cells - cells.mean()) / cells.std()).astype(dtype)))
    return found


def _term(direction: _Direction, fit: Fit) -> Interaction | None:
    """The weightiest number has the weight 1, and the others have two digits."""
    order = np.argsort(-np.abs(direction.weights), kind="stable")
    numbers = [direction.numbers[at] for at in order]
    weights = direction.weights[order] / [each.size for each in numbers]
    is_ratio = all(each.floor for each in numbers)
    weights = weights / (weights[np.abs(weights).argmax()] if is_ratio else weights[0])
    weights = np.where(
        np.abs(np.abs(weights) - 1) < 0.06, np.sign(weights), [float(f"{x:.2g}") for x in weights]
    )
    if not weights.all():
        return None
    own = Sum(weights, np.array([each.floor for each in numbers]), np.array([each.blank for each in numbers]))
    addends, rows = tuple(each.basis for each in numbers), fit.design.table
    plain = numeric_basis(-1, own.of([each.cells(rows) for each in addends]), _KNOTS)
    if plain is None or not plain.factors.size:
        return None
    return Interaction.of((SumBasis(-1, plain.axis, plain.mass, {}, plain.factors, own, addends),), len(rows))
