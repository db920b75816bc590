"""Results files keep every key and column of their first format."""

import json
from pathlib import Path

import pytest

from tests.places import SAMPLES
from wekaplugin.cli.main import main

SEARCH = "-I 2 -swarm-size 4 -split-percentage 66 -time-limit 0.05"
COMMANDS = {
    "numeric": f"evaluate peak -schemes NBR,CSONBR,PooledNBR {SEARCH}",
    "nominal": "evaluate iris -schemes NB -x 2",
    "results": f"experiment peak iris absent -schemes CSONBR {SEARCH}",
    "peak": "experiment -paper peak -I 2 -swarm-size 4 -runs 1 -n 2",
}
SHEETS = ("results.csv", "results-ranks.csv", "results-runs.csv")

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")


def shape(value, path=()):
    """The path and type of each leaf. A list's items share a path."""
    if isinstance(value, dict):
        return set().union(*(shape(item, (*path, key)) for key, item in value.items()))
    if isinstance(value, list):
        return set().union(*(shape(item, (*path, "[]")) for item in value))
    return {(path, type(value))}


@pytest.mark.slow
@pytest.mark.parametrize("name", COMMANDS)
def test_results_still_have_the_first_format(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    main([*COMMANDS[name].split(), "-json", "now.json"])
    now = json.loads(Path("now.json").read_text())
    first = json.loads((SAMPLES / f"experiment-{name}-1.json").read_text())
    assert now["format_version"] == first["format_version"] == 1
    assert shape(first) - shape(now) == set()
    if name == "results":
        headers = (SAMPLES / "experiment-columns-1.txt").read_text().splitlines()
        for sheet, header in zip(SHEETS, headers, strict=True):
            columns = Path("results", sheet).read_text().splitlines()[0].split(",")
            assert set(header.split(",")) <= set(columns)
