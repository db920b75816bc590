"""The sections for those tables that only some schemes return."""

from typing import Any

from wekaplugin.explain.sections import Context
from wekaplugin.report.page import Page
from wekaplugin.report.search import add_search
from wekaplugin.report.selection import add_selection, training_curves


def add_particulars(page: Page, model: Any, context: Context) -> None:
    if hasattr(model, "history_"):
        add_search(page, model, context)
    if hasattr(model, "curve_"):
        add_selection(page, model, *training_curves(model), context.most)
