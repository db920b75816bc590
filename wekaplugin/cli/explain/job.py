"""One run of ``explain``: load, explain, write and print."""

import re
import warnings
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin import __version__, progress
from wekaplugin.cli.explain.command import ExplainRequest
from wekaplugin.cli.explain.text import explanation_text
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.outputs import check_outputs
from wekaplugin.cli.shared.predictor import Predictor
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.schema.alignment import align
from wekaplugin.data.schema.columns import parse_columns
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.estimator.explainable import NO_TERMS
from wekaplugin.explain.evidence import LocalExplanation
from wekaplugin.explain.rows import RowExplanation, explain_row, value_text
from wekaplugin.explain.sections import Context
from wekaplugin.files import write_text
from wekaplugin.schemes.saving import load_model
from wekaplugin.text.plain_json import json_text
from wekaplugin.text.tables import counted

FORMAT_VERSION = 1
_ROWS_SHOWN = 3


@dataclass
class _Findings:
    """What a data file adds. `local` explains the file's `rows`, and `explained` tell the first of them."""

    rows: np.ndarray
    context: Context
    local: LocalExplanation | None = None
    explained: tuple[RowExplanation, ...] = ()
    note: str = ""


def run(request: ExplainRequest) -> None:
    path, outputs = request.model_file, request.outputs.paths
    check_outputs(outputs, [path, *filter(None, [request.data_file])])
    with progress.shown():
        if request.data_file is None:
            model, found = load_model(path), _Findings(np.arange(0), Context(request.attributes_shown))
        else:
            predictor = Predictor(path, coverage=0)
            model, found = predictor.model, _explain_file(predictor, request.data_file, request)
    if request.only_card and not model.score_card():
        raise OptionError(f"{path} is no score card; fit one with -schemes PooledNB or PooledNBR, and -steps")
    # Files come first, so that a reader who closes the pipe early loses nothing.
    if request.outputs.json is not None:
        write_text(request.outputs.json, json_text(_document(model, found)))
    if request.outputs.report is not None:
        from wekaplugin.cli.explain.page import card_page, explanation_page

        page = (
            card_page(model, path)
            if request.only_card
            else explanation_page(model, path, found.explained, found.context, request.data_file)
        )
        page.write(request.outputs.report, request.outputs.command_line)
    ending = [*filter(None, [found.note]), *(f"Wrote {output}" for output in outputs)]
    print(
        model.score_card().text()
        if request.only_card
        else explanation_text(model, found.explained, found.context)
    )
    if ending:
        print("", *ending, sep="\n")


def _explain_file(predictor: Predictor, path: str, request: ExplainRequest) -> _Findings:
    model, target = predictor.model, predictor.model.target_
    data = data_input.load_like(request.reading, path, model.attributes_, [target])
    parse_columns(request.reading.nominal, data.names, "-nominal", data.source)  # the model settles all types
    ignored = parse_columns(request.reading.ignore, data.names, "-ignore", data.source)
    if request.rows is not None:
        rows = shown = _chosen_rows(request.rows, data)
    else:
        shown = np.arange(min(_ROWS_SHOWN, len(data)))
        rows = np.arange(len(data)) if request.outputs.json is not None else shown
    real = data if target.name in data.names else None
    found = _Findings(rows, Context(request.attributes_shown, real, np.arange(1, len(data) + 1)))
    if model.explain_global().effects is None:
        warnings.warn(NO_TERMS, DataWarning, stacklevel=2)
        return found
    inputs = align(data.take(rows), model.attributes_)
    predictor.answers(inputs)  # for its notices of new labels and far values, which are predict's
    predictor.warn(data.source or path)
    found.local = local = model.explain_local(inputs)
    titles = _titles(model, data, shown, ignored)
    found.explained = tuple(
        explain_row(model, local, at, inputs, title, request.attributes_shown)
        for at, title in enumerate(titles)
    )
    if request.rows is None and len(shown) < len(data):
        found.note = f"Shown are the first {len(shown)} of {len(data):,} rows; -rows picks others."
    return found


def _chosen_rows(text: str, data: Dataset) -> np.ndarray:
    """Positions from 0 for a list such as ``3,10-last``."""
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(first|last|[0-9]{1,18})(?:-(first|last|[0-9]{1,18}))?\s*", part)
        if not match:
            raise OptionError(f"-rows takes row numbers and ranges, such as 3,10-12, not {part!r}")
        ends = [
            {"first": 1, "last": len(data)}.get(end) or int(end) for end in (match[1], match[2] or match[1])
        ]
        if min(ends) < 1 or max(ends) > len(data):
            raise DataError(
                f"-rows {part} is out of range: the file has {counted(len(data), 'row')}", data.source
            )
        spans.append(np.arange(min(ends) - 1, max(ends)))
    return pd.unique(np.concatenate(spans))


def _titles(model: Any, data: Dataset, rows: np.ndarray, ignored: list[int]) -> list[str]:
    """A row's number, its cell in the first column that the model does not know, and its actual target."""
    known = {a.name for a in (*model.attributes_, model.target_) if a.labels or not a.is_nominal}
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
        records = zip(found.rows.tolist(), local.rows.to_dict("records"), strict=True)
        document["rows"] = [{"row": row + 1, **parts} for row, parts in records]
        for name in ("evidence", "shifts", "contributions"):
            if (table := getattr(local, name)) is not None:
                for row, amounts in zip(document["rows"], table.to_numpy().tolist(), strict=True):
                    row[name] = dict(zip(table.columns, amounts, strict=True))
        if local.words is not None:
            for at, name, word, points in local.words.itertuples(index=False):
                document["rows"][at].setdefault("words", {}).setdefault(name, {})[word] = points
    return document
