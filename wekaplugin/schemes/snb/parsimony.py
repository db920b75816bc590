"""Boullé's parsimonious procedure (2014, section III-C): few attributes that serve several targets."""

import math
from collections.abc import Sequence

import numpy as np

from wekaplugin import progress
from wekaplugin.parallel import Pool
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.training import Training
from wekaplugin.schemes.snb.weighting.auc import ShrinkingBayes
from wekaplugin.schemes.snb.weighting.evidence import Evidence, log_softmax

EXHAUSTIVE_SIZE = 128
"""From this many attributes down, every removal is tried at every step."""
ENSEMBLE_SIZE = 10

_RETRIED = 16
_LEAST_MEMBER_SIZE = 3
_MOST_JOINT_CLASSES = 32
_THREADED_CELLS = 20_000  # below this, a trial is too short to hand to another thread


class LabelledRows:
    """Some rows of one target, under naive Bayes on its own partitions of the `chosen` columns."""

    def __init__(
        self, training: Training, columns: ColumnReader, classes: np.ndarray, chosen: np.ndarray
    ) -> None:
        partitions = training.restricted(chosen).partitions
        self.evidence = Evidence.of(columns, partitions, training.class_sizes, training.paper_smoothing)
        self.classes = classes
        self.position = {column: k for k, column in enumerate(partitions)}

    def auc_curve(self, ranking: np.ndarray) -> np.ndarray:
        """Entry i is the AUC on the first i + 1 columns of `ranking`, which holds all the chosen ones."""
        model = ShrinkingBayes(self.evidence, self.classes)
        curve = [model.auc()]
        for column in ranking[:0:-1].tolist():
            if column in self.position:
                model.remove(self.position[column])
            curve.append(model.auc() if column in self.position else curve[-1])
        return np.array(curve[::-1][: len(ranking)])

    def ensemble(self, members: Sequence[np.ndarray]) -> np.ndarray:
        """The mean probabilities, classes by rows, of one naive Bayes classifier per set of columns."""
        total = np.zeros((len(self.evidence.log_prior), len(self.classes)))
        for member in members:
            own = self.evidence.select([self.position[c] for c in member.tolist() if c in self.position])
            total += np.exp(log_softmax(own.scores(np.ones(len(own)))))
        return total / len(members)


def joint_classes(labels: np.ndarray) -> np.ndarray:
    """The concatenated target: a class for each row's tuple of labels. The rarest tuples share one."""
    _, tuples, sizes = np.unique(labels, axis=0, return_inverse=True, return_counts=True)
    ranks = np.argsort(-sizes, kind="stable").argsort()
    return np.minimum(ranks, _MOST_JOINT_CLASSES - 1)[tuples.ravel()]


def eliminate(trainings: Sequence[Training], start: np.ndarray, slots: int = 1) -> np.ndarray:
    """Keep removing the column without which the mean AUC is highest. Returns the last removed first.

    The size penalty is the same for all removals of one step, so it only picks a point on this path.
    Of equal removals, the earliest in `start` wins. Above `EXHAUSTIVE_SIZE`, only the removals that
    last looked best are tried again.
    """
    targets = [LabelledRows(training, training.columns, training.classes, start) for training in trainings]
    models = [ShrinkingBayes(target.evidence, target.classes) for target in targets]
    aucs = [model.auc() for model in models]

    def try_removing(_: None, batch: np.ndarray) -> list[float]:
        return [
            sum(
                model.auc(target.position[column]) - auc
                for target, model, auc in zip(targets, models, aucs, strict=True)
                if column in target.position
            )
            for column in start[batch].tolist()
        ]

    cells = max(len(training.classes) * len(training.class_sizes) for training in trainings)
    slots = slots if cells >= _THREADED_CELLS else 1
    gains = np.full(len(start), np.inf)
    left, removed = np.arange(len(start)), []
    total = sum(map(_trials, range(1, len(start) + 1)))
    with progress.task("Eliminating attributes", total) as advance, Pool(None, slots) as pool:
        while len(left):
            fresh = np.zeros(len(start), bool)
            while not fresh[worst := left[gains[left].argmax()]]:
                stale = left[~fresh[left]]
                retried = stale[np.argsort(-gains[stale], kind="stable")[: _trials(len(left))]]
                gains[retried] = np.concatenate(pool.map(try_removing, np.array_split(retried, slots)))
                fresh[retried] = True
            advance(_trials(len(left)))
            left = left[left != worst]
            removed.append(worst)
            for t, target in enumerate(targets):
                if start[worst] in target.position:
                    models[t].remove(target.position[start[worst]])
                    aucs[t] = models[t].auc()
    return start[np.array(removed[::-1], np.intp)]


def _trials(size: int) -> int:
    return size if size <= EXHAUSTIVE_SIZE else _RETRIED


def penalties(sizes: np.ndarray, free_size: int, scale: float) -> np.ndarray:
    """The paper's ((size - 30) / 1000)^2. Its path ends at 30; ours goes on, at no charge."""
    return (np.maximum(sizes - free_size, 0) / scale) ** 2


def best_size(mean_aucs: np.ndarray, free_size: int, scale: float) -> int:
    """The size, from `free_size` up, with the highest penalised AUC. Ties go to the smallest."""
    if len(mean_aucs) <= free_size:
        return len(mean_aucs)
    scores = mean_aucs - penalties(np.arange(1, len(mean_aucs) + 1), free_size, scale)
    return free_size + int(scores[free_size - 1 :].argmax())


def deal(columns: np.ndarray, random: np.random.Generator) -> list[np.ndarray]:
    """Ten random, near-equal subsets of at least three columns. Fewer than 30 columns are reused."""
    member_size = min(_LEAST_MEMBER_SIZE, len(columns))
    copies = math.ceil(member_size * ENSEMBLE_SIZE / max(1, len(columns)))
    if copies <= 1:
        return np.array_split(random.permutation(columns), ENSEMBLE_SIZE)
    cycle = np.tile(random.permutation(columns), copies)
    return np.split(cycle[: member_size * ENSEMBLE_SIZE], ENSEMBLE_SIZE)
