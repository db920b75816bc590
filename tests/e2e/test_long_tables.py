"""`evaluate` on folders that it does not load, and a real cluster that loses a worker."""

import json
import os
import signal
import sys

import dask.dataframe as dd
import numpy as np
import pytest
from distributed import Client, LocalCluster

from tests.schemes.pooled.long_tables import long_table
from wekaplugin import PooledNBRegressor, load_model
from wekaplugin.cli.main import main
from wekaplugin.data.io import limits, parquet
from wekaplugin.data.partitions import Partitions


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    X, y = long_table(60_000)
    place = tmp_path_factory.mktemp("long") / "rows"
    X.assign(y=y).to_parquet(place, partition_cols=["kind"], row_group_size=5000)
    return place


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as found:
        yield found


@pytest.fixture(autouse=True)
def low_limits(monkeypatch):
    monkeypatch.setattr(limits, "FOLDER_CELLS", 100_000)
    monkeypatch.setattr(limits, "STORED_CELLS", 100_000)  # so that loading it would fail
    monkeypatch.setattr(parquet, "_CELLS_IN_A_PART", 50_000)


def evaluated(tmp_path, *arguments):
    assert main(["evaluate", *map(str, arguments), "-json", str(tmp_path / "out.json")]) == 0
    return next(iter(json.loads((tmp_path / "out.json").read_text())["schemes"].values()))


def test_figures_are_those_of_the_saved_model_on_the_held_out_rows(folder, tmp_path, capsys):
    saved, split = tmp_path / "model.json", ["-split-percentage", 80, "-preserve-order"]
    found = evaluated(tmp_path, folder, *split, "-d", saved, "-report", tmp_path / "report.html")
    rows = dd.read_parquet(folder).compute()[48_000:]
    errors = load_model(saved).predict(rows) - rows["y"]
    assert found["rows_with_target"] == 12_000
    assert found["rmse"] == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert "80% split, order preserved, on Dask (12,000 test rows)" in capsys.readouterr().out
    assert "<svg" in (tmp_path / "report.html").read_text()
    assert evaluated(tmp_path, "-l", saved, "-T", folder)["rows_with_target"] == 60_000


def test_a_cluster_gives_what_one_machine_does(folder, cluster, tmp_path):
    here = evaluated(tmp_path, folder)
    assert here["rmse"] == pytest.approx(1, abs=0.03)
    assert here["coverage"] == pytest.approx(0.9, abs=0.015)
    assert evaluated(tmp_path, folder, "-scheduler", cluster.scheduler_address) == here


def test_classes_and_a_test_folder(folder, tmp_path):
    found = evaluated(tmp_path, folder, "-T", folder, "-c", "kind", "-ignore", "day,gappy", "-pairs", "0")
    assert found["rows_with_target"] == 60_000
    assert found["accuracy"] > 0.4


@pytest.mark.parametrize(
    ("more", "cause"), [("-p 0", "-p needs the rows in memory"), ("-schemes LR", "and not LR")]
)
def test_what_needs_memory_is_refused(folder, capsys, more, cause):
    assert main(["evaluate", str(folder), *more.split()])
    assert cause in capsys.readouterr().err


def test_without_dask_the_message_names_the_extra(folder, monkeypatch, capsys):
    monkeypatch.setitem(sys.modules, "dask", None)
    assert main(["evaluate", str(folder)])
    assert 'pip install "wekaplugin[dask]"' in capsys.readouterr().err


def test_a_lost_worker_costs_only_time(folder, cluster, tmp_path, monkeypatch):
    table, passes, summed = dd.read_parquet(folder), [], Partitions.summed
    X, y, mark = table.drop(columns="y"), table["y"], tmp_path / "killed"
    expected = PooledNBRegressor().fit(X, y).checksum()

    def fatal(parts, function):
        def dying(part):
            if not mark.exists():
                mark.touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return function(part)

        passes.append(1)
        return summed(parts, dying if len(passes) == 2 else function)

    monkeypatch.setattr(Partitions, "summed", fatal)
    with Client(cluster):
        assert PooledNBRegressor().fit(X, y).checksum() == expected
    assert mark.exists()
