"""Time and memory of a fit on two Dask workers, as the rows grow; and its match with one in memory.

python benchmarks/long_tables.py FOLDER [MILLIONS ...]    # it writes 8 GB there for 50 million rows
"""

import sys
import time
from pathlib import Path

import dask.dataframe as dd
import numpy as np
import pandas as pd
from distributed import Client

from wekaplugin import PooledNBRegressor

ROWS_IN_A_FILE = 500_000


def part(number):
    """Twenty attributes, of which two are labels. The noise has a deviation of 1."""
    random = np.random.default_rng(number)
    x = random.normal(size=(18, ROWS_IN_A_FILE))
    codes = random.integers([[6], [40]], size=(2, ROWS_IN_A_FILE))
    truth = np.sin(x[:5]).sum(axis=0) + x[5:10].sum(axis=0) / 2 + x[0] * x[10] + np.cos(codes).sum(axis=0)
    labels = {
        f"label{j}": pd.Categorical.from_codes(c, [f"L{k}" for k in range(40)]) for j, c in enumerate(codes)
    }
    table = pd.DataFrame({f"x{j}": own for j, own in enumerate(x)} | labels)
    return table.assign(y=truth + random.normal(size=ROWS_IN_A_FILE))


def peak_gigabytes():
    """Not by getrusage, which would count the size of the process that started this one."""
    return int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) * 1024 / 1e9


def fitted(files, workers):
    local = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with Client(n_workers=workers, threads_per_worker=1, **local) as client:
        table, start = dd.read_parquet(files), time.perf_counter()
        model = PooledNBRegressor().fit(table.drop(columns="y"), table["y"])
        return model, time.perf_counter() - start, max(client.run(peak_gigabytes).values())


def main(folder, *millions):
    Path(folder).mkdir(exist_ok=True)
    counts = [int(float(each) * 1e6 / ROWS_IN_A_FILE) for each in millions or (1, 10, 50)]
    files, new, lines = [f"{folder}/{k}.parquet" for k in range(max(counts))], part(10**6), []
    for number, path in enumerate(files):
        if not Path(path).exists():
            part(number).to_parquet(path)
    for count in counts:
        model, seconds, peak = fitted(files[:count], 2)
        low, high = model.predict_interval(new).T
        line = {"rows": count * ROWS_IN_A_FILE, "seconds": seconds, "worker_gigabytes": peak}
        line |= {
            "rmse": np.std(model.predict(new) - new["y"]),
            "coverage": new["y"].between(low, high).mean(),
        }
        if count <= 2:
            table = pd.read_parquet(files[:count])
            held = PooledNBRegressor().fit(table.drop(columns="y"), table["y"])
            line["from_memory"] = np.abs(held.predict(new) - model.predict(new)).max()
            line["same_on_one_worker"] = fitted(files[:count], 1)[0].checksum() == model.checksum()
        lines.append(line)
        pd.DataFrame(lines).to_csv(
            Path(__file__).with_name("results") / "long-tables.csv", index=False, float_format="%.5g"
        )
    print(pd.DataFrame(lines).to_string(index=False))


if __name__ == "__main__":
    main(*sys.argv[1:])
