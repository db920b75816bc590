"""From training rows to one pooled model."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV

from wekaplugin.pooled.knots import Knots
from wekaplugin.pooled.model import PooledPosterior, Term


@dataclass(frozen=True)
class Settings:
    time_limit: float | None
    max_features: int | None
    seed: int
    slots: int


def train(X: np.ndarray, y: np.ndarray, is_nominal: Sequence[bool], settings: Settings) -> PooledPosterior:
    """An additive ridge regression, with its leave-one-out error as the posterior's spread."""
    origin, span = float(y.min()), float(np.ptp(y))
    if not span:
        return PooledPosterior.constant(origin)
    scaled, nodes = (y - origin) / span, np.linspace(-0.5, 1.5, 481)
    knots = {j: Knots.of(X[:, j], nominal, 4) for j, nominal in enumerate(is_nominal)}
    bases = {j: np.eye(len(own)) for j, own in knots.items() if len(own)}
    for j, basis in bases.items():
        bases[j] = basis - knots[j].interpolate(basis, X[:, j]).mean(axis=0)
    columns = {j: knots[j].interpolate(basis, X[:, j]) for j, basis in bases.items()}
    used = sorted(sorted(bases, key=lambda j: -np.abs(scaled @ columns[j]).sum())[: settings.max_features])
    features = np.column_stack([np.zeros(len(y)), *(columns[j] for j in used)])
    ridge = RidgeCV(np.logspace(-3, 3, 13)).fit(features, scaled)
    variance = max(-ridge.best_score_, 1e-5)
    weights = np.split(ridge.coef_, np.cumsum([1, *(len(knots[j]) for j in used)]))[1:]
    terms = {j: Term(knots[j], bases[j] @ own[:, None]) for j, own in zip(used, weights, strict=False)}
    prior = -0.5 * (nodes - ridge.intercept_) ** 2 / variance
    return PooledPosterior(origin, nodes * span, prior, nodes[None] / variance, terms)
