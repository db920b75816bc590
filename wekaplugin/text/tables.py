"""Tables of finished text, for a terminal, Markdown or LaTeX, and the numbers that go in them."""

import math
import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

NO_FIGURE = "-"

_LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    "\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": "$<$", ">": "$>$",
    "|": "$|$", "±": r"$\pm$", "[": "{[}", "]": "{]}", "*": "{*}",
}  # fmt: skip


@dataclass(frozen=True)
class Table:
    """Columns align to the right, but for those in `left`."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    notes: Sequence[str] = ()
    left: Sequence[int] = (0,)

    def text(self) -> str:
        title = [f"=== {self.title} ===", ""] if self.title else []
        lines = ["  ".join(cells).rstrip() for cells in self._padded(_one_line)]
        notes = ["", *(textwrap.fill(note, 100) for note in self.notes)] if self.notes else []
        return "\n".join([*title, *lines, *notes])

    def markdown(self, heading: str = "##") -> str:
        header, *rows = self._padded(_for_markdown)
        dashes = ["-" * max(1, len(name) - 1) for name in header]
        rule = [f":{line}" if j in self.left else f"{line}:" for j, line in enumerate(dashes)]
        body = "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *rows))
        notes = [textwrap.fill(_for_markdown(" ".join(self.notes)), 110)] if self.notes else []
        return "\n\n".join([f"{heading} {_for_markdown(self.title)}", body, *notes])

    def latex(self) -> str:
        """A table environment that needs no package."""
        header, *rows = (" & ".join(cells) + r" \\" for cells in self._padded(_for_latex))
        columns = "".join("l" if j in self.left else "r" for j in range(len(self.header)))
        caption = _for_latex(" ".join([f"{self.title}.", *self.notes]))
        opening = [
            r"\begin{table}",
            r"\centering",
            rf"\caption{{{caption}}}",
            rf"\begin{{tabular}}{{{columns}}}",
        ]
        return "\n".join(
            [*opening, r"\hline", header, r"\hline", *rows, r"\hline", r"\end{tabular}", r"\end{table}"]
        )

    def _padded(self, escape: Callable[[str], str]) -> list[list[str]]:
        rows = [[escape(cell) for cell in row] for row in (self.header, *self.rows)]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        pads = [str.ljust if j in self.left else str.rjust for j in range(len(widths))]
        return [
            [pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)] for row in rows
        ]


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
