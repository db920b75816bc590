"""What a person needs, besides the terms' tables, to add a row up: how to read them, and the last table."""

from collections.abc import Callable

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.rounding import rounded
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.text import difference_format
from wekaplugin.model.axes import Knots, Labels, Steps
from wekaplugin.model.sums import Subtotal
from wekaplugin.text.cells import percent_text, telling_texts
from wekaplugin.text.tables import TextTable

Show = Callable[[float], str]


def points_format(view: PointsModel, more_digits: int = 0) -> Show:
    if view.has_whole_points:
        return "{:z.0f}".format
    sizes = [*(view.strengths if view.supports else ()), *(text.size for text in view.model.texts)]
    return difference_format(Attribute(""), max(sizes, default=1) / 10**more_digits)


def how_to_read(view: PointsModel) -> str:
    found = ["Start from the base, and add each term's points."]
    if any(isinstance(axis, Knots) for table in view.tables for axis in table.axes):
        found.append("Between two listed numbers take points in between, and beyond them the last.")
    if view.tables:
        found.append("A blank or a label that is not listed gets none.")
    if any(view.lines(at)["is_beyond"].any() for at in range(len(view.supports))):
        found.append("A star marks a line that lies beyond the training rows.")
    found += [f"Add {each.name(view.attributes)} too." for each in view.model.offsets]
    if name := view.link.multiplier[0]:
        found.append(f"Where points add, their {name}s multiply.")
    return " ".join(found)


def note_on(view: PointsModel, at: int) -> str:
    """What a term's table leaves unsaid."""
    if not isinstance(term := view.tables[at], Subtotal):
        return ""
    blanks = ", ".join(f"{name} as {x:.15g}" for name, x in zip(view.terms[at], term.sum.blanks, strict=True))
    floors = [
        f"{name} as at least {x:.15g}" for name, x in zip(view.terms[at], term.sum.floors, strict=True) if x
    ]
    return f"In this subtotal, take a blank {blanks}{'; take ' * bool(floors)}{', '.join(floors)}."


def meaning(view: PointsModel, show: Show, totals: np.ndarray | None = None) -> TextTable:
    """The last table, at these totals or at telling ones. With a total for each class it has only a note."""
    table = view.last_table(totals)
    if not table:
        return _of_many_totals(view)
    lines, target = list(map(show, table.pop("total"))), view.target
    if "prediction" in table:
        subject, header = target.name, ["Prediction", "90% from", "to"]
        texts = telling_texts(target, table["prediction"], table["lower"], table["upper"])
        columns = [texts[k * len(lines) : (k + 1) * len(lines)] for k in range(3)]
        if _is_count(view):
            columns[1:] = [[f"{x:z.0f}" for x in table[end]] for end in ("lower", "upper")]
    else:
        titles = {each.column.name: each.title.removeprefix("Probability of ") for each in view.columns(0)}
        subject = "the risk" if view.link.risks else "the probability of each class"
        subject = f"the probability of {view.adverse}" if "probability" in table else subject
        header = [titles.get(name, "Probability") for name in table]
        columns = [list(map(percent_text, each)) for each in table.values()]
    rows = list(zip(lines, *columns, strict=True))
    notes = (
        []
        if "probability" not in table or (view.has_whole_points and not view.link.is_score)
        else _formula(view)
    )
    return TextTable(f"From the total to {subject}", ["Total", *header], rows, notes, left=())


def _formula(view: PointsModel) -> list[str]:
    """Of the probability, for those who want it more exactly than the table has it."""
    outcomes, own = view.link.outcomes, view.target.labels.index(view.adverse)
    if outcomes.curves is None:
        return []
    start, slope = (each[1 - own] - each[own] for each in (outcomes.log_prior, outcomes.curves[0]))
    power = (
        f"{start:.6g} {'+' if slope > 0 else '-'} {abs(slope):.6g} * total"
        if (start, slope) != (0, -1)
        else "-total"
    )
    return [f"The probability is 1 / (1 + exp({power}))."]


def _is_count(view: PointsModel) -> bool:
    return getattr(view.link, "is_whole", False)


def _of_many_totals(view: PointsModel) -> TextTable:
    outcomes = view.link.outcomes
    unit = outcomes.logs(np.eye(view.link.shown))[0, 0]
    shifts = np.zeros(1) if outcomes.curves is None else outcomes.log_prior
    power = "total" if unit == 1 else f"{unit:.5g} * total"
    rows = [[name, f"{x:z.4f}"] for name, x in zip(view.favoured, shifts, strict=False)] * bool(shifts.any())
    note = f"Each class has its own total. Its probability is exp({power}{' + shift' * bool(rows)}), "
    title = "From the totals to probabilities"
    return TextTable(title, ["Class", "Shift"], rows, [note + "over the sum of that for all."])


def example_row(view: PointsModel) -> Dataset:
    """Nobody's own: each attribute has a common value, which for a curve lies between two lines."""
    cells = np.full(len(view.attributes), np.nan)
    for at, table in enumerate(view.tables):
        if len(table.columns) > 1:
            continue
        (axis,), (j,) = table.axes, table.columns
        line = int(view.supports[at].shares[: axis.known].argmax())
        if isinstance(axis, Labels):
            cells[j] = axis.members[line][0]
        elif isinstance(axis, Steps):
            cells[j] = np.r_[axis.cuts, max(view.ranges[j, 1], *axis.cuts[-1:] + 1, -np.inf)][line]
        elif isinstance(axis, Knots):
            low, high = np.clip(axis.values[min(line, axis.known - 2) :][:2], *view.ranges[j])
            if spread := view.spread_of(table):
                low, high = spread[0][(len(spread[0]) - len(axis.special)) // 2 - 1 :][:2]
            step = max((high - low) / 2, float(low % 1 == high % 1 == 0))
            cells[j] = rounded((low + high) / 2, step, are_dates=view.attributes[j].kind == "date")
    for offset in view.model.offsets:
        cells[offset.columns] = view.ranges[offset.columns[0], 1]
    return Dataset(tuple(view.attributes), cells[None], np.ones(1))
