"""How good a class's probabilities are: ROC, precision against recall, and calibration."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import precision_recall_curve, roc_curve

from wekaplugin.evaluation.calibration import Forecasts
from wekaplugin.evaluation.metrics import binary_auc
from wekaplugin.report.plots.panel import THIRD, Gallery, Panel
from wekaplugin.report.plots.style import BLUE, COLOURS, FAINT, FONT_SIZE, INK, label
from wekaplugin.text.tables import figure

Draw = Callable[[Mapping[str, Forecasts], float | None, Axes], None]
"""Takes each scheme's forecasts of one class, and its threshold. The first scheme leads."""

_HEIGHT = 3.3
_MOST_POINTS = 2000
_ROWS_IN_A_BIN = 20


@dataclass(frozen=True, eq=False)
class ClassCurves:
    """The classes in `shown`, each against the rest. `probabilities` has an array for each scheme."""

    classes: Sequence[str]
    shown: Sequence[int]
    actual: np.ndarray
    probabilities: Mapping[str, np.ndarray]
    weights: np.ndarray
    threshold: float | None = None
    """Of the one class that is shown."""

    def gallery(self, draw: Draw, width: float = THIRD) -> Gallery:
        """A panel for each class."""
        return Gallery([self.panel(self.classes[k], draw, k, width, "against the rest") for k in self.shown])

    def panel(self, title: str, draw: Draw, code: int, width: float = THIRD, note: str = "") -> Panel:
        forecasts = {
            name: Forecasts.of(code, self.actual, each, self.weights)
            for name, each in self.probabilities.items()
        }
        return Panel(title, partial(draw, forecasts, self.threshold), width, _HEIGHT, note)


def draw_roc(schemes: Mapping[str, Forecasts], threshold: float | None, axes: Axes) -> None:
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.8)
    for rank, (name, own) in enumerate(list(schemes.items())[: len(COLOURS)]):
        false, true, _ = roc_curve(own.happened, own.probabilities, sample_weight=own.weights)
        _line(axes, rank, name, false, true, binary_auc(own.happened, own.probabilities, own.weights))
    if threshold is not None:
        own = next(iter(schemes.values()))
        rates = [own.share_from(threshold, ~own.happened), own.share_from(threshold, own.happened)]
        axes.plot(*rates, "o", color=INK, markersize=6, zorder=5, label=f"Threshold {threshold:g}")
    _legend(axes, "AUC", "lower right")
    axes.set(xlabel="False positive rate", ylabel="True positive rate", xlim=(-0.02, 1), ylim=(0, 1.02))


def draw_precision_recall(schemes: Mapping[str, Forecasts], threshold: float | None, axes: Axes) -> None:
    first = next(iter(schemes.values()))
    axes.axhline(np.average(first.happened, weights=first.weights), color=FAINT, linewidth=0.8)
    for rank, (name, own) in enumerate(list(schemes.items())[: len(COLOURS)]):
        precision, recall, _ = precision_recall_curve(
            own.happened, own.probabilities, sample_weight=own.weights
        )
        kept = np.unique(np.linspace(0, len(recall) - 1, _MOST_POINTS).round().astype(np.intp))
        _line(axes, rank, name, recall[kept], precision[kept], own.average_precision(), "steps-post")
    _legend(axes, "Average precision", "lower left" if np.mean(first.happened) > 0.1 else "best")
    axes.set(xlabel="Recall (sensitivity)", ylabel="Precision", xlim=(0, 1.02), ylim=(0, 1.02))


def draw_calibration(schemes: Mapping[str, Forecasts], threshold: float | None, axes: Axes) -> None:
    """Of the leading scheme alone, since its intervals would hide any other."""
    name, own = next(iter(schemes.items()))
    mean, share, low, high = own.bins(int(np.clip(len(own.weights) // _ROWS_IN_A_BIN, 3, 10)))
    axes.plot([0, 1], [0, 1], color=FAINT, linewidth=0.8)
    axes.vlines(mean, low, high, color=BLUE, linewidth=1, alpha=0.5)
    _mark(axes, threshold)
    line = f"Slope {figure(own.slope(), 'z.2f')}\nIntercept {own.intercept():z.2f}"
    text = f"{line}\nBrier score {own.brier():.4f}"
    axes.plot(mean, share, "o-", color=BLUE, markersize=4, linewidth=1, label=text)
    _legend(axes, label(name, 20), "best", alignment="left", handlelength=0, handletextpad=0, markerscale=0)
    top = min(1, 1.1 * max(mean.max(), high.max(), threshold or 0))
    limits = (-0.02 * top, 1.02 * top)
    axes.set(xlabel="Predicted probability", ylabel="Observed share", xlim=limits, ylim=limits)


def draw_decision_curve(schemes: Mapping[str, Forecasts], threshold: float | None, axes: Axes) -> None:
    first = next(iter(schemes.values()))
    levels, share = first.telling_thresholds(), np.average(first.happened, weights=first.weights)
    axes.axhline(0, color=FAINT, linewidth=0.8)
    axes.plot(
        levels, share - (1 - share) * levels / (1 - levels), color=FAINT, linewidth=1.5, label="Act on all"
    )
    for rank, (name, own) in enumerate(list(schemes.items())[: len(COLOURS)]):
        look = {"color": COLOURS[rank], "linewidth": 1 if rank else 2, "zorder": 2 if rank else 3}
        axes.plot(levels, own.net_benefit(levels), label=label(name, 14), **look)  # type: ignore[arg-type]
    _mark(axes, threshold)
    _legend(axes, "", "best")
    axes.set(
        xlabel="Threshold", ylabel="Net benefit", xlim=(0, levels[-1]), ylim=(-0.1 * share, 1.05 * share)
    )


def _mark(axes: Axes, threshold: float | None) -> None:
    if threshold is not None:
        axes.axvline(threshold, color=INK, linewidth=0.8, linestyle="--", label=f"Threshold {threshold:g}")


CURVES: dict[str, Draw] = {
    "ROC curves": draw_roc,
    "Precision and recall": draw_precision_recall,
    "Calibration": draw_calibration,
    "Decision curve": draw_decision_curve,
}


def _line(
    axes: Axes, rank: int, name: str, x: np.ndarray, y: np.ndarray, area: float, style: str = "default"
) -> None:
    width, text = 1 if rank else 2, f"{label(name, 14)}  {area:.3f}"
    axes.plot(x, y, color=COLOURS[rank], drawstyle=style, label=text, linewidth=width, zorder=width + 1)


def _legend(axes: Axes, title: str, place: Any, **changes: Any) -> None:
    layout = {"handlelength": 1.2, "alignment": "right"} | changes
    axes.legend(
        title=title,
        loc=place,
        fontsize=FONT_SIZE - 1,
        title_fontsize=FONT_SIZE - 1,
        edgecolor="none",
        labelspacing=0.25,
        markerfirst=False,
        **layout,
    )
