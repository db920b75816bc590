"""What the two Pooled estimators share: their rows, and the exact reading of their points."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import is_classifier

from wekaplugin.data.checks.codes import is_code
from wekaplugin.data.checks.copies import Twins
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.frames import as_pandas
from wekaplugin.errors import DataError, DataWarning
from wekaplugin.estimator import inputs
from wekaplugin.estimator.base import resolve_seed
from wekaplugin.estimator.explainable import Explainable
from wekaplugin.explain.card import Card, card_of
from wekaplugin.explain.effects import GlobalExplanation
from wekaplugin.explain.points_text import points_text
from wekaplugin.explain.sections import Captions
from wekaplugin.gam.card.fitting import can_be_card
from wekaplugin.gam.problem import Groups, Rows, Settings
from wekaplugin.gam.tabulation import Points
from wekaplugin.gam.text.terms import WithTexts
from wekaplugin.gam.weights import evidence
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Prior, from_state, to_state
from wekaplugin.model.support import Support
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.pooled.knowledge import Knowledge
from wekaplugin.text.tables import counted

_CLEARLY = 3.5  # standard errors


class Pooled(Explainable):
    """A base, a table of points for each attribute and for a few pairs, and a table from their total."""

    _accepts_sparse = True
    _least_cases = 2
    __metadata_request__fit: ClassVar = {"groups": True}
    _needs_summary = False  # its tables hold their own shares of the rows
    CAPTIONS = Captions(importance="Mean size of its points")
    _knowledge = Knowledge()
    _is_card = False
    _attributes_described = 100
    family = "auto"

    time_limit: float | None
    max_features: int | None
    max_pairs: int
    max_steps: int | None
    ordered: bool
    random_state: Any
    n_jobs: int | None

    @property
    def terms_(self) -> list[tuple[str, ...]]:
        """The one or two attributes of each term."""
        return self.points_model().terms

    @property
    def base_points_(self) -> float | np.ndarray:
        """The total of a row with no points. With more than two classes, there is one for each."""
        view = self.points_model()
        return float(view.link.base[0]) if view.link.shown == 1 else view.link.base.copy()

    def points(self, X: Any) -> pd.DataFrame:
        """Rows by terms. With more than two classes the columns have two levels: class and term."""
        view = self.points_model()
        points = view.read(self.aligned(X))
        columns = pd.Index(view.names, name="term")
        if view.link.shown > 1:
            columns = pd.MultiIndex.from_product([view.classes, columns], names=["class", "term"])
        index = X.index if isinstance(X, pd.DataFrame) else None
        return pd.DataFrame(points.swapaxes(1, 2).reshape(len(points), len(columns)), index, columns)

    def recalibrate(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """A copy for a new site or year: the same points, and a table from the total that fits these rows."""
        prior = self.points_model().link
        data, cells = inputs.encode_weights(sample_weight, self.aligned(X)), self._target_cells(y)
        if len(data) != len(cells):
            raise DataError(f"X has {len(data)} rows, but y has {len(cells)}")
        usable = np.flatnonzero(~np.isnan(cells) & (data.weights > 0))
        self._mention_rows(data.take(usable), cells[usable], self.target_, usable)
        usable = usable[~is_code(self.target_, cells[usable])]
        if len(usable) < 2:
            raise DataError(
                "recalibrating needs at least two rows with a known target and a weight above zero"
            )
        totals = self.model_.bound_to(data).totals(data.values[usable], prior.outcomes)
        twins = Twins.of(data.take(usable), cells[usable])
        weights, are_counts, kept = evidence(twins, data.weights[usable])
        rows = Rows(totals[kept], np.zeros(totals.shape[1], bool), twins.y[kept], weights, None, are_counts)
        other = deepcopy(self)
        other.model_ = Model(self._recalibrated(rows), self.model_.terms)
        return other

    @abstractmethod
    def _target_cells(self, y: Any) -> np.ndarray: ...

    @abstractmethod
    def _recalibrated(self, rows: Rows) -> Prior:
        """`rows` have their totals as cells."""

    def check_header(self, attributes: Sequence[Attribute], target: Attribute) -> None:
        self._knowledge = Knowledge.of(self.get_params(), attributes)
        if self.max_steps is not None:
            self._knowledge.check_card(self.max_steps, self.max_pairs, attributes)

    def _cases(self, data: Dataset, y: np.ndarray) -> np.ndarray:
        are_counts = data.is_weighted and evidence(Twins.of(data, y), data.weights)[1]
        return np.maximum(data.weights, 1) if are_counts else np.ones(len(data))

    def _problem(self, data: Dataset, y: np.ndarray, groups: np.ndarray | None) -> WithTexts:
        """`groups` are as from `group_codes`, for the rows of `data`."""
        weights, are_counts, kept = evidence(twins := Twins.of(data, y), data.weights)
        if len(kept) < len(data):
            data, y, groups = data.take(kept), y[kept], None if groups is None else groups[kept]
        cells = sparse.csc_array(data.values) if data.is_sparse else data.values
        rows = Rows(cells, twins.is_nominal, y, weights, are_counts=are_counts)
        found = None if groups is None else Groups.named(groups)
        if found is None and self.ordered:
            found = Groups.in_order(map(rows.column, range(len(data.attributes))), len(rows))
        if found is not None and 1 < found.count < len(rows):
            rows = replace(rows, groups=found)
        seconds, seed = self.time_limit or math.inf, resolve_seed(self.random_state)
        slots = count_slots(self.n_jobs)
        settings = Settings(
            self.max_pairs, self.max_features, self._knowledge, seconds, seed, slots, self.family
        )
        settings = replace(
            settings, dates=frozenset(j for j, a in enumerate(data.attributes) if a.kind == "date")
        )
        return WithTexts.of(data, rows, settings, is_class=is_classifier(self))

    def _adopt(self, points: Points, prior: Link, problem: WithTexts) -> None:
        points, texts = problem.in_words(points)
        self.model_, self._supports = Model(prior, (*points.tables, *texts)), points.supports
        self._is_card = self.max_steps is not None
        for j in sorted(self._knowledge.forced - set(self.model_.used)):
            is_text = self.attributes_[j].kind == "string"
            cause = "its words tell nothing" if is_text else "it, or the target, never varies"
            cause += ", or its labels never repeat" * self.attributes_[j].is_nominal
            message = f"{self.attributes_[j].name!r} cannot be kept in the model: {cause}"
            warnings.warn(message, DataWarning, stacklevel=3)

    def _mention_constraints(
        self, data: Dataset, y: np.ndarray, predict: Callable[[], np.ndarray], subject: str, advice: str = ""
    ) -> None:
        """A score test: the errors still follow the attribute, in the direction that is forbidden."""
        errors = y - predict() if self._knowledge.signs else 0
        for j, sign in self._knowledge.signs.items():
            ranks = pd.Series(data.column(j)).rank(pct=True)
            scores = data.weights * errors * (ranks - ranks.mean()).fillna(0).to_numpy()
            cases = self._cases(data, y)
            if -sign * scores.sum() > _CLEARLY * np.linalg.norm(scores / np.sqrt(cases)):
                asked, found = ("rise", "falls") if sign > 0 else ("fall", "rises")
                cause = f"{subject} may only {asked} with {self.attributes_[j].name!r}"
                warnings.warn(
                    f"{cause}, but in the data it clearly {found}{advice}", DataWarning, stacklevel=3
                )

    def _title(self, name: str, subject: str) -> str:
        pairs = sum(len(term.columns) > 1 for term in self.model_.terms)
        size = (
            f"{len(self.model_.used):,} of {len(self.attributes_):,} attributes"
            + f" and {counted(pairs, 'pair')}" * bool(pairs)
        )
        title = f"{name}: points for {self.target_.name}, with {size}"
        return "\n".join([title, *self._knowledge.sentences(self.attributes_, subject)])

    def score_card(self) -> Card | None:
        return card_of(self.points_model()) if self._is_card else None

    def _effects_text(self, most: int) -> str:
        if card := self.score_card():
            return replace(card, rule="").text()
        return points_text(self.points_model(), most, self._words())

    def _effects(self) -> GlobalExplanation:
        return self.points_model().explanation()

    def _saved_options(self) -> dict[str, Any]:
        return super()._saved_options() | self._knowledge.arguments(self.attributes_)

    def _state(self) -> dict[str, Any]:
        return {"supports": to_state(self._supports), "is_card": self._is_card}

    def _load(self, state: dict[str, Any]) -> None:
        super()._load(state)
        self._knowledge = Knowledge.of(self.get_params() | {"max_features": None}, self.attributes_)
        self._supports, self._is_card = (
            from_state(state["supports"], tuple[Support, ...]),
            state.get("is_card", False),
        )
        tables = self.model_.terms[: len(self.model_.terms) - len(self.model_.texts)]
        if not all(each.fits(term) for each, term in zip(self._supports, tables, strict=True)):  # type: ignore[arg-type]
            raise ValueError("its shares of rows do not fit its tables")
        if self._is_card and not can_be_card(self.model_):
            raise ValueError("its tables are not those of a score card")


def group_codes(groups: Any, rows: int, places: np.ndarray) -> np.ndarray | None:
    """Of those at `places`, among so many `rows` that were given."""
    if groups is None:
        return None
    groups = as_pandas(groups)
    if np.shape(groups) != (rows,):
        raise DataError(f"groups has shape {np.shape(groups)}, but there are {rows} rows")
    codes = pd.factorize(pd.Series(groups))[0]
    if (codes < 0).any():
        raise DataError(f"groups is missing for row {codes.argmin() + 1}")
    return np.asarray(codes[places])
