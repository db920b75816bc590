"""What held-out rows decide: the members' weights, the attributes to keep, and the posterior's width."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from scipy.stats import rankdata

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.pooled.axis import Axis
from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.member import Fold, Member, held_out_sums
from wekaplugin.schemes.pooled.scoring import ON_ERROR, Emphasis, Scorer

COVERAGE = 0.9
SLIGHT = 0.01
"""Only an attribute that moves predictions by less than this share of their squared error can be dropped."""

_SHARPNESS_SPREAD = 0.3


@dataclass(frozen=True, eq=False)
class Weighing:
    """The held-out loss of a pool. Each parameter has a standard normal prior, which matters on few rows.

    The parameters are a change to each member's log share, an amount of each of `bends`, which are added to
    the prior, and a change to the log of the sharpness.
    """

    scorer: Scorer
    curves: np.ndarray
    sums: np.ndarray
    bases: np.ndarray
    log_shares: np.ndarray
    bends: np.ndarray

    def unpack(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The members' weights, and what is added to the prior."""
        count = len(self.sums)
        weights = softmax(self.log_shares + parameters[:count]) * np.exp(_SHARPNESS_SPREAD * parameters[-1])
        return weights, parameters[count:-1] @ self.bends

    def posterior(self, parameters: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        weights, bend = self.unpack(parameters)
        return np.tensordot(weights, self.sums, 1), self.curves, weights @ self.bases + bend

    def loss(self, parameters: np.ndarray, mix: np.ndarray) -> tuple[float, np.ndarray]:
        """The loss per row, and its gradient."""
        checkpoint()
        scores, chosen = self.scorer(*self.posterior(parameters), mix), self.scorer.chosen
        by_sums, by_base = (
            (self.curves[:, chosen] @ scores.gradient).T,
            scores.gradient.sum(axis=1, dtype=float),
        )
        weights, _ = self.unpack(parameters)
        by_logs = weights * (np.tensordot(self.sums, by_sums, 2) + self.bases[:, chosen] @ by_base)
        by_shares = by_logs - weights / weights.sum() * by_logs.sum()
        gradient = np.r_[by_shares, self.bends[:, chosen] @ by_base, _SHARPNESS_SPREAD * by_logs.sum()]
        rows = len(scores.errors)
        return (scores.totals() @ mix + parameters @ parameters / 2) / rows, (gradient + parameters) / rows


@dataclass(frozen=True, eq=False)
class Jury:
    """The held-out rows of all folds, judging members that are made of `curves`."""

    design: Design
    folds: Sequence[Fold]
    axis: Axis
    curves: np.ndarray

    def sums(self, member: Member) -> np.ndarray:
        return held_out_sums(self.design, self.folds, member.tables)

    def scorer(self, precision: np.ndarray) -> Scorer:
        rows = np.concatenate([fold.held for fold in self.folds])
        return Scorer(
            self.axis.nodes, self.axis.ruler(precision).coarse_nodes(2.5, 48, 200), self.axis.targets[rows]
        )

    def weighing(self, members: Sequence[Member], shares: Sequence[float]) -> Weighing:
        precision = np.average([member.precision for member in members], axis=0, weights=shares)
        ruler = self.axis.ruler(precision)
        bends = np.vstack([0.3 * ruler.waves(4), 0.5 * ruler.clumps()])
        sums, bases = np.array([self.sums(m) for m in members]), np.array([m.base for m in members])
        return Weighing(self.scorer(precision), self.curves, sums, bases, np.log(shares), bends)

    def pool(
        self, members: Sequence[Member], shares: Sequence[float], emphasis: Emphasis, deadline: float
    ) -> Member:
        """`shares` are the members' weights before the rows have spoken."""

        def stop_when_late(_: np.ndarray) -> None:
            if time.monotonic() > deadline:
                raise StopIteration

        weighing = self.weighing(members, shares)
        parameters = np.zeros(len(members) + len(weighing.bends) + 1)
        for _ in range(2):  # the mix depends on the errors, which the first pass changes most
            mix = weighing.scorer(*weighing.posterior(parameters)).mix(emphasis)
            parameters = minimize(
                weighing.loss, parameters, (mix,), "L-BFGS-B", jac=True, bounds=[(-20, 20)] * len(parameters),
                callback=stop_when_late, options={"maxfun": 15, "ftol": 1e-5, "gtol": 1e-4},
            ).x  # fmt: skip
        return Member.pooled(members, *weighing.unpack(parameters))

    def prune(self, member: Member, deadline: float) -> Member:
        """Zero the terms that are slight and do not help, weakest first, while it costs under one nat."""
        scorer, tables, sums = self.scorer(member.precision), member.tables.copy(), self.sums(member)
        whole = scorer(sums, self.curves, member.base)
        mix = whole.mix(ON_ERROR)
        best = whole.totals() @ mix
        shift_of = self._shifts(member)
        for j in sorted(range(len(self.design.columns)), key=shift_of):
            checkpoint()
            if time.monotonic() > deadline:
                break
            block = self.design.block(j)
            mean = self.design.columns[j].mass @ tables[:, block]
            own = np.concatenate([tables[:, block], -mean[:, None]], axis=1)
            fewer = sums - held_out_sums(self.design.select(np.array([j])), self.folds, own)
            scores = scorer(fewer, self.curves, member.base)
            slight = np.sum((scores.errors - whole.errors) ** 2) <= SLIGHT * whole.totals()[0]
            if slight and scores.totals() @ mix < best + 1:
                sums, whole, best = fewer, scores, min(best, scores.totals() @ mix)
                tables[:, block] = 0
                tables[:, -1] += mean
        return Member(tables, member.base, member.precision)

    def calibrate(self, member: Member) -> Member:
        """Sharpen or flatten the posterior until its central intervals cover as many rows as they claim.

        The binomial evidence for a change is set against its cost in the loss, so few rows change little.
        """
        scorer, sums = self.scorer(member.precision), self.sums(member)
        mix = scorer(sums, self.curves, member.base).mix(ON_ERROR)

        def cost(log_factor: float) -> float:
            checkpoint()
            posterior = np.exp(log_factor) * sums, self.curves, np.exp(log_factor) * member.base
            covered = np.mean(np.abs(scorer.levels(*posterior) - 0.5) < COVERAGE / 2)
            miss = len(sums) * (covered - COVERAGE) ** 2 / (2 * COVERAGE * (1 - COVERAGE))
            return miss + scorer(*posterior).totals() @ mix + 0.5 * (log_factor / _SHARPNESS_SPREAD) ** 2

        log_factor, least = 0.0, cost(0)
        for step in (0.4, 0.2, 0.1, 0.05):
            least, log_factor = min(
                (least, log_factor), *((cost(f), f) for f in (log_factor - step, log_factor + step))
            )
        return member.scaled(np.exp(log_factor))

    def serial_correlation(self, member: Member) -> float:
        """Of the held-out errors' ranks, between each row and the next. Zero if chance could explain it."""
        rows = np.concatenate([fold.held for fold in self.folds])
        errors = self.scorer(member.precision)(self.sums(member), self.curves, member.base).errors
        ranks = np.full(len(self.design), np.nan)
        ranks[rows] = (rankdata(errors) - 0.5) / len(rows) - 0.5
        products = ranks[1:] * ranks[:-1]
        products = products[~np.isnan(products)]
        return float(12 * products.mean()) if 12 * products.sum() > 5 * np.sqrt(len(products)) else 0.0

    def _shifts(self, member: Member) -> Callable[[int], float]:
        """How far a column's term tilts the posterior, roughly."""
        slopes = np.diff(
            self.curves[
                :, np.searchsorted(self.axis.nodes, np.quantile(self.axis.targets, np.linspace(0, 1, 9)))
            ]
        )
        tilts = ((member.tables[-1] @ slopes) ** 2).sum(axis=1)
        return lambda j: float(self.design.columns[j].mass @ tilts[self.design.block(j)])
