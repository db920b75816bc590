"""One row's explanation, cut down to what a person reads, for text and for plots."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.frames import label_text
from wekaplugin.data.writing import cell_texts
from wekaplugin.explain.evidence import LocalExplanation
from wekaplugin.explain.text import difference_format
from wekaplugin.text.cells import format_cells


@dataclass(frozen=True, eq=False)
class RowStory:
    """`lines` has attribute, value, evidence and shift, strongest first. `parts` is its line of `rows`.

    `contributions` has term, value and amount, if the model has any.
    """

    title: str
    prediction: str
    outcome: str
    lines: pd.DataFrame
    weaker: int
    weaker_evidence: float
    parts: pd.Series
    contributions: pd.DataFrame | None = None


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
        None if local.contributions is None else _amounts(model, local.contributions.iloc[at], cells, most)
    )
    return RowStory(title, prediction, outcome, lines, len(rest), float(rest.sum()), parts, amounts)


def _amounts(model: Any, amounts: pd.Series, cells: np.ndarray, most: int) -> pd.DataFrame:
    order, terms = np.argsort(-amounts.abs().to_numpy(), kind="stable"), model.model_.terms
    values = (
        " & ".join(value_text(model.attributes_[j], cells[j]) for j in terms[at].columns) for at in order
    )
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
