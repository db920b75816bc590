"""The terms that moved a row furthest, in words."""

from functools import cache

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.stories import value_text
from wekaplugin.explain.words import BLANK, Wording, words_behind
from wekaplugin.export.points import Points
from wekaplugin.model.parts import Term
from wekaplugin.model.totals import OddsPrior
from wekaplugin.model.words import Words

_NO_MOVE = 1e-12


def in_words(points: Points, rows: Dataset, found: np.ndarray, predicted: np.ndarray, most: int) -> Dataset:
    """A text column for each rank. `found` is ``points.read(rows)``. A term with no points is no reason."""
    moves = _moves(points, found, predicted)
    ranked = np.argsort(-np.abs(moves), axis=1, kind="stable")[:, :most]
    cells = dict(zip(points.used, rows.select(list(points.used)).dense().T.tolist(), strict=True))

    @cache
    def finding(j: int, cell: float) -> str:
        return f"{points.attributes[j].name} is {value_text(points.attributes[j], cell)}"

    classes = predicted.astype(int) if points.target.is_nominal else None
    behind = (
        words_behind(Wording(points.model, points.attributes).found_in(rows, classes))
        if points.model.texts
        else {}
    )

    def cause_of(row: int, term: Term, move: float) -> str:
        if not isinstance(term, Words):
            return " and ".join(finding(j, cells[j][row]) for j in term.columns)
        name = points.name(term)
        words = behind.get((row, name, move > 0), [])
        if words and words != [BLANK]:
            return f"{name} has {', '.join(map(repr, words))}"
        return f"{name} is blank" if words else f"{name} has no word that speaks otherwise"

    def reason(row: int, term: int, move: float) -> str:
        cause = cause_of(row, points.model.terms[term], move)
        amount = f"{abs(move):.{3 if abs(move) < 999 else 6}g} point{'s' * (abs(move) != 1)}"
        if not points.target.is_nominal:
            return f"{cause}: {amount} {'up' if move > 0 else 'down'}"
        chosen = points.target.labels[int(predicted[row])]
        return f"{cause}: {amount} {'for' if move > 0 else 'against'} {chosen}"

    columns, codes = [], np.full(ranked.shape, np.nan)
    for rank, terms in enumerate(ranked.T):
        sizes = moves[np.arange(len(rows)), terms]
        moved = np.flatnonzero(np.abs(sizes) > _NO_MOVE)
        texts = tuple(map(reason, moved.tolist(), terms[moved].tolist(), sizes[moved].tolist()))
        columns.append(Attribute(f"reason_{rank + 1}", "string", texts))
        codes[moved, rank] = np.arange(len(moved))
    return Dataset(tuple(columns), codes, rows.weights)


def _moves(points: Points, found: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """Rows by terms: the points towards a greater number, or towards the predicted class."""
    if not isinstance(points.prior, OddsPrior):
        return found[:, :, 0]
    classes = predicted.astype(int)
    if points.is_by_class:
        return found[np.arange(len(found)), :, classes]
    leanings = points.prior.curves[0] - points.prior.curves[0].mean()
    return found[:, :, 0] * np.sign(leanings)[classes, None]
