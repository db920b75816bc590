"""What it costs to fit our schemes through WEKA rather than in Python.

    python benchmarks/weka_overhead.py DATA    # DATA/modern/wine-red.arff

The two sides take turns, at default settings on one slot, and the best time of each counts.
"""

import argparse
import time
from functools import partial
from pathlib import Path

from wekaplugin import CSONBRegressor, NBRegressor, PooledNBRegressor, read_dataset
from wekaplugin.bridge.client.baselines import make_classifier
from wekaplugin.bridge.client.instances import to_instances

SCHEMES = {"meta.CSONBR": CSONBRegressor, "bayes.PooledNBR": PooledNBRegressor, "bayes.NBR": NBRegressor}


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_in_turns(works, repeats):
    return map(min, zip(*([seconds(work) for work in works] for _ in range(repeats)), strict=True))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    data = read_dataset(arguments.data / "modern" / "wine-red.arff")
    rows, (X, y) = to_instances(data, -1), data.xy()
    first_fit = partial(make_classifier("weka.classifiers.meta.CSONBR -I 1").buildClassifier, rows)
    print(f"Starting the worker: {seconds(first_fit) - seconds(first_fit):.1f} s\n")
    CSONBRegressor(max_iter=1).fit(X, y)

    print("| Scheme | Fit in Python | Through WEKA | Ratio |")
    print("|---|--:|--:|--:|")
    for name, estimator in SCHEMES.items():
        classifier = make_classifier(f"weka.classifiers.{name}")
        fits = partial(estimator().fit, X, y), partial(classifier.buildClassifier, rows)
        python, weka = best_in_turns(fits, arguments.repeats)
        cells = f"{python:.3g} s | {weka:.3g} s | {weka / python:.2f}"
        print(f"| {name.partition('.')[2]} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
