"""Picks the format by the file's ending."""

import os
from datetime import date
from pathlib import Path
from typing import Any

from wekaplugin.errors import OptionError
from wekaplugin.explain.adverse import Adverse
from wekaplugin.export.options import (
    BY_ENDING,
    COVERAGE,
    DIALECT,
    POINTS,
    REASON_CODES,
    REASONS,
    ROWS,
    TABLE,
    TITLE,
)
from wekaplugin.export.origin import Origin
from wekaplugin.export.page.calculator import calculator
from wekaplugin.export.pmml.document import pmml
from wekaplugin.export.sql.dialects import DIALECTS
from wekaplugin.export.sql.query import query
from wekaplugin.export.workbook.book import workbook
from wekaplugin.files import StrPath, check_writable, replacing, write_text
from wekaplugin.schemes.saving import check_ours, load_model


def export_model(
    model: Any,
    path: StrPath,
    *,
    coverage: float = COVERAGE.default,
    table: str = TABLE.default,
    dialect: str = DIALECT.default,
    points: bool = POINTS.default,
    rows: int | None = ROWS.default,
    title: str | None = None,
    reasons: int | None = None,
    reason_codes: Any = None,
) -> None:
    """Write a model as a query, a workbook, a calculator or PMML. The file appears whole or not at all.

    Parameters
    ----------
    model : a fitted Pooled estimator or SNBClassifier, or the path of a saved one
    path : a name that ends in .sql, .xlsx, .html or .pmml
    coverage : float
        The share of a numeric target's interval; 0 for none.
    table, dialect, points : for .sql
        The table to read; "sqlite", "duckdb", "postgres" or "mysql"; whether to return each term's points.
    rows : int or None, for .xlsx
        How many pasted rows have their formulas ready.
    title : str or None, for .html
    reasons, reason_codes : for .sql and .pmml
        So many reasons against each row, worded as for the estimator's `reasons`.
    """
    ending = Path(path).suffix.lower()
    if ending not in BY_ENDING:
        raise OptionError(f"cannot tell the format of {path}: its name must end in {' or '.join(BY_ENDING)}")
    for option, value in {
        COVERAGE: coverage,
        TABLE: table,
        DIALECT: dialect,
        POINTS: points,
        ROWS: rows,
        TITLE: title,
        REASONS: reasons,
        REASON_CODES: reason_codes and str(reason_codes),
    }.items():
        option.check(value)
        if value != option.default and option not in (COVERAGE, *BY_ENDING[ending]):
            raise OptionError(f"{option.name} does not apply to {ending} files")
    check_writable(path)
    if reason_codes is not None and reasons is None:
        raise OptionError("reason codes need the number of reasons too: -reasons N")
    if isinstance(model, str | os.PathLike):
        model = load_model(model)
    check_ours(model)
    view = model.points_model()
    origin = Origin(type(model).__name__, model.checksum(), date.today(), view.history)
    adverse = Adverse.of(view, reasons, reason_codes) if reasons else None
    if ending == ".sql":
        write_text(path, query(view, origin, DIALECTS[dialect], table, coverage, adverse, with_points=points))
    elif ending == ".xlsx":
        with replacing(path, binary=True) as stream:
            stream.write(workbook(view, origin, coverage, rows))
    elif ending == ".pmml":
        write_text(path, pmml(view, origin, coverage, adverse))
    else:
        write_text(path, calculator(view, origin, coverage, title or view.target.name))
