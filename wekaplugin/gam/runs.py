"""Whether neighbouring rows err alike, as in a file that follows time or lists one patient after another."""

import numpy as np
import pandas as pd

from wekaplugin.gam import policy
from wekaplugin.gam.families import Gaussian
from wekaplugin.gam.fit.solver import Fit
from wekaplugin.gam.problem import Rows, Settings
from wekaplugin.gam.response import Response
from wekaplugin.gam.terms.basis import Kind
from wekaplugin.gam.terms.layout import lay_out

_FEWEST_ROWS = 30
_NOTABLE_CORRELATION = 0.25


def errs_in_runs(errors: np.ndarray, rows: Rows, settings: Settings) -> bool:
    """Sorting by the target makes neighbouring errors alike too, but says nothing of time or subject."""
    steps = np.diff(rows.y)
    if len(errors) < _FEWEST_ROWS or (steps >= 0).all() or (steps <= 0).all() or rows.are_counts:
        return False
    if _come_in_runs(errors):
        return True
    rows = rows.take(np.arange(min(len(rows), policy.ROWS_TESTED_FOR_RUNS)))
    if not _come_in_runs(rows.y) or not settings.has_time(policy.Deadline.POLISH):
        return False
    # A curve with fine detail can learn each subject, and hide the runs. So try one without.
    y = (pd.Series(rows.y).rank(pct=True).to_numpy() - 0.5) * np.sqrt(12)
    smooth = Fit(design := lay_out(rows, y[:, None], settings), Response.of(Gaussian(), rows, y))
    smooth.exclude(design.kinds == Kind.DETAIL)
    return _come_in_runs(y - smooth.run(3).totals, 2)


def _come_in_runs(errors: np.ndarray, margin: float = 1) -> bool:
    ranks = pd.Series(errors).rank().to_numpy() - (len(errors) + 1) / 2
    least = max(margin * _NOTABLE_CORRELATION, 3 / np.sqrt(len(ranks)))
    return bool(ranks[1:] @ ranks[:-1] > least * (ranks @ ranks))
