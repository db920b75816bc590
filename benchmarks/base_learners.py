"""What ten surrogate rows do for WEKA's NaiveBayes, LinearRegression and IBk.

    python benchmarks/base_learners.py DATA    # DATA/classic/*.arff and DATA/classification/*.arff

Each learner is trained on the real rows, and on rows that CSONBR evolves for it. A third of the rows is held
out. For a nominal target the RMSE is that of the class probabilities.
"""

import argparse
from pathlib import Path

import numpy as np

from wekaplugin import read_dataset
from wekaplugin.bridge.client.baselines import WekaModel
from wekaplugin.data.splits.folds import paper_split

NUMERIC = [f"classic/{name}" for name in ("auto93", "autoMpg", "bodyfat")]
NOMINAL = [f"classification/{name}" for name in ("credit-g", "ionosphere", "iris", "sonar", "vote")]
STUDIES = {
    "weka.classifiers.bayes.NaiveBayes": NOMINAL,
    "weka.classifiers.functions.LinearRegression": NUMERIC,
    "weka.classifiers.lazy.IBk": NUMERIC,
}


def held_out_rmse(spec, train, test):
    predicted, actual = WekaModel(spec).fit(train, -1).predict(test), test.column(-1)
    if predicted.ndim == 2:
        actual = actual[:, None] == np.arange(predicted.shape[1])
    return np.sqrt(np.nanmean((predicted - actual) ** 2))


def compare(learner, data, splits, search):
    """The test RMSE on real and on evolved rows: shape (splits, 2)."""
    errors = []
    for seed in range(1, splits + 1):
        train, test = map(data.take, paper_split(len(data), seed))
        evolving = f"weka.classifiers.meta.CSONBR {search} -S {seed} -W {learner}"
        errors.append([held_out_rmse(spec, train, test) for spec in (learner, evolving)])
    return np.array(errors)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--splits", type=int, default=3)
    parser.add_argument("--search", default="-swarm-size 30 -I 400", help="CSONBR's options")
    arguments = parser.parse_args()
    print("| Learner | Data | Real rows | Evolved rows | Ratio | Splits won |")
    print("|---|---|--:|--:|--:|--:|")
    for learner, names in STUDIES.items():
        for name in names:
            data = read_dataset(arguments.data / f"{name}.arff")
            errors = compare(learner, data, arguments.splits, arguments.search)
            (real, evolved), wins = errors.mean(axis=0), (errors[:, 1] < errors[:, 0]).sum()
            cells = f"{real:.3g} | {evolved:.3g} | {evolved / real:.2f} | {wins} of {len(errors)}"
            print(f"| {learner.rpartition('.')[2]} | {Path(name).name} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
