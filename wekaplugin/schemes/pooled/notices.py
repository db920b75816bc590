"""What a numeric target's rows may be telling us: that some are mistyped, or that they come in runs."""

from dataclasses import replace

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.stories import value_text
from wekaplugin.schemes.pooled.fitting import Fit
from wekaplugin.schemes.pooled.inputs import Kind
from wekaplugin.schemes.pooled.layout import lay_out
from wekaplugin.schemes.pooled.problem import Rows, Settings
from wekaplugin.schemes.pooled.responses import Number

_FEWEST_ROWS = 30
_ROWS_COMPARED = 3000
_ROWS_NAMED = 10
_NOTABLE_CORRELATION = 0.25


def suspects(rows: Rows, settings: Settings) -> np.ndarray:
    """The few rows whose targets lie a whole range beyond all others, and that no attribute accounts for.

    They are judged on a scale that is logarithmic far out, so a long tail is not suspect.
    """
    odd = np.union1d(_beyond_a_gap(rows.y), _beyond_a_gap(-rows.y))
    rest = np.delete(np.arange(len(rows)), odd)
    if not len(odd):
        return odd
    centre = np.median(rows.y[rest])
    scaled = np.arcsinh((rows.y - centre) / np.abs(rows.y[rest] - centre).mean())
    rest = rest[:: 1 + len(rest) // _ROWS_COMPARED]
    sample = rows.take(np.r_[rest, odd[:_ROWS_COMPARED]])
    y = scaled[np.r_[rest, odd[:_ROWS_COMPARED]]]
    design = lay_out(sample, y[:, None], replace(settings, seconds=settings.seconds / 4))
    errors = np.abs(y - Fit(design, Number(y / y.std(), sample.weights)).run(2).held_out() * y.std())
    is_suspect = errors[len(rest) :] > 2 * np.sort(errors[: len(rest)])[-3]
    return np.r_[odd[:_ROWS_COMPARED][is_suspect], odd[_ROWS_COMPARED:][: len(odd) * is_suspect.all()]]


def suspects_notice(target: Attribute, values: np.ndarray, places: np.ndarray) -> str:
    named = [
        f"{place + 1} ({value_text(target, value)})"
        for place, value in zip(places[:_ROWS_NAMED], values, strict=False)
    ]
    more = f" and {len(places) - len(named):,} more" * (len(places) > len(named))
    return (
        f"PooledNBR leaves out training row{'s' * (len(places) > 1)} {', '.join(named)}{more}: {target.name} "
        "lies far from all others there, and no attribute accounts for it. Is it a typing error?"
    )


def errs_in_runs(errors: np.ndarray, rows: Rows, settings: Settings) -> bool:
    """Sorting by the target makes neighbouring errors alike too, but says nothing of time or subject."""
    steps = np.diff(rows.y)
    if len(errors) < _FEWEST_ROWS or (steps >= 0).all() or (steps <= 0).all():
        return False
    if _come_in_runs(errors):
        return True
    rows = rows.take(np.arange(min(len(rows), _ROWS_COMPARED)))
    if not _come_in_runs(rows.y) or not settings.has_time(0.8):
        return False
    # A curve with fine detail can learn each subject, and hide the runs. So try one without.
    y = pd.Series(rows.y).rank(pct=True).to_numpy() * np.sqrt(12)
    smooth = Fit(design := lay_out(rows, y[:, None], settings), Number(y, rows.weights))
    smooth.bar(design.kinds == Kind.DETAIL)
    return _come_in_runs(y - smooth.run(3).totals, 2)


def _come_in_runs(errors: np.ndarray, margin: float = 1) -> bool:
    ranks = pd.Series(errors).rank().to_numpy() - (len(errors) + 1) / 2
    return bool(
        ranks[1:] @ ranks[:-1] > max(margin * _NOTABLE_CORRELATION, 3 / np.sqrt(len(ranks))) * (ranks @ ranks)
    )


def _beyond_a_gap(y: np.ndarray) -> np.ndarray:
    """Up to one row in fifty."""
    if len(y) < _FEWEST_ROWS:
        return np.zeros(0, np.intp)
    few, ordered = max(len(y) // 50, 1), np.sort(y)
    top, low = ordered[-few - 1 :], ordered[few]
    gaps = np.flatnonzero((np.diff(top) > top[:-1] - low) & (top[:-1] > low))
    return np.flatnonzero(y > (top[gaps[0]] if len(gaps) else np.inf))
