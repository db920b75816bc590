"""CSO-NBR's search: its convergence, and the rows that it evolved over the real ones."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from matplotlib.axes import Axes
from matplotlib.axis import Axis

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.summary import sample_rows
from wekaplugin.report.plots import style
from wekaplugin.report.plots.panel import HALF, Gallery, Panel
from wekaplugin.report.plots.style import BLUE, FAINT, FONT_SIZE, ORANGE, RULE, label

_MOST_POINTS = 3000
_MOST_LABELS = 8
_MOST_NUMBERED = 30


def convergence_panel(history: np.ndarray, target: Attribute, others: Sequence[np.ndarray] = ()) -> Panel:
    """`history` is the best fitness at the start and after each iteration. `others` are drawn behind it."""
    unit, name = style.differences(target)

    def draw(axes: Axes) -> None:
        for other in others:
            axes.plot(other / unit, color=FAINT, linewidth=0.8)
        axes.plot(history / unit, color=BLUE, linewidth=2, marker="o" if len(history) == 1 else "")
        axes.grid(axis="y", color=RULE)
        axes.locator_params(axis="x", integer=True)
        measured = "the probabilities" if target.is_nominal else name
        axes.set(xlabel="Iteration", ylabel=label(f"Training RMSE of {measured}", 30, lines=2))

    return Panel("Convergence", draw, HALF, 2.7)


def surrogate_gallery(surrogates: np.ndarray, real: np.ndarray, columns: Sequence[Attribute]) -> Gallery:
    """Each attribute against the target. Both tables hold cells of `columns`, whose last is the target."""
    sample = real[sample_rows(len(real), _MOST_POINTS)]

    def draw(j: int, axes: Axes) -> None:
        across, up = columns[j], columns[-1]
        random = np.random.default_rng(0)
        # Labels are easier to read down the side.
        pair = [(across, j), (up, -1)][:: -1 if across.is_nominal and not up.is_nominal else 1]
        (x, own_x, beyond_x), (y, own_y, beyond_y) = (
            _placed(axis, column, sample[:, k], surrogates[:, k], random)
            for axis, (column, k) in zip((axes.xaxis, axes.yaxis), pair, strict=True)
        )
        axes.scatter(x, y, s=9, color=FAINT, alpha=0.6, linewidths=0, rasterized=len(x) > 400)
        is_numbered, beyond = len(surrogates) <= _MOST_NUMBERED, beyond_x | beyond_y
        fills = ["white" if hollow else ORANGE for hollow in beyond]
        axes.scatter(
            own_x, own_y, s=150 if is_numbered else 25, c=fills, edgecolors=ORANGE, clip_on=False, zorder=3
        )
        for number in np.flatnonzero(np.isfinite(own_x + own_y) & is_numbered):
            axes.text(
                own_x[number],
                own_y[number],
                str(number + 1),
                color=ORANGE if beyond[number] else "white",
                fontsize=FONT_SIZE - 1.5,
                fontweight="bold",
                ha="center",
                va="center_baseline",
            )
        axes.set(xlabel=label(pair[0][0].name, 28), ylabel=label(pair[1][0].name, 26))

    panels = [Panel(column.name, partial(draw, j), height=2.6) for j, column in enumerate(columns[:-1])]
    numeric = [j for j, column in enumerate(columns) if not column.is_nominal]
    any_beyond = any(
        (np.abs(_held(surrogates[:, j], sample[:, j]) - surrogates[:, j]) > 0).any() for j in numeric
    )
    own_name = "artificial rows" + " (hollow: off the scale)" * any_beyond
    return Gallery(panels, {"real rows": FAINT, own_name: ORANGE})


def _held(own: np.ndarray, real: np.ndarray) -> np.ndarray:
    """One row that has flown far off must not squeeze the real ones into a line."""
    return np.clip(own, *style.padded(real if np.isfinite(real).any() else own, 0.5))


def _placed(
    axis: Axis, column: Attribute, real: np.ndarray, own: np.ndarray, random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Coordinates of the real and artificial rows, and which of the latter lie beyond the axis's end."""
    set_limits = axis.axes.set_xlim if axis is axis.axes.xaxis else axis.axes.set_ylim
    if column.is_nominal:
        places, names = _label_places(column, real)
        is_across = axis is axis.axes.xaxis
        slant = {"rotation": 35, "ha": "right"} if is_across and len(names) > 3 else {}
        axis.set_ticks(range(len(names)), [label(name, 11 if is_across else 13) for name in names], **slant)  # type: ignore[arg-type]
        set_limits(*(-0.5, len(names) - 0.5)[:: 1 if is_across else -1])
        real, own = (places[np.nan_to_num(cells, nan=-1).astype(np.intp)] for cells in (real, own))
        spread = (np.arange(len(own)) * 0.618 % 1 - 0.5) * 0.6  # successive rows land far apart
        return real + random.uniform(-0.3, 0.3, len(real)), own + spread, np.zeros(len(own), bool)
    held = _held(own, real)
    both = style.plotted(axis, column, np.r_[real, held])
    set_limits(*style.padded(both))
    return both[: len(real)], both[len(real) :], (held != own) & ~np.isnan(own)


def _label_places(column: Attribute, real: np.ndarray) -> tuple[np.ndarray, list[str]]:
    """A place for each code, and last NaN for a missing value. Rare labels share one."""
    counts = np.bincount(real[real >= 0].astype(np.intp), minlength=len(column.labels))
    is_crowded = len(counts) > _MOST_LABELS
    kept = np.sort(np.argsort(-counts, kind="stable")[: _MOST_LABELS - is_crowded])
    places = np.r_[np.full(len(counts), len(kept)), np.nan]
    places[kept] = np.arange(len(kept))
    return places, [column.labels[code] for code in kept] + [style.OTHERS] * is_crowded
