"""A compiled pass over ARFF rows, for large files.

It converts plain numbers and labels. Any other cell it marks as deferred, and at a malformed line it gives
up, so it decides nothing that `arff_rows` would decide otherwise. pandas and numpy cannot stand in: their
parsers have no sparse rows, weights or mixed quotes, and are either inexact or little faster than `float`.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.data.dataset import Attribute

_NUMERIC, _NOMINAL, _OTHER = range(3)
_NEWLINE, _SPACE, _COMMA, _PERCENT, _OPEN, _CLOSE, _QUOTE, _DOUBLE_QUOTE, _BACKSLASH = b"\n ,%{}'\"\\"
_QUESTION, _PLUS, _MINUS, _POINT, _ZERO, _NINE, _SMALL_E, _CAPITAL_E = b"?+-.09eE"
_ENDS_WORD = np.array([byte <= _SPACE or byte in b",%{}'\"" for byte in range(256)])

_EXACT_POWERS = np.array([float(10**power) for power in range(23)])
_WIDEST_POWER = 280  # results stay clear of overflow and of subnormal numbers


def _leading_bits(power: int) -> tuple[int, int]:
    """The 64-bit m, rounded down, and the e for which 10^power is about m 2^e."""
    scaled = (10**power << 1024) if power >= 0 else (1 << 1024) // 10**-power
    excess = scaled.bit_length() - 64
    return scaled >> excess, excess - 1024


_POWERS = [_leading_bits(power) for power in range(-_WIDEST_POWER, _WIDEST_POWER + 1)]
_POWER_BITS = np.array([bits for bits, _ in _POWERS], dtype=np.uint64)
_POWER_SCALES = np.array([scale for _, scale in _POWERS], dtype=np.int64)


class Scanned(NamedTuple):
    """Rows in CSR form. A row of `deferred` holds a position in `cells`, and its token's start and end."""

    cells: np.ndarray
    columns: np.ndarray
    ends: np.ndarray
    weights: np.ndarray
    deferred: np.ndarray
    is_sparse: bool


class Scanner:
    def __init__(self, attributes: Sequence[Attribute]) -> None:
        spans: dict[tuple[str, ...], tuple[int, int]] = {(): (0, 0)}
        entries: list[tuple[bytes, int]] = []
        for attribute in attributes:
            if attribute.labels not in spans:
                spans[attribute.labels] = (len(entries), len(entries) + len(attribute.labels))
                entries += sorted((label.encode(), code) for code, label in enumerate(attribute.labels))
        kinds = {"numeric": _NUMERIC, "nominal": _NOMINAL}
        self._columns = np.array([(kinds.get(a.kind, _OTHER), *spans[a.labels]) for a in attributes])
        self._label_bytes = np.frombuffer(b"".join(label for label, _ in entries), np.uint8)
        self._label_starts = np.cumsum([0, *(len(label) for label, _ in entries)])
        self._label_codes = np.array([code for _, code in entries], dtype=np.float64)

    def scan(self, data: bytes) -> Scanned | None:
        """The rows of whole lines, or None if some line needs a closer look."""
        room, lines = len(data) // 2 + 1, data.count(b"\n")
        cells, columns, deferred = np.empty(room), np.empty(room, np.int32), np.empty((room, 3), np.int32)
        ends, weights = np.zeros(lines + 1, np.int32), np.ones(lines)
        rows, deferrals, is_sparse = _scan(
            np.frombuffer(data, np.uint8), self._columns, self._label_bytes, self._label_starts,
            self._label_codes, cells, columns, ends, weights, deferred,
        )  # fmt: skip
        if rows < 0:
            return None
        size = ends[rows]
        return Scanned(
            cells[:size], columns[:size], ends[: rows + 1], weights[:rows], deferred[:deferrals], is_sparse
        )


@kernel
def _scan(
    text: np.ndarray,
    header: np.ndarray,
    label_bytes: np.ndarray,
    label_starts: np.ndarray,
    label_codes: np.ndarray,
    cells: np.ndarray,
    columns: np.ndarray,
    ends: np.ndarray,
    weights: np.ndarray,
    deferred: np.ndarray,
) -> tuple[int, int, bool]:
    """Fill the last five arrays. `text` ends with a line feed, at which every inner loop stops."""
    failure = (-1, 0, False)
    at = rows = count = deferrals = 0
    has_sparse_rows = False
    while at < len(text):
        at = _next_token(text, at)
        if text[at] == _NEWLINE:
            at += 1
            continue
        is_sparse = text[at] == _OPEN
        has_sparse_rows |= is_sparse
        at = _next_token(text, at + is_sparse)
        column = -1
        while (text[at] != _CLOSE) if is_sparse else (column + 1 < len(header)):
            previous, column = column, column + 1
            if is_sparse:
                start, column = at, 0
                while _ZERO <= text[at] <= _NINE and at - start < 9:
                    column = 10 * column + (text[at] - _ZERO)
                    at += 1
                if at == start or not _ENDS_WORD[text[at]] or not previous < column < len(header):
                    return failure
                at = _next_token(text, at)
            end, has_escape = _token_end(text, at)
            if end == at or count == len(cells):
                return failure
            quote = int(_ENDS_WORD[text[at]])
            value = np.nan
            if end - at > 1 or text[at] != _QUESTION:
                if header[column, 0] == _NUMERIC:
                    value = _number(text, at + quote, end - quote)
                elif header[column, 0] == _NOMINAL and not has_escape:
                    low, high = header[column, 1], header[column, 2]
                    found = _find_label(text, at + quote, end - quote, label_bytes, label_starts, low, high)
                    value = label_codes[found] if found >= 0 else np.nan
                if np.isnan(value):
                    deferred[deferrals, 0], deferred[deferrals, 1], deferred[deferrals, 2] = count, at, end
                    deferrals += 1
            cells[count], columns[count] = value, column
            count += 1
            at = _next_token(text, end)
        at = _next_token(text, at + is_sparse)
        if text[at] == _OPEN:
            start = _next_token(text, at + 1)
            end, _ = _token_end(text, start)
            weights[rows] = _number(text, start, end)
            at = _next_token(text, end)
            if text[at] != _CLOSE or not weights[rows] >= 0:
                return failure
            at = _next_token(text, at + 1)
        if text[at] != _NEWLINE:
            return failure
        rows += 1
        ends[rows] = count
    return rows, deferrals, has_sparse_rows


@kernel
def _next_token(text: np.ndarray, at: int) -> int:
    """Where the next token starts, or else the line ends."""
    while text[at] == _COMMA or (text[at] <= _SPACE and text[at] != _NEWLINE):
        at += 1
    if text[at] == _PERCENT:
        while text[at] != _NEWLINE:
            at += 1
    return at


@kernel
def _token_end(text: np.ndarray, start: int) -> tuple[int, bool]:
    """The end of a word or quoted text (`start` if there is none), and whether it holds an escape."""
    at, has_escape = start, False
    if text[start] != _QUOTE and text[start] != _DOUBLE_QUOTE:
        while not _ENDS_WORD[text[at]]:
            at += 1
        return at, False
    at += 1
    while text[at] != text[start]:
        if text[at] == _BACKSLASH:
            has_escape = True
            at += 1
        if text[at] == _NEWLINE:
            return start, False
        at += 1
    return at + 1, has_escape


@kernel
def _find_label(
    text: np.ndarray, start: int, end: int, labels: np.ndarray, starts: np.ndarray, low: int, high: int
) -> int:
    """Binary search among the sorted labels from `low` to `high`; -1 if the text is none of them."""
    while low < high:
        middle = (low + high) >> 1
        first, length = starts[middle], starts[middle + 1] - starts[middle]
        order = end - start - length
        for offset in range(min(end - start, length)):
            if text[start + offset] != labels[first + offset]:
                order = 1 if text[start + offset] > labels[first + offset] else -1
                break
        if order == 0:
            return middle
        low, high = (middle + 1, high) if order > 0 else (low, middle)
    return -1


@kernel
def _number(text: np.ndarray, at: int, end: int) -> float:
    """The double nearest to a plain decimal number, or NaN if it is none or the rounding is close."""
    sign = -1.0 if text[at] == _MINUS else 1.0
    at += text[at] == _MINUS or text[at] == _PLUS
    mantissa, digits, point = np.uint64(0), 0, -1
    while at < end:
        if _ZERO <= text[at] <= _NINE:
            if mantissa >= np.uint64(10**18):
                return np.nan
            mantissa = mantissa * np.uint64(10) + np.uint64(text[at] - _ZERO)
            digits += 1
        elif text[at] == _POINT and point < 0:
            point = digits
        else:
            break
        at += 1
    power = point - digits if point >= 0 else 0
    if at + 1 < end and (text[at] == _SMALL_E or text[at] == _CAPITAL_E):
        direction = -1 if text[at + 1] == _MINUS else 1
        at += 1 + (at + 2 < end and (text[at + 1] == _MINUS or text[at + 1] == _PLUS))
        exponent = 0
        while at < end and _ZERO <= text[at] <= _NINE and exponent < 1000:
            exponent = 10 * exponent + (text[at] - _ZERO)
            at += 1
        power += direction * exponent
    if at < end or digits == 0 or abs(power) > _WIDEST_POWER:
        return np.nan
    if mantissa <= np.uint64(2**53) and abs(power) < len(_EXACT_POWERS):  # Clinger: one exact operation
        size = float(mantissa)
        return sign * (size * _EXACT_POWERS[power] if power >= 0 else size / _EXACT_POWERS[-power])
    return sign * (_scaled(mantissa, power) if mantissa else 0.0)


@kernel
def _scaled(mantissa: np.uint64, power: int) -> float:
    """mantissa x 10^power by Eisel and Lemire's method: the top 64 bits of a product decide the rounding."""
    one, half = np.uint64(1), np.uint64(32)
    scale = _POWER_SCALES[power + _WIDEST_POWER] + 64
    for shift in (32, 16, 8, 4, 2, 1):
        if not mantissa >> np.uint64(64 - shift):
            mantissa <<= np.uint64(shift)
            scale -= shift
    bits, low = _POWER_BITS[power + _WIDEST_POWER], (one << half) - one
    middle = (mantissa >> half) * (bits & low) + (((mantissa & low) * (bits & low)) >> half)
    carried = (mantissa & low) * (bits >> half) + (middle & low)
    top = (mantissa >> half) * (bits >> half) + (middle >> half) + (carried >> half)
    spare = 11 if top >> np.uint64(63) else 10
    rest, tie = top & ((one << np.uint64(spare)) - one), one << np.uint64(spare - 1)
    if rest == tie or rest == tie - one:  # the true product lies in [top, top + 2)
        return np.nan
    return math.ldexp(float((top >> np.uint64(spare)) + np.uint64(rest > tie)), int(scale + spare))
