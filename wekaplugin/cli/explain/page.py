"""The page of ``wekaplugin explain``."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from wekaplugin.estimator.decision import rule_text
from wekaplugin.explain.rows import RowExplanation, rows_note
from wekaplugin.explain.sections import Context
from wekaplugin.report.card import add_card
from wekaplugin.report.model import add_effects
from wekaplugin.report.page import Page
from wekaplugin.report.particulars import add_particulars
from wekaplugin.report.plots.rows import row_panels
from wekaplugin.text.tables import counted

MOST_ROWS = 20


def explanation_page(
    model: Any, path: str, explained: Sequence[RowExplanation], context: Context, data_file: str | None
) -> Page:
    is_selector = not hasattr(model, "predict")
    facts = {
        "File": Path(path).name,
        "Scheme": type(model).__name__,
        "Attributes": f"{model.n_features_in_:,}",
    }
    if rule := hasattr(model, "rule_") and rule_text(model.rule_, model.target_.labels):
        facts["Decision"] = rule.partition(":\n")[0]
    page = Page(f"{'Attributes for' if is_selector else 'What predicts'} {model.target_.name}", facts)
    if explained and data_file and len(explained[0].lines):
        shown = explained[:MOST_ROWS]
        source = (
            f"{len(shown):,} of the {counted(len(context.row_numbers), 'row')} of {Path(data_file).name}."
        )
        page.section("Rows", f"{source} {rows_note(shown[0], model.target_)}")
        for row in shown:
            page.heading(row.table.title)
            panels = (replace(panel, title="", figure="") for panel in row_panels(row, model.target_))
            page.add(replace(row.table, title=""), *panels)
    if not is_selector:
        add_effects(page, model, context.most, name=Path(path).name)
    add_particulars(page, model, context)
    page.section("Model")
    page.folded("The model as text", model.describe())
    return page


def card_page(model: Any, path: str) -> Page:
    page = Page(f"What predicts {model.target_.name}", {"File": Path(path).name})
    add_card(page, model.score_card(), f"{Path(path).name}, checksum {model.checksum()[:12]}")
    return page
