"""Exported workbooks, filled in as a user would, and recalculated by a real LibreOffice."""

import shutil
import subprocess
from dataclasses import replace
from datetime import datetime

import numpy as np
import openpyxl
import pytest

from tests.export import generated, reference
from wekaplugin import export_model
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.model.axes import Steps
from wekaplugin.model.tables import Table

pytestmark = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not on the PATH")

TYPED_ROW = 5
ODD_HEADER = (
    Attribute("dose"),
    Attribute("code", "nominal", ("1", "2.5", "007")),
    Attribute("flag", "nominal", ("False", "True")),
    Attribute("day", "date"),
)
ODD_ROWS = [
    [0.4, 7, True, None],
    [0.39, 2.5, False, None],
    [" ", " 1 ", "TRUE", None],
    ["3 mg", 1, True, None],
    [0.1, 1, True, "soon"],
    [0.1, "other", None, None],
    [None, None, None, datetime(1999, 1, 1)],
]


def odd_model():
    """Its first cut is the midpoint of 0.1 and 0.7, which lies just below 0.4."""
    model = generated.classifier(ODD_HEADER, ["no", "yes"], 0)
    dose = Table((0,), (Steps(np.array([(0.1 + 0.7) / 2])),), np.array([[0, -1.0], [0, 1], [0, 0]]))
    model.model_ = replace(model.model_, terms=(dose, *model.model_.terms[1:]))
    model.ranges_[0] = 0, 1
    return model


def put(cell, value):
    cell.value = value
    if isinstance(value, str):
        cell.data_type = "s"


def entries(sheet):
    """The cell beside each attribute's name."""
    return {name.value: cell for name, cell in sheet.iter_rows(max_col=2) if cell.border.left.style}


def fill(path, names, rows, typed):
    book = openpyxl.load_workbook(path)
    for name, cell in entries(book["Case"]).items():
        put(cell, typed[names.index(name)] if name in names else None)
    start = next(cell.column for cell in book["Rows"][1] if str(cell.value).startswith("Paste"))
    for row, values in enumerate([names, *rows], 2):
        for column, value in enumerate([*values, None], start):
            put(book["Rows"].cell(row, column), value)
    book.save(path)


@pytest.fixture(scope="module")
def recalculated(tmp_path_factory):
    """One run of LibreOffice does all the workbooks."""
    folder = tmp_path_factory.mktemp("workbooks")
    for name in reference.NAMES:
        case = reference.case(name)
        data = case.rows.take(np.arange(12 if name == "200 terms" else len(case.rows)))
        data = data.select(range(len(data.attributes))[::-1])  # columns are found by name
        rows = reference.plain_rows(data)
        export_model(case.model, folder / f"{name}.xlsx", rows=len(rows) + 1)
        fill(folder / f"{name}.xlsx", data.names, rows, rows[TYPED_ROW])
    for name in ("odd", "absent", "untouched"):
        export_model(odd_model(), folder / f"{name}.xlsx", rows=len(ODD_ROWS))
    fill(
        folder / "odd.xlsx", [a.name for a in ODD_HEADER], ODD_ROWS, ["3 mg", "other", None, ODD_ROWS[-1][-1]]
    )
    fill(folder / "absent.xlsx", ["dose", "code", "flag"], [[0.1, 1, True]], [None] * 3)
    return recalculate(folder)


def recalculate(folder):
    office = ["soffice", "--headless", f"-env:UserInstallation={(folder / 'profile').as_uri()}"]
    conversion = ["--convert-to", "xlsx", "--outdir", folder / "done", *folder.glob("*.xlsx")]
    subprocess.run([*office, *conversion], check=True, capture_output=True)
    return lambda name: openpyxl.load_workbook(folder / "done" / f"{name}.xlsx", data_only=True)


def answers(book):
    """The columns of the pasted rows, up to the note."""
    rows = ([None if cell == "" else cell for cell in row] for row in list(book["Rows"].values)[1:])
    columns = list(map(list, zip(*rows, strict=True)))
    names = [column[0] for column in columns]
    return {column[0]: column[1:] for column in columns[: names.index("note") + 1]}


@pytest.mark.parametrize("name", reference.NAMES)
def test_a_workbook_gives_what_predict_gives(recalculated, name):
    case, book = reference.case(name), recalculated(name)
    assert not [cell for sheet in book for row in sheet.rows for cell in row if cell.data_type == "e"]
    found = answers(book)
    assert list(found) == [*case.answers, "note"]
    assert {column.pop() for column in found.values()} == {None}  # the spare row
    case.check({name: found[name] for name in case.answers}, slice(len(found["note"])))

    lines, count = list(book["Case"].values), case.answers.shape[1]
    top = next(at for at, line in enumerate(lines) if line[0] == "Attribute")
    terms = lines[top + 1 : top + 2 + len(case.model.model_.terms)]
    typed = [*(line[1] for line in lines[3 : 3 + count]), *(points for line in terms for points in line[4:])]
    case.check({name: [value] for name, value in zip(case.added, typed, strict=True)}, [TYPED_ROW])


def test_names_and_labels_stay_text_and_labels_are_offered(recalculated):
    book = recalculated("several classes")
    assert book["Case"]["A1"].value == "<b>class"
    cells, offered = entries(book["Case"]), {}
    assert list(cells) == [attribute.name for attribute in generated.HEADER]
    for rule in book["Case"].data_validations.dataValidation:
        (name,) = (name for name, cell in cells.items() if cell.coordinate in rule.sqref)
        offered[name] = tuple(cell.value for (cell,) in book["Labels"][rule.formula1.partition("!")[2]])
    assert offered == {a.name: a.labels for a in generated.HEADER if a.is_nominal}


def test_cells_are_read_as_predict_reads_them_or_else_noted(recalculated):
    found, nothing = answers(recalculated("odd")), np.nan
    cells = np.array([[0.4, 2, 1, nothing], [0.39, 1, 0, nothing], [nothing, 0, 1, nothing]])
    expected = odd_model().predict_proba(Dataset(ODD_HEADER, cells, np.ones(3)))[:, 1]
    np.testing.assert_allclose(found["probability_yes"][:3], expected, 0, 1e-9)
    assert [answer is None for answer in found["prediction"]] == [False] * 3 + [True] * 2 + [False] * 2
    unreadable, unusual = "Cannot be read, or has no column: ", "Unlike the training data: "
    notes = [unreadable + "dose", unreadable + "day", unusual + "code", unusual + "day"]
    assert found["note"] == [None] * 3 + notes
    assert answers(recalculated("absent"))["note"][0] == unreadable + "day"


def test_the_case_warns_beside_each_cell(recalculated):
    sheet = recalculated("odd")["Case"]
    remarks = [cell.offset(0, 1).value or "" for cell in entries(sheet).values()]
    assert remarks[:3] == ["! Not a number", "! Not seen in training", ""]
    assert remarks[3].startswith("! Outside 2022-01-01 to 2024-")
    assert not sheet["B4"].value


def test_a_workbook_is_worked_out_when_it_is_opened(recalculated):
    empty = Dataset(ODD_HEADER, np.full((1, 4), np.nan), np.ones(1))
    assert recalculated("untouched")["Case"]["B6"].value == pytest.approx(
        odd_model().predict_proba(empty)[0, 1]
    )


@pytest.mark.parametrize(("name", "at"), [("threshold", 1), ("PooledNB for the first class", 0)])
def test_points_are_headed_by_the_class_that_they_speak_for(recalculated, name, at):
    (heading,) = (line[4] for line in recalculated(name)["Case"].values if line[0] == "Attribute")
    assert heading == f"Points for {reference.case(name).model.classes_[at]}"
