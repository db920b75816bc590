"""The options of an export, and the formats that each applies to."""

from wekaplugin.export.sql.dialects import DIALECTS
from wekaplugin.options.option import Option

COVERAGE = Option(
    "-coverage", "coverage", float, 0.9, "The posterior's share within an interval; 0 for no intervals.",
    low=0, high=0.9999,
)  # fmt: skip
POINTS = Option("-points", "points", bool, False, "Add a column for the base and for each term's points.")
TABLE = Option(
    "-table", "table", str, "data", "The table or view to read, which may be SCHEMA.TABLE.", metavar="NAME"
)
DIALECT = Option("-dialect", "dialect", str, "sqlite", "The database.", choices=tuple(DIALECTS))
ROWS = Option(
    "-rows", "rows", int, None,
    "Prepare formulas for this many rows. Default: 1,000, or fewer in a large model.", low=1, high=100_000,
)  # fmt: skip
TITLE = Option("-title", "title", str, None, "The page's name. Default: the target's.", metavar="TEXT")
REASONS = Option(
    "-reasons", "reasons", int, None, "Also return the N terms that counted most against each row.",
    low=1, high=20,
)  # fmt: skip
REASON_CODES = Option(
    "-reason-codes", "reason_codes", str, None, "A table of attributes, with your own codes and wording.",
    metavar="FILE",
)  # fmt: skip

BY_ENDING = {
    ".sql": (TABLE, DIALECT, POINTS, REASONS, REASON_CODES),
    ".xlsx": (ROWS,),
    ".html": (TITLE,),
    ".pmml": (REASONS, REASON_CODES),
}
