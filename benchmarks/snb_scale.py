"""Time and memory of ``wekaplugin select`` on a generated sparse table of the size of Boullé's paper.

    python benchmarks/snb_scale.py [ROWS ...]

The table has 11,852 word counts, about 1% filled, and three binary targets. Each target has 20 planted
words, and each of those has 25 redundant echoes that copy it in some of the rows.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from itertools import pairwise
from pathlib import Path

import numpy as np
from scipy import sparse

WORDS = 11_852
PREVALENCES = (0.3, 0.15, 0.08)
PLANTED = 20
ECHOES = 25


def generate(n_rows: int, seed: int = 1) -> tuple[list[str], sparse.csr_array]:
    """Names and cells, with the targets last."""
    random = np.random.default_rng(seed)

    def some(rows: np.ndarray, share: float) -> np.ndarray:
        return random.choice(rows, random.binomial(len(rows), share), replace=False)

    everyone = np.arange(n_rows, dtype=np.int32)
    positives = [some(everyone, prevalence) for prevalence in PREVALENCES]
    rows_of = {}
    for target, positive in enumerate(positives):
        for word, lift in enumerate(np.geomspace(0.2, 0.03, PLANTED)):
            rows = rows_of[f"planted_{target}_{word}"] = np.union1d(
                some(everyone, 0.01), some(positive, lift)
            )
            for echo, fidelity in enumerate(np.geomspace(0.8, 0.1, ECHOES)):
                rows_of[f"echo_{target}_{word}_{echo}"] = np.union1d(
                    some(rows, fidelity), some(everyone, 0.003)
                )
    zipf = 1 / (30 + np.arange(WORDS - len(rows_of)))
    room = 0.01 * WORDS - sum(map(len, rows_of.values())) / n_rows
    for word, share in enumerate(zipf * room / zipf.sum()):
        rows_of[f"noise_{word}"] = some(everyone, share)
    names = random.permutation(list(rows_of)).tolist()
    columns = [*(rows_of[name] for name in names), *positives]
    counts = [random.geometric(0.6, len(rows_of[name])).astype(np.int8) for name in names]
    values = np.concatenate([*counts, *(np.ones(len(rows), np.int8) for rows in positives)])
    cells = sparse.csc_array(
        (values, np.concatenate(columns), np.cumsum([0, *map(len, columns)])), (n_rows, WORDS + 3)
    )
    return [*names, "target_0", "target_1", "target_2"], cells.tocsr()


def write_table(path: Path, n_rows: int) -> float:
    """Returns the share of cells that are filled."""
    names, cells = generate(n_rows)
    most = int(cells.data.max()) + 1
    entries = np.array([f"{column} {count}" for column in range(len(names)) for count in range(most)], object)
    with path.open("w") as stream:
        stream.write("@relation words\n")
        stream.writelines(
            f"@attribute {name} {'{0,1}' if 'target' in name else 'numeric'}\n" for name in names
        )
        stream.write("@data\n")
        for start, end in pairwise(cells.indptr):
            stream.write(
                f"{{{','.join(entries[cells.indices[start:end] * most + cells.data[start:end]])}}}\n"
            )
    return cells.nnz / (n_rows * len(names))


def run_select(path: Path) -> tuple[float, float, float, list[str]]:
    """Seconds, CPU seconds and peak gigabytes of the whole command, and what it selects."""
    result = path.with_suffix(".json")
    command = ["select", str(path), "-c", f"{WORDS + 1}-last", "-num-slots", "2", "-json", str(result)]
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "wekaplugin", *command], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    if status:
        raise SystemExit("select failed")
    selected = json.loads(result.read_text())["selected"]
    return seconds, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024 / 1e9, selected


def main() -> None:
    sizes = [int(word) for word in sys.argv[1:]] or [5_000, 50_000]
    print("   rows  filled  seconds  CPU s  CPU ratio    GB  planted  echoes  noise")
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
        path, previous = Path(folder, "words.arff"), None
        for n_rows in [1_000, *sizes]:  # the first run only fills numba's cache
            # A child starts from its parent's peak memory, so the table is made in another process.
            filled = writer.submit(write_table, path, n_rows).result()
            seconds, cpu, gigabytes, selected = run_select(path)
            if n_rows not in sizes:
                continue
            planted, echoes, noise = (
                sum(name.startswith(kind) for name in selected) for kind in ("planted", "echo", "noise")
            )
            ratio = f"{cpu / previous:.1f}" if previous else ""
            print(
                f"{n_rows:>7,}  {filled:6.2%}  {seconds:7.1f}  {cpu:5.1f}  {ratio:>9}  {gigabytes:4.2f}  "
                f"{planted:>4}/{3 * PLANTED}  {echoes:6}  {noise:5}",
                flush=True,
            )
            previous = cpu


if __name__ == "__main__":
    main()
