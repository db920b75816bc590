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
    """The evidence, and for a numeric target the contributions or shifts, which are in its units."""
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
    meaning = f"Shift in {name}"
    if (lines := story.contributions) is not None:
        names = [" = ".join(filter(None, each)) for each in zip(lines["term"], lines["value"], strict=True)]
        shifts, meaning = pd.Series(lines["amount"].to_numpy() / unit, names), f"Contribution to {name}"
    return [
        evidence_panel(story.title, shifts, meaning, predicted),
        evidence_panel("", evidence, "Evidence for the prediction (nats)", "its evidence"),
    ]
