"""A model's formulas in JavaScript. No text of the user's goes into them: labels are their positions."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.export.formulas import Formulas
from wekaplugin.export.language import Language, Side, rounded, sides_of
from wekaplugin.model.axes import Knots, Steps
from wekaplugin.model.expression import Grid

_FUNCTIONS = {"minimum": "min", "maximum": "max", "power": "pow"}
_FORMS = {"where": "({} ? {} : {})", "isnan": "Number.isNaN({})", "equal": "({} === {})"}


class Script(Language):
    """`grids` are for `lookUp` in calculator.js, and `texts` for `addUp`."""

    finds_words = True

    def __init__(self) -> None:
        self.grids: list[dict[str, Any]] = []
        self.texts: list[dict[str, Any]] = []
        self._lines: list[str] = []

    def inputs(self, attributes: dict[int, Attribute]) -> list[str]:
        return [f"row[{at}]" for at in range(len(attributes))]

    def define(self, stage: str, formulas: Iterable[tuple[str, str]]) -> list[str]:
        names = []
        for _, formula in formulas:
            names.append(f"step{len(self._lines)}")
            self._lines.append(f"const {names[-1]} = {formula};")
        return names

    def look_up(self, grid: Grid, values: Sequence[str]) -> list[str]:
        layers = np.moveaxis(rounded(grid), -1, 0).tolist()
        if grid.words:
            self.texts.append({"words": grid.words, "layers": layers})
            return [f"addUp({len(self.texts) - 1}, {layer}, {values[0]})" for layer in range(len(layers))]
        self.grids.append({"axes": list(map(_axis, sides_of(grid, values))), "layers": layers})
        return [f"lookUp({len(self.grids) - 1}, {layer}, {_listed(values)})" for layer in range(len(layers))]

    def call(self, function: str, *arguments: str) -> str:
        if function in _FORMS:
            return _FORMS[function].format(*arguments)
        return f"Math.{_FUNCTIONS.get(function, function)}({', '.join(arguments)})"

    def best(self, merits: Sequence[str]) -> str:
        return f"{_listed(merits)}.indexOf({self.call('maximum', *merits)})"

    def function(self, formulas: Formulas[str]) -> str:
        """`score`, whose `points` has a line for the base, one for each term, and one for the totals."""
        points = _listed(map(_listed, [formulas.base, *formulas.points, formulas.totals]))
        result = f"return {{answers: {_listed(formulas.answers)}, points: {points}}};"
        return "\n  ".join(["function score(row) {", *self._lines, result]) + "\n}\n"


def _axis(side: Side) -> dict[str, list[Any]]:
    if isinstance(side.axis, Knots):
        return {"knots": side.axis.values.tolist()}
    if isinstance(side.axis, Steps):
        return {"cuts": side.axis.cuts.tolist()}
    return {"lines": [*side.label_lines(), side.axis.lines - 2]}


def _listed(items: Iterable[str]) -> str:
    return f"[{', '.join(items)}]"
