"""Runs that release 0.1 saved. It knew no revisions, and named a run by its own version and options.

Its schemes are revision 1. Most of them differ from revision 2 only on some tables, and on the others a saved
run is as good as a new one.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.trials import Run

Options = Mapping[str, Any]

_EXACT_ROWS = 3000
_SURROGATES = 10
_SMALLEST_AUTOMATIC_BATCH = 1000
_FEW_CLASSES = 3


def released_identity(identity: Mapping[str, Any]) -> dict[str, Any]:
    """What that release would have called the run."""
    options = identity["options"]
    if scheme := _SCHEMES.get(identity["scheme"]):
        options = {flag: value for flag, value in options.items() if flag in scheme.flags}
    if "-n" in options:
        options = options | {"-n": options["-n"] or _SURROGATES}
    return {"version": "0.1.0", "options": options} | {
        key: identity[key] for key in ("data", "scheme", "seed")
    }


def is_unchanged(identity: Mapping[str, Any], problem: Problem) -> bool:
    """Whether that release's run has the figures that this one would have."""
    scheme, options = _SCHEMES.get(identity["scheme"]), identity["options"]
    if scheme is None or identity["revision"] != 2:
        return bool(identity["revision"] == 1)
    uses_more = any(options[flag] for flag in options.keys() - {*scheme.flags, "-exact-rows", "-batch-rows"})
    return not uses_more and scheme.agrees(options, problem)


def completed(run: Run, problem: Problem) -> Run:
    """With the one measure that it lacks."""

    def with_brier(scores: Scores) -> Scores:
        return scores | {"brier": metrics.brier(scores["rmse"], len(classes))} if classes else scores

    classes = problem.classes or ()
    return replace(run, scores=with_brier(run.scores), folds=list(map(with_brier, run.folds)))


def _training_rows(problem: Problem, train: np.ndarray) -> np.ndarray:
    rows = np.asarray(train)
    return rows[~np.isnan(problem.targets[rows]) & (problem.data.weights[rows] > 0)]


def _snaps_alike(options: Options, problem: Problem) -> bool:
    sizes = (len(_training_rows(problem, fold.train)) for fold in problem.folds)
    return all((size > options["-exact-rows"]) == (size > _EXACT_ROWS) for size in sizes)


def _searches_alike(options: Options, problem: Problem) -> bool:
    """Batches, rows for each of many classes, and one time limit for all runs came later."""
    batch = _SMALLEST_AUTOMATIC_BATCH if options["-batch-rows"] == "auto" else options["-batch-rows"]
    has_batches = 0 < batch < max(len(_training_rows(problem, fold.train)) for fold in problem.folds)
    has_few_rows = options["-n"] in range(1, _SURROGATES + 1)
    has_rows_by_class = len(problem.classes or ()) > _FEW_CLASSES and not has_few_rows
    return not (has_batches or has_rows_by_class or options["-time-limit"])


def _sees_nothing_new(_: Options, problem: Problem) -> bool:
    """SNB took no weights, and drew evidence from labels and gaps that training lacked."""
    data = problem.data
    if data.is_weighted:
        return False
    if data.is_sparse:
        data = replace(data, values=data.values.tocsc())
    splits = [(_training_rows(problem, train), test) for train, test in problem.folds]
    for j, attribute in enumerate(data.attributes):
        kinds = np.nan_to_num(data.column(j), nan=-1) if attribute.is_nominal else np.isnan(data.column(j))
        if j != problem.target and not all(
            np.isin(kinds[test], kinds[train]).all() for train, test in splits
        ):
            return False
    return True


class _Released(NamedTuple):
    flags: list[str]
    agrees: Callable[[Options, Problem], bool]


_SEARCH = ["-n", "-phi", "-swarm-size", "-I", "-runs", "-optimizer", "-sample-size", "-time-limit"]
_SCHEMES = {
    "NBRegressor": _Released(["-prediction"], _snaps_alike),
    "CSONBRegressor": _Released([*_SEARCH, "-prediction"], _searches_alike),
    "CSONBClassifier": _Released(_SEARCH, _searches_alike),
    "weka.classifiers.meta.CSONBR": _Released([*_SEARCH, "-prediction", "-W"], _searches_alike),
    "PooledNBRegressor": _Released(["-time-limit", "-N", "-ordered"], lambda *_: False),
    "SNBClassifier": _Released(["-method", "-prior", "-N"], _sees_nothing_new),
}
