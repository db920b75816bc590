"""What a model has learned: importances, effects, and the evidence for one row."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.frames import label_text
from wekaplugin.explain.text import difference_format, signed
from wekaplugin.report.plots import style
from wekaplugin.report.plots.panel import HALF, THIRD, Gallery, Panel, height_for
from wekaplugin.report.plots.style import BLUE, FAINT, FONT_SIZE, INK, MUTED, ORANGE, RULE, label, name_rows

_MOST_LABELS = 10
_LEAST_HEIGHT = 1.9


def importance_panel(
    importances: pd.DataFrame, target: Attribute, meaning: str = "", most: int = 20
) -> Panel:
    """`importances` is the table of a global explanation."""
    strong = importances[importances["importance"] > 0].sort_values(
        "importance", ascending=False, kind="stable"
    )
    shown, (unit, name) = strong.head(most), style.differences(target)
    meaning = meaning or f"Mean change in {'probability' if target.is_nominal else label(name, 24)}"
    show = "{:.3f}".format if target.is_nominal else difference_format(target, shown["importance"].max())

    def draw(axes: Axes) -> None:
        _bars(axes, shown["attribute"], shown["importance"] / unit, list(map(show, shown["importance"])), 30)
        axes.set_xlabel(label(meaning, 24 if style.is_narrow(axes) else 60, lines=2))

    count = f"the strongest {len(shown):,} of {len(strong):,}" if len(shown) < len(strong) else ""
    return Panel("Importance", draw, HALF, height_for(len(shown)), count)


def effect_gallery(effects: pd.DataFrame, attributes: Sequence[Attribute], target: Attribute) -> Gallery:
    """A panel for each of `attributes`, all on one scale. `effects` is the table of a global explanation."""
    shown = effects[effects["attribute"].isin([attribute.name for attribute in attributes])]
    lines = dict(list(shown.groupby("attribute")))
    if target.is_nominal:
        return _class_gallery([(attribute, lines[attribute.name]) for attribute in attributes], target)
    unit, name = style.differences(target)
    lines = {a.name: _commonest(lines[a.name]) if a.is_nominal else lines[a.name] for a in attributes}
    limits = style.padded(np.concatenate([[0], *(own["effect"] / unit for own in lines.values())]))
    show = difference_format(target, (limits[1] - limits[0]) * unit / 3)
    wider = _with_room(limits, [signed(show(limit * unit)) for limit in limits])

    def draw(attribute: Attribute, axes: Axes) -> None:
        own = lines[attribute.name]
        if attribute.is_nominal:
            own = own.sort_values("effect", ascending=False) if len(attribute.labels) > _MOST_LABELS else own
            texts = [signed(show(effect)) for effect in own["effect"]]
            _bars(axes, own["label"], own["effect"] / unit, texts, 16, wider)
            axes.set_xlabel(f"Effect on {label(name, 20)}")
        else:
            _curve(axes, attribute, own, unit)
            axes.set(ylim=limits, ylabel=label(f"Effect on {name}", 26, lines=2))

    return Gallery(
        [
            Panel(a.name, partial(draw, a), figure=_left_out(len(lines[a.name]), len(a.labels)))
            for a in attributes
        ]
    )


def evidence_panel(title: str, amounts: pd.Series, meaning: str, figure: str = "") -> Panel:
    """Bars for and against. The index of `amounts` names each attribute and its value."""

    def draw(axes: Axes) -> None:
        show = difference_format(Attribute(""), amounts.abs().max())
        _bars(axes, amounts.index, amounts, [signed(show(amount)) for amount in amounts], 36)
        axes.set_xlabel(label(meaning, 22 if style.is_narrow(axes) else 44, lines=2))

    return Panel(title, draw, HALF, height_for(len(amounts)), figure)


def _bars(
    axes: Axes,
    names: Sequence[str],
    values: pd.Series,
    texts: Sequence[str],
    name_width: int,
    limits: tuple[float, float] | None = None,
) -> None:
    places = name_rows(axes, names, name_width)
    thickness = 0.66 if limits is None else min(0.66, 0.17 * len(places))  # effects share one height
    bars = axes.barh(places, values, thickness, color=[ORANGE if value < 0 else BLUE for value in values])
    axes.bar_label(bars, texts, padding=3, fontsize=FONT_SIZE - 1, color=MUTED)
    axes.set_xlim(limits or _with_room(style.padded(np.r_[0, values], 0), texts))
    axes.axvline(0, color=FAINT, linewidth=0.8)
    axes.locator_params(
        axis="x", nbins=3 if style.is_narrow(axes) or np.abs(axes.get_xlim()).max() >= 1e4 else 5
    )


def _with_room(limits: tuple[float, float], texts: Sequence[str]) -> tuple[float, float]:
    """For the figures at the ends of bars."""
    low, high = limits
    room = (high - low) * min(0.035 * (2 + max(map(len, texts), default=0)), 0.45)
    return low - room if low < 0 else 0, high + room


def _curve(axes: Axes, attribute: Attribute, lines: pd.DataFrame, unit: float) -> None:
    x, y = across(axes, attribute, lines), lines["effect"].to_numpy() / unit
    axes.axhline(0, color=FAINT, linewidth=0.8)
    axes.grid(axis="y", color=RULE)
    axes.fill_between(x, y, color=BLUE, alpha=0.1, linewidth=0)
    axes.plot(x, y, color=BLUE, linewidth=2, marker="o" if len(x) <= 12 else "", markersize=4)


def across(
    axes: Axes, attribute: Attribute, lines: pd.DataFrame, marks: np.ndarray | None = None
) -> np.ndarray:
    """Set up a numeric attribute's axis, with a mark at each quantile of the training rows.

    Those are the `lines` that have a share, unless `marks` are given.
    """
    values, shares = lines["value"].to_numpy(), lines["share"].to_numpy()
    x = style.plotted(axes.xaxis, attribute, values)
    name = label(attribute.name, lines=2)
    if attribute.kind == "numeric":
        has_long_tail = shares[values < values[0] + np.ptp(values) / 8].sum() > 0.8
        if has_long_tail and 0 < 30 * values[0] < values[-1]:
            axes.set_xscale("log")
            axes.xaxis.set(major_locator=ticker.LogLocator(numticks=5), major_formatter=_power_of_ten)
            axes.xaxis.set_minor_locator(ticker.NullLocator())
            name = f"{label(attribute.name, 24)} (log scale)"
        elif (values == np.rint(values)).all():
            axes.locator_params(axis="x", integer=True)
    places = x[shares > 0] if marks is None else style.plotted(axes.xaxis, attribute, marks)
    axes.vlines(places, 0, 0.035, transform=axes.get_xaxis_transform(), color=INK, linewidth=0.7, zorder=3)
    axes.set_xlabel(name)
    return x


def _power_of_ten(value: float, _: int) -> str:
    return ticker.EngFormatter(sep="")(value) if 1e3 <= value < 1e15 else f"{value:g}"


def _commonest(lines: pd.DataFrame) -> pd.DataFrame:
    return lines[lines["share"] > 0].nlargest(_MOST_LABELS, "share").sort_index()


def _left_out(shown: int, everything: int) -> str:
    return f"the commonest {shown} of {everything:,}" if shown == _MOST_LABELS < everything else ""


def _class_gallery(found: Sequence[tuple[Attribute, pd.DataFrame]], target: Attribute) -> Gallery:
    first = found[0][1]
    sizes = (first["probability"] * first["share"]).groupby(first["class"].map(label_text), sort=False).sum()
    colours = style.colours_of(sizes)
    legend = colours | (
        {f"{len(sizes) - len(colours):,} other classes": FAINT} if len(sizes) > len(colours) else {}
    )
    panels = []
    for attribute, lines in found:
        parts = lines.iloc[:: len(sizes)].reset_index(drop=True)
        table = pd.DataFrame(lines["probability"].to_numpy().reshape(len(parts), -1), columns=sizes.index)
        shares = [
            *(table[name].to_numpy() for name in colours),
            table.drop(columns=list(colours)).sum(axis=1),
        ]
        stack = np.column_stack(shares[: len(legend)])
        if (
            not attribute.is_nominal and np.isfinite(parts["value"]).all()
        ):  # the last of some intervals is endless
            panels.append(Panel(attribute.name, partial(_areas, attribute, parts, stack, legend, target)))
            continue
        kept = _commonest(parts) if attribute.is_nominal else parts
        width, letters = (HALF, 38) if kept["label"].str.len().max() > 40 else (THIRD, 19)
        draw = partial(_stacked_bars, kept, stack[kept.index], legend, target, letters)
        height = min(max(height_for(len(kept), 0.32), _LEAST_HEIGHT), 4.2)
        panels.append(
            Panel(
                attribute.name, draw, width, height, _left_out(len(kept), len(parts)) * attribute.is_nominal
            )
        )
    return Gallery(panels, legend)


def _areas(
    attribute: Attribute,
    parts: pd.DataFrame,
    stack: np.ndarray,
    legend: Mapping[str, str],
    target: Attribute,
    axes: Axes,
) -> None:
    axes.stackplot(across(axes, attribute, parts), stack.T, colors=list(legend.values()), alpha=0.85)
    axes.margins(x=0)
    axes.set(ylim=(0, 1), ylabel=label(f"Probability of {target.name}", 26, lines=2))
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))


def _stacked_bars(
    parts: pd.DataFrame,
    stack: np.ndarray,
    legend: Mapping[str, str],
    target: Attribute,
    letters: int,
    axes: Axes,
) -> None:
    """A bar for each interval, group or label. On the right stands its share of the rows."""
    stride = 1 + (len(parts) - 1) // 20
    is_roomy = len(parts) <= _MOST_LABELS
    places = name_rows(axes, parts["label"], letters, lines=2 if is_roomy else 1)
    if stride > 1:
        axes.set_yticks(places[::stride], [text.get_text() for text in axes.get_yticklabels()[::stride]])
    for shares, ends, colour in zip(stack.T, stack.cumsum(axis=1).T, legend.values(), strict=True):
        bars = axes.barh(places, shares, 0.78 if stride == 1 else 1, left=ends - shares, color=colour)
        if is_roomy:
            texts = [f"{share:.0%}" if share > 0.22 else "" for share in shares]
            axes.bar_label(bars, texts, label_type="center", fontsize=FONT_SIZE - 1, color="white")
    beside = {"transform": axes.get_yaxis_transform(), "fontsize": FONT_SIZE - 1, "color": MUTED}
    if stride == 1:
        axes.text(1.03, -0.55, "rows", va="bottom", **beside)  # type: ignore[arg-type]
        for place, share in zip(places, parts["share"], strict=True):
            axes.text(1.03, place, f"{share:.0%}" if share >= 0.005 else "<1%", va="center", **beside)  # type: ignore[arg-type]
    axes.set(xlim=(0, 1), xticks=[0, 0.5, 1], xlabel=f"Shares of {label(target.name, 16)}")
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1))
