"""The sections that show a fitted model, on whichever page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.frames import label_text
from wekaplugin.estimator.explainable import NO_TERMS
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.points import BAND
from wekaplugin.explain.sections import Captions
from wekaplugin.explain.text import ATTRIBUTES_SHOWN, difference_format
from wekaplugin.report.card import add_card
from wekaplugin.report.page import Page
from wekaplugin.report.plots.effects import effect_gallery, importance_panel
from wekaplugin.report.plots.panel import Gallery
from wekaplugin.report.plots.points import pair_gallery, points_gallery, totals_panel
from wekaplugin.report.plots.words import word_gallery
from wekaplugin.text.tables import TextTable, counted

_ATTRIBUTES_LISTED = 500


def strongest(explanation: GlobalExplanation, model: Any, most: int) -> list[Attribute]:
    """Those that matter most. Without importances, the first."""
    if explanation.importances is None:
        return list(model.attributes_[:most])
    by_name = {attribute.name: attribute for attribute in model.attributes_}
    ranked = explanation.importances
    return [by_name[name] for name in ranked.loc[ranked["importance"] > 0, "attribute"].head(most)]


def add_effects(page: Page, model: Any, most: int = ATTRIBUTES_SHOWN) -> None:
    if card := model.score_card():
        add_card(page, card)
    explanation = model.explain_global()
    importances, target = explanation.importances, model.target_
    if importances is None:
        page.section("Effects", f"{NO_TERMS[0].upper()}{NO_TERMS[1:]}.")
        return
    shown = strongest(explanation, model, most)
    captions = model.CAPTIONS
    if target.is_nominal:
        meaning = captions.effects or "The probability of each class, from one attribute alone."
    else:
        meaning = captions.effects or "How the prediction for typical rows moves with one attribute."
    if explanation.words is not None:
        page.section("Words", "A text gets the points of each word that it has, once.")
        page.add(word_gallery(explanation.words))
    if "low" in explanation.effects:
        _add_points(page, explanation, shown, target)
        if shown:
            add_importances(page, importances, target, captions)
        return
    if not shown:
        page.section(captions.heading, "No attribute changes the prediction.")
        return
    tabled = [attribute for attribute in shown if attribute.kind != "string"]
    if not tabled:
        return
    page.section(captions.heading, meaning)
    in_use = int((importances["importance"] > 0).sum())
    if in_use > len(shown):
        page.note(f"The strongest {len(shown)} of the {in_use:,} attributes in use.")
    page.add(effect_gallery(explanation.effects, tabled, target))
    add_importances(page, importances, target, captions)


def gallery_of(effects: pd.DataFrame, attributes: Sequence[Attribute], target: Attribute) -> Gallery:
    """A points model's effects have bands."""
    return (
        points_gallery(effects, attributes)
        if "low" in effects
        else effect_gallery(effects, attributes, target)
    )


def _add_points(
    page: Page, explanation: GlobalExplanation, shown: Sequence[Attribute], target: Attribute
) -> None:
    effects, pairs, totals = explanation.effects, explanation.pairs, explanation.totals
    assert effects is not None
    if not shown:
        page.section("Points", "No attribute changes the prediction.")
        return
    if shown := [attribute for attribute in shown if attribute.kind != "string"]:
        page.section(
            "Points", f"The model's own tables, with {BAND:.0%} bands. A row's points add up to its total."
        )
        if (in_use := effects["attribute"].nunique()) > len(shown):
            page.note(f"The strongest {len(shown)} of the {in_use:,} attributes in use.")
        page.add(points_gallery(effects, shown))
    if pairs is not None:
        page.section(
            "Pairs", "What two attributes add together, beyond their own points. A cross marks thin data."
        )
        page.add(pair_gallery(pairs))
    if totals is not None:
        page.section("From the total to the prediction")
        lines = effects if explanation.words is None else explanation.words
        meaning = f"Probability of {label_text(lines['class'].iloc[0])}" if target.is_nominal else target.name
        page.add(totals_panel(totals, target, meaning))


def add_importances(page: Page, importances: pd.DataFrame, target: Attribute, captions: Captions) -> None:
    in_use = importances[importances["importance"] > 0]
    page.section("Importance", f"{len(in_use):,} of {counted(len(importances), 'attribute')} in use.")
    panel = importance_panel(importances, target, captions.importance)
    if not captions.columns and not panel.figure:
        page.add(panel)
        return
    show = "{:.4f}".format if target.is_nominal else difference_format(target, in_use["importance"].max())
    columns = {"importance": show} | {key: f"{{:{style}}}".format for key, style in captions.columns.items()}
    lines = in_use.sort_values("importance", ascending=False, kind="stable").head(_ATTRIBUTES_LISTED)
    rows = [
        [line["attribute"], *(columns[key](line[key]) for key in columns)] for _, line in lines.iterrows()
    ]
    header = ["Attribute", *map(str.capitalize, columns)]
    if panel.figure:
        page.add(panel)
        page.folded(f"The strongest {len(rows):,} as a table", TextTable("", header, rows))
    else:
        page.add(panel, TextTable("", header, rows, [captions.note]))
