"""One row's explanation, cut down to what a person reads, for text and for plots."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.schema.frames import label_text
from wekaplugin.data.schema.texts import cell_texts
from wekaplugin.explain.evidence import LocalExplanation
from wekaplugin.explain.lookup import Show, points_format
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.explain.words import ANY_TEXT, BLANK
from wekaplugin.model.tables import Table
from wekaplugin.text.cells import format_cells, percent_text, telling_texts
from wekaplugin.text.tables import TextTable

_MOST_CLASSES = 5


@dataclass(frozen=True, eq=False)
class RowExplanation:
    """`table` adds up. Its `lines` have a name, a value and an amount, and the `weaker` ones sum to `rest`.

    Amounts are "points" for the class `outcome`, if any; "contributions"; or "evidence", beside a shift.
    `words` has attribute, word and points.
    """

    title: str
    prediction: str
    outcome: str
    amounts: str
    lines: pd.DataFrame
    weaker: int
    rest: float
    table: TextTable = TextTable("", [], [])  # noqa: RUF009
    words: pd.DataFrame | None = None


def explain_row(
    model: Any, local: LocalExplanation, at: int, inputs: Dataset, title: str, most: int
) -> RowExplanation:
    """Line `at` of `local`, and of `inputs`, which has the model's header."""
    parts, row, target = local.rows.iloc[at], inputs.take(np.array([at])), model.target_
    words = None if local.words is None else _words(local.words[local.words["row"] == at], most)
    if model.is_explained_in_points:
        return replace(added_up(model.points_model(), row, title, most), words=words)
    if target.is_nominal:
        outcome = label_text(parts["outcome"])
        prediction = f"{outcome} ({percent_text(parts['probability'])})"
    else:
        prediction, outcome = (_target_text(model, parts[key]) for key in ("prediction", "outcome"))
    if local.contributions is not None:
        lines = _lines(local.contributions.iloc[at], _term_values(model.points_model(), row), most)
        found = RowExplanation(title, prediction, outcome, "contributions", *lines, words=words)
        show = difference_format(target, found.lines["amount"].abs().max())
        ends = parts[["baseline", "prediction"]].to_numpy(float)
        start, end = format_cells(target, ends) if target.kind == "date" else map(show, ends)
        return _with_table(
            found, ["Term", "Value", "Contribution"], show, {"Baseline": start}, {"Prediction": end}
        )
    assert local.evidence is not None
    values = [value_text(row.attributes[j], row.column(j)[0]) for j in model.model_.used]
    lines = _lines(local.evidence.iloc[at], values, most, shift=local.shifts.iloc[at].to_numpy())
    found, nats = (
        RowExplanation(title, prediction, outcome, "evidence", *lines, words=words),
        "{:+z.3f}".format,
    )
    shift = (
        "{:z.1%}".format if target.is_nominal else difference_format(target, found.lines["shift"].abs().max())
    )
    last = f"Log {'probability of' if target.is_nominal else 'density at'} {outcome}"
    sums = {"Prior": "log_prior", "Normaliser": "normaliser", last: "log_posterior"}
    header = ["Attribute", "Value", "Shift", "Evidence"]
    return _with_table(found, header, nats, {}, {name: nats(parts[key]) for name, key in sums.items()}, shift)


def rows_note(row: RowExplanation, target: Attribute) -> str:
    """How to read such tables."""
    days = ", in days" if target.kind == "date" else ""
    moved = "probability" if target.is_nominal else "prediction"
    return {
        "points": "With the base, the points add up to the total.",
        "contributions": f"Contributions are in the target's units{days}. "
        "With the baseline they add up to the prediction.",
        "evidence": f"Evidence is in nats, and adds up. "
        f"A shift is how far one attribute moves the {moved}{days}, "
        "given the others; shifts do not add up.",
    }[row.amounts]


def added_up(view: PointsModel, row: Dataset, title: str, most: int) -> RowExplanation:
    """In points. Where each class has a total, they are those of the predicted one."""
    points, (first, *others), show = view.read(row)[0], view.answer_rows(row, 0)[0], points_format(view, 1)
    link, total = view.link, int(first) if view.link.shown > 1 else 0
    base = link.base[: link.shown]
    if link.shown > 1 and view.has_whole_points:  # as on its card
        base = link.outcomes.log_base / link.outcomes.logs(np.eye(link.shown))[0, 0]
    totals = base + points.sum(axis=0)
    after = {"Total": show(totals[total])}
    rivals = [k for k in np.argsort(-totals, kind="stable")[:_MOST_CLASSES] if k != total]
    after |= {f"Total for {view.favoured[k]}": show(totals[k]) for k in rivals}
    if labels := view.target.labels:
        prediction = f"{labels[int(first)]} ({percent_text(others[int(first)])})"
        shown = labels.index(view.adverse) if len(labels) == 2 else int(first)
        after[f"Probability of {labels[shown]}"] = percent_text(others[shown])
    elif link.risks:
        after |= dict(zip(link.risks.values(), map(percent_text, others), strict=True))
        prediction = f"a risk of {percent_text(others[-1])} by {list(link.risks.values())[-1].split()[-1]}"
    else:
        prediction = after["Prediction"] = telling_texts(
            view.target, np.r_[first, link.table()["prediction"]]
        )[0]
    lines = _lines(pd.Series(points[:, total], view.names, float), _term_values(view, row), most)
    outcome = view.favoured[total] if labels else ""
    found = RowExplanation(title, prediction, outcome, "points", *lines)
    header = ["Term", "Value", f"Points for {outcome}" if labels else "Points"]
    return _with_table(found, header, show, {"Base": show(base[total])}, after)


def _term_values(view: PointsModel, row: Dataset) -> list[str]:
    cells, found = row.dense(), []
    for term in view.model.terms:
        sides, values = [row.attributes[j] for j in term.columns], [cells[:, j] for j in term.columns]
        if isinstance(term, Table):
            sides, values = term.sides(row.attributes), list(term.along(values))
        found.append(" & ".join(value_text(side, x[0]) for side, x in zip(sides, values, strict=True)))
    return found


def _lines(
    amounts: pd.Series, values: list[str], most: int, **more: np.ndarray
) -> tuple[pd.DataFrame, int, float]:
    """The strongest, and the number and sum of the others."""
    lines = pd.DataFrame({"name": amounts.index, "value": values, "amount": amounts.to_numpy(), **more})
    lines = lines.iloc[np.argsort(-amounts.abs().to_numpy(), kind="stable")]
    return lines[:most], len(lines[most:]), lines["amount"][most:].sum()


def _with_table(
    row: RowExplanation,
    header: list[str],
    show: Show,
    before: dict[str, str],
    after: dict[str, str],
    shift: Show | None = None,
) -> RowExplanation:
    lines = [
        [x.name, shortened(x.value, 60), *([signed(shift(x.shift))] if shift else []), signed(show(x.amount))]
        for x in row.lines.itertuples()
    ]
    weaker = {f"{row.weaker:,} weaker": signed(show(row.rest))} if row.weaker else {}
    above, below = (
        [[name, *[""] * (len(header) - 2), text] for name, text in each.items()]
        for each in (before, weaker | after)
    )
    title = f"{row.title}: predicted {row.prediction}"
    return replace(row, table=TextTable(title, header, [*above, *lines, *below], left=(0, 1)))


def _words(found: pd.DataFrame, most: int) -> pd.DataFrame:
    """Each text's strongest words, from those that give most to those that take most, and then the rest."""
    lines = []
    for name, own in found.groupby("attribute", sort=False):
        points = own.set_index("word")["points"]
        start, points = (
            points[points.index.isin([ANY_TEXT, BLANK])],
            points.drop([ANY_TEXT, BLANK], errors="ignore"),
        )
        weaker = [(f"({len(points) - most:,} weaker)", points.iloc[most:].sum())] * (len(points) > most)
        shown = [*points.head(most).sort_values(ascending=False).items(), *weaker, *start.items()]
        lines += [(name, *line) for line in shown]
    return pd.DataFrame(lines, columns=["attribute", "word", "points"])


def value_text(attribute: Attribute, cell: float) -> str:
    if np.isnan(cell):
        return "missing"
    if attribute.kind == "numeric":
        return f"{cell:z.15g}" if abs(cell) >= 1e5 else f"{cell:z.6g}"
    return (
        "a new label"
        if cell == UNSEEN and attribute.is_nominal
        else cell_texts(attribute, np.array([cell]))[0]
    )


def _target_text(model: Any, value: float) -> str:
    low, high = model.model_.prior.outcomes.values[[0, -1]]
    if model.target_.kind == "date" or not 1e-5 < high - low < 1e12:
        return format_cells(model.target_, np.array([value, low, high]))[0]
    return difference_format(model.target_, (high - low) / 10)(value)
