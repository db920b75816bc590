"""Parquet files keep their declared types."""

from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wekaplugin import DataError, DataWarning, read_dataset
from wekaplugin.data.io import limits, parquet


@pytest.fixture
def saved(tmp_path):
    def save(table):
        pq.write_table(pa.table(table), tmp_path / "table.parquet", row_group_size=150)
        return tmp_path / "table.parquet"

    return save


def test_every_plain_type(saved, monkeypatch):
    monkeypatch.setattr(parquet, "_CELLS_AT_ONCE", 1)
    noon = datetime(2024, 1, 15, 12, tzinfo=UTC)
    pairs = {
        "whole": (pa.scalar(7, pa.uint8()), 7),
        "decimal": (pa.scalar(Decimal("0.30")), 0.3),
        "duration": (pa.scalar(timedelta(minutes=1)), 60),
        "day": (pa.scalar(date(2024, 1, 15)), noon.replace(hour=0)),
        "instant": (pa.scalar(noon, pa.timestamp("ns", "Asia/Tokyo")), noon),
        "truth": (pa.scalar(True), "True"),
        "text": (pa.scalar("007"), "007"),
        "bytes": (pa.scalar("é".encode()), "é"),
    }
    table = {name: pa.array([None] * 299 + [cell.as_py()], cell.type) for name, (cell, _) in pairs.items()}
    frame = read_dataset(saved(table)).to_frame()
    assert frame.iloc[-1].to_dict() == {name: value for name, (_, value) in pairs.items()}
    assert frame.iloc[:-1].isna().all(axis=None)


def test_labels_come_as_in_csv_and_types_can_be_changed(saved):
    path = saved(
        {
            "k": pa.array(pd.Categorical(["z", "a"], ["a", "m", "z"])),
            "id": [2**60 + 1, 2**60],
            "x": ["1", "2"],
        }
    )
    data = read_dataset(path, nominal="id", numeric="x")
    assert data.attributes[0].labels == ("z", "a")
    assert data.to_frame().iloc[0].tolist() == ["z", str(2**60 + 1), 1]


def test_nested_columns_are_set_aside_and_an_index_comes_first(saved):
    frame = pd.DataFrame(
        {"tags": [[1], []], "place": [{"y": 1}] * 2, "y": [1.5, 2]}, pd.Index(["a", "b"], name="k")
    )
    with pytest.warns(DataWarning, match="nested columns are set aside: 'tags', 'place'"):
        assert read_dataset(saved(frame)).names == ["k", "y"]
    assert read_dataset(saved(pd.DataFrame({"y": [1, 2, 3]}, [5, 3, 4]))).names == ["y"]
    assert len(read_dataset(saved({"k": pa.array([], pa.string()), "y": pa.array([], pa.int8())}))) == 0


def test_faults(saved, monkeypatch):
    with pytest.raises(DataError, match="no column of plain values"):
        read_dataset(saved({"tags": [[1]]}))
    with pytest.raises(DataError, match="'x' holds an infinity in row 200"):
        read_dataset(saved({"x": [1.0] * 199 + [np.inf]}))
    path = saved({"x": np.arange(1000.0)})
    whole = path.read_bytes()
    for content in (whole[:-20], whole[:5] + b"\xff" * 200 + whole[205:]):
        path.write_bytes(content)
        with pytest.raises(DataError, match="damaged, cut short"):
            read_dataset(path)
    monkeypatch.setattr(limits, "UNPACKED_BYTES", 100)
    monkeypatch.setattr(limits, "UNPACKED_RATIO", 1)
    pq.write_table(pa.table({"x": np.zeros(30_000)}), path)
    with pytest.raises(DataError, match="expands beyond the limit"):
        read_dataset(path)


def test_what_duckdb_writes(tmp_path):
    rows = "SELECT 'name ' || i AS k, INTERVAL (90 * i) SECOND + INTERVAL 1 DAY AS x FROM range(3000) t(i)"
    duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/t.parquet' (PARQUET_VERSION V2)")
    assert "DELTA" in "".join(pq.read_metadata(tmp_path / "t.parquet").row_group(0).column(0).encodings)
    assert read_dataset(tmp_path / "t.parquet").to_frame().iloc[2].tolist() == ["name 2", 86_580]


def test_sparks_far_dates(tmp_path):
    table = pa.table({"end": pa.array([datetime(9999, 12, 31)], pa.timestamp("ms"))})
    pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert read_dataset(tmp_path / "t.parquet").to_frame()["end"][0] == datetime(9999, 12, 31, tzinfo=UTC)


def test_a_frame_comes_back_as_it_was(tmp_path):
    columns = {"month": pd.period_range("2024-01", periods=2, freq="M"), "grade": pd.Categorical([3, 1])}
    pd.DataFrame(columns, pd.RangeIndex(10, 14, 2, name="visit")).to_parquet(tmp_path / "t.parquet")
    found = read_dataset(tmp_path / "t.parquet").to_frame().iloc[1].to_dict()
    assert found == {"visit": 12, "month": datetime(2024, 2, 1, tzinfo=UTC), "grade": "1"}


@pytest.mark.parametrize("partitions", [None, ["town"]])
def test_a_folder_is_one_table(tmp_path, partitions):
    frame = pd.DataFrame({"town": ["Oslo"] * 12 + ["São Paulo"], "y": np.arange(13.0)})
    pq.write_to_dataset(
        pa.table(frame), tmp_path, partitions, max_rows_per_file=1, row_group_size=1, use_threads=False
    )
    (tmp_path / "_SUCCESS").touch()
    assert read_dataset(tmp_path).to_frame().to_numpy().tolist() == frame.to_numpy().tolist()
    pq.write_table(pa.table({"z": [1]}), tmp_path / "other.parquet")
    with pytest.raises(DataError, match="do not all have the same columns"):
        read_dataset(tmp_path)
