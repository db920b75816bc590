"""Every kind of report, opened in a real Chromium."""

import shlex
import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pandas as pd
import pytest

from wekaplugin import SNBClassifier, save_model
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
    const own = text.getBoundingClientRect(), plot = text.closest('svg').getBoundingClientRect();
    return own.left < plot.left - 3 || own.right > plot.right + 3
        || own.top < plot.top - 3 || own.bottom > plot.bottom + 3;
}).map(text => text.textContent)"""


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
    assert any("<script>" in text for text in page.locator("svg text").all_text_contents())
    if kind != "experiment":
        assert SCRIPT in page.locator("figcaption b").all_inner_texts()
        assert page.title().endswith((PRICE, GRADE))
    assert shlex.split(page.locator(".command").inner_text())[1:-2] == shlex.split(command)
    assert page.evaluate(CUT_OFF) == []
    identifiers = page.evaluate("[...document.querySelectorAll('[id]')].map(element => element.id)")
    assert len(identifiers) == len(set(identifiers))
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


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
    assert page.locator("section.sheet table").count() == 8 + 1
    page.set_viewport_size({"width": 700, "height": 1000})
    page.emulate_media(media="print")
    assert page.evaluate(
        "[...document.querySelectorAll('.table > div')].every(e => e.scrollWidth <= e.clientWidth)"
    )
    margins = dict.fromkeys(["top", "right", "bottom", "left"], "12mm")
    assert page.pdf(format="Letter", margin=margins).count(b"/Type /Page\n") == 1
