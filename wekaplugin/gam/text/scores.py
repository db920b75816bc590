"""A score for each word, and for each row the sum of its words' scores from fits that never saw it.

A topic hangs on a few words, and a mood on thousands. So the words are fitted under several priors, from
even to very sparse, and held-out rows decide how the fits are mixed.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse
from scipy.optimize import minimize

from wekaplugin.gam.families import Binomial, Family, Gaussian, class_family
from wekaplugin.gam.problem import Settings
from wekaplugin.gam.text.solving import solve
from wekaplugin.parallel import Pool

FOLDS = 5
_PHRASE_VARIANCE = 0.5  # relative to a word's
_NUMBER_VARIANCE = 0.15  # of the noise, for each unit that a class has in log odds
_COVARIATE_VARIANCE = 4.0
_MIXING_PRECISION = 6.0
_LEAST_NATS = 3.0


@dataclass(frozen=True, eq=False)
class Corpus:
    """`words` is rows by words, of one text after another, which begin at `starts`.

    `targets` is rows by totals: classes as 0 and 1, or a standardised number. `expected` are the totals that
    the other attributes give, and `blanks` has a column for each text.
    """

    words: sparse.csr_array
    starts: np.ndarray
    is_phrase: np.ndarray
    blanks: np.ndarray
    targets: np.ndarray
    is_class: bool
    expected: np.ndarray
    weights: np.ndarray
    folds: np.ndarray

    @property
    def family(self) -> Family:
        """Of each total alone."""
        return Binomial() if self.is_class else Gaussian()

    @cached_property
    def spans(self) -> list[slice]:
        return list(map(slice, self.starts, self.starts[1:]))

    @cached_property
    def training_weights(self) -> np.ndarray:
        """Rows by folds."""
        return self.weights[:, None] * (self.folds[:, None] != np.arange(self.folds.max() + 1))

    @cached_property
    def covariates(self) -> np.ndarray:
        """What is known of a row besides its words. The words are to add to it, not to repeat it."""
        found = np.hstack([self.expected, self.blanks])
        return found[:, np.ptp(found, axis=0) > 0.1]


def score_words(corpus: Corpus, settings: Settings) -> tuple[np.ndarray, np.ndarray] | None:
    """Words by totals, and held-out sums as texts by rows by totals. None if the words tell nothing."""
    totals = range(corpus.targets.shape[1])
    with Pool(corpus, min(settings.slots, len(totals))) as pool:
        fits = pool.map(lambda corpus, total: _fit_total(corpus, total, settings), totals)
    scores, sums = (np.stack(each, axis=-1) for each in zip(*fits, strict=True))
    mixture = _mixture(corpus, sums.sum(axis=1))
    return None if mixture is None else (np.tensordot(mixture, scores, 1), np.tensordot(mixture, sums, 1))


def _fit_total(corpus: Corpus, total: int, settings: Settings) -> tuple[np.ndarray, np.ndarray]:
    """The mean of the folds' scores, as priors by words, and their sums, as priors by texts by rows."""
    weights, count = corpus.training_weights, corpus.words.shape[1]
    priors = _prior_variances(corpus, total)
    variances = np.pad(
        np.hstack(priors), [(0, corpus.covariates.shape[1]), (0, 0)], constant_values=_COVARIATE_VARIANCE
    )
    X = sparse.hstack([corpus.words, sparse.csr_array(corpus.covariates)], format="csr")
    y = corpus.targets[:, total]
    scores = solve(X, y, np.tile(weights, len(priors)), variances, corpus.family, settings)[:count]
    sums = []
    for span, is_blank in zip(corpus.spans, corpus.blanks.T, strict=True):
        own = (corpus.words[:, span] @ scores[span]).reshape(len(y), len(priors), -1)
        own -= np.average(own, 0, corpus.weights * ~is_blank)  # or the folds' sums would differ by a constant
        sums.append(own[np.arange(len(y)), :, corpus.folds].T * ~is_blank)
    return scores.reshape(count, len(priors), -1).mean(axis=2).T, np.stack(sums, axis=1)


def _prior_variances(corpus: Corpus, total: int) -> Sequence[np.ndarray]:
    """For each prior, words by folds. Only a fold's training rows have a say."""
    weights, y, expected = corpus.training_weights, corpus.targets[:, total], corpus.expected[:, total]
    expected = corpus.family.mean(expected)
    rows, mean = weights.sum(axis=0), (y @ weights + 0.5) / (weights.sum(axis=0) + 1)
    expected = expected[:, None] + (y - expected) @ weights / rows
    counts, seen, foreseen = (corpus.words.T @ (weights * each) for each in (1, y[:, None], expected))
    if corpus.is_class:  # naive Bayes' log ratio, against what the other attributes foresee

        def log_odds(hits: np.ndarray) -> np.ndarray:
            hits = np.clip(hits, 0, counts)
            return np.asarray(np.log((hits + 2 * mean) / (counts - hits + 2 * (1 - mean))))

        ratios = log_odds(seen) - log_odds(foreseen)
    else:
        ratios = (seen - foreseen) / (counts + 10)
    spreads = counts * np.maximum(1 - counts / rows, 0)
    rarities = (1 + np.log((1 + rows) / (1 + counts))) ** 2
    surprises = (seen - foreseen) ** 2 / (spreads + 2)

    def prior(shape: np.ndarray, variance_of_a_row: float) -> np.ndarray:
        shape = (shape + 1e-12) * np.where(corpus.is_phrase, _PHRASE_VARIANCE, 1)[:, None]
        unit = (1 if corpus.is_class else _NUMBER_VARIANCE) / ((shape * (spreads + 0.1)).sum(axis=0) / rows)
        return np.asarray(variance_of_a_row * unit * shape + 1e-12)

    return prior(rarities, 2), prior(rarities, 15), prior(ratios**2, 40), prior(surprises**2, 15)


def _mixture(corpus: Corpus, sums: np.ndarray) -> np.ndarray | None:
    """A weight of at least 0 for each prior, from `sums`, which is priors by rows by totals."""
    targets, weights, count = corpus.targets, corpus.weights, len(sums)
    totals = targets.shape[1]
    family = class_family(totals) if corpus.is_class else Gaussian()
    # The other attributes and the blanks get a weight too, and so does each total's base.
    free = np.column_stack([np.ones(len(targets)), corpus.blanks - corpus.blanks.mean(axis=0)])
    parts = np.concatenate([sums, [corpus.expected - corpus.expected.mean(axis=0)]])

    def cost(guess: np.ndarray) -> tuple[float, np.ndarray]:
        mixed = np.tensordot(guess[: count + 1], parts, 1) + free @ guess[count + 1 :].reshape(-1, totals)
        loss = (family.loss(targets.T, mixed.T) @ weights).sum()
        by_row = (family.derivatives(targets.T, mixed.T)[0] * weights).T
        if family.has_dispersion:  # at its likeliest
            loss, by_row = weights.sum() * np.log(loss + 1e-9) / 2, weights.sum() * by_row / (loss + 1e-9) / 2
        held = _MIXING_PRECISION * np.r_[guess[:count], 0]
        gradient = np.r_[np.tensordot(parts, by_row, 2) + held, (free.T @ by_row).ravel()]
        return float(loss + held[:count] @ guess[:count] / 2), gradient

    def best(start: np.ndarray, most: float | None) -> tuple[np.ndarray, float]:
        bounds = [(0, most)] * count + [(0, 2)] + [(None, None)] * (free.shape[1] * totals)
        found = minimize(cost, start, jac=True, method="L-BFGS-B", bounds=bounds)
        return found.x, found.fun

    without, loss_without = best(np.zeros(count + 1 + free.shape[1] * totals), 0)
    mixture, loss = best(without, None)
    return mixture[:count] if loss < loss_without - _LEAST_NATS else None
