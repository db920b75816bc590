"""One SELECT, which returns a table's columns and those that ``predict`` adds."""

import csv

from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import OptionError
from wekaplugin.explain.adverse import Adverse
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.columns import named_apart, points_columns
from wekaplugin.export.formulas import formulate
from wekaplugin.export.origin import Origin
from wekaplugin.export.sql.dialects import Dialect
from wekaplugin.export.sql.language import Sql
from wekaplugin.export.sql.layout import Stages
from wekaplugin.text.cells import printable


def query(
    view: PointsModel,
    origin: Origin,
    dialect: Dialect,
    table: str,
    coverage: float,
    adverse: Adverse | None,
    *,
    with_points: bool,
) -> str:
    target, stages = view.target, Stages(dialect, _parts(table))
    sql = Sql(dialect, target, stages)
    formulas, columns = (
        formulate(view, sql, coverage, adverse),
        [each.column for each in view.columns(coverage)],
    )
    answers = map(dialect.moment.format, formulas.answers) if target.kind == "date" else formulas.answers
    values = sql.define("answers", zip((column.name for column in columns), answers, strict=True))
    if with_points:
        columns += points_columns(view)
        values += sql.define("answers", (("base", base) for base in formulas.base))
        values += [value for term in formulas.points for value in term]
    if adverse:
        columns += map(Attribute, adverse.names)
        for place, loss in formulas.reasons:
            lost = f"CASE WHEN {place} < {len(adverse.bests)} THEN {loss} END"
            found = [*(sql.pick(place, texts) for texts in adverse.texts.values()), lost]
            values += sql.define("answers", (("reason", each) for each in found))
    names = [column.name for column in named_apart(columns, [a.name for a in (*view.attributes, target)])]
    notes = [f"Predicts {target.name!r} for each row of {table!r}. For {dialect.product}.", *origin.lines]
    if "lower" in (column.name for column in columns):
        notes.append(f"From lower to upper is a {100 * coverage:g}% interval.")
    if len(view.favoured) == 1:
        notes.append(f"Points speak for {view.favoured[0]!r}.")
    heading = "".join(f"-- {printable(note)}\n" for note in [*notes, dialect.advice] if note)
    return heading + stages.statement(zip(names, values, strict=True), sql.unreadable)


def _parts(table: str) -> list[str]:
    """Full stops divide a name, unless they stand in double quotes."""
    try:
        (parts,) = csv.reader([table], delimiter=".", strict=True)
    except csv.Error:
        parts = []
    if not (parts and all(parts)):
        raise OptionError(f'the table must be NAME, SCHEMA.NAME or "NAME.WITH.DOTS", not {table!r}')
    return parts
