"""Fit time beside Khiops, one core each, on adult and on a dense table that is mostly noise.

    python -m venv khiops-env && khiops-env/bin/pip install khiops
    python benchmarks/snb_khiops.py FOLDER khiops-env/bin/python

FOLDER holds adult.arff.gz. Khiops can only fit from a file, so our time to read that file is given too.
Times are CPU seconds, after imports.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from wekaplugin import SNBClassifier, read_dataset

KHIOPS = """
import os, sys
from khiops import core
core.build_dictionary_from_data_table("table.csv", "table", "table.kdic", max_cores=1)
before = sum(os.times()[2:4])
core.train_predictor(
    "table.kdic", "table", "table.csv", "class", "report.khj", sample_percentage=100,
    use_complement_as_test=False, max_trees=0, max_constructed_variables=0, max_text_features=0, max_cores=1,
)
print(sum(os.times()[2:4]) - before)
"""


def dense_table(n_rows: int = 10_000, n_columns: int = 2_000) -> pd.DataFrame:
    """The class shifts ten factors by +-0.4, and each factor gives five noisy columns."""
    random = np.random.default_rng(1)
    classes = random.integers(2, size=n_rows)
    factors = random.normal(size=(n_rows, 10)) + 0.8 * classes[:, None] - 0.4
    cells = random.normal(size=(n_rows, n_columns))
    cells[:, :50] = factors.repeat(5, axis=1) + 0.7 * cells[:, :50]
    return pd.DataFrame(cells.round(6)).add_prefix("x").assign(**{"class": np.array(["a", "b"])[classes]})


def adult_table(folder: str) -> pd.DataFrame:
    frame = read_dataset(Path(folder, "adult.arff.gz")).to_frame()
    return frame.rename(columns={frame.columns[-1]: "class"})[~np.isin(frame.index % 10, (0, 3, 7))]


def time_khiops(python: str, folder: str) -> tuple[float, int]:
    """Seconds, and attributes used."""
    program = Path(python).absolute()
    environment = os.environ | {"PATH": f"{program.parent}{os.pathsep}{os.environ['PATH']}"}
    output = subprocess.check_output([program, "-c", KHIOPS], cwd=folder, env=environment, text=True)
    predictor = json.loads(Path(folder, "report.khj").read_text())["modelingReport"]["trainedPredictors"][0]
    return float(output.split()[-1]), predictor["variables"]


def main() -> None:
    folder, python = sys.argv[1:]
    SNBClassifier().fit(*dense_table(500, 200).pipe(lambda table: (table.iloc[:, :-1], table["class"])))
    SNBClassifier().fit(*read_dataset(Path(folder, "adult.arff.gz")).separate())  # both load compiled code
    for name, table in {"adult": adult_table(folder), "dense": dense_table()}.items():
        with tempfile.TemporaryDirectory() as scratch:
            table.to_csv(Path(scratch, "table.csv"), index=False)
            theirs, their_used = time_khiops(python, scratch)
            print(
                f"{name}, {len(table):,} x {table.shape[1] - 1:,}: Khiops {theirs:.2f} s, {their_used} used"
            )
            start = time.process_time()
            X, y = read_dataset(Path(scratch, "table.csv")).separate()
            reading = time.process_time() - start
        for method in ("fractional", "snb"):
            start = time.process_time()
            used = SNBClassifier(method=method).fit(X, y).n_features_used_
            ours = time.process_time() - start
            print(
                f"  {method:<10} {ours:.2f} s, {used} used: {theirs / ours:.1f} times faster; "
                f"{theirs / (ours + reading):.1f} with {reading:.2f} s of reading",
                flush=True,
            )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
