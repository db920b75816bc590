"""How the user wants predictions judged, checked against a problem before any fit."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any

import numpy as np

from wekaplugin.data.io.costs import costs_text, read_costs
from wekaplugin.data.schema.frames import label_text
from wekaplugin.errors import DataError, OptionError
from wekaplugin.estimator.decision import Decision, reordered
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.stakes import Stakes
from wekaplugin.model.rules import Likeliest
from wekaplugin.options.measures import MEASURES


@dataclass(frozen=True)
class Judging:
    """`cost_file` prices the mistakes, and with `min_cost` it chooses the class too."""

    measure: str | None = None
    decision: Decision = field(default_factory=Decision)
    cost_file: str | None = None
    min_cost: bool = False

    def __post_init__(self) -> None:
        if self.min_cost and self.cost_file is None:
            raise OptionError("-min-cost needs the costs: give -m FILE")
        if self.min_cost and self.decision.cost_matrix is not None:
            raise OptionError("-min-cost and -cost-matrix each give the costs to choose by; give only one")
        has_costs = self.cost_file is not None or self.decision.cost_matrix is not None
        given = {"": True, "-positive": self.decision.positive is not None, "-m": has_costs}
        if self.measure is not None and not given[needed := MEASURES[self.measure].needs]:
            raise OptionError(f"-compare {self.measure} needs {needed}")

    def applied(self, problem: Problem) -> Problem:
        """For models that are yet to be fitted."""
        if problem.classes is None:
            return self._with_measure(self._numeric(problem))
        trained = slice(problem.first_row_of_tested_file or None)
        present = set(problem.targets[trained][problem.data.weights[trained] > 0].tolist())
        known = [label for code, label in enumerate(problem.classes) if code in present]
        stakes = self._stakes(problem, Decision(), known, problem.classes)
        if stakes.positive is not None and stakes.positive not in present:
            cause = f"no training row has the positive class {self.decision.positive!r}"
            raise DataError(cause, problem.data.source)
        return self._with_measure(replace(problem, stakes=stakes))

    def applied_to_saved(self, problem: Problem, model: Any, labels_in_file: Sequence[str]) -> Problem:
        """The `model` keeps its own rule, unless another is asked for: then it takes that on."""
        if problem.classes is None:
            return self._numeric(problem)
        known = model.target_.labels
        # A model of release 0.1 has forgotten the order of its training file's labels.
        declared = model.declared_labels_ or tuple(dict.fromkeys([*labels_in_file, *known]))
        stakes = self._stakes(problem, model.decision(), known, declared)
        model.declared_labels_ = declared
        model.set_params(**asdict(stakes.decision))
        return replace(problem, stakes=stakes)

    def _stakes(
        self, problem: Problem, saved: Decision, known: Sequence[str], declared: Sequence[str]
    ) -> Stakes:
        classes = problem.classes or ()
        costs = None if self.cost_file is None else read_costs(self.cost_file, declared)
        asked = self.decision
        if self.min_cost and costs is not None:
            asked = replace(asked, cost_matrix=costs_text(costs))
        if asked.positive is None:
            asked = replace(asked, positive=saved.positive)
        asks_for_rule = asked.threshold is not None or asked.cost_matrix is not None
        decision = asked if asks_for_rule or saved.threshold is saved.cost_matrix is None else saved
        try:
            asked.rule(known, declared)
            rule = decision.rule(known, declared)
            if costs is not None:
                costs = reordered(costs, declared, classes)
            elif decision.cost_matrix is not None:
                own, labels = decision.costs(known, declared)
                costs = reordered(own, labels, classes) if set(classes) <= set(labels) else None
        except DataError as error:
            raise DataError(error.cause, problem.data.source) from None
        candidates = None if isinstance(rule, Likeliest) else np.array(list(map(classes.index, known)))
        label = None if asked.positive is None else label_text(asked.positive)
        return Stakes(rule, candidates, classes.index(label) if label in classes else None, costs, decision)

    def _numeric(self, problem: Problem) -> Problem:
        if problem.kind == "survival" and self.decision == Decision(self.decision.positive):
            return replace(problem, stakes=Stakes(decision=self.decision))  # it names the event
        if self.decision != Decision() or self.cost_file is not None:
            target = problem.data.attributes[problem.target]
            cause = f"-positive, -threshold and costs are for classes, but {target.name!r} is {target.kind}"
            raise DataError(f"{cause}; -nominal makes it a class", problem.data.source)
        return problem

    def _with_measure(self, problem: Problem) -> Problem:
        if self.measure is None:
            return problem
        kinds = {problem.kind, problem.field and problem.field.kind}
        if self.measure not in (
            suitable := [name for name, each in MEASURES.items() if kinds & set(each.targets)]
        ):
            cause = f"-compare {self.measure} does not suit a {problem.kind} target"
            raise DataError(f"{cause}, which has {', '.join(suitable)}", problem.data.source)
        return replace(problem, chosen_measure=self.measure)
