"""The field of a problem, from the options of its scheme or of a saved model."""

from dataclasses import replace
from typing import Any

import numpy as np

from wekaplugin.errors import DataError
from wekaplugin.estimator.events import check_horizons, check_outcomes, event_cells
from wekaplugin.evaluation.fields.counts import Counts
from wekaplugin.evaluation.fields.survival import Survival
from wekaplugin.evaluation.protocols import Problem
from wekaplugin.gam.families import LOG_LINK, asked_formula, family_named
from wekaplugin.gam.ranked.survival import usual_horizons
from wekaplugin.gam.regression import family_for_exposure


def with_field(
    problem: Problem, event: str | None, horizons: Any, positive: Any, exposure: str | None, family: str
) -> Problem:
    data, target = problem.data, problem.data.attributes[problem.target]
    if event is None and exposure is None and asked_formula(family) != LOG_LINK:
        return problem
    if target.name in (event, exposure):
        raise DataError(f"{target.name!r} cannot be the target too; -c names the target", data.source)
    if target.kind != "numeric":
        if event is exposure is None:
            return problem
        raise DataError(f"a time or a count is a number, but {target.name!r} is {target.kind}", data.source)
    if event is None:
        cells = (
            np.ones(len(data))
            if exposure is None
            else np.nan_to_num(data.column(data.index(exposure)), nan=1)
        )
        name = family_for_exposure(problem.targets[problem.training_rows]) if family == "auto" else family
        return replace(problem, field=Counts(family_named(name), problem.targets, cells, data.weights))
    j, first = data.index(event), problem.first_row_of_tested_file
    column, events = data.attributes[j].decode(data.column(j)), np.empty(len(data))
    try:
        for rows in (
            [slice(first), slice(first, None)] if first else [slice(None)]
        ):  # each file counts its own
            events[rows] = event_cells(column[rows], positive)
            check_outcomes(problem.targets[rows], events[rows], (target.name, event))
        trained = problem.training_rows[~np.isnan(events[problem.training_rows])]
        horizons = tuple(sorted(set(horizons or usual_horizons(problem.targets[trained], events[trained]))))
        for own in (trained, problem.test_rows if first else trained):
            check_horizons(horizons, np.nanmax(problem.targets[own]))
    except DataError as error:
        raise DataError(error.cause, data.source) from None
    tested = problem.test_rows if first else np.arange(len(data))
    return replace(problem, field=Survival(problem.targets, events, data.weights, tested, horizons))
