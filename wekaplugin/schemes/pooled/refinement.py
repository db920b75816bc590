"""Gradient descent on a model's own posterior, which frees each term to vary with the target.

An additive fit moves every posterior alike. A refined term can act on high targets and not on low ones, or
change the spread. Which targets a row is near depends on its other attributes, so this captures
interactions, and the model still has one term for each attribute.
"""

import time
from dataclasses import dataclass

import numpy as np

from wekaplugin.model.outcomes import node_widths
from wekaplugin.parallel import Pool, checkpoint
from wekaplugin.schemes.pooled import kernels
from wekaplugin.schemes.pooled.design import Column, Design
from wekaplugin.schemes.pooled.member import Fold, Member
from wekaplugin.schemes.pooled.pooling import Jury
from wekaplugin.schemes.pooled.scoring import ON_ERROR, Scorer
from wekaplugin.schemes.pooled.shapes import Kind, principal_components

WAVES = 16
BATCH = 256
MOST_STEPS = 2000
_LEAST_STEPS = 20
_LONGEST_RULER = 100  # deviations across the targets; a sharper posterior would need too many nodes


@dataclass(frozen=True)
class Style:
    """`sharpness` scales the starting log posterior. `steps` is the pace of steps beside lines and curves.

    An attribute learns at a pace of its additive effect to the power `focus`.
    """

    sharpness: float
    steps: float
    focus: float


STYLES = (Style(1.0, 0.3, 0.7), Style(0.4, 0.05, 0.3))
"""One for fine detail in the strong attributes, and a broad, smooth one for interactions among all."""


class Descent:
    """One fold's fit of a table over the last WAVES of the curves, added to a fixed start."""

    def __init__(
        self,
        design: Design,
        bases: list[np.ndarray],
        start: np.ndarray,
        curves: np.ndarray,
        nodes: np.ndarray,
        targets: np.ndarray,
    ) -> None:
        """`start` holds each row's fixed amounts of the other curves."""
        flat = np.concatenate([basis.ravel() for basis in bases], dtype=np.float32)
        bounds = np.cumsum([0, *(basis.shape[1] for basis in bases)])
        arrays = (np.ascontiguousarray(array, np.float32) for array in (start, curves, nodes, targets))
        self.problem = kernels.Problem(design.left, design.share, design.starts, flat, bounds, *arrays)
        self._state = np.zeros((4, (bounds[-1] + 1) * WAVES), np.float32)
        self._steps = 0

    def advance(self, batches: np.ndarray, rate: float, mix: np.ndarray, deadline: float) -> np.ndarray:
        """Take a step for each batch of rows. The table is from recent weights' mean, to calm the noise."""
        problem = self.problem
        for first in range(0, len(batches), _LEAST_STEPS):
            checkpoint()
            if time.monotonic() > deadline:
                break
            some = batches[first : first + _LEAST_STEPS]
            kernels.descend(problem, some, mix, np.float32(rate), self._steps, self._state)
            self._steps += len(some)
        table, recent = (
            np.empty((problem.starts[-1] + 1, WAVES), np.float32),
            self._state[3].reshape(-1, WAVES),
        )
        kernels.expand(problem.bases, problem.starts, problem.bounds, recent, table, False)
        return table


def refine(
    jury: Jury, start: Member, style: Style, random: np.random.Generator, slots: int, deadline: float
) -> Member:
    """Descend in all folds side by side, and keep the step at which the held-out rows were served best."""
    design, folds, axis = jury.design, jury.folds, jury.axis
    sharpness = min(style.sharpness, (_LONGEST_RULER / axis.ruler(start.precision).length) ** 2)
    bases = _bases(jury, start, style)
    start = start.scaled(sharpness)
    chosen = axis.ruler(start.precision).coarse_nodes(1.5, 28, 128)
    scorer = Scorer(axis.nodes, chosen, jury.scorer(start.precision).targets)
    base = start.base[chosen] + np.log(node_widths(axis.nodes[chosen]))
    curves = np.vstack([base, jury.curves[:, chosen]])
    descents = []
    for fold, table in zip(folds, start.tables, strict=True):
        fixed = np.c_[np.ones(len(design)), design.sums(table[:, :-WAVES])]
        own = [bases[j] for j in fold.columns]
        descents.append(
            Descent(design.select(fold.columns), own, fixed, curves, axis.nodes[chosen], axis.targets)
        )
    # Few rows are soon overfitted, and many attributes all move the same sums.
    rate = 0.05 * np.sqrt(min(1, len(design) / 2000) * sharpness / len(folds[-1].columns))

    first = scorer(jury.sums(start), jury.curves, start.base)
    totals = first_totals = first.totals() + 1e-20
    first_mix = first.mix(ON_ERROR)
    best, least_loss, best_step, step = start, np.inf, 0, 0
    with Pool(descents, slots) as pool:
        while step < MOST_STEPS and step <= 1.5 * best_step + _LEAST_STEPS and time.monotonic() < deadline:
            steps = max(_LEAST_STEPS, step // 4)
            mix = (first_mix * np.r_[(first_totals / totals)[:2], 1]).astype(np.float32)
            jobs = [(k, _batches(fold, steps, random), rate, mix, deadline) for k, fold in enumerate(folds)]
            tables = start.tables.copy()
            for fold, table, change in zip(folds, tables, pool.map(_advance, jobs), strict=True):
                table[design.slots(fold.columns), -WAVES:] += change
            member = Member(tables, start.base, start.precision)
            totals = scorer(jury.sums(member), jury.curves, member.base).totals() + 1e-20
            loss = first_mix @ np.r_[(first_totals * np.log(totals / first_totals))[:2], totals[2]]
            step += steps
            if loss < least_loss:
                best = Member(tables, start.base, start.precision * min(first_totals[0] / totals[0], 10))
                least_loss, best_step = loss, step
    return best


def _advance(descents: list[Descent], job: tuple[int, np.ndarray, float, np.ndarray, float]) -> np.ndarray:
    return descents[job[0]].advance(*job[1:])


def _batches(fold: Fold, steps: int, random: np.random.Generator) -> np.ndarray:
    size = min(BATCH, len(fold.train))
    passes = [random.permutation(fold.train) for _ in range(-(-steps * size // len(fold.train)))]
    return np.concatenate(passes)[: steps * size].reshape(steps, size)


def _bases(jury: Jury, start: Member, style: Style) -> list[np.ndarray]:
    """Each column's functions. Adam moves all weights alike, so a function's size sets its pace."""
    design, axis = jury.design, jury.axis
    ends = np.quantile(axis.targets, [0.02, 0.98])
    tilts = start.tables[-1] @ [np.diff(np.interp(ends, axis.nodes, curve))[0] for curve in jury.curves]
    effects = (
        np.sqrt([column.mass @ tilts[design.block(j)] ** 2 for j, column in enumerate(design.columns)]) + 1e-9
    )
    used = jury.folds[-1].columns
    paces = (effects / np.sqrt(np.mean(effects[used] ** 2)) + 0.1) ** style.focus
    paces /= np.sqrt(np.mean(paces[used] ** 2))
    return [pace * _basis(column, style) for pace, column in zip(paces, design.columns, strict=True)]


def _basis(column: Column, style: Style) -> np.ndarray:
    functions = np.hstack(
        [shape.columns * (style.steps if shape.kind == Kind.STEPS else 1) for shape in column.shapes]
    )
    if column.knots.is_nominal:
        return functions
    mass = column.mass / column.mass.sum()
    functions = principal_components(functions, mass, 32)
    functions[[0, -1]] = functions[[1, -2]]  # no training row says what they should do beyond the ends
    return functions / np.sqrt(mass @ functions[:, 0] ** 2)
