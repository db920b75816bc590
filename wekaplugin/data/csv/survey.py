"""A first pass over a CSV column: what its cells look like, in memory that does not grow with the file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from wekaplugin.data.spellings import (
    DATE_ORDERS,
    NO_VALUE_WORDS,
    Number,
    has_date_shape,
    read_date,
    read_number,
)

_ONES = str.maketrans("023456789", "1" * 9)
_PLAIN_CHARACTERS = frozenset("1.,+-eE")
_MOST_SHAPES = 100
_LEADING_ZERO = re.compile(r"\x00(0[0-9]{2,}+)\x00")


class Sighting(NamedTuple):
    line: int
    text: str


@dataclass
class Choice:
    """The evidence on a question with few answers, such as which the decimal mark is."""

    answers: tuple[str, ...]
    against: dict[str, Sighting] = field(default_factory=dict)
    differing: dict[frozenset[str], Sighting] = field(default_factory=dict)

    @property
    def possible(self) -> list[str]:
        return [answer for answer in self.answers if answer not in self.against]

    def note(self, readings: dict[str, float], sighting: Sighting) -> None:
        for answer in self.answers:
            if answer not in readings:
                self.against.setdefault(answer, sighting)
            for other, value in readings.items():
                if readings.get(answer, value) != value:
                    self.differing.setdefault(frozenset([answer, other]), sighting)

    def doubt(self, answers: Sequence[str]) -> Sighting | None:
        """A cell whose value depends on which of `answers` is right."""
        return min((seen for pair, seen in self.differing.items() if pair <= set(answers)), default=None)


class Survey:
    """`count` and `first` are by class of cell: number, date, word, or dash (a sign for no value)."""

    def __init__(self) -> None:
        self.count: Counter[str] = Counter()
        self.first: dict[str, Sighting] = {}
        self.marks = Choice(("point", "comma"))
        self.orders = Choice(DATE_ORDERS)
        self.units: dict[str, Sighting] = {}
        self.is_plain = True
        self.code: Sighting | None = None  # a whole number with a leading zero, such as a postal code
        self._noted_numbers: set[str] = set()  # shapes that can teach nothing more

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        """`cells` are stripped, and empty where missing."""
        joined = "\0".join(cells)
        if self.code is None and (code := _LEADING_ZERO.search(f"\0{joined}\0")):
            self.code = Sighting(lines[cells.index(code[1])], code[1])
        # With every digit made 1, a column of numbers has only a few shapes, and each is read once.
        shapes = joined.translate(_ONES).split("\0")
        position = -1
        to_read = set()
        for shape, count in Counter(shapes).items():
            if shape in self._noted_numbers:
                self.count["number"] += count
            if not shape or shape in self._noted_numbers:
                continue
            kind, number = _classify(shape)
            if kind == "date" or (number and self._digits_matter(shape, number)):
                to_read.add(shape)
            else:
                position = shapes.index(shape, position + 1)
                self._note(kind, number, count, Sighting(lines[position], cells[position]))
                if number and len(self._noted_numbers) < _MOST_SHAPES:
                    self._noted_numbers.add(shape)
            self.is_plain &= kind == "number" and _PLAIN_CHARACTERS.issuperset(shape)
        if to_read:
            pairs = zip(cells, shapes, strict=True)
            self._read_each([cell if shape in to_read else "" for cell, shape in pairs], lines)

    def _digits_matter(self, shape: str, number: Number) -> bool:
        """0.125 has one reading and 1.125 two, until the column has settled its decimal mark."""
        is_settled = self.marks.possible == ["comma" if "," in shape else "point"]
        return not is_settled and len(set(number.readings.values())) > 1

    def _read_each(self, cells: list[str], lines: Sequence[int]) -> None:
        position = -1
        for cell, count in Counter(cells).items():
            position = cells.index(cell, position + 1)
            sighting = Sighting(lines[position], cell)
            if number := read_number(cell):
                self._note("number", number, count, sighting)
            elif readings := read_date(cell):
                self._note("date", None, count, sighting)
                self.orders.note(readings, sighting)
            elif cell:
                self._note("word", None, count, sighting)

    def _note(self, kind: str, number: Number | None, count: int, sighting: Sighting) -> None:
        self.count[kind] += count
        self.first[kind] = min(sighting, self.first.get(kind, sighting))
        if number:
            self.marks.note(number.readings, sighting)
            self.units.setdefault(number.unit, sighting)


@lru_cache(4096)
def _classify(shape: str) -> tuple[str, Number | None]:
    if number := read_number(shape):
        return "number", number
    if has_date_shape(shape):
        return "date", None
    return "dash" if shape.lower() in NO_VALUE_WORDS else "word", None
