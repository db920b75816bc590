"""Every kind of report, opened in a real Chromium."""

import io
import re
import shlex
import shutil
import unicodedata
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pypdf
import pytest

from tests.schemes.pooled.generated import lending
from wekaplugin import SNBClassifier, load_model, read_dataset, save_model
from wekaplugin.cli.main import main

sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
CHROMIUM = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
pytestmark = pytest.mark.skipif(CHROMIUM is None, reason="there is no Chromium on the PATH")

SCRIPT = "<script>alert(1)</script>"
PRICE, GRADE = "$price$ </title>", "<img src=x>"
SEARCH = "-I 5 -swarm-size 8 -num-slots 1"
REPORTS = {
    "evaluate numbers": (
        f"evaluate numbers.csv -schemes NBR,CSONBR -x 2 {SEARCH}",
        ["Comparison", "Effects", "Importance", "Predicted against actual", "Artificial rows", "Convergence"],
    ),
    "evaluate runs": (
        "evaluate numbers.csv -schemes PooledNBR -paper -runs 2",
        ["Comparison", "Points", "Predicted against actual"],
    ),
    "evaluate classes": (
        "evaluate classes.csv -schemes NB,SNB -x 2",
        ["Comparison", "Intervals and groups", "Predicted against actual", "ROC curves"],
    ),
    "explain numbers": ("explain numbers.json numbers.csv -rows 1", ["Effects", "Rows", "Artificial rows"]),
    "explain classes": ("explain classes.json -N 3", ["Effects", "Artificial rows", "Convergence"]),
    "survival": (
        "evaluate lives.csv -c time -event event -x 2 -num-slots 1",
        ["Comparison", "Points", "Adding up", "Predicted against actual"],
    ),
    "tariff": ("evaluate claims.csv -exposure years -x 2 -num-slots 1", ["Points", "Adding up"]),
    "monitor": ("monitor card.json loans.csv -by region", ["Figures", "Shares of the rows"]),
    "card": ("explain card.json loans.csv", ["Rows", "Points"]),
    "select": (
        "select classes.csv -split-percentage 70",
        ["Selection", "Intervals and groups", "Importance"],
    ),
    "experiment": (
        f"experiment numbers.csv '{SCRIPT[:8]}.csv' classes.csv -x 2 -schemes CSONBR -n 4,6 {SEARCH}",
        ["RMSE", "Accuracy", "AUC", "Log loss"],
    ),
}

# Text that sticks out of its plot is cut off.
CUT_OFF = """() => [...document.querySelectorAll('svg text')].filter(text => {
    if (!text.closest('svg').checkVisibility()) return false;
    const own = text.getBoundingClientRect(), plot = text.closest('svg').getBoundingClientRect();
    return own.left < plot.left - 3 || own.right > plot.right + 3
        || own.top < plot.top - 3 || own.bottom > plot.bottom + 3;
}).map(text => text.textContent)"""

# The texts that are shown: each with its size in pixels, and whether something around it hides a part.
TEXTS = """() => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), found = [];
    for (let node; (node = walker.nextNode()); ) {
        const owner = node.parentElement, range = document.createRange();
        if (!node.data.trim() || !owner.checkVisibility() || owner.closest('select, textarea')) continue;
        range.selectNode(node);
        const box = range.getBoundingClientRect(), matrix = owner.getScreenCTM?.() ?? {a: 1, b: 0};
        let isCut = box.right > innerWidth + 1 || box.left < -1;
        for (let each = owner; each; each = each.parentElement) {
            if (getComputedStyle(each).overflowX !== 'visible')
                isCut ||= box.right > each.getBoundingClientRect().right + 3;
        }
        const size = parseFloat(getComputedStyle(owner).fontSize) * Math.hypot(matrix.a, matrix.b);
        found.push([node.data, size, isCut, Boolean(owner.closest('td, data, .whole'))]);
    }
    return found;
}"""


def assert_readable(page):
    """On a phone and on paper. Returns the printed text, without its spaces."""
    page.set_viewport_size({"width": 1200, "height": 800})
    values = {
        "".join(text.split()) for text, _, _, is_value in page.evaluate(TEXTS) if is_value and text.isascii()
    }
    page.set_viewport_size({"width": 390, "height": 800})
    assert [(text, size) for text, size, is_cut, _ in page.evaluate(TEXTS) if size < 10 or is_cut] == []
    assert page.evaluate(CUT_OFF) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    margins = dict.fromkeys(["top", "right", "bottom", "left"], "10mm")
    sheets = pypdf.PdfReader(io.BytesIO(page.pdf(format="A4", margin=margins))).pages
    printed = "".join(
        unicodedata.normalize("NFKC", "".join(sheet.extract_text() for sheet in sheets)).split()
    )
    assert {value for value in values if value not in printed} == set()
    page.set_viewport_size({"width": 718, "height": 1000})  # A4, within those margins
    page.emulate_media(media="print")
    assert [text for text, size, is_cut, _ in page.evaluate(TEXTS) if size < 9.5 or is_cut] == []
    page.emulate_media(media="screen")
    return printed


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder, random, count = tmp_path_factory.mktemp("reports"), np.random.default_rng(0), 200
    size, days, city = random.normal(size=count), random.integers(0, 900, count), random.integers(0, 2, count)
    X = pd.DataFrame(
        {
            SCRIPT: np.where(np.arange(count) % 9, size.round(2), np.nan),
            "Дата $x$ " + "of a very long name " * 6: pd.Timestamp("2020") + pd.to_timedelta(days, "D"),
            "都市": np.array(["</svg> & co", "東京"])[city],
        }
    )
    y = pd.Series(4 * size + days / 100 + 6 * city).round(2)
    X.assign(**{PRICE: y}).to_csv(folder / "numbers.csv", index=False)
    X.assign(**{PRICE: -y}).to_csv(folder / f"{SCRIPT[:8]}.csv", index=False)
    X.assign(**{GRADE: pd.qcut(y, 3, labels=["<b>", "$b$", "_c"])}).to_csv(
        folder / "classes.csv", index=False
    )
    for name in ("numbers", "classes"):
        words = ["-schemes", "CSONBR", "-x", "2", *SEARCH.split(), "-d", str(folder / f"{name}.json")]
        assert main(["evaluate", str(folder / f"{name}.csv"), *words]) == 0
    X, targets = lending(600)
    for name, own in {"lives": ["time", "event"], "claims": ["claims"], "loans": ["default"]}.items():
        X.join(targets[own]).to_csv(folder / f"{name}.csv", index=False)
    words = f"evaluate {folder}/loans.csv -schemes PooledNB -steps 3 -x 2 -d {folder}/card.json"
    assert main(words.split()) == 0
    return folder


@pytest.fixture(scope="module")
def browser():
    with sync_api.sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


@pytest.fixture
def opened(browser, folder, monkeypatch, capsys):
    """Runs a command and opens its page. Afterwards, nothing must have happened but the load itself."""
    monkeypatch.chdir(folder)
    page, events, address = browser.new_page(offline=True), [], (folder / "page.html").as_uri()
    for kind in ("console", "pageerror", "requestfailed"):
        page.on(kind, lambda event: events.append(event))
    page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda sent: sent.url.startswith((address, "data:")) or events.append(sent.url))

    def open_report(command):
        capsys.readouterr()
        assert main([*shlex.split(command), "-report", "page.html"]) == 0
        assert "Glyph" not in capsys.readouterr().err
        page.goto(address)
        return page

    yield open_report
    page.close()
    assert not events


@pytest.mark.parametrize("kind", REPORTS)
def test_a_report_stands_alone_and_shows_names_as_text(opened, kind):
    command, sections = REPORTS[kind]
    page = opened(command)
    assert set(sections) <= set(page.locator("h2").all_inner_texts())
    assert not page.locator("script, img, link[rel=stylesheet], iframe").count()
    has_odd_names = kind not in ("survival", "tariff", "monitor", "card")
    assert any("<script>" in text for text in page.locator("svg text").all_text_contents()) == has_odd_names
    if has_odd_names and kind != "experiment":
        assert SCRIPT in page.locator("figcaption b").all_inner_texts()
        assert page.title().endswith((PRICE, GRADE))
    assert shlex.split(page.locator(".command").inner_text())[1:-2] == shlex.split(command)
    assert page.evaluate(CUT_OFF) == []
    identifiers = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(identifiers) == len(set(identifiers))
    assert_readable(page)


def test_ten_thousand_attributes_make_a_short_page(opened):
    X = np.random.default_rng(0).integers(0, 2, (300, 10_000))
    y = X[:, 0]
    X[:, 1:600] |= y[:, None] & (X[:, 601:1200] | X[:, 1201:1800])
    save_model(SNBClassifier(method="nb").fit(X, y), "wide.json")
    page = opened("explain wide.json")
    assert "of 10,000 attributes in use" in page.locator("body").inner_text()
    assert page.locator("figcaption b").first.inner_text() == "x0"
    assert page.evaluate("document.documentElement.scrollHeight") < 3000
    assert Path("page.html").stat().st_size < 500_000


def test_a_page_is_the_same_whatever_the_users_matplotlib_settings(opened):
    opened("explain classes.json -N 1")
    plain = Path("page.html").read_bytes()
    with matplotlib.rc_context({"text.usetex": True, "figure.facecolor": "black", "svg.fonttype": "path"}):
        opened("explain classes.json -N 1")
    assert Path("page.html").read_bytes() == plain


@pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")
def test_a_card_of_eight_attributes_is_printed_on_one_sheet(opened):
    fit = "evaluate concrete.arff -schemes PooledNBR -steps 5 -keep 1-8 -split-percentage 90 -d card.json"
    assert opened(fit).locator("section.sheet h2").inner_text() == "Score card for compressive_strength"
    page = opened("explain card.json -card")
    assert page.locator(".box").count() == 8 + 1
    assert all(word in assert_readable(page) for word in ("Name", "Date", "card.json"))
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(
        "[...document.querySelectorAll('.table > div')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    margins = dict.fromkeys(["top", "right", "bottom", "left"], "12mm")
    assert page.pdf(format="Letter", margin=margins).count(b"/Type /Page\n") == 1


# Each visible table's caption and cells.
TABLES = """() => [...document.querySelectorAll('section:has(.blanks) table, section:has(> h3) table')]
    .filter(table => table.checkVisibility())
    .map(table => [table.caption?.innerText ?? '',
        [...table.rows].map(row => [...row.cells].map(cell => cell.innerText))])"""


def shares(value, headings):
    """How much of each line a person would take."""
    if np.isnan(value):
        return np.array(headings) == "missing"
    knots = [float(each.rstrip("*")) for each in headings if each != "missing"]
    return np.array([np.interp(value, knots, own[: len(knots)]) for own in np.eye(len(headings))])


@pytest.mark.parametrize("width", [390, 1200])
@pytest.mark.parametrize(("name", "scheme"), [("concrete", "PooledNBR"), ("biopsy", "PooledNB")])
def test_rows_can_be_added_up_from_the_page_alone(opened, name, scheme, width):
    page = opened(f"evaluate {name}.arff -schemes {scheme} -split-percentage 90 -d {name}.json")
    page.set_viewport_size({"width": width, "height": 800})
    tables, last = {}, []
    for caption, (header, *rows) in page.evaluate(TABLES):
        part = pd.DataFrame(rows, columns=header).set_index(header[0])
        if header[0] == "Total":
            last.append(part)
        elif not caption.startswith("A made-up row"):
            tables.setdefault(caption.removesuffix(", continued"), []).append(part.astype(float))
    tables, last = {title: pd.concat(parts, axis=1) for title, parts in tables.items()}, pd.concat(last)
    X, model = read_dataset(f"{name}.arff").xy()[0][20:50], load_model(f"{name}.json")
    totals = np.full(len(X), tables.pop("Base").iloc[0, 0])
    for title, table in tables.items():
        for at, (_, row) in enumerate(X.iterrows()):
            formulas = (
                re.sub(r"(\d) (?=[a-z])", r"\1 * ", side).replace("^", "**") for side in title.split(" & ")
            )
            floors = re.findall(
                r"(\w+) as at least ([\d.]+\d|\d)",
                page.locator(f".table:has(caption:text-is('{title}'))").first.inner_text(),
            )
            cells = dict(row) | {key: max(row[key], float(low)) for key, low in floors}
            first, *second = (eval(each, {"ln": np.log}, cells) for each in formulas)
            across = shares(second[0], list(table)) if second else [1]
            totals[at] += shares(first, list(table.index)) @ table.to_numpy() @ across
    answers = last.iloc[:, 0].str.strip("<>%").astype(float)
    found = np.interp(totals, last.index.astype(float), answers)
    expected = model.predict(X) if name == "concrete" else 100 * model.predict_proba(X)[:, 1]
    assert found == pytest.approx(expected, abs=0.1 if name == "concrete" else 0.2)
