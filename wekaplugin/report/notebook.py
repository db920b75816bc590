"""A fitted estimator as it shows itself in Jupyter: its curves, pairs or card, with no script."""

from typing import Any

from wekaplugin.report.card import add_card
from wekaplugin.report.model import add_effects
from wekaplugin.report.page import Page
from wekaplugin.report.selection import add_selection, training_curves

_ATTRIBUTES_SHOWN = 12


def notebook_html(model: Any) -> str:
    page = Page(repr(model), {})
    if card := model.score_card():
        add_card(page, card, type(model).__name__)
    elif hasattr(model, "predict"):
        add_effects(page, model, is_brief=True)
    else:
        add_selection(page, model, *training_curves(model), _ATTRIBUTES_SHOWN)
    return page.fragment()
