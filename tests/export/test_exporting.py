"""What an export holds, and what it refuses. tests/e2e runs the files."""

import json
import shutil
import zipfile
from datetime import date
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from tests.export import generated
from tests.places import SAMPLES
from wekaplugin import SNBClassifier, export_model, save_model
from wekaplugin.cli.main import main
from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import OptionError

each_format = pytest.mark.parametrize("name", ["out.sql", "out.xlsx", "out.html"])


@pytest.fixture(autouse=True)
def saved(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(generated.models()["costs"], "model.json")


def content(name):
    if not zipfile.is_zipfile(name):
        return Path(name).read_text("utf-8")
    with zipfile.ZipFile(name) as book:
        return "".join(book.read(part).decode() for part in book.namelist() if part.startswith("xl/"))


@each_format
def test_both_doors_state_the_day_and_the_saved_files_checksum(name):
    few = {"rows": 2} if name.endswith("xlsx") else {}
    first_day = date.today()
    assert main(["export", "model.json", "-o", name, *(["-rows", "2"] if few else [])]) == 0
    export_model(generated.models()["costs"], f"python-{name}", **few)
    for text in map(content, (name, f"python-{name}")):
        assert json.loads(Path("model.json").read_bytes())["sha256"] in text
        assert str(first_day) in text or str(date.today()) in text


@each_format
def test_no_training_row_and_no_unused_column_is_held(name):
    sizes = np.r_[0, np.arange(1, 39) + 0.4321, 40]
    X = pd.DataFrame({"size": sizes, "patient": [f"secret{at % 2}" for at in range(40)]})
    export_model(SNBClassifier().fit(X, pd.Series(sizes > 20, name="is large")), name)
    text = content(name)
    assert "is large" in text
    assert not [word for word in ("patient", "secret", *map(str, sizes[1:-1])) if word in text]


@pytest.mark.parametrize(
    ("sample", "message"),
    [
        ("pooled-1", "has no points that add up; a newly fitted PooledNBR"),
        ("model-2-nbr", "this NBRegressor has no points"),
        ("snb-1-selector", "this SNBSelector has no points"),
        ("model-2-csonb", "the term 'dose' (normal) cannot be exported"),
    ],
)
def test_a_model_that_is_not_tables_is_refused(capsys, sample, message):
    assert main(["export", str(SAMPLES / f"{sample}.json"), "-o", "out.html"]) == 2
    assert message in capsys.readouterr().err
    assert [path.name for path in Path().iterdir()] == ["model.json"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "name a saved model and the file to write"),
        (["-o", "out.txt"], "must end in .sql or .xlsx or .html"),
        (["-o", "out.html", "-dialect", "duckdb"], "it is for .sql files"),
        (["-o", "out.sql", "-table", "a..b"], "the table must be NAME"),
        (["-o", "absent/out.sql"], "absent"),
    ],
)
def test_bad_options_are_refused(capsys, words, message):
    assert main(["export", "model.json", *words]) == 2
    assert message in capsys.readouterr().err


def test_the_model_is_not_overwritten():
    shutil.copy("model.json", "model.sql")
    assert main(["export", "model.sql", "-o", "model.sql"]) == 2
    assert content("model.sql") == content("model.json")


def test_an_argument_of_another_format_is_refused():
    with pytest.raises(OptionError, match=r"rows does not apply to \.sql"):
        export_model("model.json", "out.sql", rows=5)


def test_columns_that_differ_only_in_case_need_a_database_that_tells_them_apart():
    model = generated.regressor((Attribute("Size"), Attribute("size")), 0, 1)
    with pytest.raises(OptionError, match="DuckDB cannot tell the columns 'Size' and 'size' apart"):
        export_model(model, "out.sql", dialect="duckdb")
    export_model(model, "out.sql", dialect="postgres", table='sales."2024.1"')
    assert 'FROM "sales"."2024.1" AS' in content("out.sql")
