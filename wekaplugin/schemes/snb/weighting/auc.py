"""The AUC of plain naive Bayes on a set of attributes that shrinks one at a time."""

import math

import numpy as np

from wekaplugin.compiling import kernel
from wekaplugin.schemes.snb.weighting.evidence import Evidence

# Scores are whole multiples of this many nats. Taking an attribute out then restores ties exactly, where
# floating point would break them at random.
_QUANTUM = 2.0**-24


class ShrinkingBayes:
    """Begins with all the attributes of `evidence`. Its AUC is that of `weighted_auc`."""

    def __init__(self, evidence: Evidence, classes: np.ndarray) -> None:
        self._evidence = evidence
        self._classes = classes
        self._offsets = _quantised(evidence.offsets)
        self._usual = _quantised(evidence.usual)
        self._shift = _quantised(evidence.log_prior) + self._usual.sum(axis=0)
        self._scores = np.ascontiguousarray((evidence.members @ self._offsets).T).astype(np.int64)
        self._is_binary = len(self._shift) == 2 and np.array_equal(np.unique(classes), (0, 1))
        if self._is_binary:  # one ranking serves both classes, and the common shift does not change it
            self._keys = 2 * (self._scores[1] - self._scores[0]) + classes
            self._key_offsets = 2 * (self._offsets[:, 1] - self._offsets[:, 0])

    def auc(self, without: int | None = None) -> float:
        """The AUC now, or as it would be without one more attribute."""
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
        odds = np.exp((scores - scores.max(axis=0)) * _QUANTUM)
        return weighted_auc(odds / odds.sum(axis=0), self._classes)

    def remove(self, attribute: int) -> None:
        rows, parts = self._evidence.unusual_rows(attribute)
        if self._is_binary:
            self._keys[rows] -= self._key_offsets[parts]
        else:
            self._scores[:, rows] -= self._offsets[parts].T
            self._shift -= self._usual[attribute]


def weighted_auc(probabilities: np.ndarray, classes: np.ndarray) -> float:
    """Each class against the rest, weighted by its share of the rows; NaN if there is only one.

    `probabilities` is classes by rows. A class of -1 is one that training did not see.
    """
    sizes = np.bincount(classes + 1, minlength=1)
    if np.count_nonzero(sizes) < 2:
        return math.nan
    total = 0.5 * sizes[0]
    for label in np.flatnonzero(sizes[1:]):
        # Doubles from 0 to 1 sort as their bits do, and leave room for one more bit.
        keys = 2 * probabilities[label].view(np.int64) + (classes == label)
        total += sizes[label + 1] * _auc_of_keys(keys)
    return float(total / len(classes))


def _quantised(nats: np.ndarray) -> np.ndarray:
    return np.rint(nats / _QUANTUM).astype(np.int64)


def _auc_of_keys(keys: np.ndarray) -> float:
    """A key is twice a row's score, plus 1 if the row is positive. Sorts `keys`."""
    keys.sort()
    return _sorted_auc(keys)


@kernel
def _sorted_auc(keys: np.ndarray) -> float:
    negatives = lower_negatives = half_wins = 0
    for i in range(len(keys)):
        lower_negatives = negatives if keys[i] >> 1 != keys[i - 1] >> 1 else lower_negatives
        positive = keys[i] & 1
        half_wins += positive * (negatives + lower_negatives)
        negatives += 1 - positive
    return half_wins / (2.0 * negatives * (len(keys) - negatives))
