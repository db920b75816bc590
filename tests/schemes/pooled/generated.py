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


def lending(rows, seed=0):
    """Applicants, and a target of each kind. "total" is the truth behind them all."""
    rng = np.random.default_rng(seed)
    score, code = rng.normal(650, 60, rows).round(), rng.choice([0, -999, -998], rows, p=[0.84, 0.08, 0.08])
    X = pd.DataFrame(
        {
            "bureau": np.where(code, code, score),
            "income": np.where(rng.random(rows) < 0.05, np.nan, rng.lognormal(10.5, 0.5, rows).round(-2)),
            "age": rng.integers(18, 80, rows),
            "region": pd.Categorical(rng.choice(["north", "south", "007"], rows)),
            "owner": rng.integers(2, size=rows),
            "years": rng.uniform(0.1, 2, rows).round(2),
        }
    )
    total = np.select([code == -999, code == -998], [-0.4, 2], (650 - score) / 80) - 0.7 * X["owner"]
    total += (
        -np.log(X["income"].fillna(36_000) / 36_000) + 0.5 * (X["region"] == "south") - (X["age"] - 50) / 60
    )
    times, ends = rng.exponential(4 * np.exp(-total)), rng.uniform(0, 8, rows)
    grades = np.digitize(total + rng.logistic(size=rows), [-1.5, 0, 1.5])
    targets = {
        "default": np.where(total - 1 + rng.logistic(size=rows) > 0, "yes", "no"),
        "grade": pd.Categorical.from_codes(grades, ["poor", "fair", "good", "best"], ordered=True),
        "claims": rng.poisson(X["years"] * np.exp(0.5 * total)),
        "spend": total + X["years"] + rng.normal(size=rows),
        "time": np.minimum(times, ends).round(1),
        "event": times < ends,
        "total": total,
    }
    return X, pd.DataFrame(targets)


def bodies(rows, seed=0):
    """Targets that are a curve of weight / height^2, and of a - 2 b + c. The noise has a deviation of 0.3."""
    random = np.random.default_rng(seed)
    X = pd.DataFrame(random.normal(size=(rows, 3)).round(2), columns=["a", "b", "c"])
    X = X.assign(weight=random.uniform(50, 120, rows).round(1), height=random.uniform(1.5, 2, rows).round(2))
    truths = {
        "ratio": 3 * np.sin(X["weight"] / X["height"] ** 2 / 3),
        "sum": 3 * np.tanh(X["a"] - 2 * X["b"] + X["c"]) ** 2,
    }
    targets = pd.DataFrame(truths).add(random.normal(0, 0.3, rows), axis=0)
    return X.mask(random.random(X.shape) < 0.005), targets
