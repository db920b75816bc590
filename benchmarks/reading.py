"""Reading speed, in CPU time: python benchmarks/reading.py [csv] [dense] [sparse]

csv     300,000 x 20 CSV files of several kinds, against pandas.read_csv, and ten times the rows
dense   a 20,000 x 500 ARFF file, against liac-arff in the same run, and the same table as CSV
sparse  50,000 and 500,000 rows of 11,852 attributes, 1% filled, with the peak memory of each
"""

import resource
import sys
import tempfile
import time
import warnings
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import arff
import numpy as np
import pandas as pd

from wekaplugin import read_dataset


def write_header(path: Path, columns: int) -> None:
    declarations = "".join(f"@attribute a{j} numeric\n" for j in range(columns - 1))
    path.write_text(f"@relation generated\n{declarations}@attribute class {{0,1}}\n@data\n")


def write_dense(path: Path, rows: int, digits: int) -> None:
    random = np.random.default_rng(1)
    table = np.column_stack([random.standard_normal((rows, 499)), random.integers(2, size=rows)])
    write_header(path, 500)
    with path.open("a") as stream:
        np.savetxt(stream, table, fmt=f"%.{digits}g", delimiter=",")


def write_sparse(path: Path, rows: int, columns: int = 11_852) -> None:
    """The same 1,000 random rows over and over, which are as much work to read as any others."""
    random = np.random.default_rng(1)
    filled = (np.flatnonzero(random.random(columns - 1) < 0.01) for _ in range(1000))
    lines = "".join(f"{{{','.join(f'{j} {random.integers(1, 20)}' for j in row)}}}\n" for row in filled)
    write_header(path, columns)
    with path.open("a") as stream:
        stream.writelines([lines] * (rows // 1000))


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def dense(folder: Path) -> None:
    path = folder / "dense.arff"
    for digits in (17, 6):
        write_dense(path, 20_000, digits)
        ours, our_seconds = timed(read_dataset, path)
        with path.open() as stream:
            theirs, their_seconds = timed(arff.load, stream)
        assert np.array_equal(ours.values, np.array(theirs["data"], dtype=np.float64))
        print(
            f"dense, {digits} digits, {path.stat().st_size / 1e6:.0f} MB: {our_seconds:.2f} s, "
            f"liac-arff {their_seconds:.2f} s, {their_seconds / our_seconds:.1f} times faster"
        )
    sheet = folder / "dense.csv"
    sheet.write_text(",".join(ours.names) + path.read_text().partition("@data")[2])
    table, seconds = timed(read_dataset, sheet)
    assert np.array_equal(table.values, ours.values)
    print(f"the last table as CSV: {seconds:.2f} s")


def tables(rows: int) -> dict[str, tuple[pd.DataFrame, dict]]:
    """Each kind of table, with the options of its file."""
    random = np.random.default_rng(1)
    decimals = pd.DataFrame(random.normal(50, 20, (rows, 20))).add_prefix("a")
    counts = pd.DataFrame(random.integers(100, size=(rows, 20))).add_prefix("a")
    towns = np.array(["north", "south", "east", "Zürich", "Paris, TX"])
    labels = pd.DataFrame(towns[counts % 5]).add_prefix("a")
    mixed = pd.concat([decimals.iloc[:, :10].round(3), counts.iloc[:, 10:15], labels.iloc[:, 15:]], axis=1)
    instants = pd.to_datetime(random.integers(10**9, 2 * 10**9, rows), unit="s")
    records = mixed.assign(a0=[f"B{row}" for row in range(rows)], a1=instants)
    return {
        "decimals, 4 places": (decimals.round(4), {}),
        "decimals, 17 digits": (decimals, {}),
        "small whole numbers": (counts, {}),
        "labels, some quoted": (labels, {}),
        "mixed": (mixed, {}),
        "mixed, 5% NA": (mixed.mask(random.random(mixed.shape) < 0.05), {"na_rep": "NA"}),
        "mixed, decimal commas": (mixed, {"sep": ";", "decimal": ","}),
        "mixed, with identifiers and ISO times": (records, {}),
    }


def csv(folder: Path, rows: int = 300_000) -> None:
    warnings.simplefilter("ignore")
    path = folder / "table.csv"
    for name, (table, options) in tables(rows).items():
        table.to_csv(path, index=False, **options)
        dialect = {key: value for key, value in options.items() if key != "na_rep"}
        pairs = [
            (timed(read_dataset, path)[1], timed(partial(pd.read_csv, **dialect), path)[1]) for _ in range(5)
        ]
        ours, theirs = np.min(pairs, axis=0)
        numbers = table.select_dtypes("number")
        assert np.array_equal(read_dataset(path).to_frame()[numbers.columns], numbers, equal_nan=True)
        print(
            f"CSV, {name}: {ours:.2f} s, pandas {theirs:.2f} s, {ours / theirs:.1f} times as long", flush=True
        )
        if name == "mixed":
            header, _, body = path.read_bytes().partition(b"\n")
            path.write_bytes(header + b"\n" + body * 10)
            longer = min(timed(read_dataset, path)[1] for _ in range(2))
            print(f"  ten times the rows: {longer / ours:.1f} times as long")


def measure_sparse(path: Path) -> str:
    data, seconds = timed(read_dataset, path)
    held = data.values.data.nbytes + data.values.indices.nbytes
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return (
        f"sparse, {len(data):,} rows, {path.stat().st_size / 1e6:.0f} MB: {seconds:.2f} s, "
        f"the table holds {held / 1e6:.0f} MB, peak memory {peak / 1e6:.0f} MB"
    )


def sparse(folder: Path) -> None:
    path = folder / "sparse.arff"
    for rows in (50_000, 500_000):
        write_sparse(path, rows)
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(fresh.submit(measure_sparse, path).result())


def main(parts: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        write_dense(folder / "warm.arff", 200, 17)
        read_dataset(folder / "warm.arff")  # compile the scanner, or load it
        for part in (sparse, dense, csv):  # sparse is first: a child's peak memory starts from its parent's
            if part.__name__ in parts or not parts:
                part(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
