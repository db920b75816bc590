"""A model's arithmetic, written once. SQL, a spreadsheet and JavaScript each spell it their own way."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.errors import OptionError
from wekaplugin.export.points import Points
from wekaplugin.model.outcomes import between
from wekaplugin.model.rules import LeastCost, Threshold
from wekaplugin.model.tables import Axis, Knots, Table
from wekaplugin.model.totals import LARGEST_LOG, LogPrior, OddsPrior, TablePrior
from wekaplugin.model.words import Words

MOST_CLASSES = 100  # SQLite and Excel limit a function's arguments
_DIGITS = 11
_FARTHEST_LOG = 500  # PostgreSQL takes an exp that underflows for an error


@dataclass(frozen=True)
class Side:
    """One direction of a grid, along which the `value` of an attribute or of a total picks lines."""

    axis: Axis
    attribute: Attribute
    value: str

    def label_lines(self) -> list[int]:
        """The line that each of a nominal attribute's labels reads."""
        ((lines, _),) = self.axis.locate(np.arange(len(self.attribute.labels), dtype=float))
        return list(lines.tolist())

    def groups(self) -> list[list[str]]:
        """The labels of each line, but for the last two: those of any other label, and of a missing one."""
        found: list[list[str]] = [[] for _ in range(self.axis.lines)]
        for label, line in zip(self.attribute.labels, self.label_lines(), strict=True):
            found[line].append(label)
        return found[:-2]


@dataclass(frozen=True, eq=False)
class Grid:
    """`numbers` has a dimension for each of `sides`, and a last one for `columns`, which hold `kind`s."""

    title: str
    sides: tuple[Side, ...]
    columns: Sequence[str]
    numbers: np.ndarray
    kind: str = "points"


@dataclass(frozen=True, eq=False)
class WordList:
    """For the `text` that `Language.inputs` gave. `numbers` is as in `Words`: lines by totals."""

    text: str
    words: Sequence[str]
    numbers: np.ndarray


@dataclass(frozen=True)
class Formulas:
    """`points` has terms by shown totals, and `answers` are the columns that ``predict`` adds."""

    points: list[list[str]]
    base: list[str]
    totals: list[str]
    answers: list[str]


class Language(ABC):
    """Formulas are text. All three languages share + - * / >= and brackets."""

    finds_words = False
    """Whether it knows all the world's letters, and so can find the words of a text as we do."""

    @abstractmethod
    def inputs(self, attributes: dict[int, Attribute]) -> list[str]:
        """A row's values of these attributes."""

    @abstractmethod
    def define(self, stage: str, formulas: Iterable[tuple[str, str]]) -> list[str]:
        """Work out some named formulas, and return what stands for each from then on."""

    @abstractmethod
    def look_up(self, grid: Grid) -> list[str]:
        """A formula for each of its columns."""

    def add_up(self, words: WordList) -> list[str]:
        """A formula for each total. Only a language that `finds_words` is asked."""
        raise NotImplementedError

    @abstractmethod
    def call(self, function: str, *arguments: str) -> str:
        """Of exp, min or max."""

    @abstractmethod
    def either(self, condition: str, then: str, otherwise: str) -> str: ...

    @abstractmethod
    def label(self, position: int) -> str:
        """A class."""

    @abstractmethod
    def best(self, merits: dict[str, str]) -> str:
        """The first `label` whose merit is greatest."""

    def number(self, value: float) -> str:
        if not math.isfinite(value):
            raise OptionError("this model's numbers are too extreme to be exported")
        return repr(float(value) + 0.0)

    def total(self, values: Sequence[str]) -> str:
        """Of what one call has defined."""
        return " + ".join(values)

    def clipped(self, value: str, low: float, high: float) -> str:
        return self.call("min", self.call("max", value, self.number(low)), self.number(high))

    def linear(self, constant: float, factors: Iterable[float], values: Iterable[str]) -> str:
        parts = [self.number(constant)] if constant else []
        parts += [
            v if f == 1 else f"{self.number(f)} * {v}" for f, v in zip(factors, values, strict=True) if f
        ]
        return " + ".join(parts) or self.number(0)


def rounded(numbers: np.ndarray) -> np.ndarray:
    """To `_DIGITS` of their range, which halves a file and is far below what a prediction can show."""
    if not (spread := float(np.ptp(numbers))):
        return numbers
    decimals = _DIGITS - math.ceil(math.log10(spread))
    return np.reshape([round(number, decimals) for number in numbers.ravel().tolist()], numbers.shape)


def formulate(points: Points, language: Language, coverage: float) -> Formulas:
    """With a `coverage` of 0, a numeric target gets no interval."""
    if len(points.target.labels) > MOST_CLASSES:
        raise OptionError(f"an export takes up to {MOST_CLASSES} classes, not {len(points.target.labels):,}")
    prior, suffixes = points.prior, points.suffixes if coverage else points.suffixes[: points.shown]
    names = [f"total{suffix}" for suffix in suffixes]
    base = language.look_up(Grid("Base", (), names, prior.base[: len(names)]))
    terms, totals = _points(points, language, suffixes), []
    for at, start in enumerate(base):
        own = [term[at] for term in terms if at in term]
        totals.append(f"{start} + {language.total(own)}" if own else start)
    totals = language.define("totals", zip(names, totals, strict=True))
    if isinstance(prior, TablePrior):
        answers = _numbers(points.target, prior, language, totals, coverage)
    else:
        probabilities = _probabilities(points, prior, language, totals)
        answers = [_choice(points, language, probabilities), *probabilities]
    shown = range(points.shown)
    return Formulas(
        [[t[at] for at in shown] for t in terms], base[: len(shown)], totals[: len(shown)], answers
    )


def _tables(points: Points, language: Language) -> Iterator[Table | Words]:
    for term in points.model.terms:
        if isinstance(term, Words):
            if not language.finds_words:
                raise OptionError(
                    f"the term {points.name(term)!r} (words) cannot be exported in this format, which cannot "
                    "split a text into words as the model does; a page (.html) and -dialect duckdb can"
                )
        elif not isinstance(term, Table) or len(term.axes) > 2:
            raise OptionError(
                f"the term {points.name(term)!r} ({term.kind}) cannot be exported: "
                "a query, a workbook and a page hold only tables of one or two attributes"
            )
        yield term


def _points(points: Points, language: Language, suffixes: list[str]) -> list[dict[int, str]]:
    """For each term, its points by the total that they go to."""
    tables, found = list(_tables(points, language)), []
    values = dict(zip(points.used, language.inputs(points.used), strict=True))
    for table in tables:
        name, numbers = points.name(table), points.numbers(table)
        kept = [at for at in range(len(suffixes)) if at < points.shown or numbers[..., at].any()]
        if isinstance(table, Words):
            formulas = language.add_up(WordList(values[table.columns[0]], table.words, numbers[:, kept]))
        else:
            attributes = [points.attributes[j] for j in table.columns]
            sides = tuple(map(Side, table.axes, attributes, [values[j] for j in table.columns]))
            headings = [f"points{suffixes[at]}" for at in kept]
            formulas = language.look_up(Grid(name, sides, headings, numbers[..., kept]))
        found.append({at: (f"points_{name}{suffixes[at]}", f) for at, f in zip(kept, formulas, strict=True)})
    defined: list[dict[int, str]] = [{} for _ in found]
    for at in range(len(suffixes)):
        having = [k for k, term in enumerate(found) if at in term]
        for k, value in zip(having, language.define("points", (found[k][at] for k in having)), strict=True):
            defined[k][at] = value
    return defined


def _numbers(
    target: Attribute, prior: TablePrior, language: Language, totals: list[str], coverage: float
) -> list[str]:
    """As `TablePrior.predict` and `TablePrior.distributions`."""
    levels, middle = prior.all_levels, len(prior.all_levels) // 2
    wanted = np.array([1 - coverage, 1 + coverage] if coverage else []) / 2
    lefts, aheads = between(levels, wanted)
    bounds = [
        {k: share for k, share in ((left, 1 - ahead), (left + 1, ahead)) if share}
        for left, ahead in zip(lefts, aheads.round(12), strict=True)
    ]
    needed = sorted(set().union(*bounds, [middle] * (len(totals) - 1)) - {0, len(levels) - 1})
    names = ["prediction", *(f"quantile {levels[k]:.4g}" for k in needed)]
    numbers = np.column_stack([prior.predictions, *(prior.quantiles[:, k - 1] for k in needed)])
    side = Side(Knots(prior.totals), Attribute("total"), totals[0])
    grid = Grid(
        "From the total to the prediction", (side,), names, np.vstack([numbers, numbers[0]]), target.kind
    )
    prediction, *found = language.define("readings", zip(names, language.look_up(grid), strict=True))
    if isinstance(prior, LogPrior):
        exact = language.call("exp", language.clipped(totals[0], -LARGEST_LOG, LARGEST_LOG))
        prediction, found = exact, [f"{each} / {prediction} * {exact}" for each in found]
    quantiles = dict(zip(needed, found, strict=True))
    if len(totals) > 1 and needed:
        median, stretch = quantiles[middle], language.call("exp", language.clipped(totals[1], -50, 50))
        quantiles = {k: f"{median} + ({value} - {median}) * {stretch}" for k, value in quantiles.items()}
    quantiles = {k: language.clipped(value, prior.low, prior.high) for k, value in quantiles.items()}
    quantiles |= {0: language.number(prior.low), len(levels) - 1: language.number(prior.high)}
    return [prediction, *(language.linear(0, b.values(), [quantiles[k] for k in b]) for b in bounds)]


def _probabilities(points: Points, prior: OddsPrior, language: Language, totals: list[str]) -> list[str]:
    labels, hedge = points.target.labels, points.model.prior.outcomes.hedge

    def by_class(stage: str, name: str, formulas: Iterable[str]) -> list[str]:
        return language.define(stage, zip((f"{name}_{label}" for label in labels), formulas, strict=True))

    def exp(log: str) -> str:
        return language.call("exp", language.clipped(log, -_FARTHEST_LOG, _FARTHEST_LOG))

    if len(labels) == 2:
        log_odds = language.linear(np.diff(prior.logs)[0], np.diff(prior.curves)[:, 0], totals)
        (odds,) = language.define("odds", [(f"odds_{labels[1]}", exp(log_odds))])
        shares = [f"1 / (1 + {odds})", f"{odds} / (1 + {odds})"]
    else:
        logs = by_class(
            "logs", "log", map(language.linear, prior.logs, prior.curves.T, [totals] * len(labels))
        )
        (peak,) = language.define("peak", [("greatest log", language.call("max", *logs, logs[0]))])
        masses = by_class("masses", "mass", (exp(f"{log} - {peak}") for log in logs))
        (whole,) = language.define("whole", [("all masses", language.total(masses))])
        shares = [f"{mass} / {whole}" for mass in masses]
    hedged = (language.linear(hedge / len(labels), [1 - hedge], [share]) for share in shares)
    return by_class("probabilities", "probability", hedged)


def _choice(points: Points, language: Language, probabilities: list[str]) -> str:
    """As `Rule.decide`."""
    rule, merits = points.rule, probabilities
    if isinstance(rule, LeastCost):
        gains = (language.linear(0, -costs, probabilities) for costs in rule.costs.T)
        merits = language.define(
            "gains", zip((f"gain_{k}" for k in points.target.labels), gains, strict=True)
        )
    rivals = {language.label(k): merit for k, merit in enumerate(merits)}

    def best() -> str:
        return language.best(rivals) if len(rivals) > 1 else next(iter(rivals))

    if not isinstance(rule, Threshold) or len(rivals) == 1:
        return best()
    positive = language.label(rule.positive)
    return language.either(f"{rivals.pop(positive)} >= {language.number(rule.threshold)}", positive, best())
