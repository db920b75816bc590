"""What rides on a choice of class: the class of interest, the costs of mistakes, and the rule of choice."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from wekaplugin.estimator.decision import Decision
from wekaplugin.model.rules import LeastCost, Likeliest, Rule, Threshold


@dataclass(frozen=True, eq=False)
class Stakes:
    """They change no probability, so they apply to every scheme alike. Classes are the problem's.

    The `rule` chooses among the `candidates`: a model cannot predict a class that its training lacked.
    `decision` is the same rule, as our classifiers take it.
    """

    rule: Rule = field(default_factory=Likeliest)
    candidates: np.ndarray | None = None
    positive: int | None = None
    costs: np.ndarray | None = None
    decision: Decision = field(default_factory=Decision)

    def choose(self, probabilities: np.ndarray) -> np.ndarray:
        """Each row's class, or -1 where the scheme gave no probabilities."""
        if self.candidates is None:
            chosen = self.rule.decide(probabilities)
        else:
            chosen = self.candidates[self.rule.decide(probabilities[:, self.candidates])]
        return np.where(probabilities.any(axis=1), chosen, -1)

    @property
    def description(self) -> str:
        """Empty for the usual rule."""
        if isinstance(self.rule, Threshold):
            return f"{self.decision.positive} from a probability of {self.rule.threshold:g} up"
        return "the class of least expected cost" if isinstance(self.rule, LeastCost) else ""

    def to_json(self, classes: Sequence[str]) -> dict[str, Any]:
        """All of it that changes a figure. Empty if nothing was asked for."""
        found = {
            "positive": None if self.positive is None else classes[self.positive],
            "rule": None if isinstance(self.rule, Likeliest) else self.rule.kind,
            "threshold": self.decision.threshold,
            "costs": None if self.costs is None else self.costs.tolist(),
            "rule_costs": self.rule.costs.tolist() if isinstance(self.rule, LeastCost) else None,
        }
        return {key: value for key, value in found.items() if value is not None}


NO_STAKES = Stakes()
