"""A model's expression tree, from a row's inputs to its answers."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np

from wekaplugin.errors import OptionError
from wekaplugin.explain.adverse import Adverse
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.columns import total_suffixes
from wekaplugin.export.language import Language
from wekaplugin.model.axes import Scale
from wekaplugin.model.expression import Expression, Grid, Values, named, number
from wekaplugin.model.sums import Offset
from wekaplugin.model.tables import Table
from wekaplugin.model.words import Words

T = TypeVar("T")
MOST_CLASSES = 100  # SQLite and Excel limit a function's arguments


class Formulas(NamedTuple, Generic[T]):
    """`points` has terms by shown totals, and `answers` are the columns that ``predict`` adds.

    `reasons` are as from `Adverse.ranked`.
    """

    base: list[T]
    totals: list[T]
    answers: list[T]
    points: list[list[T]]
    reasons: list[list[T]]


def formulate(
    view: PointsModel, language: Language, coverage: float, adverse: Adverse | None = None
) -> Formulas[str]:
    """With a `coverage` of 0, a numeric target gets no interval."""
    tree = trees(view, coverage, adverse, finds_words=language.finds_words)
    base, totals, answers, *rest = language.spell(view.used, [*tree[:3], *tree.points, *tree.reasons])
    return Formulas(base, totals, answers, rest[: len(tree.points)], rest[len(tree.points) :])


def trees(
    view: PointsModel, coverage: float, adverse: Adverse | None, *, finds_words: bool
) -> Formulas[Expression]:
    link, labels = view.link, view.target.labels
    if len(labels) > MOST_CLASSES:
        raise OptionError(f"an export takes up to {MOST_CLASSES} classes, not {len(labels):,}")
    suffixes = total_suffixes(view)[: None if coverage else link.shown]
    names = [f"total{suffix}" for suffix in suffixes]
    base = Grid("Base", names, link.base[: len(names)]).read((), [""] * len(names))
    inputs = {j: Expression("input", value=at) for at, j in enumerate(view.used)}
    terms = [_points(view, at, inputs, suffixes, finds_words) for at in range(len(view.terms))]
    totals = [
        Expression("add", (base[at], *(term[at] for term in terms if at in term)), name=name)
        for at, name in enumerate(names)
    ]
    first = [term[0] for term in terms]
    answers = view.answers([*totals, *_variance(view, inputs)], first, coverage)
    answers = [each if isinstance(each, Expression) else number(each) for each in answers]
    points = [[term[at] for at in range(link.shown)] for term in terms]
    reasons = list(map(list, adverse.ranked(first))) if adverse else []
    return Formulas(base[: link.shown], totals[: link.shown], answers, points, reasons)


def _points(
    view: PointsModel, at: int, inputs: dict[int, Expression], suffixes: Sequence[str], finds_words: bool
) -> dict[int, Expression]:
    """A term's, by the total that they go to."""
    term, name = view.model.terms[at], view.names[at]
    cells = [inputs[j] for j in term.columns]
    if isinstance(term, Offset):
        return {0: named(f"points_{name}", term.of(*cells))}
    if isinstance(term, Words) and not finds_words:
        raise OptionError(
            f"the term {name!r} (words) cannot be exported in this format, which cannot "
            "split a text into words as the model does; a page (.html) and -dialect duckdb can"
        )
    if not isinstance(term, Table | Words) or len(getattr(term, "axes", ())) > 2:
        raise OptionError(
            f"the term {name!r} ({term.kind}) cannot be exported: "
            "a query, a workbook and a page hold only tables of one or two attributes"
        )
    numbers = view.link.points(term.points)
    kept = [at for at in range(len(suffixes)) if at < view.link.shown or numbers[..., at].any()]
    grid = Grid(name, [f"points{suffixes[at]}" for at in kept], numbers[..., kept])
    if isinstance(term, Words):
        grid = replace(grid, attributes=(view.attributes[term.columns[0]],), words=term.words)
    else:
        grid = replace(grid, axes=term.axes, attributes=tuple(term.sides(view.attributes)))
    read = _read(grid, term.along(cells) if isinstance(term, Table) else cells)
    return {at: named(f"points_{name}{suffixes[at]}", each) for at, each in zip(kept, read, strict=True)}


def _read(grid: Grid, values: Sequence[Values]) -> list[Values]:
    """The lines of special codes become grids of their own, so that no language needs to know of them."""
    for side, axis in enumerate(grid.axes):
        if isinstance(axis, Scale) and axis.special:
            axes = (*grid.axes[:side], replace(axis, special=()), *grid.axes[side + 1 :])
            numbers = np.delete(grid.numbers, slice(axis.known, -1), side)
            found = _read(replace(grid, axes=axes, numbers=numbers), values)
            others: Any = [(*own[:side], *own[side + 1 :]) for own in (grid.axes, grid.attributes, values)]
            for line, code in enumerate(axis.special, axis.known):
                title = f"{grid.title}, where {grid.attributes[side].name} is {code:.15g}"
                own = _read(Grid(title, grid.columns, grid.numbers.take(line, side), *others[:2]), others[2])
                found = [
                    np.where(np.equal(values[side], code), a, b) for a, b in zip(own, found, strict=True)
                ]
            return found
    return grid.read(values, [""] * len(grid.columns))


def _variance(view: PointsModel, inputs: dict[int, Expression]) -> list[Expression]:
    """That of the model's widening, if it has one."""
    deviations = []
    for table in view.model.widening_tables:
        (j,), title = table.columns, f"Widening for {view.attributes[table.columns[0]].name}"
        grid = Grid(title, ["deviation"], table.points, table.axes, (view.attributes[j],))
        deviations += [named(title.lower(), each) for each in _read(grid, [inputs[j]])]
    return [Expression("add", (number(0), *(x * x for x in deviations)), name="variance")] * bool(deviations)
