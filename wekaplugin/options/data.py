"""Options that name data files, choose their columns, and settle how they are read."""

from wekaplugin.options.option import ColumnList, Option

TRAIN = Option("-t", "train", str, None, "The training file, if it is not given bare.", metavar="FILE")
TEST = Option("-T", "test", str, None, "A separate test file.", metavar="FILE")
CLASS = Option("-c", "target", str, "last", "The target: a name, or a position from 1.", metavar="COLUMN")
IGNORE = Option(
    "-ignore", "ignore", str, None, "Columns to leave out: names, or ranges such as 1,4-last.",
    metavar="COLUMNS",
)  # fmt: skip
NOMINAL = Option("-nominal", "nominal", str, None, "Columns to read as labels.", metavar="COLUMNS")
NUMERIC = Option(
    "-numeric", "numeric", str, None, "Columns to read as numbers; words in them become missing values.",
    metavar="COLUMNS",
)  # fmt: skip
TEXT = ColumnList(
    "-text",
    "text_features",
    str,
    None,
    "Columns of free text, whose words are learned from.",
    metavar="COLUMNS",
)
GROUP = Option(
    "-group", "group", str, None, "The column that names each row's subject. It is not an attribute.",
    metavar="COLUMN",
)  # fmt: skip
WEIGHT = Option(
    "-weight", "weight", str, None, "The column of the rows' weights. It is not an attribute.",
    metavar="COLUMN",
)  # fmt: skip
BY = Option("-by", "by", str, None, "Give the figures for each subgroup of these columns.", metavar="COLUMNS")

ENCODING = Option(
    "-encoding", "encoding", str, None, "The text encoding, if not UTF-8, UTF-16 or Windows-1252.",
    metavar="NAME",
)  # fmt: skip
SEPARATOR = Option(
    "-separator", "separator", str, None, "CSV: the character between cells, or tab, or space.",
    metavar="CHARACTER",
)  # fmt: skip
HEADER_LINE = Option(
    "-header-line", "header_line", int, None, "CSV: the line with the column names; 0 if there is none.",
    low=0,
)  # fmt: skip
DECIMAL = Option("-decimal", "decimal", str, None, "CSV: the decimal mark.", choices=("point", "comma"))
DATE_ORDER = Option(
    "-date-order", "date_order", str, None, "CSV: the order of day, month and year.",
    choices=("dmy", "mdy", "ymd"),
)  # fmt: skip
MISSING = Option(
    "-missing", "missing", str, None,
    "The words and codes for a missing value, in place of ?,NA,n/a and so on.", metavar="WORDS",
)  # fmt: skip
SHEET = Option(
    "-sheet", "sheet", str, None, "A workbook's sheet: a name, or a position from 1.", metavar="SHEET"
)

FORMAT_OPTIONS = (ENCODING, SEPARATOR, HEADER_LINE, DECIMAL, DATE_ORDER, MISSING, SHEET)
READING_OPTIONS = (IGNORE, NOMINAL, NUMERIC, *FORMAT_OPTIONS)
