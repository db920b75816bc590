"""WEKA's shuffles, folds and splits: the same rows, in the same order, for the same seed."""

import math
from copy import copy
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from wekaplugin.errors import DataError

Split = tuple[np.ndarray, np.ndarray]
"""The training rows and the test rows."""

_FOLDS_KEPT = 100
_MULTIPLIER = 0x5DEECE66D
_INCREMENT = 0xB
_MASK = 2**48 - 1

# After k + 1 steps the state is _POWERS[k] * state + _OFFSETS[k]. Overflow is harmless: 2^48 divides 2^64.
_POWERS = np.cumprod(np.full(4096, _MULTIPLIER, dtype=np.uint64))
_OFFSETS = (np.cumsum(_POWERS) - _POWERS + np.uint64(1)) * np.uint64(_INCREMENT)


class JavaRandom:
    """The generator that `java.util.Random` specifies."""

    def __init__(self, seed: int) -> None:
        self._state = (int(seed) ^ _MULTIPLIER) & _MASK

    def next_ints(self, bounds: np.ndarray) -> list[int]:
        """``nextInt(bound)`` for each bound in turn."""
        draws: list[int] = []
        while len(draws) < len(bounds):
            bound = bounds[len(draws) : len(draws) + len(_POWERS)].astype(np.int64)
            count = len(bound)
            states = ((_POWERS[:count] * np.uint64(self._state) + _OFFSETS[:count]) & _MASK).astype(np.int64)
            bits = states >> 17
            is_power_of_two = bound & (bound - 1) == 0
            values = np.where(is_power_of_two, bound * bits >> 31, bits % bound)
            # Java throws away a draw that would favour small values, which shifts all later draws.
            rejected = np.flatnonzero(~is_power_of_two & (bits - values + bound > 2**31))
            accepted = rejected[0] if len(rejected) else count
            draws += values[:accepted].tolist()
            self._state = int(states[min(accepted, count - 1)])
        return draws

    def shuffled(self, rows: np.ndarray) -> np.ndarray:
        """`rows` in the order that ``Instances.randomize`` gives."""
        order = rows.tolist()
        others = self.next_ints(np.arange(len(order), 1, -1))
        for last, other in zip(range(len(order) - 1, 0, -1), others, strict=True):
            order[last], order[other] = order[other], order[last]
        return np.array(order, dtype=np.intp)


def cross_validation(
    n_rows: int, folds: int, seed: int, classes: np.ndarray | None = None, repeats: int = 1
) -> list[Split]:
    """The folds of ``Evaluation.crossValidateModel``, which are also the Explorer's.

    `classes` holds the cells of a nominal target (NaN is missing), and makes the folds stratified.
    Each repeat takes the next seed, as a run of the Experimenter does, and its folds follow the last one's.
    With many folds, the training rows only act as arrays, and are listed whenever they are needed.
    """
    if folds < 2:
        raise DataError(f"cross-validation needs at least 2 folds, not {folds}")
    if folds > n_rows:
        raise DataError(f"too few rows: {folds} folds need at least {folds}, and there are {n_rows}")
    later: list[Any] = []
    for random in map(JavaRandom, range(seed, seed + repeats)):
        order = random.shuffled(np.arange(n_rows))
        if classes is not None:
            order = _grouped_by_class(order, classes)
            order = np.concatenate([order[start::folds] for start in range(folds)])
        randoms = {0: random}
        later += [_TrainingRows(order, folds, fold, randoms) for fold in range(folds)]
    return [
        (rows if len(later) > _FOLDS_KEPT else np.asarray(rows), rows.order[rows.tested]) for rows in later
    ]


@dataclass(frozen=True, eq=False)
class _TrainingRows:
    """One generator shuffles all folds in turn. `randoms` is shared, and holds it as each fold finds it."""

    order: np.ndarray
    folds: int
    fold: int
    randoms: dict[int, JavaRandom]

    @property
    def tested(self) -> slice:
        return _tested(len(self.order), self.folds, self.fold)

    def __len__(self) -> int:
        return len(self.order) - len(self.order[self.tested])

    def __array__(self, dtype: Any = None, **_: object) -> np.ndarray:
        for earlier in range(len(self.randoms) - 1, self.fold):  # threads that race here get equal results
            random = copy(self.randoms[earlier])
            random.next_ints(np.arange(len(replace(self, fold=earlier)), 1, -1))
            self.randoms[earlier + 1] = random
        return np.asarray(copy(self.randoms[self.fold]).shuffled(np.delete(self.order, self.tested)), dtype)


def percentage_split(n_rows: int, percent: float, seed: int, preserve_order: bool = False) -> Split:
    """WEKA's ``-split-percentage``: the first `percent` of the shuffled rows train."""
    size = math.floor(n_rows * percent / 100 + 0.5)  # Java rounds halves up, Python to even
    if not 0 < size < n_rows:
        part = "training" if size <= 0 else "test"
        raise DataError(f"too few rows: a {percent:g}% split of {n_rows} leaves no {part} row")
    order = np.arange(n_rows) if preserve_order else JavaRandom(seed).shuffled(np.arange(n_rows))
    return order[:size], order[size:]


def paper_split(n_rows: int, seed: int = 42, preserve_order: bool = False) -> Split:
    """Mayo and Frank's split: the first third of the shuffled rows, rounded up, are the test rows."""
    if n_rows < 3:
        raise DataError(f"too few rows: the paper's split needs at least 3, and there are {n_rows}")
    order = np.arange(n_rows) if preserve_order else JavaRandom(seed).shuffled(np.arange(n_rows))
    tested = _tested(n_rows, 3, 0)
    return np.delete(order, tested), order[tested]


def _tested(n_rows: int, folds: int, fold: int) -> slice:
    size, larger_folds = divmod(n_rows, folds)
    start = fold * size + min(fold, larger_folds)
    return slice(start, start + size + (fold < larger_folds))


def _grouped_by_class(order: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """The swaps of ``Instances.stratify``. They are not a stable sort, so no library sort can stand in."""
    codes = np.nan_to_num(np.asarray(classes, dtype=np.float64), nan=-np.inf)
    rows = order.tolist()
    done = 0
    while done < len(rows):
        remaining = codes[rows[done:]]
        for position in (done + np.flatnonzero(remaining == remaining[0])).tolist():
            rows[done], rows[position] = rows[position], rows[done]
            done += 1
    return np.array(rows, dtype=np.intp)
