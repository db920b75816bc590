"""A points model's own tables: curves with their bands, pairs as heat maps, and the table of totals."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import count, cycle

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.frames import label_text
from wekaplugin.report.plots import style
from wekaplugin.report.plots.effects import across
from wekaplugin.report.plots.panel import HALF, Gallery, Panel
from wekaplugin.report.plots.style import BLUE, FAINT, FONT_SIZE, INK, MUTED, ORANGE, RULE, label, name_rows

THIN = 0.1
"""A cell is marked if it has less than this part of the rows that an even spread would give it."""

_MOST_LABELS = 12
_MOST_CELLS_ACROSS = 48
_HEAT = LinearSegmentedColormap.from_list("points", [ORANGE, "white", BLUE])


def points_gallery(
    effects: pd.DataFrame, attributes: Sequence[Attribute], quantiles: pd.DataFrame | None
) -> Gallery:
    """A panel for each of `attributes`, all on one scale. The tables are those of a global explanation."""
    effects = effects[effects["attribute"].isin([attribute.name for attribute in attributes])]
    effects = effects.assign(total=effects["class"].map(label_text) if "class" in effects else "")
    colours = style.colours_of(
        (effects["effect"].abs() * effects["share"]).groupby(effects["total"], sort=False).sum()
    )
    effects = effects[effects["total"].isin(colours)]
    lines = {a.name: _shown(effects[effects["attribute"] == a.name], a, len(colours)) for a in attributes}
    limits = style.padded(
        np.r_[0, *(own[["low", "high"]].to_numpy().ravel() for own in lines.values())], 0.03
    )
    meaning = "Points" + (
        f" for {label(next(iter(colours)), 18)}" if "class" in effects and len(colours) == 1 else ""
    )
    panels = []
    for attribute in attributes:
        own = lines[attribute.name]
        is_curve = np.isfinite(own["value"].dropna()).all() and own["value"].notna().any()
        marks = [] if quantiles is None else quantiles.loc[quantiles["attribute"] == attribute.name, "value"]
        draw = partial(_curves, attribute, np.array(marks, float)) if is_curve else _dots
        shown = len(own) // len(colours)
        left_out = f"the commonest {shown} of {len(attribute.labels):,}" * (
            shown == _MOST_LABELS < len(attribute.labels)
        )
        panels.append(Panel(attribute.name, partial(draw, own, colours, limits, meaning), figure=left_out))
    return Gallery(panels, colours if len(colours) > 1 else {})


def pair_gallery(pairs: pd.DataFrame) -> Gallery:
    """With many classes, each pair is drawn for the class that it moves most."""
    panels = []
    for (first, second), cells in pairs.groupby(["first", "second"], sort=False):
        own, unit = cells, "Points"
        if "class" in cells:
            strongest = (
                (cells["effect"].abs() * cells["share"]).groupby(cells["class"], sort=False).sum().idxmax()
            )
            own, unit = cells[cells["class"] == strongest], f"Points for {label_text(strongest)}"
        panels.append(Panel(f"{first} & {second}", partial(_heat_map, own, unit), HALF, 3.6))
    return Gallery(panels)


def totals_panel(totals: pd.DataFrame, target: Attribute, meaning: str) -> Panel:
    def draw(axes: Axes) -> None:
        axes.grid(color=RULE)
        axes.set(xlabel="Total", ylabel=label(meaning, 30, lines=2))
        if "lower" not in totals:
            for name, colour in zip(totals.columns[1:], cycle(style.COLOURS)):
                text = label(name.replace("risk_", "_by ", 1).partition("_")[2], 20)
                axes.plot(totals["total"], totals[name], color=colour, linewidth=2, label=f" {text}")
            axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
            if "probability" not in totals:
                axes.legend(fontsize=FONT_SIZE - 1, edgecolor="none")
            return
        lower, middle, upper = style.plotted(
            axes.yaxis, target, totals[["lower", "prediction", "upper"]].to_numpy().T
        )
        axes.fill_between(totals["total"], lower, upper, color=BLUE, alpha=0.15, linewidth=0)
        axes.plot(totals["total"], middle, color=BLUE, linewidth=2)

    return Panel(
        "From the total to the prediction", draw, HALF, 2.8, "with its 90% interval" * ("lower" in totals)
    )


def _shown(lines: pd.DataFrame, attribute: Attribute, totals: int) -> pd.DataFrame:
    """The commonest labels, or the values within the training range."""
    if attribute.is_nominal:
        return lines.nlargest(_MOST_LABELS * totals, "share").sort_index()
    return lines if np.isinf(lines["value"]).any() else lines[lines["share"] > 0]


def _curves(
    attribute: Attribute,
    marks: np.ndarray,
    lines: pd.DataFrame,
    colours: Mapping[str, str],
    limits: tuple[float, float],
    meaning: str,
    axes: Axes,
) -> None:
    axes.axhline(0, color=FAINT, linewidth=0.8)
    axes.grid(axis="y", color=RULE)
    for total, colour in colours.items():
        own = lines[lines["total"] == total]
        known, blank = own[own["value"].notna()], own[own["value"].isna()]
        x = across(axes, attribute, known, marks)
        fine = np.union1d(x, np.geomspace(x[0], x[-1], 100)) if axes.get_xscale() == "log" else x
        low, middle, high = (np.interp(fine, x, known[column]) for column in ("low", "effect", "high"))
        axes.fill_between(fine, low, high, color=colour, alpha=0.16, linewidth=0)
        axes.plot(fine, middle, color=colour, linewidth=2 if len(colours) == 1 else 1.4)
        beside = {"transform": axes.get_yaxis_transform(), "clip_on": False, "color": colour}
        for place, line in zip(count(1.05, 0.11), blank.itertuples()):
            axes.plot([place, place], [line.low, line.high], linewidth=1, **beside)  # type: ignore[arg-type]
            axes.plot(place, line.effect, "o", markersize=4, **beside)  # type: ignore[arg-type]
    for place, name in zip(count(1.05, 0.11), blank["label"]):
        text, look = (
            "?" if name == "missing" else name.split()[-1],
            {"fontsize": FONT_SIZE - 1, "color": MUTED},
        )
        axes.text(
            place,
            -0.03,
            text,
            look,
            transform=axes.transAxes,
            ha="center",
            va="top",
            rotation=90 * (text != "?"),
        )
    axes.set(ylim=limits, ylabel=meaning)


def _dots(
    lines: pd.DataFrame, colours: Mapping[str, str], limits: tuple[float, float], meaning: str, axes: Axes
) -> None:
    places = name_rows(axes, lines["label"].iloc[:: len(colours)], 16)
    axes.axvline(0, color=FAINT, linewidth=0.8)
    axes.grid(axis="x", color=RULE)
    for at, (total, colour) in enumerate(colours.items()):
        own, y = lines[lines["total"] == total], places + 0.6 * (at + 0.5) / len(colours) - 0.3
        axes.hlines(y, own["low"], own["high"], color=colour, alpha=0.35, linewidth=6 / len(colours))
        axes.plot(own["effect"], y, "o", color=colour, markersize=5 if len(colours) == 1 else 3)
    axes.set(xlim=limits, xlabel=meaning)
    axes.locator_params(axis="x", nbins=5 if np.abs(limits).max() < 1e4 else 3)


def _heat_map(cells: pd.DataFrame, unit: str, axes: Axes) -> None:
    """A cell for each pair of lines, so the axes are closest where the table changes most."""
    is_first_line = (cells["first_label"] == cells["first_label"].iloc[0]).cummin()
    shape = (-1, int(is_first_line.sum()))
    points, shares = (cells[column].to_numpy().reshape(shape) for column in ("effect", "share"))
    down, right = (
        np.sort(np.argsort(-shares.sum(axis=other), kind="stable")[:_MOST_CELLS_ACROSS]) for other in (1, 0)
    )
    names = cells["first_label"].to_numpy().reshape(shape)[down, 0], cells["second_label"].to_numpy()[right]
    points, shares = points[np.ix_(down, right)], shares[np.ix_(down, right)]
    names = tuple(
        np.where(shares.sum(axis=other) > 0, own, own + "*") for own, other in zip(names, (1, 0), strict=True)
    )
    is_thin, reach, most = (
        shares < THIN / shares.size,
        np.abs(points).max() or 1,
        8 if style.is_narrow(axes) else 14,
    )
    mesh = axes.pcolormesh(points.T, cmap=_HEAT, vmin=-reach, vmax=reach, rasterized=points.size > 400)
    crosses = [place + 0.5 for place in np.nonzero(is_thin)]
    for colour, width in (("white", 2.2), (INK, 0.8)):  # it must show on any shade
        axes.plot(
            *crosses, "x", color=colour, markersize=min(5, 120 / max(points.shape)), markeredgewidth=width
        )
    for axis, own, side in zip((axes.xaxis, axes.yaxis), names, ("first", "second"), strict=True):
        ticks = np.arange(0, len(own), 1 + (len(own) - 1) // most)
        axis.set_ticks(ticks + 0.5, [label(name, 14) for name in own[ticks]])
        axis.set_label_text(label(cells[side].iloc[0], 24, lines=2))
    if max(map(len, names[0])) * min(len(names[0]), most) > 3 * most:
        for text in axes.get_xticklabels():
            text.set(rotation=45, ha="right", rotation_mode="anchor")
    bar = axes.figure.colorbar(mesh, ax=axes, aspect=25)
    bar.set_label(label(unit, 30), color=INK, fontsize=FONT_SIZE)
    bar.outline.set_visible(False)  # type: ignore[operator]
    bar.ax.tick_params(color=FAINT, labelcolor=MUTED, labelsize=FONT_SIZE - 0.5)
