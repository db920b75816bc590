"""What the commands say of a file's own rows: codes in the target, and copies."""

import numpy as np
import pandas as pd
import pytest

from wekaplugin.cli.main import main


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return pd.DataFrame(np.random.default_rng(0).normal(size=(60, 3)).round(3), columns=["a", "b", "y"])


def notices(capsys, line, status=0):
    assert main(f"{line} -x 3 -num-slots 1".split()) == status
    return capsys.readouterr().err


@pytest.mark.parametrize("command", ["evaluate", "experiment"])
def test_a_code_is_named_once_by_its_row_in_the_file(command, table, capsys):
    table.loc[[3, 41], "y"] = np.nan, -999
    table.to_csv("codes.csv", index=False)
    said = notices(capsys, f"{command} codes.csv -schemes PooledNBR")
    assert said.count("do not learn") == 1 and "from row 42, where 'y' is -999" in said


def test_a_target_outside_the_family_is_named_by_its_row_in_the_file(table, capsys):
    table["y"] = np.where(table.index == 50, 0, table["y"].abs())
    table.to_csv("costs.csv", index=False)
    assert "'y' is 0 in row 51" in notices(capsys, "evaluate costs.csv -schemes PooledNBR -family gamma", 2)


def test_copies_that_flatter_the_figures_are_mentioned(table, capsys):
    pd.concat([table] * 3).to_csv("joined.csv", index=False)
    assert "test rows have an exact copy" in notices(capsys, "evaluate joined.csv -schemes NBR")


@pytest.mark.parametrize("name", ["biopsy.arff", "iris.arff"])
def test_honest_copies_are_not(name, capsys):
    assert "copy" not in notices(capsys, f"evaluate {name} -schemes NB")
