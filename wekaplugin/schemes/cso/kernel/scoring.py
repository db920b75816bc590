"""The training RMSE of NBR fitted to each of many small tables."""

from typing import Any

import numpy as np

from wekaplugin.compiling import lean_kernel, spliced
from wekaplugin.model.densities.kernels import FARTHEST, MARGIN
from wekaplugin.model.outcomes import node_widths
from wekaplugin.schemes.cso.kernel.fitting import STEEPNESS, fit
from wekaplugin.schemes.cso.kernel.layout import BATCH, LOOKAHEAD, QUAD, KernelLayout
from wekaplugin.schemes.cso.kernel.simd import (
    BIAS,
    LANES,
    argmax,
    compiled,
    exp2,
    fma,
    full,
    highest,
    load,
    log2,
    mantissa,
    maximum,
    minimum,
    prefetch,
    store,
    tallied,
    tally,
    total,
)
from wekaplugin.schemes.cso.kernel.workspace import GRID, WIDTHS, Workspace

_STRIP = 2 * LANES  # grid points mixed at once; with more, the four sums would spill from the registers
_CACHE_LINE = 16  # grid points
_STEPS = np.arange(GRID, dtype=np.float32)
_TRAPEZOID = node_widths(np.arange(GRID)).astype(np.float32)
_NEGLIGIBLE = np.float32(-90)  # log2; far below the floor of W, and far above the denormals


@lean_kernel
def score(
    tables: np.ndarray, layout: KernelLayout, work: Workspace, use_mean: bool, errors: np.ndarray
) -> None:
    for index in range(len(tables)):
        errors[index] = _rmse(tables[index], layout, work, use_mean)


@spliced
def _rmse(table: np.ndarray, layout: KernelLayout, work: Workspace, use_mean: bool) -> float:
    y_low, y_span = fit(table, layout, work)
    y_low, y_span = y_low / layout.unit, y_span / layout.unit
    grid_low, grid_step = y_low - MARGIN * y_span, (1 + 2 * MARGIN) * y_span / (GRID - 1)
    squares = 0.0
    for block, first_row, rows, first, end, entries_start in layout.panels:
        for j in range(first, end):
            start, count, entry = layout.segments[block, j]
            if j < layout.numeric_count:
                _tabulate_numeric(j, layout.values[start:], count, work.table[entry:], work)
            else:
                _tabulate_nominal(
                    j, j - layout.numeric_count, layout.values[start:], count, work.table[entry:], work
                )
        _add_terms(layout.entries[entries_start:], rows, (end - first + QUAD - 1) // QUAD, first == 0, work)
        if end == len(layout.columns):
            targets, weights = layout.targets[first_row:], layout.weights[first_row:]
            for row in range(rows):
                position = _mean(work.log_posteriors, row) if use_mean else _mode(work.log_posteriors, row)
                squares += weights[row] * (grid_low + grid_step * position - targets[row]) ** 2
    return layout.unit * np.sqrt(squares) if squares < np.inf else np.inf


@compiled
def _tabulate_numeric(j: int, values: np.ndarray, count: int, table: np.ndarray, work: Workspace) -> None:
    """table[v] = sum_k W_k K(x_v - x_k), over the largest K. It may write past `count` entries."""
    n = len(work.y)
    if work.x_scale[j] == 0:
        _say_nothing(table, count)
        return
    x_choice, y_choice = divmod(int(work.width_choice[j]), WIDTHS)
    # Of (x - x_k)^2, the x^2 is the same for every k and drops out, which leaves a line in x.
    steepness = STEEPNESS[x_choice] * np.float32(n)
    for k in range(n):
        work.slopes[k] = np.float32(-2) * steepness * work.x[k, j]
        work.intercepts[k] = steepness * work.x[k, j] * work.x[k, j]
    shares, kernels = work.shares[y_choice], work.x_kernels
    for start in range(0, count, BATCH):
        x = fma(load(values, start, BATCH), work.x_scale[j], work.x_shift[j])
        x = minimum(maximum(x, -FARTHEST), FARTHEST)
        top = full(-np.inf, BATCH)
        for k in range(n):
            line = fma(x, work.slopes[k], work.intercepts[k])
            store(kernels, k, line)
            top = maximum(top, line)
        for k in range(n):
            store(kernels, k, exp2(maximum(load(kernels, k, BATCH) - top, _NEGLIGIBLE)))
        for lane in range(0, min(BATCH, count - start), 4):
            _mix_four(shares, kernels, np.uintp(lane), table, start + lane)


@compiled
def _mix_four(shares: np.ndarray, kernels: np.ndarray, v: np.uintp, table: np.ndarray, entry: int) -> None:
    """Four sums at once hide the latency of each. `v` is unsigned, or numba tests it for a wrap-around."""
    for point in range(0, GRID, _STRIP):
        sum0 = sum1 = sum2 = sum3 = full(0, _STRIP)
        for k in range(len(shares)):
            share = load(shares, (k, point), _STRIP)
            sum0 = fma(share, kernels[k, v], sum0)
            sum1 = fma(share, kernels[k, v + np.uintp(1)], sum1)
            sum2 = fma(share, kernels[k, v + np.uintp(2)], sum2)
            sum3 = fma(share, kernels[k, v + np.uintp(3)], sum3)
        store(table, (entry, point), sum0)
        store(table, (entry + 1, point), sum1)
        store(table, (entry + 2, point), sum2)
        store(table, (entry + 3, point), sum3)


@compiled
def _tabulate_nominal(
    j: int, nominal: int, codes: np.ndarray, count: int, table: np.ndarray, work: Workspace
) -> None:
    _say_nothing(table, count)
    for k in range(len(work.y)):
        if work.first_of_label[nominal, k]:
            entry = 0
            for v in range(count):
                entry += codes[v] < work.x[k, j]
            if entry < count and codes[entry] == work.x[k, j]:
                store(table, entry, load(work.label_factors, (nominal, k), GRID))


@compiled
def _say_nothing(table: np.ndarray, count: int) -> None:
    for entry in range(count):
        store(table, entry, full(1, GRID))


@compiled
def _add_terms(entries: np.ndarray, rows: int, quads: int, is_first: bool, work: Workspace) -> None:
    """Add one panel's terms to each row's log posterior.

    The factors are multiplied, and after each quad the product's exponent is set aside, for each grid point
    on its own. So nothing underflows, and a row needs one logarithm.
    """
    table = work.table
    at = np.uintp(0)
    for row in range(rows):
        product, exponents = full(1, GRID), full(0, GRID)
        for quad in range(quads):
            if quad:
                product, exponents = mantissa(product), tally(exponents, product)
            product = product * _pair(table, entries, at) * _pair(table, entries, at + np.uintp(2))
            at += np.uintp(QUAD)
        logs = load(work.log_prior, 0, GRID) if is_first else load(work.log_posteriors, row, GRID)
        exponents = tallied(exponents) - BIAS * max(quads - 1, 0)
        store(work.log_posteriors, row, logs + exponents + log2(product))


@compiled
def _pair(table: np.ndarray, entries: np.ndarray, at: np.uintp) -> Any:
    for ahead in (LOOKAHEAD, LOOKAHEAD + 1):
        _prefetch_entry(table, entries[at + np.uintp(ahead)])
    return load(table, entries[at], GRID) * load(table, entries[at + np.uintp(1)], GRID)


@compiled
def _prefetch_entry(table: np.ndarray, entry: int) -> None:
    for point in range(0, GRID, _CACHE_LINE):
        prefetch(table, (entry, point))


@compiled
def _mode(log_posteriors: np.ndarray, row: int) -> np.float32:
    """In grid steps, as `posterior.peak_position`."""
    best = argmax(load(log_posteriors, row, GRID))
    if best == 0 or best == GRID - 1:
        return np.float32(best)
    left = log_posteriors[row, best] - log_posteriors[row, best - 1]
    right = log_posteriors[row, best] - log_posteriors[row, best + 1]
    return np.float32(best) + np.float32(0.5) * (left - right) / (left + right)


@compiled
def _mean(log_posteriors: np.ndarray, row: int) -> np.float32:
    logs = load(log_posteriors, row, GRID)
    mass = exp2(maximum(logs - highest(logs), _NEGLIGIBLE)) * load(_TRAPEZOID, 0, GRID)
    return total(mass * load(_STEPS, 0, GRID)) / total(mass)
