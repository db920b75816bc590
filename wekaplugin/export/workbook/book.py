"""The workbook, and the two sheets that people fill: one case, and many rows."""

import io
from itertools import chain

from xlsxwriter import Workbook

from wekaplugin.data.dataset import DURATION, Attribute
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.origin import Origin
from wekaplugin.export.showing import is_daily, range_text, remark
from wekaplugin.export.workbook.language import in_row
from wekaplugin.export.workbook.sheet import HEADING, MUTED, RIGHT, Formula, Style, Worksheet, date_format
from wekaplugin.export.workbook.tables import LabelLists, Tables
from wekaplugin.export.workbook.working import Working, number_format

_USUAL_ROWS, _FEWEST_ROWS, _USUAL_FORMULAS = 1000, 50, 100_000
_SPARE_COLUMNS = 500  # of a pasted table, besides those that training had
_LAST_COLUMN = 16_383
_ENTRY: Style = {"bg_color": "#FFF9E5", "border": 1, "border_color": "#D9CFA8"}
_ANSWER: Style = {"bg_color": "#E8F1FA"}
_INSET: Style = {"align": "left", "indent": 1}
_WARNING: Style = {"font_color": "#9A4A00", "bold": True}


def workbook(view: PointsModel, origin: Origin, coverage: float, rows: int | None) -> bytes:
    stream = io.BytesIO()
    book = Workbook(stream, {"in_memory": True})
    book.set_properties({"title": view.target.name, "comments": " ".join(origin.lines)})
    case, many, tables, labels, hidden = (
        Worksheet(book, n) for n in ("Case", "Rows", "Tables", "Labels", "Working")
    )
    lists = LabelLists(labels)
    working = Working(hidden, view, coverage, Tables(tables), lists)
    hidden.own.hide()
    _write_case(case, view, working, lists, coverage, origin)
    usual = min(_USUAL_ROWS, max(_FEWEST_ROWS, _USUAL_FORMULAS // len(working.names) // 50 * 50))
    _write_rows(many, view, working, lists, rows or usual)
    book.close()
    return stream.getvalue()


def _write_case(
    sheet: Worksheet, view: PointsModel, working: Working, lists: LabelLists, coverage: float, origin: Origin
) -> None:
    sheet.put(0, 0, view.target.name, {"bold": True, "font_size": 18})
    sheet.own.set_row(0, 28)
    sheet.put(1, 0, "Fill in the yellow cells. Leave empty what you do not know.", MUTED)
    names = [each.title for each in working.answers]
    answers, points = working.of_empty_case(coverage)
    for at, (name, style) in enumerate(zip(names, working.answer_styles(), strict=False)):
        look = _ANSWER | ({} if at else {"bold": True, "font_size": 14, "font_color": "#2A6FB0"})
        sheet.put(3 + at, 0, name, look)
        sheet.put(
            3 + at, 1, working.of_case(in_row(at)).showing(answers[at]), look | style | {"shrink": True}
        )
    top = len(working.answers) + 4
    sheet.put(top - 1, 0, working.of_case(in_row(len(working.answers))), _WARNING)
    for column, (name, look) in enumerate(
        {"Attribute": {}, "Value": RIGHT, "Training range": _INSET}.items()
    ):
        sheet.put(top, column, name, HEADING | look)
    given = []
    for at, (j, attribute) in enumerate(view.used.items()):
        row = top + 1 + at
        sheet.put(row, 0, attribute.name)
        sheet.own.write_blank(row, 1, None, sheet.format(_ENTRY | RIGHT | _typed_as(view, j)))
        given.append(sheet.cell(row, 1))
        _offer_labels(sheet, attribute, lists, (row, 1, row, 1))
        span = range_text(attribute, view.ranges[j]) if not attribute.is_nominal else ""
        unusual = "! Not seen in training" if attribute.is_nominal else f"! Outside {span}"
        unreadable = "! Not a " + {"nominal": "label", "date": "date"}.get(
            attribute.kind, "time such as 1:30:00" if attribute.habits.unit == DURATION else "number"
        )
        sheet.put(row, 2, working.remark(at, span, unusual, unreadable), MUTED | _INSET)
    working.write_case(given)
    warned = {"type": "text", "criteria": "begins with", "value": "!", "format": sheet.format(_WARNING)}
    sheet.own.conditional_format(top + 1, 2, top + 1 + len(given), 2, warned)
    end = _write_points(sheet, view, working, top, points)
    sheet.put_down(
        max(end, top + 1 + len(given)) + 1,
        0,
        filter(None, [remark(view), *origin.lines]),
        MUTED | {"font_size": 9},
    )

    longest = max(map(len, chain(names[: len(working.answers)], view.names)))
    for column, width in enumerate([min(max(longest + 2, 20), 36), 19, 32, min(max(longest + 2, 14), 40)]):
        sheet.own.set_column(column, column, width)
    sheet.own.set_column(4, 3 + view.link.shown, 16)
    sheet.own.freeze_panes(top if top < 10 else 4, 0)
    sheet.own.set_selection(top + 1, 1, top + 1, 1)
    sheet.own.hide_gridlines(2)
    sheet.own.fit_to_pages(1, 0)


def _write_points(
    sheet: Worksheet, view: PointsModel, working: Working, top: int, results: list[list[float]]
) -> int:
    """Beside the inputs. Returns the first free row."""
    formulas = working.formulas
    sheet.put(top, 3, "Term", HEADING)
    headings = [f"Points for {label}" for label in view.favoured] or ["Points"]
    sheet.put_across(top, 4, headings, HEADING | RIGHT | {"text_wrap": True})
    names = ["Base", *view.names, "Total"]
    lines = zip(names, [formulas.base, *formulas.points, formulas.totals], results, strict=True)
    for row, (name, values, own) in enumerate(lines, top + 1):
        look = {"bold": True, "top": 1} if row == top + len(names) else {}
        sheet.put(row, 3, name, look)
        style = look | {"num_format": number_format(working.precision.points)}
        sheet.put_across(row, 4, map(Formula.showing, map(working.of_case, values), own), style)
    return top + 1 + len(names)


def _write_rows(sheet: Worksheet, view: PointsModel, working: Working, lists: LabelLists, rows: int) -> None:
    """The answers are on the left, so that a table of any width can be pasted on the right."""
    start, note = len(working.names), len(working.answers)
    end = min(start + len(view.attributes) + _SPARE_COLUMNS, _LAST_COLUMN)
    sheet.put(0, 0, f"For more than {rows:,} rows, select the whole last row and fill it down.", MUTED)
    sheet.put(0, start, "Paste a table over the yellow names, with its own header. Any order will do.", MUTED)
    sheet.put_across(1, 0, working.names, HEADING | _ANSWER | RIGHT)
    sheet.put(1, note, "note", HEADING | _ANSWER | _INSET)
    for column, name in enumerate(working.names[: note + 1]):
        sheet.own.set_column(column, column, 54 if column == note else _width(name, view.target))
    sheet.own.set_column(working.first_hidden, start - 1, None, None, {"hidden": True, "level": 1})
    for column, (j, attribute) in enumerate(view.used.items(), start):
        sheet.put(1, column, attribute.name, HEADING | _ENTRY)
        sheet.own.set_column(
            column, column, _width(attribute.name, attribute), sheet.format(_typed_as(view, j))
        )
        _offer_labels(sheet, attribute, lists, (2, column, rows + 1, column))

    positions = working.find_columns(sheet.area(1, start, 1, end - start + 1), sheet.cell(1, start - 1))
    pasted = f"{in_row(start)}:{in_row(end)}"
    given = [f"INDEX({pasted},IF({position}=0,NA(),{position}))" for position in positions]
    styles = [*working.answer_styles(), _WARNING | {"bold": False, "indent": 1}]
    for row in range(2, 2 + rows):
        for column, formula in enumerate(working.row(row, f"COUNTA({pasted})>0", given)):
            sheet.put(row, column, formula, styles[column] if column <= note else None)
    sheet.own.freeze_panes(2, 1)


def _offer_labels(sheet: Worksheet, attribute: Attribute, lists: LabelLists, area: tuple[int, ...]) -> None:
    """Another label may still be typed, and is then noted."""
    if attribute.is_nominal:
        offer = {"validate": "list", "source": f"={lists.labels(attribute)}", "show_error": False}
        sheet.own.data_validation(*area, offer)


def _typed_as(view: PointsModel, j: int) -> Style:
    """In a cell of text, 007 and =1+1 stay as they are typed."""
    if view.attributes[j].habits.unit == DURATION:
        return {"num_format": "[h]:mm:ss"}
    days = date_format(has_times=not is_daily(*view.ranges[j]))
    return {"num_format": {"nominal": "@", "date": days}.get(view.attributes[j].kind, "General")}


def _width(name: str, attribute: Attribute) -> int:
    return min(max(len(name) + 3, 19 if attribute.kind == "date" else 13), 40)
