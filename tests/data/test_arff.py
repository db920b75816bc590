"""Reading and writing ARFF, with WEKA as the oracle and liac-arff as a second opinion."""

import gzip
import json
import math
from decimal import Decimal

import arff
import jpype
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from tests.e2e.weka_tools import from_instances
from tests.places import CASES
from wekaplugin import DataError, read_dataset
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io import text
from wekaplugin.data.io.arff import rows as arff_rows
from wekaplugin.data.io.arff.scanner import Scanner
from wekaplugin.data.io.writing import arff_header, write_arff
from wekaplugin.data.io.writing import arff_rows as arff_lines
from wekaplugin.data.schema.dates import DatePattern

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.errors.DataWarning")

CASE_FILES = sorted(path for path in CASES.iterdir() if path.suffix in (".arff", ".csv"))
HEADER = "@relation r\n@attribute x numeric\n@attribute c {a,b,'c d'}\n@data\n"


@pytest.fixture(scope="module", params=["plain", "scanned", "tiny blocks"])
def read(request, tmp_path_factory):
    """Reads a text or a file, by each of the routes that files of different sizes take."""
    scratch = tmp_path_factory.mktemp("arff") / "data.arff"

    def reader(content, **options):
        if isinstance(content, str):
            scratch.write_bytes(content.encode())
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(arff_rows, "SCANNED_BYTES", math.inf if request.param == "plain" else 0)
            if request.param == "tiny blocks":
                patch.setattr(text, "BLOCK_BYTES", 61)
            return read_dataset(scratch if isinstance(content, str) else content, **options)

    return reader


@pytest.fixture(scope="module")
def weka():
    """WEKA's reading of a text, in UTC."""
    zones = java_class("java.util.TimeZone")
    before = zones.getDefault()
    zones.setDefault(zones.getTimeZone("UTC"))
    yield lambda content: from_instances(
        java_class("weka.core.Instances")(java_class("java.io.StringReader")(content))
    )
    zones.setDefault(before)


def rows(data):
    def value(attribute, cell):
        return None if math.isnan(cell) else attribute.labels[int(cell)] if attribute.labels else cell

    return [list(map(value, data.attributes, row)) for row in data.dense().tolist()]


def content(data):
    header = [(a.name, a.kind, a.labels if a.is_nominal else None) for a in data.attributes]
    return header, rows(data), data.weights.tolist()


@pytest.mark.parametrize("path", CASE_FILES, ids=lambda path: path.stem)
def test_cases(read, path):
    expected = json.loads(path.with_suffix(".expected.json").read_text("utf-8"))
    if "refuse" in expected:
        with pytest.raises(DataError) as caught:
            read(path)
        assert (caught.value.path, caught.value.line) == (str(path), expected["line"])
        return
    header = [(a["name"], a["type"], a["values"] and tuple(a["values"])) for a in expected["attributes"]]
    assert content(read(path)) == (header, expected["rows"], expected["weights"])


texts = st.text(
    st.sampled_from("ab1 ,'\"\\%{}?@\t\n\r\x01\x1a\x7f\x85\xa0\xe9\u2028\u4e2d\U0001f600"), max_size=4
)
numbers = st.one_of(st.floats(allow_infinity=False), st.sampled_from([0.0, 0.0, 1.0, math.nan]))


@st.composite
def datasets(draw):
    count = draw(st.integers(1, 5))
    attributes, columns = [], []
    for name in draw(st.lists(texts, min_size=1, max_size=4, unique=True)):
        kind = draw(st.sampled_from(["numeric", "nominal", "string", "date"]))
        labels, cells = (), numbers
        if kind == "date":
            cells = st.one_of(st.integers(-(10**12), 10**13), st.sampled_from([0, math.nan]))
        elif kind != "numeric":
            labels = tuple(draw(st.lists(texts, min_size=1, max_size=4, unique=True)))
            cells = st.sampled_from([*range(len(labels)), math.nan])
        attributes.append(Attribute(name, kind, labels))
        columns.append(draw(st.lists(cells, min_size=count, max_size=count)))
    values = np.array(columns, dtype=float).T
    weights = np.array(
        draw(st.lists(st.sampled_from([1, 1, 0, 0.1, 25]), min_size=count, max_size=count)), float
    )
    return Dataset(
        tuple(attributes), sparse.csr_array(values) if draw(st.booleans()) else values, weights, draw(texts)
    )


@pytest.mark.slow
@given(datasets())
def test_weka_and_we_read_back_what_we_write(read, weka, data):
    written = arff_header(data.relation, data.attributes) + arff_lines(data)
    again = read(written)
    assert content(weka(written)) == content(again) == content(data)
    assert (again.is_sparse, again.relation) == (data.is_sparse, data.relation)


@pytest.mark.slow
@given(datasets())
def test_we_read_what_weka_writes_as_weka_does(read, weka, data):
    written = str(to_instances(data).toString())
    try:
        expected = content(weka(written))
    except jpype.JException:  # WEKA does not quote every name that needs it
        return
    assert content(read(written)) == expected


PIECES = [
    *"01 ,\t?ab{}%'\"\\.-e",
    "'c d'",
    '"a"',
    "'\\141'",
    "1d",
    "0x1p3",
    "NaN",
    "1_0",
    "{2}",
    "\u0661",
    "\n",
]
ROWS = ["1.5,a", "?,'c d',{2}", "{0 1,1 b}", "{1 'c d'},{3}", "{}"]


@pytest.mark.slow
@settings(max_examples=150)
@given(
    st.sampled_from(ROWS),
    st.integers(0, 14),
    st.integers(0, 2),
    st.lists(st.sampled_from(PIECES), max_size=2),
)
def test_a_damaged_row_is_refused_or_read_as_weka_reads_it(read, weka, row, at, cut, pieces):
    written = f"{HEADER}{row[:at]}{''.join(pieces)}{row[at + cut :]}\n2,b\n"
    try:
        ours = content(read(written))
    except DataError as error:
        assert error.line in (5, 6, 7)
    else:
        assert ours == content(weka(written))


def hard_numbers():
    random = np.random.default_rng(0)
    doubles = np.concatenate(
        [random.integers(0, 0x7FE << 52, 1000).view(float), random.normal(size=1000)]
    ).tolist()
    ties = [(Decimal(x) + Decimal(math.nextafter(x, math.inf))) / 2 for x in doubles]
    return [
        *map(repr, doubles),
        *(f"{tie:.{digits}e}" for tie in ties for digits in (16, 18, 25)),
        *(f"{x:.6f}" for x in doubles[1000:]),
        *(str(2**53 + step) for step in range(-3, 8)),
        *["1e22", "1e23", "4.9e-324", "1e-400", "0e99", "-0", "9" * 20],
        *["+.5", "5.", "1E+2", "007", "1d", "2.5F", "0x1.8p1", "'3'"],
    ]


@pytest.mark.slow
def test_numbers_are_exactly_wekas_doubles(read, weka):
    words = hard_numbers()
    written = "@relation r\n@attribute x real\n@data\n" + "\n".join(words)
    assert read(written).values.tobytes() == weka(written).values.tobytes()


def test_the_scanner_itself_converts_ordinary_cells():
    cells = np.random.default_rng(0).normal(size=2000)
    lines = "".join(f"{x!r}, 'c d' % note\n{{0 {x:.3e}, 1 b}} {{2}}\n" for x in cells.tolist())
    scanned = Scanner([Attribute("x"), Attribute("c", "nominal", ("b", "c d"))]).scan(lines.encode())
    assert len(scanned.weights) == 4000
    assert len(scanned.deferred) < 20


@pytest.mark.slow
@pytest.mark.parametrize(
    "pattern",
    ["yyyyMMddHHmmss", "d MMM yyyy h:mm a", "EEEE, MMMM d, yyyy", "yyyy-DDD kk",
     "yyyy-MM-dd'T'HH:mm:ss.SSSXXX",
     "M/d/yy K:m a Z", "HH 'o''clock'", "EEE MMM dd HH:mm:ss zzz yyyy"],
)  # fmt: skip
def test_date_patterns_are_javas(pattern):
    java = java_class("java.text.SimpleDateFormat")(pattern, java_class("java.util.Locale").US)
    java.setTimeZone(
        java_class("java.util.TimeZone").getTimeZone("GMT-03:30" if pattern[-1] in "XZ" else "UTC")
    )
    for instant in np.random.default_rng(0).integers(0, 2 * 10**12, 50).tolist():
        written = java.format(java_class("java.util.Date")(instant))
        assert DatePattern(pattern).parse(written) == java.parse(written).getTime()


@pytest.mark.parametrize(
    ("written", "line", "cause"),
    [
        (HEADER + "1,a\n2", 6, "has 1 values, but 2"),
        (HEADER + "1,a\n\n% note\n1,z", 8, "'z' is not a declared label of 'c'"),
        (HEADER + "1_0,a", 5, "'1_0' is not a number"),
        (HEADER + "1e999,a", 5, "infinity"),
        (HEADER + "1,'a", 5, "quote is not closed"),
        (HEADER + "{1 a,0 1}", 5, "must rise"),
        (HEADER + "{2 1}", 5, "from 0 to 1"),
        (HEADER + "{0 1", 5, "no closing brace"),
        (HEADER + "1,a,{-2}", 5, "only a weight"),
        ("@relation r\n@attribute d date\n@data\n2023-02-29T00:00:00", 4, "is not a date"),
        ("@relation r\n@attribute d date HHZ\n@data\n10+0100\n10+2500", 5, "is not a date"),
        ("@relation r\n@attribute c {}\n@data\n{0 ?}\n{}", 5, "omits 'c'"),
        ("@relation r\n@attribute d date YYYY-ww\n@data\n", 2, "not supported"),
        ("@relation r\n@attribute my name real\n@data\n", 2, "quote a name with spaces"),
        ("@relation r\n@attribute c {a,a}\n@data\n", 2, "twice"),
        ("x,y\n1,2\n", 1, "starts with @relation"),
        ("@relation r\n@attribute x real\n", None, "ends before @data"),
        ("", None, "empty"),
    ],
)
def test_faults_name_their_line_and_cause(read, written, line, cause):
    with pytest.raises(DataError, match=cause) as caught:
        read(written)
    assert caught.value.line == line


def test_a_file_with_any_sparse_row_is_sparse(read):
    data = read(HEADER + "1,b\n" * 30 + "{0 0,1 b}\n" + "0,a\n" * 30)
    assert rows(data) == [[1, "b"]] * 30 + [[0, "b"]] + [[0, "a"]] * 30
    assert (data.values.nnz, data.values.indices.dtype) == (61, np.int32)


def test_types_can_be_changed_in_a_sparse_file(read):
    header = "@relation r\n@attribute x real\n@attribute c {7,0,many}\n@data\n"
    data = read(header + "{0 10}\n" * 20 + "{0 -2.5,1 0}\n{1 many}\n{0 ?}", nominal="x", numeric=[-1])
    assert data.is_sparse
    assert data.attributes == (Attribute("x", "nominal", ("-2.5", "0", "10")), Attribute("c"))
    assert rows(data)[19:] == [["10", 7], ["-2.5", 0], ["0", None], [None, 7]]


def test_gzip_is_written_and_read_and_liac_arff_agrees(tmp_path):
    data = read_dataset("auto93.arff")
    write_arff(data, tmp_path / "cars.arff.gz")
    assert content(read_dataset(tmp_path / "cars.arff.gz")) == content(data)
    assert arff.loads(gzip.decompress((tmp_path / "cars.arff.gz").read_bytes()).decode())["data"] == rows(
        data
    )
