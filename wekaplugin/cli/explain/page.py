"""The page of ``wekaplugin explain``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.rows import RowExplanation
from wekaplugin.explain.sections import Context
from wekaplugin.report.card import add_card
from wekaplugin.report.model import add_effects
from wekaplugin.report.page import Page
from wekaplugin.report.particulars import add_particulars
from wekaplugin.report.plots.rows import row_panels

MOST_ROWS = 20


def explanation_page(model: Any, path: str, explained: Sequence[RowExplanation], context: Context) -> Page:
    is_selector = not hasattr(model, "predict")
    page = Page(
        f"{'Attributes for' if is_selector else 'What predicts'} {model.target_.name}",
        {"File": Path(path).name, "Scheme": type(model).__name__, "Attributes": f"{model.n_features_in_:,}"},
    )
    if not is_selector:
        add_effects(page, model, context.most)
    if explained and len(explained[0].lines):
        _add_rows(page, explained, model.target_)
    add_particulars(page, model, context)
    page.section("Model")
    page.folded("The model as text", model.describe())
    return page


def card_page(model: Any, path: str) -> Page:
    page = Page(f"What predicts {model.target_.name}", {"File": Path(path).name})
    add_card(page, model.score_card())
    return page


def _add_rows(page: Page, explained: Sequence[RowExplanation], target: Attribute) -> None:
    note = "Evidence adds up to the log posterior, with the prior and a normaliser."
    if explained[0].has_contributions:
        note = "With the baseline, the contributions add up to the prediction."
    elif not target.is_nominal:
        note = f"A shift is how far one attribute moves the prediction, given the others. {note}"
    page.section("Rows", note + f" The first {MOST_ROWS} rows are drawn." * (len(explained) > MOST_ROWS))
    page.add(*(panel for row in explained[:MOST_ROWS] for panel in row_panels(row, target)))
