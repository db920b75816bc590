"""CSO-NBR's options on the board's regression sets. Each fit is saved as it ends, and is not run again.

python benchmarks/cso_board.py batches DATA      # DATA/board/regression; the sets with 4,000 training rows
python benchmarks/cso_board.py bounded DATA
python benchmarks/cso_board.py intervals DATA
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from wekaplugin import CSONBRegressor, DataWarning, NBRegressor, read_dataset

RESULTS = Path(__file__).with_name("results")
MODELS = {
    "plain": lambda seed: CSONBRegressor(random_state=seed, calibrate=False),
    "all rows": lambda seed: CSONBRegressor(random_state=seed, batch_rows=0, calibrate=False),
    "bounded": lambda seed: CSONBRegressor(random_state=seed, bounded=True, calibrate=False),
    "calibrated": lambda seed: CSONBRegressor(random_state=seed),
    "NBR": lambda _: NBRegressor(calibrate=False),
    "calibrated NBR": lambda _: NBRegressor(),
}
# The models, the seeds, and the fewest training rows.
STUDIES = {
    "batches": (["plain", "all rows"], 3, 4000),
    "bounded": (["plain", "bounded"], 1, 0),
    "intervals": (["plain", "calibrated", "NBR", "calibrated NBR"], 1, 0),
}


def board_split(path):
    X, y = read_dataset(path).xy()
    X, y = X[y.notna()], y[y.notna()]
    rows = np.random.RandomState(0).permutation(len(y))[:6000]
    test, train = np.split(rows, [len(rows) // 3])
    return (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])


def measure(model, train, test):
    start = time.process_time()
    model.fit(*train)
    seconds = time.process_time() - start
    X, y = test
    low, high = model.predict_interval(X).T
    return {
        "core_seconds": seconds,
        "rmse": np.sqrt(np.mean((model.predict(X) - y) ** 2)),
        "coverage": np.mean((low <= y) & (y <= high)),
    }


def summarise(table):
    """The ratios are to the first model, and geometric means over the sets and seeds."""
    first = table.xs(table.index[0][-1], level="model")
    for name, rows in table.groupby("model", sort=False):
        ratios = np.exp(np.log(rows.droplevel("model") / first).mean())
        covered = rows["coverage"]
        print(
            f"{name}: time {ratios['core_seconds']:.2f}, RMSE {ratios['rmse']:.4f}, "
            f"coverage {covered.mean():.1%} ({covered.min():.1%} to {covered.max():.1%}), {len(rows)} fits"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=STUDIES)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, help="in place of the study's own number")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    names, seeds, fewest_rows = STUDIES[arguments.study]
    results = RESULTS / ("cso-intervals.csv" if arguments.study == "intervals" else "cso-board.csv")
    keys = ["dataset", "seed", "model"]
    saved = pd.read_csv(results, index_col=keys).to_dict("index") if results.exists() else {}
    paths = sorted((arguments.data / "board" / "regression").iterdir())
    splits = {path.name.split(".")[0]: board_split(path) for path in paths}
    for model in (CSONBRegressor(max_iter=1), NBRegressor()):  # loads the compiled code
        model.fit(*read_dataset("auto93.arff").xy())
    sets = [name for name, (train, _) in splits.items() if len(train[1]) >= fewest_rows]
    wanted = [
        (dataset, seed, name)
        for seed in range(1, (arguments.seeds or seeds) + 1)
        for dataset in sets
        for name in names
    ]
    for dataset, seed, name in (key for key in wanted if key not in saved):
        saved[dataset, seed, name] = measure(MODELS[name](seed), *splits[dataset])
        pd.DataFrame(saved).T.rename_axis(keys).to_csv(results, float_format="%.6g")
    summarise(pd.DataFrame(saved).T.rename_axis(keys).loc[wanted])


if __name__ == "__main__":
    main()
