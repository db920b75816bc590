"""Naive Bayes for a nominal target, smoothed so that a table of ten rows defines it everywhere.

With m rows of class c in a table of n rows and J classes:

    prior      (m + 1) / (n + J)
    nominal    (rows of the class with the label + 1) / (m + labels)
    numeric    normal; variance = (the class's sum of squares + the table's variance / J^2) / (m + 1)

A class with no row takes the table's mean and variance. A constant attribute says nothing.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numba import njit

from wekaplugin.compiling import kernel
from wekaplugin.data.dataset import Attribute
from wekaplugin.model.axes import Labels
from wekaplugin.model.densities.normal import FARTHEST, Normal
from wekaplugin.model.links import ClassPrior
from wekaplugin.model.model import Model
from wekaplugin.model.parts import Term
from wekaplugin.model.tables import Table
from wekaplugin.schemes.cso.problem import Fitness, Objective


class ClassBayes(NamedTuple):
    """`label_counts` is 0 for a numeric attribute. Axes not named here run over the classes."""

    label_counts: np.ndarray
    log_prior: np.ndarray
    informative: np.ndarray  # [attribute]
    means: np.ndarray  # [attribute, class]
    deviations: np.ndarray
    label_starts: np.ndarray  # [attribute] its first row in `log_labels`
    log_labels: np.ndarray


@dataclass(frozen=True, eq=False)
class ClassBayesProblem(Objective):
    """The error is the RMSE of the class probabilities, as WEKA defines it."""

    def fitness(self, rows: np.ndarray | slice) -> Fitness:
        columns = np.ascontiguousarray(self.X[rows].T)
        weights = self.weights[rows] / self.weights[rows].sum()
        return partial(
            _errors, columns, self.y[rows].astype(np.int64), weights, count_labels(self.attributes)
        )


def class_model(table: np.ndarray, attributes: tuple[Attribute, ...]) -> Model:
    """In `attributes`, as in `table`, the class comes last."""
    bayes = fit_class_bayes(table, count_labels(attributes))

    def term(j: int) -> Term:
        if not (labels := bayes.label_counts[j]):
            return Normal((j,), bayes.means[j], bayes.deviations[j])
        return Table.of_known(
            j, Labels.apart(np.arange(labels)), bayes.log_labels[bayes.label_starts[j] :][:labels]
        )

    return Model(ClassPrior(bayes.log_prior), tuple(map(term, np.flatnonzero(bayes.informative).tolist())))


def count_labels(attributes: tuple[Attribute, ...]) -> np.ndarray:
    return np.array([len(attribute.labels) for attribute in attributes], np.int64)


@kernel(error_model="numpy")
def fit_class_bayes(table: np.ndarray, label_counts: np.ndarray) -> ClassBayes:
    """`label_counts` has an entry for each column of `table`, whose last is the class."""
    n, attributes, classes = len(table), table.shape[1] - 1, label_counts[-1]
    y = np.zeros(n, np.int64)
    sizes = np.zeros(classes)
    for k in range(n):
        if table[k, -1] >= 0:  # a particle that has flown off may hold NaN
            y[k] = table[k, -1]
        sizes[y[k]] += 1
    starts = np.cumsum(label_counts) - label_counts
    informative = np.zeros(attributes, np.bool_)
    means, deviations = np.zeros((attributes, classes)), np.ones((attributes, classes))
    log_labels = np.ones((starts[-1], classes))
    for j in range(attributes):
        x = table[:, j]
        informative[j] = x.max() > x.min()
        if informative[j] and label_counts[j]:
            for k in range(n):
                log_labels[starts[j] + int(x[k]), y[k]] += 1
            for c in range(classes):
                log_unseen = np.log(1 / (sizes[c] + label_counts[j]))  # most labels, if there are many
                for label in range(starts[j], starts[j] + label_counts[j]):
                    count = log_labels[label, c]
                    log_labels[label, c] = (
                        np.log(count / (sizes[c] + label_counts[j])) if count > 1 else log_unseen
                    )
        elif informative[j]:
            _fit_normals(x, y, sizes, means[j], deviations[j])
    log_prior = np.log((sizes + 1) / (n + classes))
    return ClassBayes(label_counts, log_prior, informative, means, deviations, starts, log_labels)


@njit(nogil=True, error_model="numpy")
def _fit_normals(
    x: np.ndarray, y: np.ndarray, sizes: np.ndarray, means: np.ndarray, deviations: np.ndarray
) -> None:
    unit = math.ldexp(0.5, math.frexp(x.max() - x.min())[1])  # exact, and keeps the squares in range
    x = x / unit
    mean, variance = x.mean(), x.var()
    for c in range(len(sizes)):
        means[c], deviations[c] = mean, variance / len(sizes) ** 2 if sizes[c] else variance
    for k in range(len(x)):
        means[y[k]] += (x[k] - mean) / sizes[y[k]]
    for k in range(len(x)):
        deviations[y[k]] += (x[k] - means[y[k]]) ** 2
    for c in range(len(sizes)):
        means[c] *= unit
        deviations[c] = max(unit * np.sqrt(deviations[c] / (sizes[c] + 1)), 1e-300)


@kernel(error_model="numpy")
def _errors(
    columns: np.ndarray, y: np.ndarray, weights: np.ndarray, label_counts: np.ndarray, tables: np.ndarray
) -> np.ndarray:
    """The compiled twin of `class_model`'s probabilities and their RMSE, with rows innermost."""
    classes, rows = label_counts[-1], len(y)
    errors = np.empty(len(tables))
    logs, odds = np.empty((classes, rows)), np.empty(classes)
    for index in range(len(tables)):
        model = fit_class_bayes(tables[index], label_counts)
        for c in range(classes):
            total = logs[c]
            total[:] = model.log_prior[c]
            for j in range(len(columns)):
                x = columns[j]
                if model.informative[j] and label_counts[j]:
                    for row in range(rows):
                        if x[row] >= 0:
                            total[row] += model.log_labels[model.label_starts[j] + int(x[row]), c]
                elif model.informative[j]:
                    mean, inverse = model.means[j, c], 1 / model.deviations[j, c]
                    log_inverse = np.log(inverse)
                    for row in range(rows):
                        z = min(abs(x[row] - mean) * inverse, FARTHEST)
                        total[row] += 0.0 if np.isnan(x[row]) else log_inverse - 0.5 * z * z
        squares = 0.0
        for row in range(rows):
            top, all_odds = -np.inf, 0.0
            for c in range(classes):
                top = max(top, logs[c, row])
            for c in range(classes):
                odds[c] = np.exp(logs[c, row] - top)
                all_odds += odds[c]
            for c in range(classes):
                squares += weights[row] * (odds[c] / all_odds - (c == y[row])) ** 2
        errors[index] = np.sqrt(squares / classes) if squares < np.inf else np.inf
    return errors
