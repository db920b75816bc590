"""What the CSO regressor and classifier share: the search, the evolved rows, and other base learners."""

import time
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import OptionError
from wekaplugin.estimator.base import resolve_seed
from wekaplugin.estimator.explainable import Explainable
from wekaplugin.explain.sections import Context
from wekaplugin.model.model import Model
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.cso.classes import default_rows, mention_too_few
from wekaplugin.schemes.cso.evolution.search import Outcome, SearchSettings, evolve_best
from wekaplugin.schemes.cso.evolution.space import origin_of_rows
from wekaplugin.schemes.cso.learner import Learner, LearnerProblem
from wekaplugin.schemes.cso.nearest import nearest_table
from wekaplugin.schemes.cso.options import SURROGATES
from wekaplugin.schemes.cso.problem import ExternalProblem, Objective, OutsideFitness
from wekaplugin.schemes.cso.roles import SurrogateRoles
from wekaplugin.schemes.cso.saved_learners import learner_state, restored_learner
from wekaplugin.schemes.cso.sizing import evolve_sized
from wekaplugin.schemes.nbr.screening import pulled_in, pulled_in_notices, with_fences
from wekaplugin.text.cells import format_cells
from wekaplugin.text.plain_json import with_nulls
from wekaplugin.text.tables import TextTable, align_columns

_ROWS_ACROSS = 10


class SurrogateEstimator(Explainable):
    """A base learner fitted on evolved rows. `_table` holds their cells, with the target last."""

    n_surrogates: int | str | None
    phi: float
    swarm_size: int
    max_iter: int
    n_runs: int
    optimizer: str
    estimator: Any
    time_limit: float | None
    random_state: Any
    n_jobs: int | None
    sample_size: int
    backend: str
    batch_rows: int | str
    bounded: bool

    @property
    def surrogates_(self) -> pd.DataFrame:
        """The artificial rows, in the user's names and units. The target is the last column."""
        columns = (*self.attributes_, self.target_)
        return pd.concat(
            [column.decode(self.surrogate_cells_[:, j]) for j, column in enumerate(columns)], axis=1
        )

    @abstractmethod
    def _bayes_problem(self, *rows: Any) -> Objective:
        """The problem for the default base learner, from the fields of `Objective`."""

    @abstractmethod
    def _fit_bayes(self, columns: tuple[Attribute, ...]) -> Model:
        """The default base learner, fitted to `_table`."""

    def _evolve_model(self, problem: Objective, settings: SearchSettings) -> Model:
        self._keep(self._search(problem, settings, count_slots(self.n_jobs)))
        return self._fit_bayes(problem.attributes)

    def _fit(self, X: Any, y: np.ndarray, target: Attribute, sample_weight: Any) -> None:
        data, y, positions = self._training_rows(X, y, sample_weight)
        self._mention_rows(data, y, target, positions)
        data, y, positions = self._without_codes(target, (data, y, positions))
        is_screened = self.robust and self.estimator is None
        data, y, fences = pulled_in(data, y, target) if is_screened else (data, y, {})
        rows, settings = _rows(data, y, target), self._settings(target)
        self._learner: Learner | None = None
        self.__dict__.pop("estimator_", None)
        if self.estimator is None:
            problem = self._bayes_problem(*rows)
        elif all(hasattr(self.estimator, method) for method in ("fit", "predict", "get_params")):
            self._learner = Learner.of(self.estimator, rows[3], rows[0], settings.seed)
            problem = LearnerProblem(*rows, self._learner)
        else:
            raise OptionError(f"estimator must be a scikit-learn estimator or None, not {self.estimator!r}")
        if self._learner is None:
            self.model_ = with_fences(self._evolve_model(problem, settings), fences)
        else:
            self._keep(self._search(problem, settings, count_slots(self.n_jobs)))
            self.estimator_ = self._learner.fit(self.surrogate_cells_)
        self._roles = SurrogateRoles.of(problem, self.surrogate_cells_, positions)
        self.target_ = target

    def check_rows(self, data: Dataset, y: np.ndarray, target: Attribute, places: np.ndarray) -> list[str]:
        notices, is_screened = (
            super().check_rows(data, y, target, places),
            self.robust and self.estimator is None,
        )
        return notices + pulled_in_notices(data, y, target, places) if is_screened else notices

    def _has_terms(self) -> bool:
        return self._learner is None

    def _own_tables(self) -> dict[str, pd.DataFrame]:
        return self._roles.tables()

    def _evolve_rows(
        self, X: Any, y: np.ndarray, target: Attribute, fitness: OutsideFitness, takes_batches: bool
    ) -> np.ndarray:
        """The other side owns the rows and the cores, so there is no sample and one slot."""
        data, y, positions = self._training_rows(X, y, None)
        problem = ExternalProblem(*_rows(data, y, target), fitness, positions)
        settings = replace(self._settings(target), sample_size=0)
        self._keep(self._search(problem, settings if takes_batches else replace(settings, batch_rows=0), 1))
        return self.surrogate_cells_

    def implied_options(self, target: Attribute) -> dict[str, Any]:
        return {} if self.n_surrogates else {SURROGATES.flag: default_rows(len(target.labels))}

    def _settings(self, target: Attribute) -> SearchSettings:
        """The time limit counts from now."""
        rows = self.n_surrogates or default_rows(len(target.labels))
        if rows != "auto":
            mention_too_few(int(rows), len(target.labels))
        return SearchSettings(
            n_surrogates=0 if rows == "auto" else int(rows),
            phi=self.phi,
            swarm_size=self.swarm_size,
            max_iter=self.max_iter,
            optimizer=self.optimizer,
            sample_size=self.sample_size,
            batch_rows=None if self.batch_rows == "auto" else int(self.batch_rows),
            seed=resolve_seed(self.random_state),
            bounded=self.bounded,
            deadline=time.monotonic() + (self.time_limit or np.inf),
        )

    def _search(self, problem: Objective, settings: SearchSettings, slots: int) -> Outcome:
        search = evolve_best if settings.n_surrogates else evolve_sized
        return search(problem, settings, self.n_runs, slots, self.backend)

    def _keep(self, outcome: Outcome) -> None:
        self.surrogate_cells_ = outcome.table
        self.n_surrogates_ = len(outcome.table)
        self.fitness_ = outcome.fitness
        self.history_ = outcome.history
        self.n_iter_ = len(outcome.history) - 1

    def _predict_with_learner(self, X: Any) -> np.ndarray:
        cells = self.aligned(X).dense()
        assert self._learner is not None
        return self._learner.predict(self.estimator_, self._learner.features(cells))

    def _describe_rows(self, base: str) -> str:
        learner = base if self._learner is None else type(self._learner.estimator).__name__
        title = f"{learner}, fitted on {self.n_surrogates_} artificial rows"
        columns = (*self.attributes_, self.target_)
        rows = describe_surrogates(
            self.surrogate_cells_, columns, self.ranges_, self._roles.lines(), bounded=self.bounded
        )
        return f"{title} (training RMSE {self.fitness_:.4g})\n\n{rows}"

    def facts(self) -> dict[str, float]:
        return {"training_rmse": self.fitness_}

    def tables_about(self, context: Context) -> list[TextTable]:
        title = "The file's row nearest to each artificial row"
        return [] if context.rows is None else [replace(nearest_table(self, context, each=1), title=title)]

    def _saved_options(self) -> dict[str, Any]:
        learner = None if self.estimator is None else learner_state(self.estimator)
        return super()._saved_options() | {"estimator": learner}

    @classmethod
    def _from_options(cls, options: dict[str, Any]) -> Self:
        learner = options["estimator"] and restored_learner(options["estimator"])
        return cls(**options | {"estimator": learner})

    def _state(self) -> dict[str, Any]:
        state = {
            "surrogates": with_nulls(self.surrogate_cells_),
            "fitness": self.fitness_,
            "history": self.history_,
            "roles": self._roles.state(),
        }
        if self._learner is not None:
            state["learner"] = {
                "estimator": learner_state(self._learner.estimator),
                "fill": self._learner.fill,
            }
        return state

    def _restore(self, state: dict[str, Any]) -> None:
        table = np.array(state["surrogates"], np.float64).reshape(-1, len(self.attributes_) + 1)
        for cells, column in zip(table.T, (*self.attributes_, self.target_), strict=True):
            if column.is_nominal and ((cells < 0) | (cells >= len(column.labels))).any():
                raise ValueError(f"a surrogate row holds no label of {column.name!r}")
        self._keep(Outcome(table, float(state["fitness"]), np.array(state["history"], np.float64)))
        self._roles = SurrogateRoles.restored(state["roles"], len(table))
        self._learner = None
        if "learner" in state:
            columns, fill = (*self.attributes_, self.target_), np.array(state["learner"]["fill"], np.float64)
            if fill.shape != (len(self.attributes_),) or not np.isfinite(fill).all():
                raise ValueError("it lacks a number to stand for each missing value")
            self._learner = Learner(restored_learner(state["learner"]["estimator"]), columns, fill)
            self.estimator_ = self._learner.fit(self.surrogate_cells_)


def marked_cells(table: np.ndarray, columns: Sequence[Attribute], ranges: np.ndarray) -> list[list[str]]:
    """Column by column, with a star on a number beyond its attribute's training range."""
    low, high = np.vstack([ranges, [np.nan, np.nan]]).T
    is_beyond = ((table < low) | (table > high)) & [not column.is_nominal for column in columns]
    texts = map(format_cells, columns, table.T)
    return [
        ["*" * star + text for text, star in zip(*own, strict=True)]
        for own in zip(texts, is_beyond.T.tolist(), strict=True)
    ]


def describe_surrogates(
    table: np.ndarray,
    columns: tuple[Attribute, ...],
    ranges: np.ndarray,
    more: Sequence[list[str]] = (),
    *,
    bounded: bool,
) -> str:
    """One line for each attribute, the target first: a wide table reads better on its side."""
    lines = [
        [column.name, *texts]
        for column, texts in zip(columns, marked_cells(table, columns, ranges), strict=True)
    ]
    lines = [["Artificial row", *map(str, range(1, len(table) + 1))], *more, lines[-1], *lines[:-1]]
    parts = [
        align_columns([[line[0], *line[start : start + _ROWS_ACROSS]] for line in lines])
        for start in range(1, len(table) + 1, _ROWS_ACROSS)
    ]
    return "\n\n".join([f"The rows {origin_of_rows(bounded=bounded)}", *parts])


def _rows(
    data: Dataset, y: np.ndarray, target: Attribute
) -> tuple[np.ndarray, np.ndarray, np.ndarray, tuple[Attribute, ...]]:
    return data.dense(), y, data.weights, (*data.attributes, target)
