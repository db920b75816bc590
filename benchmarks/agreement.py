"""NBR against a reference, and the float32 fitness against the float64 model, on the paper's splits.

    python benchmarks/agreement.py DATA    # DATA/classic and DATA/modern

The reference is the test RMSE of an independent float64 implementation of the same formulas.
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

from wekaplugin import CSONBRegressor, NBRegressor, read_dataset
from wekaplugin.data.splits.folds import paper_split
from wekaplugin.evaluation.metrics import rmse


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data
    reference = pd.read_csv(Path(__file__).with_name("nbr-reference.csv"), index_col="dataset")
    gaps = {}
    for name, expected in reference.iterrows():
        if (folder / "classic" / f"{name}.arff").exists():
            data = read_dataset(folder / "classic" / f"{name}.arff")
            train, test = paper_split(len(data))
        else:
            data = read_dataset(folder / "modern" / f"{name}.arff")
            test, train = np.split(np.arange(len(data)), [-(-len(data) // 3)])
        (X, y), (test_X, test_y) = data.take(train).separate(), data.take(test).separate()
        gaps[name] = {}
        for prediction in ("mode", "mean"):
            error = rmse(test_y.to_numpy(), NBRegressor(prediction).fit(X, y).predict(test_X))
            gaps[name][f"NBR {prediction}"] = error / expected[f"rmse_{prediction}"] - 1
            if (folder / "classic" / f"{name}.arff").exists():
                model = CSONBRegressor(prediction=prediction).fit(X, y)
                gaps[name][f"fitness {prediction}"] = model.history_[-1] / model.fitness_ - 1
    for what, column in pd.DataFrame(gaps).T.abs().items():
        within = f"{(column < 0.01).sum()} of {column.count()} within 1%"
        print(f"{what}: {within}; worst {column.idxmax()}, {column.max():.3%}")


if __name__ == "__main__":
    main()
