"""One row's explanation, cut down to what a person reads, for text and for plots."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.frames import label_text
from wekaplugin.data.writing import cell_texts
from wekaplugin.explain.evidence import LocalExplanation
from wekaplugin.explain.text import difference_format
from wekaplugin.explain.words import ANY_TEXT, BLANK
from wekaplugin.text.cells import format_cells


@dataclass(frozen=True, eq=False)
class RowStory:
    """`lines` has attribute, value, evidence and shift, strongest first. `parts` is its line of `rows`.

    `contributions` has term, value and amount, if the model has any. `words` has attribute, word and points.
    """

    title: str
    prediction: str
    outcome: str
    lines: pd.DataFrame
    weaker: int
    weaker_evidence: float
    parts: pd.Series
    contributions: pd.DataFrame | None = None
    words: pd.DataFrame | None = None


def row_story(
    model: Any, local: LocalExplanation, at: int, inputs: Dataset, title: str, most: int
) -> RowStory:
    """Line `at` of `local`, and of `inputs`, which has the model's header."""
    evidence, shifts, parts = local.evidence.iloc[at], local.shifts.iloc[at], local.rows.iloc[at]
    order = np.argsort(-evidence.abs().to_numpy(), kind="stable")
    shown, cells = order[:most], inputs.take(np.array([at])).dense()[0]
    columns = pd.Index(inputs.names).get_indexer(evidence.index[shown])
    lines = pd.DataFrame(
        {
            "attribute": evidence.index[shown],
            "value": [value_text(inputs.attributes[j], cells[j]) for j in columns],
            "evidence": evidence.to_numpy()[shown],
            "shift": shifts.to_numpy()[shown],
        }
    )
    if model.target_.is_nominal:
        outcome = label_text(parts["outcome"])
        prediction = f"{outcome} ({_percent(parts['probability'])})"
    else:
        prediction, outcome = (_target_text(model, parts[key]) for key in ("prediction", "outcome"))
    rest = evidence.to_numpy()[order[most:]]
    amounts = (
        None
        if local.contributions is None
        else _amounts(model, local.contributions.iloc[at], inputs.attributes, cells, most)
    )
    words = None if local.words is None else _words(local.words[local.words["row"] == at], most)
    return RowStory(title, prediction, outcome, lines, len(rest), float(rest.sum()), parts, amounts, words)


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


def _amounts(
    model: Any, amounts: pd.Series, attributes: Sequence[Attribute], cells: np.ndarray, most: int
) -> pd.DataFrame:
    order, terms = np.argsort(-amounts.abs().to_numpy(), kind="stable"), model.model_.terms
    values = (" & ".join(value_text(attributes[j], cells[j]) for j in terms[at].columns) for at in order)
    lines = list(zip(amounts.index[order[:most]], values, amounts.iloc[order], strict=False))
    if len(order) > most:
        lines.append((f"{len(order) - most:,} weaker", "", amounts.iloc[order[most:]].sum()))
    return pd.DataFrame(lines, columns=["term", "value", "amount"])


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
