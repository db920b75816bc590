"""Naive Bayes, or any other learner, fitted on a few artificial rows that a swarm has evolved."""

from dataclasses import replace
from typing import Any, Self, cast

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.rounding import outwards
from wekaplugin.data.schema.frames import label_text
from wekaplugin.estimator.classifier import Classifier
from wekaplugin.estimator.inputs import encode_nominal_target, encode_numeric_target
from wekaplugin.estimator.regressor import Regressor
from wekaplugin.model.densities.kernels import KernelPrior
from wekaplugin.model.model import Model
from wekaplugin.options.decisions import DECISION_OPTIONS
from wekaplugin.parallel import count_slots
from wekaplugin.schemes.cso.base import SurrogateEstimator
from wekaplugin.schemes.cso.class_bayes import ClassBayesProblem, class_model
from wekaplugin.schemes.cso.evolution.search import SearchSettings, evolve
from wekaplugin.schemes.cso.options import CSO_OPTIONS, SEARCH_OPTIONS
from wekaplugin.schemes.cso.problem import NBRProblem, Objective, OutsideFitness, rmse
from wekaplugin.schemes.nbr.calibration import FOLDS, calibrated
from wekaplugin.schemes.nbr.fitting import COARSE, fit_nbr
from wekaplugin.schemes.nbr.options import ROBUST

_SHORT = 8  # times fewer iterations, in each search that calibrates
_BEYOND = 0.1  # of the targets' range: how far outside it a prediction may lie


class CSONBRegressor(SurrogateEstimator, Regressor):
    """CSO-NBR (Mayo and Frank, 2018). On up to 1,000 rows, the defaults are the paper's.

    Parameters
    ----------
    n_surrogates : int or "auto"
        Artificial rows to evolve. "auto" chooses from the training rows, at two to three times the cost.
    phi : float
        How strongly the swarm's mean attracts a particle that has lost.
    swarm_size, max_iter : int
        Particles, and iterations.
    n_runs : int
        Searches, with seeds `random_state` + i. The best training fitness wins.
    optimizer : "cso" or "spso"
        The competitive swarm, or the standard one.
    prediction : "mode" or "mean"
        The point of the posterior that is predicted, and that the search therefore improves.
    estimator : scikit-learn regressor or None
        The base learner. None is NBR, on the compiled path.
    time_limit : float or None
        Seconds after which the search settles for its best so far.
    categorical_features : "from_dtype", names, indices or a mask
        Columns to treat as nominal, besides a DataFrame's categorical, text and boolean ones.
    random_state : int, RandomState or None
    n_jobs : int or None
        Cores; -1 means all. The result is the same for any number.
    sample_size : int
        Fitness is computed on at most this many rows (0: all). Finalists are judged on all.
    backend : "threads" or "processes"
    batch_rows : int or "auto"
        A longer table is judged on changing batches, which grow to this many rows (0: all, as in the paper).
        "auto" is 100 for each artificial row, and at least 1,000. The winner is picked on all rows.
    bounded : bool
        Keep the artificial rows within the training ranges, and whole numbers whole.
    calibrate : bool
        Calibrate quantiles and intervals on held-out training rows, by four short searches.
        Predictions and densities stay as they are.
    robust : bool
        Leave out identifiers and codes for an unknown target, pull far values in, and keep predictions near
        the targets' range. The paper does not.

    Attributes
    ----------
    surrogates_ : DataFrame of the artificial rows, with the target last
    n_surrogates_ : their number
    fitness_ : the model's training RMSE
    history_ : the swarm's best fitness at the start and after each of the `n_iter_` iterations, on its batch
    estimator_ : the fitted base learner, if `estimator` was given
    """

    OPTIONS = CSO_OPTIONS

    def __init__(
        self,
        n_surrogates: int | str | None = 10,
        phi: float = 0.1,
        swarm_size: int = 100,
        max_iter: int = 1000,
        n_runs: int = 1,
        optimizer: str = "cso",
        prediction: str = "mode",
        estimator: Any = None,
        time_limit: float | None = None,
        categorical_features: Any = "from_dtype",
        random_state: Any = 1,
        n_jobs: int | None = 1,
        sample_size: int = 20_000,
        backend: str = "threads",
        batch_rows: int | str = "auto",
        bounded: bool = False,
        calibrate: bool = True,
        robust: bool = True,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        target, cells = encode_numeric_target(y)
        self._fit(X, cells, target, sample_weight)
        return self

    def predict(self, X: Any) -> np.ndarray:
        return self._predict_with_learner(X) if hasattr(self, "estimator_") else super().predict(X)

    def evolve_rows(
        self, X: Any, y: Any, fitness: OutsideFitness, *, takes_batches: bool = False
    ) -> np.ndarray:
        """Search with a fitness of the caller's, and return the best table's cells. It fits no model.

        It is called with tables, on all rows. With `takes_batches`, a second argument may list the rows.
        """
        target, cells = encode_numeric_target(y)
        return self._evolve_rows(X, cells, target, fitness, takes_batches)

    def _evolve_model(self, problem: Objective, settings: SearchSettings) -> Model:
        """A fifth of a time limit is kept for the searches that calibrate."""
        model = self._limited(
            super()._evolve_model(problem, settings.first_of(1 + self.calibrate / 4)), problem.y
        )
        if self.robust:
            self.fitness_ = rmse(model.predict(problem.X, self.prediction) - problem.y, problem.weights)
        if not self.calibrate:
            return model
        short = replace(settings, n_surrogates=self.n_surrogates_, max_iter=settings.max_iter // _SHORT)
        left = iter(range(FOLDS, 0, -1))

        def fit(rows: np.ndarray) -> Model:
            own = cast(NBRProblem, problem.take(rows))
            found = evolve(own, short.first_of(next(left)), count_slots(self.n_jobs), self.backend)
            return self._limited(own.model(found.table), own.y)

        data = Dataset(problem.attributes[:-1], problem.X, problem.weights)
        return calibrated(model, fit, data, problem.y, self.prediction, are_rough=True)

    def _limited(self, model: Model, y: np.ndarray) -> Model:
        """An artificial row may lie far from any real target, and win on a row unlike the training rows."""
        least, most = outwards(
            np.array([y.min(), y.max()]) + _BEYOND * np.ptp(y) * np.array([-1, 1])
        ).tolist()
        prior = replace(cast(KernelPrior, model.prior), least=least, most=most)
        return replace(model, prior=prior) if self.robust else model

    def _bayes_problem(self, *rows: Any) -> Objective:
        return NBRProblem(*rows, prediction=self.prediction)  # type: ignore[misc]

    def _fit_bayes(self, columns: tuple[Attribute, ...]) -> Model:
        return fit_nbr(
            self.surrogate_cells_[:, :-1],
            self.surrogate_cells_[:, -1],
            [a.is_nominal for a in columns[:-1]],
            COARSE,
        )

    def _describe(self) -> str:
        return self._describe_rows(f"CSO-NBR: naive Bayes for regression (posterior {self.prediction})")


class CSONBClassifier(SurrogateEstimator, Classifier):
    """Surrogate rows for a nominal target. The fitness is the RMSE of the class probabilities.

    The parameters and attributes are those of `CSONBRegressor`, without `prediction` and `calibrate`. The
    default base learner is naive Bayes with normal densities. Unless given, `n_surrogates` is ten, or three
    for each class if that is more.
    `positive`, `threshold` and `cost_matrix` are as in `SNBClassifier`.
    """

    OPTIONS = (*SEARCH_OPTIONS, ROBUST, *DECISION_OPTIONS)

    def __init__(
        self,
        n_surrogates: int | str | None = None,
        phi: float = 0.1,
        swarm_size: int = 100,
        max_iter: int = 1000,
        n_runs: int = 1,
        optimizer: str = "cso",
        estimator: Any = None,
        time_limit: float | None = None,
        categorical_features: Any = "from_dtype",
        random_state: Any = 1,
        n_jobs: int | None = 1,
        sample_size: int = 20_000,
        backend: str = "threads",
        positive: Any = None,
        threshold: float | None = None,
        cost_matrix: Any = None,
        batch_rows: int | str = "auto",
        bounded: bool = False,
        robust: bool = True,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        target, cells, self.classes_ = encode_nominal_target(y)
        self._note_classes(y, target)
        self._fit(X, cells, target, sample_weight)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        return self._predict_with_learner(X) if hasattr(self, "estimator_") else super().predict_proba(X)

    def predict_log_proba(self, X: Any) -> np.ndarray:
        if not hasattr(self, "estimator_"):
            return super().predict_log_proba(X)
        with np.errstate(divide="ignore"):
            return np.log(self._predict_with_learner(X))

    def evolve_rows(
        self, X: Any, y: pd.Series, fitness: OutsideFitness, *, takes_batches: bool = False
    ) -> np.ndarray:
        """As the regressor's. `y` is categorical, and the tables hold its codes."""
        target, cells, classes = encode_nominal_target(y)
        declared = [label_text(label) for label in y.cat.categories]
        codes = np.array([declared.index(label_text(label)) for label in classes], np.float64)

        def recoded(tables: np.ndarray) -> np.ndarray:
            return np.concatenate([tables[..., :-1], codes[tables[..., -1:].astype(np.intp)]], axis=-1)

        def errors(tables: np.ndarray, *batch: np.ndarray) -> np.ndarray:
            return fitness(recoded(tables), *batch)

        return recoded(self._evolve_rows(X, cells, target, errors, takes_batches))

    def _bayes_problem(self, *rows: Any) -> Objective:
        return ClassBayesProblem(*rows)

    def _fit_bayes(self, columns: tuple[Attribute, ...]) -> Model:
        return class_model(self.surrogate_cells_, columns)

    def _describe(self) -> str:
        return self._describe_rows("CSO-NB: naive Bayes")
