"""A table gives the same figures in any format. Other people's libraries write the files."""

import json
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from tests.estimator.test_holders import table
from wekaplugin import NBRegressor, save_model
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


@pytest.mark.parametrize(
    "line",
    [
        "select {} -c town -num-slots 1 -o reduced.arff",
        "experiment {} -schemes NBR -x 2 -runs 1 -num-slots 1 -o results",
        "explain ../model.json {} -json explained.json",
        "predict ../model.json {} -o predicted.csv",
    ],
    ids=lambda line: line.split()[0],
)
def test_each_command_writes_the_same_from_a_chosen_sheet_or_parquet(tmp_path, line):
    X, y = table(gaps=0)
    frame = X[["size", "town", "day"]].assign(y=y)
    save_model(NBRegressor().fit(frame.drop(columns="y"), y), tmp_path / "model.json")
    frame.to_csv(tmp_path / "table.csv", index=False, float_format="%g")
    frame.to_parquet(tmp_path / "table.parquet")
    with pd.ExcelWriter(tmp_path / "table.xlsx", engine="xlsxwriter") as book:
        frame[:9].to_excel(book, sheet_name="few", index=False)
        frame.to_excel(book, sheet_name="all", index=False)
    output, written = Path(line.split()[-1]), set()
    for file in ("table.csv", "table.xlsx -sheet all", "table.parquet"):
        (folder := tmp_path / f"from {file}").mkdir()
        with chdir(folder):
            assert main(line.format(f"../{file}").split()) == 0
            text = (output / "results.csv" if output.is_dir() else output).read_text("utf-8")
        written.add(text.replace(file.split()[0], "table"))
    assert len(written) == 1
