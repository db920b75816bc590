"""The terms that moved a row furthest, in words."""

from functools import cache

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.rows import value_text
from wekaplugin.explain.words import BLANK, words_behind, words_in
from wekaplugin.model.parts import Term
from wekaplugin.model.words import Words

_NO_MOVE = 1e-12


def in_words(
    view: PointsModel, rows: Dataset, found: np.ndarray, predicted: np.ndarray, most: int
) -> Dataset:
    """A text column for each rank. `found` is ``points.read(rows)``. A term with no points is no reason."""
    classes = predicted.astype(int) if view.favoured else None
    moves = view.link.towards(found, classes)
    ranked = np.argsort(-np.abs(moves), axis=1, kind="stable")[:, :most]
    cells = dict(zip(view.used, rows.select(list(view.used)).dense().T.tolist(), strict=True))

    @cache
    def finding(j: int, cell: float) -> str:
        return f"{view.attributes[j].name} is {value_text(view.attributes[j], cell)}"

    behind = words_behind(words_in(view, rows, classes)) if view.model.texts else {}

    def cause_of(row: int, term: Term, move: float) -> str:
        if not isinstance(term, Words):
            return " and ".join(finding(j, cells[j][row]) for j in term.columns)
        name = view.attributes[term.columns[0]].name
        words = behind.get((row, name, move > 0), [])
        if words and words != [BLANK]:
            return f"{name} has {', '.join(map(repr, words))}"
        return f"{name} is blank" if words else f"{name} has no word that speaks otherwise"

    def reason(row: int, term: int, move: float) -> str:
        cause = cause_of(row, view.model.terms[term], move)
        amount = f"{abs(move):.{3 if abs(move) < 999 else 6}g} point{'s' * (abs(move) != 1)}"
        if not view.target.is_nominal:
            return f"{cause}: {amount} {'up' if move > 0 else 'down'}"
        chosen = view.target.labels[int(predicted[row])]
        return f"{cause}: {amount} {'for' if move > 0 else 'against'} {chosen}"

    columns, codes = [], np.full(ranked.shape, np.nan)
    for rank, terms in enumerate(ranked.T):
        sizes = moves[np.arange(len(rows)), terms]
        moved = np.flatnonzero(np.abs(sizes) > _NO_MOVE)
        texts = tuple(map(reason, moved.tolist(), terms[moved].tolist(), sizes[moved].tolist()))
        columns.append(Attribute(f"reason_{rank + 1}", "string", texts))
        codes[moved, rank] = np.arange(len(moved))
    return Dataset(tuple(columns), codes, rows.weights)
