"""A prior and a list of terms. Every prediction is read from their sum, so no two can disagree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
from scipy import sparse

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.model.links import Link
from wekaplugin.model.outcomes import Outcomes
from wekaplugin.model.parts import Part, Prior, Reader, Term
from wekaplugin.model.quantiles import TableLink
from wekaplugin.model.sums import Offset
from wekaplugin.model.tables import Table
from wekaplugin.model.words import Words
from wekaplugin.parallel import checkpoint

FEWEST_ROWS = 20
"""With fewer errors, even their whole range would hold less than 90% of new ones."""
TOO_FEW_ROWS = f"honest intervals need at least {FEWEST_ROWS} training rows"
CELLS_AT_ONCE = 1_000_000
_BULK_ROWS = 100_000  # from here on, compiled lookups repay the loading of numba
_BULK_BLOCK = 8192
_MOST_READERS_KEPT = 64  # they are dear to build on long tables, and too large to keep on wide ones


@dataclass(frozen=True, eq=False)
class Model(Part, kind="model"):
    """log posterior(y | x) = log prior(y) + the sum of the terms' logs at x and y, less a constant of x.

    X holds cells as `Dataset` does, dense or sparse, with a column for every attribute of the header.
    A cell only numbers a text, so a model with `texts` must first be `bound_to` the rows.
    """

    prior: Prior
    terms: tuple[Term, ...]

    @cached_property
    def covering(self) -> dict[int, list[Term]]:
        """The attributes in use, in order, and the terms that cover each."""
        found: dict[int, list[Term]] = {}
        for term in self.terms:
            for column in term.columns:
                found.setdefault(column, []).append(term)
        return dict(sorted(found.items()))

    @property
    def used(self) -> list[int]:
        return list(self.covering)

    @cached_property
    def texts(self) -> list[Words]:
        return [term for term in self.terms if isinstance(term, Words)]

    @cached_property
    def offsets(self) -> list[Offset]:
        return [term for term in self.terms if isinstance(term, Offset)]

    def bound_to(self, data: Dataset) -> Self:
        return replace(self, terms=tuple(term.bound_to(data) for term in self.terms)) if self.texts else self

    def predict(self, X: Any, prediction: str) -> np.ndarray:
        """The posterior's "mode" or "mean", for a numeric target."""
        outcomes = self.prior.outcomes
        return self._read(X, outcomes, lambda log_joint, _: outcomes.point(log_joint, prediction))

    def log_probabilities(self, X: Any) -> np.ndarray:
        """Rows by classes."""
        outcomes = self.prior.outcomes
        return self._read(X, outcomes, lambda log_joint, _: outcomes.log_posterior(log_joint))

    def log_density(self, X: Any, y: np.ndarray) -> np.ndarray:
        outcomes = self.prior.fine_outcomes
        return self._read(
            X, outcomes, lambda logs, rows: outcomes.log_density(outcomes.beside(logs, X[rows]), y[rows])
        )

    def quantiles(self, X: Any, levels: np.ndarray) -> np.ndarray:
        outcomes = self.prior.fine_outcomes
        return self._read(
            X, outcomes, lambda logs, rows: outcomes.quantiles(outcomes.beside(logs, X[rows]), levels)
        )

    def totals(self, X: Any, outcomes: Outcomes) -> np.ndarray:
        """The base plus all terms' points: rows by totals."""
        if sparse.issparse(X):
            return self._sparse_totals(sparse.csc_array(X, copy=True), outcomes)
        totals = np.tile(outcomes.base, (len(X), 1))
        for term in self.terms:
            checkpoint()
            totals += self.reader(term, outcomes)(X[:, term.columns])
        return totals

    def log_joint(self, X: Any, outcomes: Outcomes) -> np.ndarray:
        return outcomes.log_joint(self.totals(X, outcomes))

    def reader(self, term: Term, outcomes: Outcomes) -> Reader:
        if len(self.terms) > _MOST_READERS_KEPT:
            return term.reader(outcomes)
        if (term, outcomes) not in self._readers:
            self._readers[term, outcomes] = term.reader(outcomes)
        return self._readers[term, outcomes]

    def suits(self, header: Sequence[Attribute]) -> bool:
        """Whether a fit under this header could have made it."""
        are_used = all(j in self.covering for table in self.widening_tables for j in table.columns)
        return are_used and all(term.suits(header) for term in (*self.terms, *self.widening_tables))

    @property
    def widening_tables(self) -> tuple[Table, ...]:
        return self.prior.widening.tables if isinstance(self.prior, TableLink) else ()

    def is_sound(self) -> bool:
        return all(term.fits(len(self.prior.outcomes.base)) for term in self.terms)

    def __getstate__(self) -> dict[str, object]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @cached_property
    def _readers(self) -> dict[tuple[Term, Outcomes], Reader]:
        return {}

    def _read(
        self, X: Any, outcomes: Outcomes, read: Callable[[np.ndarray, slice], np.ndarray]
    ) -> np.ndarray:
        parts = row_chunks(X.shape[0], outcomes)
        is_bulk = X.shape[0] >= _BULK_ROWS and not sparse.issparse(X) and isinstance(self.prior, Link)
        totals = self._bulk_totals if is_bulk else self.totals
        return np.concatenate([read(outcomes.log_joint(totals(X[rows], outcomes)), rows) for rows in parts])

    def _bulk_totals(self, X: np.ndarray, outcomes: Outcomes) -> np.ndarray:
        from wekaplugin.model.bulk import add_tables

        totals = np.tile(outcomes.base, (len(X), 1))
        for start in range(0, len(X), _BULK_BLOCK):
            checkpoint()
            cells, own = X[start : start + _BULK_BLOCK], totals[start : start + _BULK_BLOCK]
            for term in self.terms:
                if isinstance(term, Table):
                    add_tables([term], cells.T.__getitem__, own)
                else:
                    own += self.reader(term, outcomes)(cells[:, term.columns])
        return totals

    def _sparse_totals(self, X: sparse.csc_array, outcomes: Outcomes) -> np.ndarray:
        """Only zero and the stored cells are looked up. The sums equal a dense table's bit for bit."""
        X.sum_duplicates()
        totals = np.tile(outcomes.base[:, None], X.shape[0]).T  # so that a column is quick to add to
        for term in self.terms:
            checkpoint()
            read, (first, *others) = self.reader(term, outcomes), term.columns
            if others:
                totals += read(X[:, term.columns].toarray())
                continue
            stored = slice(X.indptr[first], X.indptr[first + 1])
            points = read(np.append(0.0, X.data[stored])[:, None])
            own = totals[X.indices[stored]] + points[1:]
            totals += points[0]
            totals[X.indices[stored]] = own
        return np.ascontiguousarray(totals)


@dataclass(frozen=True, eq=False)
class CalibratedModel(Model, kind="calibrated model"):
    """Quantiles are read from `calibration`, at the posterior's `prediction`. All else is as in `Model`."""

    prediction: str
    calibration: TableLink

    def quantiles(self, X: Any, levels: np.ndarray) -> np.ndarray:
        outcomes = self.calibration.outcomes
        return outcomes.quantiles(outcomes.beside(self.predict(X, self.prediction)[:, None], X), levels)

    @property
    def widening_tables(self) -> tuple[Table, ...]:
        return self.calibration.widening.tables

    def is_sound(self) -> bool:
        fits = self.prediction in ("mode", "mean") and self.calibration.base.shape == (1,)
        return fits and super().is_sound()


def row_chunks(rows: int, outcomes: Outcomes) -> list[slice]:
    """So many rows at a time that their posteriors stay small. No rows make one empty chunk."""
    size = max(1, CELLS_AT_ONCE // len(outcomes))
    return [slice(start, start + size) for start in range(0, max(rows, 1), size)]
