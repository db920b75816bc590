"""Held-out AUC against the number of attributes: our selection beside the top of WEKA's InfoGain ranking.

    python benchmarks/snb_wide.py FOLDER [PICTURE]

FOLDER holds yahoo-arts.arff.gz and imdb.arff.gz. One set of attributes serves the three commonest labels, so
InfoGain's three rankings are joined in two ways: by mean gain, and by taking turns. Every selection is made
on the training rows of a 70% split, and scored by the same classifier.
"""

import sys
from collections import Counter
from functools import cache
from itertools import pairwise
from pathlib import Path

import jpype
import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from sklearn.metrics import roc_auc_score

from wekaplugin import SNBClassifier, SNBSelector, read_dataset
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.splits.folds import percentage_split

LABELS = {"yahoo-arts": 26, "imdb": 28}
LABEL = Attribute("label", "nominal", ("0", "1"))
SIZES = (1, 2, 3, 5, 7, 10, 15, 20, 30, 50, 70, 100)
STYLES = {"wekaplugin select": "o-", "InfoGain, mean gain": "s--", "InfoGain, in turns": "^:"}


@cache
def weighted_gain(rows: tuple[tuple[float, int, int], ...]) -> float:
    """The two steps of InfoGainAttributeEval, which itself takes no weights, on (value, class, count)."""
    values, classes, counts = np.array(rows).T
    table = Dataset((Attribute("x"), LABEL), np.column_stack([values, classes]), counts)
    discretize = java_class("weka.filters.supervised.attribute.Discretize")()
    discretize.setUseBetterEncoding(True)
    instances = to_instances(table, -1)
    discretize.setInputFormat(instances)
    java_class("weka.filters.Filter").useFilter(instances, discretize)
    if (cuts := discretize.getCutPoints(0)) is None:
        return 0.0
    contingency = np.zeros((len(cuts) + 1, 2))
    np.add.at(contingency, (np.searchsorted(cuts, values), classes.astype(int)), counts)
    entropies, matrix = java_class("weka.core.ContingencyTables"), jpype.JArray.of(contingency)
    return entropies.entropyOverColumns(matrix) - entropies.entropyConditionedOnRows(matrix)


def info_gains(words: Dataset, label: np.ndarray) -> np.ndarray:
    """WEKA needs minutes for a whole table, so it gets each column with its equal rows counted once."""
    cells, gains = words.values.tocsc(), np.empty(len(words.attributes))
    for column, (start, end) in enumerate(pairwise(cells.indptr)):
        classes = label[cells.indices[start:end]]
        counts = Counter(zip(cells.data[start:end].tolist(), classes.tolist(), strict=True))
        counts += {(0, y): n for y, n in enumerate(np.bincount(label) - np.bincount(classes, minlength=2))}
        gains[column] = weighted_gain(tuple((*cell, count) for cell, count in sorted(counts.items())))

    checked = np.argsort(-gains)[[0, 1, 10, 30, 100, 300, -1]]
    some = words.select(checked)
    table = Dataset((*some.attributes, LABEL), np.column_stack([some.dense(), label]), some.weights)
    evaluator = java_class("weka.attributeSelection.InfoGainAttributeEval")()
    evaluator.buildEvaluator(to_instances(table, -1))
    direct = [evaluator.evaluateAttribute(k) for k in range(len(checked))]
    np.testing.assert_allclose(gains[checked], direct, atol=1e-12)
    return gains


def rankings(words: Dataset, labels: np.ndarray) -> list[np.ndarray]:
    """In the order of `STYLES`."""
    ours = SNBSelector(max_features=max(SIZES), fill=True).fit(words, labels).ranking_.argsort()
    gains = np.array([info_gains(words, label) for label in labels.T])
    in_turns = pd.unique(np.argsort(-gains, kind="stable").T.ravel())
    return [ours, np.argsort(-gains.mean(axis=0), kind="stable"), in_turns]


def held_out_auc(words: Dataset, labels: np.ndarray, train: np.ndarray, test: np.ndarray) -> float:
    """The mean over the labels, for naive Bayes on MODL intervals."""
    fitted, scored, aucs = words.take(train), words.take(test), []
    for label in labels.T:
        model = SNBClassifier(method="nb", prior="classic").fit(fitted, label[train])
        aucs.append(roc_auc_score(label[test], model.predict_proba(scored)[:, 1]))
    return float(np.mean(aucs))


def curves(path: Path, n_labels: int) -> pd.DataFrame:
    data = read_dataset(path)
    words = data.select(range(len(data.attributes) - n_labels))
    labels = data.values[:, -n_labels:].toarray().astype(int)
    labels = labels[:, np.argsort(-labels.sum(axis=0))[:3]]
    train, test = percentage_split(len(data), 70, seed=1)
    aucs = [
        [held_out_auc(words.select(ranking[:size]), labels, train, test) for size in SIZES]
        for ranking in rankings(words.take(train), labels[train])
    ]
    return pd.DataFrame(aucs, list(STYLES), SIZES)


def main() -> None:
    figure = Figure((9, 3.6), layout="constrained")
    for axes, (name, n_labels) in zip(figure.subplots(1, 2), LABELS.items(), strict=True):
        table = curves(Path(sys.argv[1], f"{name}.arff.gz"), n_labels)
        print(name, table.round(4).to_string(), sep="\n", end="\n\n", flush=True)
        for method, style in STYLES.items():
            axes.plot(SIZES, table.loc[method], style, label=method, markersize=4)
        axes.set(title=name, xscale="log", xlabel="Attributes", ylabel="Held-out AUC, mean of three labels")
        axes.set_xticks([1, 3, 10, 30, 100], ["1", "3", "10", "30", "100"])
        axes.grid(alpha=0.3)
        axes.spines[["top", "right"]].set_visible(False)
        axes.legend(frameon=False, loc="lower right")
    if sys.argv[2:]:
        figure.savefig(sys.argv[2], dpi=110)


if __name__ == "__main__":
    main()
