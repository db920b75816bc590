"""NBR written straight from its formulas, slowly and in logs, as a second opinion."""

import itertools

import numpy as np
from scipy.special import logsumexp
from scipy.stats import norm

FACTORS = (0.4, 0.5, 0.6, 0.7, 0.8)


def best_widths(*columns):
    m = len(columns[0])
    if m == 1:
        return (0.8,)
    candidates = [factor / np.sqrt(m) for factor in FACTORS]
    logs = [{h: norm.logpdf(column[:, None] - column, scale=h) for h in candidates} for column in columns]

    def likelihood(widths):
        pairs = sum(log[h] for log, h in zip(logs, widths, strict=True))
        np.fill_diagonal(pairs, -np.inf)
        return logsumexp(pairs, axis=1).sum()

    return max(itertools.product(candidates, repeat=len(columns)), key=likelihood)


def log_kernel_sum(y, grid):
    return logsumexp(norm.logpdf(grid[:, None] - y, scale=best_widths(y)[0]), axis=1)


def log_posterior(X, y, is_nominal, queries, points):
    """Normalised over the grid: shape (queries, points)."""
    y, grid = (y - y.min()) / np.ptp(y), np.linspace(-0.1, 1.1, points)
    total = np.tile(log_kernel_sum(y, grid), (len(queries), 1))
    for j, nominal in enumerate(is_nominal):
        known = ~np.isnan(X[:, j])
        x, its_y = X[known, j], y[known]
        if len(set(x)) < 2:
            continue
        if nominal:
            sums = {label: log_kernel_sum(its_y[x == label], grid) for label in set(x)}
            for row, label in enumerate(queries[:, j]):
                if label in sums:
                    total[row] += sums[label] - logsumexp(list(sums.values()), axis=0)
            continue
        scaled = (x - x.min()) / np.ptp(x)
        x_width, y_width = best_widths(scaled, its_y)
        log_w = norm.logpdf(grid[:, None] - its_y, scale=y_width)
        log_w -= logsumexp(log_w, axis=1, keepdims=True)
        for row, value in enumerate((queries[:, j] - x.min()) / np.ptp(x)):
            if not np.isnan(value):
                total[row] += logsumexp(log_w + norm.logpdf(value - scaled, scale=x_width), axis=1)
    return total - logsumexp(total, axis=1, keepdims=True)


def random_table(seed, rows, is_nominal, missing=0.0):
    """Inputs that depend on the target, with repeated values."""
    rng = np.random.default_rng(seed)
    y = rng.normal(50, 10, rows)
    X = (y[:, None] * rng.normal(size=len(is_nominal)) + rng.normal(0, 8, (rows, len(is_nominal)))).round(1)
    X = np.where(is_nominal, np.floor(X / 15) % 4, X)
    X[rng.random(X.shape) < missing] = np.nan
    return X, y
