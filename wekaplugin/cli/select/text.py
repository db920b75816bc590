"""The tables of ``select`` as text."""

import textwrap
from typing import Any

from wekaplugin.schemes.snb.selection import DEALS, Selection
from wekaplugin.text.tables import NO_FIGURE, TextTable, counted, figure

_ATTRIBUTES_SHOWN = 120  # over all targets
_SIZES_SHOWN = 50
_ROW_SETS = {"auc": "Training", "test_auc": "Held-out"}


def selection_text(selection: Selection) -> str:
    tables = selection.tables
    targets, size = tables["targets"], len(tables["selected"])
    held_out = f", and {tables['test_rows']:,} held out" if tables["test_rows"] else ""
    blocks = [f"{counted(tables['rows'], 'training row')}{held_out}."]
    most = max(10, _ATTRIBUTES_SHOWN // len(targets))
    blocks += [_attributes(name, target["attributes"], size, most).text() for name, target in targets.items()]
    if not size:
        hint = "" if selection.selector.fill else " -N with -fill would select the best of them regardless."
        return "\n\n".join([*blocks, f"No attribute is worth its cost, so none is selected.{hint}"])
    blocks += [_curve(tables).text(), _selected(selection), _classifiers(tables).text()]
    return "\n\n".join(blocks)


def _attributes(target: str, attributes: list[dict[str, Any]], size: int, most: int) -> TextTable:
    by_level = sorted(attributes, key=lambda attribute: -attribute["level"])
    informative = sum(attribute["level"] > 0 for attribute in attributes)
    shown = by_level if len(by_level) <= most else by_level[: min(most, informative)]
    rows = [
        [
            attribute["name"],
            f"{attribute['level']:.4f}",
            "yes" if attribute["map"] else "no",
            f"{attribute['weight']:.3f}",
            f"{attribute['refitted_weight']:.3f}" if attribute["rank"] <= size else NO_FIGURE,
        ]
        for attribute in shown
    ]
    note = (
        f"{counted(len(attributes), 'attribute')}: {informative:,} with a Level above 0, "
        f"{sum(attribute['map'] for attribute in attributes):,} in the MAP subset, "
        f"{sum(attribute['weight'] > 0 for attribute in attributes):,} with a Weight."
    )
    cut = f" The best {len(shown):,} are shown; -json lists all." if 0 < len(shown) < len(attributes) else ""
    return TextTable(
        f"Attributes for {target}", ["Attribute", "Level", "MAP", "Weight", "Refitted"], rows, [note + cut]
    )


def _curve(tables: dict[str, Any]) -> TextTable:
    keys, size = list(tables["refitted"]), len(tables["selected"])
    curves = [(f"{_ROW_SETS[key]} AUC", tables["curve"], key) for key in keys]
    notes = ["Each row adds one attribute to those above it; -N selects any row."]
    if len(tables["targets"]) > 1:
        curves += [(name, target["curve"], keys[-1]) for name, target in tables["targets"].items()]
        notes[0] += (
            f" AUC is the mean over the targets, followed by each one's {_ROW_SETS[keys[-1]].lower()} AUC."
        )
    longest = len(tables["curve"])
    stride = 10 if longest <= 300 else 50
    sizes = [s for s in range(1, longest + 1) if s <= _SIZES_SHOWN or s % stride == 0 or s in (size, longest)]
    if len(sizes) < longest:
        notes[0] += " Some sizes are left out; -json has all."
    rows = [
        [
            str(s),
            tables["curve"][s - 1]["attribute"],
            *(figure(curve[s - 1][key], ".4f") for _, curve, key in curves),
            "<- selected" if s == size else "",
        ]
        for s in sizes
    ]
    header = ["Size", "Attribute", *(title for title, _, _ in curves), ""]
    return TextTable("AUC of naive Bayes against the number of attributes", header, rows, notes, left=(1,))


def _selected(selection: Selection) -> str:
    names, selector = selection.tables["selected"], selection.selector
    listed = textwrap.fill(", ".join(names), 100, break_long_words=False, break_on_hyphens=False)
    blocks = [f"=== Selected: {counted(len(names), 'attribute')} ===", listed]
    if not selector.fill and len(names) < min(selector.max_features or 0, selector.n_features_in_):
        blocks.append(
            f"The MAP subsets hold no more; -fill adds the next best, up to {selector.max_features:,}."
        )
    return "\n\n".join(blocks)


def _classifiers(tables: dict[str, Any]) -> TextTable:
    keys, size = list(tables["refitted"]), len(tables["selected"])
    groups = list(tables["targets"].items())
    if len(groups) > 1:
        groups.append(("Mean", tables))
    rows = [
        [
            name,
            _ROW_SETS[key].lower(),
            figure(group["curve"][size - 1][key], ".4f"),
            figure(group["refitted"][key], ".4f"),
            *(figure(number, ".4f") for number in group["ensemble"][key].values()),
        ]
        for key in keys
        for name, group in groups
    ]
    header = ["Target", "Rows", "Naive Bayes", "Refitted SNB", "Ensemble", "sd", "min", "max"]
    note = (
        "An ensemble deals the attributes to ten naive Bayes classifiers and averages their probabilities. "
        f"Its mean, sd, min and max are over {DEALS} random deals."
    )
    return TextTable("AUC on the selected attributes", header, rows, [note], left=(0, 1))
