"""The page of ``wekaplugin explain``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.sections import Context
from wekaplugin.explain.stories import RowStory
from wekaplugin.report.card import add_card
from wekaplugin.report.model import add_effects
from wekaplugin.report.page import Page
from wekaplugin.report.stories import story_panels

MOST_ROWS = 20


def explanation_page(model: Any, path: str, stories: Sequence[RowStory], context: Context) -> Page:
    is_selector = not hasattr(model, "predict")
    page = Page(
        f"{'Attributes for' if is_selector else 'What predicts'} {model.target_.name}",
        {"File": Path(path).name, "Scheme": type(model).__name__, "Attributes": f"{model.n_features_in_:,}"},
    )
    if not is_selector:
        add_effects(page, model, context.most)
    if stories and len(stories[0].lines):
        _add_rows(page, stories, model.target_)
    model._add_sections(page, context)
    page.section("Model")
    page.folded("The model as text", model.describe())
    return page


def card_page(model: Any, path: str) -> Page:
    page = Page(f"What predicts {model.target_.name}", {"File": Path(path).name})
    add_card(page, model._card())
    return page


def _add_rows(page: Page, stories: Sequence[RowStory], target: Attribute) -> None:
    note = "Evidence adds up to the log posterior, with the prior and a normaliser."
    if stories[0].has_contributions:
        note = "With the baseline, the contributions add up to the prediction."
    elif not target.is_nominal:
        note = f"A shift is how far one attribute moves the prediction, given the others. {note}"
    page.section("Rows", note + f" The first {MOST_ROWS} rows are drawn." * (len(stories) > MOST_ROWS))
    page.add(*(panel for story in stories[:MOST_ROWS] for panel in story_panels(story, target)))
