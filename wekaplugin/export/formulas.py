"""A model's expression tree, from a row's inputs to its answers."""

from collections.abc import Sequence
from typing import NamedTuple

from wekaplugin.errors import OptionError
from wekaplugin.explain.points import PointsModel
from wekaplugin.export.columns import total_suffixes
from wekaplugin.export.language import Language
from wekaplugin.model.expression import Expression, Grid, named, number
from wekaplugin.model.tables import Table
from wekaplugin.model.words import Words

MOST_CLASSES = 100  # SQLite and Excel limit a function's arguments


class Formulas(NamedTuple):
    """`points` has terms by shown totals, and `answers` are the columns that ``predict`` adds."""

    base: list[str]
    totals: list[str]
    answers: list[str]
    points: list[list[str]]


def formulate(view: PointsModel, language: Language, coverage: float) -> Formulas:
    """With a `coverage` of 0, a numeric target gets no interval."""
    link, labels = view.link, view.target.labels
    if len(labels) > MOST_CLASSES:
        raise OptionError(f"an export takes up to {MOST_CLASSES} classes, not {len(labels):,}")
    suffixes = total_suffixes(view)[: None if coverage else link.shown]
    names = [f"total{suffix}" for suffix in suffixes]
    base = Grid("Base", names, link.base[: len(names)]).read((), [""] * len(names))
    inputs = {j: Expression("input", value=at) for at, j in enumerate(view.used)}
    terms = [_points(view, at, inputs, suffixes, language) for at in range(len(view.terms))]
    totals = [
        Expression("add", (base[at], *(term[at] for term in terms if at in term)), name=name)
        for at, name in enumerate(names)
    ]
    answers = link.answers(
        [*totals, *_variance(view, inputs)], [(1 - coverage) / 2, (1 + coverage) / 2] * (coverage > 0)
    )
    if labels:
        answers = [named(f"probability_{label}", each) for label, each in zip(labels, answers, strict=True)]
        merits = [named("merit", each) for each in view.rule.merits(answers)]
        answers.insert(0, Expression("best", tuple(merits)))
    answers = [each if isinstance(each, Expression) else number(each) for each in answers]
    points = ([term[at] for at in range(link.shown)] for term in terms)
    groups = language.spell(view.used, [base[: link.shown], totals[: link.shown], answers, *points])
    return Formulas(groups[0], groups[1], groups[2], groups[3:])


def _points(
    view: PointsModel, at: int, inputs: dict[int, Expression], suffixes: Sequence[str], language: Language
) -> dict[int, Expression]:
    """A term's, by the total that they go to."""
    term, name = view.model.terms[at], view.names[at]
    if isinstance(term, Words) and not language.finds_words:
        raise OptionError(
            f"the term {name!r} (words) cannot be exported in this format, which cannot "
            "split a text into words as the model does; a page (.html) and -dialect duckdb can"
        )
    if not isinstance(term, Table | Words) or len(term.columns) > 2:
        raise OptionError(
            f"the term {name!r} ({term.kind}) cannot be exported: "
            "a query, a workbook and a page hold only tables of one or two attributes"
        )
    numbers, attributes = view.link.points(term.points), tuple(view.attributes[j] for j in term.columns)
    kept = [at for at in range(len(suffixes)) if at < view.link.shown or numbers[..., at].any()]
    axes, words = ((), term.words) if isinstance(term, Words) else (term.axes, ())
    grid = Grid(
        name, [f"points{suffixes[at]}" for at in kept], numbers[..., kept], axes, attributes, words=words
    )
    read = grid.read([inputs[j] for j in term.columns], (f"points_{name}{suffixes[at]}" for at in kept))
    return dict(zip(kept, read, strict=True))


def _variance(view: PointsModel, inputs: dict[int, Expression]) -> list[Expression]:
    """That of the model's widening, if it has one."""
    deviations = []
    for table in view.model.widening_tables:
        (j,), title = table.columns, f"Widening for {view.attributes[table.columns[0]].name}"
        grid = Grid(title, ["deviation"], table.points, table.axes, (view.attributes[j],))
        deviations += grid.read([inputs[j]], [title.lower()])
    return [Expression("add", (number(0), *(x * x for x in deviations)), name="variance")] * bool(deviations)
