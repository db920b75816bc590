"""Selective Naive Bayes as a scikit-learn classifier."""

from dataclasses import replace
from typing import Any, Self

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.estimator.classes import encode_classes, seen_classes
from wekaplugin.estimator.classifier import Classifier
from wekaplugin.explain.effects import GlobalExplanation, importances_table
from wekaplugin.explain.words import words_text
from wekaplugin.schemes.snb.base import (
    SNBEstimator,
    column_weights,
    importances,
)
from wekaplugin.schemes.snb.bayes import WeightedBayes
from wekaplugin.schemes.snb.effects import part_effects
from wekaplugin.schemes.snb.modl.copies import counted_columns
from wekaplugin.schemes.snb.options import METHOD, PRIOR, SNB_OPTIONS
from wekaplugin.schemes.snb.saved import bayes_state, restore_bayes
from wekaplugin.schemes.snb.text import part_texts, share_table
from wekaplugin.schemes.snb.training import Training
from wekaplugin.schemes.snb.words import TextFigures, WordColumns

_TITLES = {
    "fractional": "Selective Naive Bayes with optimised weights",
    "snb": "Selective Naive Bayes with compression-based averaging",
    "mnb": "Naive Bayes on the MAP subset",
    "nb": "Naive Bayes on the informative attributes",
    "1nb": "Naive Bayes on the best attribute",
}


class SNBClassifier(SNBEstimator, Classifier):
    """Boullé's Selective Naive Bayes: MODL intervals and groups, and a weight per attribute.

    Parameters
    ----------
    method : "fractional", "snb", "mnb", "nb" or "1nb"
        Weights optimised directly; the paper's average over subsets; or weight 1 for the MAP subset, for
        every informative attribute, or for the one of highest Level.
    prior : "guarded", "classic" or "refined"
        "classic" is the published prior on partitions, and "refined" that of Khiops 11. "guarded" is
        "classic" less the attributes that chance explains, given how many there are.
    max_features : int or None
        Use at most this many attributes.
    categorical_features : "from_dtype", names, indices or a mask
        Columns to read as labels, besides those of categorical, object or boolean dtype.
    text_features : a list of attributes, or None
        Columns of free text. Each word is an attribute, which a row has or lacks.
    random_state : int, RandomState or None
        Seeds the subset search of "snb" and "mnb". The other methods make no random choice.
    n_jobs : int or None
        Threads to use; -1 means all cores. The result is the same.
    positive, threshold : a class, and a probability
        `predict` gives that class from that probability up, and below it the likeliest of the others.
    cost_matrix : rows of numbers, or text such as "[0 1; 5 0]"
        `predict` gives the class of least expected cost. Rows are actual classes, and columns predicted ones,
        in the order of `classes_`. Text is WEKA's: it follows the categories of y, if y has any.

    Attributes
    ----------
    classes_ : the sorted class labels.
    levels_ : for each attribute, the share of the class's code length that it saves alone, from 0 to 1.
    weights_ : for each attribute, its weight from 0 (unused) to 1.
    feature_importances_ : Level times Weight, scaled to add up to 1.
    n_features_used_ : how many weights are above 0.

    A text has the Level and the Weight of its best word, and the importance of all. In `n_features_used_` and
    `max_features` each word counts.
    """

    OPTIONS = SNB_OPTIONS
    _needs_summary = False  # the intervals and groups hold their own counts

    max_features: int | None

    def __init__(
        self,
        *,
        method: str = METHOD.default,
        prior: str = PRIOR.default,
        max_features: int | None = None,
        categorical_features: Any = "from_dtype",
        text_features: Any = None,
        random_state: Any = 1,
        n_jobs: int | None = 1,
        positive: Any = None,
        threshold: float | None = None,
        cost_matrix: Any = None,
    ) -> None:
        self._store_arguments(locals())

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """X may be sparse, and stays so. A weight counts as so many copies of its row."""
        training, target, self.classes_, data, words = self.partitioned(X, y, sample_weight)
        with_words = training.fit(self.method, self.max_features)
        bayes, texts = words.split(with_words, data)
        levels, weights = training.by_column(training.levels), column_weights(with_words, len(words.owners))
        self._adopt(bayes, words.best_by_attribute(levels), words.figures(levels, weights))
        model = bayes.model()
        self.model_, self.target_ = replace(model, terms=(*model.terms, *texts)), target
        return self

    def partitioned(
        self, X: Any, y: Any, sample_weight: Any = None
    ) -> tuple[Training, Attribute, np.ndarray, Dataset, WordColumns]:
        """The partitioned rows; the target and its labels without the classes that no row has; the rows."""
        target, cells, labels = encode_classes(y)
        self._note_classes(y, target)
        data, cells = self._start_fit(X, cells, sample_weight)
        words = WordColumns.of(data)
        columns, cells = counted_columns(words.added_to(data), cells)
        target, seen, classes = seen_classes(target, cells)
        return self._train(columns, classes), target, labels[seen], data, words

    def _adopt(self, bayes: WeightedBayes, levels: np.ndarray, texts: list[TextFigures]) -> None:
        self.bayes_, self.levels_, self._texts = bayes, levels, texts
        self.weights_, merits = column_weights(bayes, self.n_features_in_), levels.copy()
        for text in texts:
            self.weights_[text.column], merits[text.column] = text.weight, text.merit / text.weight
        self.feature_importances_ = importances(merits, self.weights_)
        self.n_features_used_ = len(bayes.partitions) + sum(text.words for text in texts)

    def _describe(self) -> str:
        sizes, labels = self.bayes_.class_sizes, self.target_.labels
        lines = [
            f"{_TITLES[self.method]}, for {self.target_.name}",
            f"Attributes: {self.n_features_in_:,} given, {np.count_nonzero(self.levels_):,} informative, "
            f"{np.count_nonzero(self.weights_):,} used",
            "",
            share_table(["all rows"], sizes[None], labels),
        ]
        if not self.n_features_used_:
            reason = "There is only one class" if len(sizes) == 1 else "No attribute is worth its cost"
            lines += ["", f"{reason}, so every row gets these shares."]
        if (words := self._words()) is not None:
            lines += ["", words_text(words)]
        for column in sorted(self.bayes_.partitions, key=lambda column: -self.feature_importances_[column]):
            attribute, partition = self.attributes_[column], self.bayes_.partitions[column]
            lines += [
                "",
                f"{attribute.name}: Level {self.levels_[column]:.4f}, Weight {self.weights_[column]:.3f}",
            ]
            lines.append(share_table(part_texts(partition, attribute), partition.counts, labels))
        return "\n".join(lines)

    def _text(self, most: int = 0) -> str:
        return self._with_rule(self._describe())  # which is its effects already

    def _effects(self) -> GlobalExplanation:
        names, importances = self.attributes_, self.feature_importances_
        return GlobalExplanation(
            importances_table(names, importances, level=self.levels_, weight=self.weights_),
            part_effects(self.bayes_, names, importances, self.classes_),
        )

    def facts(self) -> dict[str, float]:
        return {"attributes_used": self.n_features_used_}

    def _state(self) -> dict[str, Any]:
        return {
            "levels": self.levels_,
            **bayes_state(self.bayes_),
            **({"texts": self._texts} if self._texts else {}),
        }

    def _restore(self, state: dict[str, Any]) -> None:
        levels = np.array(state["levels"], np.float64)
        if levels.shape != (self.n_features_in_,):
            raise ValueError("its Levels do not fit its header")
        texts = [TextFigures.restored(each, self.attributes_) for each in state.get("texts", ())]
        self._adopt(restore_bayes(state, self.attributes_, self.target_), levels, texts)
