"""How well models did: scores side by side, and predicted against actual."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from wekaplugin.data.dataset import Attribute
from wekaplugin.evaluation import metrics
from wekaplugin.explain.summary import sample_rows
from wekaplugin.report.plots import style
from wekaplugin.report.plots.panel import FULL, HALF, Gallery, Panel, height_for
from wekaplugin.report.plots.style import BLUE, COLOURS, FAINT, FONT_SIZE, INK, RULE, label, name_rows
from wekaplugin.text.tables import number_format

_MOST_POINTS = 5000
_MOST_CLASSES = 12
_MARKERS = "osD^vPX*"


def comparison_panel(
    measure: str,
    scores: Mapping[str, float],
    parts: Mapping[str, Sequence[float]],
    *,
    higher_is_better: bool,
    featured: str | None = None,
    width: float = HALF,
    meaning: str | None = None,
) -> Panel:
    """A dot for each scheme's score, and behind it a mark for each of its `parts`: folds or runs."""

    def draw(axes: Axes) -> None:
        places = name_rows(axes, scores, int(width * 4.5))
        for place, (name, score) in zip(places, scores.items(), strict=True):
            own = np.asarray(parts.get(name, ()), np.float64)
            axes.plot(own, np.full(len(own), place), "|", color=FAINT, markersize=8, markeredgewidth=1.2)
            axes.plot(score, place, "o", color=BLUE if featured in (None, name) else INK, markersize=7)
        axes.grid(axis="y", color=RULE)
        axes.set_xlabel(label(meaning or measure, 26 if style.is_narrow(axes) else 48, lines=2))

    direction = f"{'higher' if higher_is_better else 'lower'} is better"
    return Panel(measure, draw, width, height_for(len(scores), 0.28), direction)


def prediction_gallery(
    target: Attribute,
    actual: np.ndarray,
    predicted: Mapping[str, np.ndarray],
    weights: np.ndarray | None = None,
) -> Gallery:
    """A panel for each scheme, all on one scale. A wild prediction is drawn at the edge, as a cross."""
    known = np.flatnonzero(~np.isnan(actual))
    rows = known[sample_rows(len(known), _MOST_POINTS)]
    reach = style.padded(actual[rows], 0.5)
    everything = np.concatenate([actual[rows], *(np.clip(each[rows], *reach) for each in predicted.values())])
    unit = style.differences(target)[0]
    errors = {name: metrics.rmse(actual, each, weights) / unit for name, each in predicted.items()}
    show = number_format(errors.values())

    def draw(name: str, axes: Axes) -> None:
        own = predicted[name][rows]
        is_wild = (own < reach[0]) | (own > reach[1])
        x = style.plotted(axes.xaxis, target, actual[rows])
        y = style.plotted(axes.yaxis, target, np.clip(own, *reach))
        limits = style.padded(style.plotted(axes.yaxis, target, everything))
        axes.plot(limits, limits, color=FAINT, linewidth=0.8)
        size, alpha = (12, 0.55) if len(rows) < 1000 else (5, 0.3)
        axes.scatter(
            x[~is_wild], y[~is_wild], size, BLUE, alpha=alpha, linewidths=0, rasterized=len(rows) > 400
        )
        if is_wild.any():
            axes.scatter(x[is_wild], y[is_wild], 25, style.ORANGE, marker="x", label="off the scale")
            axes.legend(loc="lower right", fontsize=FONT_SIZE - 1, edgecolor="none")
        axes.set(xlim=limits, ylim=limits)
        axes.set(xlabel=f"Actual {label(target.name, 24)}", ylabel=f"Predicted {label(target.name, 22)}")

    days = " days" if target.kind == "date" else ""
    return Gallery(
        [
            Panel(name, partial(draw, name), height=3, figure=f"RMSE {show(errors[name])}{days}")
            for name in errors
        ]
    )


def confusion_panel(name: str, matrix: np.ndarray, target: Attribute) -> Panel:
    """`matrix` counts actual classes by predicted ones. The shade is a cell's share of its actual class."""
    sizes = matrix.sum(axis=1)
    occurring = np.count_nonzero(sizes + matrix.sum(axis=0))
    order = np.lexsort((-matrix.sum(axis=0), -sizes))
    kept = np.sort(order[: max(1, min(occurring, _MOST_CLASSES))])
    counts, names = matrix[np.ix_(kept, kept)], [target.labels[k] for k in kept]
    shares = counts / np.where(sizes[kept] > 0, sizes[kept], 1)[:, None]

    def draw(axes: Axes) -> None:
        places = name_rows(axes, names, 18)
        edges = np.arange(len(kept) + 1) - 0.5
        shades = LinearSegmentedColormap.from_list("", ["#f6f8fa", BLUE])
        axes.pcolormesh(edges, edges, shares, cmap=shades, vmin=0, vmax=1, edgecolors="white", linewidth=1)
        for row, column in zip(*np.nonzero(counts), strict=True):
            text = f"{counts[row, column]:{',.0f' if counts[row, column] >= 1 else '.1g'}}"
            colour = "white" if shares[row, column] > 0.6 else INK
            size = FONT_SIZE - 1.5 * (len(kept) > 6)
            axes.text(column, row, text, ha="center", va="center", color=colour, fontsize=size)
        slant = {"rotation": 35, "ha": "right"} if len(kept) > 4 else {}
        axes.set_xticks(places, [label(text, 18 if slant else 44 // len(kept)) for text in names], **slant)  # type: ignore[arg-type]
        axes.tick_params(axis="x", length=0, labelcolor=INK)
        axes.spines["bottom"].set_visible(False)
        axes.set(xlabel=f"Predicted {label(target.name)}", ylabel=f"Actual {label(target.name, 22)}")

    left_out = f"the commonest {len(kept)} of {occurring:,} classes" if len(kept) < occurring else ""
    return Panel(name, draw, HALF, max(2.6, height_for(len(kept), 0.3) + 0.5), left_out)


def standings_gallery(title: str, table: pd.DataFrame, meaning: str, *, are_ratios: bool) -> Gallery:
    """A line for each data set, with a mark for each scheme. `table` has them as its index and columns."""
    legend = dict(zip(table.columns, COLOURS, strict=False))

    def draw(axes: Axes) -> None:
        places = name_rows(axes, table.index)
        nudges = (np.arange(len(legend)) - (len(legend) - 1) / 2) * 0.4 / len(legend)  # so that ties show
        for (name, colour), marker, nudge in zip(legend.items(), _MARKERS, nudges, strict=False):
            axes.plot(
                table[name],
                places + nudge,
                marker,
                color=colour,
                markersize=6,
                alpha=0.85,
                label=label(name, 30),
            )
        if are_ratios:
            axes.axvline(1, color=FAINT, linewidth=1, zorder=1)
            _ratio_axis(axes, np.r_[1, table.to_numpy().ravel()])
        axes.grid(axis="y", color=RULE)
        axes.set_xlabel(label(meaning, 26 if (is_narrow := style.is_narrow(axes)) else 80, lines=3))
        place: Any = "outside upper left" if is_narrow else "outside right upper"
        axes.figure.legend(fontsize=FONT_SIZE, frameon=False, loc=place)

    return Gallery([Panel(title, draw, FULL, height_for(len(table)) + 0.2 * len(legend))])


def _ratio_axis(axes: Axes, ratios: np.ndarray) -> None:
    """On a log scale, half and double lie equally far from 1."""
    spread = np.nanmax(ratios) / np.nanmin(ratios)
    axes.set_xscale("log")
    n = 3 if style.is_narrow(axes) else 8
    locator = (
        ticker.MaxNLocator(n, steps=[1, 2, 5, 10]) if spread < 8 else ticker.LogLocator(2, numticks=n + 1)
    )
    axes.xaxis.set(major_locator=locator, minor_locator=ticker.NullLocator(), major_formatter="{x:.4g}")
