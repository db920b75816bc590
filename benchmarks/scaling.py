"""Time and memory of NBR and CSO-NBR on large tables.

    python benchmarks/scaling.py growth                 # 20,000 to 1,000,000 rows by 20 attributes
    python benchmarks/scaling.py steps                  # 500 to 50,000 rows, in search of cliffs
    python benchmarks/scaling.py appliances DATA        # DATA/modern/appliances.arff.gz, binned against exact

In `growth`, each size has its own process, and its memory is that process's peak, with data and libraries.
"""

import argparse
import multiprocessing
import resource
import time
import timeit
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


def fit_seconds(model, rows, takes):
    X, y = generate(rows)
    return min(timeit.repeat(lambda: model.fit(X, y), timer=time.process_time, repeat=takes, number=1))


def steps(_):
    NBRegressor().fit(*generate(1000))  # loads the compiled code
    sizes = (500, 501, 1000, 2000, 3000, 3001, 6000, 12_000, 25_000, 50_000)
    seconds = np.array([fit_seconds(NBRegressor(), rows, takes=2) for rows in sizes])
    print("NBR:", "; ".join(f"{rows:,} rows {s:.2f} s" for rows, s in zip(sizes, seconds, strict=True)))
    worst = max(seconds[k] / seconds[k + 1 :].min() for k in range(len(sizes) - 1))
    print(f"A fit takes at most {worst:.2f} times as long as a larger one.", flush=True)
    CSONBRegressor(max_iter=1).fit(*generate(100))
    few, many = (fit_seconds(CSONBRegressor(), rows, takes=1) for rows in (4000, 40_000))
    print(f"CSO-NBR: 4,000 rows {few:.1f} s; 40,000 rows take {many / few:.2f} times as long.")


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
    commands.add_parser("steps").set_defaults(run=steps)
    command = commands.add_parser("appliances")
    command.add_argument("data", type=Path)
    command.set_defaults(run=appliances)
    arguments = parser.parse_args()
    arguments.run(arguments)


if __name__ == "__main__":
    main()
