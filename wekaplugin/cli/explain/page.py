"""The page of ``wekaplugin explain``."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.stories import RowStory
from wekaplugin.report import style
from wekaplugin.report.effect_plots import evidence_panel
from wekaplugin.report.model import add_effects, add_search
from wekaplugin.report.page import Page
from wekaplugin.report.panel import Panel
from wekaplugin.schemes.snb.report import add_selection, training_curves
from wekaplugin.text.tables import Table

MOST_ROWS = 20


def explanation_page(
    model: Any, path: str, most: int, stories: Sequence[RowStory], real: Dataset | None, nearest: Table | None
) -> Page:
    """`real` holds a file's rows under the model's attributes and target, if the file has the target."""
    is_selector = not hasattr(model, "predict")
    page = Page(
        f"{'Attributes for' if is_selector else 'What predicts'} {model.target_.name}",
        {"File": Path(path).name, "Scheme": type(model).__name__, "Attributes": f"{model.n_features_in_:,}"},
    )
    if is_selector:
        add_selection(page, model, *training_curves(model), most)
    else:
        add_effects(page, model, most=most)
    if stories and len(stories[0].lines):
        _add_rows(page, stories, model.target_)
    add_search(page, model, real, nearest=nearest)
    page.section("Model")
    page.folded("The model as text", model.describe())
    return page


def story_panels(story: RowStory, target: Attribute) -> list[Panel]:
    """The evidence, and for a numeric target the shifts, which are in its units."""
    names = [f"{line.attribute} = {line.value}" for line in story.lines.itertuples()]
    evidence = pd.Series(story.lines["evidence"].to_numpy(), names)
    if story.weaker:
        evidence = pd.concat(
            [evidence, pd.Series({f"{story.weaker:,} weaker, together": story.weaker_evidence})]
        )
    predicted = f"predicted {story.prediction}"
    if target.is_nominal:
        return [evidence_panel(story.title, evidence, f"Evidence for {story.outcome} (nats)", predicted)]
    unit, name = style.differences(target)
    shifts = pd.Series(story.lines["shift"].to_numpy() / unit, names)
    return [
        evidence_panel(story.title, shifts, f"Shift in {name}", predicted),
        evidence_panel("", evidence, "Evidence for the prediction (nats)", "its evidence"),
    ]


def _add_rows(page: Page, stories: Sequence[RowStory], target: Attribute) -> None:
    note = "Evidence adds up to the log posterior, with the prior and a normaliser."
    if not target.is_nominal:
        note = f"A shift is how far one attribute moves the prediction, given the others. {note}"
    page.section("Rows", note + f" The first {MOST_ROWS} rows are drawn." * (len(stories) > MOST_ROWS))
    page.add(*(panel for story in stories[:MOST_ROWS] for panel in story_panels(story, target)))
