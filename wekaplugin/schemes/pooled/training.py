"""From training rows to one pooled model."""

import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from wekaplugin import progress
from wekaplugin.model.model import Model
from wekaplugin.model.tables import CurvePrior, Knots, Labels, Table
from wekaplugin.parallel import Pool
from wekaplugin.schemes.pooled import refinement
from wekaplugin.schemes.pooled.additive import LeastSquares
from wekaplugin.schemes.pooled.axis import Axis
from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.knots import fenced
from wekaplugin.schemes.pooled.member import (
    Fold,
    Member,
    Split,
    held_out_sums,
    split_at_random,
    split_in_order,
)
from wekaplugin.schemes.pooled.pooling import Jury
from wekaplugin.schemes.pooled.scoring import ON_DENSITY, ON_ERROR
from wekaplugin.schemes.pooled.screening import screen

MOST_ATTRIBUTES = 400
MOST_WEIGHTS = 1000
"""About this many in one additive fit, whose time grows with their cube."""

_LEAST_CELLS_FOR_THREADS = 5000
_PRODUCTS_PER_SECOND = 1e7  # rows x attributes^2 that a fit may take on, for each second of its limit


@dataclass(frozen=True)
class Settings:
    time_limit: float | None
    max_features: int | None
    ordered: bool
    seed: int
    slots: int


class Outcome(NamedTuple):
    posterior: Model
    serial_correlation: float


@dataclass(frozen=True, eq=False)
class _AdditiveJob:
    design: Design
    warped: np.ndarray
    max_features: int | None
    seconds: float


def train(X: np.ndarray, y: np.ndarray, is_nominal: Sequence[bool], settings: Settings) -> Outcome:
    started, limit = time.monotonic(), settings.time_limit or np.inf
    random = np.random.default_rng(settings.seed)
    affordable = max(1000, limit * _PRODUCTS_PER_SECOND / (min(X.shape[1], MOST_ATTRIBUTES) + 10) ** 2)
    if len(y) > affordable:  # a pass over the rows cannot stop halfway
        rows = np.sort(random.choice(len(y), int(affordable), replace=False))
        X, y = X[rows], y[rows]
    if not np.ptp(y):
        return Outcome(Model(CurvePrior(float(y[0]), np.zeros(1), np.zeros(1), np.zeros(0)), ()), 0.0)
    with _one_blas_thread(), progress.task("Pooling fits", 2 + len(refinement.STYLES)) as advance:
        slots = settings.slots if X.size >= _LEAST_CELLS_FOR_THREADS else 1
        axis = Axis.of(fenced(y))
        splits = split_in_order(len(y)) if settings.ordered else split_at_random(axis.targets, random)
        design, folds = _lay_out(X, is_nominal, axis, splits, limit)
        curves = axis.warps()
        job = _AdditiveJob(design, axis.at_targets(curves), settings.max_features, limit)
        folds, members, shares = _fit_additive(job, folds, axis, random, slots)
        jury = Jury(design, folds, axis, curves)
        model = jury.pool(members, shares, ON_DENSITY, started + 0.55 * limit)
        advance()
        if refinement.STYLES and len(folds[-1].columns) and time.monotonic() < started + 0.55 * limit:
            jury = replace(
                jury, curves=np.vstack([curves, axis.ruler(model.precision).waves(refinement.WAVES)])
            )
            members = [model.widened(refinement.WAVES)]
            for done, style in enumerate(refinement.STYLES):
                now = time.monotonic()
                deadline = now + (started + 0.7 * limit - now) / (len(refinement.STYLES) - done)
                members.append(refinement.refine(jury, members[0], style, random, slots, deadline))
                advance()
            model = jury.pool(members, [1, *[2] * len(refinement.STYLES)], ON_ERROR, started + 0.8 * limit)
        model = jury.calibrate(jury.prune(model, started + limit))
        return Outcome(_assemble(jury, model), jury.serial_correlation(model))


def _lay_out(
    X: np.ndarray, is_nominal: Sequence[bool], axis: Axis, splits: list[Split], limit: float
) -> tuple[Design, list[Fold]]:
    """A short time limit means fewer weights and attributes, since a linear solve cannot stop halfway."""
    weights = MOST_WEIGHTS * min(1, np.sqrt(limit / 10))
    most = int(max(min(max(len(X), 100), MOST_ATTRIBUTES * weights / MOST_WEIGHTS), 30))
    screened = screen(X, is_nominal, axis.targets, [rows for rows, _ in splits], most)
    design = Design.of(
        X, is_nominal, np.unique(np.concatenate(screened)), weights / max(len(screened[-1]), 1)
    )
    attributes = [column.attribute for column in design.columns]
    columns = (np.flatnonzero(np.isin(attributes, own)) for own in screened)
    return design, [Fold(*split, own) for split, own in zip(splits, columns, strict=True)]


def _fit_additive(
    job: _AdditiveJob, folds: list[Fold], axis: Axis, random: np.random.Generator, slots: int
) -> tuple[list[Fold], list[Member], list[float]]:
    """Two members for each warp, and their shares. Under `max_features` the folds lose columns.

    An estimate s of the warp T, with held-out variance v, is the log posterior (s T - T^2 / 2) / v + log T'.
    """
    job = replace(job, seconds=0.3 * job.seconds / -(-len(folds) // slots))
    with Pool(job, slots) as pool:
        fits = pool.map(_fit_fold, zip(folds, random.spawn(len(folds)), strict=True))
    folds, tables = [fold for fold, _ in fits], np.array([table for _, table in fits])
    estimates = held_out_sums(job.design, folds, tables)
    warps, held = axis.warps(), job.warped[np.concatenate([fold.held for fold in folds])]
    members, shares = [], []
    for index in range(tables.shape[2]):
        warp = index % len(warps)
        curve, slope = warps[warp], np.gradient(warps[warp], axis.nodes)
        # No narrower than the nodes can show, or the mean would jump from one to the next.
        floor = 0.3 * np.mean(np.interp(axis.targets, axis.nodes, np.gradient(curve)) ** 2)
        error = np.mean((estimates[:, index] - held[:, warp]) ** 2)
        variance = max(error, floor)
        shares.append((2 if index < len(warps) else 1) * variance / max(error, 1e-8 * floor))
        own = tables[:, :, index, None] * np.eye(len(warps))[warp] / variance
        members.append(Member(own, np.log(slope) - curve**2 / (2 * variance), slope**2 / variance))
    return folds, members, shares


def _fit_fold(job: _AdditiveJob, task: tuple[Fold, np.random.Generator]) -> tuple[Fold, np.ndarray]:
    """A table with a column for each warp's Bayes average, and then for each warp's ridge regression."""
    (fold, random), deadline = task, time.monotonic() + job.seconds
    table = np.zeros((job.design.starts[-1] + 1, 2 * job.warped.shape[1]))
    if not len(fold.columns):
        table[-1] = np.tile(job.warped[fold.train].mean(axis=0), 2)
        return fold, table
    design, warped = job.design.take(fold.train), job.warped[fold.train]
    system = LeastSquares.of(design.select(fold.columns), warped)
    if job.max_features is not None and job.max_features < len(fold.columns):
        fold = replace(
            fold, columns=fold.columns[system.best_columns(warped.shape[1] // 2, job.max_features)]
        )
        system = LeastSquares.of(design.select(fold.columns), warped)
    rounds = (10 if len(system.gram) < 500 else 5) * (1 if len(fold.held) else 2)
    average, ridge = system.bayes_average(rounds, random, deadline), system.ridge()
    # A line that was fitted beside a curve may only offset it, so it is no guide to what lies beyond.
    average = design.select(fold.columns).extrapolated(average, ridge)
    table[job.design.slots(fold.columns)] = np.c_[average, ridge]
    return fold, table


def _assemble(jury: Jury, model: Member) -> Model:
    """Half the fit on all rows, and half the mean of the folds' fits, if they use the same attributes."""
    design, axis, folds = jury.design, jury.axis, jury.folds
    table = model.tables[-1]
    if all(np.array_equal(fold.columns, folds[-1].columns) for fold in folds):
        table = (table + model.tables[:-1].mean(axis=0)) / 2
    terms = tuple(
        Table.of_known(c.attribute, (Labels.apart if c.knots.is_nominal else Knots)(c.knots.values), points)
        for j, c in enumerate(design.columns)
        if (points := table[design.block(j)]).any()
    )
    prior = model.base + table[-1] @ jury.curves
    return Model(CurvePrior(axis.origin, axis.span * axis.nodes, prior - prior.max(), jury.curves), terms)


_blas_lock = threading.Lock()
_blas_limit = ExitStack()
_blas_users = 0


@contextmanager
def _one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads. Its limit is the whole process's, so the last fit lifts it."""
    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()
