"""Selective Naive Bayes straight from its formulas: slow, dense, and sharing no code with the product."""

from functools import cache
from math import comb, factorial, lgamma, log

import numpy as np
from scipy.special import softmax


def part_cost(counts):
    size, n_classes = int(sum(counts)), len(counts)
    return (
        log(comb(size + n_classes - 1, n_classes - 1)) + lgamma(size + 1) - sum(lgamma(n + 1) for n in counts)
    )


@cache
def stirling(values, groups):
    if not values or not groups:
        return int(values == groups)
    return groups * stirling(values - 1, groups) + stirling(values - 1, groups - 1)


def groupings(values, most):
    return sum(stirling(values, groups) for groups in range(1, most + 1))


def interval_head(rows, parts):
    return log(rows) + log(comb(rows + parts - 1, parts - 1))


def group_head(values, parts):
    return log(values) + log(groupings(values, parts))


def code_length(n, most):
    def bits(number):
        return 0 if number <= 1 else np.log2(number) + bits(np.log2(number))

    return bits(n) * log(2) + log(sum(2.0 ** -bits(t) for t in range(1, most + 1)))


def refined_interval_head(rows, parts, granularity, n_attributes):
    places, cuts = min(2**granularity, rows) - 1, parts - 1
    choice = log(2 * n_attributes) + code_length(granularity, int(np.ceil(np.log2(rows))))
    return choice + code_length(cuts, places) + cuts * log(places) - log(factorial(cuts))


def value_counts(x, y):
    values, codes = np.unique(x, return_inverse=True)
    counts = np.zeros((len(values), y.max() + 1), int)
    np.add.at(counts, (codes, y), 1)
    return counts


def cheapest_parts(counts):
    """Entry I - 1 is the least cost of I intervals, without their head, by the exact dynamic programme."""
    size = len(counts)
    spans = np.full((size + 1, size + 1), np.inf)
    for start in range(size):
        for end, total in enumerate(counts[start:].cumsum(axis=0).tolist(), start + 1):
            spans[start, end] = part_cost(total)
    best, costs = spans[0], []
    for _ in range(size):
        costs.append(best[size])
        best = (best[:, None] + spans).min(axis=0)
    return costs


def best_interval_cost(counts):
    return min(cost + interval_head(counts.sum(), i) for i, cost in enumerate(cheapest_parts(counts), 1))


def set_partitions(items):
    if not items:
        yield []
        return
    for rest in set_partitions(items[1:]):
        yield [[items[0]], *rest]
        for i, group in enumerate(rest):
            yield [*rest[:i], [items[0], *group], *rest[i + 1 :]]


def best_group_cost(counts):
    cost_of = cache(lambda group: part_cost(counts[list(group)].sum(axis=0)))
    return min(
        group_head(len(counts), len(groups)) + sum(cost_of(tuple(group)) for group in groups)
        for groups in set_partitions(list(range(len(counts))))
    )


def terms(partitions, X, smoothing):
    """ln P(part | class): attributes by rows by classes."""
    found = []
    for column, partition in partitions.items():
        counts = partition.counts
        table = np.log((counts + smoothing) / (counts.sum(axis=0) + len(counts) * smoothing))
        found.append(table[(X[:, [column]] > partition.cuts).sum(axis=1)])
    return np.array(found)


def posterior(terms, weights, y):
    return softmax(np.log(np.bincount(y) / len(y)) + np.tensordot(weights, terms, 1), axis=1)


def data_cost(terms, weights, y):
    rows, own = len(y), posterior(terms, weights, y)[np.arange(len(y)), y]
    return -np.log((rows * own + 0.5 / (y.max() + 1)) / (rows + 0.5)).sum()


def subset_cost(terms, flags, y, n_attributes):
    size = int(sum(flags))
    prior = log(n_attributes + 1) + log(comb(n_attributes + size - 1, size))
    return prior + data_cost(terms, np.array(flags, float), y)


def tried_subsets(terms, y, n_attributes, random):
    """The flags and cost of every subset that one start of fast forward and backward selection tries."""
    flags = np.zeros(len(terms), bool)
    cost = subset_cost(terms, flags, y, n_attributes)
    tolerance = 0.01 * (1 + cost) / (len(y) + 1)
    for _ in range(5):
        before = cost
        for adding in (True, False):
            for k in random.permutation(np.flatnonzero(flags != adding)):
                trial = flags.copy()
                trial[k] = adding
                trial_cost = subset_cost(terms, trial, y, n_attributes)
                yield trial, trial_cost
                if trial_cost < (cost - tolerance if adding else cost + tolerance):
                    flags, cost = trial, trial_cost
        if cost >= before - tolerance:
            return


def shifted_table(seed, rows=300, columns=8, n_classes=2):
    """Normal columns, which the class shifts less and less, and which share some of their noise."""
    random = np.random.default_rng(seed)
    y = random.permutation(rows) % n_classes
    shifts = random.normal(size=(n_classes, columns)) * np.linspace(1.2, 0.2, columns)
    return shifts[y] + random.normal(size=(rows, columns)) + 0.7 * random.normal(size=(rows, 1)), y


def word_table(seed, rows=3000, planted=4, echoes=8, noise=40, n_classes=2):
    """Words of 0 or 1. The first `planted` depend on the class, and each has `echoes` partial copies."""
    random = np.random.default_rng(seed)
    y = random.integers(n_classes, size=rows)
    words = random.random((rows, planted)) < 0.01 + 0.2 * (y[:, None] == np.arange(planted) % n_classes)
    kept = random.random((rows, planted * echoes)) < np.tile(np.geomspace(0.7, 0.15, echoes), planted)
    return np.hstack(
        [words, words.repeat(echoes, axis=1) & kept, random.random((rows, noise)) < 0.02]
    ) * 1.0, y
