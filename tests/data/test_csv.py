"""CSV files as people save them: the clean file's table, or a message that settles the doubt."""

import csv
import gzip
import io
import unicodedata
import warnings

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.places import CASES
from wekaplugin import DataError, read_dataset
from wekaplugin.data.io import text
from wekaplugin.data.io.csv import splitting
from wekaplugin.errors import DataWarning

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.errors.DataWarning")

NAMES = ["town", "day", "visits", "spend €"]
ROWS = [
    ["Zürich", "2024-01-15", "3", "1234.5"],
    ["Paris, TX", "2024-02-03", "", "-0.125"],
    ["O'Hare", "", "1500", "7.25"],
    ["Zürich", "2023-12-01", "0", "12000.75"],
]
EXPECTED = pd.DataFrame(
    {
        "town": pd.Categorical([row[0] for row in ROWS], ["Zürich", "Paris, TX", "O'Hare"]),
        "day": pd.to_datetime([row[1] for row in ROWS], utc=True).as_unit("ms"),
        "visits": [3, np.nan, 1500, 0],
        "spend €": [1234.5, -0.125, 7.25, 12000.75],
    }
)


def utc(day):
    return pd.Timestamp(day, tz="UTC")


def sheet(rows=(NAMES, *ROWS), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **{"lineterminator": "\n", **dialect}).writerows(rows)
    return stream.getvalue()


def with_column(j, *cells, **dialect):
    return sheet(
        [NAMES, *([*row[:j], cell, *row[j + 1 :]] for row, cell in zip(ROWS, cells, strict=True))], **dialect
    )


CLEAN = sheet()
VARIANTS = {
    "clean": CLEAN,
    "semicolons": sheet(delimiter=";"),
    "tabs": sheet(delimiter="\t"),
    "bars": sheet(delimiter="|"),
    "spaces": sheet([NAMES, *([cell or "NA" for cell in row] for row in ROWS)], delimiter=" "),
    "all quoted": sheet(quoting=csv.QUOTE_ALL),
    "padded quotes": sheet(quoting=csv.QUOTE_ALL).replace('","', '" ,\t"'),
    "padded": sheet([[f" {cell}\xa0" for cell in row] for row in (NAMES, *ROWS)]),
    "WEKA's quotes": CLEAN.replace("O'Hare", "'O\\'Hare'").replace('"', "'").replace(",,", ",?,"),
    "CRLF": sheet(lineterminator="\r\n"),
    "CR": sheet(lineterminator="\r"),
    "no last line end": CLEAN[:-1],
    "byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": sheet(delimiter="\t", lineterminator="\r\n").encode("utf-16"),
    "UTF-16 with no mark": CLEAN.encode("utf-16-be"),
    "Windows-1252": CLEAN.encode("cp1252"),
    "split accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "title": "Visits, by town\n\n" + CLEAN,
    "padded title": "Visits,,,\nExported,2024-05-01,,\n,,,\n" + CLEAN,
    "separator line": "sep=;\n" + sheet(delimiter=";"),
    "units": sheet([NAMES, ["", "", "(n)", "[EUR]"], *ROWS]),
    "totals": CLEAN + "Total,,1503,13242.375\n",
    "totals and notes": CLEAN + "Sum:,-,1503,\nAverage,,501,3310.6\nRounded,,,\n",
    "source": CLEAN + "Source: the town hall\n",
    "remark below a gap": CLEAN + ",,,\nCounted by hand,,,\n",
    "comments": "# town, day, visits, spend\n# version 2\n" + CLEAN,
    "empty rows": sheet([[], NAMES, [" "], *ROWS[:2], [""] * 4, *ROWS[2:], [""] * 4, []]),
    "empty margins": sheet([["", *row, "", ""] for row in (NAMES, *ROWS)]),
    "separator after data rows": sheet([NAMES, *([*row, ""] for row in ROWS)]),
    **{
        f"missing as {word}": CLEAN.replace(",,", f",{word},")
        for word in ["NA", "n/a", "#N/A", "-", "None", "NAN"]
    },
    "decimal commas": with_column(3, "1234,5", "-0,125", "7,25", "12000,75", delimiter=";"),
    "quoted decimal commas": with_column(3, "1234,5", "-0,125", "7,25", "12000,75"),
    "thousands commas": with_column(2, "3", "", "1,500", "0"),
    "thousands points": with_column(3, "1.234,5", "-0,125", "7,25", "12.000,75", delimiter=";").replace(
        "1500", "1.500"
    ),
    "thousands spaces": with_column(3, "1\u202f234,5", "\u22120,125", "7,25", "12 000,75"),
    "accounts": with_column(3, "$1,234.50", "($0.125)", "$7.25", "$12,000.75"),
    "padded accounts": with_column(3, " $1,234.50 ", " $  (0.125)", "$   7.25", "$12,000.75").replace(
        ",0,", ", $-  ,"
    ),
    "exponents": with_column(3, "1.2345E+03", "-1.25e-1", "+7.25", "1200075e-2"),
    "day first": with_column(1, "15/01/2024", "03/02/2024", "", "01/12/2023"),
    "month first": with_column(1, "1/15/24 12:00 AM", "2/3/24 0:00", "", "12/1/23"),
    "dotted dates": with_column(1, "15.01.2024", "03.02.2024", "", "01.12.2023"),
    "month names": with_column(1, "15-Jan-24", "February 3rd, 2024", "", "Fri, 1 Dec 2023"),
    "zones": with_column(1, "2024-01-15T00:00:00Z", "2024-02-03 01:00:00.000+01:00", "", "2023/12/01"),
}


@pytest.fixture(scope="module", params=["whole", "in pieces"])
def read(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "sheet.csv"

    def reader(content, **options):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        with pytest.MonkeyPatch.context() as patch:
            if request.param == "in pieces":
                patch.setattr(text, "BLOCK_BYTES", 101)
            return read_dataset(path, **options).to_frame()

    return reader


@pytest.mark.parametrize("name", VARIANTS)
def test_variants_give_the_clean_table(read, name):
    pd.testing.assert_frame_equal(read(VARIANTS[name]), EXPECTED, check_exact=True)


@pytest.mark.parametrize(
    ("written", "line", "cause", "option", "values"),
    [
        ('k,x\na,7\nb,"1,234"\n', 3, "-decimal point or -decimal comma", {"decimal": "point"}, [7, 1234]),
        ("k;x\na;1.234\nb;7\n", 2, "-decimal point or -decimal comma", {"decimal": "comma"}, [1234, 7]),
        ('k,x\n"0,5",1.234\n', 2, "-decimal point or -decimal comma", {"decimal": "comma"}, [1234]),
        ("x\n1,5\n2,5\n", 2, "-separator semicolon", {"separator": "semicolon"}, [1.5, 2.5]),
        ("h,w\ntbd,tbd\n1,2\n3,4\n", 2, "-missing", {"missing": "tbd"}, [None, 2, 4]),
        ("k,x\na,01/02/2024\n", 2, "dmy or -date-order mdy", {"date_order": "mdy"}, [utc("2024-01-02")]),
        ("k,x\na,24-01-15\n", 2, "dmy or -date-order ymd", {"date_order": "ymd"}, [utc("2024-01-15")]),
        ("a,1\nb,2\n", 1, "-header-line 0", {"header_line": 0}, [1, 2]),
        ("a,y\nb,n\na,n\nb,y\n", 1, "-header-line 0", {"header_line": 0}, ["y", "n", "n", "y"]),
        ("town,2024\nb,2\nc,3\n", 1, "-header-line 1", {"header_line": 1}, [2, 3]),
        ("h,w\ncm,kg\n1,2\n3,4\n5,6\n", 2, "-header-line 1 to skip", {"header_line": 1}, [2, 4, 6]),
        ("k,x\na,1\nb,two\nc,3\n", 3, "'two' is not a number.*-nominal", {"nominal": "x"}, ["1", "two", "3"]),
        ("k,x\na,1\nb,two\nc,3\n", 3, "-numeric", {"numeric": [1]}, [1, None, 3]),
        ("k,x\na,1\nb,inf\nc,-99\n", 3, "infinity.*-missing", {"missing": "inf,-99"}, [1, None, None]),
    ],
)  # fmt: skip
def test_a_doubt_names_the_option_that_settles_it(read, written, line, cause, option, values):
    with pytest.raises(DataError, match=cause) as caught:
        read(written)
    assert caught.value.line == line
    assert [None if pd.isna(value) else value for value in read(written, **option).iloc[:, -1]] == values


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        ("k,x\n" + '"two\nlines",1\n' * 400 + "b,1O\n", 802, "'1O' is not a number"),
        ("k,x\na,1\nb,7,5\nc,2\n", 3, "has 3; a cell that holds ','"),
        ("k,x,y\na,1,2\nb,3,4\nNew Yo", 4, "3 columns"),
        ("k,x,y\na,1,2\nb,7\nc,2,3\n", 3, "3 columns"),
        ('k,x\na,1\n"b,2\nc,3\n"d",4\n', 3, "quote is not closed"),
        ("k;x\na;1,5\nb;2.5\n", 3, "spells '2.5' one way and '1,5' another"),
        ("k,x\na,13/01/2024\nb,01/13/2024\n", 3, "one way"),
        ("k,x\na,2024-02-28\nb,2024-02-30\nc,2024-03-01\n", 3, "not a date"),
        ("k,x\n" + "a,2024-02-28\n" * 60 + "b,0000-01-01\n", 62, "not a date"),
        ("k,x\na,2024-02-28T10:30Z\nb,2024-02-28T10:30+99:99\n", 3, "not a date"),
        ("k,x\na,50%\nb,0.5\n", 3, "mixes units"),
        ("k,x\na,b\nk,x\nc,d\n", 3, "header is repeated"),
        ("x,x\n1,2\n", 1, "used twice"),
        ("k,x,\n" + "a,1\n" * 400 + "b,2,500\n", 402, "'500' stands in a column that has no name"),
        ("k,x,\n" + "a,1,\n" * 400 + "b,2,3\n" * 500, 402, "'3' stands in a column that has no name"),
        ("k,x,note\na,1\nb,2,late\nc,3\nd,4", 5, "cut off"),
        ("k,x,note\na,1\nb\nc,3,late\nd,4\n", 3, "3 columns"),
        ("k,x,y,note\na,1,2,\nb,3,\nc,3,4,late\nd,4,5,\n", 3, "4 columns"),
        ('k,x\na,"1,234.5"\nb,"0,234.5"\nc,"2,234.5"\n', 3, "'0,234.5' is not a number"),
        ("k,x\n" + "a,1.5\n" * 2000 + "b,1e999\n", 2002, "infinity"),
        ("k,x\n" + "a,1\n" * 2000 + 'b,"1,5"\nc,2.5\n', 2003, "one way"),
        ("k,x\n" + "a,1\n" * 2000 + '"b"c,2\n', 2002, "quote is not closed"),
        ("k,x\n" + "a,1\n" * 400 + "b" * 140_000 + ",2\n", 402, "over the limit of 131,072"),
        ("\n\n", None, "empty"),
        (b"k,x\na,1\n\0\0", 3, "zero byte"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_name_their_line_and_cause(read, written, line, cause):
    with pytest.raises(DataError, match=cause) as caught:
        read(written)
    assert caught.value.line == line


@pytest.mark.parametrize(
    ("written", "notice"),
    [
        (VARIANTS["title"], "names are on line 3"),
        (VARIANTS["totals"], "line 6: 'Total' and all below are skipped"),
        ('k,x\n"a\nb",1\n,\n\nc,2\n', r"line 4: empty rows in the table are skipped \(2 in all"),
        ("k;x\n0,5;1.234\n", "'1.234' in 'x' is read with a thousands separator"),
        ("k;x\n0,5;3,300\n", "'3,300' in 'x' is read with a decimal comma"),
        ("k,x\na,24/01/15\n", "'24/01/15' in 'x' is read day first"),
        ("zip,x\n90210,1\n01234,2\n", "line 3: '01234' in 'zip' is read as a number"),
        (VARIANTS["Windows-1252"], "Windows-1252"),
        ("k,x\na,$5\nb,$7\n", "without their . sign"),
        ("k,x\nA1,1\n7,2\nB2,3\n", "line 2: column 'k' holds some numbers"),
        (
            "k,x\n" + "".join(f"a,{i} {'km' if i else 'mi'}\n" for i in range(20)),
            "line 3: column 'x' mixes units",
        ),
        ("k,x\na,5\nb,6\nc,9\nTotal,7\n", "line 5: the row 'Total' is read as data"),
        ("k,x\nEU,1\nNA,2\nSA,3\n", "NA in 'k' is read as missing"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_was_decided_is_said(read, written, notice):
    with pytest.warns(DataWarning, match=notice):
        read(written)


def test_labels_that_only_look_special_are_kept(read):
    frame = read(",firm,bags\n0,Total,None\n1,Shell,-\n2,Esso,two\n")
    assert frame.to_dict("list") == {
        "column1": [0, 1, 2],
        "firm": ["Total", "Shell", "Esso"],
        "bags": ["None", "-", "two"],
    }
    assert len(read("firm,x\nTotal,1\nShell,2\nTotal,3\n")) == 3


@pytest.mark.parametrize(
    ("written", "names", "rows"),
    [
        ("a,b\n-,-\n1,2\n3,4\n", ["a", "b"], 2),
        ("a,b\n-,0\n1,2\n3,4\n", ["a", "b"], 3),
        ("| a | b |\n|:---|---|\n| 1 | 2 |\n", ["a", "b"], 1),
        ("a;b,tags,c\n1,x;y,3\n2,x;z,4\n", ["a;b", "tags", "c"], 2),
        ("k;kind;price, net\na;b;1,5\nc;d;2,5\n", ["k", "kind", "price, net"], 2),
        ("Survey,by Ann,\n\nq,r,s\nyes,no,a\nno,no,b\nyes,yes,a\n", ["q", "r", "s"], 3),
        ("town,x\nRome,1\nNew York,\n", ["town", "x"], 2),
        ("grade,x\nGood,1\nAverage,2\n", ["grade", "x"], 2),
        ("id,x\n1,1\n2,3\nAverage,2\n", ["id", "x"], 2),
        ("k,x\na,5\nb,-6\nc,4\ntotal,3\n", ["k", "x"], 3),
        ("k,x\na,50\nb,90\nTotal,3\nTotal,143\n", ["k", "x"], 4),
        ("k,x\na,5\nb,6\nTotal,950\n", ["k", "x"], 2),
        ("k,x\n" + "a,5\nb,-5\n" * 900 + "Total,0\n", ["k", "x"], 1800),
        (
            "k,x\na,5\nb,6\n\nNotes\n"
            + "As counted\nBy Ann\nFor now, more or less\nA, b, c\n" * 50
            + "End\n",
            ["k", "x"],
            2,
        ),
        ("k,x,\na,1,\nb,2,check\nc,3,\nd,4,\ne,5,\n", ["k", "x"], 5),
        ("k,x,\na,1,7\nb,2,8\n", ["k", "x", "column3"], 2),
        ("town\nRome\n\nNew York\n", ["town"], 2),
        ("grade,x\n" + "Average,1\n" + "Good,2\n" * 30 + "Average,3\nTotal,64\n", ["grade", "x"], 32),
    ],
    ids=lambda value: str(value)[:20],
)
def test_where_the_table_starts_and_ends(read, written, names, rows):
    frame = read(written)
    assert (list(frame), len(frame)) == (names, rows)


def test_options_for_encoding_separator_and_codes(read):
    frame = read(
        sheet([("город", "код"), ("Пльзень", 10), ("Рига", "02")], delimiter=":").encode("cp1251"),
        encoding="cp1251",
        separator=":",
        nominal="код",
    )
    assert frame["город"].tolist() == ["Пльзень", "Рига"]
    assert frame["код"].cat.categories.tolist() == ["02", "10"]


def case(name):
    return (CASES / "csv" / f"{name}.csv").read_bytes()


@pytest.mark.parametrize(
    ("name", "notice"),
    [
        ("quoted_thousands", "line 2: '9,525' in 'parcels' is read with a thousands separator"),
        ("short_rows", r"line 2: rows leave off their last cells.*\(21 in all"),
        ("long_footnotes", "line 27: '1. Figures"),
        ("units_in_cells", "'distance' are read without their km"),
    ],
)
def test_cases_give_their_clean_table_with_a_notice(read, name, notice):
    clean = read(case(f"{name}.clean"))
    with pytest.warns(DataWarning, match=notice):
        pd.testing.assert_frame_equal(read(case(name)), clean, check_exact=True)


def test_cases_with_no_clean_table(read):
    assert read(case("last_row_named_sum")).iloc[8].tolist() == ["sum", 4]
    with pytest.raises(DataError, match="line 7: '012 345' is not a number"):
        read(case("spaced_code"))
    with pytest.raises(DataError, match="-encoding"):
        read(case("cyrillic_windows"))
    assert read(case("cyrillic_windows"), encoding="cp1251").equals(read(case("cyrillic_windows.clean")))
    with pytest.warns(DataWarning, match="in a column with no name"):
        assert list(read(case("unnamed_last_column"))) == ["depot", "parcels", "distance", "cost"]


@pytest.mark.parametrize(("spelling", "count"), [("{}WD", 30), ("{} months", 10)])
def test_codes_and_a_few_amounts_stay_labels(read, spelling, count):
    cells = [spelling.format(i) for i in range(count)]
    assert read("k,x\n" + "".join(f"{cell},1\n" for cell in cells))["k"].tolist() == cells


@pytest.mark.parametrize("unit", ["km", "m2", "m³", "°C"])
def test_amounts_and_their_total(read, unit):
    rows = "".join(f"a,{i}.5 {unit}\n" for i in range(12))
    assert read(f"k,x\n{rows}Total,72 {unit}\n")["x"].tolist() == [i + 0.5 for i in range(12)]


def test_what_programs_write_for_no_value(read):
    frame = read("x,day\n-nan,0001-01-01T00:00:00\n2,2024-01-15\n")
    assert frame["x"].isna().tolist() == [True, False]
    assert frame["day"].dt.year.tolist() == [1, 2024]


def test_identifiers_that_later_recur(read):
    names = [f"id{i % 700}" for i in range(1000)]
    frame = read("k,x\n" + "".join(f"{name} ,1\n" for name in [*names, "NA"]))
    assert frame["k"].cat.categories.tolist() == names[:700]
    assert frame["k"].tolist() == [*names, np.nan]


def test_a_late_cell_changes_how_the_earlier_ones_are_read(read):
    frame = read("k;x;y\n" + "1;1.250;1,250\n" * 1500 + "a;2,5;2.5\n" * 1501)
    assert frame.iloc[0].tolist() == ["1", 1250, 1250]


SPELLINGS = [
    ["1", "-2.5", "1.250", "1e3", "007", " 4 ", "NA", "-", ""],
    ['"1,5"', '"1,250"', "7", "n.a.", '""'],
    ["2024-01-15", "2024-02-29 10:30", "1969-12-31T23:59:59.9995", "2024-01-15T10:30:00+02:00", "NA"],
    ["a", " a", '"b, ""c"""', '"two\nlines"', "é", "e\u0301", "\xa0", '5" disk', ' "d"', "NA"],
]
columns = st.sampled_from(SPELLINGS).flatmap(
    lambda cells: st.lists(st.sampled_from(cells), min_size=1, max_size=3)
)


@given(st.lists(columns, min_size=2, max_size=4), st.randoms(use_true_random=True))
def test_arrow_reads_what_python_would(read, choices, chance):
    rows = (",".join(map(chance.choice, choices)) for _ in range(20))
    written = ",".join("pqrs"[: len(choices)]) + "\n" + "\n".join(rows)

    def outcome():
        with warnings.catch_warnings(record=True) as notices:
            warnings.simplefilter("always")
            try:
                return read(written).to_csv(), {str(notice.message) for notice in notices}
            except DataError as error:
                return str(error)

    quick = outcome()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(splitting, "_split", lambda *_: None)
        patch.setattr("wekaplugin.data.io.csv.cells._cast", lambda *_: None)
        assert outcome() == quick


labels = st.text(st.sampled_from("xé ,;\t|\"'\n"), max_size=4).map(lambda inner: f"a{inner}z")
finite = st.floats(allow_nan=False, allow_infinity=False)


@given(st.lists(st.tuples(labels, finite), min_size=1, max_size=30), st.sampled_from(",;\t"), st.booleans())
def test_any_table_comes_back_exactly(read, table, separator, has_decimal_commas):
    table = [*table, ("last", 0.5)]
    spelled = [(label, repr(x).replace(".", "," if has_decimal_commas else ".")) for label, x in table]
    frame = read(sheet([("label", "x"), *spelled], delimiter=separator))
    assert list(zip(frame["label"], frame["x"], strict=True)) == table
