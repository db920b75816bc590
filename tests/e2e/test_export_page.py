"""The exported calculator, in a real Chromium."""

import os
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from tests.e2e.test_browser import CHROMIUM, assert_readable, browser, pytestmark  # noqa: F401
from tests.export import generated, reference
from wekaplugin import export_model
from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.texts import number_texts

# Enters each row, and reads the exact values behind the texts.
ENTER = """rows => rows.map(row => {
    const fields = [...document.querySelectorAll("input, select")];
    fields.forEach((field, at) => field.value = row[at]);
    document.querySelector("form").dispatchEvent(new Event("input"));
    const read = place => [...document.querySelectorAll(`${place} data`)].map(each => Number(each.value));
    return [read("#answer"), read("#points")];
})"""


@pytest.fixture
def opened(browser, tmp_path):  # noqa: F811
    """Afterwards, nothing must have happened but the load itself."""
    page, events, path = browser.new_page(offline=True, locale="en-GB"), [], tmp_path / "model.html"
    for kind in ("console", "pageerror", "requestfailed", "dialog"):
        page.on(kind, lambda event: events.append(event))
    page.on("request", lambda sent: sent.url.startswith((path.as_uri(), "data:")) or events.append(sent.url))

    def open_page(name, **options):
        export_model(reference.case(name).model, path, **options)
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert not events


def entered(attribute, cells):
    if attribute.kind == "date":
        return [text.replace("NaT", "") for text in np.datetime_as_string(cells.astype("datetime64[ms]"))]
    return number_texts(cells)  # a label's option has its position


@pytest.mark.parametrize("name", reference.NAMES)
def test_a_page_gives_what_predict_gives(opened, name):
    case, page = reference.case(name), opened(name)
    data = case.rows.select([1 + j for j in case.model.model_.used])
    rows = np.flatnonzero(
        ~np.isnan(data.values).all(axis=1) | (not data.attributes)
    )  # an empty form has no answer
    case, data = replace(case, added=case.added.iloc[rows]), data.take(rows)
    columns = list(map(entered, data.attributes, data.values.T))
    found = page.evaluate(ENTER, [[column[row] for column in columns] for row in range(len(data))])
    answers, points = (np.array(each, float) for each in zip(*found, strict=True))
    shown, labels = dict(zip(case.answers, answers.T, strict=True)), case.model.target_.labels
    if labels:
        shown["prediction"] = [labels[int(k)] for k in answers[:, 0]]
    case.check(shown)
    expected = (
        case.added.to_numpy()[:, len(shown) :].astype(float).reshape(len(data), points.shape[1] - 1, -1)
    )
    expected = expected[np.arange(len(data)), :, answers[:, 0].astype(int) if expected.shape[2] > 1 else 0]
    np.testing.assert_allclose(points, np.c_[expected, expected.sum(axis=1)], 0, 1e-6)
    page.set_viewport_size({"width": 360, "height": 740})
    assert page.evaluate("document.documentElement.scrollWidth") <= 360


def test_names_and_labels_stay_text(opened):
    page = opened("several classes")
    assert page.locator("h1").inner_text() == "<b>class"
    assert page.locator("#classes th").all_inner_texts() == ["</script>", "A", "a", "select"]
    assert page.locator("label").all_text_contents() == [a.name.replace("\n", " ") for a in generated.HEADER]
    options = page.get_by_label('a"b; --').locator("option").all_text_contents()
    assert options[1:-1] == [label.replace("\n", " ") for label in generated.AWKWARD]
    assert page.locator("script").count() == 1


def test_the_keyboard_is_enough_and_doubtful_values_are_pointed_out(opened):
    page = opened("uneven noise", coverage=0.8)
    answer, caution, keys = page.locator("#prediction"), page.locator("#caution"), page.keyboard
    blank = answer.inner_text()
    assert page.locator("#interval").inner_text().startswith("80% interval: ")
    keys.press("Tab")
    keys.type("0.001")
    assert answer.inner_text() != blank
    assert caution.inner_text() == ""
    keys.type("e3\n")
    assert page.locator("#hint0").inner_text() == "Outside the training range, -0.003 to 0.007"
    keys.press("Backspace")
    assert (answer.inner_text(), caution.inner_text()) == ("\N{EN DASH}", "Cannot be read: select")
    for key in ("3", "Tab", "End"):
        keys.press(key)
    assert caution.inner_text() == 'Unlike the training data: select, a"b; --'
    page.get_by_role("button").press("Enter")
    page.locator("#caution:empty").wait_for(state="attached")
    assert answer.inner_text() == blank


def test_the_answer_stays_in_sight_on_a_phone_and_is_printed(opened):
    page = opened("200 terms")
    page.set_viewport_size({"width": 360, "height": 740})
    page.locator("#field150").focus()
    answer, field = (page.locator(each).bounding_box() for each in ("#answer", "#field150"))
    assert 0 <= answer["y"] < answer["y"] + answer["height"] < field["y"] < 740
    page.emulate_media(media="print")
    assert [page.locator(each).is_visible() for each in ("#prediction", "footer", "form button")] == [
        True,
        True,
        False,
    ]


def test_a_threshold_is_stated(opened):
    assert "It predicts no from 30% up." in opened("threshold").locator("#answer").inner_text()


@pytest.mark.parametrize(("name", "at"), [("threshold", 1), ("PooledNB for the first class", 0)])
def test_points_are_headed_by_the_class_that_they_speak_for(opened, name, at):
    label = reference.case(name).model.classes_[at]
    assert opened(name).locator("#points h2").inner_text() == f"Points for {label}"


def typed(page, text):
    """The total, or else the message."""
    page.get_by_label("bureau").fill(text)
    return page.locator("#points data").last.get_attribute("value") or page.locator("#hint0").inner_text()


@pytest.mark.parametrize("language", ["de", "en-US"])
def test_no_number_is_misread(browser, tmp_path, language):  # noqa: F811
    export_model(reference.case("a tariff").model, tmp_path / "page.html")
    own = {
        "executable_path": CHROMIUM,
        "args": [f"--lang={language}"],
        "env": os.environ | {"LANGUAGE": language},
    }
    with closing(browser.browser_type.launch(**own)) as local:
        page = local.new_page(no_viewport=True)
        page.goto((tmp_path / "page.html").as_uri())
        is_german = page.evaluate("(0.5).toLocaleString()") == "0,5"
        assert is_german == (language == "de")
        assert typed(page, "640,5") == typed(page, "640.5") == typed(page, "640.5000") != typed(page, "6405")
        assert typed(page, "2,500") == "This could be either: write 2.5000, or 2500"
        assert typed(page, "2.500") == (typed(page, "2,500") if is_german else typed(page, "2.5"))
        assert typed(page, "1.234,5") == "Leave out the marks between thousands"
        assert typed(page, "3 mg") == "This is not a number"
        before = typed(page, "640")
        page.get_by_label("bureau").hover()
        page.mouse.wheel(0, 120)
        assert page.locator("#points data").last.get_attribute("value") == before
        assert "," not in page.locator("#prediction").inner_text()


def test_an_empty_form_has_no_answer_and_blanks_are_counted(opened):
    page = opened("a scaled card", title="Loan <b>")
    assert page.locator("h1").inner_text() == "Loan <b>"
    assert set(page.locator("data").all_inner_texts()) == {"\N{EN DASH}"}
    page.get_by_label("bureau").fill("-999")
    assert (
        page.locator("#blanks").inner_text()
        == f"{page.locator('label').count() - 1} of {page.locator('label').count()} left blank."
    )
    assert page.locator("#caution").inner_text() == ""
    assert "From the total to the probability of yes" in page.locator("#last").inner_text()


def test_the_chosen_class_stays_in_view_and_the_case_is_printed_whole(browser, tmp_path):  # noqa: F811
    long = "a label that is far too long for any field on a phone, ending in 213.5"
    header = (Attribute("when", "date"), Attribute("why", "nominal", ("short", long)))
    export_model(generated.classifier(header, [f"class {k}" for k in range(12)], 1), tmp_path / "page.html")
    with closing(browser.new_page(viewport={"width": 390, "height": 700})) as page:
        page.goto((tmp_path / "page.html").as_uri())
        page.get_by_label("when").fill("2023-05-06T22:30")
        page.get_by_label("why").select_option("1")
        assert page.locator("#classes tr:visible").count() == 4 and page.locator(".chosen").is_visible()
        assert "UTC" in page.locator("#hint0").inner_text()
        assert long in page.locator(".whole:visible").all_inner_texts()
        assert "2023-05-0622:30" in assert_readable(page)
