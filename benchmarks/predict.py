"""predict on a long file: python benchmarks/predict.py [-release CHECKOUT] [-rows N] [MODEL ...]

The models are of the bundled penguins' species (SNB), or of their mass. Each command has a process of its
own, whose CPU time and peak resident memory are taken. A release fits its own models, with its own defaults.
A gzip file of 10 MB that expands to 10 GB is tried last. Linux only.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np

from wekaplugin import read_dataset

CHECKOUT = Path(__file__).resolve().parents[1]
MODELS = {"SNB": "-c Species", "PooledNBR": "", "CSONBR": "-I 100"}


def measured(checkout: Path, line: str, folder: Path, status: int = 0) -> tuple[float, float]:
    """Seconds of CPU, and megabytes."""
    with (folder / "log").open("w+") as log:
        process = subprocess.Popen(
            [sys.executable, "-m", "wekaplugin", *line.split()],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": str(checkout)},
            stdout=log,
            stderr=log,
        )
        _, outcome, usage = os.wait4(process.pid, 0)
    assert os.waitstatus_to_exitcode(outcome) == status, (folder / "log").read_text()
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e6


def write_rows(path: Path, rows: int) -> None:
    """Birds drawn at random, each with its own identifier, and its bill measured anew."""
    birds, random = read_dataset(CHECKOUT / "datasets" / "penguins.csv").to_frame(), np.random.default_rng(1)
    bill = [name for name in birds if name.startswith("Bill")]
    for start in range(0, rows, 50_000):
        drawn = birds.sample(min(50_000, rows - start), replace=True, random_state=random)
        drawn[bill] = (drawn[bill] + random.normal(0, 0.5, drawn[bill].shape)).round(1)
        drawn["Bird"] = [f"B{start + row}" for row in range(len(drawn))]
        drawn.to_csv(path, mode="a", header=not start, index=False)


def main(models: list[str], rows: int, release: Path | None) -> None:
    warnings.simplefilter("ignore")
    checkouts = {"this checkout": CHECKOUT} | ({"the release": release.resolve()} if release else {})
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_rows(folder / "new.csv", rows)
        for model in models:
            seconds = []
            for name, checkout in checkouts.items():
                fit = (
                    f"evaluate penguins.csv -ignore Bird -schemes {model} {MODELS[model]} -x 2 -d model.json"
                )
                measured(checkout, fit, folder)
                cpu, memory = measured(checkout, "predict model.json new.csv -o out.csv", folder)
                with (folder / "out.csv").open("rb") as written:
                    assert sum(1 for _ in written) == rows + 1
                print(f"{model}, {rows:,} rows, {name}: {cpu:.1f} s of CPU, {memory:.0f} MB", flush=True)
                seconds.append(cpu)
            if release:
                print(f"  {seconds[1] / seconds[0]:.1f} times as fast")
        (folder / "bomb.csv.gz").write_bytes(gzip.compress(b"1,1\n" * 2_500_000) * 1000)
        measured(CHECKOUT, "evaluate iris.arff -schemes NB -x 2 -d model.json", folder)
        cpu, memory = measured(CHECKOUT, "predict model.json bomb.csv.gz", folder, status=2)
        print(f"gzip bomb: refused in {cpu:.1f} s of CPU, {memory:.0f} MB")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="*", default=list(MODELS), metavar="MODEL")
    parser.add_argument("-rows", type=int, default=5_000_000)
    parser.add_argument("-release", type=Path)
    main(**vars(parser.parse_args()))
