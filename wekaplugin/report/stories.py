"""The plots of one row's explanation."""

import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.stories import RowStory
from wekaplugin.report import style
from wekaplugin.report.effect_plots import evidence_panel
from wekaplugin.report.panel import Panel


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
