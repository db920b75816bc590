"""Intervals and groups as text."""

from collections.abc import Sequence

import numpy as np

from wekaplugin.data.dataset import Attribute
from wekaplugin.schemes.snb.modl.columns import MISSING
from wekaplugin.schemes.snb.modl.partition import Intervals, LabelGroups, Partition
from wekaplugin.text.cells import interval_texts
from wekaplugin.text.tables import align_columns

_LABELS_SHOWN = 6
_CLASSES_SHOWN = 8


def part_texts(partition: Partition, attribute: Attribute) -> list[str]:
    """Each part's name, such as ``(0.8, 1.65]`` or ``{Husband, Wife}``."""
    if isinstance(partition, LabelGroups):
        return [_group_text(labels) for labels in group_labels(partition, attribute)]
    assert isinstance(partition, Intervals)
    texts = interval_texts(partition.cuts[partition.cuts > MISSING], attribute)
    if partition.cuts[0] == MISSING:
        return ["missing", *texts]
    return [f"{texts[0]} or missing", *texts[1:]] if partition.saw_missing else texts


def group_labels(partition: LabelGroups, attribute: Attribute) -> list[list[str]]:
    """All the training labels of each group, with "missing" last."""
    labels: list[list[str]] = [[] for _ in partition.counts]
    for value, group in zip(partition.values.tolist(), partition.groups.tolist(), strict=True):
        if value >= 0:
            labels[group].append(attribute.labels[int(value)])
    if partition.values[0] == MISSING:
        labels[partition.groups[0]].append("missing")
    return labels


def share_table(names: Sequence[str], counts: np.ndarray, classes: Sequence[str]) -> str:
    """A table of parts: their rows and class shares. With many classes, only each part's commonest."""
    sizes = counts.sum(axis=1)
    shares = counts / sizes[:, None]
    if len(classes) <= _CLASSES_SHOWN:
        heading, left = [label.rjust(6) for label in classes], [0]
        cells = [[f"{share:.1%}" for share in row] for row in shares]
    else:
        heading, left = ["commonest classes"], [0, 2]
        cells = [
            [", ".join(f"{classes[j]} {row[j]:.1%}" for j in np.argsort(-row, kind="stable")[:4] if row[j])]
            for row in shares
        ]
    rows = ([f"  {name}", f"{size:,}", *own] for name, size, own in zip(names, sizes, cells, strict=True))
    return align_columns([["", "rows".rjust(9), *heading], *rows], left)


def _group_text(labels: list[str]) -> str:
    if len(labels) <= _LABELS_SHOWN + 1:
        return f"{{{', '.join(labels)}}}"
    return f"{{{', '.join(labels[:_LABELS_SHOWN])} and {len(labels) - _LABELS_SHOWN:,} more}}"
