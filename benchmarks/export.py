"""An exported query against predict, on a model with ten pairs. Everything runs on one thread.

    python benchmarks/export.py [--rows 1000000]

From file to file, both read a Parquet file and write it again with the prediction and its interval. In
memory, DuckDB fills a new table from a loaded one, and Python has a DataFrame. Times are CPU seconds, the
best of the repeats; the start of Python is not counted.
"""

import argparse
import tempfile
import time
from contextlib import chdir
from pathlib import Path

import duckdb
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from wekaplugin import PooledNBRegressor, export_model, save_model
from wekaplugin.cli.main import main as run


def table(rows, seed):
    """Sixteen numbers and four labels, with a twentieth of the cells missing."""
    random = np.random.default_rng(seed)
    numbers, codes = random.normal(size=(16, rows)).round(3), random.integers(6, size=(4, rows))
    y = np.sin(numbers).sum(axis=0) + codes.sum(axis=0) / 2 + random.normal(size=rows)
    y += (numbers[:8] * numbers[8:]).sum(axis=0) + (numbers[:2] * (codes[:2] - 2.5)).sum(axis=0) / 2
    labels = np.array(["north", "south", "east", "west", "inner", "outer"])
    X = pd.DataFrame({f"x{j}": column for j, column in enumerate([*numbers, *labels[codes]])})
    return X.mask(random.random(X.shape) < 0.05), pd.Series(y, name="y")


def seconds(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def compare(model, X, repeats):
    save_model(model, "model.json")
    export_model(model, "model.sql", dialect="duckdb", table="given")
    query = Path("model.sql").read_text("utf-8").rstrip(";\n")
    X.to_parquet("given.parquet")
    files, memory = (duckdb.connect(config={"threads": 1}) for _ in range(2))
    files.execute("CREATE VIEW given AS FROM 'given.parquet'")
    memory.execute("CREATE TABLE given AS FROM 'given.parquet'")
    contests = {
        "File to file: wekaplugin predict": (
            lambda: files.execute(f"COPY ({query}) TO 'query.parquet'"),
            lambda: run(["predict", "model.json", "given.parquet", "-o", "predict.parquet"]),
        ),
        "In memory: predict and predict_interval": (
            lambda: memory.execute(f"CREATE OR REPLACE TABLE scored AS {query}"),
            lambda: (model.predict(X), model.predict_interval(X)),
        ),
    }
    print("| Against | DuckDB | Ours | Ratio |\n|---|--:|--:|--:|")
    for name, works in contests.items():
        query_time, ours = np.min([list(map(seconds, works)) for _ in range(repeats)], axis=0)
        print(f"| {name} | {query_time:.1f} s | {ours:.1f} s | {query_time / ours:.2f} |", flush=True)
    answers = ["prediction", "lower", "upper"]
    theirs, ours = (pd.read_parquet(f"{name}.parquet", columns=answers) for name in ("query", "predict"))
    difference = (theirs - ours).abs().max(axis=None, skipna=False) / ours["prediction"].std()
    print(f"\nThe largest difference is {difference:.0e} of the predictions' standard deviation.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=2)
    arguments = parser.parse_args()
    with threadpool_limits(1), tempfile.TemporaryDirectory() as folder, chdir(folder):
        model = PooledNBRegressor().fit(*table(10_000, seed=0))
        pairs = sum(len(term.columns) == 2 for term in model.model_.terms)
        print(f"{arguments.rows:,} rows; {len(model.model_.terms)} terms, of which {pairs} are pairs.\n")
        compare(model, table(arguments.rows, seed=1)[0], arguments.repeats)


if __name__ == "__main__":
    main()
