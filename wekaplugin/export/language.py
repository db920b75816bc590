"""What SQL, a spreadsheet and JavaScript share in spelling an expression tree."""

import math
from abc import ABC, abstractmethod
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import OptionError
from wekaplugin.model.axes import Axis
from wekaplugin.model.expression import Expression, Grid, LookUp, in_order

_DIGITS = 11
_SIGNS = {"subtract": "-", "multiply": "*", "divide": "/", "greater_equal": ">="}


@dataclass(frozen=True)
class Side:
    """One direction of a grid, along which the `value` of an attribute or of a total picks lines."""

    axis: Axis
    attribute: Attribute
    value: str

    def label_lines(self) -> list[int]:
        """The line that each of a nominal attribute's labels reads."""
        ((lines, _),) = self.axis.locate(np.arange(len(self.attribute.labels), dtype=float))
        return list(lines.tolist())

    def groups(self) -> list[list[str]]:
        """The labels of each line, but for the last two: those of any other label, and of a missing one."""
        found: list[list[str]] = [[] for _ in range(self.axis.lines)]
        for label, line in zip(self.attribute.labels, self.label_lines(), strict=True):
            found[line].append(label)
        return found[:-2]


class Language(ABC):
    """All three share + - * / >= and brackets."""

    finds_words = False
    """Whether it knows all the world's letters, and so can find the words of a text as we do."""
    depth = 0
    """Of the steps that are being spelt. A step reads only those of less depth."""

    @abstractmethod
    def inputs(self, attributes: dict[int, Attribute]) -> list[str]:
        """A row's values of these attributes."""

    @abstractmethod
    def define(self, stage: str, formulas: Iterable[tuple[str, str]]) -> list[str]:
        """Work out some named formulas, and return what stands for each from then on."""

    @abstractmethod
    def look_up(self, grid: Grid, values: Sequence[str]) -> list[str]:
        """A formula for each of its columns."""

    @abstractmethod
    def call(self, function: str, *arguments: str) -> str:
        """By numpy's name."""

    @abstractmethod
    def best(self, merits: Sequence[str]) -> str:
        """The first class whose merit is greatest."""

    def number(self, value: float) -> str:
        if not math.isfinite(value):
            raise OptionError("this model's numbers are too extreme to be exported")
        return repr(float(value) + 0.0)

    def total(self, values: Sequence[str]) -> str:
        return " + ".join(values)

    def spell(
        self, attributes: dict[int, Attribute], groups: Sequence[Sequence[Expression]]
    ) -> list[list[str]]:
        """Whatever has a name, or is needed twice, is worked out first, as a step."""
        nodes, inputs = in_order(chain(*groups)), self.inputs(attributes)
        uses = Counter(each for node in nodes for each in node.arguments)
        depths: dict[Expression, int] = {}
        stages: dict[int, list[Expression]] = defaultdict(list)
        for node in nodes:
            is_step = bool(node.name or (node.arguments and uses[node] > 1))
            depths[node] = max(map(depths.__getitem__, node.arguments), default=0) + is_step
            stages[depths[node]] += [node] * is_step
        known: dict[Expression, str] = {}
        grids: dict[Grid, list[str]] = {}

        def text(node: Expression, *, is_operand: bool = False) -> str:
            if node in known:
                return known[node]
            if node.op in ("number", "input"):
                return self.number(node.value) if node.op == "number" else inputs[int(node.value)]
            is_infix = node.op in (*_SIGNS, "add")
            values = [text(each, is_operand=node.op in _SIGNS) for each in node.arguments]
            if isinstance(node, LookUp):
                if node.grid not in grids:
                    grids[node.grid] = self.look_up(node.grid, values)
                return grids[node.grid][int(node.value)]
            if not is_infix:
                return self.best(values) if node.op == "best" else self.call(node.op, *values)
            found = self.total(values) if node.op == "add" else f" {_SIGNS[node.op]} ".join(values)
            return f"({found})" if is_operand else found

        for self.depth, steps in sorted(stages.items()):
            formulas = [(node.name or "step", text(node)) for node in steps]
            known.update(zip(steps, self.define(f"steps{self.depth}", formulas), strict=True))
        return [list(map(text, group)) for group in groups]


def sides_of(grid: Grid, values: Sequence[str]) -> list[Side]:
    return list(map(Side, grid.axes, grid.attributes, values))


def rounded(grid: Grid) -> np.ndarray:
    """Points go to `_DIGITS` of their range, which halves a file and is far below what a prediction shows."""
    numbers = grid.numbers
    if grid.kind != "points" or not (spread := float(np.ptp(numbers))):
        return numbers
    decimals = _DIGITS - math.ceil(math.log10(spread))
    return np.reshape([round(number, decimals) for number in numbers.ravel().tolist()], numbers.shape)
