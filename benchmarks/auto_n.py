"""`-n auto` against the paper's n = 10: test RMSE and processor time, on the paper's split of each set.

python benchmarks/auto_n.py DATA    # DATA/classic
"""

import argparse
import time
from pathlib import Path

import pandas as pd
from scipy.stats import gmean

from wekaplugin import CSONBRegressor, read_dataset
from wekaplugin.data.splits.folds import paper_split
from wekaplugin.evaluation.metrics import rmse


def measure(data, n, seed):
    train, test = (data.take(rows).separate() for rows in paper_split(len(data)))
    start = time.process_time()
    model = CSONBRegressor(n, random_state=seed).fit(*train)
    seconds = time.process_time() - start
    return rmse(test[1].to_numpy(), model.predict(test[0])), seconds, model.n_surrogates_


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[1])
    arguments = parser.parse_args()
    CSONBRegressor(max_iter=1).fit([[0], [1]], [0, 1])  # loads the compiled code
    runs = []
    for seed in arguments.seeds:
        for path in sorted((arguments.data / "classic").glob("*.arff")):
            data = read_dataset(path)
            runs.append((path.stem, *measure(data, "auto", seed), *measure(data, 10, seed)[:2]))
            print(seed, *runs[-1], flush=True)
    table = pd.DataFrame(runs, columns=["set", "rmse", "seconds", "n", "rmse_10", "seconds_10"])
    means = table.groupby("set").mean()
    ratios = means.rmse / means.rmse_10
    print(f"RMSE of auto over n = 10: {gmean(ratios):.3f}; worst {ratios.idxmax()}, {ratios.max():.2f}")
    print(f"Better on {(ratios < 1).sum()} sets, worse on {(ratios > 1).sum()}")
    print(f"Time: {table.seconds.sum() / table.seconds_10.sum():.2f} times")
    print("Chosen n:", table.n.value_counts().sort_index().to_dict())


if __name__ == "__main__":
    main()
