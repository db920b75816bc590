"""One column of a batch. Arrow converts plain numbers and ISO dates, and `spellings` whatever is left."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wekaplugin.data.dataset import Kind
from wekaplugin.data.schema.spellings import NO_VALUE_WORDS, read_date, read_number

MARKS = {"point": ".", "comma": ","}

_ISO_DATE = r"^[1-9]\d{3}-\d\d-\d\d($|[T ]\d\d:)"
_YEAR_ONE = np.datetime64("0001-01-01", "ms").astype(np.int64)


class ColumnType(NamedTuple):
    """`spelling` is the decimal mark of numbers, or the order of dates. `suffix` follows each number, and
    is dropped."""

    kind: Kind
    spelling: str = ""
    suffix: str = ""


class Converted(NamedTuple):
    """The values that Arrow could give, with NaN for the rest, and the decimal mark that they assume."""

    values: np.ndarray
    kind: Kind = "numeric"
    mark: str = ""

    def fits(self, column: ColumnType) -> bool:
        return column.kind == self.kind and self.mark in ("", column.spelling) and not column.suffix


@dataclass(frozen=True)
class Cells:
    """`texts` are stripped, and null where missing. With `codes`, each stands for the rows that have it."""

    texts: pa.Array
    codes: np.ndarray | None
    converted: Converted
    blanked: Collection[str] = ()  # the words for missing that occur

    @classmethod
    def of(cls, texts: pa.Array, missing: frozenset[str], exact: np.ndarray | None, as_text: bool) -> "Cells":
        if exact is not None and exact.any() and not as_text:
            texts = _without(pc.utf8_trim_whitespace(texts), {"", *missing})
            numbers = pc.if_else(pa.array(exact), texts, None).cast(pa.float64())
            return cls(texts, None, Converted(numbers.to_numpy(zero_copy_only=False)))
        if not as_text and _starts_with_number(texts):
            known = _numbers_without(texts, missing)
            if converted := _plain_numbers(known) or _iso_dates(known):
                return cls(known, None, converted)
        codes = None
        if len(texts[:500].unique()) < 500:  # encoding identifiers would save nothing
            encoded = texts.dictionary_encode(null_encoding="encode")
            texts, codes = encoded.dictionary, encoded.indices.to_numpy()
        stripped = pc.utf8_trim_whitespace(texts)
        texts = _without(stripped, {"", *missing})
        converted = None if as_text else _plain_numbers(_without(texts, NO_VALUE_WORDS)) or _iso_dates(texts)
        blanked = stripped.filter(texts.is_null()).unique().to_pylist()
        return cls(texts, codes, converted or _nothing(texts), blanked)

    @classmethod
    def carried(cls, texts: pa.Array) -> "Cells":
        """Mostly identifiers, which do not recur, and of which NA is one like any other."""
        return cls(_without(pc.utf8_trim_whitespace(texts), [""]), None, _nothing(texts))

    @cached_property
    def unconverted(self) -> np.ndarray:
        """The positions of the texts that Arrow has left."""
        lacking = np.isnan(self.converted.values)
        if np.count_nonzero(lacking) == self.texts.null_count:
            return np.empty(0, int)
        return np.flatnonzero(lacking & np.asarray(self.texts.is_valid()))

    def shed(self) -> "Cells | Converted":
        """Only the values, if they say it all, which takes a third of the memory."""
        if len(self.unconverted) or self.texts.null_count == len(self.texts):
            return self
        return self.converted._replace(values=self.by_row(self.converted.values))

    def as_written(self, column: ColumnType) -> pa.Array | None:
        """The rows' texts, if any program reads them as the numbers that they are."""
        is_plain = column.kind == "numeric" and self.converted.mark != "comma"
        if not (is_plain and self.converted.fits(column)) or len(self.unconverted):
            return None
        return self.texts if self.codes is None else self.texts.take(self.codes)

    def values(self, column: ColumnType) -> np.ndarray:
        """The rows' numbers or dates."""
        cells = self if self.converted.fits(column) else replace(self, converted=_nothing(self.texts))
        values, left = cells.converted.values, cells.unconverted
        if len(left):
            values = values.copy()
            values[left] = [_value(text, column) for text in self.texts.take(left).to_pylist()]
        return self.by_row(values)

    def by_row(self, values: np.ndarray) -> np.ndarray:
        return values if self.codes is None else values.take(self.codes)


def encode_labels(texts: pa.Array) -> tuple[tuple[str, ...], np.ndarray]:
    """The labels in order of appearance, and the code of each text, or NaN."""
    encoded = texts.dictionary_encode()
    labels = tuple(encoded.dictionary.to_numpy(zero_copy_only=False))
    return labels, encoded.indices.to_numpy(zero_copy_only=False).astype(np.float64)


def text_bytes(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of all the texts, and where each text starts in them, with their end last."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def _nothing(texts: pa.Array) -> Converted:
    return Converted(np.full(len(texts), np.nan))


def _without(texts: pa.Array, words: Collection[str]) -> pa.Array:
    is_word = pc.is_in(texts, pa.array(list(words), pa.string()))
    return pc.if_else(is_word, None, texts) if is_word.true_count else texts


def _numbers_without(texts: pa.Array, words: Collection[str]) -> pa.Array:
    """As `_without`, but quicker where most texts are numbers, which end in a digit."""
    if any(word[-1:].isdigit() for word in words):
        return _without(texts, words)
    data, starts = text_bytes(texts)
    others = np.flatnonzero(data.take(starts[1:] - 1, mode="clip") - np.uint8(ord("0")) > 9)
    if not len(others):
        return texts
    is_known = np.array(texts.is_valid())
    is_known[others] = _without(texts.take(others), words).is_valid()
    return texts_of(data, starts, pa.array(is_known))


def texts_of(data: np.ndarray | bytes, starts: np.ndarray, is_known: pa.BooleanArray) -> pa.Array:
    return pa.StringArray.from_buffers(
        len(is_known), *map(pa.py_buffer, (starts, data)), is_known.buffers()[1]
    )


def _starts_with_number(texts: pa.Array) -> bool:
    return any(text and text[-1].isdigit() and not text[0].isalpha() for text in texts[:8].to_pylist())


def _plain_numbers(texts: pa.Array) -> Converted | None:
    """None unless every text is a finite number with no thousands separator, and all have one mark."""
    data, starts = text_bytes(texts)
    written = data.tobytes()
    marks = [mark for mark, character in MARKS.items() if character.encode() in written]
    if marks == ["comma"]:
        texts = texts_of(written.replace(b",", b"."), starts, texts.is_valid())
    if (numbers := _cast(texts, pa.float64())) is None:
        return None
    values = numbers.to_numpy(zero_copy_only=False)
    is_finite = np.count_nonzero(np.isfinite(values)) + texts.null_count == len(texts)
    return Converted(values, "numeric", marks[0] if marks else "") if is_finite else None


def _iso_dates(texts: pa.Array) -> Converted | None:
    if pc.all(pc.match_substring_regex(texts[:50], _ISO_DATE), min_count=0).as_py():
        for zone in (None, "UTC"):
            if (instants := _cast(texts, pa.timestamp("us", zone))) is not None:
                milliseconds = instants.cast(pa.int64()).fill_null(0).to_numpy() // 1000
                if (
                    milliseconds.min(initial=0) >= _YEAR_ONE
                ):  # Arrow has a year 0000, which stands for no date
                    return Converted(np.where(texts.is_valid(), milliseconds, np.nan), "date")
    return None


def _cast(texts: pa.Array, to: pa.DataType) -> pa.Array | None:
    try:
        texts[:50].cast(to)  # a cast that fails words an error for every text
        return texts.cast(to)
    except pa.ArrowInvalid:
        return None


def _value(text: str, column: ColumnType) -> float:
    if column.kind == "date":
        return read_date(text).get(column.spelling, np.nan)
    number = read_number(text.removesuffix(column.suffix).rstrip())
    return number.readings[column.spelling] if number else np.nan
