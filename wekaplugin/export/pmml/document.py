"""The PMML document. Its output fields are the columns that ``predict`` adds."""

from collections.abc import Iterator
from typing import Any
from xml.etree.ElementTree import Element, indent, tostring

from wekaplugin import __version__
from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import OptionError
from wekaplugin.explain.adverse import Adverse
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.columns import named_apart
from wekaplugin.export.formulas import trees
from wekaplugin.export.language import Side
from wekaplugin.export.origin import Origin
from wekaplugin.export.pmml.language import NUMBER, TEXT, Fields, apply, element, spellings
from wekaplugin.model.axes import Labels, Steps
from wekaplugin.text.cells import printable


def pmml(view: PointsModel, origin: Origin, coverage: float, adverse: Adverse | None) -> str:
    if view.target.kind == "date":
        raise OptionError(f"PMML cannot predict a date, as {view.target.name!r} is")
    tree, target = trees(view, coverage, adverse, finds_words=False), view.target
    columns = [
        *(each.column for each in view.columns(coverage)),
        *map(Attribute, adverse.names if adverse else ()),
    ]
    given = [each.name for each in (*view.attributes, target)]
    names = [each.name for each in named_apart(columns, given)]
    fields = Fields(list(view.used.values()), target.labels, [*given, *names])
    fields.expect([*tree.answers, *(each for own in tree.reasons for each in own)])
    is_card = bool(view.has_whole_points and view.link.shown == 1 and view.tables)
    if is_card:  # whatever follows from its total is worked out among its outputs
        fields.known[tree.totals[0]] = total = fields.new_name("total")
    derived = len(fields.defined)
    results = [(fields.spell(each), TEXT if each.op == "best" else NUMBER) for each in tree.answers]
    for place, loss in tree.reasons:
        assert adverse
        results += [(fields.pick(fields.name(place), texts), TEXT) for texts in adverse.texts.values()]
        is_reason = apply("lessThan", fields.spell(place), len(adverse.bests))
        results.append((apply("if", is_reason, fields.spell(loss)), NUMBER))
    outputs = [_output(name, *each) for name, each in zip(names, results, strict=True)]
    schema = [element("MiningField", name=each.name) for each in view.used.values()]
    if is_card:
        steps = [_output(*each, isFinalResult="false") for each in fields.defined[derived:]]
        outputs[:0] = [element("OutputField", name=total, feature="predictedValue", **NUMBER), *steps]
        model = _scorecard(
            view, fields, adverse, element("MiningSchema", *schema), element("Output", *outputs)
        )
    else:
        classes = len(target.labels)
        leading = list(map(fields.name, tree.answers[1 : 1 + classes] or tree.answers[:1]))
        schema.append(element("MiningField", name=target.name, usageType="target"))
        model = _regression(target, leading, element("MiningSchema", *schema), element("Output", *outputs))
        derived = len(fields.defined)
    transformations = (
        element("DerivedField", x, name=name, **kind) for name, x, kind in fields.defined[:derived]
    )
    header = element(
        "Header",
        element("Application", name="wekaplugin", version=__version__),
        *(element("Annotation", text=printable(line)) for line in origin.lines),
    )
    data = [*map(_data_field, view.used.values()), *[_data_field(target, is_target=True)] * (not is_card)]
    parts = (
        header,
        element("DataDictionary", *data),
        element("TransformationDictionary", *transformations),
        model,
    )
    indent(document := element("PMML", *parts, xmlns="http://www.dmg.org/PMML-4_4", version="4.4"), " ")
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(document, "unicode")}\n'


def _output(name: str, formula: Element, kind: dict[str, str], **more: str) -> Element:
    return element("OutputField", formula, name=name, feature="transformedValue", **kind, **more)


def _data_field(attribute: Attribute, *, is_target: bool = False) -> Element:
    """An attribute lists no valid labels, so that a new one is no error."""
    kind = (
        TEXT
        if attribute.is_nominal
        else NUMBER | {"dataType": "dateTime"}
        if attribute.kind == "date"
        else NUMBER
    )
    missing = (element("Value", value=word, property="missing") for word in attribute.habits.missing if word)
    values = (element("Value", value=label) for label in attribute.labels) if is_target else missing
    return element("DataField", *values, name=attribute.name, **kind)


def _regression(target: Attribute, leading: list[str], *parts: Element) -> Element:
    """It only passes on the prediction, or each class's probability."""
    tables = (
        element(
            "RegressionTable",
            element("NumericPredictor", name=name, coefficient=1),
            intercept=0,
            targetCategory=k,
        )
        for name, k in zip(leading, target.labels or [None], strict=True)
    )
    function = "classification" if target.is_nominal else "regression"
    return element("RegressionModel", *parts, *tables, functionName=function, normalizationMethod="none")


def _scorecard(view: PointsModel, fields: Fields, adverse: Adverse | None, *parts: Element) -> Element:
    inputs, found = dict(zip(view.used, fields.inputs, strict=True)), []
    for at, table in enumerate(view.tables):
        sides = map(Side, table.axes, view.sides(at), (inputs[j] for j in table.columns))
        cells: list[tuple[tuple[int, ...], list[Element]]] = [((), [])]
        for side in sides:
            cells = [
                ((*place, line), [*tests, test]) for place, tests in cells for line, test in _tests(side)
            ]
        lines = (
            element(
                "Attribute",
                element("CompoundPredicate", *tests, booleanOperator="and") if tests[1:] else tests[0],
                partialScore=int(table.points[place][0]),
            )
            for place, tests in cells
        )
        code = adverse and list(adverse.texts.values())[-1][at]
        own: Any = {"reasonCode": code, "baselineScore": adverse and int(adverse.bests[at])}
        found.append(element("Characteristic", *lines, name=view.names[at], **own))
    return element(
        "Scorecard",
        *parts,
        element("Characteristics", *found),
        functionName="regression",
        initialScore=int(view.link.base[0]),
        useReasonCodes=str(bool(adverse)).lower(),
        reasonCodeAlgorithm="pointsBelow" if view.link.is_score else "pointsAbove",
    )


def _tests(side: Side) -> Iterator[tuple[int, Element]]:
    """The first that holds gives the line."""
    axis = side.axis

    def test(operator: str, value: float | str | None = None) -> Element:
        return element("SimplePredicate", field=side.value, operator=operator, value=value)

    yield axis.lines - 1, test("isMissing")
    if isinstance(axis, Labels):
        yield from ((line, test("equal", label)) for label, line in spellings(side).items())
    else:
        assert isinstance(axis, Steps)
        yield from ((line, test("equal", code)) for line, code in enumerate(axis.special, axis.known))
        yield from ((line, test("lessOrEqual", cut)) for line, cut in enumerate(axis.cuts.tolist()))
    yield axis.known - isinstance(axis, Steps), test("isNotMissing")
