"""The paper's section 6: what NBR and CSO-NBR make of the peak problem, and how long they take."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

import numpy as np

from wekaplugin import __version__, progress
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.synthetic import peak
from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.catalogue import build_scheme
from wekaplugin.evaluation.configurations import Configuration, Fitted, FittedEstimator
from wekaplugin.evaluation.paper.comparisons import OPTIMISTIC
from wekaplugin.evaluation.protocols import Problem, first_rows_train
from wekaplugin.evaluation.trials import run_trial
from wekaplugin.text.tables import TextTable, counted, figure

FORMAT_VERSION = 1
ROWS = 100
DATA_SEED = 1
AXIS = np.linspace(-3, 3, 121)

_PUBLISHED_SECONDS = {2: ("0.017", "98.97"), 10: ("0.097", "428.23"), 30: ("0.28", "1241.99")}


@dataclass(frozen=True)
class PeakFit:
    training_rmse: float
    test_rmse: float
    seconds: float


@dataclass(frozen=True, eq=False)
class PeakStudy:
    """`fits[dimensions][scheme]` lists the runs. The rest is of two dimensions, where rows are (x, y, z).

    `surfaces[name][i, j]` is z at x = AXIS[j], y = AXIS[i]. CSO-NBR's is from the run of the best fitness.
    """

    fits: Mapping[int, Mapping[str, Sequence[PeakFit]]]
    slots: int
    training_rows: np.ndarray
    evolved_rows: np.ndarray
    surfaces: Mapping[str, np.ndarray]

    def to_json(self) -> dict[str, Any]:
        return {
            "format_version": FORMAT_VERSION,
            "version": __version__,
            "slots": self.slots,
            "dimensions": {
                str(dimensions): {scheme: [asdict(fit) for fit in fits] for scheme, fits in row.items()}
                for dimensions, row in self.fits.items()
            },
            "evolved_rows": self.evolved_rows.tolist(),
        }

    def tables(self) -> list[TextTable]:
        evolved = [[f"{cell:.2f}" for cell in row] for row in self.evolved_rows]
        rows = TextTable(
            "Table 13: the artificial rows of the run with the best fitness",
            ["x", "y", "z"],
            evolved,
            left=(),
        )
        return [self._errors(), rows, self._timings()]

    def _errors(self) -> TextTable:
        fits = self.fits[2]
        runs = fits["CSONBR"]
        training, test = np.array([(fit.training_rmse, fit.test_rmse) for fit in runs]).T
        spread = f" ± {test.std(ddof=1):.2f}" if len(runs) > 1 else ""

        def row(title: str, fit: PeakFit, *paper: str) -> list[str]:
            return [title, f"{fit.training_rmse:.2f}", paper[0], f"{fit.test_rmse:.2f}", paper[1]]

        rows = [
            row("LR", fits["LR"][0], "8.4", "8.7"),
            row("NBR", fits["NBR"][0], "1.4", "2.1"),
            [
                f"CSO-NBR, mean of {counted(len(runs), 'run')}",
                f"{training.mean():.2f}",
                "",
                f"{test.mean():.2f}{spread}",
                "0.7 ± 0.12",
            ],
            row("CSO-NBR, best fitness", runs[training.argmin()], "", ""),
            row("CSO-NBR, best", runs[test.argmin()], "0.4", "0.5"),
        ]
        notes = [f"The {ROWS} training and {ROWS} test rows are our own draw, not the paper's.", OPTIMISTIC]
        return TextTable(
            "Peak in two dimensions: RMSE", ["Model", "Training", "paper", "Test", "paper"], rows, notes
        )

    def _timings(self) -> TextTable:
        rows = []
        for dimensions, (paper_nbr, paper_cso) in _PUBLISHED_SECONDS.items():
            nbr, cso = (fmean(fit.seconds for fit in self.fits[dimensions][n]) for n in ("NBR", "CSONBR"))
            rows.append([str(dimensions), figure(nbr, ".3f"), paper_nbr, figure(cso, ".2f"), paper_cso])
        note = (
            f"Ours are means that include predicting the test rows, with {counted(self.slots, 'slot')}. "
            "The paper's CSO-NBR used six cores of a 4 GHz Core i7-6700K."
        )
        header = ["Dimensions", "NBR", "paper", "CSO-NBR", "paper"]
        return TextTable("Peak: seconds for one fit", header, rows, [note], left=())


def peak_study(given: Mapping[str, Any], seeds: Sequence[int], slots: int) -> PeakStudy:
    """The fits are timed, so they run one after another, each with all slots, and are never saved."""
    fits: dict[int, dict[str, list[PeakFit]]] = {}
    models: dict[str, Fitted] = {}
    problems = {d: first_rows_train(peak(2 * ROWS, d, DATA_SEED), d, ROWS) for d in _PUBLISHED_SECONDS}
    with progress.task("Peak", len(seeds) * sum(problems)) as advance:
        for dimensions, problem in problems.items():
            fits[dimensions] = {}
            for name in ("NBR", "CSONBR", *(["LR"] if dimensions == 2 else [])):
                scheme = build_scheme(name, problem, given, paper=True)
                if dimensions == 2:  # loading the compiled code is no part of a fit's time
                    _fit(problem, scheme, seeds[0], slots)
                runs = []
                for seed in seeds:
                    runs.append(_fit(problem, scheme, seed, slots))
                    advance(dimensions if name == "CSONBR" else 0)
                fits[dimensions][name] = [fit for fit, _ in runs]
                if dimensions == 2:
                    models[name] = min(runs, key=lambda run: run[0].training_rmse)[1]

    data, best = problems[2].data, models["CSONBR"]
    assert isinstance(best, FittedEstimator)
    x, y = np.meshgrid(AXIS, AXIS)
    truth = 25 * np.exp(-(x**2 + y**2) / 2)
    grid = Dataset(data.attributes, np.column_stack([x.ravel(), y.ravel(), truth.ravel()]), np.ones(x.size))
    surfaces = {
        "truth": truth,
        **{name: models[name].predict(grid).reshape(x.shape) for name in ("NBR", "CSONBR")},
    }
    return PeakStudy(fits, slots, data.values[:ROWS], best.estimator.surrogates_.to_numpy(float), surfaces)


def _fit(problem: Problem, scheme: Configuration, seed: int, slots: int) -> tuple[PeakFit, Fitted]:
    (fold,) = problem.folds
    trial = run_trial(problem, scheme, seed, fold, slots=slots, keep_model=True)
    assert trial.model is not None
    training = metrics.rmse(problem.targets[fold.train], trial.model.predict(problem.data.take(fold.train)))
    test = metrics.rmse(problem.targets[fold.test], trial.predicted)
    return PeakFit(training, test, trial.seconds), trial.model
