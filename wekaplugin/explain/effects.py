"""What a model has learned: each attribute's effect across its range, and its importance."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.summary import Summary
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Reader
from wekaplugin.parallel import checkpoint
from wekaplugin.text.cells import format_cells

_VALUES_AT_ONCE = 64
_EFFECT_TYPES = {"attribute": str, "value": float, "label": str, "share": float, "effect": float}


@dataclass(frozen=True, eq=False)
class GlobalExplanation:
    """Named tables. One that does not apply to the model is None.

    Attributes
    ----------
    importances : attribute, importance; strongest first. SNB adds level and weight.
    effects : attribute, value, label, share, effect; for a classifier also class and probability.
        In a Pooled model the effect is the points themselves, and low and high are their 95% band.
    pairs : first, first_value, first_label, likewise second, share, effect: each cell of each pair's table
    totals : total, and prediction, lower and upper, or probability: a Pooled model's last table
    quantiles : attribute, value: for a Pooled model, up to 19 values that cut its rows into equal parts
    words : attribute, word, share, effect; for a classifier also class. The points of each word of a text,
        of "(any text)", which every text with a word gets besides, and of a "(blank)".
    surrogates : error_increase, for each artificial row in the order of `surrogates_`
    neighbours : surrogate, row, distance: the training rows nearest to each, by their position in X
    """

    importances: pd.DataFrame | None = None
    effects: pd.DataFrame | None = None
    surrogates: pd.DataFrame | None = None
    neighbours: pd.DataFrame | None = None
    pairs: pd.DataFrame | None = None
    totals: pd.DataFrame | None = None
    words: pd.DataFrame | None = None
    quantiles: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Effect:
    """One attribute's lines of the table of effects. For a classifier, arrays are (values, classes)."""

    column: int
    importance: float
    values: np.ndarray
    labels: Sequence[str]
    shares: np.ndarray
    effects: np.ndarray
    probabilities: np.ndarray | None = None


def numeric_effects(
    model: Model, prediction: str, summary: Summary, attributes: Sequence[Attribute], ranges: np.ndarray
) -> Iterator[Effect]:
    """Partial dependence: the mean prediction for the typical rows with one attribute set, less its average.

    A term alone would mislead. Where terms were fitted together, each makes sense only beside the others.
    """
    outcomes, typical = model.prior.outcomes, summary.typical
    totals = model.totals(typical, outcomes)
    for j, terms in model.covering.items():
        values, shares = summary.axis(j, attributes[j], ranges[j])
        readers = [(model.reader(term, outcomes), term.columns) for term in terms]
        others = totals - sum(read(typical[:, columns]) for read, columns in readers)
        means = np.empty(len(values))
        for start in range(0, len(values), _VALUES_AT_ONCE):
            checkpoint()
            part = slice(start, start + _VALUES_AT_ONCE)
            varied = sum((_varied(*each, typical, j, values[part]) for each in readers), others)
            log_joint = outcomes.log_joint(varied.reshape(-1, varied.shape[-1]))
            points = outcomes.point(log_joint, prediction).reshape(varied.shape[:2])
            means[part] = np.average(points, axis=1, weights=summary.typical_shares)
        effects = means - (shares @ means if shares.any() else means[:1])
        labels = format_cells(attributes[j], values)
        yield Effect(j, float(shares @ np.abs(effects)), values, labels, shares, effects)


def _varied(
    read: Reader, columns: tuple[int, ...], rows: np.ndarray, column: int, values: np.ndarray
) -> np.ndarray:
    """A term's points for `rows` with one column set to each value: values by rows (or 1) by totals."""
    cells = np.tile(rows[: len(rows) if len(columns) > 1 else 1, columns], (len(values), 1, 1))
    cells[..., columns.index(column)] = values[:, None]
    return read(cells.reshape(-1, len(columns))).reshape(*cells.shape[:2], -1)


def class_effects(
    model: Model, summary: Summary, attributes: Sequence[Attribute], ranges: np.ndarray
) -> Iterator[Effect]:
    """The evidence for each class. Importance is the mean probability that the attribute alone moves."""
    outcomes = model.prior.outcomes
    for term in (term for term in model.terms if len(term.columns) == 1):
        checkpoint()
        (j,) = term.columns
        values, shares = summary.axis(j, attributes[j], ranges[j])
        evidence = outcomes.evidence(outcomes.logs(model.reader(term, outcomes)(values[:, None])))
        alone = np.exp(outcomes.normalised(outcomes.log_prior) + evidence)
        importance = float(shares @ np.abs(alone - shares @ alone).sum(axis=1)) / 2
        yield Effect(j, importance, values, format_cells(attributes[j], values), shares, evidence, alone)


def global_tables(
    found: Iterable[Effect], attributes: Sequence[Attribute], classes: np.ndarray | None = None
) -> GlobalExplanation:
    effects = strongest_first(found)
    importances = np.zeros(len(attributes))
    importances[[effect.column for effect in effects]] = [effect.importance for effect in effects]
    return GlobalExplanation(
        importances_table(attributes, importances), effects_table(effects, attributes, classes)
    )


def strongest_first(found: Iterable[Effect]) -> list[Effect]:
    return sorted(found, key=lambda effect: (-effect.importance, effect.column))


def importances_table(attributes: Sequence[Attribute], importances: np.ndarray, **more: Any) -> pd.DataFrame:
    """`more` are further columns, with an entry for each attribute."""
    table = pd.DataFrame({"attribute": [a.name for a in attributes], "importance": importances, **more})
    return table.sort_values("importance", ascending=False, kind="stable", ignore_index=True)


def effects_table(
    effects: Sequence[Effect], attributes: Sequence[Attribute], classes: np.ndarray | None
) -> pd.DataFrame:
    """A line for each value, or for each value and class."""

    def joined(parts: Iterable[Any], times: int = 1 if classes is None else len(classes)) -> np.ndarray:
        return np.repeat(np.concatenate([np.empty(0), *map(np.ravel, parts)]), times)

    columns = {
        "attribute": joined(np.full(len(e.values), attributes[e.column].name, object) for e in effects),
        "value": joined(e.values + (np.nan if attributes[e.column].is_nominal else 0) for e in effects),
        "label": joined(np.array(e.labels, dtype=object) for e in effects),
        "share": joined(e.shares for e in effects),
        "effect": joined((e.effects for e in effects), 1),
    }
    table = pd.DataFrame(columns).astype(_EFFECT_TYPES)
    if classes is not None:
        table.insert(4, "class", np.tile(classes, len(table) // len(classes)))
        table["probability"] = joined((e.probabilities for e in effects), 1)
    return table
