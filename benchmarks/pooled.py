"""The Pooled models beside default CatBoost and LightGBM (`pip install catboost lightgbm`), one thread each.

python benchmarks/pooled.py regression DATA        # DATA/board/regression
python benchmarks/pooled.py classification DATA    # DATA/board/classification
python benchmarks/pooled.py classic DATA           # the paper's splits, against its published GPR
python benchmarks/pooled.py subjects DATA          # Parkinson's new patients, with and without groups

Each set's lines are saved in results/ as it ends. `--resume` keeps those that are there.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from wekaplugin import DataWarning, PooledNBClassifier, PooledNBRegressor, read_dataset
from wekaplugin.evaluation.paper.sets import PaperSets, published
from wekaplugin.model.axes import Knots


def board_split(y, seed=0):
    """The places of the training rows and of the test rows."""
    rows = np.flatnonzero(y.notna())
    rows = rows[np.random.RandomState(seed).permutation(len(rows))[:6000]]
    return rows[len(rows) // 3 :], rows[: len(rows) // 3]


def measure(model, X, y, train, test, **more):
    start = time.process_time()
    model.fit(X.iloc[train], y.iloc[train], **more)
    found = {"core_seconds": time.process_time() - start}
    X, truth = X.iloc[test], y.iloc[test].to_numpy()
    if hasattr(model, "predict_proba"):
        chances, is_true = model.predict_proba(X), truth[:, None] == np.asarray(model.classes_)
        squares = ((chances - is_true) ** 2).sum(axis=1) + ~is_true.any(axis=1)
        found["rmse"] = np.sqrt(squares.mean() / y.nunique())  # WEKA's
        found["log_loss"] = -np.log(np.maximum((chances * is_true).sum(axis=1), 1e-15)).mean()
    else:
        found["rmse"] = np.sqrt(np.mean((model.predict(X) - truth) ** 2))
    if hasattr(model, "predict_interval"):
        low, high = model.predict_interval(X).T
        found["coverage"] = np.mean((low <= truth) & (truth <= high))
    if hasattr(model, "terms_"):
        tables = model.model_.terms
        curves = (
            np.diff(t.points[:-1, 0]) for t in tables if isinstance(t.axes[0], Knots) and not t.axes[1:]
        )
        turns = [np.count_nonzero(np.diff(np.sign(steps[steps != 0]))) for steps in curves]
        found |= {"terms": len(tables), "pairs": sum(len(table.axes) == 2 for table in tables)}
        found |= {"numbers": sum(table.points.size for table in tables), "turns": np.mean(turns or [0])}
    return found


def beside_catboost(X, y, train, test):
    from catboost import CatBoostClassifier, CatBoostRegressor
    from lightgbm import LGBMClassifier, LGBMRegressor

    are_classes, labels = y.dtype == "category", list(X.select_dtypes("category"))
    theirs, ours = (
        (CatBoostClassifier, PooledNBClassifier) if are_classes else (CatBoostRegressor, PooledNBRegressor)
    )
    coded = X.assign(**{name: X[name].cat.codes for name in labels})
    rival = theirs(cat_features=labels, thread_count=1, verbose=False, allow_writing_files=False)
    light = (LGBMClassifier if are_classes else LGBMRegressor)(n_jobs=1, verbose=-1)
    return {
        "CatBoost": measure(rival, coded, y.cat.codes if are_classes else y, train, test),
        "LightGBM": measure(light, X.set_axis(map(str, range(X.shape[1])), axis=1), y, train, test),
        "Pooled": measure(ours(), X, y, train, test),
        "no pairs": measure(ours(max_pairs=0, max_subtotals=0), X, y, train, test),
    }


def board(folder, done):
    for path in sorted(folder.iterdir()):
        if (name := path.name.split(".")[0]) not in done:
            X, y = read_dataset(path).xy()
            yield name, beside_catboost(X, y, *board_split(y))


def classic(folder, done):
    sets = PaperSets([str(folder)])
    for row in (row for row in published("classic") if row["dataset"] not in done):
        problem = sets.problem(row["dataset"])
        X, y = problem.data.xy(problem.data.attributes[problem.target].name)
        train, test = (rows[y.notna().to_numpy()[rows]] for rows in problem.folds[0])
        ours = measure(PooledNBRegressor(), X, y, train, test)
        yield row["dataset"], {"GPR": {"rmse": float(row["gpr"])}, "Pooled": ours}


def subjects(folder, done):
    """A run of rows with the same age and sex is a patient."""
    for name in ("parkinsons-motor", "parkinsons-total"):
        X, y = read_dataset(folder / "modern" / f"{name}.arff").xy()
        groups = (X[["age", "sex"]] != X[["age", "sex"]].shift()).any(axis=1).cumsum().to_numpy()
        for fold, (train, test) in enumerate(GroupKFold(3).split(X, y, groups)):
            if f"{name} {fold}" not in done:
                ways = {"plain": {}, "groups": {"groups": groups[train]}}
                found = {way: measure(PooledNBRegressor(), X, y, train, test, **ways[way]) for way in ways}
                yield f"{name} {fold}", found


def summary(table):
    """Ratios are to the first scheme: geometric means for errors, and of the totals for time."""
    first, lines = table.xs(table.index[0][1], level="scheme"), {}
    for scheme, own in table.groupby("scheme", sort=False):
        own = own.droplevel("scheme")
        ratios = (own / first).filter(["rmse", "log_loss"])
        lines[scheme] = {
            **np.exp(np.log(ratios).mean()),
            "median": ratios["rmse"].median(),
            "wins": (ratios["rmse"] < 1).sum(),
            "worst": f"{ratios['rmse'].idxmax()} {ratios['rmse'].max():.2f}",
            "time": own["core_seconds"].sum() / (first["core_seconds"].sum() or np.nan),
            "seconds": own["core_seconds"].sum(),
            **own.filter(["coverage"]).mean(),
            **own.filter(["terms", "pairs", "numbers", "turns"]).median(),
        }
    return pd.DataFrame.from_dict(lines, orient="index").to_string(float_format="{:.3f}".format, na_rep="")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", choices=["regression", "classification", "classic", "subjects"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--resume", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    results = Path(__file__).with_name("results") / f"pooled-{arguments.study}.csv"
    saved = pd.read_csv(results).to_dict("records") if arguments.resume else []
    study = {"classic": classic, "subjects": subjects}.get(arguments.study, board)
    folder = arguments.data / "board" / arguments.study if study is board else arguments.data
    PooledNBRegressor().fit(*read_dataset("auto93.arff").xy())  # so that no fit is charged for imports
    for name, found in study(folder, {line["dataset"] for line in saved}):
        saved += [{"dataset": name, "scheme": scheme, **figures} for scheme, figures in found.items()]
        pd.DataFrame(saved).to_csv(results, index=False, float_format="%.6g")
    print(summary(pd.DataFrame(saved).set_index(["dataset", "scheme"])))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
