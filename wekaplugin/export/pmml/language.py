"""A model's expression tree in PMML. Whatever has a name, or is needed twice, is a field of its own."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count
from typing import Any
from xml.etree.ElementTree import Element

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.matching import other_spellings
from wekaplugin.errors import OptionError
from wekaplugin.export.language import Side
from wekaplugin.model.axes import Knots, Steps
from wekaplugin.model.expression import Expression, LookUp, in_order
from wekaplugin.text.cells import printable

_FUNCTIONS = {"add": "sum", "subtract": "-", "multiply": "*", "divide": "/", "power": "pow", "log": "ln"}
_FUNCTIONS |= {"minimum": "min", "maximum": "max", "greater_equal": "greaterOrEqual", "where": "if"}
_FUNCTIONS |= {"isnan": "isMissing"}
_TESTS = ("greater_equal", "equal", "isnan")
NUMBER = {"optype": "continuous", "dataType": "double"}
TEXT = {"optype": "categorical", "dataType": "string"}


def element(tag: str, *children: Element, text: str | None = None, **attributes: Any) -> Element:
    found = Element(tag, {name: _text(value) for name, value in attributes.items() if value is not None})
    found.extend(children)
    found.text = text and _text(text)
    return found


def _text(value: Any) -> str:
    if isinstance(value, str) and printable(value) != value.replace("\n", " ").replace("\t", " "):
        raise OptionError(f"PMML cannot hold the control character in {value!r}")
    return repr(float(value)) if isinstance(value, float) else str(value)


def apply(function: str, *arguments: Element | float) -> Element:
    own = (
        x if isinstance(x, Element) else element("Constant", text=repr(float(x)), dataType="double")
        for x in arguments
    )
    return element("Apply", *own, function=function)


def field(name: str) -> Element:
    return element("FieldRef", field=name)


def mapped(
    fields: Sequence[str], rows: Iterable[Sequence[Any]], kind: str = "double", **more: Any
) -> Element:
    """Each of `rows` has a value for each of `fields`, and then the result."""
    columns = [f"key{at}" for at in range(len(fields))]
    pairs = (
        element("FieldColumnPair", field=name, column=key) for name, key in zip(fields, columns, strict=True)
    )
    cells = (
        (element(key, text=_text(x)) for key, x in zip([*columns, "result"], row, strict=True))
        for row in rows
    )
    table = element("InlineTable", *(element("row", *own) for own in cells))
    return element("MapValues", *pairs, table, outputColumn="result", dataType=kind, **more)


class Fields:
    """`defined` are the derived fields so far: each one's name, formula and type."""

    def __init__(self, inputs: Sequence[Attribute], classes: Sequence[str], taken: Iterable[str]) -> None:
        self.defined: list[tuple[str, Element, dict[str, str]]] = []
        self.known: dict[Expression, str] = {}
        self._taken, self._classes, self._uses = set(taken), classes, Counter[Expression]()
        self.inputs = list(map(self._input, inputs))

    def expect(self, results: Iterable[Expression]) -> None:
        self._uses.update(each for node in in_order(results) for each in node.arguments)

    def new_name(self, wanted: str) -> str:
        names = (wanted if n == 1 else f"{wanted} ({n})" for n in count(1))
        self._taken.add(name := next(name for name in names if name not in self._taken))
        return name

    def define(self, wanted: str, formula: Element, kind: dict[str, str] = NUMBER) -> str:
        self.defined.append((name := self.new_name(wanted), formula, kind))
        return name

    def name(self, node: Expression) -> str:
        if node.op == "input":
            return self.inputs[int(node.value)]
        if node not in self.known:
            self.known[node] = self.define(node.name or "step", self._formula(node))
        return self.known[node]

    def spell(self, node: Expression) -> Element:
        is_shared = bool(node.arguments) and self._uses[node] > 1 and node.op not in _TESTS
        is_field = node.name or is_shared or node in self.known or node.op == "input"
        return field(self.name(node)) if is_field else self._formula(node)

    def pick(self, place: str, texts: Sequence[str]) -> Element:
        """Missing beyond the last."""
        return mapped([self._whole(place)], enumerate(texts), "string")

    def _input(self, attribute: Attribute) -> str:
        if attribute.kind != "date":
            return attribute.name
        year = element("Constant", text="1970", dataType="integer")
        moment = apply("*", apply("dateSecondsSinceYear", field(attribute.name), year), 1000.0)
        return self.define(
            f"milliseconds of {attribute.name}",
            apply("if", apply("isNotMissing", field(attribute.name)), moment),
        )

    def _whole(self, name: str) -> str:
        return self.define(f"line at {name}", field(name), {"optype": "categorical", "dataType": "integer"})

    def _formula(self, node: Expression) -> Element:
        if isinstance(node, LookUp):
            values, grid = list(map(self.name, node.arguments)), node.grid
            sides, numbers = (
                list(map(Side, grid.axes, grid.attributes, values)),
                grid.numbers[..., int(node.value)],
            )
            if len(sides) == 2:
                return self._pair(sides, numbers)
            return _line(sides[0], numbers) if sides else apply("sum", float(numbers))[0]
        if node.op == "number":
            return apply("sum", node.value)[0]
        if node.op == "best":
            merits = list(map(self.name, node.arguments))
            peak = self.define("greatest merit", apply("max", *map(field, merits)))
            ranks = (
                apply("if", apply("equal", field(x), field(peak)), k, len(merits))
                for k, x in enumerate(merits)
            )
            return self.pick(self.define("chosen class", apply("min", *ranks)), self._classes)
        arguments = list(map(self.spell, node.arguments))
        if node.op == "equal":  # a missing value equals nothing
            return element("Apply", *arguments, function="equal", mapMissingTo="false")
        return (
            apply(_FUNCTIONS.get(node.op, node.op), *arguments)
            if arguments[1:] or node.op != "add"
            else arguments[0]
        )

    def _pair(self, sides: Sequence[Side], numbers: np.ndarray) -> Element:
        """The first attribute's line picks a curve of the second, and so does the next line."""
        down, across = sides
        place = self.define(f"place of {down.attribute.name}", _line(down, np.arange(float(len(numbers)))))
        parts = []
        for line, own in enumerate(numbers):
            share = apply("-", 1, apply("abs", apply("-", field(place), line)))
            is_near = apply("lessThan", apply("abs", apply("-", field(place), line)), 1)
            parts.append(apply("if", is_near, apply("*", share, _line(across, own)), 0))
        return apply("sum", *parts)


def spellings(side: Side) -> dict[str, int]:
    """The line of each label, however it is written."""
    lines = dict(zip(side.attribute.labels, side.label_lines(), strict=True))
    return lines | {other: lines[label] for other, label in other_spellings(side.attribute.labels).items()}


def _line(side: Side, numbers: np.ndarray) -> Element:
    axis, found = side.axis, numbers.tolist()
    if isinstance(axis, Knots):
        knots = (
            element("LinearNorm", orig=x, norm=y) for x, y in zip(axis.values.tolist(), found, strict=False)
        )
        return element(
            "NormContinuous", *knots, field=side.value, outliers="asExtremeValues", mapMissingTo=found[-1]
        )
    if isinstance(axis, Steps):
        ends = [None, *axis.cuts.tolist()]
        steps = (
            element(
                "DiscretizeBin",
                element("Interval", closure="openClosed", leftMargin=a, rightMargin=b),
                binValue=y,
            )
            for a, b, y in zip(ends, ends[1:], found, strict=False)
        )
        others = {"mapMissingTo": found[-1], "defaultValue": found[-2], "dataType": "double"}
        return element("Discretize", *steps, field=side.value, **others)
    rows = ((label, found[line]) for label, line in spellings(side).items())
    return mapped([side.value], rows, mapMissingTo=found[-1], defaultValue=found[-2])
