"""Cells and tables as aligned text."""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.texts import iso_texts


def format_numbers(values: Sequence[float] | np.ndarray, digits: int = 3) -> list[str]:
    """With the same decimals for all: `digits` of their range, so that a large offset hides no difference."""
    numbers = np.asarray(values, dtype=np.float64)
    known = numbers[np.isfinite(numbers)]
    largest = float(np.abs(known).max(initial=0))
    scale = (float(np.ptp(known)) if len(known) else 0) or largest or 1
    decimals = digits - 1 - int(np.floor(np.log10(scale)))
    if decimals > 8 or largest >= 1e15:
        style = f"z.{min(16, max(0, decimals + int(np.floor(np.log10(largest)))))}e"
    else:
        style = f"z.{max(decimals, 0)}f"
    return ["?" if np.isnan(number) else format(number, style) for number in numbers]


def format_cells(attribute: Attribute, cells: np.ndarray, digits: int = 3) -> list[str]:
    """Labels, dates or numbers; ? is missing."""
    if attribute.is_nominal:
        return [attribute.labels[int(code)] if code >= 0 else "?" for code in cells]
    if attribute.kind == "date":
        span = np.fmax.reduce(cells) - np.fmin.reduce(cells)
        texts = (
            np.round(cells)
            .astype("datetime64[ms]")
            .astype("datetime64[D]" if span > 30 * 864e5 else "datetime64[s]")
        )
        return ["?" if np.isnat(text) else str(text) for text in texts]
    return format_numbers(cells, digits)


def telling_texts(attribute: Attribute, cells: np.ndarray, *beside: np.ndarray) -> list[str]:
    """As `format_cells`, with up to three more digits if the smallest of `cells` would have under two."""
    sizes, every = np.abs(cells[cells != 0]), np.concatenate([cells, *beside])
    ratio = (np.ptp(every) or sizes.max()) / sizes.min() if len(sizes) and (cells >= 0).all() else 1
    return format_cells(attribute, every, int(np.clip(np.ceil(np.log10(ratio)) + 2, 3, 6)))


def percent_text(share: float) -> str:
    return "<0.1%" if share < 0.001 else ">99.9%" if share > 0.999 else f"{share:.1%}"


def elided(text: str, head: int, tail: int, mark: str) -> str:
    """Its first and last so many characters. No cut falls within a number, whose rest would be another."""
    tail = len(text) - tail
    for number in re.finditer(r"-?\d[\d.,:-]*(e[-+]?\d+)?", text):
        start, end = number.span()
        is_short = end - start <= 24
        head = (end if is_short else start) if start < head < end else head
        tail = (start if is_short else end) if start < tail < end else tail
    return text if tail - head <= len(mark) else f"{text[:head]}{mark}{text[tail:]}"


def cut_texts(cuts: np.ndarray, attribute: Attribute) -> list[str]:
    """In full, since a value may lie just beside one."""
    if attribute.kind == "date":
        # A day by itself stands for all of that day.
        texts = (text.removesuffix(".000").replace("T", " ") for text in iso_texts(cuts, ""))
        return [text.removesuffix(" 23:59:59.999") for text in texts]
    return [repr(cut).removesuffix(".0") for cut in cuts.tolist()]


def interval_texts(cuts: np.ndarray, attribute: Attribute) -> list[str]:
    """Such as ``<= 0.8``, ``(0.8, 1.65]`` and ``> 1.65``."""
    ends = cut_texts(cuts, attribute)
    if not ends:
        return ["present"]
    if attribute.habits.is_flag and len(cuts) == 1 and 0 <= cuts[0] < 1:
        return ["0", "1"]
    return [f"<= {ends[0]}", *(f"({low}, {high}]" for low, high in pairwise(ends)), f"> {ends[-1]}"]


def printable(text: str) -> str:
    """Without control characters, or the halves of characters that an undecodable file name leaves."""
    return re.sub(r"[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
