"""Numbers and dates as people and spreadsheets spell them. A text may have several readings."""

import math
import re
import unicodedata
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from wekaplugin.data.schema.dates import MONTHS, full_year, milliseconds

MISSING_WORDS = frozenset(
    ["?", "NA", "N/A", "n/a", "N/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "\\N"]
)
NO_VALUE_WORDS = frozenset(
    ["-", "--", "\u2013", "\u2014", ".", "na", "n/a", "n.a.", "nan", "-nan", "nat", "none", "null", "missing"]
)
"""These, in any case, are missing values among numbers or dates, but labels among labels."""

AVERAGE_LABEL = re.compile(r"(?i:mean|average|median|mittelwert|moyenne):?")
DATE_ORDERS = ("dmy", "mdy", "ymd")

_CURRENCY = "[$\u00a3\u00a5\u20ac\u20b9]|USD|EUR|GBP|CHF"
_PLAIN_NUMBER = re.compile(r"-?[0-9]++(?:[.,][0-9]++)?")
_NUMBER = re.compile(
    rf"(?P<open>\()?(?P<sign>[-+\u2212\u2013])?(?:(?P<before>{_CURRENCY})\s*+(?P<inner_sign>-)?)?"
    r"(?P<digits>[.,]?[0-9](?:[.,'\u2019 ]?[0-9])*+[.,]?)(?P<exponent>[eE][-+]?[0-9]++)?"
    rf"\s?(?P<after>%|{_CURRENCY})?(?(open)\))"
)
# Excel's accounting format puts the currency before the bracket of a loss, and writes zero as a dash.
_ACCOUNTED_LOSS = re.compile(rf"({_CURRENCY})\s*+\((.+)\)")
_ACCOUNTED_ZERO = re.compile(rf"({_CURRENCY})\s*+-|-\s*+({_CURRENCY})")
_GROUPED = r"[1-9]\d{0,2}(?P<group>[%s'\u2019 ])(?:\d{3}(?P=group))*\d{3}"
_INDIAN = r"[1-9]\d?(?:,\d\d)+,\d{3}"
_DIGITS = {
    "point": re.compile(rf"(?P<whole>{_GROUPED % ','}|{_INDIAN}|\d*+)(?:\.(?P<fraction>\d*+))?"),
    "comma": re.compile(rf"(?P<whole>{_GROUPED % '.'}|\d*+)(?:,(?P<fraction>\d*+))?"),
}
_INFINITY = re.compile(r"(?i)[-+]?(inf|infinity|\u221e)")
_AMOUNT = re.compile(r"(.*[0-9]) +((?:[^\W\d_]|\u00b0)[^0-9]{0,11}[23]?)")
_UNSEEN = {"\u00a0": " ", "\u2009": " ", "\u202f": " ", "\u200b": "", "\ufeff": ""}
# Normalising a pile of accents takes quadratic time. A cut before an ASCII character changes nothing.
_PIECE = re.compile(r"(?s).{1,200}[^\0-\x7f]{0,300}")

_JAVA_DECIMAL = re.compile(
    r"([+-]?(?:\d++\.?\d*+|\.\d++)(?:[eE][+-]?\d++)?)[dDfF]?|[+-]?(?:NaN|Infinity)", re.ASCII
)
_JAVA_HEX = re.compile(r"([+-]?0x(?:[\da-f]++\.?[\da-f]*+|\.[\da-f]++)p[+-]?\d++)[df]?", re.ASCII | re.I)
_WHITE_SPACE = "".join(map(chr, range(33)))

_TIME = re.compile(r"(-)?([0-9]{1,9}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?(?: ?([apAP])[mM])?")

_MONTH_NUMBERS = {**MONTHS, "sept": 9}
_FIELD = rf"(\d{{4}}|\d\d?|{'|'.join(_MONTH_NUMBERS)})(?:st|nd|rd|th)?"
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    rf"{_FIELD}([-/]|[.,]? |\.){_FIELD}(?:[-/]|[.,]? |\.){_FIELD}"
    r"(?:(?:T|,? +| at )(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d++))?)?\s?(?:([ap])\.?m\.?)?"
    r" ?(Z|UTC|GMT|[+-]\d\d(?::?\d\d)?)?)?",
    re.IGNORECASE,
)


class Number(NamedTuple):
    """The value under each decimal mark that the text allows, and its currency or percent sign."""

    readings: dict[str, float]
    unit: str = ""


def read_number(text: str) -> Number | None:
    if not (match := _NUMBER.fullmatch(text)):
        return _read_unusual_number(text)
    is_negative = match["open"] or match["inner_sign"] or match["sign"] not in (None, "+")
    readings = {}
    for mark, expression in _DIGITS.items():
        if parts := expression.fullmatch(match["digits"]):
            whole = "".join(filter(str.isdigit, parts["whole"]))
            fraction = parts["fraction"] or "0"
            if match["after"] == "%":  # by moving the point, which gives the double nearest to 0.35
                whole, fraction = whole[:-2], whole[-2:].zfill(2) + fraction
            size = float(f"{whole}.{fraction}{match['exponent'] or ''}")
            readings[mark] = -size if is_negative else size
    return Number(readings, match["before"] or match["after"] or "") if readings else None


def _read_unusual_number(text: str) -> Number | None:
    if (loss := _ACCOUNTED_LOSS.fullmatch(text)) and "(" not in loss[2]:
        return read_number(f"({loss[1]}{loss[2]})")
    if zero := _ACCOUNTED_ZERO.fullmatch(text):
        return Number(dict.fromkeys(_DIGITS, 0.0), zero[1] or zero[2])
    return Number(dict.fromkeys(_DIGITS, float("inf"))) if _INFINITY.fullmatch(text) else None


def read_time(text: str) -> float | None:
    """The seconds of a duration such as 26:30:00, or of a time of day."""
    if not (match := _TIME.fullmatch(text)):
        return None
    sign, hours, minutes, seconds, half = match.groups()
    whole_hours = int(hours) % 12 + 12 * (half in "pP") if half else int(hours)
    return (-1 if sign else 1) * (3600 * whole_hours + 60 * int(minutes) + float(seconds or 0))


def java_number(text: str) -> float | None:
    """What ``Double.valueOf`` makes of `text`. Python's `float` differs: it takes 1_0, but not 1d."""
    text = text.strip(_WHITE_SPACE)
    if match := _JAVA_DECIMAL.fullmatch(text):
        return float(match[1] or text)
    if match := _JAVA_HEX.fullmatch(text):
        try:
            return float.fromhex(match[1])
        except OverflowError:
            return math.inf
    return None


def split_amount(text: str) -> tuple[str, str] | None:
    """The number and the unit of a text such as 12.5 km."""
    match = _AMOUNT.fullmatch(text) if len(text) < 50 else None
    return (match[1], match[2]) if match and read_number(match[1]) else None


def has_date_shape(text: str) -> bool:
    """Whether `text` is laid out as a date, whatever its digits."""
    match = _DATE.fullmatch(text)
    return match is not None and (len(match[4]) > 1 or len(match[1]) == 4)


@lru_cache(2**14)
def read_date(text: str) -> dict[str, float]:
    """Milliseconds since 1970, under each order of day, month and year that makes `text` a date."""
    if not (match := _DATE.fullmatch(text)):
        return {}
    first, _, second, third, hour, minute, seconds, fraction, half, zone = match.groups()
    if half and not 1 <= int(hour) <= 12:
        return {}
    hours = int(hour) % 12 + 12 * (half in "pP") if half else int(hour or 0)
    fields = {"dmy": (third, second, first), "mdy": (third, first, second), "ymd": (first, second, third)}
    readings = {}
    for order, (year, month, day) in fields.items():
        if len(year) > 1 and len(day) < 3 and (len(month) < 3 or month.isalpha()):
            try:
                when = date(full_year(year), _MONTH_NUMBERS.get(month.lower()) or int(month), int(day))
                instant = milliseconds(when, hours, int(minute or 0), int(seconds or 0), zone)
            except ValueError:
                continue
            readings[order] = float(instant + int(f"{fraction or ''}000"[:3]))
    if len(readings) == 1 and (len(first) == 4 or not (first + second).isdigit()):
        return dict.fromkeys(DATE_ORDERS, *readings.values())  # it spells out its own order
    return readings


def is_value(text: str) -> bool:
    """Whether `text` is a number or a date, and so unlikely to be a column's name."""
    text = text.strip()
    return bool(_PLAIN_NUMBER.fullmatch(text) or read_number(text)) or has_date_shape(text)


def as_typed(text: str) -> str:
    """`text` without the differences that nobody can see, which would split one label into two."""
    if text.isascii():
        return text
    for character, plain in _UNSEEN.items():
        text = text.replace(character, plain)
    return "".join(unicodedata.normalize("NFC", piece) for piece in _PIECE.findall(text))
