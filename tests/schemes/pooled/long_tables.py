import numpy as np
import pandas as pd


def long_table(rows, seed=0):
    """With blanks, a pair, dates, and a label that only the last rows have. The noise's deviation is 1."""
    random = np.random.default_rng(seed)
    a, b, kind = random.normal(size=rows), random.random(rows), random.integers(4, size=rows)
    kind[-rows // 100 :] = 4
    day = pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(700, size=rows), "D")
    y = 10 + 2 * np.sin(a) + 3 * b * (kind == 1) + kind + random.normal(size=rows)
    X = pd.DataFrame(
        {
            "a": a,
            "b": b,
            "kind": [f"k{k}" for k in kind],
            "day": day,
            "gappy": np.where(b < 0.2, np.nan, random.random(rows)),
        }
    )
    return X, pd.Series(y, name="y")
