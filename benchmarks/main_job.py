"""The wall time of ``evaluate`` beside a release's. It needs a quiet machine.

    git worktree add ../release 6caf953
    python benchmarks/main_job.py small ../release    # auto93: the first run after installing, and later ones
    python benchmarks/main_job.py long ../release     # 20,000 rows by 20

Each time is saved as it is taken, and not taken again: delete its line, or results/main-job.csv, to renew it.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from scaling import generate

CHECKOUT = Path(__file__).resolve().parents[1]
RESULTS = Path(__file__).with_name("results") / "main-job.csv"
LATER_RUNS = 3
UNCHANGED = ("GPR", "LR", "NBR", "CSONBR")


def saved():
    return pd.read_csv(RESULTS, index_col="measure")["value"].to_dict() if RESULTS.exists() else {}


def save(figures):
    pd.Series(saved() | figures, name="value").rename_axis("measure").to_csv(RESULTS, float_format="%.4g")


def evaluate(checkout, folder, *words):
    """The seconds, and the schemes' figures. `folder` holds the compiled kernels."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment |= {"PYTHONPATH": str(checkout), "NUMBA_CACHE_DIR": str(folder), "WEKA_HOME": str(folder)}
    command = [sys.executable, "-m", "wekaplugin", "evaluate", *map(str, words), "-json", "out.json"]
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return time.perf_counter() - start, json.loads(Path(folder, "out.json").read_text())["schemes"]


def small(release, scratch, _):
    sides = {"release": release, "now": CHECKOUT}
    if "later, now" not in saved():
        seconds, errors = {side: [] for side in sides}, {}
        for side, checkout in sides.items():
            (scratch / side).mkdir()
            subprocess.run([sys.executable, "-m", "compileall", "-q", checkout / "wekaplugin"], check=True)
        for side in list(sides) * (1 + LATER_RUNS):
            taken, schemes = evaluate(sides[side], scratch / side, "auto93.arff")
            seconds[side].append(taken)
            errors[side] = np.array([schemes[name]["rmse"] for name in UNCHANGED])
        save({"change in RMSE": np.abs(errors["now"] / errors["release"] - 1).max()})
        save({f"first, {side}": times[0] for side, times in seconds.items()})
        save({f"later, {side}": np.median(times[1:]) for side, times in seconds.items()})
    for run in ("first", "later"):
        old, new = (saved()[f"{run}, {side}"] for side in sides)
        print(f"{run}: {new:.1f} s, {new / old:.2f} of the release's {old:.1f} s")
    print(f"largest relative change in the RMSE of {', '.join(UNCHANGED)}: {saved()['change in RMSE']:.2g}")


def long(release, scratch, rows):
    X, y = generate(rows)
    pd.DataFrame(X).add_prefix("x").assign(y=y).to_csv(table := scratch / "long.csv", index=False)
    now, before = f"{rows} rows, now", f"{rows} rows, release"
    if now not in saved():
        evaluate(CHECKOUT, scratch, "concrete.arff", "-split-percentage", 90, "-I", 1)  # compiles
        save({now: evaluate(CHECKOUT, scratch, table)[0]})
    if before not in saved():
        evaluate(release, scratch, "concrete.arff", "-split-percentage", 90, "-I", 1)  # compiles
        _, schemes = evaluate(release, scratch, table, "-split-percentage", 90, "-num-slots", 1)
        # Ten folds and the final fit, as if the cores shared them perfectly.
        work = 10 * sum(scheme["seconds"] for scheme in schemes.values()) + schemes["CSONBR"]["seconds"]
        save({before: work / os.cpu_count()})
    found = saved()
    print(f"{found[now]:.0f} s, {found[now] / found[before]:.2f} of the release's")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("study", choices=("small", "long"))
    parser.add_argument("release", type=Path)
    parser.add_argument("--rows", type=int, default=20_000, help="of the long table")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        study = small if arguments.study == "small" else long
        study(arguments.release.resolve(), Path(scratch), arguments.rows)


if __name__ == "__main__":
    main()
