"""Accuracy of Selective Naive Bayes on a folder of classification sets, class last.

    python benchmarks/snb_accuracy.py FOLDER [-cv]

Rows 0, 3 and 7 of every ten are the test rows. With -cv they are left alone: the figures come from
cross-validation on the training rows, which is how the defaults were chosen.
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from wekaplugin import SNBClassifier, read_dataset
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.splits.folds import cross_validation
from wekaplugin.evaluation.metrics import auc, log_loss
from wekaplugin.schemes.snb import training
from wekaplugin.schemes.snb.weighting import fractional

VARIANTS = {
    "default": {},
    "five attributes": {"max_features": 5},
    "classic prior": {"prior": "classic"},
    "refined prior": {"prior": "refined"},
    "paper's SNB": {"method": "snb", "prior": "classic"},
    "MNB": {"method": "mnb"},
    "NB": {"method": "nb"},
    "1NB": {"method": "1nb"},
}
OTHER_CONSTANTS = [
    (fractional, "RIDGE", 0),
    (fractional, "RIDGE", 20),
    (training, "PRICE_SHARE", 0.1),
    (training, "FRACTIONAL_SMOOTHING", 0.01),
    (training, "FRACTIONAL_SMOOTHING", 1),
]


def splits(data: Dataset, *, within_training: bool) -> Iterator[tuple[Dataset, Dataset]]:
    held_out = np.isin(np.arange(len(data)) % 10, (0, 3, 7))
    train = data.take(np.flatnonzero(~held_out))
    if not within_training:
        yield train, data.take(np.flatnonzero(held_out))
        return
    # Five folds: small sets repeat them, and large ones stop early.
    count = 15 if len(train) < 1000 else 5 if len(train) < 10_000 else 1
    folds = [fold for seed in (1, 2, 3) for fold in cross_validation(len(train), 5, seed, train.column(-1))]
    for fitted, scored in folds[:count]:
        yield train.take(fitted), train.take(scored)


def measure(options: dict, train: Dataset, test: Dataset) -> dict[str, float]:
    model = SNBClassifier(**options).fit(*train.separate())
    labels = test.attributes[-1].labels
    probabilities = np.zeros((len(test), len(labels)))
    probabilities[:, [labels.index(label) for label in model.classes_]] = model.predict_proba(test)
    actual = test.column(-1)
    return {
        "AUC": auc(actual, probabilities),
        "log loss": log_loss(actual, probabilities),
        "used": model.n_features_used_,
    }


def main() -> None:
    within_training = "-cv" in sys.argv[2:]
    rows = []
    for path in sorted(Path(sys.argv[1]).glob("*.arff*")):
        for train, test in splits(read_dataset(path), within_training=within_training):
            results = {name: measure(options, train, test) for name, options in VARIANTS.items()}
            for module, constant, value in OTHER_CONSTANTS if within_training else []:
                with patch.object(module, constant, value):
                    results[f"{constant} {value}"] = measure({}, train, test)
            rows += [
                {"variant": name, "set": path.name.split(".")[0], **row} for name, row in results.items()
            ]
    by_set = pd.DataFrame(rows).groupby(["variant", "set"], sort=False).mean()
    print(by_set.loc["default"].round(4).to_string(), end="\n\n")
    print(by_set.groupby("variant", sort=False).mean().round(4).to_string())


if __name__ == "__main__":
    main()
