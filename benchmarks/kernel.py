"""The fitness kernel's share of the matmul limit, and the gain from a second slot.

    python benchmarks/kernel.py DATA    # DATA/modern/wine-red.arff

The mixing rate is 2 x evaluations x rows x attributes x n x 32 / seconds, for a whole default fit. The
limit is one core's float32 matmul rate. The kernel computes each distinct value once, so its share can pass
100%; the jittered copy of wine-red has no repeated value. Two separate fits, side by side, show the most that
the machine's second core can give.
"""

import argparse
import time
import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from wekaplugin import CSONBRegressor, DataWarning, read_dataset
from wekaplugin.data.synthetic import peak

EVALUATIONS = 100 + 1000 * 50


def best_seconds(works, repeats):
    """The works take turns, so that a busy spell of the machine does not fall on one alone."""
    times = np.empty((repeats, len(works)))
    for repeat, which in np.ndindex(times.shape):
        start = time.perf_counter()
        works[which]()
        times[repeat, which] = time.perf_counter() - start
    return times.min(axis=0)


def fit_twice(X, y):
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda _: CSONBRegressor().fit(X, y), range(2)))


def problems(folder):
    wine = read_dataset(folder / "modern" / "wine-red.arff")
    wine = wine.take(np.arange(-(-len(wine) // 3), len(wine)))  # the paper's training rows
    jitter = np.random.default_rng(0).normal(0, 1e-3, wine.values.shape) * wine.values.std(axis=0)
    return {
        **{f"peak {dimensions}-D": peak(100, dimensions, 1) for dimensions in (2, 10, 30)},
        "auto93": read_dataset("auto93.arff"),
        "wine-red": wine,
        "wine-red, jittered": replace(wine, values=wine.values + jitter),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=4)
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    square = np.ones((2000, 2000), np.float32)
    with threadpool_limits(1):
        limit = 2 * 2000**3 / best_seconds([lambda: square @ square], 20)[0]
    print(f"Limit: {limit / 1e9:.0f} GFLOP/s\n")
    print("| Data | One slot | Share of the limit | Two threads | Two processes | Two separate fits |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, data in problems(arguments.data).items():
        X, y = data.separate()
        CSONBRegressor(max_iter=1).fit(X, y)
        ways = [(1, "threads"), (2, "threads"), (2, "processes")]
        fits = [partial(CSONBRegressor(n_jobs=slots, backend=backend).fit, X, y) for slots, backend in ways]
        one, threads, processes, pair = best_seconds([*fits, partial(fit_twice, X, y)], arguments.repeats)
        rate = 2 * EVALUATIONS * len(X) * len(X.attributes) * 10 * 32 / one
        gains = " | ".join(f"{one / seconds:.2f}" for seconds in (threads, processes, pair / 2))
        print(f"| {name} | {one:.2f} s | {rate / limit:.0%} | {gains} |", flush=True)


if __name__ == "__main__":
    main()
