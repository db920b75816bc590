"""What ``select`` finds, as plain tables: the document of ``-json``."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin import progress
from wekaplugin.data.dataset import Dataset
from wekaplugin.errors import DataWarning
from wekaplugin.estimator.base import resolve_seed
from wekaplugin.schemes.snb import parsimony
from wekaplugin.schemes.snb.modl.columns import ColumnReader
from wekaplugin.schemes.snb.modl.copies import counted_columns
from wekaplugin.schemes.snb.selector import FittedTarget, SNBSelector
from wekaplugin.schemes.snb.weighting.auc import weighted_auc

FORMAT_VERSION = 1
DEALS = 20
"""How many random partitions into an ensemble are tried."""


@dataclass(frozen=True)
class Selection:
    selector: SNBSelector
    targets: list[FittedTarget]
    tables: dict[str, Any]


@dataclass(frozen=True)
class _Aucs:
    """On one set of rows: of each size on the path, of the refitted model, and of each ensemble."""

    curve: np.ndarray
    refitted: float
    ensembles: np.ndarray


def select_attributes(
    selector: SNBSelector, train: Dataset, test: Dataset | None, target_columns: Sequence[int]
) -> Selection:
    """Fit `selector` on `train`. The rows of `test`, which has the same header, are only scored."""
    inputs = sorted(set(range(len(train.attributes))).difference(target_columns))
    labels = pd.concat([train.attributes[j].decode(train.column(j)) for j in target_columns], axis=1)
    targets = selector.fit_targets(train.select(inputs), labels)
    path = selector.ranking_.argsort()[: selector.curve_.shape[1]]
    selected = path[: selector.support_.sum()]
    random = np.random.default_rng(resolve_seed(selector.random_state))
    deals = [parsimony.deal(selected, random) for _ in range(DEALS)]

    aucs: dict[str, list[_Aucs]] = {"auc": []} if test is None else {"auc": [], "test_auc": []}
    if test is not None:
        cells = np.column_stack([test.column(j) for j in target_columns])
        test_columns, cells = counted_columns(test.select(inputs), cells)
    with progress.task("Measuring AUC", len(targets)) as advance:
        for t, (column, target) in enumerate(zip(target_columns, targets, strict=True)):
            aucs["auc"].append(
                _measure(target, target.training.columns, target.training.classes, path, deals)
            )
            if test is not None:
                known, classes = _test_classes(cells[:, t], test.attributes[column].labels, target)
                aucs["test_auc"].append(_measure(target, test_columns.take(known), classes, path, deals))
            advance()

    names = [attribute.name for attribute in selector.attributes_]
    added = [names[column] for column in path]
    overall = _figures({key: _mean(each) for key, each in aucs.items()}, added)
    for point in overall["curve"]:
        penalty = parsimony.penalties(np.array(point["size"]), selector.free_size, selector.penalty_scale)
        point["score"] = point["auc"] - float(penalty)
    tables = {
        "format_version": FORMAT_VERSION,
        "rows": len(train),
        "test_rows": 0 if test is None else len(test),
        "selected": added[: len(selected)],
        **overall,
        "targets": {
            target.attribute.name: {
                "classes": list(target.attribute.labels),
                "attributes": _attribute_table(selector, t),
                **_figures({key: each[t] for key, each in aucs.items()}, added),
            }
            for t, target in enumerate(targets)
        },
    }
    return Selection(selector, targets, tables)


def _test_classes(
    cells: np.ndarray, labels: Sequence[str], target: FittedTarget
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows have a label, and their classes as training numbered them; -1 if it saw none such."""
    known = ~np.isnan(cells)
    number = {label: j for j, label in enumerate(target.attribute.labels)}
    numbers = np.array([number.get(label, -1) for label in labels])
    classes = numbers[cells[known].astype(np.intp)]
    if len(np.unique(classes)) < 2:
        message = f"the held-out rows have fewer than two classes of {target.attribute.name!r}, so no AUC"
        warnings.warn(message, DataWarning, stacklevel=2)
    return known, classes


def _measure(
    target: FittedTarget,
    columns: ColumnReader,
    classes: np.ndarray,
    path: np.ndarray,
    deals: list[list[np.ndarray]],
) -> _Aucs:
    rows = parsimony.LabelledRows(target.training, columns, classes, path)
    model = replace(
        target.refitted, hedged=False
    ).model()  # the hedge would round small probabilities together
    refitted = weighted_auc(np.exp(model.log_probabilities(columns.cells).T), classes)
    ensembles = [weighted_auc(rows.ensemble(members), classes) for members in deals]
    return _Aucs(rows.auc_curve(path), refitted, np.array(ensembles))


def _mean(aucs: list[_Aucs]) -> _Aucs:
    """Over the targets that have an AUC."""
    aucs = [each for each in aucs if not np.isnan(each.refitted)] or aucs
    return _Aucs(
        np.mean([each.curve for each in aucs], axis=0),
        float(np.mean([each.refitted for each in aucs])),
        np.mean([each.ensembles for each in aucs], axis=0),
    )


def _figures(aucs: dict[str, _Aucs], added: list[str]) -> dict[str, Any]:
    return {
        "curve": [
            {"size": i + 1, "attribute": name, **{key: float(each.curve[i]) for key, each in aucs.items()}}
            for i, name in enumerate(added)
        ],
        "refitted": {key: each.refitted for key, each in aucs.items()},
        "ensemble": {key: _spread(each.ensembles) for key, each in aucs.items()},
    }


def _spread(aucs: np.ndarray) -> dict[str, float]:
    figures = {"mean": aucs.mean(), "sd": aucs.std(ddof=1), "min": aucs.min(), "max": aucs.max()}
    return {name: float(figure) for name, figure in figures.items()}


def _attribute_table(selector: SNBSelector, target: int) -> list[dict[str, Any]]:
    columns = {
        "name": [attribute.name for attribute in selector.attributes_],
        "level": selector.levels_[target].tolist(),
        "map": selector.map_[target].tolist(),
        "weight": selector.weights_[target].tolist(),
        "rank": selector.ranking_.tolist(),
        "refitted_weight": selector.refitted_weights_[target].tolist(),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
