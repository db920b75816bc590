"""The sections that show a fitted model, on whichever page."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.estimator.explainable import NO_TERMS
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.points import BAND, PointsModel
from wekaplugin.explain.sections import Captions
from wekaplugin.explain.text import ATTRIBUTES_SHOWN, difference_format
from wekaplugin.report.adding import add_tables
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


def drawable(explanation: GlobalExplanation, model: Any) -> list[Attribute]:
    """The model's attributes, and its subtotals."""
    assert explanation.effects is not None
    names = {attribute.name for attribute in model.attributes_}
    return [
        *model.attributes_,
        *(Attribute(n) for n in explanation.effects["attribute"].unique() if n not in names),
    ]


def add_effects(
    page: Page, model: Any, most: int = ATTRIBUTES_SHOWN, *, name: str = "", is_brief: bool = False
) -> None:
    """`name` is the model's, for its card. If it `is_brief` there are only the plots of the terms."""
    if card := model.score_card():
        add_card(page, card, name)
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
        view = model.points_model()
        _add_points(
            page, explanation, [*shown, *drawable(explanation, model)[len(model.attributes_) :]], view
        )
        if shown and not is_brief:
            if not card:
                add_tables(page, view)
            add_importances(page, importances, target, captions)
        if view.history:
            page.section("Revisions")
            for sentence in view.history:
                page.note(sentence)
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


def gallery_of(explanation: GlobalExplanation, attributes: Sequence[Attribute], target: Attribute) -> Gallery:
    """A points model's effects have bands."""
    effects = explanation.effects
    assert effects is not None
    if "low" in effects:
        return points_gallery(effects, attributes, explanation.quantiles)
    return effect_gallery(effects, attributes, target)


def _add_points(
    page: Page, explanation: GlobalExplanation, shown: Sequence[Attribute], view: PointsModel
) -> None:
    effects, pairs, totals = explanation.effects, explanation.pairs, explanation.totals
    assert effects is not None
    if not shown:
        page.section("Points", "No attribute changes the prediction.")
        return
    if shown := [attribute for attribute in shown if (effects["attribute"] == attribute.name).any()]:
        note = f"Each term's points, with {BAND:.0%} bands. With the base they add up to a row's total."
        marks = " The marks under a curve cut the training rows into equal parts."
        page.section(
            "Points", note + marks * (explanation.quantiles is not None and not view.has_whole_points)
        )
        if (in_use := effects["attribute"].nunique()) > len(shown):
            page.note(f"The strongest {len(shown)} of the {in_use:,} attributes in use.")
        page.add(points_gallery(effects, shown, explanation.quantiles))
    if pairs is not None:
        note = "A cross marks a cell with few training rows, and a star a line beyond them all."
        page.section("Pairs", f"What two attributes add together, beyond their own points. {note}")
        page.add(pair_gallery(pairs))
    if totals is not None:
        page.section("From the total to the prediction")
        subject = "Risk" if view.link.risks else "Probability" if view.favoured else view.target.name
        page.add(
            totals_panel(
                totals, view.target, subject + f" of {view.adverse}" if "probability" in totals else subject
            )
        )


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
