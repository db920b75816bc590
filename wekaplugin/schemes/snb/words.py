"""Free text in Selective Naive Bayes: each word is an attribute, which a row has or lacks."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from scipy import sparse

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.words import Vocabulary, texts_in
from wekaplugin.model.links import ClassPrior
from wekaplugin.model.words import Words
from wekaplugin.schemes.snb.bayes import WeightedBayes


class TextFigures(NamedTuple):
    """Of a text's words in use: their number, their greatest Weight, and their sum of Level times Weight."""

    column: int
    words: int
    weight: float
    merit: float

    @classmethod
    def restored(cls, saved: Any, attributes: Sequence[Attribute]) -> Self:
        found = cls(int(saved[0]), int(saved[1]), float(saved[2]), float(saved[3]))
        if attributes[found.column].kind != "string" or not (
            0 < found.weight <= 1 and 0 <= found.merit <= found.words
        ):
            raise ValueError("the figures of its texts are wrong")
        return found


@dataclass(frozen=True, eq=False)
class WordColumns:
    """The vocabulary of each text, by its column. The words' columns follow the `width` attributes'."""

    vocabularies: Mapping[int, Vocabulary]
    width: int

    @classmethod
    def of(cls, train: Dataset) -> Self:
        found = {j: Vocabulary.of(texts_in(train, j), with_phrases=False) for j in train.text_columns}
        return cls(found, len(train.attributes))

    @cached_property
    def owners(self) -> np.ndarray:
        """For every column, its attribute."""
        sizes = [len(each.words) for each in self.vocabularies.values()]
        return np.r_[np.arange(self.width), np.repeat([*self.vocabularies], sizes)].astype(np.intp)

    def added_to(self, data: Dataset) -> Dataset:
        """Sparse, and with zeros where the texts were."""
        if not self.vocabularies:
            return data
        cells = sparse.csr_array(data.values, copy=True)
        cells.data[np.isin(cells.indices, [*self.vocabularies])] = 0
        parts, attributes = [cells], list(data.attributes)
        for j, vocabulary in self.vocabularies.items():
            parts.append(vocabulary.lines_of(texts_in(data, j))[:, :-2])
            attributes += [Attribute(f"{attributes[j].name}: {word}") for word in vocabulary.words]
            attributes[j] = Attribute(attributes[j].name)
        values = sparse.hstack(parts, format="csr")
        values.eliminate_zeros()
        return replace(data, attributes=tuple(attributes), values=values)

    def best_by_attribute(self, values: np.ndarray) -> np.ndarray:
        found = np.zeros(self.width)
        np.maximum.at(found, self.owners, values)
        return found

    def figures(self, levels: np.ndarray, weights: np.ndarray) -> list[TextFigures]:
        """Of the texts in use, from those of all columns."""
        used = {j: (self.owners == j) & (weights > 0) for j in self.vocabularies}
        return [
            TextFigures(j, int(own.sum()), float(weights[own].max()), float(levels[own] @ weights[own]))
            for j, own in used.items()
            if own.any()
        ]

    def split(self, bayes: WeightedBayes, train: Dataset) -> tuple[WeightedBayes, tuple[Words, ...]]:
        """The model of the attributes alone, and a term for each text with a word in use."""
        tables, owners, terms = bayes.tables(), self.owners, []
        for j, vocabulary in self.vocabularies.items():
            own = [column for column in sorted(tables) if owners[column] == j]
            if not own:
                continue
            first = self.width + int(np.argmax(owners[self.width :] == j))
            words = tuple(vocabulary.words[column - first] for column in own)
            lacking, having = np.stack([tables[column] for column in own], axis=1)
            points = np.vstack([having - lacking, *[lacking.sum(axis=0)] * 2])
            lines = Vocabulary(words).lines_of(texts_in(train, j))
            size = float(np.abs(ClassPrior(points[0]).points(lines @ points)).mean())
            terms.append(Words((j,), words, points, train.weights @ lines / train.weights.sum(), size))
        is_attribute = np.array([column < self.width for column in bayes.partitions], bool)
        partitions = {column: each for column, each in bayes.partitions.items() if column < self.width}
        return replace(bayes, partitions=partitions, weights=bayes.weights[is_attribute]), tuple(terms)
