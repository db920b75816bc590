"""The calculator's page: a form, the answer, and each term's points. It loads and sends nothing."""

import base64
import hashlib
import html
import json
import math
from importlib.resources import files

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.words import ALONE
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.formulas import formulate
from wekaplugin.export.origin import Origin
from wekaplugin.export.page.script import Script
from wekaplugin.export.showing import Precision, is_daily, range_text, remark
from wekaplugin.text.cells import printable


def calculator(view: PointsModel, origin: Origin, coverage: float) -> str:
    script, target, precision = Script(), view.target, Precision.of(view)
    score = script.function(formulate(view, script, coverage))
    model = {
        "grids": script.grids,
        "texts": script.texts,
        "alone": ALONE,
        "target": {"kind": target.kind, "labels": list(map(printable, target.labels))},
        "favoured": list(map(printable, view.favoured)),
        "decimals": {"target": precision.target, "points": precision.points},
        "hasTimes": precision.has_times,
        "longestBar": precision.largest_points or 1,
    }
    data = json.dumps(model, separators=(",", ":"), allow_nan=False).replace("<", "\\u003c")
    code = f'\n"use strict";\nconst model = {data};\n{score}\n{_resource("calculator.js")}'
    digest = base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()
    policy = f"default-src 'none'; style-src 'unsafe-inline'; img-src data:; script-src 'sha256-{digest}'"
    fields = "\n".join(_field(j, attribute, *view.ranges[j]) for j, attribute in view.used.items())
    terms = "\n".join(map(_bar, view.names))
    return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}; form-action 'none'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{_text(target.name)}: a calculator</title>
<style>
{_resource("calculator.css")}</style></head><body>
<header><h1>{_text(target.name)}</h1>
<p>Fill in what you know, and leave the rest empty. Nothing that you type leaves this page.</p>
<noscript><p class="warning">This calculator needs a browser with JavaScript.</p></noscript></header>
<main>
<section id="answer" aria-live="polite" aria-atomic="true"><h2>Prediction</h2><data id="prediction"></data>
{_certainty(target, coverage)}
<p id="caution" class="warning"></p></section>
<form novalidate autocomplete="off">
{fields}
<button type="reset">Clear</button></form>
<section id="points"><h2>Points<span></span></h2><table>
{_bar("Base", drawn=False)}
{terms}
{_bar("Total", drawn=False)}
</table><small>{_text(remark(view))}</small></section>
</main>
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
        kind = "number" if attribute.kind != "date" else "date" if is_daily(low, high) else "datetime-local"
        limits = "" if math.isnan(low) else f'data-low="{float(low)!r}" data-high="{float(high)!r}"'
        control = f'<input {names} type="{kind}" step="any" {limits} data-missing="{attribute.habits.codes}">'
        hint = range_text(attribute, np.array([low, high]))
    label = f'<label for="field{j}">{_text(attribute.name)}</label>'
    return f'<div>{label}{control}<small id="hint{j}" data-range="{_text(hint)}"></small></div>'


def _certainty(target: Attribute, coverage: float) -> str:
    if target.is_nominal:
        return f'<div id="classes"><table>{"".join(map(_bar, target.labels))}</table></div>'
    return f'<p id="interval">{100 * coverage:g}% interval: <data></data> to <data></data></p>' * (
        coverage > 0
    )


def _bar(name: str, *, drawn: bool = True) -> str:
    return f'<tr><th scope="row">{_text(name)}<td class="bar">{"<i></i>" * drawn}<td><data></data></tr>'


def _resource(name: str) -> str:
    return files(__package__).joinpath(name).read_text("utf-8")


def _text(text: str) -> str:
    return html.escape(printable(text))
