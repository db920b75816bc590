"""The look that all plots share, and users' names and values made fit for an axis."""

import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd
from matplotlib import dates, ticker
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from wekaplugin.data.dataset import Attribute
from wekaplugin.text.cells import elided, printable

INK, MUTED, FAINT, RULE = "#1f2933", "#5f6b7a", "#a9b2bd", "#e6e9ed"
BLUE, ORANGE = "#2a6fb0", "#d9661f"
COLOURS = (BLUE, ORANGE, "#2f9470", "#8a5fb8", "#b8901a", "#c2477f", "#3aa2bd", "#7d5a44")
FONT_SIZE = 9
DAY = 864e5
OTHERS = "all others"

_NARROW = 4  # inches
_CALENDAR = (-7e5 * DAY, 2.7e6 * DAY)  # matplotlib's dates end at the years 1 and 9999; margins must fit too


def dress(axes: Axes) -> Axes:
    axes.spines[["top", "right"]].set_visible(False)
    axes.spines[["left", "bottom"]].set_color(FAINT)
    axes.tick_params(which="both", color=FAINT, labelcolor=MUTED, labelsize=FONT_SIZE - 0.5, length=3)
    axes.set_axisbelow(True)
    for axis in (axes.xaxis, axes.yaxis):
        axis.label.set(color=INK, fontsize=FONT_SIZE)
        axis.get_offset_text().set(color=MUTED, fontsize=FONT_SIZE - 1)
        axis.set_major_locator(ticker.MaxNLocator(5, steps=[1, 2, 5, 10]))
    axes.ticklabel_format(scilimits=(-4, 6))
    return axes


def label(text: object, most: int = 34, lines: int = 1) -> str:
    """A user's text for matplotlib, which would read $x$ as mathematics. `most` is a line's width."""
    rest = printable(str(text))
    found: list[str] = []
    while len(found) < lines - 1 and _width(rest) > most:
        head = _leading(rest, most)
        head = head[: head.rfind(" ") + 1] if " " in head[len(head) // 4 :] else head
        if head[-1] != " " and rest[len(head)] in "0123456789.":  # a number stays on one line
            head = head.rstrip("0123456789.-") or head
        found.append(head.rstrip())
        rest = rest[len(head) :]
    if _width(rest) > most:  # long names often differ only at their ends
        rest = elided(
            rest, len(_leading(rest, most - 1 - most // 3)), len(_leading(rest[::-1], most // 3)), "…"
        )
    return "\n".join([*found, rest]).replace("$", r"\$")


def is_narrow(axes: Axes) -> bool:
    return bool(axes.figure.bbox.width / axes.figure.dpi < _NARROW)


def name_rows(axes: Axes, names: Iterable[object], most: int = 26, lines: int = 1) -> np.ndarray:
    """Write the names down the left side, and return their places."""
    names, height = list(names), axes.figure.bbox.height / axes.figure.dpi
    if is_narrow(axes):
        most, lines = min(most, 20), max(lines, min(int((height - 0.75) / max(len(names), 1) / 0.16), 3))
    texts = [label(name, most, lines) for name in names]
    places = np.arange(len(texts))
    axes.set_yticks(places, texts)
    axes.set_ylim(max(len(texts), 1) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelcolor=INK)
    axes.spines["left"].set_visible(False)
    return places


def plotted(axis: Axis, attribute: Attribute, cells: np.ndarray) -> np.ndarray:
    """The cells as coordinates. A date attribute gives the axis a calendar."""
    if attribute.kind != "date":
        return cells
    if ((cells < _CALENDAR[0]) | (cells > _CALENDAR[1])).any():
        axis.set_major_locator(ticker.MaxNLocator(3))
        axis.set_major_formatter(lambda days, _: str(np.datetime64(round(days), "D")))
        return cells / DAY
    locator = dates.AutoDateLocator(minticks=2, maxticks=5)
    axis.set_major_locator(locator)
    axis.set_major_formatter(dates.ConciseDateFormatter(locator))
    return cells / DAY + dates.date2num(np.datetime64(0, "D"))


def differences(target: Attribute) -> tuple[float, str]:
    """The divisor for differences in the target, and what they are then called."""
    return (DAY, f"{target.name} (days)") if target.kind == "date" else (1.0, target.name)


def padded(values: np.ndarray | Sequence[float], margin: float = 0.06) -> tuple[float, float]:
    """Limits that hold the finite values, and never coincide."""
    known = np.asarray(values, np.float64)
    known = known[np.isfinite(known)]
    low, high = (float(known.min()), float(known.max())) if known.size else (0.0, 0.0)
    room = margin * (high - low) if high - low > 1e-12 * abs(high) else 1e-3 * abs(high) or 1.0
    return low - room, high + room


def colours_of(sizes: pd.Series) -> dict[str, str]:
    """Colours for the largest of the things that index `sizes`, in their given order."""
    largest = set(sizes.nlargest(len(COLOURS)).index)
    return dict(zip((name for name in sizes.index if name in largest), COLOURS, strict=False))


def _width(text: str) -> float:
    """In letters of ordinary breadth."""
    return sum(map(_breadth, text))


def _breadth(character: str) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 2
    return 1.5 if character in "MWmw@" else 1.15 if character.isupper() else 1


def _leading(text: str, most: int) -> str:
    return text[
        : np.searchsorted(np.cumsum([_breadth(character) for character in text[:most]]), most, "right")
    ]
