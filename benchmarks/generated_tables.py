"""Ordinary tables whose truth is known, and what counts as a plainly wrong model of one."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import softmax
from sklearn.linear_model import LinearRegression, LogisticRegression, PoissonRegressor

TEST_ROWS = 4000
KINDS = ("flag", "label", "rating", "normal", "skewed")
SIGNALS = {"weak": 0.3, "middling": 1.0, "strong": 3.0}
"""The standard deviation of the true total, over that of the noise."""
TARGETS = {
    "normal": lambda rng, s: 50 + 5 * (s + rng.normal(size=len(s))),
    "log-normal": lambda rng, s: 100 * np.exp(0.4 * s + 0.6 * rng.normal(size=len(s))),
    "counts": lambda rng, s: rng.poisson(2 * np.exp(0.4 * s)).astype(float),
    "mostly zero": lambda rng, s: (rng.random(len(s)) < 0.25) * rng.gamma(2, 200 * np.exp(0.4 * s)),
    "rare large": lambda rng, s: rng.gamma(8, 20 * np.exp(0.3 * s)) * (1 + 39 * (rng.random(len(s)) < 0.015)),
    "two classes": lambda rng, s: np.where(s + rng.logistic(size=len(s)) > 0.7, "yes", "no"),
    "three classes": lambda rng, s: np.array(list("abc"))[
        (np.outer(s, [-1, 0, 1]) + rng.gumbel(size=(len(s), 3))).argmax(axis=1)
    ],
    "heavy tails": lambda rng, s: s + rng.standard_t(3, len(s)),
    "percentage": lambda rng, s: 100 * rng.beta(*(12 * softmax(np.outer([0.5, 0], s), axis=0) + 0.2)),
    "rating": lambda rng, s: np.clip(np.rint(3 + 0.7 * (s + rng.normal(size=len(s)))), 1, 5),
    "ordered classes": lambda rng, s: np.array(list("pqrs"))[
        np.searchsorted([-1.5, 0, 1.5], s + rng.logistic(size=len(s)))
    ],
    "claims": lambda rng, s: 0.5 * np.exp(0.4 * s),  # the rate
    "survival": lambda rng, s: rng.weibull(1.5, len(s)) * np.exp(-0.4 * s),  # the time, if it is seen
}
TWISTS = ("none", "half repeated", "names", "blanks", "all twice", "many labels", "survey weights", "sorted")


@dataclass(frozen=True)
class Case:
    facts: dict
    X: pd.DataFrame
    y: np.ndarray
    weights: np.ndarray | None
    new_X: pd.DataFrame
    new_y: np.ndarray


def attribute(rng, kind, count):
    """Its cells, and an effect of them with a variance of 1."""
    if kind in ("label", "many labels"):
        levels = rng.integers(3, 9) if kind == "label" else rng.integers(30, 500)
        codes = rng.choice(levels, count, p=rng.dirichlet(np.full(levels, 3)))
        cells, effect = pd.Categorical([f"L{code}" for code in codes]), rng.normal(size=levels)[codes]
    elif kind == "flag":
        cells = effect = (rng.random(count) < rng.uniform(0.1, 0.5)).astype(float)
    else:
        z = rng.integers(-2, 3, count) / 1.4 if kind == "rating" else rng.normal(size=count)
        cells = {"rating": np.rint(3 + 1.4 * z), "normal": 40 + 10 * z, "skewed": 1000 * np.exp(z)}[kind]
        effect = [z, z, np.tanh(2 * z), np.abs(z), 1.0 * (z > 0.3)][rng.integers(5)]
    return cells, rng.choice([-1, 1]) * (effect - effect.mean()) / effect.std()


def generate(seed):
    rng = np.random.default_rng(seed)
    rows = int(np.exp(rng.uniform(np.log(80), np.log(4000))))
    target, signal, twist = (str(rng.choice(list(each))) for each in (TARGETS, SIGNALS, TWISTS))
    is_coarse, useful = rng.random() < 0.4, rng.integers(0, 6)
    kinds = list(rng.choice(KINDS[:3] if is_coarse else KINDS, max(useful + rng.integers(0, 7), 1)))
    if twist == "many labels":
        kinds[0] = twist
    count = rows + TEST_ROWS
    cells, effects = zip(*(attribute(rng, kind, count) for kind in kinds), strict=True)
    sizes = rng.uniform(0.3, 1, len(kinds)) * (np.arange(len(kinds)) < useful)
    y = TARGETS[target](rng, SIGNALS[signal] * sizes @ effects / (np.linalg.norm(sizes) or 1))
    X = pd.DataFrame({f"{kind} {j}": own for j, (kind, own) in enumerate(zip(kinds, cells, strict=True))})
    if twist == "names":
        X["name"] = pd.Categorical([f"Person {row}" for row in range(count)])
    if twist == "blanks":
        X = X.mask(rng.random(X.shape) < 0.1)
    if target == "claims":
        X["years"] = rng.uniform(0.05, 3, count)
        y = rng.poisson(y * X["years"]).astype(float)
    if target == "survival":
        ends = rng.uniform(0.2, 3, count)
        y = np.rec.fromarrays([np.minimum(y, ends).round(3), y <= ends], names=["time", "event"])
    train = {
        "half repeated": rng.permutation(np.r_[: 2 * rows // 3, : rows // 3]),
        "all twice": np.arange(rows).repeat(2),
        "sorted": np.argsort(y[:rows], kind="stable"),
    }.get(twist, np.arange(rows))
    weights = np.ceil(rng.lognormal(6, 0.7, rows)) if twist == "survey weights" else None
    facts = {"rows": len(set(train)), "target": target, "signal": signal, "twist": twist}
    facts |= {"useful": useful, "attributes": len(kinds), "coarse": is_coarse}
    return Case(facts, X.iloc[train], y[train], weights, X[rows:], y[rows:])


def one_hot(X, new_X):
    """Both as standardised numbers, with a column for each label and for the blanks."""
    both = pd.get_dummies(pd.concat([X, new_X]), dtype=float)
    both = pd.concat([both, both.isna().astype(float)], axis=1).to_numpy(float)
    both = both[:, np.fmax.reduce(both[: len(X)]) > np.fmin.reduce(both[: len(X)])]
    both = np.nan_to_num((both - np.nanmean(both[: len(X)], axis=0)) / np.nanstd(both[: len(X)], axis=0))
    both = np.column_stack([both, np.zeros(len(both))])  # there may be no other column
    return both[: len(X)], both[len(X) :]


def rmse(predicted, truth):
    return float(np.sqrt(np.mean((predicted - truth) ** 2)))


def brier_scores(case, X, new_X, weights):
    """At the median time: ours, and the better of a linear Cox model's and Kaplan and Meier's."""
    from sksurv.linear_model import CoxPHSurvivalAnalysis
    from sksurv.metrics import brier_score
    from sksurv.nonparametric import SurvivalFunctionEstimator
    from sksurv.util import Surv

    from wekaplugin import PooledSurvival

    y, truth = (Surv.from_arrays(each["event"], each["time"]) for each in (case.y, case.new_y))
    at, model = np.median(y["time"]), PooledSurvival().fit(case.X, y, weights)
    cox = CoxPHSurvivalAnalysis(alpha=1).fit(X, y).predict_survival_function(new_X, return_array=True)
    cox = cox[:, np.unique(y["time"]).searchsorted(at, "right") - 1]
    level = SurvivalFunctionEstimator().fit(y).predict_proba([at]).repeat(len(truth))
    found = (model.predict_survival(case.new_X, [at])[:, 0], cox, level)
    ours, *plain = (brier_score(truth, truth, each, at)[1][0] for each in found)
    return ours, min(plain)


def examine(case):
    """The figures of a default model. `fault` is empty unless it is plainly wrong."""
    from wekaplugin import PooledNBClassifier, PooledNBRegressor

    X, new_X = one_hot(
        *(each.drop(columns=["name", "years"], errors="ignore") for each in (case.X, case.new_X))
    )
    y, truth, weights, found = case.y, case.new_y, case.weights, {}
    scaled = None if weights is None else weights / weights.mean()
    target, years = case.facts["target"], [each.get("years", 1) for each in (case.X, case.new_X)]
    if target == "survival":
        ratio = np.sqrt(np.divide(*brier_scores(case, X, new_X, weights)))
        return case.facts | {"ratio": ratio, "fault": "error" * (not ratio <= 1.1)}
    if y.dtype.kind == "U":
        ordinal = list("pqrs") if target == "ordered classes" else None
        model = PooledNBClassifier(ordinal=ordinal).fit(case.X, y, weights)
        ours = model.predict_proba(case.new_X)
        linear = LogisticRegression(max_iter=1000).fit(X, y, scaled).predict_proba(new_X)
        y, truth = (each[:, None] == model.classes_ for each in (y, truth))
    else:
        model = PooledNBRegressor(exposure="years" if target == "claims" else None).fit(case.X, y, weights)
        plain = PoissonRegressor(alpha=1 / len(y)) if target == "claims" else LinearRegression()
        plain.fit(X, y / years[0], years[0] * (np.ones(len(y)) if scaled is None else scaled))
        ours, linear = model.predict(case.new_X), plain.predict(new_X) * years[1]
        low, high = model.predict_interval(case.new_X).T
        found["coverage"] = np.mean((low <= truth) & (truth <= high))
        if y.min() >= 0:
            found["balance"] = np.average(model.predict(case.X), weights=weights) / np.average(y, 0, weights)
    level = np.average(y, 0, weights) * (years[1] / np.mean(years[0]) if target == "claims" else 1)
    found["ratio"] = rmse(ours, truth) / min(rmse(linear, truth), rmse(level, truth))
    faults = {
        "error": not found["ratio"] <= 1.1,
        "coverage": not found.get("coverage", 1) >= (0.82 if case.facts["rows"] >= 200 else 0.78),
        "balance": not abs(found.get("balance", 1) - 1) <= 0.1,
    }
    return case.facts | found | {"fault": " ".join(name for name, is_so in faults.items() if is_so)}
