"""WEKA's cost matrices, as a file and as one line. Rows are actual classes, and columns predicted ones."""

import re
from codecs import BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from wekaplugin.data.schema.spellings import java_number
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

LARGEST_COST = 1e100
MOST_BYTES = 2**24
_SPARE_WORDS = 10_000  # enough to say what is wrong with a matrix of another size

_Line = tuple[int | None, list[str]]
"""Its number in the file, and its words."""


def read_costs(path: str, classes: Sequence[str]) -> np.ndarray:
    try:
        with Path(path).open("rb") as stream:
            content = stream.read(MOST_BYTES + 1)
    except OSError as error:
        raise DataError(error.strerror or "it cannot be read", path) from None
    if len(content) > MOST_BYTES:
        raise DataError(f"it is larger than the limit for a cost matrix, {MOST_BYTES:,} bytes", path)
    encoding = "utf-16" if content.startswith((BOM_UTF16_LE, BOM_UTF16_BE)) else "utf-8-sig"
    return parse_costs(content.decode(encoding, errors="replace"), classes, path)


def parse_costs(text: str, classes: Sequence[str], source: str | None = None) -> np.ndarray:
    """The file that WEKA saves: the size, as in ``2 2``, then a line for each class. Or ``[0 1; 5 0]``."""
    text = re.sub("%.*", "", text.replace("\r\n", "\n").replace("\r", "\n"))
    most = len(classes) ** 2 + _SPARE_WORDS
    if len(text.replace(";", " ").split(maxsplit=most)) > most:
        raise DataError(f"this is far too long to be a cost matrix for {_listed(classes)}", source)
    lines: list[_Line] = [
        (at, words) for at, line in enumerate(text.split("\n"), 1) if (words := line.split())
    ]
    if not lines:
        raise DataError("the cost matrix is empty", source)
    first, size = lines[0]
    if size[0].startswith("["):
        if not lines[-1][1][-1].endswith("]"):
            raise DataError("a cost matrix that starts with [ must end with ]", source)
        rows = " ".join(word for _, words in lines for word in words).removeprefix("[").removesuffix("]")
        return _matrix([(None, row.split()) for row in rows.split(";") if row.strip()], classes, source)
    if size != [str(len(classes))] * 2:
        cause = f'a cost matrix starts with its size, "{len(classes)} {len(classes)}" for {_listed(classes)}'
        raise DataError(f"{cause}, not with {shown(' '.join(size))}", source, first)
    return _matrix(lines[1:], classes, source)


def costs_text(rows: np.ndarray | Sequence[Sequence[float]]) -> str:
    """As one line, with every digit."""
    return f"[{'; '.join(' '.join(map(str, np.ravel(row))) for row in rows)}]"


def _matrix(lines: list[_Line], classes: Sequence[str], source: str | None) -> np.ndarray:
    if len(lines) != len(classes):
        raise DataError(
            f"the cost matrix needs a row for each of {_listed(classes)}, not {len(lines)}", source
        )
    for at, words in lines:
        if len(words) != len(classes):
            cause = f"a row of the cost matrix needs a cost for each of {_listed(classes)}, not {len(words)}"
            raise DataError(cause, source, at)
    return np.array([[_cost(word, source, at) for word in words] for at, words in lines])


def _cost(word: str, source: str | None, line: int | None) -> float:
    cost = java_number(word)
    if cost is None or not abs(cost) <= LARGEST_COST:
        cause = f"a cost must be a number from {-LARGEST_COST:g} to {LARGEST_COST:g}, not {shown(word)}"
        raise DataError(cause, source, line)
    return cost


def _listed(classes: Sequence[str]) -> str:
    return f"the {len(classes)} classes ({', '.join(classes[:8])}{', ...' * (len(classes) > 8)})"
