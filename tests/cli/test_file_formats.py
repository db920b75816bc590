"""A table gives the same figures in any format. Other people's libraries write the files."""

import json
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.estimator.test_holders import table
from wekaplugin.cli.main import main

pytestmark = pytest.mark.slow


def to_arff(frame, path):
    """The labels are declared in sorted order, whereas the other formats have them as they come."""
    lines = ["@relation table"]
    for name, column in frame.items():
        labels = ",".join(sorted(map(str, column.dropna().unique())))
        kind = {"f": "numeric", "i": "numeric", "M": "date yyyy-MM-dd"}.get(
            column.dtype.kind, f"{{{labels}}}"
        )
        lines.append(f"@attribute {name} {kind}")
    path.write_text(
        "\n".join([*lines, "@data", frame.to_csv(header=False, index=False, na_rep="?")]), "utf-8"
    )


WRITERS = {
    "csv": lambda frame, path: frame.to_csv(path, index=False),
    "arff": to_arff,
    "xlsx": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
    "parquet": pd.DataFrame.to_parquet,
}


def figures(path, *words):
    assert main(["evaluate", str(path), *words, "-num-slots", "1", "-json", "figures.json"]) == 0
    return json.loads(Path("figures.json").read_text("utf-8"), object_hook=lambda keys: keys | {"seconds": 0})


def numbers_in(document):
    scheme = document["schemes"][document["featured"]]
    return {name: value for name, value in scheme.items() if isinstance(value, float)}


@pytest.mark.parametrize("task", ["-c y -schemes NBR", "-c town -schemes SNB"])
@settings(max_examples=3, phases=[Phase.generate])  # shrinking would take minutes
@given(seed=st.integers(0, 1000), gaps=st.sampled_from([0.1, 0]), order=st.permutations(range(6)))
def test_evaluate_gives_the_same_figures(tmp_path_factory, task, seed, gaps, order):
    X, y = table(seed, gaps=gaps)
    frame = X.drop(columns="wait").assign(y=y).iloc[:, order]
    folder, found = tmp_path_factory.mktemp("formats"), {}
    with chdir(folder):
        for ending, write in WRITERS.items():
            write(frame, folder / f"table.{ending}")
            found[ending] = figures(f"table.{ending}", *task.split(), "-x", "3")
    assert found["csv"] == found["xlsx"] == found["parquet"]
    # Labels in another order reorder the confusion matrix, and change how sums are rounded.
    assert len(numbers_in(found["csv"])) > 6
    assert numbers_in(found["arff"]) == pytest.approx(numbers_in(found["csv"]), rel=1e-9)
