"""Why a model predicts what it does for given rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Dataset
from wekaplugin.explain.terms import Terms
from wekaplugin.parallel import checkpoint

_CELLS_AT_ONCE = 1_000_000
_CELLS_KEPT = 20_000_000


@dataclass(frozen=True, eq=False)
class LocalExplanation:
    """Tables with a line for each row. Naive Bayes adds up in log density, not in units of the target::

        rows.log_prior + evidence.sum(axis=1) + rows.normaliser == rows.log_posterior

    That is the model's log probability of the class `rows.outcome`, or its log density at that value.
    The normaliser makes the posterior sum to 1. It includes the half row that SNB spreads over the classes.

    Attributes
    ----------
    rows : prediction, outcome, log_prior, normaliser, log_posterior; for a classifier also probability
    evidence : a column for each attribute in use: ln(posterior from that attribute alone / prior), in nats
    shifts : likewise: the prediction less the prediction without that attribute's term, or for a classifier
        that difference in the outcome's posterior. Shifts do not add up.
    """

    rows: pd.DataFrame
    evidence: pd.DataFrame
    shifts: pd.DataFrame


def weigh_evidence(terms: Terms, data: Dataset, at: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The parts of each row's log posterior at the outcome with index `at`."""
    log_prior = terms.normalised(terms.log_prior)
    evidence = np.empty((len(data), len(terms.used)))
    normaliser, log_posterior = np.empty(len(data)), np.empty(len(data))
    for rows, cells in _chunks(terms, data):
        chosen = np.arange(len(cells)), at[rows]
        total = np.tile(log_prior, (len(cells), 1))
        for k, table in enumerate(map(terms.evidence, _each_term(terms, cells))):
            evidence[rows, k] = table[chosen]
            total += table
        log_posterior[rows] = terms.log_posterior(total)[chosen]
        hedging = log_posterior[rows] - terms.normalised(total)[chosen]
        normaliser[rows] = hedging - terms.log_total(total)
    return {"log_prior": log_prior[at], "normaliser": normaliser, "log_posterior": log_posterior}, evidence


def measure_shifts(
    terms: Terms, data: Dataset, read: Callable[[np.ndarray, slice], np.ndarray]
) -> np.ndarray:
    """How much each term moves the figure that `read` takes from the log joint of some rows."""
    shifts = np.empty((len(data), len(terms.used)))
    for rows, cells in _chunks(terms, data):
        # Each term is needed twice. A few rows' terms are kept; many rows' are computed again.
        is_small = cells.size * len(terms.outcomes) <= _CELLS_KEPT
        kept = list(_each_term(terms, cells)) if is_small else None
        total = sum(kept or _each_term(terms, cells), np.tile(terms.log_prior, (len(cells), 1)))
        whole = read(total, rows)
        for k, term in enumerate(kept or _each_term(terms, cells)):
            shifts[rows, k] = whole - read(total - term, rows)
    return shifts


def _each_term(terms: Terms, cells: np.ndarray) -> Iterator[np.ndarray]:
    for attribute, x in zip(terms.used, cells.T, strict=True):
        checkpoint()
        yield terms.log_term(attribute, x)


def local_tables(
    X: Any, names: list[str], rows: dict[str, Any], evidence: np.ndarray, shifts: np.ndarray
) -> LocalExplanation:
    """A DataFrame lends its index."""
    index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(evidence))
    by_attribute = (pd.DataFrame(table, index, names) for table in (evidence, shifts))
    return LocalExplanation(pd.DataFrame(rows).set_axis(index), *by_attribute)


def _chunks(terms: Terms, data: Dataset) -> Iterator[tuple[slice, np.ndarray]]:
    """Only the attributes in use are made dense."""
    used = data.select(terms.used)
    size = max(1, _CELLS_AT_ONCE // len(terms.outcomes))
    for start in range(0, len(data), size):
        rows = slice(start, start + size)
        yield rows, used.values[rows].toarray() if used.is_sparse else used.values[rows]
