"""A points model read exactly. Its effects are its own tables, and its contributions add up."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri, softmax

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.effects import GlobalExplanation, importances_table
from wekaplugin.explain.evidence import Findings
from wekaplugin.model.support import Support
from wekaplugin.model.tables import Axis, Knots, Labels, Steps, Table
from wekaplugin.model.totals import OddsPrior, PointsPrior, TablePrior
from wekaplugin.model.words import Words
from wekaplugin.text.cells import format_cells, interval_texts

BAND = 0.95
_EFFECT_TYPES = {"attribute": str, "value": float, "label": str, "share": float, "effect": float}


@dataclass(frozen=True, eq=False)
class Sheet:
    """All that is needed to add a row up by hand. `classes` are those that the totals speak for."""

    prior: PointsPrior
    tables: Sequence[Table]
    supports: Sequence[Support]
    attributes: Sequence[Attribute]
    classes: np.ndarray | None = None
    texts: Sequence[Words] = ()
    """Their terms follow the tables."""

    @property
    def parts(self) -> list[Table | Words]:
        return [*self.tables, *self.texts]

    @property
    def totals(self) -> int:
        """Those that bear on the prediction."""
        return 1 if self.classes is None else len(self.classes)

    @property
    def terms(self) -> list[tuple[str, ...]]:
        return [tuple(self.attributes[j].name for j in part.columns) for part in self.parts]

    @property
    def names(self) -> list[str]:
        return [" & ".join(term) for term in self.terms]

    @cached_property
    def strengths(self) -> np.ndarray:
        """The mean size of each table's points."""
        sizes = (np.abs(table.points[..., : self.totals]).mean(axis=-1) for table in self.tables)
        return np.array([(size * each.shares).sum() for size, each in zip(sizes, self.supports, strict=True)])

    @property
    def strongest_first(self) -> list[int]:
        return list(np.argsort(-self.strengths, kind="stable"))

    def read(self, data: Dataset) -> np.ndarray:
        """Rows by terms by all totals."""
        found = np.empty((len(data), len(self.parts), len(self.prior.base)))
        for at, table in enumerate([*self.tables, *(text.bound_to(data) for text in self.texts)]):
            found[:, at] = table.read(data.select(table.columns).dense())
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
        for text in self.texts:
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
            totals=self.from_totals(),
        )

    def _effects(self, at: int) -> pd.DataFrame:
        lines = self.lines(at)
        points = self.tables[at].points[lines.index, : self.totals]
        reach = ndtri((1 + BAND) / 2) * self.supports[at].errors[lines.index, : self.totals].ravel()
        found = self._by_class(lines, points)
        found.insert(0, "attribute", self.terms[at][0])
        if isinstance(prior := self.prior, OddsPrior):
            alone = softmax(prior.outcomes.log_joint(prior.base + points), axis=1)
            found["probability"] = alone[:, prior.curves.argmax(axis=1)].ravel()
        return found.assign(low=found["effect"] - reach, high=found["effect"] + reach)

    def _pair(self, at: int) -> pd.DataFrame:
        sides = [self.lines(at, side) for side in (0, 1)]
        cells = np.ix_(sides[0].index, sides[1].index)
        first, second = (
            lines[["value", "label"]].add_prefix(f"{side}_").assign(**{side: name}).iloc[:, [2, 0, 1]]
            for lines, side, name in zip(sides, ("first", "second"), self.terms[at], strict=True)
        )
        lines = first.merge(second, how="cross").assign(share=self.supports[at].shares[cells].ravel())
        return self._by_class(lines, self.tables[at].points[cells][..., : self.totals])

    def _by_class(self, lines: pd.DataFrame, points: np.ndarray) -> pd.DataFrame:
        found = lines.loc[lines.index.repeat(self.totals)]
        if self.classes is not None:
            found = found.assign(**{"class": np.tile(self.classes, len(lines))})
        return found.assign(effect=points.ravel())

    def from_totals(self) -> pd.DataFrame | None:
        """From the total to the prediction, if there is only one."""
        if isinstance(prior := self.prior, TablePrior):
            totals = np.column_stack([prior.totals, np.zeros((len(prior.totals), len(prior.base) - 1))])
            totals[:, 1:] = prior.base[1:]
            lower, upper = prior.outcomes.quantiles(totals, np.array([0.05, 0.95])).T
            return pd.DataFrame(
                {"total": prior.totals, "prediction": prior.predictions, "lower": lower, "upper": upper}
            )
        assert isinstance(prior, OddsPrior)
        if prior.curves.shape != (1, 2):
            return None
        own, chances = prior.curves[0].argmax(), np.array([1, 2, 5, *range(10, 91, 10), 95, 98, 99]) / 100
        logs = np.log(chances / (1 - chances)) - (prior.logs[own] - prior.logs[1 - own])
        return pd.DataFrame({"total": logs / prior.curves[0, own], "probability": chances})


def numeric_findings(sheet: Sheet, data: Dataset, totals: np.ndarray, wanted: np.ndarray | None) -> Findings:
    """`wanted` are the targets to weigh the evidence for, with NaN for the prediction."""
    prior = sheet.prior
    assert isinstance(prior, TablePrior)
    everything = sheet.read(data)
    points = everything[..., 0]
    predicted, baseline = prior.predict(totals[:, 0]), prior.predict(prior.base[:1])[0]
    outcome = predicted if wanted is None else np.where(np.isnan(wanted), predicted, wanted)

    used = sorted({j for part in sheet.parts for j in part.columns})
    parts = np.array([np.isin(used, t.columns) / len(t.columns) for t in sheet.parts]).reshape(
        -1, len(used) or 1
    )[:, : len(used)]
    own = points @ parts
    shifts = predicted[:, None] - prior.predict(totals[:, :1] - own)
    variances = np.array(
        [(t.points[..., 0] ** 2 * s.shares).sum() for t, s in zip(sheet.tables, sheet.supports, strict=True)]
    )
    variances = np.r_[variances, [np.pi / 2 * text.size**2 for text in sheet.texts]] @ parts**2

    def weighed(y: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        log_prior, evidence = _evidence(prior, y, own, variances)
        return log_prior, evidence, prior.outcomes.log_density(totals, y) - log_prior - evidence.sum(axis=1)

    # The normaliser may not depend on y, so what the normal picture misses is shared by the attributes.
    normaliser, (log_prior, evidence, rest) = weighed(predicted)[2], weighed(outcome)
    evidence += (rest - normaliser)[:, None] * (variances + 1e-300) / (variances + 1e-300).sum()
    rows = {
        "prediction": predicted,
        "outcome": outcome,
        "log_prior": log_prior,
        "normaliser": normaliser,
        "log_posterior": prior.outcomes.log_density(totals, outcome),
        "baseline": np.full(len(data), baseline),
    }
    contributions = points * _mean_slopes(prior, points.sum(axis=1))[:, None]
    return Findings(rows, evidence, shifts, pd.DataFrame(contributions, columns=sheet.names))


def _mean_slopes(prior: TablePrior, moves: np.ndarray) -> np.ndarray:
    """Of the table, from the base to each row's total. Each term gets this much for each of its points."""
    least = 1e-12 * np.ptp(prior.totals)
    moves = np.where(np.abs(moves) < least, least, moves)
    return np.asarray((prior.predict(prior.base[0] + moves) - prior.predict(prior.base[:1])) / moves)


def _evidence(
    prior: TablePrior, y: np.ndarray, points: np.ndarray, variances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The log prior of y, and ln(posterior from one attribute alone / prior).

    Both take the total that would predict y to be normal: about the base, or the base plus those points.
    """
    span = float(np.ptp(prior.predictions))
    if not span:
        return prior.outcomes.log_density(np.tile(prior.base, (len(y), 1)), y), np.zeros_like(points)
    rising = prior.predictions + np.linspace(0, 1e-6 * span, len(prior.totals))

    def total_for(y: np.ndarray) -> np.ndarray:
        return np.interp(y, rising, prior.totals) - prior.base[0]

    bounds = prior.outcomes.quantiles(prior.base[None], np.array([0.16, 0.84]))[0]
    unit = np.ptp(prior.totals)
    noise = max(np.ptp(total_for(bounds)) / 2 / unit, 1e-6) ** 2
    variances, needed = variances / unit**2, total_for(y) / unit
    everything = noise + variances.sum()
    before = _log_normal(needed, everything)
    after = _log_normal(needed[:, None] - points / unit, np.maximum(everything - variances, noise))
    stretch = np.maximum((total_for(y + span / 50) - total_for(y - span / 50)) / unit, 1e-3) * 25 / span
    return before + np.log(stretch), after - before[:, None]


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


def _log_normal(errors: np.ndarray, variances: np.ndarray) -> np.ndarray:
    """Written out, since scipy.stats would slow the start of every command."""
    return -(errors**2 / variances + np.log(2 * np.pi * variances)) / 2
