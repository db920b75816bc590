"""What ``evaluate`` and ``experiment`` both tell the user before they start."""

import math
import warnings
from collections.abc import Iterable

import numpy as np

from wekaplugin.data.dataset import Dataset
from wekaplugin.data.strays import stray_notice
from wekaplugin.errors import DataWarning
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.evaluation.recipes import Recipe


def mention_unused(flags: Iterable[str], schemes: Iterable[Recipe]) -> None:
    taken = {flag for scheme in schemes for flag in scheme.flags}
    if unused := [flag for flag in flags if flag not in taken]:
        warnings.warn(f"none of these schemes uses {', '.join(unused)}", DataWarning, stacklevel=2)


def mention_strays(data: Dataset, target: int, schemes: Iterable[Recipe]) -> None:
    """`data` are the training file's rows, in its order."""
    if data.attributes[target].is_nominal or not any(
        s.entry.scales_by_range and not s.in_jvm for s in schemes
    ):
        return
    used = np.flatnonzero(~np.isnan(data.column(target)) & (data.weights > 0))
    if notice := stray_notice(data.attributes, (cells[used] for cells in data.dense().T), used + 1):
        warnings.warn(f"{data.source}: {notice}", DataWarning, stacklevel=2)


def mention_two_valued_target(problem: Problem) -> None:
    """A CSV file's 0/1 column is read as numbers, though it is mostly meant as a class."""
    target = problem.data.attributes[problem.target]
    values = sorted({value for value in problem.targets.tolist() if not math.isnan(value)})
    if target.kind == "numeric" and len(values) == 2:
        notice = f"the target {target.name!r} holds only {values[0]:g} and {values[1]:g}"
        warnings.warn(
            f"{problem.data.source}: {notice}; -nominal makes it a class", DataWarning, stacklevel=2
        )
