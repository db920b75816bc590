"""The AUC of plain naive Bayes on a set of attributes that shrinks one at a time."""

import math

import numpy as np
from numba import njit

from wekaplugin.snb.evidence import Evidence

# Scores are whole multiples of this many nats. Taking an attribute out then restores ties exactly, where
# floating point would break them at random.
_QUANTUM = 2.0**-24


class ShrinkingBayes:
    """Begins with all the attributes of `evidence`. A class of -1 is one that training did not see.

    The AUC is each class against the rest, weighted by its share of the rows; NaN if there is only one.
    """

    def __init__(self, evidence: Evidence, classes: np.ndarray) -> None:
        self._evidence = evidence
        self._classes = classes
        self._offsets = _quantised(evidence.offsets)
        self._usual = _quantised(evidence.usual)
        self._shift = _quantised(evidence.log_prior) + self._usual.sum(axis=0)
        self._scores = np.ascontiguousarray((evidence.members @ self._offsets).T).astype(np.int64)
        self._sizes = np.bincount(classes + 1, minlength=len(self._shift) + 1)
        self._is_binary = len(self._shift) == 2 and not self._sizes[0]
        if self._is_binary:  # one ranking serves both classes, and the common shift does not change it
            self._keys = 2 * (self._scores[1] - self._scores[0]) + classes
            self._key_offsets = 2 * (self._offsets[:, 1] - self._offsets[:, 0])

    def auc(self, without: int | None = None) -> float:
        """The AUC now, or as it would be without one more attribute."""
        if np.count_nonzero(self._sizes) < 2:
            return math.nan
        if self._is_binary:
            keys = self._keys.copy()
            if without is not None:
                rows, parts = self._evidence.unusual_rows(without)
                keys[rows] -= self._key_offsets[parts]
            return _auc_of_keys(keys)
        scores = self._scores + self._shift[:, None]
        if without is not None:
            rows, parts = self._evidence.unusual_rows(without)
            scores -= self._usual[without][:, None]
            scores[:, rows] -= self._offsets[parts].T
        return self._multiclass_auc(scores)

    def remove(self, attribute: int) -> None:
        rows, parts = self._evidence.unusual_rows(attribute)
        if self._is_binary:
            self._keys[rows] -= self._key_offsets[parts]
        else:
            self._scores[:, rows] -= self._offsets[parts].T
            self._shift -= self._usual[attribute]

    def _multiclass_auc(self, scores: np.ndarray) -> float:
        odds = np.exp((scores - scores.max(axis=0)) * _QUANTUM)
        posterior = odds / odds.sum(axis=0)
        total = 0.5 * self._sizes[0]
        for label in np.flatnonzero(self._sizes[1:]):
            # Doubles from 0 to 1 sort as their bits do, and leave room for one more bit.
            keys = 2 * posterior[label].view(np.int64) + (self._classes == label)
            total += self._sizes[label + 1] * _auc_of_keys(keys)
        return float(total / len(self._classes))


def _quantised(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats / _QUANTUM).astype(np.int64)


def _auc_of_keys(keys: np.ndarray) -> float:
    """A key is twice a row's score, plus 1 if the row is positive. Sorts `keys`."""
    keys.sort()
    return _sorted_auc(keys)


@njit(nogil=True, cache=True)
def _sorted_auc(keys: np.ndarray) -> float:
    negatives = lower_negatives = half_wins = 0
    for i in range(len(keys)):
        lower_negatives = negatives if keys[i] >> 1 != keys[i - 1] >> 1 else lower_negatives
        positive = keys[i] & 1
        half_wins += positive * (negatives + lower_negatives)
        negatives += 1 - positive
    return half_wins / (2.0 * negatives * (len(keys) - negatives))
