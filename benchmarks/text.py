"""Models of free text against the peers of text-reference.csv, on the board's split.

python benchmarks/text.py DATA/text              # the reference's split
python benchmarks/text.py DATA/text --seeds 1 2  # other splits, with tf-idf models fitted here as the peers
"""

import argparse
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression, RidgeCV
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, QuantileTransformer
from threadpoolctl import threadpool_limits

from wekaplugin import DataWarning, PooledNBClassifier, PooledNBRegressor, SNBClassifier, read_dataset

REFERENCE = Path(__file__).with_name("text-reference.csv")


def split(path, seed):
    data = read_dataset(path)
    X, y = data.xy(text=data.text_columns)
    X, y = X[y.notna()], y[y.notna()]
    rows = np.random.RandomState(seed).permutation(len(y))[:6000]
    test, train = np.split(rows, [len(rows) // 3])
    return (X.iloc[train], y.iloc[train]), (X.iloc[test], y.iloc[test])


def tuned_tf_idf(X, has_classes):
    columns = make_column_transformer(
        *((TfidfVectorizer(sublinear_tf=True), name) for name in X.select_dtypes("string")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        (make_pipeline(SimpleImputer(), QuantileTransformer()), make_column_selector(dtype_include="number")),
    )
    logistic = GridSearchCV(
        LogisticRegression(max_iter=300), {"C": [3, 30, 300]}, scoring="neg_log_loss", cv=3
    )
    return make_pipeline(columns, logistic if has_classes else RidgeCV([0.3, 1, 3, 10], cv=3))


def measure(model, train, test):
    """For classes, the RMSE is WEKA's: over the probabilities of all."""
    start = time.process_time()
    model.fit(*train)
    seconds, X, y = time.process_time() - start, test[0], test[1].to_numpy()
    has_classes = hasattr(model, "classes_")
    errors = model.predict_proba(X) - (y[:, None] == model.classes_) if has_classes else model.predict(X) - y
    return {"rmse": np.sqrt(np.mean(errors**2)), "core_seconds": seconds}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments = parser.parse_args()
    warnings.simplefilter("ignore", DataWarning)
    best_peers = pd.read_csv(REFERENCE).groupby("dataset")["rmse"].min()
    found = []
    for path in sorted(arguments.data.glob("*.arff*")):
        for seed in arguments.seeds:
            name, (train, test) = path.name.split(".")[0], split(path, seed)
            has_classes = train[1].dtype == "category"
            if seed == 0 and name in best_peers:
                peer = best_peers[name]
            else:
                peer = measure(tuned_tf_idf(train[0], has_classes), train, test)["rmse"]
            models = (
                {"Pooled": PooledNBClassifier(), "SNB": SNBClassifier()}
                if has_classes
                else {"Pooled": PooledNBRegressor()}
            )
            for scheme, model in models.items():
                found.append(
                    {
                        "dataset": name,
                        "seed": seed,
                        "scheme": scheme,
                        **measure(model, train, test),
                        "peer": peer,
                    }
                )
    table = pd.DataFrame(found).eval("ratio = rmse / peer")
    print(table.to_string(index=False, float_format="{:.4f}".format))
    ratios = table.loc[table["scheme"] == "Pooled", "ratio"]
    print(
        f"Pooled over the peer: geometric mean {np.exp(np.log(ratios).mean()):.3f}, worst {ratios.max():.3f}"
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
