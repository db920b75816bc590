"""Workbooks that a real LibreOffice has written, and ours as it reads them."""

import csv
import shutil
import subprocess
import zipfile

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from tests.cli.test_file_formats import figures
from tests.estimator.test_holders import table
from wekaplugin import DataError, DataWarning, NBRegressor, read_dataset, save_model
from wekaplugin.cli.main import main

pytestmark = [
    pytest.mark.skipif(not shutil.which("soffice"), reason="it needs LibreOffice"),
    pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning"),
]

# Commas, double quotes, UTF-8 and US English. Dates, money and formulas are taken as if typed into a cell.
AS_TYPED = "--infilter=CSV:44,34,76,1,,1033,false,true,false,false,false,0,true"
TYPED = """\
Visits by town

town,day,at,spend,share,twice,ratio,open,stay
Zürich,02/01/2024,2024-01-15 10:30:15,"$1,234.50",12.5%,=2*D4,=1/8,TRUE,1:30:00
"Rome
East",03/02/2024,2024-01-16 00:00:00,$1.25,100%,=2*D5,=NA(),FALSE,26:00:30
n/a,04/03/1950,n/a,-,0%,7,=1/0,TRUE,0:00:01
Total,,,=SUM(D4:D6),,=SUM(F4:F6)

Source: the town hall
"""
EXPECTED = {
    "town": ["Zürich", "Rome\nEast", None],
    "day": pd.to_datetime(["2024-02-01", "2024-03-02", "1950-04-03"], utc=True),
    "at": pd.to_datetime(["2024-01-15 10:30:15", "2024-01-16 00:00:00", None], utc=True),
    "spend": [1234.5, 1.25, None],
    "share": [0.125, 1, 0],
    "twice": [2469, 2.5, 7],
    "ratio": [0.125, None, None],
    "open": ["TRUE", "FALSE", "TRUE"],
    "stay": [5400, 93630, 1],
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("office")
    X, y = table()
    X.drop(columns="wait").assign(y=y).to_csv(folder / "table.csv", index=False)
    (folder / "typed.csv").write_text(TYPED, "utf-8")
    (folder / "empty.csv").write_text("\n")
    return folder


def convert(folder, *words):
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    subprocess.run(["soffice", profile, "--headless", *words], cwd=folder, check=True, capture_output=True)


@pytest.fixture(scope="module", params=["xlsx", "xls", "ods"])
def ending(request, folder):
    convert(folder, AS_TYPED, "--convert-to", request.param, "table.csv", "typed.csv", "empty.csv")
    return request.param


def test_cells_keep_their_real_values(folder, ending):
    with pytest.warns(DataWarning, match="line 7: 'Total' and all below are skipped"):
        frame = read_dataset(folder / f"typed.{ending}").to_frame()
    found = frame.astype(object).where(frame.notna(), None).to_dict("list")
    assert found == {name: [None if pd.isna(v) else v for v in cells] for name, cells in EXPECTED.items()}


def test_evaluate_gives_the_figures_of_the_csv_file(folder, ending, monkeypatch):
    monkeypatch.chdir(folder)
    words = ["-schemes", "NBR", "-x", "3"]
    assert figures(f"table.{ending}", *words) == figures("table.csv", *words)


def test_an_empty_or_cut_workbook_gets_one_message(folder, ending, capfd):
    with pytest.raises(DataError, match="is empty"):
        read_dataset(folder / f"empty.{ending}")
    whole, cut = (folder / f"table.{ending}").read_bytes(), folder / f"cut.{ending}"
    for size in (100, len(whole) // 2, len(whole) - 600):
        cut.write_bytes(whole[:size])
        with pytest.raises(DataError, match="damaged or cut short"):
            read_dataset(cut)
    assert capfd.readouterr() == ("", "")


def test_libreoffice_reads_our_predictions(folder, monkeypatch):
    monkeypatch.chdir(folder)
    X, y = table(gaps=0)
    X = X[["size", "town", "day"]]
    model = NBRegressor().fit(X, y)
    save_model(model, "model.json")
    X.assign(code="007", remark="=1+1").to_csv("new.csv", index=False)
    assert main(["predict", "model.json", "new.csv", "-o", "predicted.xlsx"]) == 0
    convert(folder, "--convert-to", "csv:Text - txt - csv (StarCalc):44,34,76", "predicted.xlsx")
    rows = list(csv.DictReader((folder / "predicted.csv").read_text("utf-8").splitlines()))
    assert [(row["day"], row["town"], row["code"], row["remark"]) for row in rows] == [
        (f"{day:%Y-%m-%d}", town, "007", "=1+1") for day, town in zip(X["day"], X["town"], strict=True)
    ]
    np.testing.assert_allclose([float(row["prediction"]) for row in rows], model.predict(X), rtol=1e-9)


def test_an_ods_with_merged_labels_and_no_mimetype(folder):
    with xlsxwriter.Workbook(folder / "merged.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["x", "ward"])
        sheet.write_column(1, 0, range(10))
        sheet.merge_range(1, 1, 10, 1, "east")
    convert(folder, "--convert-to", "ods", "merged.xlsx")
    with zipfile.ZipFile(folder / "merged.ods") as whole, zipfile.ZipFile(folder / "bare.ods", "w") as bare:
        for name in set(whole.namelist()) - {"mimetype"}:
            bare.writestr(name, whole.read(name))
    assert read_dataset(folder / "bare.ods").to_frame()["ward"].tolist() == ["east"] * 10
