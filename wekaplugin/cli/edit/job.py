"""One run of ``edit``."""

from typing import Any

import numpy as np

from wekaplugin.cli.edit.command import EditRequest
from wekaplugin.cli.edit.sheet import read_sheet, write_sheet
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.outputs import check_outputs
from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataError
from wekaplugin.evaluation.monitoring.outcomes import FIGURES, outcome_attributes, outcomes_in
from wekaplugin.evaluation.monitoring.watching import monitor
from wekaplugin.schemes.saving import load_model, save_model
from wekaplugin.text.cells import percent_text
from wekaplugin.text.tables import TextTable, counted, figure

_ROWS_LISTED = 50


def run(request: EditRequest) -> None:
    check_outputs(
        [request.output], list(filter(None, [request.model_file, request.workbook, request.data_file]))
    )
    model = load_model(request.model_file)
    if not hasattr(model, "with_tables"):
        raise DataError(
            f"only a Pooled model has points to edit, not {type(model).__name__}", request.model_file
        )
    if request.workbook is None:
        write_sheet(model.tables(), model.checksum(), request.output)
        print(f"Wrote {request.output}. Change its points, and name it after the model to apply them.")
        return
    table = read_sheet(request.workbook, model.checksum())
    try:
        new = model.with_tables(table, note=request.note)
    except DataError as error:
        raise DataError(error.cause, request.workbook) from None
    blocks = []
    if request.data_file is not None:
        header = (*new.attributes_, *outcome_attributes(new))
        data, _ = data_input.load_for_model(request.reading, request.data_file, header)
        y = outcomes_in(new, data)
        try:
            new = new if request.keeps_base else model.with_tables(table, data, y, note=request.note)
        except DataError as error:
            raise DataError(error.cause, request.data_file) from None
        blocks = [_figures(model, new, data, y), *_changes(model, new, data)]
    save_model(new, request.output)
    print(*blocks, f"{new.points_model().history[-1]}\nWrote {request.output}", sep="\n\n")


def _figures(old: Any, new: Any, data: Dataset, y: Any) -> str:
    before, after = (monitor(each, data, y).whole.figures for each in (old, new))
    rows = [[FIGURES[name], figure(before[name], ".5g"), figure(after[name], ".5g")] for name in before]
    return TextTable(
        f"On the {counted(len(data), 'row')} of {data.source}", ["", "Before", "After"], rows
    ).text()


def _changes(old: Any, new: Any, data: Dataset) -> list[str]:
    """The rows whose class changed, or whose number changed most."""
    before, after = old.predict(data), new.predict(data)
    rows = np.flatnonzero(before != after)
    if old.target_.is_nominal:
        title = f"The decision changed in {counted(len(rows), 'row')}"
        chances = (
            map(percent_text, each.predict_proba(data)[rows[:_ROWS_LISTED]].T[k])
            for each, k in _adverse(old, new)
        )
        texts = [
            [f"{x} ({p})" for x, p in zip(own[rows], shares, strict=False)]
            for own, shares in zip((before, after), chances, strict=True)
        ]
        notes = [f"In brackets is the probability of {old.points_model().adverse}."]
    else:
        title, notes = (
            f"The prediction changed in {counted(len(rows), 'row')}",
            ["The largest changes come first."],
        )
        rows = rows[np.argsort(-np.abs(after - before)[rows], kind="stable")]
        texts = [[f"{x:.6g}" for x in own[rows[:_ROWS_LISTED]]] for own in (before, after)]
    lines = [[f"{row + 1}", *own] for row, *own in zip(rows, *texts, strict=False)]
    notes += [f"These are the first {len(lines)}."] * (len(lines) < len(rows))
    return [
        TextTable(title, ["Row", "Before", "After"], lines, [" ".join(notes)], ()).text()
        if lines
        else f"{title}."
    ]


def _adverse(*models: Any) -> list[tuple[Any, int]]:
    return [(each, each.target_.labels.index(each.points_model().adverse)) for each in models]
