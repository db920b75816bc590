"""Arithmetic as a tree, which SQL, a workbook and a page each spell, and Java evaluates.

A formula is written once, with numpy's operators and functions. Given arrays it computes, and given
expressions it returns its own tree.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from wekaplugin.data.dataset import Attribute
from wekaplugin.model.axes import Axis, Knots
from wekaplugin.model.outcomes import between
from wekaplugin.model.parts import Part

Values = Any
"""An array with a number for each row, or an `Expression`."""

CHAINED = ("add", "minimum", "maximum")
"""Each takes two arguments or more."""
FUNCTIONS = dict.fromkeys([*CHAINED, "subtract", "multiply", "divide", "power", "greater_equal", "equal"], 2)
FUNCTIONS |= {"exp": 1, "log": 1, "sqrt": 1, "floor": 1, "isnan": 1, "where": 3}
"""numpy's names, and how many arguments each takes."""


@dataclass(frozen=True, eq=False)
class Expression(Part, NDArrayOperatorsMixin, kind="expression"):
    """One of `FUNCTIONS` of its `arguments`, the "number" `value`, or the "input" or "total" so numbered.

    "best" gives the class whose argument is greatest. A formula with a `name` is a step that a reader sees.
    """

    op: str
    arguments: tuple["Expression", ...] = ()
    value: float = 0.0
    name: str = ""

    __eq__, __hash__ = object.__eq__, object.__hash__  # type: ignore[assignment]

    @staticmethod
    def of(op: str, *given: Values) -> "Expression":
        first, *rest = arguments = [each if isinstance(each, Expression) else number(each) for each in given]
        if op in CHAINED and first.op == op and not first.name:  # parsers limit a formula's depth
            arguments = [*first.arguments, *rest]
        return Expression(op, tuple(arguments))

    def __array_ufunc__(self, function: np.ufunc, method: str, *given: Any, **_: Any) -> Any:
        if function is np.negative:
            return 0 - self
        return self.of(function.__name__, *given) if function.__name__ in FUNCTIONS else NotImplemented

    def __array_function__(self, function: Any, types: Any, given: Any, _: Any) -> Any:
        if function is np.clip:
            return np.minimum(np.maximum(given[0], given[1]), given[2])
        return self.of("where", *given) if function is np.where else NotImplemented

    def at(self, totals: Sequence[Values]) -> Values:
        """Of a formula that reads only totals."""
        if not self.arguments:
            return self.value if self.op == "number" else totals[int(self.value)]
        function, arguments = getattr(np, self.op), [each.at(totals) for each in self.arguments]
        return reduce(function, arguments) if self.op in CHAINED else function(*arguments)

    def is_sound(self) -> bool:
        """Only formulas of the first total are saved."""
        if not self.arguments:
            return self.op == "number" or (self.op, self.value) == ("total", 0)
        return self.op in CHAINED or len(self.arguments) == FUNCTIONS.get(self.op)


@dataclass(frozen=True, eq=False)
class Grid:
    """`numbers` has a dimension for each of `axes`, and a last one for `columns`, which hold `kind`s.

    A text's grid has `words` in place of axes, and its lines are as in `Words`.
    """

    title: str
    columns: Sequence[str]
    numbers: np.ndarray
    axes: tuple[Axis, ...] = ()
    attributes: tuple[Attribute, ...] = ()
    kind: str = "points"
    words: Sequence[str] = ()

    def read(self, arguments: Sequence[Expression], names: Iterable[str]) -> list[Expression]:
        return [LookUp("look up", tuple(arguments), at, name, grid=self) for at, name in enumerate(names)]


@dataclass(frozen=True, eq=False, kw_only=True)
class LookUp(Expression):
    """The column `value` of a grid, on the lines that the arguments pick."""

    grid: Grid


def number(value: float) -> Expression:
    return Expression("number", value=float(value))


def some_totals(count: int) -> list[Expression]:
    return [Expression("total", value=at) for at in range(count)]


def named(name: str, values: Values) -> Values:
    return replace(values, name=values.name or name) if isinstance(values, Expression) else values


def whole(values: Values) -> Values:
    """The nearest whole number. Languages differ in how they round a half, but not in this."""
    return np.floor(values + 0.5)


def linear(constant: float, factors: Iterable[float], values: Iterable[Values]) -> Values:
    """Without the zeros and ones that would clutter a formula."""
    parts = [v if f == 1 else f * v for f, v in zip(factors, values, strict=True) if f]
    return reduce(np.add, [constant] * bool(constant or not parts) + parts)


def interpolated(title: str, knots: np.ndarray, curves: dict[str, np.ndarray], total: Values) -> list[Values]:
    """Each curve at the total. It is straight between two knots, and level beyond the ends."""
    if isinstance(total, Expression):
        numbers = np.column_stack(list(curves.values()))
        lines = np.vstack([numbers, numbers[0]])  # a total is never missing
        return Grid(title, list(curves), lines, (Knots(knots),), (Attribute("total"),), "target").read(
            [total], curves
        )
    left, ahead = between(knots, total)
    return [curve[left] + ahead * np.diff(curve)[left] for curve in curves.values()]


def in_order(results: Iterable[Expression]) -> list[Expression]:
    """Every part of these formulas once, after its arguments."""
    found: dict[Expression, None] = {}

    def visit(node: Expression) -> None:
        if node not in found:
            for each in node.arguments:
                visit(each)
            found[node] = None

    for result in results:
        visit(result)
    return list(found)
