"""What probably should not be learned from: identifiers, copies of the target, and a row of totals."""

import re
from collections.abc import Sequence

import numpy as np

from wekaplugin.data.dataset import Attribute, Dataset

_FEWEST_ROWS = 10
_SAMPLE_CELLS = 5_000_000
_IDENTIFIER_NAME = re.compile(r"(?i:(^|[\W_])(id|key|index|serial|no|nr|number|#)\.?$|^id[\W_])|[a-z]I[dD]$")


def suspect_columns(data: Dataset, targets: Sequence[int]) -> dict[int, str]:
    """What each suspect column looks like, in words. A large table is judged by its first rows."""
    sample = data.take(np.arange(min(len(data), 5000, max(_SAMPLE_CELLS // len(data.attributes), 200))))
    columns = sample.values.tocsc() if sample.is_sparse else sample.values
    goals = {target: sample.column(target) for target in targets}
    filled = np.diff(columns.indptr) if sample.is_sparse else None
    suspects = {}
    for j, attribute in enumerate(data.attributes):
        if j in goals or attribute.kind == "string":
            continue
        if filled is not None and not _may_be_suspect(filled[j], list(goals.values())):
            continue
        cells = columns[:, [j]].toarray().ravel() if sample.is_sparse else columns[:, j]
        if copied := [t for t, goal in goals.items() if _is_copy(attribute, cells, data.attributes[t], goal)]:
            suspects[j] = f"a copy of the target {data.attributes[copied[0]].name!r}"
        elif _is_identifier(attribute, cells[~np.isnan(cells)]):
            suspects[j] = "an identifier"
    return suspects


def ends_in_totals(data: Dataset) -> bool:
    """Whether the last row's numbers are mostly the sums of those above, which no chance would make them."""
    numeric = [j for j, attribute in enumerate(data.attributes) if attribute.kind == "numeric"]
    if len(data) < _FEWEST_ROWS or data.is_sparse:
        return False
    columns = [data.column(j) for j in numeric if data.values[-1, j] > 0]
    sums = sum(
        np.count_nonzero(cells > 0) > 5 and np.isclose(np.nansum(cells[:-1]), cells[-1], rtol=1e-3, atol=0)
        for cells in columns
    )
    return bool(sums and sums >= len(columns) / 2)


def _may_be_suspect(filled: int, goals: list[np.ndarray]) -> bool:
    """A sparse column is worth a look if it is half full, or as full as a target."""
    is_half_full = filled >= len(goals[0]) / 2
    return is_half_full or any(filled in (np.count_nonzero(g), np.count_nonzero(g == 0)) for g in goals)


def _is_identifier(attribute: Attribute, cells: np.ndarray) -> bool:
    if len(cells) < _FEWEST_ROWS or attribute.kind == "date" or (cells != np.round(cells)).any():
        return False
    distinct = len(np.unique(cells))
    if attribute.is_nominal:
        return distinct >= 0.9 * len(cells)
    are_years = cells.min() > 1700 and cells.max() < 2200
    counts_rows = np.ptp(cells) < 1.05 * len(cells) and not are_years
    return distinct == len(cells) and bool(counts_rows or _IDENTIFIER_NAME.search(attribute.name))


def _is_copy(attribute: Attribute, cells: np.ndarray, target: Attribute, goal: np.ndarray) -> bool:
    known = ~(np.isnan(cells) | np.isnan(goal))
    cells, goal = cells[known], goal[known]
    if len(cells) < _FEWEST_ROWS or cells.min() == cells.max() or goal.min() == goal.max():
        return False
    if attribute.is_nominal or target.is_nominal:
        values, codes = np.unique(cells, return_inverse=True)
        goal_of = np.empty(len(values))
        goal_of[codes] = goal
        # One value for each of the target's, and enough rows outside the commonest to rule out luck.
        is_renaming = (goal_of[codes] == goal).all() and len(np.unique(goal_of)) == len(values)
        is_evident = len(values) <= len(cells) / 2 and len(cells) - np.bincount(codes).max() >= 5
        return bool(is_renaming and is_evident)
    if abs(np.corrcoef(_scaled(cells), _scaled(goal))[0, 1]) > 0.9995:  # other units, perhaps rounded
        return True
    order = np.argsort(goal)
    steps, goal_steps = np.sign(np.diff(cells[order])), np.sign(np.diff(goal[order]))
    keeps_order = (steps == goal_steps).all() or (steps == -goal_steps).all()  # its logarithm, say
    return bool(keeps_order and goal_steps.sum() >= 2 * _FEWEST_ROWS)


def _scaled(values: np.ndarray) -> np.ndarray:
    return values / np.abs(values).max()
