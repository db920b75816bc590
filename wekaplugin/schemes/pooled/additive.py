"""Additive fits of a warped target. Each is a naive Bayes model whose terms are g_j(x) times the warp."""

import time
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.linalg import solve_triangular
from scipy.special import softmax

from wekaplugin.parallel import checkpoint
from wekaplugin.schemes.pooled import gibbs
from wekaplugin.schemes.pooled.design import Design
from wekaplugin.schemes.pooled.shapes import Kind

RATIOS = np.r_[0.0, 4.0 ** np.arange(-7, 11)]
"""The variances that a shape may have, over the noise's. Zero leaves the shape out."""

FIRST_RATIOS = np.array([1, 1 / 4, 1 / 16, 1 / 64])
"""For each kind of shape, where the sampler starts."""

PENALTIES = 10.0 ** np.arange(-6, 2.1, 0.25)
"""Ridge penalties, per row."""

SWEEPS = 10


@dataclass(frozen=True, eq=False)
class LeastSquares:
    """The centred normal equations of some rows, over all shapes, for several targets at once.

    Shape s is of the design's column owners[s]. It has the weights from bounds[s] to bounds[s + 1], and its
    block of `gram` is diagonal. `basis` turns weights into a table.
    """

    rows: int
    owners: np.ndarray
    kinds: np.ndarray
    bounds: np.ndarray
    basis: np.ndarray
    gram: np.ndarray
    moments: np.ndarray
    squares: np.ndarray
    means: np.ndarray

    @classmethod
    def of(cls, design: Design, targets: np.ndarray) -> "LeastSquares":
        rows, means = len(design), targets.mean(axis=0)
        by_knots, totals = design.products(np.ascontiguousarray(np.c_[np.ones(rows), targets - means]))
        counts = totals[:, 0]
        by_knots -= np.outer(counts, counts / rows)
        owners = np.array([j for j, column in enumerate(design.columns) for _ in column.shapes])
        shapes = [shape for column in design.columns for shape in column.shapes]
        bounds = np.cumsum([0, *(shape.columns.shape[1] for shape in shapes)])
        blocks = [(design.block(j), slice(*bounds[s : s + 2])) for s, j in enumerate(owners)]
        basis = np.zeros((len(counts) + 1, bounds[-1]))
        half, gram = np.empty((bounds[-1], len(counts))), np.empty((bounds[-1], bounds[-1]))
        for shape, (knots, own) in zip(shapes, blocks, strict=True):
            _, rotation = np.linalg.eigh(shape.columns.T @ by_knots[knots, knots] @ shape.columns)
            basis[knots, own] = shape.columns @ rotation
            half[own] = basis[knots, own].T @ by_knots[knots]
        for knots, own in blocks:
            gram[own] = basis[knots, own].T @ half[:, knots].T
        basis[-1] = -counts @ basis[:-1] / rows
        kinds = np.array([shape.kind for shape in shapes], np.int64)
        squares = ((targets - means) ** 2).sum(axis=0) + 1e-9
        return cls(rows, owners, kinds, bounds, basis, gram, totals[:, 1:].T @ basis[:-1], squares, means)

    def ridge(self) -> np.ndarray:
        """A table with a column per target: lines and labels only, averaged over PENALTIES by evidence."""
        chosen = np.repeat(self.kinds <= Kind.LABELS, np.diff(self.bounds))
        variances, directions = np.linalg.eigh(self.gram[np.ix_(chosen, chosen)])
        variances, penalties = np.maximum(variances, 0)[:, None], self.rows * PENALTIES
        projected, shrink = self.moments[:, chosen] @ directions, 1 / (variances + penalties)
        unexplained = np.maximum(self.squares[:, None] - projected**2 @ shrink, 1e-12)
        evidence = -0.5 * (
            (self.rows - 1) * np.log(unexplained) + np.log1p(variances / penalties).sum(axis=0)
        )
        table = self.basis[:, chosen] @ (directions @ (projected * (softmax(evidence, axis=1) @ shrink.T)).T)
        table[-1] += self.means
        return table

    def bayes_average(self, rounds: int, random: np.random.Generator, deadline: float) -> np.ndarray:
        """Likewise: the posterior mean under a spike-and-slab prior on every shape, by Gibbs sampling."""
        spread = RATIOS * np.maximum(np.diag(self.gram), 0)[:, None]
        shrink, occam = RATIOS / (1 + spread), 0.5 * np.add.reduceat(np.log1p(spread), self.bounds[:-1])
        levels = np.tile(np.searchsorted(RATIOS, FIRST_RATIOS)[self.kinds], (len(self.means), 1))
        draws: list[np.ndarray] = []
        while len(draws) < rounds and (not draws or time.monotonic() < deadline):
            draws.append(np.zeros(self.moments.shape))
            for target, total in enumerate(draws[-1]):
                checkpoint()
                weights, noise = self._draw_jointly(target, levels[target], random)
                residual = self.moments[target] - self.gram @ weights
                uniforms = random.random((SWEEPS, len(self.kinds) + len(Kind)))
                normals = random.standard_normal((SWEEPS, len(weights)))
                gibbs.sweep(
                    self.gram, self.bounds, self.kinds, shrink, occam, _priors(), noise, uniforms, normals,
                    levels[target], weights, residual, total,
                )  # fmt: skip
        table = self.basis @ np.mean(draws[len(draws) // 4 :], axis=0).T / SWEEPS
        table[-1] += self.means
        return table

    def best_columns(self, target: int, most: int) -> np.ndarray:
        """Forward selection: add the column that raises the evidence most, given those chosen so far."""
        sizes = np.diff(self.bounds)
        owner = np.repeat(self.owners, sizes)
        precision = self.gram + np.diag(1 / np.repeat(FIRST_RATIOS[self.kinds], sizes))
        moments, unexplained = self.moments[target], self.squares[target]
        blocks = {j: slice(*np.searchsorted(owner, [j, j + 1])) for j in np.unique(owner)}
        log_ratios = np.log(np.repeat(FIRST_RATIOS[self.kinds], sizes))

        def explained(own: slice) -> float:
            return min(
                moments[own] @ np.linalg.solve(precision[own, own], moments[own]), unexplained * (1 - 1e-9)
            )

        def cost(j: int) -> float:
            own = blocks[j]
            occam = np.linalg.slogdet(precision[own, own])[1] + log_ratios[own].sum()
            return (self.rows - 1) * np.log(unexplained - explained(own)) + occam

        chosen: list[int] = []
        while blocks and len(chosen) < most:
            checkpoint()
            chosen.append(min(blocks, key=cost))
            own = blocks.pop(chosen[-1])
            unexplained -= explained(own)
            through = np.linalg.solve(precision[own, own], precision[own])
            moments, precision = moments - moments[own] @ through, precision - precision[:, own] @ through
        return np.sort(chosen)

    def _draw_jointly(
        self, target: int, levels: np.ndarray, random: np.random.Generator
    ) -> tuple[np.ndarray, float]:
        """The noise variance and all weights at once: one shape at a time mixes slowly where they overlap."""
        ratios, squares = np.repeat(RATIOS[levels], np.diff(self.bounds)), self.squares[target]
        active = np.flatnonzero(ratios)
        precision = self.gram.take(active, axis=0).take(active, axis=1)
        precision.flat[:: len(active) + 1] += 1 / ratios[active] + 1e-10 * self.rows
        factor = np.linalg.cholesky(precision)
        whitened = solve_triangular(factor, self.moments[target, active], lower=True, check_finite=False)
        noise = max(squares - whitened @ whitened, 1e-10 * squares) / random.chisquare(max(self.rows - 1, 1))
        whitened += np.sqrt(noise) * random.standard_normal(len(active))
        weights = np.zeros(len(ratios))
        weights[active] = solve_triangular(factor, whitened, trans="T", lower=True, check_finite=False)
        return weights, noise


@cache
def _priors() -> np.ndarray:
    """A column for each log prior over RATIOS that a kind of shape can have, ending in its own log prior."""
    levels = np.arange(1, len(RATIOS))
    slabs = softmax(-np.abs(levels - levels[:, None]), axis=0)
    typical = np.exp(-0.5 * ((levels - 6.5) / 3) ** 2)
    spikes = (0.05, 0.3, 0.6, 0.9)
    return np.log(np.hstack([np.vstack([np.full(len(levels), s), (1 - s) * slabs, typical]) for s in spikes]))
