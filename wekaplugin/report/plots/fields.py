"""How a prognosis or a tariff did: curves by risk group, calibration, decision curves and lift."""

from collections.abc import Mapping
from functools import partial
from itertools import cycle

import pandas as pd
from matplotlib import ticker
from matplotlib.axes import Axes

from wekaplugin.report.plots.panel import Gallery, Panel
from wekaplugin.report.plots.style import BLUE, COLOURS, FAINT, FONT_SIZE, ORANGE, label


def field_gallery(details: Mapping[str, pd.DataFrame], target: str) -> Gallery:
    """`details` are those of a field."""
    if "lift_groups" in details:
        return Gallery([Panel("Lift", partial(_lift, details["lift_groups"], target), height=3)])
    panels = [
        Panel(
            "Kaplan-Meier curves",
            partial(_curves, details["risk_groups"], target),
            height=3,
            figure="by risk group",
        ),
        Panel("Calibration", partial(_calibration, details["calibration_groups"]), height=3),
    ]
    for horizon, own in details["decision_curve"].groupby("horizon"):
        panels.append(
            Panel("Decision curve", partial(_decisions, own), height=3, figure=f"by {horizon:.15g}")
        )
    return Gallery(panels)


def _legend(axes: Axes) -> None:
    axes.legend(fontsize=FONT_SIZE - 1, edgecolor="none", labelspacing=0.25)


def _lift(groups: pd.DataFrame, target: str, axes: Axes) -> None:
    axes.bar(groups["group"], groups["actual"], color=BLUE, alpha=0.5, label="Actual")
    axes.plot(groups["group"], groups["expected"], "o-", color=ORANGE, markersize=4, label="Expected")
    axes.set(xticks=groups["group"], xlabel="Group, by predicted rate", ylabel=f"Rate of {label(target, 20)}")
    _legend(axes)


def _curves(curves: pd.DataFrame, target: str, axes: Axes) -> None:
    for (group, own), colour in zip(curves.groupby("group"), COLOURS, strict=False):
        axes.step(own["time"], own["survival"], where="post", color=colour, label=f"Group {group}")
    axes.set(ylim=(0, 1.02), xlabel=label(target), ylabel="With no event")
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1))
    _legend(axes)


def _calibration(groups: pd.DataFrame, axes: Axes) -> None:
    top = 1.1 * groups[["expected", "observed"]].to_numpy().max() or 1
    axes.plot([0, top], [0, top], color=FAINT, linewidth=0.8)
    for (horizon, own), colour in zip(groups.groupby("horizon"), cycle(COLOURS)):
        axes.plot(
            own["expected"], own["observed"], "o-", color=colour, markersize=4, label=f"By {horizon:.15g}"
        )
    axes.set(xlabel="Predicted risk", ylabel="Kaplan-Meier risk")
    _legend(axes)


def _decisions(curve: pd.DataFrame, axes: Axes) -> None:
    top = max(curve["act_on_all"].max(), curve["net_benefit"].max(), 0.01)
    axes.axhline(0, color=FAINT, linewidth=0.8)
    axes.plot(curve["threshold"], curve["act_on_all"], color=FAINT, label="Act on all")
    axes.plot(curve["threshold"], curve["net_benefit"], color=BLUE, linewidth=2, label="The model")
    axes.set(xlabel="Threshold", ylabel="Net benefit", ylim=(-0.1 * top, 1.1 * top))
    _legend(axes)
