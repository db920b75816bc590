"""Limits on input, and files that are damaged at random."""

import gzip
import os
import random
import threading
import tracemalloc

import pytest

from tests.places import CASES
from wekaplugin import DataError, read_dataset
from wekaplugin.data.io import limits

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.errors.DataWarning")

ARFF = b"@relation r\n@attribute x real\n@attribute y real\n@data\n"


def test_a_gzip_bomb_is_refused_before_any_row_is_held(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 50_000_000)
    (tmp_path / "bomb.gz").write_bytes(gzip.compress(ARFF) + gzip.compress(b"1,1\n" * 1_000_000) * 1000)
    tracemalloc.start()
    try:
        with pytest.raises(DataError, match="expands beyond the limit"):
            read_dataset(tmp_path / "bomb.gz")
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()


def test_an_ordinary_gzip_file_may_be_of_any_size(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 10)
    (tmp_path / "data.gz").write_bytes(gzip.compress(ARFF + b"1,2\n"))
    assert read_dataset(tmp_path / "data.gz").values.tolist() == [[1, 2]]


def test_a_gzip_file_that_is_cut_short(tmp_path):
    (tmp_path / "data.gz").write_bytes(gzip.compress(ARFF + b"1,2\n" * 1000)[:-9])
    with pytest.raises(DataError, match="damaged or cut short"):
        read_dataset(tmp_path / "data.gz")


def test_an_endless_line(tmp_path):
    (tmp_path / "data.arff").write_bytes(ARFF + b"1" * (limits.LINE_BYTES + 1))
    with pytest.raises(DataError, match="line 5: the line is over the limit"):
        read_dataset(tmp_path / "data.arff")


@pytest.mark.parametrize("written", [ARFF + b"1,2\n3,4\n", b"x,y\n1,2\n3,4\n"], ids=["ARFF", "CSV"])
@pytest.mark.parametrize(("limit", "needed"), [("ATTRIBUTES", 2), ("STORED_CELLS", 4)])
def test_attributes_and_cells(tmp_path, monkeypatch, written, limit, needed):
    (tmp_path / "data").write_bytes(written)
    monkeypatch.setattr(limits, limit, needed)
    assert len(read_dataset(tmp_path / "data")) == 2
    monkeypatch.setattr(limits, limit, needed - 1)
    with pytest.raises(DataError, match=f"limit of {needed - 1}"):
        read_dataset(tmp_path / "data")


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_a_pipe_is_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=["x,y\n1,2\n"], daemon=True).start()
    assert read_dataset(tmp_path / "pipe").values.tolist() == [[1, 2]]


def test_damaged_files_are_read_or_refused_and_never_crash(tmp_path):
    chance = random.Random(0)
    samples = [
        path.read_bytes() for path in sorted([*CASES.glob("*.arff"), *[CASES / "apostrophes.csv"] * 10])
    ]
    outcomes = set()
    for _ in range(600):
        data = bytearray(chance.choice(samples))
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            data[at : at + chance.randint(0, 4)] = chance.choices(
                b"\n,;'\"\\{}%?@ -.e019\xff", k=chance.randint(0, 3)
            )
        (tmp_path / "data").write_bytes(data)
        try:
            read_dataset(tmp_path / "data").to_frame()
            outcomes.add("read")
        except DataError as error:
            assert error.path == str(tmp_path / "data")
            outcomes.add("refused")
    assert outcomes == {"read", "refused"}


@pytest.mark.timeout(60)  # each took many minutes, in time that grew with the square of its length
@pytest.mark.parametrize(
    ("written", "cause"),
    [
        (ARFF + b"'\\" * 500_000, "quote is not closed"),
        (("x,y\n1,a" + "\u0301\u0323" * 200_000).encode(), "a cell is over the limit"),
    ],
    ids=["quotes", "accents"],
)
def test_a_long_run_does_not_stall_the_reader(tmp_path, written, cause):
    (tmp_path / "data").write_bytes(written)
    with pytest.raises(DataError, match=cause):
        read_dataset(tmp_path / "data")
