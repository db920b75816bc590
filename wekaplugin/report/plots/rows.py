"""The plots of one row's explanation."""

import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.rows import RowExplanation
from wekaplugin.report.plots import style
from wekaplugin.report.plots.effects import evidence_panel
from wekaplugin.report.plots.panel import Panel


def row_panels(row: RowExplanation, target: Attribute) -> list[Panel]:
    meaning = f"Points for {row.outcome}" if target.is_nominal else "Points"
    texts = [] if row.words is None else row.words.groupby("attribute", sort=False)
    words = (
        evidence_panel("", own.set_index("word")["points"], meaning, f"its words in {name}")
        for name, own in texts
    )
    return [*_attribute_panels(row, target), *words]


def _attribute_panels(row: RowExplanation, target: Attribute) -> list[Panel]:
    """The points or contributions, or else the evidence and for a numeric target the shifts."""
    names = [f"{line.name} = {line.value}" for line in row.lines.itertuples()]
    amounts, predicted = pd.Series(row.lines["amount"].to_numpy(), names), f"predicted {row.prediction}"
    if row.weaker:
        amounts[f"{row.weaker:,} weaker, together"] = row.rest
    if row.amounts == "points":
        return [evidence_panel(row.title, amounts, row.table.header[-1], predicted)]
    if target.is_nominal:
        return [evidence_panel(row.title, amounts, f"Evidence for {row.outcome} (nats)", predicted)]
    unit, name = style.differences(target)
    if row.amounts == "contributions":
        return [evidence_panel(row.title, amounts / unit, f"Contribution to {name}", predicted)]
    shifts = pd.Series(row.lines["shift"].to_numpy() / unit, names)
    return [
        evidence_panel(row.title, shifts, f"Shift in {name}", predicted),
        evidence_panel("", amounts, "Evidence for the prediction (nats)", "its evidence"),
    ]
