"""The figures of a scheme on each subgroup of the test rows."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np
import pandas as pd

from wekaplugin.evaluation import metrics
from wekaplugin.evaluation.metrics import Scores
from wekaplugin.evaluation.trials import Tested, mean_of


def subgroup_scores(repeats: Iterable[Tested], column: pd.Series) -> dict[str, Scores]:
    """Means over `repeats`. `column` is a categorical, for the rows of the tested file."""
    found = defaultdict(list)
    for tested in repeats:
        codes = pd.Series(column.cat.codes.to_numpy()[tested.rows - tested.problem.first_row_of_tested_file])
        for code, places in sorted(codes.groupby(codes).indices.items()):
            found[column.cat.categories[code]].append(_scores(tested.take(places)))
    return {name: mean_of(scores) for name, scores in found.items()}


def _scores(tested: Tested) -> Scores:
    """With the means of the target and the prediction; for classes, of being the positive one."""
    problem, actual = tested.problem, tested.actual
    scores = {"rows": float(np.count_nonzero(~np.isnan(actual))), **tested.scores()}
    if problem.kind == "numeric":
        return scores | metrics.means(actual, tested.predicted, tested.weights)
    if (positive := problem.stakes.positive) is not None:
        happened = np.where(np.isnan(actual), np.nan, actual == positive)
        return scores | metrics.means(happened, tested.predicted[:, positive], tested.weights)
    return scores
