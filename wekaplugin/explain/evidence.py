"""Why a model predicts what it does for given rows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Dataset
from wekaplugin.model.model import Model, row_chunks
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.parallel import checkpoint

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
    evidence : a column for each attribute in use: ln(posterior from that attribute alone / prior), in nats.
        PooledNBR has contributions in its place, and no log_prior or normaliser.
    shifts : likewise: the prediction less the prediction without that attribute's term, or for a classifier
        that difference in the outcome's posterior. Shifts do not add up.
    contributions : for PooledNBR, a column for each term, in the target's units. They do add up::

            rows.baseline + contributions.sum(axis=1) == rows.prediction

    words : for a model of free text, a line for each word that a row has: row (its position), attribute, word
        and points, which for a classifier are towards the outcome. They add up to the text's points.
    """

    rows: pd.DataFrame
    evidence: pd.DataFrame | None
    shifts: pd.DataFrame
    contributions: pd.DataFrame | None = None
    words: pd.DataFrame | None = None


class Findings(NamedTuple):
    """The cells of a `LocalExplanation`."""

    rows: dict[str, Any]
    evidence: np.ndarray | None
    shifts: np.ndarray
    contributions: pd.DataFrame | None = None
    classes: np.ndarray | None = None
    """The position of each row's outcome."""


def weigh_evidence(model: Model, data: Dataset, at: np.ndarray) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The parts of each row's log posterior at the fine outcome with index `at`."""
    outcomes = model.prior.fine_outcomes
    log_prior = outcomes.normalised(outcomes.log_base)
    evidence = np.empty((len(data), len(model.used)))
    normaliser, log_posterior = np.empty(len(data)), np.empty(len(data))
    for rows, cells in _chunks(model, outcomes, data):
        chosen = np.arange(len(cells)), at[rows]
        total = np.tile(log_prior, (len(cells), 1))
        for k, table in enumerate(map(outcomes.evidence, _logs_by_attribute(model, outcomes, cells))):
            evidence[rows, k] = table[chosen]
            total += table
        log_posterior[rows] = outcomes.log_posterior(total)[chosen]
        hedging = log_posterior[rows] - outcomes.normalised(total)[chosen]
        normaliser[rows] = hedging - outcomes.log_total(total)
    return {"log_prior": log_prior[at], "normaliser": normaliser, "log_posterior": log_posterior}, evidence


def measure_shifts(
    model: Model, data: Dataset, read: Callable[[np.ndarray, slice], np.ndarray]
) -> np.ndarray:
    """How much each attribute moves the figure that `read` takes from the log joint of some rows."""
    outcomes, shifts = model.prior.outcomes, np.empty((len(data), len(model.used)))
    for rows, cells in _chunks(model, outcomes, data):
        # Each term is needed twice. A few rows' terms are kept; many rows' are computed again.
        each = partial(_logs_by_attribute, model, outcomes, cells)
        kept = list(each()) if cells.size * len(outcomes) <= _CELLS_KEPT else None
        total = sum(kept or each(), np.tile(outcomes.log_base, (len(cells), 1)))
        whole = read(total, rows)
        for k, logs in enumerate(kept or each()):
            shifts[rows, k] = whole - read(total - logs, rows)
    return shifts


def local_tables(X: Any, names: list[str], found: Findings) -> LocalExplanation:
    """A DataFrame lends its index."""
    index = X.index if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(found.shifts))
    evidence = None if found.evidence is None else pd.DataFrame(found.evidence, index, names)
    shifts = pd.DataFrame(found.shifts, index, names)
    contributions = None if found.contributions is None else found.contributions.set_axis(index)
    return LocalExplanation(pd.DataFrame(found.rows).set_axis(index), evidence, shifts, contributions)


def _logs_by_attribute(model: Model, outcomes: Outcomes, cells: np.ndarray) -> Iterator[np.ndarray]:
    """`cells` has the attributes in use. Those of one term share it equally."""
    used = np.array(model.used)
    for terms in model.covering.values():
        checkpoint()
        shares = (
            model.reader(term, outcomes)(cells[:, used.searchsorted(term.columns)]) / len(term.columns)
            for term in terms
        )
        yield outcomes.logs(reduce(np.add, shares))


def _chunks(model: Model, outcomes: Outcomes, data: Dataset) -> Iterator[tuple[slice, np.ndarray]]:
    """Only the attributes in use are made dense."""
    used = data.select(model.used)
    for rows in row_chunks(len(data), outcomes):
        yield rows, used.values[rows].toarray() if used.is_sparse else used.values[rows]
