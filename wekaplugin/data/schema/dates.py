"""Dates in the patterns of Java's SimpleDateFormat, which ARFF uses. A date without a zone is in UTC."""

import re
from datetime import date

JAVA_ISO = "yyyy-MM-dd'T'HH:mm:ss"

_MONTH_NAMES = "january february march april may june july august september october november december"
MONTHS = {name[:end]: number for number, name in enumerate(_MONTH_NAMES.split(), 1) for end in (3, None)}
_ZONE_HOURS = {"z": 0, "utc": 0, "gmt": 0, "cet": 1, "cest": 2, "est": -5, "edt": -4, "pst": -8, "pdt": -7}
_ZONE = r"(?:GMT|UTC)?[+-]\d\d?(?::?\d\d)?|[a-z]{1,4}"
_WORDS = {"E": "[a-z]+", "a": "[ap]m", "z": _ZONE, "Z": _ZONE, "X": _ZONE}
_NUMBERS = "yMLdDHkKhmsS"
_PIECE = re.compile(r"([a-zA-Z])\1*|'(?:[^']|'')*+'|.", re.DOTALL)
_EPOCH = date(1970, 1, 1).toordinal()


class DatePattern:
    """Raises ValueError if `pattern` has a field that cannot be read."""

    def __init__(self, pattern: str) -> None:
        pieces = [match[0] for match in _PIECE.finditer(pattern)]
        if "'" in pieces or len(pieces) > 100:
            raise ValueError("the date format is not valid")
        self._fields = [piece for piece in pieces if _is_field(piece)]
        expressions = map(_expression, pieces, [*pieces[1:], " "])
        self._expression = re.compile("".join(expressions), re.ASCII | re.IGNORECASE)

    def parse(self, text: str) -> float | None:
        """Milliseconds since 1970, or None if `text` is not a date in this pattern."""
        if not (match := self._expression.fullmatch(text.strip())):
            return None
        try:
            return _instant(dict(zip(self._fields, match.groups(), strict=True)))
        except (KeyError, ValueError, OverflowError):
            return None


def milliseconds(day: date, hour: int = 0, minute: int = 0, second: int = 0, zone: str | None = None) -> int:
    """Since 1970. ValueError or KeyError if there is no such time or zone."""
    if not (0 <= hour < 24 and minute < 60 and second < 60):
        raise ValueError("no such time")
    minutes = ((day.toordinal() - _EPOCH) * 24 + hour) * 60 + minute - _zone_minutes(zone or "z")
    return (minutes * 60 + second) * 1000


def full_year(digits: str) -> int:
    """Java puts a two-digit year within 80 years before today. A fixed window keeps results repeatable."""
    year = int(digits)
    return year + (2000 if year < 46 else 1900) if len(digits) == 2 else year


def _is_field(piece: str) -> bool:
    return piece.isascii() and piece.isalpha()


def _is_number(piece: str) -> bool:
    return piece[0] in _NUMBERS and not (piece[0] in "ML" and len(piece) > 2)


def _expression(piece: str, following: str) -> str:
    if not _is_field(piece):
        literal = piece[1:-1].replace("''", "'") or "'" if piece[0] == "'" else piece
        return re.escape(literal)
    if _is_number(piece):  # the count of letters matters only where two numbers touch
        return rf" *+(\d{{{len(piece)}}})" if _is_number(following) else r" *+(\d++)"
    if piece[0] in "ML":
        return f"({'|'.join(MONTHS)})"
    if piece[0] not in _WORDS:
        raise ValueError(f"the date format has the letter {piece[0]!r}, which is not supported")
    return f"((?>{_WORDS[piece[0]]}))"


def _instant(texts: dict[str, str]) -> float:
    numbers = {"y": 1970, "M": 1, "d": 1, "m": 0, "s": 0, "S": 0}
    words = {}
    for field, text in texts.items():
        letter = {"L": "M", "Z": "z", "X": "z"}.get(field[0], field[0])
        if letter in _WORDS:
            words[letter] = text.lower()
        elif letter == "y" and len(field) <= 2:
            numbers[letter] = full_year(text)
        else:
            numbers[letter] = int(text) if text.isdigit() else MONTHS[text.lower()]
    day = date(numbers["y"], numbers["M"], numbers["d"])
    if "D" in numbers:
        day = date.fromordinal(date(numbers["y"], 1, 1).toordinal() + numbers["D"] - 1)
    if day.year != numbers["y"] or numbers["S"] > 999:
        raise ValueError("no such time")
    hour = _hour(numbers, afternoon=words.get("a") == "pm")
    return float(milliseconds(day, hour, numbers["m"], numbers["s"], words.get("z")) + numbers["S"])


def _hour(numbers: dict[str, int], afternoon: bool) -> int:
    for letter, first, count in (("H", 0, 24), ("k", 1, 24), ("K", 0, 12), ("h", 1, 12)):
        if letter in numbers:
            if not first <= numbers[letter] < first + count:
                raise ValueError("no such hour")
            return numbers[letter] % count + 12 * (afternoon and count == 12)
    return 12 * afternoon


def _zone_minutes(zone: str) -> int:
    if offset := re.search(r"([+-])(\d\d?):?(\d\d)?$", zone):
        hours, minutes = int(offset[2]), int(offset[3] or 0)
        if hours > 23 or minutes > 59:
            raise ValueError("no such zone")
        return int(f"{offset[1]}1") * (hours * 60 + minutes)
    return _ZONE_HOURS[zone.lower()] * 60
