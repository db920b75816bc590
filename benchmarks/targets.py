"""Survival and pricing, on the boards' five folds: row i tests in fold i % 5. One thread.

python benchmarks/targets.py survival DATA    # DATA/survival, beside scikit-survival's Cox model and forest
python benchmarks/targets.py pricing DATA     # DATA/pricing

The peers' accuracy is that of reference/. `--forest` fits the forest again, to time it in the same run.
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from wekaplugin import DataWarning, PooledNBRegressor, PooledSurvival
from wekaplugin.evaluation.fields.counts import Counts
from wekaplugin.evaluation.fields.survival import Survival
from wekaplugin.gam.families import FAMILIES

HERE = Path(__file__).parent


def folds(count):
    rows = np.arange(count)
    return [(rows[rows % 5 != k], rows[rows % 5 == k]) for k in range(5)]


def survival(table, peers, times_forest):
    X, y, lines = table.drop(columns=["time", "event"]), table[["time", "event"]], []
    field = Survival(*y.to_numpy(float).T, np.ones(len(y)), np.arange(len(y)), ())
    for train, test in folds(len(y)):
        start = time.process_time()
        model = PooledSurvival().fit(X.iloc[train], y.iloc[train])
        predicted = np.column_stack(
            [model.predict(X.iloc[test]), model.predict_survival(X.iloc[test], field.times)]
        )
        lines.append(field.scores(test, predicted) | {"seconds": time.process_time() - start})
    found = pd.DataFrame(lines).mean()
    ratios = {
        f"over_{name}": found["integrated_brier"] / peers[f"{name}_brier"] for name in ("cox", "forest")
    }
    seconds = {"seconds": found["seconds"]} | (
        {"forest_seconds": forest_seconds(X, y)} if times_forest else {}
    )
    return {"c": found["concordance"], **ratios, "over_better": max(ratios.values()), **seconds}


def forest_seconds(X, y):
    """On the first fold."""
    from sksurv.ensemble import RandomSurvivalForest
    from sksurv.util import Surv

    X, (train, test), start = pd.get_dummies(X).astype(float), folds(len(y))[0], time.process_time()
    forest = RandomSurvivalForest(min_samples_leaf=15, random_state=0)
    forest.fit(X.iloc[train], Surv.from_dataframe("event", "time", y.iloc[train]))
    forest.predict_survival_function(X.iloc[test], return_array=True)
    return time.process_time() - start


def pricing(table, peers, _):
    X, y, lines = table.drop(columns="count"), table["count"], []
    field = Counts(FAMILIES["poisson"], y.to_numpy(float), X["exposure"].to_numpy(float), np.ones(len(y)))
    for train, test in folds(len(y)):
        start = time.process_time()
        model = PooledNBRegressor(exposure="exposure").fit(X.iloc[train], y.iloc[train])
        seconds, balance = (
            time.process_time() - start,
            model.predict(X.iloc[train]).sum() / y.iloc[train].sum(),
        )
        lines.append(
            field.scores(test, model.predict(X.iloc[test])) | {"seconds": seconds, "balance": balance}
        )
    found = pd.DataFrame(lines).mean()
    return {
        "over_best": found["deviance"] / peers.filter(like="deviance").min(),
        **found[["balance", "seconds"]],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("study", choices=["survival", "pricing"])
    parser.add_argument("data", type=Path)
    parser.add_argument("--forest", action="store_true")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    study, lines = globals()[arguments.study], {}
    for name, peers in pd.read_csv(HERE / "reference" / f"{arguments.study}.csv", index_col=0).iterrows():
        table = pd.read_csv(
            arguments.data / arguments.study / f"{name}.csv.gz", keep_default_na=False, na_values=[""]
        )
        lines[name] = study(table, peers, arguments.forest)
        found = pd.DataFrame.from_dict(lines, orient="index").rename_axis("dataset")
        found.to_csv(HERE / "results" / f"{arguments.study}.csv", float_format="%.6g")
    print(pd.concat([found, found.mean().to_frame("mean").T]).to_string(float_format="{:.4f}".format))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
