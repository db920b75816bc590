"""Tables whose truth is known."""

import numpy as np
import pandas as pd
from scipy.special import expit


def clinic(rows, seed):
    """The inputs, the effect and its true mean."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "dose": rng.uniform(0, 10, rows).round(2),
            "age": rng.uniform(20, 80, rows).round(),
            "ward": pd.Categorical(rng.choice(list("abc"), rows)),
            **{f"noise{k}": rng.normal(size=rows) for k in range(4)},
        }
    )
    mean = 3 * np.sin(X["dose"]) + X["age"] / 10 + 2 * (X["ward"] == "b")
    return X, (mean + rng.normal(size=rows)).rename("effect"), mean


def trial(rows, seed):
    """As `clinic`, but age matters more on one ward, and some doses are missing."""
    X, y, mean = clinic(rows, seed)
    more = (X["age"] - 50) / 8 * (X["ward"] == "c")
    X.loc[X.index % 17 == 0, "dose"] = np.nan
    return X, y + more, mean + more


def outcomes(rows, seed):
    """The inputs of `trial`, who got well, and the true chance of that."""
    X, _, mean = trial(rows, seed)
    chances = expit((mean - 6) / 2)
    is_well = np.random.default_rng(seed + 100).random(rows) < chances
    return X, pd.Series(np.where(is_well, "well", "ill"), name="outcome"), chances


def visits(patients, seed):
    """Ten rows for each patient, whose height gives away an effect of their own."""
    rng = np.random.default_rng(seed)
    height, own = rng.normal(size=(2, patients)).repeat(10, axis=1)
    dose, noise = rng.normal(size=(2, 10 * patients))
    return np.c_[height, dose], own + dose + 0.2 * noise


def rmse(predicted, y):
    return np.sqrt(np.mean((predicted - y) ** 2))


def coverage(model, X, y):
    low, high = model.predict_interval(X).T
    return np.mean((low <= y) & (y <= high))
