"""The calculator's page: a form, the answer, and each term's points. It loads and sends nothing."""

import base64
import hashlib
import html
import json
import math
from importlib.resources import files

import numpy as np

from wekaplugin.data.dataset import DURATION, PERCENT, Attribute
from wekaplugin.data.schema.words import ALONE
from wekaplugin.explain.card import card_of
from wekaplugin.explain.lookup import meaning, points_format
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.formulas import formulate
from wekaplugin.export.origin import Origin
from wekaplugin.export.page.script import Script
from wekaplugin.export.showing import Precision, is_daily, range_text, remark
from wekaplugin.text.cells import printable

_CLASSES_IN_VIEW = 4


def calculator(view: PointsModel, origin: Origin, coverage: float, title: str) -> str:
    script, target, precision = Script(), view.target, Precision.of(view)
    score = script.function(formulate(view, script, coverage))
    model = {
        "grids": script.grids,
        "texts": script.texts,
        "alone": ALONE,
        "target": {"kind": target.kind, "labels": list(map(printable, target.labels))},
        "styles": [each.style for each in view.columns(coverage)],
        "favoured": list(map(printable, view.favoured)),
        "decimals": {"target": precision.target, "points": precision.points},
        "classesInView": _CLASSES_IN_VIEW if target.is_nominal else len(view.link.risks),
        "hasTimes": precision.has_times,
        "longestBar": precision.largest_points or 1,
    }
    data = json.dumps(model, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    scripts = "\n".join([score, _resource("numbers.js"), _resource("calculator.js")])
    code = f'\n"use strict";\nconst model = {data};\n{scripts}'
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
    fields = "\n".join(_field(j, attribute, *view.ranges[j]) for j, attribute in view.used.items())
    terms = "\n".join(map(_bar, view.names))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{_text(title)}: a calculator</title>
<style>
{_resource("calculator.css")}</style></head><body>
<header><h1>{_text(title)}</h1>
<p>Fill in what you know, and leave the rest empty. Nothing that you type leaves this page.</p>
<noscript><p class="warning">This calculator needs a browser with JavaScript.</p></noscript></header>
<main>
<section id="answer" aria-live="polite" aria-atomic="true">
<h2>{_text(_subject(view))}</h2><data id="prediction"></data>
<p id="rule">{_text(remark(view))}</p>
{_certainty(view, coverage)}
<p id="blanks"></p><p id="caution" class="warning"></p></section>
<form novalidate autocomplete="off">
{fields}
<button type="reset">Clear</button></form>
<section id="points"><h2>Points<span></span></h2><table>
{_bar("Base", drawn=False)}
{terms}
{_bar("Total", drawn=False)}
</table></section>
</main>
{_last_table(view)}
<footer>{"".join(f"<p>{_text(line)}</p>" for line in origin.lines)}</footer>
<script>{code}</script></body></html>
"""


def _field(j: int, attribute: Attribute, low: float, high: float) -> str:
    names = f'id="field{j}" aria-describedby="hint{j}"'
    if attribute.kind == "string":
        control, hint = f'<textarea {names} rows="4" spellcheck="false"></textarea>', ""
    elif attribute.is_nominal:
        labels = "".join(f'<option value="{k}">{_text(label)}' for k, label in enumerate(attribute.labels))
        other = f'<option value="{len(attribute.labels)}">(something else)'
        limits, hint = f'data-high="{len(attribute.labels) - 1}"', ""
        control = f'<select {names} {limits}><option value="">{labels}{other}</select>'
    else:
        habits, hint = attribute.habits, range_text(attribute, np.array([low, high]))
        kind = 'type="date"' if is_daily(low, high) else 'type="datetime-local" step="any"'
        hint += ", in UTC" * (attribute.kind == "date" and not is_daily(low, high))
        hint += " seconds" * (habits.unit == DURATION) + ", as a share or with %" * (habits.unit == PERCENT)
        if attribute.kind != "date":  # a phone's decimal keypad may have no minus
            kind = 'type="text"' + ' inputmode="decimal"' * (
                not min([low, *habits.special, *habits.codes]) < 0
            )
        limits = "" if math.isnan(low) else f'data-low="{float(low)!r}" data-high="{float(high)!r}"'
        own = {
            "missing": habits.codes,
            "special": habits.special,
            "percent": 1 if habits.keeps_percent else 100,
        }
        control = f'<input {names} {kind} {limits} data-reading="{_text(json.dumps(own))}">'
    label = f'<label for="field{j}">{_text(attribute.name)}</label>'
    small = f'<small id="hint{j}" data-range="{_text(hint)}"></small>'
    return f'<div>{label}{control}<p class="whole"></p>{small}</div>'


def _subject(view: PointsModel) -> str:
    has_times = view.target.kind == "date" and Precision.of(view).has_times
    return "Total" if view.link.risks else f"Predicted {view.target.name}" + ", in UTC" * has_times


def _certainty(view: PointsModel, coverage: float) -> str:
    """An element for each answer but the first, in their order."""
    if not (names := view.target.labels or list(view.link.risks.values())):
        return f'<p id="interval">{100 * coverage:g}% interval: <data></data> to <data></data></p>' * (
            coverage > 0
        )
    more = f'<button type="button" id="all">All {len(names)}</button>' * (
        len(view.target.labels) > _CLASSES_IN_VIEW
    )
    score = '<p id="score">Score: <data></data></p>' * view.link.is_score
    return f'<div id="classes"><table>{"".join(map(_bar, names))}</table>{more}</div>{score}'


def _last_table(view: PointsModel) -> str:
    is_card = view.has_whole_points and view.supports
    table = card_of(view).meaning if is_card else meaning(view, points_format(view))
    lines = ("".join(f"<td>{_text(cell)}" for cell in row) for row in table.rows)
    head = "<tr>" + "".join(f'<th scope="col">{_text(cell)}' for cell in table.header)
    body = f"<table><thead>{head}<tbody><tr>{'<tr>'.join(lines)}</table>" * bool(table.rows)
    notes = "".join(f"<p>{_text(note)}</p>" for note in table.notes)
    return f'<section id="last"><h2>{_text(table.title)}</h2>{notes}<div>{body}</div></section>'


def _bar(name: str, *, drawn: bool = True) -> str:
    return f'<tr><th scope="row">{_text(name)}<td class="bar">{"<i></i>" * drawn}<td><data></data></tr>'


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _text(text: str) -> str:
    return html.escape(printable(text))
