"""One run of ``explain``: load, explain, write and print."""

import re
import warnings
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin import __version__, progress
from wekaplugin.cli.explain.command import ROWS, SHOWN
from wekaplugin.cli.explain.text import explanation_text
from wekaplugin.cli.predict.job import Predictor
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.choices import check_outputs, refuse
from wekaplugin.cli.shared.data_options import IGNORE, NOMINAL, READING_OPTIONS
from wekaplugin.cli.shared.options import JSON, REPORT
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.data.alignment import align
from wekaplugin.data.columns import parse_columns
from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator.explainable import NO_TERMS
from wekaplugin.explain.evidence import LocalExplanation
from wekaplugin.explain.stories import RowStory, row_story, value_text
from wekaplugin.files import write_text
from wekaplugin.schemes.cso.nearest import nearest_table
from wekaplugin.schemes.saving import load_model
from wekaplugin.text.plain_json import json_text
from wekaplugin.text.tables import Table, counted

FORMAT_VERSION = 1
_ROWS_SHOWN = 3


@dataclass
class _Findings:
    """What a data file adds. `local` explains the file's `rows`, and `stories` tell the first of them."""

    rows: np.ndarray
    local: LocalExplanation | None = None
    stories: tuple[RowStory, ...] = ()
    real: Dataset | None = None
    nearest: Table | None = None
    note: str = ""


def run_explanation(arguments: Arguments) -> None:
    if len(arguments.files) not in (1, 2):
        raise OptionError("name a saved model, and a data file if you like: wekaplugin explain MODEL [FILE]")
    if len(arguments.files) == 1:
        refuse(arguments, [ROWS, *READING_OPTIONS], "no data file is named")
    outputs = [arguments[option] for option in (JSON, REPORT) if option in arguments]
    check_outputs(outputs, arguments.files)
    path, most = arguments.files[0], arguments[SHOWN]
    with progress.shown():
        if len(arguments.files) == 1:
            model, found = load_model(path), _Findings(np.arange(0))
        else:
            predictor = Predictor(path, coverage=0)
            model, found = predictor.model, _explain_file(predictor, arguments)
    # Files come first, so that a reader who closes the pipe early loses nothing.
    if JSON in arguments:
        write_text(arguments[JSON], json_text(_document(model, found)))
    if REPORT in arguments:
        from wekaplugin.cli.explain.page import explanation_page

        page = explanation_page(model, path, most, found.stories, found.real, found.nearest)
        page.write(arguments[REPORT], arguments.command, arguments.words)
    ending = [*filter(None, [found.note]), *(f"Wrote {output}" for output in outputs)]
    print(explanation_text(model, most, found.stories, found.nearest))
    if ending:
        print("", *ending, sep="\n")


def _explain_file(predictor: Predictor, arguments: Arguments) -> _Findings:
    model, target = predictor.model, predictor.model.target_
    data = data_input.load_like(arguments, arguments.files[1], model.attributes_, [target])
    parse_columns(arguments[NOMINAL], data.names, NOMINAL.flag, data.source)  # the model settles all types
    ignored = parse_columns(arguments[IGNORE], data.names, IGNORE.flag, data.source)
    if ROWS in arguments:
        rows = shown = _chosen_rows(arguments[ROWS], data)
    else:
        shown = np.arange(min(_ROWS_SHOWN, len(data)))
        rows = np.arange(len(data)) if JSON in arguments else shown
    found = _Findings(rows)
    if hasattr(model, "history_") and target.name in data.names:
        found.real = align(data, (*model.attributes_, target))
        found.nearest = nearest_table(model, found.real, np.arange(1, len(data) + 1), each=1)
    if model.explain_global().effects is None:
        warnings.warn(NO_TERMS, DataWarning, stacklevel=2)
        return found
    inputs = align(data.take(rows), model.attributes_)
    predictor.answers(inputs)  # for its notices of new labels and far values, which are predict's
    predictor.warn(data.source or arguments.files[1])
    found.local = local = model.explain_local(inputs)
    titles = _titles(model, data, shown, ignored)
    found.stories = tuple(
        row_story(model, local, at, inputs, title, arguments[SHOWN]) for at, title in enumerate(titles)
    )
    if ROWS not in arguments and len(shown) < len(data):
        found.note = f"Shown are the first {len(shown)} of {len(data):,} rows; -rows picks others."
    return found


def _chosen_rows(text: str, data: Dataset) -> np.ndarray:
    """Positions from 0 for a list such as ``3,10-last``."""
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(first|last|[0-9]{1,18})(?:-(first|last|[0-9]{1,18}))?\s*", part)
        if not match:
            raise OptionError(f"{ROWS.flag} takes row numbers and ranges, such as 3,10-12, not {part!r}")
        ends = [
            {"first": 1, "last": len(data)}.get(end) or int(end) for end in (match[1], match[2] or match[1])
        ]
        if min(ends) < 1 or max(ends) > len(data):
            raise DataError(
                f"{ROWS.flag} {part} is out of range: the file has {counted(len(data), 'row')}", data.source
            )
        spans.append(np.arange(min(ends) - 1, max(ends)))
    return pd.unique(np.concatenate(spans))


def _titles(model: Any, data: Dataset, rows: np.ndarray, ignored: list[int]) -> list[str]:
    """A row's number, its cell in the first column that the model does not know, and its actual target."""
    known = {attribute.name for attribute in (*model.attributes_, model.target_)}
    others = [j for j, name in enumerate(data.names) if name not in known and j not in ignored]
    columns = [*others[:1], *(j for j, name in enumerate(data.names) if name == model.target_.name)]
    titles = []
    for row, cells in zip(rows, data.take(rows).select(columns).dense(), strict=True):
        named = zip((data.attributes[j] for j in columns), cells, strict=True)
        facts = [
            f"{column.name if column.name not in known else 'actual'} {value_text(column, cell)}"
            for column, cell in named
            if not np.isnan(cell)
        ]
        titles.append(f"Row {row + 1}" + f" ({', '.join(facts)})" * bool(facts))
    return titles


def _document(model: Any, found: _Findings) -> dict[str, Any]:
    """The tables of the Python interface as lists of records. Rows count from 1, as -rows does."""
    explanation = model.explain_global()
    tables = {field.name: getattr(explanation, field.name) for field in fields(explanation)}
    if explanation.neighbours is not None:
        tables["neighbours"] = explanation.neighbours.copy()
        tables["neighbours"][["surrogate", "row"]] += 1
    document = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "scheme": type(model).__name__,
        "target": model.target_.name,
        **{name: table.to_dict("records") for name, table in tables.items() if table is not None},
    }
    if (local := found.local) is not None:
        names = list(local.evidence.columns)
        lines = zip(
            found.rows,
            local.rows.to_dict("records"),
            local.evidence.to_numpy(),
            local.shifts.to_numpy(),
            strict=True,
        )
        document["rows"] = [
            {
                "row": int(row) + 1,
                **parts,
                "evidence": dict(zip(names, evidence.tolist(), strict=True)),
                "shifts": dict(zip(names, shifts.tolist(), strict=True)),
            }
            for row, parts, evidence, shifts in lines
        ]
    return document
