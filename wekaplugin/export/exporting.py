"""Picks the format by the file's ending."""

import json
import os
from datetime import date
from pathlib import Path
from typing import Any

from wekaplugin.errors import OptionError
from wekaplugin.export.options import BY_ENDING, COVERAGE, DIALECT, POINTS, ROWS, TABLE
from wekaplugin.export.origin import Origin
from wekaplugin.export.page.calculator import calculator
from wekaplugin.export.sql.dialects import DIALECTS
from wekaplugin.export.sql.query import query
from wekaplugin.export.workbook.book import workbook
from wekaplugin.files import StrPath, check_writable, replacing, write_text
from wekaplugin.schemes.saving import load_model, model_to_text


def export_model(
    model: Any,
    path: StrPath,
    *,
    coverage: float = COVERAGE.default,
    table: str = TABLE.default,
    dialect: str = DIALECT.default,
    points: bool = POINTS.default,
    rows: int | None = ROWS.default,
) -> None:
    """Write a model as a query, a workbook or a calculator. The file appears whole or not at all.

    Parameters
    ----------
    model : a fitted PooledNBRegressor, PooledNBClassifier or SNBClassifier, or the path of a saved one
    path : a name that ends in .sql, .xlsx or .html
    coverage : float
        The share of a numeric target's interval; 0 for none.
    table, dialect, points : for .sql
        The table to read; "sqlite", "duckdb", "postgres" or "mysql"; whether to return each term's points.
    rows : int or None, for .xlsx
        How many pasted rows have their formulas ready.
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
    }.items():
        option.check(value)
        if value != option.default and option not in (COVERAGE, *BY_ENDING[ending]):
            raise OptionError(f"{option.name} does not apply to {ending} files")
    check_writable(path)
    if isinstance(model, str | os.PathLike):
        model, saved = load_model(model), Path(model).read_text("utf-8-sig")
    else:
        saved = model_to_text(model)
    tables, origin = (
        model.points_model(),
        Origin(type(model).__name__, json.loads(saved)["sha256"], date.today()),
    )
    if ending == ".sql":
        write_text(path, query(tables, origin, DIALECTS[dialect], table, coverage, with_points=points))
    elif ending == ".xlsx":
        with replacing(path, binary=True) as stream:
            stream.write(workbook(tables, origin, coverage, rows))
    else:
        write_text(path, calculator(tables, origin, coverage))
