"""The Pooled models on long and wide tables, beside default LightGBM and CatBoost, one thread each.

    pip install catboost lightgbm
    python benchmarks/pooled_scale.py

The tables are Friedman's first problem: five attributes matter, and the noise has an RMSE of 1. For classes
the target is cut at its median. Each fit has a process of its own, whose peak memory includes the table.
"""

import resource
import time

import numpy as np
from joblib.externals.loky import get_reusable_executor
from sklearn.datasets import make_friedman1
from threadpoolctl import threadpool_limits

from wekaplugin import PooledNBClassifier, PooledNBRegressor

TESTED = 200_000
CASES = [
    (1_000_000, 30, ["LightGBM", "PooledNBR"]),
    (1_000_000, 30, ["LightGBM classes", "PooledNB"]),
    (4_000, 30, ["CatBoost", "PooledNBR"]),
    (500, 5_000, ["LightGBM", "PooledNBR"]),
]


def build(scheme):
    from catboost import CatBoostRegressor
    from lightgbm import LGBMClassifier, LGBMRegressor

    return {
        "PooledNBR": PooledNBRegressor(),
        "PooledNB": PooledNBClassifier(),
        "LightGBM": LGBMRegressor(n_jobs=1, verbose=-1),
        "LightGBM classes": LGBMClassifier(n_jobs=1, verbose=-1),
        "CatBoost": CatBoostRegressor(thread_count=1, verbose=False, allow_writing_files=False),
    }[scheme]


def measure(scheme, rows, attributes):
    """Core seconds to fit and to predict, RMSE, and gigabytes."""
    X, y = make_friedman1(rows + TESTED * 30 // attributes, attributes, noise=1, random_state=1)
    model = build(scheme)
    are_classes = hasattr(model, "predict_proba")
    y = y > np.median(y) if are_classes else y
    predict = (lambda X: model.predict_proba(X)[:, 1]) if are_classes else model.predict
    with threadpool_limits(1):
        start = time.process_time()
        model.fit(X[:rows], y[:rows])
        fitted = time.process_time()
        predict(X[rows:])  # loads any compiled code
        warm = time.process_time()
        predicted = predict(X[rows:])
        predicting = time.process_time() - warm
    memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
    return fitted - start, predicting, np.sqrt(np.mean((predicted - y[rows:]) ** 2)), memory


if __name__ == "__main__":
    for rows, attributes, schemes in CASES:
        print(f"{rows:,} rows by {attributes:,}")
        found = []
        for scheme in schemes:
            pool = get_reusable_executor(1, reuse=False)
            found.append(pool.submit(measure, scheme, rows, attributes).result())
            fit, predict, rmse, memory = found[-1]
            print(
                f"  {scheme:17} fit {fit:5.1f} s ({fit / found[0][0]:.2f})  predict {predict:.3f} s "
                f"({predict / found[0][1]:.2f})  RMSE {rmse:.3f}  {memory:.2f} GB",
                flush=True,
            )
