"""The plots of one row's explanation."""

import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.stories import RowStory
from wekaplugin.report import style
from wekaplugin.report.effect_plots import evidence_panel
from wekaplugin.report.panel import Panel


def story_panels(story: RowStory, target: Attribute) -> list[Panel]:
    meaning = f"Points for {story.outcome}" if target.is_nominal else "Points"
    texts = [] if story.words is None else story.words.groupby("attribute", sort=False)
    words = (
        evidence_panel("", own.set_index("word")["points"], meaning, f"its words in {name}")
        for name, own in texts
    )
    return [*_attribute_panels(story, target), *words]


def _attribute_panels(story: RowStory, target: Attribute) -> list[Panel]:
    """The contributions, or else the evidence and for a numeric target the shifts."""
    names = [f"{line.name} = {line.value}" for line in story.lines.itertuples()]
    amounts, predicted = pd.Series(story.lines["amount"].to_numpy(), names), f"predicted {story.prediction}"
    if story.weaker:
        amounts[f"{story.weaker:,} weaker, together"] = story.rest
    if target.is_nominal:
        return [evidence_panel(story.title, amounts, f"Evidence for {story.outcome} (nats)", predicted)]
    unit, name = style.differences(target)
    if story.has_contributions:
        return [evidence_panel(story.title, amounts / unit, f"Contribution to {name}", predicted)]
    shifts = pd.Series(story.lines["shift"].to_numpy() / unit, names)
    return [
        evidence_panel(story.title, shifts, f"Shift in {name}", predicted),
        evidence_panel("", amounts, "Evidence for the prediction (nats)", "its evidence"),
    ]
