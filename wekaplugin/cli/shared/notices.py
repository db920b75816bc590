"""What ``evaluate`` and ``experiment`` both tell the user before they start."""

import math
import warnings
from collections.abc import Iterable

import numpy as np

from wekaplugin.data.checks.copies import Twins
from wekaplugin.errors import DataWarning
from wekaplugin.evaluation.configurations import Configuration
from wekaplugin.evaluation.protocols import Problem

_FEW_COPIES = 0.02


def mention_unused(flags: Iterable[str], schemes: Iterable[Configuration]) -> None:
    taken = {flag for scheme in schemes for flag in scheme.flags}
    if unused := [flag for flag in flags if flag not in taken]:
        warnings.warn(f"none of these schemes uses {', '.join(unused)}", DataWarning, stacklevel=2)


def mention_copies(problem: Problem) -> None:
    """A test row with a copy in training is no test."""
    data, known = problem.data, np.flatnonzero(~np.isnan(problem.targets))
    originals = np.arange(len(data))
    originals[known] = known[Twins.of(problem.inputs(known), problem.targets[known]).originals()]
    if (originals == np.arange(len(data))).all():
        return
    folds = problem.folds[: problem.folds_per_repeat]
    copied = sum(int(np.isin(originals[fold.test], originals[fold.train]).sum()) for fold in folds)
    if copied > _FEW_COPIES * len(problem.test_rows):
        warnings.warn(
            f"{data.source}: {copied:,} of the {len(problem.test_rows):,} test rows have an exact copy among "
            "the training rows, which chance cannot explain, so these figures flatter every scheme; "
            "remove the repeated rows, or keep them together with -group",
            DataWarning,
            stacklevel=2,
        )


def mention_two_valued_target(problem: Problem) -> None:
    """A CSV file's 0/1 column is read as numbers, though it is mostly meant as a class."""
    target = problem.data.attributes[problem.target]
    values = sorted({value for value in problem.targets.tolist() if not math.isnan(value)})
    if target.kind == "numeric" and not problem.field and len(values) == 2:
        notice = f"the target {target.name!r} holds only {values[0]:g} and {values[1]:g}"
        warnings.warn(
            f"{problem.data.source}: {notice}; -nominal makes it a class", DataWarning, stacklevel=2
        )
