"""One row's explanation, cut down to what a person reads, for text and for plots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.schema.frames import label_text
from wekaplugin.data.schema.texts import cell_texts
from wekaplugin.explain.evidence import LocalExplanation
from wekaplugin.explain.text import difference_format
from wekaplugin.explain.words import ANY_TEXT, BLANK
from wekaplugin.text.cells import format_cells


@dataclass(frozen=True, eq=False)
class RowExplanation:
    """`parts` is the row's line of `rows`, and `words` has attribute, word and points.

    `lines` have a name, a value and an amount: a contribution, or else evidence, beside a shift. The
    `weaker` ones are left out, and add up to `rest`.
    """

    title: str
    prediction: str
    outcome: str
    lines: pd.DataFrame
    weaker: int
    rest: float
    parts: pd.Series
    words: pd.DataFrame | None = None

    @property
    def has_contributions(self) -> bool:
        return "shift" not in self.lines


def explain_row(
    model: Any, local: LocalExplanation, at: int, inputs: Dataset, title: str, most: int
) -> RowExplanation:
    """Line `at` of `local`, and of `inputs`, which has the model's header."""
    parts, cells = local.rows.iloc[at], inputs.take(np.array([at])).dense()[0]
    if local.contributions is not None:
        amounts, columns, more = local.contributions.iloc[at], [t.columns for t in model.model_.terms], {}
    else:
        assert local.evidence is not None
        amounts, columns = local.evidence.iloc[at], [(j,) for j in model.model_.used]
        more = {"shift": local.shifts.iloc[at].to_numpy()}
    order = np.argsort(-amounts.abs().to_numpy(), kind="stable")
    lines = pd.DataFrame({"name": amounts.index, "amount": amounts.to_numpy(), **more}).iloc[order[:most]]
    values = [" & ".join(value_text(inputs.attributes[j], cells[j]) for j in columns[k]) for k in lines.index]
    if model.target_.is_nominal:
        outcome = label_text(parts["outcome"])
        prediction = f"{outcome} ({_percent(parts['probability'])})"
    else:
        prediction, outcome = (_target_text(model, parts[key]) for key in ("prediction", "outcome"))
    rest = amounts.to_numpy()[order[most:]]
    words = None if local.words is None else _words(local.words[local.words["row"] == at], most)
    return RowExplanation(
        title, prediction, outcome, lines.assign(value=values), len(rest), rest.sum(), parts, words
    )


def _words(found: pd.DataFrame, most: int) -> pd.DataFrame:
    """Each text's strongest words, from those that give most to those that take most, and then the rest."""
    lines = []
    for name, own in found.groupby("attribute", sort=False):
        points = own.set_index("word")["points"]
        start, points = (
            points[points.index.isin([ANY_TEXT, BLANK])],
            points.drop([ANY_TEXT, BLANK], errors="ignore"),
        )
        weaker = [(f"({len(points) - most:,} weaker)", points.iloc[most:].sum())] * (len(points) > most)
        shown = [*points.head(most).sort_values(ascending=False).items(), *weaker, *start.items()]
        lines += [(name, *line) for line in shown]
    return pd.DataFrame(lines, columns=["attribute", "word", "points"])


def value_text(attribute: Attribute, cell: float) -> str:
    if np.isnan(cell):
        return "missing"
    if attribute.kind == "numeric":
        return f"{cell:z.15g}" if abs(cell) >= 1e5 else f"{cell:z.6g}"
    return (
        "a new label"
        if cell == UNSEEN and attribute.is_nominal
        else cell_texts(attribute, np.array([cell]))[0]
    )


def _target_text(model: Any, value: float) -> str:
    low, high = model.model_.prior.outcomes.values[[0, -1]]
    if model.target_.kind == "date" or not 1e-5 < high - low < 1e12:
        return format_cells(model.target_, np.array([value, low, high]))[0]
    return difference_format(model.target_, (high - low) / 10)(value)


def _percent(probability: float) -> str:
    return "over 99.9%" if probability > 0.999 else f"{probability:.1%}"
