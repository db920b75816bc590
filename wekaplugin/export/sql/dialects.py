"""What differs between databases. In each template, {} is a value."""

from dataclasses import dataclass
from typing import Literal

from wekaplugin.errors import OptionError


@dataclass(frozen=True)
class Dialect:
    """`number`, `label` and `date` read a column: dates as milliseconds since 1970, which `moment` undoes.

    Single precision is read by its digits, and a duration in seconds. A database that `is_lax` has no
    error for a cell that it cannot read. `trimmed` takes the zeros off a decimal.

    Labels are compared byte for byte, whatever the column's collation. `element` picks from some numbers by
    a position from 1, and `whole` rounds down.
    """

    product: str
    layout: Literal["joined", "carried", "lateral"]
    number: str
    label: str
    date: str
    moment: str
    least: str = "LEAST"
    greatest: str = "GREATEST"
    double: str = "{}"
    exponent: str = ""
    """Appended to a number that would otherwise be a DECIMAL."""
    element: str | None = None
    whole: str = "CAST(FLOOR({}) AS INTEGER)"
    trimmed: str = "RTRIM(RTRIM({}, '0'), '.')"
    is_lax: bool = False
    hint: str = ""
    advice: str = ""
    fence: str = ""
    """Keeps the planner from copying a subquery's formulas into every use of them."""
    quote: str = '"'
    ignores_case: bool = True
    most_columns: int = 2000

    def name(self, text: str) -> str:
        return _quoted(text, self.quote)

    def text(self, text: str) -> str:
        """Whether a backslash escapes is a setting of PostgreSQL and MySQL, so nothing may depend on it."""
        quoted = _quoted(text, "'")
        if "\\" in text and self is DIALECTS["mysql"]:
            return f"_utf8mb4 X'{text.encode().hex()}'"
        if "\\" in text and self is DIALECTS["postgres"]:
            return "E" + quoted.replace("\\", "\\\\")
        return quoted


DIALECTS = {
    "sqlite": Dialect(
        "SQLite 3.35 or later",
        "joined",
        number="CASE WHEN CAST({0} AS REAL) = {0} THEN CAST({0} AS REAL) END",  # an empty text is not 0
        label="CAST({} AS TEXT) COLLATE BINARY",
        date="ROUND((JULIANDAY({}) - 2440587.5) * 86400000)",
        moment="STRFTIME('%Y-%m-%d %H:%M:%f', ROUND({}) / 1000, 'unixepoch')",
        least="MIN",
        greatest="MAX",
        whole="CAST({} AS INTEGER)",
        is_lax=True,
        advice="A row gets no answer if it holds a number or a date that SQLite cannot read.",
    ),
    "duckdb": Dialect(
        "DuckDB",
        "carried",
        number="NULLIF(CASE TYPEOF({0}) WHEN 'INTERVAL' THEN EPOCH(CAST(CAST({0} AS VARCHAR) AS INTERVAL)) "
        "WHEN 'FLOAT' THEN CAST(CAST({0} AS VARCHAR) AS DOUBLE) ELSE CAST({0} AS DOUBLE) END, 'NaN')",
        label='CAST({} AS VARCHAR) COLLATE "binary"',
        date="ROUND(EPOCH({}) * 1000)",
        moment="EPOCH_MS(CAST({} AS BIGINT))",
        exponent="e0",
        element="CAST('[{}]' AS DOUBLE[])[{}]",
        most_columns=100_000,
    ),
    "postgres": Dialect(
        "PostgreSQL",
        "lateral",
        number="NULLIF(CASE WHEN pg_typeof({0}) = CAST('interval' AS regtype) "
        "THEN CAST(EXTRACT(EPOCH FROM CAST(CAST({0} AS text) AS interval)) AS float8) "
        "ELSE CAST(NULLIF(TRIM(CAST({0} AS text)), '') AS float8) END, 'NaN')",
        label='CAST({} AS text) COLLATE "C"',
        date="CAST(EXTRACT(EPOCH FROM {}) * 1000 AS float8)",
        moment="TIMESTAMP '1970-01-01' + ROUND({}) * INTERVAL '1 millisecond'",
        double="CAST({} AS float8)",
        element="(CAST('{{{}}}' AS float8[]))[{}]",
        advice="On a long table, first SET jit = off: compiling this query takes longer than running it.",
        fence="OFFSET 0",
        ignores_case=False,
        most_columns=1600,
    ),
    "mysql": Dialect(
        "MySQL 8.0.17 or later",
        "lateral",
        number="CASE WHEN CAST({0} AS CHAR) REGEXP '^-?[0-9]+:[0-9]+:[0-9.]+$' "
        "THEN TIME_TO_SEC(CAST({0} AS CHAR)) "
        "WHEN CAST({0} AS CHAR) REGEXP '^ *[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)(e[-+]?[0-9]+)? *$' "
        "THEN IF(CAST(LEAST(ABS(CAST({0} AS CHAR)), 1e38) AS FLOAT) = ABS({0}), "
        "CAST(CAST({0} AS CHAR) AS DOUBLE), CAST({0} AS DOUBLE)) END",
        label="CAST({} AS CHAR CHARACTER SET utf8mb4) COLLATE utf8mb4_0900_bin",
        date="TIMESTAMPDIFF(MICROSECOND, '1970-01-01', {}) / 1e3",
        moment="TIMESTAMPADD(MICROSECOND, ROUND({}) * 1000, TIMESTAMP '1970-01-01 00:00:00')",
        exponent="e0",
        quote="`",
        element="CAST(ELT({1}, {0}) AS DOUBLE)",  # ELT gives text
        whole="FLOOR({})",
        trimmed="TRIM(TRAILING '.' FROM TRIM(TRAILING '0' FROM {}))",
        is_lax=True,
        hint=" /*+ SET_VAR(time_zone = '+00:00') */",
        advice="A row gets no answer if it holds a number or a date that cannot be read. Times are in UTC.",
        most_columns=1000,
    ),
}


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise OptionError(f"SQL cannot spell {text!r}, which holds the character 0")
    return quote + text.replace(quote, 2 * quote) + quote
