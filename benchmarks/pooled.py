"""PooledNBR beside its peers on the paper's regression sets, and what each of its ingredients adds.

python benchmarks/pooled.py FOLDER -schemes PooledNBR,EBM -splits paper,101,102    fit whatever is missing
python benchmarks/pooled.py FOLDER -schemes ingredients -splits 1 -sets classic
python benchmarks/pooled.py FOLDER                                                 only print the tables

A split is the paper's own, or the seed of a shuffled one of the same sizes. Each result is appended to
-results as it ends, so a run can be resumed. Times are CPU seconds of one fit on one thread.
EBM needs `pip install interpret-core`.
"""

import argparse
import csv
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestRegressor
from sklearn.impute import SimpleImputer
from sklearn.linear_model import RidgeCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits
from wekaplugin.schemes.pooled.additive import LeastSquares
from wekaplugin.schemes.pooled.axis import Axis
from wekaplugin.schemes.pooled.pooling import Jury

from wekaplugin import PooledNBRegressor
from wekaplugin.data.dataset import Dataset
from wekaplugin.evaluation.catalogue import build_scheme
from wekaplugin.evaluation.paper.sets import PaperSets, published
from wekaplugin.evaluation.protocols import Problem, Protocol
from wekaplugin.schemes.pooled import refinement

FIELDS = ["scheme", "dataset", "split", "rmse", "seconds", "coverage"]
CLASSIC = {row["dataset"]: float(row["gpr"]) for row in published("classic")}
MODERN = {
    row["dataset"]: float(row["cso_mean"])
    for row in published("modern")
    if (row["phi"], row["n"]) == ("0.1", "10") and row["dataset"] != "survival"
}
GROUPS = {"classic": CLASSIC, "modern": MODERN}

_warps = Axis.warps
_STEPS = {
    "ridge only": [(LeastSquares, "bayes_average", lambda system, *_: system.ridge())],
    "+ curves and steps": [(Axis, "warps", lambda axis: _warps(axis)[:1])],
    "+ warps": [(refinement, "STYLES", ())],
    "+ refinement": [
        (Jury, "prune", lambda _, model, __: model),
        (Jury, "calibrate", lambda _, model: model),
    ],
}
INGREDIENTS = {name: [*chain(*list(_STEPS.values())[k:])] for k, name in enumerate(_STEPS)}
"""What each variant leaves out. The last lacks only pruning and calibration."""


@contextmanager
def variant(scheme: str) -> Iterator[None]:
    with ExitStack() as stack:
        for change in INGREDIENTS.get(scheme, []):
            stack.enter_context(patch.object(*change))
        yield


def estimator(scheme: str, X: pd.DataFrame) -> Any:
    if scheme == "PooledNBR" or scheme in INGREDIENTS:
        return PooledNBRegressor()
    if scheme == "ordered":
        return PooledNBRegressor(ordered=True)
    if scheme == "EBM":
        from interpret.glassbox import ExplainableBoostingRegressor

        kinds = ["nominal" if dtype == "category" else "continuous" for dtype in X.dtypes]
        return ExplainableBoostingRegressor(interactions=0, n_jobs=1, random_state=1, feature_types=kinds)
    labels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer(
        (labels, make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(), StandardScaler()),
    )
    peers = {"ridge": RidgeCV(np.logspace(-3, 4, 15)), "forest": RandomForestRegressor(random_state=1)}
    return make_pipeline(columns, peers[scheme])


def timed(fit: Callable[[], Any]) -> tuple[Any, float]:
    started = time.process_time()
    return fit(), time.process_time() - started


def measure(scheme: str, problem: Problem) -> tuple[float, float, float]:
    """Test RMSE, seconds, and the share of test rows inside the 90% intervals."""
    train, test = (known(problem, rows) for rows in problem.folds[0])
    (X, y), (new_X, new_y), coverage = train.xy(), test.xy(), np.nan
    if scheme in ("LR", "GPR"):
        weka = build_scheme(scheme, problem, {}, paper=False)
        model, seconds = timed(lambda: weka.fit(train, problem.target, None, 1))
        predicted = model.predict(test)
    else:
        model = estimator(scheme, X)
        with variant(scheme):
            _, seconds = timed(lambda: model.fit(X, y))
        predicted = model.predict(new_X)
        if isinstance(model, PooledNBRegressor):
            coverage = new_y.between(*model.predict_interval(new_X).T).mean()
    return np.sqrt(np.mean((predicted - new_y) ** 2)), seconds, coverage


def known(problem: Problem, rows: np.ndarray) -> Dataset:
    return problem.data.take(rows[~np.isnan(problem.targets[rows])])


def run(folder: str, schemes: list[str], splits: list[str], names: list[str], results: Path) -> None:
    if not results.exists():
        results.write_text(",".join(FIELDS) + "\n")
    sets, done = PaperSets([folder]), read(results).index
    for scheme in schemes:
        measure(scheme, sets.problem("elusage"))  # so that no fit is charged for loading code
        for split, name in ((s, n) for s in splits for n in names if (scheme, n, s) not in done):
            problem = sets.problem(name)
            if split != "paper":
                problem = Protocol("paper", int(split)).problem(problem.data, problem.target)
            rmse, seconds, coverage = measure(scheme, problem)
            with results.open("a", newline="") as stream:
                line = [scheme, name, split, f"{rmse:.6g}", f"{seconds:.3g}", f"{coverage:.3g}"]
                csv.writer(stream, lineterminator="\n").writerow(line)


def read(results: Path) -> pd.DataFrame:
    return pd.read_csv(results, dtype={"split": str}).set_index(FIELDS[:3])


def compare(results: pd.DataFrame, baseline: pd.Series) -> pd.DataFrame:
    """Each scheme on the sets and splits that it shares with `baseline`, the RMSE to divide by."""
    rows = results.reset_index().join(baseline.rename("baseline"), on=FIELDS[1:3], how="inner")
    rows["log_ratio"] = np.log(rows["rmse"] / rows["baseline"])
    by_set = rows.groupby(["scheme", "dataset"], sort=False)[["log_ratio", "seconds", "coverage"]].mean()
    by_scheme = by_set.groupby("scheme", sort=False)
    columns = {
        "fits": rows.groupby("scheme", sort=False).size(),
        "RMSE ratio": np.exp(by_scheme["log_ratio"].mean()),
        "median": np.exp(by_scheme["log_ratio"].median()),
        "sets won": (by_set["log_ratio"] < 0).groupby("scheme", sort=False).sum(),
        "coverage": by_scheme["coverage"].mean(),
        "seconds for all sets": by_scheme["seconds"].sum(),
    }
    return pd.DataFrame(columns).round(3)


def report(results: pd.DataFrame) -> None:
    schemes, datasets, splits = (results.index.get_level_values(level) for level in FIELDS[:3])
    for (group, figures), rival in zip(GROUPS.items(), ("GPR", "CSO-NBR"), strict=True):
        own = datasets.isin(list(figures))
        baselines = {
            f"the paper's {rival}, its split": pd.Series({(n, "paper"): v for n, v in figures.items()})
        }
        for scheme in ("EBM", "ridge only"):
            chosen = own & (schemes == scheme) & (splits != "paper")
            baselines[f"{scheme}, seeds {', '.join(splits[chosen].unique())}"] = results["rmse"][
                chosen
            ].droplevel(0)
        for title, baseline in baselines.items():
            if len(baseline) and len(table := compare(results[own], baseline)):
                print(f"\n{group} sets, against {title}\n{table.to_string(na_rep='')}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    parser.add_argument(
        "-schemes", default="", help="PooledNBR, ordered, EBM, ridge, forest, LR, GPR or ingredients"
    )
    parser.add_argument("-splits", default="paper,101,102,103,104,105")
    parser.add_argument("-sets", default="classic,modern", help="these groups, or the names of sets")
    parser.add_argument("-results", type=Path, default=Path(__file__).with_name("pooled-results.csv"))
    given = parser.parse_args()
    schemes = [*INGREDIENTS, "PooledNBR"] if given.schemes == "ingredients" else given.schemes.split(",")
    names = [name for word in given.sets.split(",") for name in GROUPS.get(word, [word])]
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        run(given.folder, list(filter(None, schemes)), given.splits.split(","), names, given.results)
    report(read(given.results))


if __name__ == "__main__":
    main()
