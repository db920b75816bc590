"""predict under a memory cap: python benchmarks/predict.py [ROWS]

Each command runs in a process whose address space is capped at 1 GB (Linux only), with a model of the
bundled penguins' species, or of their mass. A gzip file of 10 MB that expands to 10 GB is tried last.
"""

import gzip
import os
import resource
import subprocess
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np

from wekaplugin import CSONBRegressor, SNBClassifier, read_dataset, save_model

CAP = 10**9


def capped(*words: object) -> str:
    """Run a command, and describe how it went."""
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, "-m", "wekaplugin", *map(str, words)],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (CAP, CAP)),
    )
    _, status, usage = os.wait4(process.pid, 0)
    return (
        f"status {os.waitstatus_to_exitcode(status)}, {time.perf_counter() - start:.1f} s "
        f"({usage.ru_utime + usage.ru_stime:.1f} s of CPU), peak memory {usage.ru_maxrss * 1024 / 1e6:.0f} MB"
    )


def write_rows(path: Path, birds, rows: int) -> None:
    """Birds drawn at random, each with its own identifier."""
    lines = birds.drop(columns="Bird").to_csv(index=False).splitlines()
    random = np.random.default_rng(1)
    with path.open("w") as stream:
        stream.write(f"Bird,{lines[0]}\n")
        for start in range(0, rows, 10_000):
            drawn = random.integers(1, len(lines), min(10_000, rows - start)).tolist()
            stream.writelines(f"B{start + i},{lines[line]}\n" for i, line in enumerate(drawn))


def main(rows: int) -> None:
    warnings.simplefilter("ignore")
    data = read_dataset("penguins.csv")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        new, output = folder / "new.csv", folder / "out.csv"
        save_model(SNBClassifier().fit(*data.xy("Species", "Bird")), folder / "SNB")
        save_model(CSONBRegressor(max_iter=100).fit(*data.xy(-1, "Bird")), folder / "CSO-NBR")
        for count in (rows // 50, rows):
            write_rows(new, data.to_frame(), count)
            for model in ("SNB", "CSO-NBR"):
                outcome = capped("predict", folder / model, new, "-o", output)
                with output.open() as written:
                    print(
                        f"{model}, {count:,} rows in, {sum(1 for _ in written) - 1:,} out: {outcome}",
                        flush=True,
                    )
        bomb = folder / "bomb.csv.gz"
        bomb.write_bytes(gzip.compress(b"1,1\n" * 2_500_000) * 1000)
        print(f"gzip bomb: {capped('predict', folder / 'SNB', bomb, '-o', output)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5_000_000)
