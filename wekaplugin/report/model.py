"""The sections that show a fitted model, on whichever page."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.estimator.explainable import NO_TERMS
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.text import difference_format, signed
from wekaplugin.report.effect_plots import effect_gallery, importance_panel
from wekaplugin.report.page import Page
from wekaplugin.report.panel import Gallery
from wekaplugin.schemes.cso.plots import convergence_panel, surrogate_gallery
from wekaplugin.text.cells import format_cells
from wekaplugin.text.tables import Table, counted

ATTRIBUTES_SHOWN = 12
_SURROGATE_PANELS = 6
_SURROGATE_COLUMNS = 8
_SURROGATES_IN_SIGHT = 20
_ATTRIBUTES_LISTED = 500


def strongest(explanation: GlobalExplanation, model: Any, most: int) -> list[Attribute]:
    """Those that matter most. Without importances, the first."""
    if explanation.importances is None:
        return list(model.attributes_[:most])
    by_name = {attribute.name: attribute for attribute in model.attributes_}
    ranked = explanation.importances
    return [by_name[name] for name in ranked.loc[ranked["importance"] > 0, "attribute"].head(most)]


def surrogates_over(model: Any, real: Dataset, attributes: Sequence[Attribute]) -> Gallery:
    """`real` has the model's attributes, and its target last."""
    position = {attribute.name: j for j, attribute in enumerate(model.attributes_)}
    columns = [*(position[attribute.name] for attribute in attributes), len(position)]
    return surrogate_gallery(
        model._table[:, columns], real.select(columns).dense(), [*attributes, model.target_]
    )


def add_effects(page: Page, model: Any, origin: str = "", most: int = ATTRIBUTES_SHOWN) -> None:
    """`origin` is a sentence that says which model it is."""
    explanation = model.explain_global()
    importances, target = explanation.importances, model.target_
    if importances is None:
        page.section("Effects", f"{NO_TERMS[0].upper()}{NO_TERMS[1:]}.")
        return
    shown = strongest(explanation, model, most)
    if "level" in importances:
        heading, meaning = "Intervals and groups", "How the classes divide within each part of an attribute."
    elif target.is_nominal:
        heading, meaning = "Effects", "The probability of each class, from one attribute alone."
    else:
        heading, meaning = "Effects", "How the prediction for typical rows moves with one attribute."
    page.section(heading, f"{origin} {meaning if shown else 'No attribute changes the prediction.'}".strip())
    if not shown:
        return
    in_use = int((importances["importance"] > 0).sum())
    if in_use > len(shown):
        page.note(f"The strongest {len(shown)} of the {in_use:,} attributes in use.")
    page.add(effect_gallery(explanation.effects, shown, target))
    add_importances(page, importances, target)


def add_importances(page: Page, importances: pd.DataFrame, target: Attribute) -> None:
    in_use = importances[importances["importance"] > 0]
    page.section("Importance", f"{len(in_use):,} of {counted(len(importances), 'attribute')} in use.")
    panel = importance_panel(importances, target)
    if "level" not in importances and not panel.figure:
        page.add(panel)
        return
    show = "{:.4f}".format if target.is_nominal else difference_format(target, in_use["importance"].max())
    columns = {"importance": show, "level": "{:.4f}".format, "weight": "{:.3f}".format}
    columns = {key: shown for key, shown in columns.items() if key in importances}
    lines = in_use.sort_values("importance", ascending=False, kind="stable").head(_ATTRIBUTES_LISTED)
    rows = [
        [line["attribute"], *(columns[key](line[key]) for key in columns)] for _, line in lines.iterrows()
    ]
    header = ["Attribute", *map(str.capitalize, columns)]
    if panel.figure:
        page.add(panel)
        page.folded(f"The strongest {len(rows):,} as a table", Table("", header, rows))
    else:
        notes = [
            "Level is what an attribute tells alone, from 0 to 1. Weight is how far the model trusts it."
        ]
        if "rank" in importances and not target.labels:  # several targets, joined
            notes[0] += " Both are means over the targets."
        page.add(panel, Table("", header, rows, notes))


def add_search(
    page: Page,
    model: Any,
    real: Dataset | None,
    other_histories: Sequence[np.ndarray] = (),
    nearest: Table | None = None,
) -> None:
    """For CSO-NBR; nothing for other schemes. `real` is as for `surrogates_over`."""
    if not hasattr(model, "history_"):
        return
    explanation = model.explain_global()
    shown = strongest(explanation, model, _SURROGATE_COLUMNS) or list(model.attributes_[:_SURROGATE_COLUMNS])
    page.section(
        "Artificial rows",
        f"The model is fitted on {counted(model.n_surrogates_, 'row')}. They were evolved, not observed, "
        "and may hold impossible values.",
    )
    if real is not None:
        page.add(surrogates_over(model, real, shown[:_SURROGATE_PANELS]))
    table = _surrogate_table(model, explanation, shown)
    if len(table.rows) > _SURROGATES_IN_SIGHT:
        page.folded("The rows as a table", table)
    else:
        page.add(table)
    if nearest is not None:
        page.folded("The real rows nearest to each", nearest)
    behind = f" Grey lines are the {len(other_histories):,} other fits." if other_histories else ""
    page.section("Convergence", f"The swarm's best error so far.{behind}")
    page.add(convergence_panel(model.history_, model.target_, other_histories))


def _surrogate_table(model: Any, explanation: GlobalExplanation, shown: Sequence[Attribute]) -> Table:
    assert explanation.surrogates is not None
    increases, columns = explanation.surrogates["error_increase"], [*model.attributes_, model.target_]
    show = difference_format(model.target_, increases.abs().max())
    kept = [model.target_, *shown]
    cells = [format_cells(column, model._table[:, columns.index(column)]) for column in kept]
    rows = zip(
        map(str, range(1, len(increases) + 1)), (signed(show(x)) for x in increases), *cells, strict=True
    )
    days = ", in days" if model.target_.kind == "date" else ""
    notes = [f"Loss is the rise in training RMSE when the row is left out{days}."]
    if len(shown) < len(model.attributes_):
        notes[0] += f" Shown are {len(shown)} of {len(model.attributes_):,} attributes."
    header = ["Row", "Loss", *(column.name for column in kept)]
    return Table(
        "", header, list(rows), notes, left=[0, *(j + 2 for j, c in enumerate(kept) if c.is_nominal)]
    )
