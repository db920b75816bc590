"""A first pass over a CSV column: what its cells look like, in memory that does not grow with the file."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekaplugin.data.io.csv.cells import MARKS, Cells, text_bytes, texts_of
from wekaplugin.data.schema.spellings import (
    DATE_ORDERS,
    NO_VALUE_WORDS,
    Number,
    has_date_shape,
    read_date,
    read_number,
    split_amount,
)

FEWEST_AMOUNTS = 11
"""Fewer distinct texts such as 36 months are more likely to be labels."""

_ONES = bytes.maketrans(b"023456789", b"1" * 9)
_LEADING_ZERO = re.compile(r"0[0-9]{2,}")
_MAY_BE_THOUSANDS = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}([eE].*)?$"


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
    """`count` and `first` are by class of cell: number, date, word, or dash (a sign for no value).

    A word such as 12.5 km also counts as an amount. While all the cells are amounts in one unit, `suffix`,
    their numbers are surveyed in `amounts`; `odd` is the first cell that is not.
    """

    def __init__(self) -> None:
        self.count: Counter[str] = Counter()
        self.first: dict[str, Sighting] = {}
        self.marks = Choice(tuple(MARKS))
        self.orders = Choice(DATE_ORDERS)
        self.units: dict[str, Sighting] = {}
        self.has_whole_number = False
        self.code: Sighting | None = None  # a whole number with a leading zero, such as a postal code
        self.suffix = ""
        self.amounts: Survey | None = None
        self.some_amounts: set[str] = set()
        self.odd: Sighting | None = None

    def add(self, cells: Cells, lines: np.ndarray) -> None:
        left = cells.unconverted
        counts = np.ones(len(cells.texts), int)
        if cells.codes is not None:
            counts, lines = (
                np.bincount(cells.codes, minlength=len(counts)),
                lines[_firsts(cells.codes, len(counts))],
            )
        if len(left) + cells.texts.null_count < len(cells.texts):
            known = ~np.isnan(cells.converted.values)
            kind = "date" if cells.converted.kind == "date" else "number"
            self.count[kind] += int(np.count_nonzero(known) if cells.codes is None else counts @ known)
            if kind == "date":
                at = known.argmax()
                self._note(kind, None, Sighting(int(lines[at]), cells.texts[at].as_py()))
            else:
                self._add_numbers(cells, known, lines)
        if len(left):
            self.add_texts(cells.texts.take(left), counts[left], lines[left])

    def _add_numbers(self, cells: Cells, known: np.ndarray, lines: np.ndarray) -> None:
        """A few of the numbers that Arrow has converted say all that there is to learn from them."""
        values, _, mark = cells.converted
        for end in (100, len(known)):  # the first cells mostly settle the mark
            witnesses = [known]
            if mark and self.marks.possible != [mark]:
                has_mark = _matches(pc.match_substring(cells.texts[:end], MARKS[mark]))
                is_doubtful = _matches(pc.match_substring_regex(cells.texts[:end], _MAY_BE_THOUSANDS))
                witnesses = [is_doubtful, has_mark & ~is_doubtful & known[:end], ~has_mark & known[:end]]
            for at in (found.argmax() for found in witnesses if found.any()):
                text = cells.texts[at].as_py()
                number = read_number(text) if mark else Number(dict.fromkeys(MARKS, values[at]))
                self._note("number", number, Sighting(int(lines[at]), text))
            if len(witnesses) == 1:
                break
        if self.code is None:
            data, starts = text_bytes(cells.texts)
            zeros = np.flatnonzero(data.take(starts[:-1], mode="clip") == ord("0"))
            zeros = zeros[known[zeros] & (starts[zeros + 1] - starts[zeros] > 2)]
            for at in zeros[data[starts[zeros] + 1] >= ord("0")][:100]:
                self._note_code(Sighting(int(lines[at]), cells.texts[at].as_py()))

    def add_texts(self, texts: pa.Array, counts: np.ndarray, lines: np.ndarray) -> None:
        encoded = _shapes(texts).dictionary_encode()
        codes = encoded.indices.to_numpy()
        firsts = _firsts(codes, len(encoded.dictionary))
        kinds = np.array([_classify(shape) for shape in encoded.dictionary.to_pylist()])
        for at in firsts[kinds == "number"]:
            sighting = Sighting(int(lines[at]), texts[at].as_py())
            self._note("number", read_number(sighting.text), sighting)
            self._note_code(sighting)
        for kind in sorted(set(kinds.tolist())):
            found = np.flatnonzero((kinds == kind)[codes])
            if kind == "date":
                self._add_dates(texts.take(found).to_pylist(), counts[found], lines[found])
                continue
            self.count[kind] += int(counts[found].sum())
            self._note(kind, None, Sighting(int(lines[found[0]]), texts[found[0]].as_py()))
            if kind == "amount":
                self._add_amounts(texts.take(found).to_pylist(), counts[found], lines[found])

    def _add_dates(self, texts: list[str], counts: np.ndarray, lines: np.ndarray) -> None:
        for text, count, line in zip(texts, counts.tolist(), lines.tolist(), strict=True):
            readings = read_date(text)
            kind = "date" if readings else "word"
            self.count[kind] += count
            self._note(kind, None, Sighting(line, text))
            if readings:
                self.orders.note(readings, Sighting(line, text))

    def _add_amounts(self, texts: list[str], counts: np.ndarray, lines: np.ndarray) -> None:
        self.count["word"] += int(counts.sum())
        self.first["word"] = min(self.first["amount"], self.first.get("word", self.first["amount"]))
        if len(self.some_amounts) < FEWEST_AMOUNTS:
            self.some_amounts.update(texts)
        if self.odd:
            return
        numbers = []
        for text, line in zip(texts, lines.tolist(), strict=True):
            number, suffix = split_amount(text) or ("", "")
            self.suffix = self.suffix or suffix
            if suffix != self.suffix or not number:
                self.odd = Sighting(line, text)
                return
            numbers.append(number)
        self.amounts = self.amounts or Survey()
        self.amounts.add_texts(pa.array(numbers), counts, lines)

    def _note(self, kind: str, number: Number | None, sighting: Sighting) -> None:
        self.first[kind] = min(sighting, self.first.get(kind, sighting))
        if kind not in ("amount", "dash"):
            self.odd = min(sighting, self.odd or sighting)
        if number:
            self.marks.note(number.readings, sighting)
            self.units[number.unit] = min(sighting, self.units.get(number.unit, sighting))
            self.has_whole_number |= len(number.readings) > len(set(number.readings.values()))

    def _note_code(self, sighting: Sighting) -> None:
        if self.code is None and _LEADING_ZERO.fullmatch(sighting.text):
            self.code = sighting


def _shapes(texts: pa.Array) -> pa.Array:
    """With every digit but a leading zero made 1, a column has only a few shapes, and each is read once."""
    data, starts = text_bytes(texts)
    shapes = np.frombuffer(data.tobytes().translate(_ONES), np.uint8)
    is_leading = np.append(True, shapes != ord("1"))
    is_leading[starts] = True
    return texts_of(shapes - (is_leading[:-1] & (data == ord("0"))), starts, texts.is_valid())


def _firsts(codes: np.ndarray, count: int) -> np.ndarray:
    """Where each code first occurs, given that they are handed out in order."""
    end = int(codes.argmax()) + 1 if count else 0
    return np.searchsorted(np.maximum.accumulate(codes[:end]), np.arange(count, dtype=codes.dtype))


def _matches(found: pa.BooleanArray) -> np.ndarray:
    return np.asarray(found.fill_null(False))


@lru_cache(4096)
def _classify(shape: str) -> str:
    if read_number(shape):
        return "number"
    if has_date_shape(shape):
        return "date"
    if shape.lower() in NO_VALUE_WORDS:
        return "dash"
    is_amount = " " in shape and split_amount(shape.removesuffix("1"))  # m2 has the shape m1
    return "amount" if is_amount else "word"
