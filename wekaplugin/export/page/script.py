"""A model's formulas in JavaScript. No text of the user's goes into them: labels are their positions."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.export.formulas import Formulas, Grid, Language, Side, WordList, rounded
from wekaplugin.model.tables import Knots, Steps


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
            names.append(f"{stage}{len(self._lines)}")
            self._lines.append(f"const {names[-1]} = {formula};")
        return names

    def look_up(self, grid: Grid) -> list[str]:
        layers = np.moveaxis(rounded(grid.numbers), -1, 0).tolist()
        self.grids.append({"axes": list(map(_axis, grid.sides)), "layers": layers})
        at, values = len(self.grids) - 1, _listed(side.value for side in grid.sides)
        return [f"lookUp({at}, {layer}, {values})" for layer in range(len(layers))]

    def add_up(self, words: WordList) -> list[str]:
        self.texts.append({"words": words.words, "layers": rounded(words.numbers).T.tolist()})
        return [
            f"addUp({len(self.texts) - 1}, {layer}, {words.text})" for layer in range(words.numbers.shape[1])
        ]

    def call(self, function: str, *arguments: str) -> str:
        return f"Math.{function}({', '.join(arguments)})"

    def either(self, condition: str, then: str, otherwise: str) -> str:
        return f"({condition} ? {then} : {otherwise})"

    def label(self, position: int) -> str:
        return str(position)

    def best(self, merits: dict[str, str]) -> str:
        return f"{_listed(merits)}[{_listed(merits.values())}.indexOf({self.call('max', *merits.values())})]"

    def function(self, formulas: Formulas) -> str:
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
