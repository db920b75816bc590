"""Time and memory of NBR and CSO-NBR on large tables.

    python benchmarks/scaling.py growth                 # 20,000 to 1,000,000 rows by 20 attributes
    python benchmarks/scaling.py appliances DATA        # DATA/modern/appliances.arff.gz, binned against exact

Each size runs in a process of its own, and its memory is that process's peak, data and libraries included.
"""

import argparse
import multiprocessing
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from wekaplugin import CSONBRegressor, NBRegressor, read_dataset
from wekaplugin.evaluation.metrics import rmse

APPLIANCES_TRAINING_ROWS = 13_025


def generate(rows):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, 20))
    return X, X[:, :5].sum(axis=1) + np.sin(2 * X[:, 5]) + rng.normal(size=rows)


def measure(model, rows):
    model.fit(*generate(100))  # loads the compiled code
    X, y = generate(rows)
    start = time.process_time()
    model.fit(X, y)
    return time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def growth(arguments):
    print("| Scheme | Rows | Fit, core-seconds | Peak memory |\n|---|--:|--:|--:|")
    for name, model in {
        "NBR": NBRegressor(),
        "CSO-NBR": CSONBRegressor(max_iter=arguments.iterations),
    }.items():
        for rows in (20_000, 200_000, 1_000_000):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
                seconds, megabytes = pool.submit(measure, model, rows).result()
            print(f"| {name} | {rows:,} | {seconds:.1f} | {megabytes:.0f} MB |", flush=True)


def appliances(arguments):
    X, y = read_dataset(arguments.data / "modern" / "appliances.arff.gz").xy()
    train, test = slice(APPLIANCES_TRAINING_ROWS), slice(APPLIANCES_TRAINING_ROWS, None)
    NBRegressor().fit(*generate(100))
    for name, exact_rows in {"binned": 0, "exact": len(y)}.items():
        start = time.process_time()
        error = rmse(
            y[test].to_numpy(), NBRegressor(exact_rows=exact_rows).fit(X[train], y[train]).predict(X[test])
        )
        print(f"{name}: RMSE {error:.3f}, {time.process_time() - start:.1f} core-seconds", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(required=True)
    command = commands.add_parser("growth")
    command.add_argument("--iterations", type=int, default=100)
    command.set_defaults(run=growth)
    command = commands.add_parser("appliances")
    command.add_argument("data", type=Path)
    command.set_defaults(run=appliances)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
