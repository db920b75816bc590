"""The t-tests of WEKA's Experimenter and of the paper. Both take errors, so lower is better."""

import math

import numpy as np
from scipy.special import stdtr, stdtrit

from wekaplugin.data.units import power_of_two_near

CONFIDENCE = 0.95


def corrected_paired_test(errors: np.ndarray, others: np.ndarray, test_to_train: float) -> float:
    """The one-sided p value for `errors` being lower than `others`, given one of each per fold.

    Folds share training rows, so the variance of the mean difference is (1/k + test_to_train) times that of
    one difference (Nadeau and Bengio, 2003). A fold with no figure is left out.
    """
    differences = errors - others
    differences = differences[~np.isnan(differences)]
    if len(differences) < 2:
        return math.nan
    differences = differences / power_of_two_near(differences)
    variance = (1 / len(differences) + test_to_train) * differences.var(ddof=1)
    return _lower_tail(differences.mean(), variance, len(differences) - 1)


def corrected_margin(figures: np.ndarray, test_to_train: float) -> float:
    """Half the width of the confidence interval that goes with `corrected_paired_test`.

    NaN if the folds all agree, as when none has a mistake: that is no proof of certainty.
    """
    figures = figures[~np.isnan(figures)]
    if len(figures) < 2 or np.ptp(figures) == 0:
        return math.nan
    unit = power_of_two_near(figures)
    variance = (1 / len(figures) + test_to_train) * (figures / unit).var(ddof=1)
    return unit * float(stdtrit(len(figures) - 1, (1 + CONFIDENCE) / 2)) * math.sqrt(variance)


def runs_test(errors: np.ndarray, others: np.ndarray) -> float:
    """The one-sided p value for `errors` being lower than `others`, given one of each per run on one split.

    Against a single figure this is the paper's one-sample test; against several runs it is Welch's.
    Runs that all agree are a single figure, and between two single figures there is no test.
    """
    unit = power_of_two_near(errors)
    errors, others = errors / unit, others / unit
    samples = [sample for sample in (errors, others) if np.ptp(sample) > 0]
    if not samples:
        return math.nan
    parts = np.array([sample.var(ddof=1) / len(sample) for sample in samples])
    freedoms = np.array([len(sample) - 1 for sample in samples])
    freedom = 1 / ((parts / parts.sum()) ** 2 / freedoms).sum()
    return _lower_tail(errors.mean() - others.mean(), parts.sum(), freedom)


def two_sided(p_value: float) -> float:
    return 2 * min(p_value, 1 - p_value)


def _lower_tail(difference: float, variance: float, freedom: float) -> float:
    if variance == 0:
        return float(np.sign(difference) + 1) / 2
    return float(stdtr(freedom, difference / math.sqrt(variance)))
