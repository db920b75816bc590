"""The one view of a model whose points add up: its effects are its own tables."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.effects import GlobalExplanation, importances_table
from wekaplugin.explain.evidence import Findings
from wekaplugin.model.axes import Axis, Knots, Labels, Steps
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.rules import Rule
from wekaplugin.model.support import Support
from wekaplugin.model.tables import Table
from wekaplugin.text.cells import format_cells, interval_texts

BAND = 0.95
_EFFECT_TYPES = {"attribute": str, "value": float, "label": str, "share": float, "effect": float}


@dataclass(frozen=True, eq=False)
class PointsModel:
    """All that is needed to add a row up: by hand, in a plot or in an export.

    `attributes` and `ranges` are the header's. `supports` are those of the `tables`, if the model has any.
    """

    model: Model
    link: Link
    attributes: Sequence[Attribute]
    ranges: np.ndarray
    target: Attribute
    rule: Rule
    classes: np.ndarray | None
    supports: Sequence[Support] = ()

    @cached_property
    def tables(self) -> list[Table]:
        """The terms of texts follow them."""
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
        return [" & ".join(term) for term in self.terms]

    @cached_property
    def strengths(self) -> np.ndarray:
        """The mean size of each table's points."""
        sizes = (np.abs(table.points[..., : self.link.shown]).mean(axis=-1) for table in self.tables)
        return np.array([(size * each.shares).sum() for size, each in zip(sizes, self.supports, strict=True)])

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
        """The lines of one axis of a term that are worth showing, by their places: value, label and share."""
        table, shares = self.tables[at], np.moveaxis(self.supports[at].shares, side, 0)
        values, labels = _line_names(table.axes[side], self.attributes[table.columns[side]])
        lines = pd.DataFrame(
            {"value": values, "label": labels, "share": shares.reshape(len(values), -1).sum(axis=1)}
        )
        unknown = 2 if isinstance(table.axes[side], Labels) else 1
        return lines[(lines.index < len(lines) - unknown) | (lines["share"] > 0)]

    def explanation(self) -> GlobalExplanation:
        importances = np.zeros(len(self.attributes))
        for table, strength in zip(self.tables, self.strengths, strict=True):
            importances[list(table.columns)] += strength / len(table.columns)
        for text in self.model.texts:
            importances[text.columns[0]] += text.size
        singles = [at for at, table in enumerate(self.tables) if len(table.columns) == 1]
        singles.sort(key=lambda at: -importances[self.tables[at].columns[0]])
        pairs = [self._pair(at) for at in self.strongest_first if len(self.tables[at].columns) > 1]
        effects = pd.DataFrame({name: [] for name in [*_EFFECT_TYPES, "low", "high"]})
        if singles:
            effects = pd.concat(map(self._effects, singles), ignore_index=True)
        return GlobalExplanation(
            importances_table(self.attributes, importances),
            effects.astype(_EFFECT_TYPES),
            pairs=pd.concat(pairs, ignore_index=True) if pairs else None,
            totals=pd.DataFrame(last) if (last := self.link.table()) else None,
        )

    def _effects(self, at: int) -> pd.DataFrame:
        lines = self.lines(at)
        points = self.tables[at].points[lines.index, : self.link.shown]
        reach = ndtri((1 + BAND) / 2) * self.supports[at].errors[lines.index, : self.link.shown].ravel()
        found = self._by_class(lines, points)
        found.insert(0, "attribute", self.terms[at][0])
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

    def findings(self, rows: Dataset, wanted: np.ndarray | None) -> Findings:
        """For a numeric target. The density is taken at `wanted`, or where that is NaN at the prediction."""
        link, points = self.link, self.read(rows)[..., 0]
        totals = self.model.bound_to(rows).totals(rows.values, link.outcomes)

        def predict(totals: np.ndarray) -> np.ndarray:
            return np.asarray(link.answers([totals])[0])

        predicted, baseline = predict(totals[:, 0]), predict(link.base[:1])[0]
        outcome = predicted if wanted is None else np.where(np.isnan(wanted), predicted, wanted)
        own = np.zeros((len(rows), len(self.used)))
        for term, each in zip(self.model.terms, points.T, strict=True):
            own[:, np.searchsorted(self.model.used, term.columns)] += each[:, None] / len(term.columns)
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


def _line_names(axis: Axis, attribute: Attribute) -> tuple[np.ndarray, list[str]]:
    """A step's value is its upper end."""
    if isinstance(axis, Knots):
        is_number = attribute.kind == "numeric"
        names = (
            [f"{x:z.7g}" if abs(x) < 1e7 else f"{x:z.15g}" for x in axis.values]
            if is_number
            else format_cells(attribute, axis.values)
        )
        return np.r_[axis.values, np.nan], [*names, "missing"]
    if isinstance(axis, Steps):
        return np.r_[axis.cuts, np.inf, np.nan], [*interval_texts(axis.cuts, attribute), "missing"]
    assert isinstance(axis, Labels)
    groups = (format_cells(attribute, codes) for codes in axis.members)
    return np.full(axis.lines, np.nan), [*map(", ".join, groups), "any other", "missing"]
