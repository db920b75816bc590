"""Workbooks get the treatment of CSV, and keep their real numbers and dates."""

import zipfile
from datetime import date, datetime, time

import numpy as np
import pandas as pd
import pytest
import xlsxwriter

from tests.places import CASES
from wekaplugin import DataError, DataWarning, read_dataset
from wekaplugin.data.io import limits

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.errors.DataWarning")

TABLE = [["town", "x"], ["Rome", 1.125], ["Oslo", 2]]


@pytest.fixture
def book(tmp_path):
    def write(hidden=(), **sheets):
        with xlsxwriter.Workbook(tmp_path / "book.xlsx", {"default_date_format": "dd/mm/yy"}) as workbook:
            for name, rows in sheets.items():
                sheet = workbook.add_worksheet(name)
                for at, row in rows.items() if isinstance(rows, dict) else enumerate(rows):
                    sheet.write_row(at, 1, row)
                if name in hidden:
                    sheet.hide()
                else:
                    sheet.activate()
        return tmp_path / "book.xlsx"

    return write


def test_titles_footers_missing_words_and_real_values(book):
    rows = [
        [],
        ["Visits"],
        [],
        ["town", "day", "x", "typed", "open", "code"],
        ["Rome\nEast", date(2024, 2, 1), 1.125, "1,5", True, 0.5],
        ["Oslo", datetime(2024, 3, 2, 10, 30), "n/a", 2.125, False, "B"],
        ["NA", "2024-04-03", 0.1 + 0.7, "1.250", None, time(9, 30)],
        ["Total", None, 1.925],
    ]
    with pytest.warns(DataWarning) as notices:
        frame = read_dataset(book(a=rows)).to_frame()
    expected = {
        "town": pd.Categorical(["Rome\nEast", "Oslo", None], ["Rome\nEast", "Oslo"]),
        "day": pd.to_datetime(["2024-02-01 00:00", "2024-03-02 10:30", "2024-04-03 00:00"], utc=True).as_unit(
            "ms"
        ),
        "x": [1.125, np.nan, 0.1 + 0.7],
        "typed": [1.5, 2.125, 1250],
        "open": pd.Categorical(["TRUE", "FALSE", None], ["TRUE", "FALSE"]),
        "code": pd.Categorical(["0.5", "B", "09:30:00"], ["0.5", "B", "09:30:00"]),
    }
    pd.testing.assert_frame_equal(frame, pd.DataFrame(expected), check_exact=True)
    said = " ".join(str(notice.message) for notice in notices)
    assert "names are on line 4" in said
    assert "line 8: 'Total'" in said


def test_options_leave_real_numbers_alone(book):
    path = book(a=[*TABLE, ["Riga", -99]])
    assert read_dataset(path, decimal="comma", missing="-99").column(1) == pytest.approx(
        [1.125, 2, np.nan], nan_ok=True
    )


def test_which_sheet_is_read(book):
    other = [["a", "b"], [1, 2]]
    path = book(
        hidden=["old"], old=other, cover=[["About"], ["this book"]], empty=[], first=TABLE, second=other
    )
    with pytest.warns(DataWarning, match="the sheet 'first' is read; -sheet chooses another: 'second'$"):
        assert read_dataset(path).names == ["town", "x"]
    assert [read_dataset(path, sheet=sheet).names[0] for sheet in ("Second", 3, "2", "old")] == [
        "a",
        "town",
        "About",
        "a",
    ]
    with pytest.raises(DataError, match="the sheet 'empty' is empty"):
        read_dataset(path, sheet="empty")
    with pytest.raises(DataError, match="no sheet 'third'; the sheets are 'old', 'cover'"):
        read_dataset(path, sheet="third")


def test_a_fault_names_its_row(book):
    with pytest.raises(DataError, match="line 4: 'two' is not a number"):
        read_dataset(book(a=[*TABLE, ["Riga", "two"]]))
    with pytest.raises(DataError, match="every visible sheet of the workbook is empty"):
        read_dataset(book(a=[]))


def test_damaged_workbooks_get_one_message(book, capfd):
    path = book(a=TABLE)
    whole = path.read_bytes()
    at = whole.index(b"xl/worksheets/sheet1.xml") + 60
    for content in (whole[:-100], whole[:at] + bytes(40) + whole[at + 40 :], b"\xd0\xcf\x11\xe0" * 200):
        path.write_bytes(content)
        with pytest.raises(DataError, match="the workbook is damaged"):
            read_dataset(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("table.csv", "a,b\n1,2\n")
    with pytest.raises(DataError, match="a zip archive, not a workbook"):
        read_dataset(path)
    assert capfd.readouterr() == ("", "")


def test_an_ending_explains_a_lost_start_but_text_stays_text(book, tmp_path):
    path = book(a=TABLE)
    path.write_bytes(path.read_bytes()[3:])
    with pytest.raises(DataError, match="workbook is damaged"):
        read_dataset(path)
    (tmp_path / "text.xls").write_text("x\ty\n1\t2\n", "utf-16")
    assert read_dataset(tmp_path / "text.xls").values.tolist() == [[1, 2]]


@pytest.mark.parametrize("ending", ["xlsx", "xls", "ods"])
def test_a_password_gets_one_message(ending):
    with pytest.raises(DataError, match="protected by a password"):
        read_dataset(CASES / "workbooks" / f"password.{ending}")


def test_a_column_with_nothing_stored_is_pointed_out(book):
    with pytest.warns(DataWarning, match="column 'twice' is empty; if it holds formulas"):
        read_dataset(book(a=[["town", "x", "twice"], *TABLE[1:]]))


def test_a_stray_cell_in_the_far_corner(book):
    with pytest.raises(DataError, match="over the limit of 50,000,000 cells"):
        read_dataset(book(a={**dict(enumerate(TABLE)), 1_000_000: [None] * 16_000 + ["oops"]}))


@pytest.mark.parametrize("small", [{"SHEET_CELLS": 5}, {"UNPACKED_BYTES": 1000, "UNPACKED_RATIO": 1}])
def test_limits(book, monkeypatch, small):
    for name, value in small.items():
        monkeypatch.setattr(limits, name, value)
    with pytest.raises(DataError, match="the limit of"):
        read_dataset(book(a=TABLE))


def written(path, fill):
    with xlsxwriter.Workbook(path / "book.xlsx") as workbook:
        fill(workbook.add_worksheet(), workbook)
    return path / "book.xlsx"


def test_merged_labels_names_in_two_rows_and_minutes(tmp_path):
    def fill(sheet, workbook):
        sheet.merge_range(0, 1, 0, 2, "before")
        sheet.merge_range(0, 3, 0, 4, "after")
        sheet.write_row(1, 0, ["ward", "high", "low", "high", "low", "wait"])
        sheet.merge_range(2, 0, 11, 0, "east")
        for at in range(10):
            sheet.write_row(2 + at, 1, [120 + at, 80, 110, 70 - at])
            sheet.write(2 + at, 5, (90 + at) / 86_400, workbook.add_format({"num_format": "mm:ss"}))

    frame = read_dataset(written(tmp_path, fill)).to_frame()
    assert list(frame) == ["ward", "before high", "before low", "after high", "after low", "wait"]
    assert frame.iloc[-1].tolist() == ["east", 129, 80, 110, 61, 99]


def test_notes_that_are_scattered_below(book):
    rows = [["plot", "area", "crop", "yield"], *([f"P{at}", at, "rye", at / 4] for at in range(10))]
    notes = [["Remarks"], [None, "paced out"], [None, None, "checked by", "the office"]]
    assert read_dataset(book(a=rows + notes)).values.shape == (10, 4)


def test_formulas_that_were_never_calculated(book):
    with pytest.raises(DataError, match="the formula in D2 was never calculated"):
        read_dataset(book(a=[["town", "x", "twice"], ["Rome", 1, "=2*C2"], ["Oslo", 2, "=2*C3"]]))


@pytest.mark.parametrize("flaw", ["outside xl", "backslashes", "times differ"])
def test_flaws_that_excel_does_not_mind(book, flaw):
    with zipfile.ZipFile(path := book(a=TABLE)) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in parts.items():
            if flaw == "outside xl":
                name, data = name.removeprefix("xl/"), data.replace(b'"xl/', b'"').replace(b'"/xl/', b'"/')
            archive.writestr(name.replace("/", "\\") if flaw == "backslashes" else name, data)
        for member in archive.infolist() * (flaw == "times differ"):
            member.date_time = (2001, 2, 3, 4, 5, 6)
    assert read_dataset(path).to_frame().to_numpy().tolist() == TABLE[1:]
