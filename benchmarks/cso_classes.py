"""CSONBClassifier on many classes: its default, the ten rows of release 0.1, and GaussianNB.

python benchmarks/cso_classes.py          # overlapping Gaussian clusters: 900 training rows by 8
python benchmarks/cso_classes.py DATA     # also the sets of DATA/board/classification with over three classes
"""

import sys
import warnings
from pathlib import Path

import numpy as np
from cso_board import board_split
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB

from wekaplugin import CSONBClassifier, DataWarning


def clusters(classes, seed):
    X, y = make_blobs(5900, 8, centers=classes, cluster_std=4.0, random_state=seed)
    return (X[:900], y[:900]), (X[900:], y[900:])


def report(name, splits, models):
    scores = {
        title: np.mean([model.fit(*train).score(*test) for train, test in splits])
        for title, model in models.items()
    }
    print(f"{name}: {', '.join(f'{title} {score:.3f}' for title, score in scores.items())}", flush=True)


def main():
    warnings.simplefilter("ignore", DataWarning)
    ours = {"default": CSONBClassifier(), "ten rows": CSONBClassifier(10)}
    for classes in (6, 12):
        splits = [clusters(classes, seed) for seed in range(3)]
        report(f"{classes} clusters", splits, {**ours, "GaussianNB": GaussianNB()})
    for path in sorted(Path(sys.argv[1], "board", "classification").iterdir()) if sys.argv[1:] else ():
        train, test = board_split(path)
        if (classes := train[1].nunique()) > 3:
            report(f"{path.name.split('.')[0]}, {classes} classes", [(train, test)], ours)


if __name__ == "__main__":
    main()
