"""A score card beside the full model, logistic regression and optbinning's scorecard of the same size.

python benchmarks/cards.py DATA/board/classification    # test AUC on the sets with two classes
python benchmarks/cards.py DATA/board/regression        # test RMSE, and the coverage of 90% intervals

The split is the board's, for -seed 0. optbinning needs `pip install optbinning`.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, LogisticRegressionCV
from sklearn.metrics import log_loss, roc_auc_score, root_mean_squared_error
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from wekaplugin import PooledNBClassifier, PooledNBRegressor, read_dataset

ATTRIBUTES, STEPS = 8, 5


def logistic():
    """On all attributes, with a cross-validated ridge penalty."""
    columns = make_column_transformer(
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_exclude="number")),
        remainder=make_pipeline(SimpleImputer(add_indicator=True), StandardScaler()),
    )
    return make_pipeline(columns, LogisticRegressionCV(scoring="neg_log_loss", max_iter=1000))


def optbinning_card(X):
    """It keeps the attributes of the highest information value. Its points are not rounded here."""
    from optbinning import BinningProcess, Scorecard

    binning = BinningProcess(
        list(X),
        categorical_variables=list(X.select_dtypes(exclude="number")),
        max_n_bins=STEPS,
        selection_criteria={"iv": {"strategy": "highest", "top": min(ATTRIBUTES, X.shape[1])}},
    )
    return Scorecard(binning, LogisticRegression(max_iter=1000))


def measure(scheme, X, y, train, test):
    are_classes = y.dtype == "category"
    pooled = PooledNBClassifier if are_classes else PooledNBRegressor
    model = {
        "card": lambda: pooled(max_features=ATTRIBUTES, max_steps=STEPS),
        "full": pooled,
        "logistic": logistic,
        "optbinning": lambda: optbinning_card(X),
    }[scheme]()
    y, settings = y.cat.codes if are_classes else y, {}
    if scheme == "optbinning":
        X, settings = (
            X.astype(dict.fromkeys(X.select_dtypes("category"), object)),
            {"metric_missing": "empirical"},
        )
    start = time.process_time()
    model.fit(X.iloc[train], y.iloc[train], **settings)
    found = {"seconds": time.process_time() - start}
    X, y = X.iloc[test], y.iloc[test]
    if are_classes:
        chances = model.predict_proba(X)[:, 1]
        return found | {"auc": roc_auc_score(y, chances), "log_loss": log_loss(y, chances)}
    covered = y.between(*model.predict_interval(X).T).mean()
    return found | {"rmse": root_mean_squared_error(y, model.predict(X)), "coverage": covered}


def results(folder, schemes, seed):
    for path in sorted(folder.glob("*.arff*")):
        X, y = read_dataset(path).xy()
        X, y = X[y.notna()], y[y.notna()]
        are_classes = y.dtype == "category"
        if are_classes and y.nunique() != 2:
            continue
        rows = np.random.RandomState(seed).permutation(len(y))[:6000]
        test, train = np.split(rows, [len(rows) // 3])
        for scheme in schemes:
            if are_classes or scheme in ("card", "full"):
                yield {"set": path.name.split(".")[0], "scheme": scheme, **measure(scheme, X, y, train, test)}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-schemes", default="card,full,logistic,optbinning")
    parser.add_argument("-seed", type=int, default=0)
    given = parser.parse_args()
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        table = pd.DataFrame(results(given.folder, given.schemes.split(","), given.seed))
    table = table.set_index(["set", "scheme"])
    print(table["auc" if "auc" in table else "rmse"].unstack(sort=False).round(4).to_string())
    if "rmse" in table:  # as a ratio to the last scheme's, of which the mean is geometric
        table["rmse"] = np.log(table["rmse"] / table["rmse"].groupby("set").transform("last"))
    means = table.groupby("scheme", sort=False).mean().apply(lambda c: np.exp(c) if c.name == "rmse" else c)
    print(f"\nMeans over the sets\n{means.round(4).to_string()}")


if __name__ == "__main__":
    main()
