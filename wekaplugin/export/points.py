"""A fitted model as points that add up, under the names that ``predict`` and every export give them."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import OptionError
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Term
from wekaplugin.model.rules import Likeliest, Rule
from wekaplugin.model.tables import ClassPrior, CurvePrior, Table
from wekaplugin.model.totals import OddsPrior, TablePrior
from wekaplugin.model.words import Words


@dataclass(frozen=True, eq=False)
class Points:
    """The totals are `prior.base` plus each term's points. `attributes` and `ranges` are the header's."""

    attributes: tuple[Attribute, ...]
    ranges: np.ndarray
    target: Attribute
    model: Model
    rule: Rule
    prior: OddsPrior | TablePrior

    @classmethod
    def of(cls, estimator: Any) -> "Points":
        model: Any = getattr(estimator, "model_", None) if hasattr(estimator, "predict") else None
        prior = getattr(model, "prior", None)
        if isinstance(prior, CurvePrior):
            raise OptionError("a PooledNBR of release 0.1 has no points that add up; refit it")
        if isinstance(prior, ClassPrior):
            count = len(prior.logs)
            curves = np.array([[0.0, 1.0]]) if count == 2 else np.eye(count)
            prior = OddsPrior(prior.as_points(prior.logs), np.zeros(count), curves)
        if not isinstance(prior, OddsPrior | TablePrior):
            kind = type(estimator).__name__
            raise OptionError(f"this {kind} has no points that add up; PooledNBR, PooledNB and SNB have")
        rule = getattr(estimator, "rule_", Likeliest())
        return cls(estimator.attributes_, estimator.ranges_, estimator.target_, model, rule, prior)

    @property
    def is_by_class(self) -> bool:
        """Whether each class has a total of its own. Otherwise the first total gives the prediction."""
        return self.target.is_nominal and len(self.prior.base) > 1

    @property
    def favoured(self) -> list[str]:
        """The class that each total speaks for. A numeric target has none."""
        if isinstance(self.prior, TablePrior):
            return []
        return [self.target.labels[k] for k in self.prior.curves.argmax(axis=1)]

    @cached_property
    def suffixes(self) -> list[str]:
        """What tells the totals' names apart."""
        if self.is_by_class:
            return [f"_{label}" for label in self.target.labels]
        return ["", "_spread"][: len(self.prior.base)]

    @property
    def shown(self) -> int:
        """How many of the totals bear on the prediction."""
        return len(self.suffixes) if self.is_by_class else 1

    @cached_property
    def used(self) -> dict[int, Attribute]:
        return {j: self.attributes[j] for j in self.model.used}

    @cached_property
    def columns(self) -> list[Attribute]:
        """Those of ``-points``: the base, and then term by term."""
        stems = ["base_points", *(f"points_{self.name(term)}" for term in self.model.terms)]
        columns, seen = [], Counter[str]()
        for name in (stem + suffix for stem in stems for suffix in self.suffixes[: self.shown]):
            seen[name] += 1  # an attribute may be called "a & b"
            columns.append(Attribute(name if seen[name] == 1 else f"{name} ({seen[name]})"))
        return columns

    def name(self, term: Term) -> str:
        return " & ".join(self.attributes[j].name for j in term.columns)

    def numbers(self, table: Table | Words) -> np.ndarray:
        """Its points, with a last dimension for the totals."""
        return self._as_points(table.points)

    def read(self, rows: Dataset) -> np.ndarray:
        """Rows by terms by shown totals. `rows` has the model's header."""
        found = np.empty((len(rows), len(self.model.terms), self.shown))
        model = self.model.bound_to(rows)
        for at, term in enumerate(model.terms):
            own = model.reader(term, model.prior.outcomes)(rows.select(term.columns).dense())
            found[:, at] = self._as_points(own)[:, : self.shown]
        return found

    def _as_points(self, numbers: np.ndarray) -> np.ndarray:
        return ClassPrior.as_points(numbers) if isinstance(self.model.prior, ClassPrior) else numbers


def answer_columns(target: Attribute, *, with_interval: bool) -> list[Attribute]:
    """What ``predict`` adds to a row."""
    if target.is_nominal:
        return [replace(target, name="prediction"), *(Attribute(f"probability_{k}") for k in target.labels)]
    return [replace(target, name=name) for name in ("prediction", "lower", "upper")[: 1 + 2 * with_interval]]


def named_apart(columns: Sequence[Attribute], taken: Collection[str]) -> list[Attribute]:
    """The table may hold another model's predictions already."""
    number, suffix = 1, ""
    while not set(taken).isdisjoint(column.name + suffix for column in columns):
        number += 1
        suffix = f"_{number}"
    return [replace(column, name=column.name + suffix) for column in columns]
