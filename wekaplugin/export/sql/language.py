"""A model's formulas in SQL. One attribute's table is a CASE, and a pair's is read by position."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.matching import other_spellings
from wekaplugin.errors import OptionError
from wekaplugin.export.language import Language, Side, rounded, sides_of
from wekaplugin.export.sql import words as duckdb_words
from wekaplugin.export.sql.dialects import DIALECTS, Dialect
from wekaplugin.export.sql.layout import BREAK, ROW, Named, Stages, indented
from wekaplugin.model.axes import Knots, Steps
from wekaplugin.model.expression import Grid
from wekaplugin.model.parts import to_state

_ADDENDS = 50  # in one bracket; parsers limit a formula's depth
_PLAIN_BRANCHES = 8


class _Pick(NamedTuple):
    """A row reads `line`, counted from 0 among `lines`, and `factor` is appended to take its share."""

    lines: slice
    line: str
    factor: str = ""


class Sql(Language):
    def __init__(self, dialect: Dialect, target: Attribute, stages: Stages) -> None:
        self._dialect, self._target, self._stages = dialect, target, stages
        self._picks: dict[tuple[str, str], list[_Pick]] = {}
        self.unreadable: list[str] = []
        self.finds_words = dialect is DIALECTS["duckdb"]

    def inputs(self, attributes: dict[int, Attribute]) -> list[str]:
        dialect, seen, found = self._dialect, dict[bytes, str](), []
        for attribute in attributes.values():
            name, column = attribute.name, f"{ROW}.{dialect.name(attribute.name)}"
            if dialect.ignores_case and (twin := seen.setdefault(name.encode().lower(), name)) != name:
                raise OptionError(f"{dialect.product} cannot tell the columns {twin!r} and {name!r} apart")
            if attribute.kind == "string":
                value = duckdb_words.words_of(dialect.label.format(column))
            elif attribute.is_nominal:
                value = self._label_of(attribute, column)
            else:
                value = (dialect.date if attribute.kind == "date" else dialect.number).format(column)
                blanks = ", ".join(map(dialect.text, ["", *attribute.habits.words]))
                if dialect.is_lax and not attribute.habits.is_lenient:
                    written = f"TRIM(COALESCE({dialect.label.format(column)}, ''))"
                    self.unreadable.append(f"{value} IS NULL AND {written} NOT IN ({blanks})")
            found.append((name, self._unless_missing(attribute, column, value)))
        return self.define("inputs", found)

    def define(self, stage: str, formulas: Iterable[Named]) -> list[str]:
        return self._stages.define(stage, formulas)

    def look_up(self, grid: Grid, values: Sequence[str]) -> list[str]:
        layers, sides = np.moveaxis(rounded(grid), -1, 0), sides_of(grid, values)
        if grid.words:
            return [duckdb_words.points_of(values[0], grid.words, layer) for layer in layers]
        if len(sides) == 2:
            return [self._pair(sides, layer) for layer in layers]
        found = (self._cases(sides[0], each) if sides else self.number(each) for each in layers)
        return list(map(self._dialect.double.format, found))

    def call(self, function: str, *arguments: str) -> str:
        if function == "where":
            return _case([(arguments[0], arguments[1])], arguments[2])
        if function in ("isnan", "equal"):
            return ("({} IS NULL)" if function == "isnan" else "({} = {})").format(*arguments)
        names = {"log": "LN", "minimum": self._dialect.least, "maximum": self._dialect.greatest}
        return f"{names.get(function, function.upper())}({', '.join(arguments)})"

    def best(self, merits: Sequence[str]) -> str:
        *first, last = map(self._dialect.text, self._target.labels)
        return _case(zip(merits, first, strict=False), last, self.call("maximum", *merits)) if first else last

    def pick(self, place: str, texts: Sequence[str]) -> str:
        """NULL beyond the last."""
        return _case(((str(at), self._dialect.text(text)) for at, text in enumerate(texts)), None, place)

    def number(self, value: float) -> str:
        text, exponent = super().number(value), self._dialect.exponent
        return text if "e" in text or not exponent else text.removesuffix(".0") + exponent

    def total(self, values: Sequence[str]) -> str:
        if len(values) <= _ADDENDS:
            return f"{BREAK}  + ".join(values)
        starts = range(0, len(values), _ADDENDS)
        return self.total([f"({self.total(values[at : at + _ADDENDS])})" for at in starts])

    def _unless_missing(self, attribute: Attribute, column: str, value: str) -> str:
        words, codes = attribute.habits.words, attribute.habits.codes
        if attribute.kind == "numeric":
            for code in codes:
                value = f"NULLIF({value}, {self.number(code)})"
        else:
            words = list(dict.fromkeys([*attribute.habits.missing, *map(repr, codes)]))
        if not words or attribute.kind == "string":
            return value
        listed = ", ".join(map(self._dialect.text, words))
        return _case([(f"TRIM({self._dialect.label.format(column)}) IN ({listed})", "NULL")], value)

    def _label_of(self, attribute: Attribute, column: str) -> str:
        """A column of numbers or truth values may hold labels, and each database spells those its own way."""
        text, labels = self._dialect.text, attribute.labels
        value = self._dialect.label.format(column)
        if all(label == label.strip(" ") for label in labels):
            value = f"TRIM({value})"
        if labels and all(
            re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", label) for label in labels
        ):  # a DECIMAL has 3.00
            exact = ", ".join(map(text, ["", *(label for label in labels if re.search(r"\..*0$", label))]))
            value = _case(
                [(f"{value} LIKE '%.%0' AND {value} NOT IN ({exact})", self._dialect.trimmed.format(value))],
                value,
            )
        meant = [(text(other), text(label)) for other, label in other_spellings(labels).items()]
        if meant:
            value = _case(meant, value, value)
        return value if "" in labels else f"NULLIF({value}, '')"

    def _cases(self, side: Side, numbers: np.ndarray) -> str:
        """`numbers` has one for each line."""
        axis, x, spelled = side.axis, side.value, list(map(self.number, numbers))
        if isinstance(axis, Knots):
            tests = [f"{x} <= {self.number(knot)}" for knot in axis.values]
            ends = pairwise(zip(axis.values.tolist(), numbers.tolist(), strict=False))
            results = [spelled[0], *(self._segment(x, *left, *right) for left, right in ends)]
        elif isinstance(axis, Steps):
            tests, results = [f"{x} <= {self.number(cut)}" for cut in axis.cuts], spelled[:-2]
        else:
            groups = {line: group for line, group in enumerate(side.groups()) if group}
            tests = [f"{x} IN ({', '.join(map(self._dialect.text, group))})" for group in groups.values()]
            results = [spelled[line] for line in groups]
        branches, last = list(zip(tests, results, strict=True)), spelled[-2]
        if isinstance(axis, Knots | Steps):
            branches, last = _in_stretches(branches, last)
        return _case([(f"{x} IS NULL", spelled[-1]), *branches], last)

    def _segment(self, x: str, start: float, first: float, end: float, last: float) -> str:
        if first == last:
            return self.number(first)
        slope = float(f"{(last - first) / (end - start):.11g}")
        distance = f"{x} {'+' if start < 0 else '-'} {self.number(abs(start))}"
        return f"{self.number(first)} {'-' if slope < 0 else '+'} {self.number(abs(slope))} * ({distance})"

    def _pair(self, sides: Sequence[Side], numbers: np.ndarray) -> str:
        # Beside a missing value's line lies one more, of which it takes no share.
        padded = np.pad(numbers, [(0, isinstance(side.axis, Knots)) for side in sides])
        corners = (
            self._cell(padded[down.lines, across.lines], down.line, across.line) + down.factor + across.factor
            for down, across in product(*map(self._picks_along, sides))
        )
        return f"{BREAK}+ ".join(corners)

    def _picks_along(self, side: Side) -> list[_Pick]:
        """Of the two knots around a value, one is even and one odd. So no number need be written twice."""
        with np.printoptions(threshold=2**31, floatmode="unique"):
            key = side.value, repr(to_state(side.axis))
        if key not in self._picks:
            name, whole = side.attribute.name, self._dialect.whole.format
            lines = self._dialect.double.format(self._cases(side, np.arange(float(side.axis.lines))))
            if isinstance(side.axis, Knots):
                (place,) = self.define(f"places{self.depth}", [(f"place of {name}", lines)])
                half = whole(f"({place} + 1) / 2")
                formulas = [half, whole(f"{place} / 2"), f"ABS({place} - 2 * {half})"]
                names = [f"{what} of {name}" for what in ("even line", "odd line", "odd share")]
                even, odd, share = self.define(f"picks{self.depth}", zip(names, formulas, strict=True))
                picks = [_Pick(np.s_[::2], even, f" * (1 - {share})"), _Pick(np.s_[1::2], odd, f" * {share}")]
            else:
                picks = [
                    _Pick(np.s_[:], *self.define(f"places{self.depth}", [(f"line of {name}", whole(lines))]))
                ]
            self._picks[key] = picks
        return self._picks[key]

    def _cell(self, numbers: np.ndarray, down: str, across: str) -> str:
        rows = [list(map(super(Sql, self).number, row)) for row in numbers]
        if self._dialect.element:
            listed = indented(f",{BREAK}".join(map(", ".join, rows)))
            return self._dialect.element.format(listed, f"1 + {numbers.shape[1]} * {down} + {across}")
        cases = (" ".join(f"WHEN {j} THEN {cell}" for j, cell in enumerate(row)) for row in rows)
        return _case([(str(i), f"CASE {across} {row} END") for i, row in enumerate(cases)], None, down)


def _in_stretches(branches: list[tuple[str, str]], last: str) -> tuple[list[tuple[str, str]], str]:
    """Many rising bounds, as a few stretches with a CASE each. A row then meets far fewer tests."""
    following = [*(result for _, result in branches), last][1:]
    branches = [branch for branch, after in zip(branches, following, strict=True) if branch[1] != after]
    if len(branches) <= _PLAIN_BRANCHES:
        return branches, last
    size, ended = math.isqrt(len(branches)) + 1, [*branches, ("", last)]
    stretches = (ended[at : at + size] for at in range(0, len(ended), size))
    *outer, (_, last) = ((test, _case(inner, end) if inner else end) for *inner, (test, end) in stretches)
    return outer, last


def _case(branches: Iterable[tuple[str, str]], otherwise: str | None, subject: str = "") -> str:
    lines = [f"WHEN {test} THEN {result}" for test, result in branches]
    lines += [f"ELSE {otherwise}"] * (otherwise is not None)
    return f"CASE {subject}".rstrip() + indented(BREAK.join(lines)) + f"{BREAK}END"
