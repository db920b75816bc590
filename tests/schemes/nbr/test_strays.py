import numpy as np
import pandas as pd
import pytest

from wekaplugin import CSONBRegressor, DataWarning, NBRegressor
from wekaplugin.cli.main import main


def table(rows=200):
    rng = np.random.default_rng(0)
    x = rng.uniform(0, 10, rows)
    return pd.DataFrame(
        {"dose": x, "rare": np.arange(rows) == 5, "skewed": rng.lognormal(size=rows), "y": x * 2}
    )


@pytest.mark.parametrize("model", [NBRegressor(), CSONBRegressor(swarm_size=4, max_iter=1)])
@pytest.mark.parametrize(("column", "value"), [("dose", 9999), ("y", -9999)])
def test_a_stray_value_is_named_with_its_row(model, column, value):
    rows = table()
    rows.loc[:9, "y"], rows.loc[70, column] = np.nan, value
    with pytest.warns(DataWarning, match=f"^'{column}' is {value} in row 71, and mostly from 0"):
        model.fit(rows.drop(columns="y"), rows["y"])


@pytest.mark.filterwarnings("error")
def test_skewed_and_rare_values_are_no_strays():
    rows = table().astype(float)
    assert NBRegressor().fit(rows.drop(columns="y"), rows["y"]).n_features_in_ == 3


@pytest.mark.parametrize(
    ("line", "notices"),
    [
        ("evaluate -schemes NBR", 1),
        ("experiment -o out -schemes NBR", 1),
        ("evaluate -schemes NBR -ignore dose", 0),
    ],
)
def test_the_commands_name_the_files_row_once(line, notices, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    rows = table()
    rows.loc[70, "dose"] = 9999
    rows.to_csv("rows.csv", index=False)
    assert main([*line.split(), "rows.csv", "-x", "3"]) == 0
    said = capsys.readouterr().err
    assert said.count("9999") == said.count("rows.csv: 'dose' is 9999 in row 71,") == notices
