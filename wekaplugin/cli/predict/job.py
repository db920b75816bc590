"""The rows that predict writes: the file's own columns, then the model's answers."""

import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from wekaplugin import progress
from wekaplugin.cli.shared.data_input import trained_plan
from wekaplugin.cli.shared.data_options import IGNORE, NOMINAL
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.data.alignment import align
from wekaplugin.data.columns import parse_columns
from wekaplugin.data.dataset import UNSEEN, Attribute, Dataset
from wekaplugin.data.matching import respelled
from wekaplugin.data.table import Chunk, Table
from wekaplugin.errors import DataError, DataWarning
from wekaplugin.schemes.saving import load_model

_DENSE_CELLS = 2_000_000


class Predictor:
    """A saved model's answers as columns, and a tally of the cells that it was not trained for."""

    def __init__(self, path: str, coverage: float) -> None:
        self.model = model = load_model(path)
        if not hasattr(model, "predict"):
            raise DataError(f"this {type(model).__name__} selects attributes, and predicts nothing", path)
        self._coverage = coverage if hasattr(model, "posterior_") else 0
        self.columns = [replace(model.target_, name="prediction")]
        if model.target_.is_nominal:
            self.columns += [Attribute(f"probability_{label}") for label in model.target_.labels]
        elif self._coverage:
            self.columns += [replace(model.target_, name=name) for name in ("lower", "upper")]
        self._is_nominal = np.array([attribute.is_nominal for attribute in model.attributes_], dtype=bool)
        low, high = model.ranges_.T
        margin = np.where(~self._is_nominal & (high > low), high - low, np.inf)
        self._low, self._high = low - margin, high + margin
        self._unseen: Counter[int] = Counter()
        self._far: Counter[int] = Counter()

    def answers(self, data: Dataset) -> np.ndarray:
        """The cells of `columns`, for each row."""
        inputs = align(data, self.model.attributes_)
        self._tally(inputs)
        if self.model.target_.is_nominal:
            probabilities = self.model.predict_proba(inputs)
            return np.column_stack([probabilities.argmax(axis=1), probabilities])
        interval = [self.model.predict_interval(inputs, self._coverage)] if self._coverage else []
        return np.column_stack([self.model.predict(inputs), *interval])

    def warn(self, source: str) -> None:
        causes = {
            "labels that training never saw": self._unseen,
            "values far outside the training range": self._far,
        }
        for cause, counts in causes.items():
            if counts:
                listed = ", ".join(
                    f"{n:,} in {self.model.attributes_[j].name!r}" for j, n in counts.most_common(5)
                )
                more = f", and others in {len(counts) - 5:,} more attributes" if len(counts) > 5 else ""
                warnings.warn(
                    f"{source}: {cause}: {counts.total():,} ({listed}{more})", DataWarning, stacklevel=2
                )

    def _tally(self, inputs: Dataset) -> None:
        if inputs.is_sparse:
            cells, columns = inputs.values.data, inputs.values.indices
        else:
            cells, columns = inputs.values.ravel(), np.tile(np.arange(len(self._low)), len(inputs))
        self._unseen.update(columns[self._is_nominal[columns] & (cells == UNSEEN)].tolist())
        self._far.update(columns[(cells < self._low[columns]) | (cells > self._high[columns])].tolist())


def predicted_chunks(predictor: Predictor, table: Table, arguments: Arguments) -> Iterator[Chunk]:
    """Every column is carried through, but of a sparse file only those that are not the model's inputs."""
    model = predictor.model
    plan = trained_plan(arguments, table, model.attributes_, [model.target_])
    nominal = plan.unused.intersection(
        parse_columns(arguments[NOMINAL], table.names, NOMINAL.flag, table.source)
    )
    ignored = set(parse_columns(arguments[IGNORE], table.names, IGNORE.flag, table.source))
    carried = None
    done = 0.0
    with progress.task("Predicting", 1) as advance:
        for data, spellings in table.chunks(replace(plan, nominal=nominal - plan.trained.keys())):
            if carried is None and len(data):
                shown = plan.unused if data.is_sparse else range(len(table.names))
                carried = sorted(set(shown) - ignored)
            if carried is not None:
                yield from _with_answers(predictor, Chunk(data, spellings), carried)
            advance(table.share_read - done)
            done = table.share_read
    if carried is None:
        raise DataError("the file has no rows", table.source)
    predictor.warn(table.source)


def _with_answers(predictor: Predictor, chunk: Chunk, carried: list[int]) -> Iterator[Chunk]:
    model = predictor.model
    inputs, kept = respelled(chunk.data, model.attributes_), chunk.data.select(carried)
    attributes = (*kept.attributes, *_named_apart(predictor.columns, kept.names))
    # A sparse chunk may be far larger once its zeros are filled in, as some models and CSV need.
    width = len(attributes) + (0 if model._accepts_sparse else len(model.attributes_))
    step = max(_DENSE_CELLS // width, 1)
    for start in range(0, len(kept), step):
        rows = np.arange(start, min(start + step, len(kept)))
        part, answers = kept.take(rows), predictor.answers(inputs.take(rows))
        values = np.hstack([part.dense(), answers])
        spellings = {
            at: chunk.spellings[j][start : start + step]
            for at, j in enumerate(carried)
            if j in chunk.spellings
        }
        yield Chunk(replace(part, attributes=attributes, values=values), spellings)


def _named_apart(columns: Sequence[Attribute], taken: Sequence[str]) -> list[Attribute]:
    """The file may hold another model's predictions already."""
    number, suffix = 1, ""
    while not set(taken).isdisjoint(column.name + suffix for column in columns):
        number += 1
        suffix = f"_{number}"
    return [replace(column, name=column.name + suffix) for column in columns]
