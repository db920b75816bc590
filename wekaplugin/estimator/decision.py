"""What the user asks of a classifier's choices, checked against the classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from wekaplugin.data.io.costs import costs_text, parse_costs
from wekaplugin.data.schema.frames import label_text
from wekaplugin.errors import DataError, OptionError
from wekaplugin.model.rules import LeastCost, Likeliest, Rule, Threshold
from wekaplugin.text.tables import align_columns


@dataclass(frozen=True)
class Decision:
    """The values of `DECISION_OPTIONS`."""

    positive: Any = None
    threshold: float | None = None
    cost_matrix: Any = None

    def rule(self, classes: Sequence[str], declared: Sequence[str] = ()) -> Rule:
        """For probabilities of `classes`. A cost matrix in WEKA's text follows the `declared` labels."""
        declared = declared or classes
        positive = None if self.positive is None else label_text(self.positive)
        if positive is not None and positive not in declared:
            raise DataError(f"the positive class {positive!r} is not one of {', '.join(declared[:12])}")
        if self.threshold is not None:
            if positive is None:
                raise OptionError("a threshold needs a positive class: the one whose probability it cuts")
            if self.cost_matrix is not None:
                raise OptionError("a threshold and least cost each choose the class; give only one")
            if positive in classes:
                return Threshold(classes.index(positive), float(self.threshold))
        if self.cost_matrix is None:
            return Likeliest()
        return LeastCost(reordered(*self.costs(classes, declared), classes))

    def costs(self, classes: Sequence[str], declared: Sequence[str]) -> tuple[np.ndarray, Sequence[str]]:
        """The cost matrix, and the labels that it follows."""
        if isinstance(self.cost_matrix, str):
            return parse_costs(self.cost_matrix, declared), declared
        return parse_costs(costs_text(self.cost_matrix), classes), classes


def reordered(costs: np.ndarray, labels: Sequence[str], wanted: Sequence[str]) -> np.ndarray:
    """A matrix over `labels`, as one over `wanted`."""
    if unknown := [label for label in wanted if label not in labels]:
        raise DataError(f"the cost matrix has no row for the class {unknown[0]!r}")
    places = [labels.index(label) for label in wanted]
    return costs[np.ix_(places, places)]


def rule_text(rule: Rule, classes: Sequence[str]) -> str:
    """Empty for the usual rule."""
    if isinstance(rule, Threshold):
        return f"It predicts {classes[rule.positive]} from a probability of {rule.threshold:g} up."
    if isinstance(rule, LeastCost):
        return f"It predicts the class of least expected cost:\n\n{costs_table(rule.costs, classes)}"
    return ""


def costs_table(costs: np.ndarray, classes: Sequence[str]) -> str:
    rows = ([f"  {label}", *(f"{cost:g}" for cost in row)] for label, row in zip(classes, costs, strict=True))
    return align_columns([["  actual \\ predicted", *classes], *rows])
