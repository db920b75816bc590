"""The compiled loops over rows. Arrays are in C order, and float32 but for `add_products`."""

from typing import NamedTuple

import numpy as np

from wekaplugin.compiling import kernel

F = np.float32
_compiled = kernel(fastmath={"reassoc", "contract", "nsz"}, error_model="numpy")


@_compiled
def gather(
    left: np.ndarray, share: np.ndarray, starts: np.ndarray, table: np.ndarray, out: np.ndarray
) -> None:
    """out[row] = the table's last row + the sum over attributes of the table between two knots."""
    for row in range(left.shape[0]):
        for r in range(table.shape[1]):
            out[row, r] = table[len(table) - 1, r]
        for j in range(left.shape[1]):
            if left[row, j] >= 0:
                knot, ahead = starts[j] + left[row, j], share[row, j]
                for r in range(table.shape[1]):
                    out[row, r] += (F(1) - ahead) * table[knot, r] + ahead * table[knot + 1, r]


@_compiled
def scatter(
    left: np.ndarray, share: np.ndarray, starts: np.ndarray, values: np.ndarray, table: np.ndarray
) -> None:
    """The transpose of `gather`: overwrite `table` with each knot's total of the rows' `values`."""
    for knot in range(len(table)):
        for r in range(table.shape[1]):
            table[knot, r] = 0
    for row in range(left.shape[0]):
        for r in range(table.shape[1]):
            table[len(table) - 1, r] += values[row, r]
        for j in range(left.shape[1]):
            if left[row, j] >= 0:
                knot, ahead = starts[j] + left[row, j], share[row, j]
                for r in range(table.shape[1]):
                    table[knot, r] += (F(1) - ahead) * values[row, r]
                if ahead > 0:
                    for r in range(table.shape[1]):
                        table[knot + 1, r] += ahead * values[row, r]


@_compiled
def add_products(
    left: np.ndarray,
    share: np.ndarray,
    starts: np.ndarray,
    values: np.ndarray,
    half: np.ndarray,
    moments: np.ndarray,
) -> None:
    """Add to half of the Gram matrix, one pair of attributes at a time so that their block stays cached."""
    for j in range(left.shape[1]):
        for k in range(j + 1):
            part = 0.5 if j == k else 1.0
            for row in range(left.shape[0]):
                if left[row, j] < 0 or left[row, k] < 0:
                    continue
                a, b = starts[j] + left[row, j], starts[k] + left[row, k]
                near, far, other = part * (1.0 - share[row, j]), part * share[row, j], share[row, k]
                half[a, b] += near * (1.0 - other)
                half[a, b + 1] += near * other
                half[a + 1, b] += far * (1.0 - other)
                half[a + 1, b + 1] += far * other
                if j == k:
                    for column in range(values.shape[1]):
                        moments[a, column] += 2 * near * values[row, column]
                        moments[a + 1, column] += 2 * far * values[row, column]


@_compiled
def _exp(x: np.float32) -> np.float32:
    """e^x = (e^(x / 32))^32 for x <= 0, and never below e^-32. Unlike the library's, it vectorises."""
    t = (x if x > F(-32) else F(-32)) * F(1 / 32)
    t = F(1) + t * (
        F(1) + t * (F(1 / 2) + t * (F(1 / 6) + t * (F(1 / 24) + t * (F(1 / 120) + t * F(1 / 720)))))
    )
    for _ in range(5):
        t *= t
    return t


@_compiled
def score(
    logits: np.ndarray, nodes: np.ndarray, targets: np.ndarray, mix: np.ndarray, out: np.ndarray
) -> None:
    """Score p = softmax(logits), of shape (nodes, rows), and overwrite `logits` with the loss's gradient.

    `out` gets each row's error of the mean, its CRPS and its surprise (-log p, interpolated at the target).
    A row's loss is mix[0] * error^2 + mix[1] * CRPS + mix[2] * surprise. Rows are innermost, to vectorise.
    """
    size, rows = logits.shape
    errors, crps, surprise = out[0], out[1], out[2]
    top, total, below, passed, average = (
        np.empty(rows, F),
        np.empty(rows, F),
        np.empty(rows, F),
        np.empty(rows, F),
        np.empty(rows, F),
    )
    left, ahead, slopes = np.empty(rows, np.int64), np.empty(rows, F), np.empty((size, rows), F)
    error_weight, crps_weight, surprise_weight = mix[0], mix[1], mix[2]
    for i in range(rows):
        top[i] = logits[0, i]
        total[i] = below[i] = passed[i] = average[i] = errors[i] = crps[i] = left[i] = 0
    for g in range(size):
        for i in range(rows):
            top[i] = logits[g, i] if logits[g, i] > top[i] else top[i]
    for g in range(1, size - 1):
        node = nodes[g]
        for i in range(rows):
            left[i] += node <= targets[i]
    for i in range(rows):
        g = left[i]
        ahead[i] = (targets[i] - nodes[g]) / (nodes[g + 1] - nodes[g])
        surprise[i] = top[i] - (F(1) - ahead[i]) * logits[g, i] - ahead[i] * logits[g + 1, i]
    for g in range(size):
        node = nodes[g]
        for i in range(rows):
            p = logits[g, i] = _exp(logits[g, i] - top[i])
            total[i] += p
            errors[i] += p * node
    for i in range(rows):
        surprise[i] += np.log(total[i])
        total[i] = F(1) / total[i]
        errors[i] = errors[i] * total[i] - targets[i]
    # CRPS is the integral of (P(Y <= y) - [target <= y])^2, a step at a time. `slopes` is d loss / d p.
    for g in range(size):
        node, following = nodes[g], nodes[g + 1 if g + 1 < size else g]
        step = following - node
        for i in range(rows):
            logits[g, i] *= total[i]
            below[i] += logits[g, i]
        for i in range(rows):
            slopes[g, i] = F(2) * (error_weight * errors[i] * node - crps_weight * passed[i])
            average[i] += logits[g, i] * slopes[g, i]
        for i in range(rows):
            above = following - targets[i]
            above = above if above > F(0) else F(0)
            above = above if above < step else step
            gap = step * below[i] - above
            crps[i] += below[i] * (gap - above) + above
            passed[i] += gap
    for g in range(size):
        for i in range(rows):
            logits[g, i] *= slopes[g, i] - average[i] + surprise_weight
    for i in range(rows):
        logits[left[i], i] -= surprise_weight * (F(1) - ahead[i])
        logits[left[i] + 1, i] -= surprise_weight * ahead[i]


@_compiled
def adam(gradient: np.ndarray, rate: np.float32, step: int, state: np.ndarray) -> None:
    """One step of Adam. `state` holds the weights, two moments, and the weights' mean over recent steps."""
    weights, first, second, recent = state[0], state[1], state[2], state[3]
    forget, blend = F(1 / step if step < 100 else 0.01), F(1 / (1 + 0.2 * step))
    for k in range(len(gradient)):
        first[k] += F(0.1) * (gradient[k] - first[k])
        second[k] += forget * (gradient[k] * gradient[k] - second[k])
    for k in range(len(gradient)):
        weights[k] -= rate * first[k] / np.sqrt(second[k] + F(1e-8))
        recent[k] += blend * (weights[k] - recent[k])


# With a signature, or numba would compile it anew for each constant `back`.
@kernel(signature="void(f4[::1], i8[::1], i8[::1], f4[:, ::1], f4[:, ::1], b1)")
def expand(
    bases: np.ndarray,
    starts: np.ndarray,
    bounds: np.ndarray,
    weights: np.ndarray,
    table: np.ndarray,
    back: bool,
) -> None:
    """table = B @ weights or, going `back`, weights = B' @ table. `bases` holds B's diagonal blocks in a row.

    The last row of `weights` is that of `table`.
    """
    first = 0
    for j in range(len(starts) - 1):
        shape = starts[j + 1] - starts[j], bounds[j + 1] - bounds[j]
        block = bases[first : first + shape[0] * shape[1]].reshape(shape)
        first += block.size
        if back:
            np.dot(block.T, table[starts[j] : starts[j + 1]], weights[bounds[j] : bounds[j + 1]])
        else:
            np.dot(block, weights[bounds[j] : bounds[j + 1]], table[starts[j] : starts[j + 1]])
    source, copy = (table, weights) if back else (weights, table)
    for r in range(table.shape[1]):
        copy[len(copy) - 1, r] = source[len(source) - 1, r]


class Problem(NamedTuple):
    """A row's logits are [its row of `fixed`, its sums of the table] @ curves. The table is from `expand`."""

    left: np.ndarray
    share: np.ndarray
    starts: np.ndarray
    bases: np.ndarray
    bounds: np.ndarray
    fixed: np.ndarray
    curves: np.ndarray
    nodes: np.ndarray
    targets: np.ndarray


@_compiled
def loss_gradient(problem: Problem, weights: np.ndarray, rows: np.ndarray, mix: np.ndarray) -> np.ndarray:
    """The gradient of the loss of `rows` by `weights`. Both are flat."""
    size, attributes, fixed = len(rows), problem.left.shape[1], problem.fixed.shape[1]
    free = len(problem.curves) - fixed
    left, share = np.empty((size, attributes), np.int32), np.empty((size, attributes), F)
    amounts, sums, targets = np.empty((size, fixed + free), F), np.empty((size, free), F), np.empty(size, F)
    table, gradient = np.empty((problem.starts[-1] + 1, free), F), np.empty(len(weights), F)
    for i in range(size):
        targets[i] = problem.targets[rows[i]]
        for j in range(attributes):
            left[i, j], share[i, j] = problem.left[rows[i], j], problem.share[rows[i], j]
        for r in range(fixed):
            amounts[i, r] = problem.fixed[rows[i], r]
    expand(problem.bases, problem.starts, problem.bounds, weights.reshape(-1, free), table, False)
    gather(left, share, problem.starts, table, sums)
    for i in range(size):
        for r in range(free):
            amounts[i, fixed + r] = sums[i, r]
    logits = np.dot(problem.curves.T, amounts.T)
    score(logits, problem.nodes, targets, mix, np.empty((3, size), F))
    scatter(left, share, problem.starts, np.dot(logits.T, problem.curves[fixed:].T), table)
    expand(problem.bases, problem.starts, problem.bounds, gradient.reshape(-1, free), table, True)
    return gradient


@_compiled
def descend(
    problem: Problem, batches: np.ndarray, mix: np.ndarray, rate: np.float32, done: int, state: np.ndarray
) -> None:
    """A step for each batch of rows, after `done` steps. One call for many lets other threads run."""
    for step in range(len(batches)):
        adam(loss_gradient(problem, state[0], batches[step], mix), rate, done + step + 1, state)
