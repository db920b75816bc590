"""Tables of finished text, for a terminal, Markdown or LaTeX, and the numbers that go in them."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tabulate import tabulate

NO_FIGURE = "-"

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$",
    "|": "$|$", "±": r"$\pm$", "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip


@dataclass(frozen=True)
class TextTable:
    """Columns align to the right, but for those in `left`."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    left: Sequence[int] = (0,)

    def text(self) -> str:
        title = [f"=== {self.title} ===", ""] if self.title else []
        notes = ["", *(textwrap.fill(note, 100) for note in self.notes)] if self.notes else []
        return "\n".join([*title, align_columns([self.header, *self.rows], self.left), *notes])

    def markdown(self, heading: str = "##") -> str:
        body = self._escaped(_for_markdown, "pipe")
        notes = [textwrap.fill(_for_markdown(" ".join(self.notes)), 110)] if self.notes else []
        return "\n\n".join([f"{heading} {_for_markdown(self.title)}", body, *notes])

    def latex(self) -> str:
        """A table environment that needs no package."""
        caption = _for_latex(" ".join([f"{self.title}.", *self.notes]))
        body = self._escaped(_for_latex, "latex_raw")
        return "\n".join([r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", body, r"\end{table}"])

    def _escaped(self, escape: Callable[[str], str], style: str) -> str:
        header, *rows = ([escape(cell) for cell in row] for row in (self.header, *self.rows))
        return _laid_out(rows, self.left, style, header)


def align_columns(lines: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> str:
    """Columns align to the right, but for those in `left`."""
    text = _laid_out([list(map(_one_line, line)) for line in lines], left, "plain")
    return "\n".join(line.rstrip() for line in text.split("\n"))


def _laid_out(rows: list[list[str]], left: Sequence[int], style: str, header: Sequence[str] = ()) -> str:
    sides = ["left" if j in left else "right" for j in range(len(header or rows[0]))]
    return tabulate(rows, header, style, colalign=sides, disable_numparse=True, preserve_whitespace=True)


def number_format(values: Iterable[float], decimals: int = 2) -> Callable[[float], str]:
    """One format for figures that are read together: `decimals`, or more if they are small."""
    sizes = [abs(value) for value in values if math.isfinite(value) and value != 0] or [1]
    smallest = max(min(sizes), max(sizes) / 100)
    decimals = max(decimals, decimals - math.floor(math.log10(smallest)))
    pattern = ".3e" if decimals > 7 or max(sizes) >= 1e9 else f".{decimals}f"
    return lambda value: figure(value, pattern)


def figure(value: float, pattern: str) -> str:
    return NO_FIGURE if math.isnan(value) else format(value, pattern)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def _one_line(text: str) -> str:
    return re.sub(r"[\x00-\x1f\x7f]", " ", text)


def _for_markdown(text: str) -> str:
    return re.sub(r"[\\`*_|\[\]&]|<(?! )", r"\\\g<0>", _one_line(text))


def _for_latex(text: str) -> str:
    return "".join(_LATEX.get(character, character) for character in _one_line(text))
