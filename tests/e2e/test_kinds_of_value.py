"""Each kind of value in each thing that holds it. Its four values are worth 0, 100, 200 and 300."""

import shutil
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import cache
from typing import NamedTuple

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from tests.e2e.test_export_sql import TABLE, database, scored  # noqa: F401
from tests.e2e.test_export_workbook import answers, fill, recalculate
from wekaplugin import PooledNBRegressor, export_model, read_dataset, save_model
from wekaplugin.cli.main import main

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
needs_office = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on the PATH")

LONG = 123_456_789_012_345_671


class Kind(NamedTuple):
    """A model learns `meant`, with steps at `cuts`. `held` is what a typed holder has in its place."""

    meant: list
    texts: str
    sql: str
    held: list | None = None
    arrow: pa.DataType | None = None
    look: str = "General"
    cuts: list | None = None

    @property
    def values(self):
        return self.held or self.meant

    @property
    def cells(self):
        """A spreadsheet keeps 15 digits, so people type an identifier as text."""
        return [
            float(x) if type(x) is Decimal else str(x) if self.sql == "BIGINT" else x for x in self.values
        ]


def decimals(texts):
    return list(map(Decimal, texts.split()))


KINDS = {
    "number": Kind([-1.5, 0, 2, 1e3], "-1.5 0 2 1E+03", "DOUBLE PRECISION", cuts=[-1.5, 0, 2]),
    "percentage": Kind(
        [0.07, 0.35, 0.575, 1.2],
        "7% 35% 57.5% 120%",
        "DOUBLE PRECISION",
        look="0.0%",
        cuts=[0.07, 0.35, 0.575],
    ),
    "single precision": Kind(
        [0.1, 7.3, 7.4, 9.9], "0.1 7.3 7.4 9.9", "FLOAT4", arrow=pa.float32(), cuts=[0.1, 7.3, 7.4]
    ),
    "decimal": Kind(
        [0.1, 0.3, 3, 3.01],
        "0.10 0.30 3.00 3.01",
        "DECIMAL(6,2)",
        decimals("0.10 0.30 3.00 3.01"),
        cuts=[0.1, 0.3, 3],
    ),
    "label": Kind(["a", "A", "é", "b"], "a A é b", "VARCHAR(9)"),
    "label as decimal": Kind(
        ["3", "2.5", "10", "0"], "3.00 2.50 10.00 0.00", "DECIMAL(6,2)", decimals("3.00 2.50 10.00 0.00")
    ),
    "truth value": Kind([False, True], "FALSE TRUE", "BOOLEAN"),
    "date": Kind(
        [
            datetime(2024, 6, 12),
            datetime(2024, 6, 13, 9),
            datetime(2024, 6, 14, 23, 59),
            datetime(9999, 12, 31),
        ],
        "2024-06-12T00:00 2024-06-13T09:00 2024-06-14T23:59 9999-12-31T00:00",
        "TIMESTAMP",
        look="yyyy-mm-dd hh:mm",
        cuts=[date(2024, 6, 12), "2024-06-13", "2024-06-14"],
    ),
    "time of day": Kind(
        ["08:30", "09:00", "17:45", "23:00"],
        "08:30:00 9:00 17:45 23:00:00",
        "TIME",
        [time(8, 30), time(9), time(17, 45), time(23)],
        look="hh:mm",
    ),
    "duration": Kind(
        [timedelta(seconds=each) for each in (59, 90, 5400, 93_600)],
        "0:00:59 0:01:30 1:30:00 26:00:00",
        "INTERVAL",
        look="[h]:mm:ss",
        cuts=[59, 90, 5400],
    ),
    "long identifier": Kind(
        [str(LONG + at) for at in range(4)],
        " ".join(str(LONG + at) for at in range(4)),
        "BIGINT",
        [LONG + at for at in range(4)],
    ),
}
every_kind = pytest.mark.parametrize("name", KINDS)


@cache
def model(name):
    kind = KINDS[name]
    codes = np.arange(400) % len(kind.meant)
    y = 100 * codes + np.random.default_rng(0).normal(size=400)
    cuts = {"x": kind.cuts} if kind.cuts else None
    return PooledNBRegressor(cuts=cuts).fit(pd.DataFrame({"x": [kind.meant[k] for k in codes]}), y)


def check(found, name):
    assert list(found) == pytest.approx([0, 100, 200, 300][: len(KINDS[name].meant)], abs=3)


def write(kind, path):
    ids = list(range(len(kind.meant)))
    if path.suffix == ".csv":
        path.write_text("id,x\n" + "".join(map("{},{}\n".format, ids, kind.texts.split())), "utf-8")
    elif path.suffix == ".parquet":
        pq.write_table(pa.table({"id": ids, "x": pa.array(kind.values, kind.arrow)}), path)
    else:
        with xlsxwriter.Workbook(path) as book:
            sheet = book.add_worksheet()
            sheet.write_row(0, 0, ["id", "x"])
            sheet.write_column(1, 0, ids)
            sheet.write_column(1, 1, kind.cells, book.add_format({"num_format": kind.look}))


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet"])
@every_kind
def test_in_a_file(name, ending, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save_model(model(name), "model.json")
    write(KINDS[name], tmp_path / f"rows.{ending}")
    assert main(["predict", "model.json", f"rows.{ending}", "-o", "out.csv"]) == 0
    check(pd.read_csv("out.csv")["prediction"], name)


@every_kind
def test_in_a_frame(name):
    table = pa.table({"x": pa.array(KINDS[name].values, KINDS[name].arrow)})
    for frame in (table, table.to_pandas()):
        check(model(name).predict(frame), name)


@every_kind
def test_in_a_database(name, database, scored):  # noqa: F811
    kind, values = KINDS[name], KINDS[name].values
    if database.dialect == "sqlite":  # which has only numbers and texts
        plain = {Decimal: str, time: str, timedelta: timedelta.total_seconds}
        values = [plain.get(type(x), lambda x: x)(x) for x in values]
    own = {"INTERVAL": "TIME", "TIMESTAMP": "DATETIME"} if database.dialect == "mysql" else {}
    database.create(TABLE, {"id": "INTEGER", "x": own.get(kind.sql, kind.sql)}, list(enumerate(values)))
    check(scored(model(name))["prediction"], name)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kinds")
    for name, kind in KINDS.items():
        export_model(model(name), folder / f"{name}.xlsx", rows=len(kind.meant))
        fill(folder / f"{name}.xlsx", ["x"], [[cell] for cell in kind.cells], [None])
    export_model(model("number"), folder / "filled down.xlsx", rows=1)
    book = openpyxl.load_workbook(folder / "filled down.xlsx")
    for cell in book["Rows"][3][:4]:  # only those that can be seen
        below = cell.offset(1, 0)
        below.value = openpyxl.formula.translate.Translator(cell.value, cell.coordinate).translate_formula(
            below.coordinate
        )
    book.save(folder / "filled down.xlsx")
    return recalculate(folder)


@needs_office
@every_kind
def test_in_the_exported_workbook(name, recalculated):
    check(answers(recalculated(name))["prediction"], name)


@needs_office
def test_answers_that_are_filled_down_without_their_working_give_a_note(recalculated):
    found = answers(recalculated("filled down"))
    assert found["prediction"][1] is None and "Select the whole row" in found["note"][1]


@pytest.mark.parametrize("name", ["number", "label"])
def test_the_exported_workbook_shows_its_answer_before_any_calculation(name, tmp_path):
    export_model(model(name), tmp_path / "model.xlsx")
    shown = openpyxl.load_workbook(tmp_path / "model.xlsx", data_only=True)["Case"]
    blank = pd.DataFrame({"x": [np.nan]})
    expected = [*model(name).predict(blank), *model(name).predict_interval(blank)[0]]
    assert [shown[f"B{row}"].value for row in (4, 5, 6)] == pytest.approx(expected)


@pytest.mark.parametrize("database", ["mysql"], indirect=True)
def test_mysql_takes_no_word_for_a_number_and_ignores_the_connections_zone(database, scored, tmp_path):  # noqa: F811
    database.create(TABLE, {"id": "INTEGER", "x": "TEXT"}, list(enumerate(["2", "", None, "NA", "3 mg"])))
    two, empty, null, *words = scored(model("number"))["prediction"]
    assert (two, empty, words) == (pytest.approx(200, abs=3), null, [None, None])
    database.run("SET time_zone = '+00:00'")
    database.create(TABLE, {"id": "INTEGER", "x": "TIMESTAMP"}, list(enumerate(KINDS["date"].meant[:3])))
    export_model(model("date"), path := tmp_path / "zone.sql", dialect="mysql", table=TABLE)
    database.run("SET time_zone = '+09:00'")
    names, rows = database.run(path.read_text())
    database.run("SET time_zone = DEFAULT")
    assert [row[names.index("prediction")] for row in sorted(rows)] == pytest.approx([0, 100, 200], abs=3)


@pytest.mark.parametrize("ending", ["csv", "parquet"])
def test_predict_writes_a_long_identifier_to_a_workbook_unchanged(ending, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    frame = pd.DataFrame({"id": [LONG, 7], "x": [0, 2]})
    getattr(frame, f"to_{ending}")(f"rows.{ending}", index=False)
    save_model(model("number"), "model.json")
    assert main(["predict", "model.json", f"rows.{ending}", "-o", "out.xlsx"]) == 0
    assert openpyxl.load_workbook("out.xlsx").active["A2"].value == str(LONG)


def test_a_percentage_is_the_same_number_in_any_training_file(tmp_path):
    for ending in ("csv", "xlsx"):
        write(KINDS["percentage"], tmp_path / f"rows.{ending}")
        assert read_dataset(tmp_path / f"rows.{ending}").column(1).tolist() == KINDS["percentage"].meant
