"""NBR fitted to one small table. It mirrors `nbr.fitting` at the COARSE resolution, with logs in base 2."""

from typing import Any

import numpy as np

from wekaplugin.compiling import spliced
from wekaplugin.model.densities.kernels import MARGIN
from wekaplugin.schemes.cso.kernel.layout import KernelLayout
from wekaplugin.schemes.cso.kernel.simd import (
    LANES,
    argmax,
    compiled,
    exp2,
    fma,
    full,
    greater,
    load,
    log2,
    maximum,
    store,
)
from wekaplugin.schemes.cso.kernel.workspace import GRID, ONE, WIDTH_LANES, WIDTHS, Workspace
from wekaplugin.schemes.nbr.bandwidth import FACTORS
from wekaplugin.schemes.nbr.fitting import COARSE

_FLOOR = np.float32(COARSE.floor / np.log(2))
_GRID_Y = np.linspace(-MARGIN, 1 + MARGIN, GRID, dtype=np.float32)
# Spare lanes repeat the last factor, and so never win.
_FACTORS = np.array([*FACTORS, *[FACTORS[-1]] * (WIDTH_LANES - WIDTHS)], np.float32)
_LOG_FACTORS = np.log2(_FACTORS)
STEEPNESS = (-0.5 / np.log(2) / _FACTORS**2).astype(np.float32)
"""log2 of a kernel is this, times the rows in the estimate, times the squared distance."""


@spliced
def fit(table: np.ndarray, layout: KernelLayout, work: Workspace) -> tuple[float, float]:
    """Fill the workspace from `table`, whose last column is the target. Returns its low and span."""
    n = table.shape[0]
    y_low, y_span = _range(table, table.shape[1] - 1)
    for k in range(n):
        work.y[k] = (table[k, -1] - y_low) / y_span if y_span > 0 else 0.0
    store(work.log_prior, 0, log2(_kernel_sum(work.y, n)))
    if layout.numeric_count:
        _scale_numeric(table, layout, work)
        _fit_target_kernels(work)
        for first in range(0, layout.numeric_count, LANES):
            _choose_widths(first, work)
    for j in range(layout.numeric_count, len(layout.columns)):
        for k in range(n):
            work.x[k, j] = table[k, layout.columns[j]]
        _fit_labels(j, j - layout.numeric_count, work)
    return y_low, y_span


@compiled
def _kernel(squared_distance: Any, steepness: Any) -> Any:
    return exp2(maximum(squared_distance * steepness, _FLOOR))


@compiled
def _grid_kernel(y: float, steepness: float) -> Any:
    distance = load(_GRID_Y, 0, GRID) - y
    return _kernel(distance * distance, steepness)


@compiled
def _range(table: np.ndarray, column: int) -> tuple[float, float]:
    low = high = table[0, column]
    for k in range(1, table.shape[0]):
        low, high = min(low, table[k, column]), max(high, table[k, column])
    return low, high - low


@compiled
def _kernel_sum(y: np.ndarray, m: int) -> Any:
    """F(y) on the grid for the first m targets, at the width with the best leave-one-out likelihood."""
    choice = WIDTHS - 1
    if m > 1:
        steepness = load(STEEPNESS, 0, WIDTH_LANES) * m
        scores = load(_LOG_FACTORS, 0, WIDTH_LANES) * -m
        for i in range(m):
            others = full(0, WIDTH_LANES)
            for k in range(m):
                if k != i:
                    others += _kernel((y[i] - y[k]) * (y[i] - y[k]), steepness)
            scores += log2(others)
        choice = argmax(scores)
    result = full(0, GRID)
    for k in range(m):
        result += _grid_kernel(y[k], STEEPNESS[choice] * np.float32(m))
    return result * (np.sqrt(np.float32(m)) / _FACTORS[choice])


@compiled
def _fit_labels(j: int, nominal: int, work: Workspace) -> None:
    """P(v | y) for each label v, stored at the first row that has it."""
    n = len(work.y)
    is_first = work.first_of_label[nominal]
    is_first[:] = True
    all_labels = full(0, GRID)
    for first in range(n):
        if is_first[first]:
            m = 0
            for k in range(first, n):
                same = work.x[k, j] == work.x[first, j]
                work.members[m] = work.y[k]
                m += same  # no branch: labels are too irregular to predict
                is_first[k] &= (k == first) | (not same)
            label = _kernel_sum(work.members, m)
            store(work.label_factors, (nominal, first), label)
            all_labels += label
    scale = ONE / all_labels
    for first in range(n):
        if is_first[first]:
            store(
                work.label_factors, (nominal, first), load(work.label_factors, (nominal, first), GRID) * scale
            )


@compiled
def _scale_numeric(table: np.ndarray, layout: KernelLayout, work: Workspace) -> None:
    """To [-1/2, 1/2], where float32 is finest."""
    for j in range(layout.numeric_count):
        column = layout.columns[j]
        low, span = _range(table, column)
        middle, inverse = low + span / 2, (1 / span if span > 0 else 0.0)
        for k in range(table.shape[0]):
            work.x[k, j] = (table[k, column] - middle) * inverse
        work.x_scale[j] = layout.spreads[j] * inverse
        work.x_shift[j] = (layout.centres[j] - middle) * inverse


@compiled
def _fit_target_kernels(work: Workspace) -> None:
    """What all numeric attributes share: for each width of y, W on the grid and the kernels between rows."""
    n = len(work.y)
    for choice in range(WIDTHS):
        all_rows = full(0, GRID)
        for k in range(n):
            kernel = _grid_kernel(work.y[k], STEEPNESS[choice] * np.float32(n))
            store(work.shares, (choice, k), kernel)
            all_rows += kernel
        scale = ONE / all_rows
        for k in range(n):
            store(work.shares, (choice, k), load(work.shares, (choice, k), GRID) * scale)
    steepness = load(STEEPNESS, 0, WIDTH_LANES) * n
    for i in range(n):
        for k in range(i):
            distance = work.y[i] - work.y[k]
            kernels = _kernel(distance * distance, steepness)
            store(work.y_pairs, (i, k), kernels)
            store(work.y_pairs, (k, i), kernels)


@compiled
def _choose_widths(first: int, work: Workspace) -> None:
    """The best of the 5 x 5 pairs of widths, for LANES attributes side by side."""
    n = len(work.y)
    best, best_choice = full(-np.inf, LANES), full(0, LANES)
    for x_choice in range(WIDTHS):
        steepness = STEEPNESS[x_choice] * np.float32(n)
        for i in range(n):
            for k in range(i):
                distance = load(work.x, (i, first), LANES) - load(work.x, (k, first), LANES)
                kernel = _kernel(distance * distance, steepness)
                store(work.x_pairs, (i, k), kernel)
                store(work.x_pairs, (k, i), kernel)
        # One named vector for each width of y keeps them in registers.
        score0 = score1 = score2 = score3 = score4 = full(0, LANES)
        for i in range(n):
            sum0 = sum1 = sum2 = sum3 = sum4 = full(0, LANES)
            for k in range(n):  # the pair (i, i) holds zero
                kernel = load(work.x_pairs, (i, k), LANES)
                sum0 = fma(kernel, work.y_pairs[i, k, 0], sum0)
                sum1 = fma(kernel, work.y_pairs[i, k, 1], sum1)
                sum2 = fma(kernel, work.y_pairs[i, k, 2], sum2)
                sum3 = fma(kernel, work.y_pairs[i, k, 3], sum3)
                sum4 = fma(kernel, work.y_pairs[i, k, 4], sum4)
            score0 += log2(sum0)
            score1 += log2(sum1)
            score2 += log2(sum2)
            score3 += log2(sum3)
            score4 += log2(sum4)
        for y_choice, log_sums in enumerate((score0, score1, score2, score3, score4)):
            score = log_sums - np.float32(n) * (_LOG_FACTORS[x_choice] + _LOG_FACTORS[y_choice])
            best_choice = maximum(best_choice, greater(score, best) * (WIDTHS * x_choice + y_choice))
            best = maximum(score, best)
    store(work.width_choice, first, best_choice)
