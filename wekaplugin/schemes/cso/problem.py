"""What the search minimises: the training error of a learner that has seen only a small table."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.units import power_of_two_near
from wekaplugin.model.model import Model
from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.cso.kernel.layout import arrange
from wekaplugin.schemes.cso.kernel.workspace import Workspace, allocate
from wekaplugin.schemes.nbr.fitting import COARSE, fit_nbr

Fitness = Callable[[np.ndarray], np.ndarray]
"""From tables, with shape (particles, rows, columns), to their errors. A useless table gets infinity."""
OutsideFitness = Callable[..., np.ndarray]
"""A `Fitness` that may also be given a batch: positions of rows, drawn by weight, that count equally."""

_WORK_AT_ONCE = 200_000_000  # training rows x table cells: a fifth of a second, in which Ctrl-C has to wait
_FITTING_ROWS = 10  # fitting a table costs as much as scoring this many training rows for each of its own


@dataclass(frozen=True, eq=False)
class Objective(ABC):
    """The training rows. In `attributes`, as in a table, the target comes last."""

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    attributes: tuple[Attribute, ...]

    owns_rows: ClassVar[bool] = True
    """If not, its fitness may refuse to leave rows out."""

    @property
    def is_nominal(self) -> list[bool]:
        return [attribute.is_nominal for attribute in self.attributes[:-1]]

    @property
    def classes(self) -> int:
        """0 for a numeric target."""
        return len(self.attributes[-1].labels)

    def take(self, rows: np.ndarray) -> Self:
        return replace(self, X=self.X[rows], y=self.y[rows], weights=self.weights[rows])

    @abstractmethod
    def fitness(self, rows: np.ndarray | slice) -> Fitness:
        """The error on these rows, for the search. Several threads may call it at once."""

    def judge(self, tables: np.ndarray) -> np.ndarray:
        """The error of the final model on all rows, for the finalists."""
        return self.fitness(slice(None))(tables)

    def explain_failure(self, table: np.ndarray) -> None:  # noqa: B027
        """No table of the first swarm was usable: raise the learner's own error, if it has one."""


@dataclass(frozen=True, eq=False)
class NBRProblem(Objective):
    prediction: str

    def fitness(self, rows: np.ndarray | slice) -> Fitness:
        return KernelFitness(self.X[rows], self.y[rows], self.weights[rows], self.is_nominal, self.prediction)

    def judge(self, tables: np.ndarray) -> np.ndarray:
        predictions = (self.model(table).predict(self.X, self.prediction) for table in tables)
        return np.array([rmse(predicted - self.y, self.weights) for predicted in predictions])

    def model(self, table: np.ndarray) -> Model:
        return fit_nbr(table[:, :-1], table[:, -1], self.is_nominal, COARSE)


@dataclass(frozen=True, eq=False)
class ExternalProblem(Objective):
    """The learner and its copy of the rows live elsewhere, such as in WEKA's JVM."""

    errors: OutsideFitness
    positions: np.ndarray  # of these rows, over there

    owns_rows = False

    def fitness(self, rows: np.ndarray | slice) -> Fitness:
        if isinstance(rows, slice):
            return self.errors
        return lambda tables: self.errors(tables, self.positions[rows])


class KernelFitness:
    """The compiled float32 twin of `NBRProblem.judge`."""

    def __init__(
        self, X: np.ndarray, y: np.ndarray, weights: np.ndarray, is_nominal: list[bool], prediction: str
    ) -> None:
        self.layout = arrange(X, y, weights, is_nominal)
        self.use_mean = prediction == "mean"
        self._workspaces: dict[tuple[int, int], Workspace] = {}

    def __getstate__(self) -> dict[str, object]:
        return {**self.__dict__, "_workspaces": {}}

    def __call__(self, tables: np.ndarray) -> np.ndarray:
        from wekaplugin.schemes.cso.kernel.scoring import score  # predicting alone should not load numba

        tables, errors = np.ascontiguousarray(tables), np.empty(len(tables))
        work, at_once = self.workspace(tables.shape[1]), self.tables_at_once(tables.shape[1:])
        for start in range(0, len(tables), at_once):
            checkpoint()
            part = slice(start, start + at_once)
            score(tables[part], self.layout, work, self.use_mean, errors[part])
        return errors

    def workspace(self, n: int) -> Workspace:
        """This thread's, for tables of `n` rows."""
        key = threading.get_ident(), n
        if key not in self._workspaces:
            self._workspaces[key] = allocate(self.layout, n)
        return self._workspaces[key]

    def tables_at_once(self, shape: tuple[int, ...]) -> int:
        n, columns = shape
        return 1 + _WORK_AT_ONCE // ((len(self.layout.targets) + _FITTING_ROWS * n) * n * columns)


def rmse(errors: np.ndarray, weights: np.ndarray) -> float:
    """A second axis of `errors` is averaged over too, as WEKA does for class probabilities."""
    unit = power_of_two_near(errors)
    squares = np.square(errors / unit).reshape(len(errors), -1).mean(axis=1)
    result = unit * float(np.sqrt(np.average(squares, weights=weights)))
    return result if result < np.inf else np.inf
