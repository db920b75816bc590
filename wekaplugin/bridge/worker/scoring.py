"""A fitted model in the form that java/src/wekaplugin/scoring/ reads. A WEKA model file keeps this form."""

from collections.abc import Sequence
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.schema.alignment import positions
from wekaplugin.model.expression import Expression, Grid, LookUp, Values, in_order, number, some_totals
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.parts import to_state
from wekaplugin.model.rules import Likeliest
from wekaplugin.model.sums import Offset, Subtotal


def java_tables(estimator: Any, header: Sequence[Attribute], target: int) -> list[Any]:
    """WEKA's rows have the class among the attributes, and it may declare labels that never occurred."""
    declared = {label: k for k, label in enumerate(header[target].labels)}
    model, places = estimator.model_, positions([a.name for a in header], estimator.attributes_, None)
    state = _with_formulas(model) | {"widening": to_state(model.widening_tables)}
    for term in (*state["terms"], *state["widening"]):
        for part, j in zip(term.get("axes", [term]), term["columns"], strict=False):
            if "codes" in part:  # the model's header lacks the personal labels, and may be another file's
                codes = pd.Index(header[places[j]].labels).get_indexer(estimator.attributes_[j].labels)
                codes = np.where(codes < 0, -2 - np.arange(len(codes)), codes)[part["codes"].astype(np.intp)]
                order = np.argsort(codes) if "groups" in part else slice(None)
                part |= {"codes": codes[order]} | (
                    {"groups": part["groups"][order]} if "groups" in part else {}
                )
    tables = {
        "model": state,
        "places": np.array(places),
        "classes": np.array([declared[label] for label in estimator.target_.labels]),
        "prediction": getattr(estimator, "prediction", ""),
        "rule": to_state(getattr(estimator, "rule_", Likeliest())),
    }
    return _for_wire(tables)


def _with_formulas(model: Model) -> dict[str, Any]:
    """A link's answers: the probabilities, or the prediction and its quantile at each level.

    Naive Bayes' terms hold logs, not points, and Java has a posterior for those.
    """
    state = to_state(model)
    for at, term in enumerate(model.terms):
        if isinstance(term, Offset | Subtotal):
            state["terms"][at] = {
                "kind": "formula",
                "columns": list(term.columns),
                **_steps(_points_of(term)),
            }
    for key in ("prior", "calibration"):
        if isinstance(link := getattr(model, key, None), Link) and "base" in state[key]:
            levels = state[key].get("levels")
            totals = some_totals(len(link.base) + bool(model.widening_tables))
            is_whole = state[key].get("is_whole") or None  # Java rounds once it has blended two levels
            answers = (replace(link, is_whole=False) if is_whole else link).answers(  # type: ignore[call-arg]
                totals, () if levels is None else np.r_[0, levels, 1]
            )
            state[key] = {"base": link.base, "levels": levels, "whole": is_whole, **_steps(answers)}
    return dict(state)


def _points_of(term: Offset | Subtotal) -> list[Expression]:
    """As formulas, whose totals stand for its cells."""
    cells = some_totals(len(term.columns))
    if isinstance(term, Offset):
        return [term.of(*cells)]
    names = [""] * term.points.shape[-1]
    return Grid("", names, term.points, term.axes).read(term.along(cells), names)


def _steps(answers: Sequence[Values]) -> dict[str, Any]:
    results = [each if isinstance(each, Expression) else number(each) for each in answers]
    places = {node: at for at, node in enumerate(in_order(results))}

    def step(node: Expression) -> dict[str, Any]:
        found = {"kind": node.op, "arguments": np.array([places[each] for each in node.arguments])}
        if not isinstance(node, LookUp):
            return found | {"value": node.value}
        return found | {"axes": to_state(node.grid.axes), "points": node.grid.numbers[..., int(node.value)]}

    return {"steps": list(map(step, places)), "answers": np.array([places[each] for each in results])}


def _for_wire(value: Any) -> Any:
    """The wire has only text, arrays and lists, so a mapping becomes a list of names with their values."""
    if isinstance(value, dict):
        given = ((name, item) for name, item in value.items() if item is not None)
        return [[name, _for_wire(item)] for name, item in given if name != "special" or item]
    if isinstance(value, list) and not (value and isinstance(value[0], Real)):
        return [_for_wire(item) for item in value]
    return value if isinstance(value, str) else np.ravel(value).astype(np.float64)
