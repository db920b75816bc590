"""The one view of a model whose points add up: its effects are its own tables."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.effects import GlobalExplanation, importances_table
from wekaplugin.explain.evidence import Findings
from wekaplugin.model.axes import Axis, Knots, Labels, Scale, Steps
from wekaplugin.model.expression import Expression, Values, linear, named, whole
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.rules import Rule
from wekaplugin.model.support import Profile, Support
from wekaplugin.model.tables import Table
from wekaplugin.text.cells import format_cells, interval_texts

BAND = 0.95
_EFFECT_TYPES = {"attribute": str, "value": float, "label": str, "share": float, "effect": float}


class Answer(NamedTuple):
    """A column that ``predict`` adds. Its `style` is "target", "share" or "points"."""

    column: Attribute
    title: str
    style: str = "target"


def answers_for(target: Attribute, coverage: float) -> list[Answer]:
    """Those of any model."""
    first = Answer(replace(target, name="prediction"), "Prediction")
    if target.is_nominal:
        shares = (
            Answer(Attribute(f"probability_{k}"), f"Probability of {k}", "share") for k in target.labels
        )
        return [first, *shares]
    ends = {"lower": "from", "upper": "to"} if coverage else {}
    return [
        first,
        *(Answer(replace(target, name=n), f"{100 * coverage:g}% interval: {ends[n]}") for n in ends),
    ]


@dataclass(frozen=True, eq=False)
class PointsModel:
    """All that is needed to add a row up: by hand, in a plot or in an export.

    `attributes` and `ranges` are the header's. `supports` are those of the `tables`, if the model has any.
    `history` has a sentence for each revision.
    """

    model: Model
    link: Link
    attributes: Sequence[Attribute]
    ranges: np.ndarray
    target: Attribute
    rule: Rule
    classes: np.ndarray | None
    supports: Sequence[Support] = ()
    profile: Profile = Profile()  # noqa: RUF009
    history: Sequence[str] = ()

    @cached_property
    def tables(self) -> list[Table]:
        """The terms of texts follow them, and then the offsets."""
        return [term for term in self.model.terms if isinstance(term, Table)]

    @cached_property
    def used(self) -> dict[int, Attribute]:
        return {j: self.attributes[j] for j in self.model.used}

    @property
    def favoured(self) -> list[str]:
        """The class that each total speaks for. A numeric target has none."""
        return [self.target.labels[k] for k in self.link.favoured]

    @cached_property
    def terms(self) -> list[tuple[str, ...]]:
        return [tuple(self.attributes[j].name for j in term.columns) for term in self.model.terms]

    @cached_property
    def names(self) -> list[str]:
        return [term.name(self.attributes) for term in self.model.terms]

    def sides(self, at: int) -> list[Attribute]:
        return self.tables[at].sides(self.attributes)

    @cached_property
    def has_whole_points(self) -> bool:
        is_stepped = not any(isinstance(axis, Knots) for table in self.tables for axis in table.axes)
        numbers = [self.link.base, *(self.link.points(table.points) for table in self.tables)]
        are_whole = not any((each[..., : self.link.shown] % 1).any() for each in numbers)
        return is_stepped and are_whole and len(self.tables) == len(self.terms)

    def columns(self, coverage: float) -> list[Answer]:
        if risks := self.link.risks:
            total = Answer(Attribute("prediction"), "Total", "points")
            return [total, *(Answer(Attribute(name), title, "share") for name, title in risks.items())]
        score = [Answer(Attribute("score"), "Score", "score")] * self.link.is_score
        return answers_for(self.target, coverage) + score

    def answers(self, totals: Sequence[Values], points: Values, coverage: float) -> list[Values]:
        """Those of `columns`. `points` are each term's for the first total, and a class is its position."""
        found = self.link.answers(totals, [(1 - coverage) / 2, (1 + coverage) / 2] * (coverage > 0))
        if labels := self.target.labels:
            found = [named(f"probability_{label}", each) for label, each in zip(labels, found, strict=True)]
            if isinstance(totals[0], Expression):
                best = Expression("best", tuple(named("merit", each) for each in self.rule.merits(found)))
            found.insert(
                0, best if isinstance(totals[0], Expression) else self.rule.decide(np.transpose(found))
            )
        if self.link.is_score:  # whole points, so that those who see them can add them up
            parts = totals[:1] if self.has_whole_points else [self.link.base[0] + 0 * totals[0], *points]
            found.append(linear(0, np.ones(len(parts)), map(whole, parts)))
        return found

    def answer_rows(self, rows: Dataset, coverage: float) -> np.ndarray:
        """Rows by `columns`."""
        points, outcomes = self.read(rows), self.link.outcomes
        totals = self.link.points(self.model.bound_to(rows).totals(rows.values, outcomes))
        return np.column_stack(
            self.answers(list(outcomes.beside(totals, rows.values).T), points[..., 0].T, coverage)
        )

    def last_table(self, totals: np.ndarray | None = None) -> dict[str, np.ndarray]:
        """As the link's, with the classes by name."""
        table = self.link.table(totals)
        return {f"probability_{self.target.labels[int(k)]}" if k.isdigit() else k: table[k] for k in table}

    @property
    def adverse(self) -> str:
        """The class whose probability the last table gives, if it gives one."""
        return self.target.labels[self.link.favoured[0] ^ self.link.is_score]

    @cached_property
    def strengths(self) -> np.ndarray:
        """The mean size of each table's points."""
        found = []
        for table, support in zip(self.tables, self.supports, strict=True):
            points, shares = table.points, support.shares
            if isinstance(table.axes[0], Knots) and (spread := self.spread_of(table)):
                points, shares = table.at([spread[0]]), spread[1]  # knots may lie far from most rows
            found.append((np.abs(points[..., : self.link.shown]).mean(axis=-1) * shares).sum())
        return np.array(found)

    def spread_of(self, table: Table) -> tuple[np.ndarray, np.ndarray] | None:
        """Typical values of a table's one number, and their shares of the training rows."""
        own = self._spreads.get(table.columns)
        if own is None or not isinstance(axis := own.axes[0], Steps) or axis.known < 4:
            return None
        middles = np.convolve(np.pad(axis.cuts, 1, "edge"), [0.5, 0.5], "valid")
        return np.r_[middles, axis.special, np.nan], own.points[:, 0]

    @cached_property
    def _spreads(self) -> dict[tuple[int, ...], Table]:
        return {table.columns: table for table in self.profile.attributes}

    @property
    def strongest_first(self) -> list[int]:
        return list(np.argsort(-self.strengths, kind="stable"))

    def read(self, rows: Dataset) -> np.ndarray:
        """Rows by terms by shown totals. `rows` has the model's header."""
        model, found = self.model.bound_to(rows), np.empty((len(rows), len(self.terms), self.link.shown))
        for at, term in enumerate(model.terms):
            own = model.reader(term, self.link.outcomes)(rows.select(term.columns).dense())
            found[:, at] = self.link.points(own)[:, : self.link.shown]
        return found

    def lines(self, at: int, side: int = 0) -> pd.DataFrame:
        """The lines of one axis of a term that are worth showing, by their places: value, label and share.

        A line `is_beyond` if it only carries a curve on past the training rows.
        """
        table, shares = self.tables[at], np.moveaxis(self.supports[at].shares, side, 0)
        values, labels = line_names(axis := table.axes[side], self.sides(at)[side])
        lines = pd.DataFrame(
            {"value": values, "label": labels, "share": shares.reshape(len(values), -1).sum(axis=1)}
        )
        is_known, is_seen = lines.index < axis.known, lines["share"] > 0
        is_inside = is_seen[: axis.known].cummax() & is_seen[: axis.known][::-1].cummax()
        lines["is_beyond"] = ~is_inside.reindex(lines.index, fill_value=True) & isinstance(axis, Knots)
        has_points = (
            np.moveaxis(table.points[..., : self.link.shown], side, 0).reshape(len(lines), -1).any(axis=1)
        )
        return lines[is_known | is_seen | has_points & (len(table.axes) == 1)]

    def headings(self, at: int, side: int = 0) -> pd.Series:
        """The lines' labels, with a star on those beyond the data."""
        lines = self.lines(at, side)
        return lines["label"].mask(lines["is_beyond"], lines["label"] + "*")

    def explanation(self) -> GlobalExplanation:
        importances = np.zeros(len(self.attributes))
        for table, strength in zip(self.tables, self.strengths, strict=True):
            importances[list(table.columns)] += strength / len(table.columns)
        for text in self.model.texts:
            importances[text.columns[0]] += text.size
        singles = [at for at, table in enumerate(self.tables) if len(table.axes) == 1]
        singles.sort(key=lambda at: -importances[list(self.tables[at].columns)].min())
        pairs = [self._pair(at) for at in self.strongest_first if len(self.tables[at].axes) > 1]
        effects = pd.DataFrame({name: [] for name in [*_EFFECT_TYPES, "low", "high"]})
        if singles:
            effects = pd.concat(map(self._effects, singles), ignore_index=True)
        return GlobalExplanation(
            importances_table(self.attributes, importances),
            effects.astype(_EFFECT_TYPES),
            pairs=pd.concat(pairs, ignore_index=True) if pairs else None,
            totals=pd.DataFrame(last) if (last := self.last_table()) else None,
            quantiles=self._quantiles() if self.profile.attributes else None,
        )

    def _quantiles(self) -> pd.DataFrame:
        axes = ((self.attributes[table.columns[0]].name, table.axes[0]) for table in self.profile.attributes)
        cuts = [(name, cut) for name, axis in axes if isinstance(axis, Steps) for cut in axis.cuts]
        return pd.DataFrame(cuts, columns=["attribute", "value"])

    def _effects(self, at: int) -> pd.DataFrame:
        lines = self.lines(at).drop(columns="is_beyond")
        points = self.tables[at].points[lines.index, : self.link.shown]
        reach = ndtri((1 + BAND) / 2) * self.supports[at].errors[lines.index, : self.link.shown].ravel()
        found = self._by_class(lines, points)
        found.insert(0, "attribute", self.names[at])
        if self.classes is not None:
            alone = np.column_stack(self.link.answers(list((self.link.base + points).T)))
            found["probability"] = alone[:, self.link.favoured].ravel()
        return found.assign(low=found["effect"] - reach, high=found["effect"] + reach)

    def _pair(self, at: int) -> pd.DataFrame:
        sides = [self.lines(at, side) for side in (0, 1)]
        cells = np.ix_(sides[0].index, sides[1].index)
        first, second = (
            lines[["value", "label"]].add_prefix(f"{side}_").assign(**{side: name}).iloc[:, [2, 0, 1]]
            for lines, side, name in zip(sides, ("first", "second"), self.terms[at], strict=True)
        )
        lines = first.merge(second, how="cross").assign(share=self.supports[at].shares[cells].ravel())
        return self._by_class(lines, self.tables[at].points[cells][..., : self.link.shown])

    def _by_class(self, lines: pd.DataFrame, points: np.ndarray) -> pd.DataFrame:
        found = lines.loc[lines.index.repeat(self.link.shown)]
        if self.classes is not None:
            found = found.assign(**{"class": np.tile(self.classes[self.link.favoured], len(lines))})
        return found.assign(effect=points.ravel())

    def sums(self, rows: Dataset, prediction: np.ndarray) -> Findings:
        """Where the total itself is the thing to explain, so that its parts are the points."""
        points = self.read(rows)[..., 0]
        columns = {"prediction": prediction, "outcome": prediction, "baseline": self.link.base[0]}
        columns["total"] = self.link.base[0] + points.sum(axis=1)
        return Findings(columns, None, self._by_attribute(points), pd.DataFrame(points, columns=self.names))

    def _by_attribute(self, points: np.ndarray) -> np.ndarray:
        found = np.zeros((len(points), len(self.used)))
        for term, each in zip(self.model.terms, points.T, strict=True):
            found[:, np.searchsorted(self.model.used, term.columns)] += each[:, None] / len(term.columns)
        return found

    def findings(self, rows: Dataset, wanted: np.ndarray | None) -> Findings:
        """For a numeric target. The density is taken at `wanted`, or where that is NaN at the prediction."""
        link, points = self.link, self.read(rows)[..., 0]
        totals = self.model.bound_to(rows).totals(rows.values, link.outcomes)

        def predict(totals: np.ndarray) -> np.ndarray:
            return np.asarray(link.answers([totals])[0])

        predicted, baseline = predict(totals[:, 0]), predict(link.base[:1])[0]
        outcome = predicted if wanted is None else np.where(np.isnan(wanted), predicted, wanted)
        own = self._by_attribute(points)
        # Each point is worth the link's mean slope from the base to the row's total.
        moves, least = points.sum(axis=1), 1e-12 * np.ptp(link.table()["total"])
        moves = np.where(np.abs(moves) < least, least, moves)
        slopes = (predict(link.base[0] + moves) - baseline) / moves
        columns = {"prediction": predicted, "outcome": outcome}
        columns |= {
            "log_posterior": link.outcomes.log_density(link.outcomes.beside(totals, rows.values), outcome),
            "baseline": baseline,
        }
        contributions = pd.DataFrame(points * slopes[:, None], columns=self.names)
        return Findings(columns, None, predicted[:, None] - predict(totals[:, :1] - own), contributions)


def line_names(axis: Axis, attribute: Attribute) -> tuple[np.ndarray, list[str]]:
    """A step's value is its upper end."""
    if not isinstance(axis, Scale):
        assert isinstance(axis, Labels)
        groups = (format_cells(attribute, codes) for codes in axis.members)
        return np.full(axis.lines, np.nan), [*map(", ".join, groups), "any other", "missing"]
    if isinstance(axis, Steps):
        values, names = np.r_[axis.cuts, np.inf], interval_texts(axis.cuts, attribute)
    else:
        assert isinstance(axis, Knots)
        values, names = axis.values, [f"{x:z.7g}" if abs(x) < 1e7 else f"{x:z.15g}" for x in axis.values]
        names = names if attribute.kind == "numeric" else format_cells(attribute, values)
    names += [*(f"code {code:.15g}" for code in axis.special), "missing"]
    return np.pad(values, (0, len(axis.special) + 1), constant_values=np.nan), names
