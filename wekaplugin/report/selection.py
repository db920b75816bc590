"""The page of ``wekaplugin select``, and the sections that show a selector."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from wekaplugin.explain.text import ATTRIBUTES_SHOWN
from wekaplugin.report.model import add_importances
from wekaplugin.report.page import Page
from wekaplugin.report.plots.effects import effect_gallery
from wekaplugin.report.plots.panel import HALF, THIRD, Gallery, Panel
from wekaplugin.report.plots.style import COLOURS, FONT_SIZE, MUTED, RULE, label
from wekaplugin.schemes.snb.effects import CAPTIONS
from wekaplugin.text.tables import TextTable, counted, figure

_ROW_SETS = {"auc": "training rows", "test_auc": "held-out rows"}
_TARGETS_SHOWN = 9
_ROWS_IN_SIGHT = 20


def selection_page(selector: Any, tables: Mapping[str, Any], source: str | None) -> Page:
    """`tables` is the document of ``-json``."""
    targets, size = tables["targets"], len(tables["selected"])
    held_out = f", {tables['test_rows']:,} held out" if tables["test_rows"] else ""
    page = Page(
        f"Attributes for {', '.join(targets) if len(targets) <= 4 else counted(len(targets), 'target')}",
        {
            "Data": Path(source or "data").name,
            "Rows": f"{tables['rows']:,} for training{held_out}",
            "Selected": f"{size:,} of {counted(selector.n_features_in_, 'attribute')}",
        },
    )

    def curves(found: Mapping[str, Any]) -> dict[str, list[float]]:
        return {_ROW_SETS[key]: [point[key] for point in found["curve"]] for key in tables["refitted"]}

    each = {name: curves(target) for name, target in targets.items()}
    add_selection(page, selector, curves(tables), each)
    return page


def training_curves(selector: Any) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """The curves that a selector itself keeps: their mean, and each target's."""
    curves, rows = np.atleast_2d(selector.curve_), _ROW_SETS["auc"]
    each = {target.name: {rows: curve} for target, curve in zip(selector.targets(), curves, strict=True)}
    return {rows: curves.mean(axis=0)}, each


def auc_panel(title: str, curves: Mapping[str, Sequence[float]], selected: int, width: float = HALF) -> Panel:
    """Entry i of a curve is the AUC of the best i + 1 attributes."""

    def draw(axes: Axes) -> None:
        for (name, curve), colour in zip(curves.items(), COLOURS, strict=False):
            marker = "o" if len(curve) <= 40 else ""
            axes.plot(
                range(1, len(curve) + 1),
                curve,
                color=colour,
                marker=marker,
                markersize=3.5,
                label=label(name),
            )
        axes.axvline(selected, color=MUTED, linewidth=0.8, linestyle="--", label=f"{selected:,} selected")
        axes.grid(axis="y", color=RULE)
        axes.locator_params(axis="x", integer=True, min_n_ticks=1)
        axes.legend(loc="lower right", fontsize=FONT_SIZE - 1, edgecolor="none")
        axes.set(xlabel="Number of attributes", ylabel="AUC")

    return Panel(title, draw, width, 2.9)


def auc_panels(mean: Mapping[str, Any], each: Mapping[str, Mapping[str, Any]], size: int) -> list[Panel]:
    if len(each) == 1:
        return [auc_panel(next(iter(each)), mean, size, HALF)]
    shown = list(each.items())[:_TARGETS_SHOWN]
    first = auc_panel(f"Mean of {len(each):,} targets", mean, size, HALF)
    return [first, *(auc_panel(name, curves, size, THIRD) for name, curves in shown)]


def target_effects(selector: Any, most: int) -> dict[str, Gallery]:
    """The strongest attributes of each target whose model uses any."""
    effects, galleries = selector.explain_global().effects, {}
    by_name = {attribute.name: attribute for attribute in selector.attributes_}
    for target in selector.targets()[:_TARGETS_SHOWN]:
        own = effects[effects["target"] == target.name]
        if shown := [by_name[name] for name in own["attribute"].unique()[:most]]:
            galleries[target.name] = effect_gallery(own, shown, target)
    return galleries


def add_selection(
    page: Page,
    selector: Any,
    mean: Mapping[str, Any],
    each: Mapping[str, Mapping[str, Any]],
    most: int = ATTRIBUTES_SHOWN,
) -> None:
    importances = selector.explain_global().importances
    chosen = importances[importances["selected"]]
    if chosen.empty:
        page.section("Selection", "No attribute is worth its cost, so none is selected.")
        return
    cut = f" The first {_TARGETS_SHOWN} targets are drawn." if len(each) > _TARGETS_SHOWN else ""
    page.section("Selection", f"The AUC of naive Bayes as the attributes are added, best first.{cut}")
    rows = [
        [str(k + 1), name, *(figure(curve[k], ".4f") for curve in mean.values())]
        for k, name in enumerate(chosen["attribute"])
    ]
    header = ["Rank", "Attribute", *(f"AUC, {name}" for name in mean)]
    first, *others = auc_panels(mean, each, len(chosen))
    page.add(first, TextTable("", header, rows[:_ROWS_IN_SIGHT], left=(1,)))
    if len(rows) > _ROWS_IN_SIGHT:
        page.folded(f"All {len(rows):,} selected attributes", TextTable("", header, rows, left=(1,)))
    if others:
        page.add(*others)
    per_target = max(min(most, 3), most // len(each) // 3 * 3) if len(each) > 1 else most
    for name, gallery in target_effects(selector, per_target).items():
        heading = "Intervals and groups" + f" for {name}" * (len(each) > 1)
        page.section(heading, "How the classes divide within each part of the strongest attributes.")
        page.add(gallery)
    if (importances["importance"] > 0).any():
        note = CAPTIONS.note + " Both are means over the targets." * (len(each) > 1)
        add_importances(page, importances, selector.target_, replace(CAPTIONS, note=note))
