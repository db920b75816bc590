"""Columns as people name them: by name, by index in Python, or by WEKA's ranges on the command line."""

import difflib
import re
from collections.abc import Callable, Iterable, Sequence

from wekaplugin.data.dataset import Column
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

_RANGE = re.compile(r"(first|last|[0-9]{1,9})(?:\s*-\s*(first|last|[0-9]{1,9}))?")


def parse_columns(text: str | None, names: Sequence[str], flag: str, source: str | None = None) -> list[int]:
    """Positions from 0 for a list such as ``id,3,5-last``, which counts from 1."""
    if text is None:
        return []
    position = {name: j for j, name in enumerate(names)}
    found: list[int] = []
    for part in [text] if text in position else map(str.strip, text.split(",")):
        span = _span(part, len(names))
        if part in position and span and list(span) != [position[part]] and part.isdigit():
            cause = f"{flag} {part} is both a position and the name of column {position[part] + 1}"
            raise DataError(
                f"{cause}; write {part}-{part} for the position, or that column's position", source
            )
        if part in position and not (span and part in ("first", "last")):
            found.append(position[part])
        elif span:
            found += span
        elif _RANGE.fullmatch(part):
            raise DataError(f"{flag} {part} is out of range: columns run from 1 to {len(names)}", source)
        else:
            raise DataError(f"{flag}: {_no_such_name(part, names)}", source)
    return list(dict.fromkeys(found))


def column_namer(names: Sequence[str], flag: str, source: str | None = None) -> Callable[[str], list[str]]:
    """For `Option.resolve`."""
    return lambda text: [names[j] for j in parse_columns(text, names, flag, source)]


def find_columns(columns: Column | Iterable[Column], names: Sequence[str], source: str | None) -> list[int]:
    """Positions for names, or for indices from 0 (from the end, if negative)."""
    position = {name: j for j, name in enumerate(names)}
    found = []
    for column in [columns] if isinstance(columns, str | int) else columns:
        if isinstance(column, str):
            if column not in position:
                raise DataError(_no_such_name(column, names), source)
            found.append(position[column])
        elif -len(names) <= column < len(names):
            found.append(int(column) % len(names))
        else:
            raise DataError(f"there is no attribute {column}: the data has {len(names)}", source)
    return found


def _span(text: str, count: int) -> range | None:
    if not (match := _RANGE.fullmatch(text)):
        return None
    ends = [{"first": 1, "last": count}.get(end) or int(end) for end in (match[1], match[2] or match[1])]
    return range(min(ends) - 1, max(ends)) if min(ends) >= 1 and max(ends) <= count else None


def _no_such_name(name: str, names: Sequence[str]) -> str:
    folded = {other.casefold(): other for other in names[:5000]}
    close = difflib.get_close_matches(name.casefold(), folded, n=1)
    hint = f"; did you mean {shown(folded[close[0]])}?" if close else ""
    return f"there is no attribute named {shown(name)}{hint}"
