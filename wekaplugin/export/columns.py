"""The names that ``predict`` and every export give their columns."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from wekaplugin.data.dataset import Attribute
from wekaplugin.explain.points import PointsModel


def total_suffixes(view: PointsModel) -> list[str]:
    """What tells the totals' names apart."""
    if view.link.shown > 1:
        return [f"_{label}" for label in view.favoured]
    return ["", "_spread"][: len(view.link.base)]


def points_columns(view: PointsModel) -> list[Attribute]:
    """Those of ``-points``: the base, and then term by term."""
    stems, suffixes = ["base_points", *(f"points_{name}" for name in view.names)], total_suffixes(view)
    columns, seen = [], Counter[str]()
    for name in (stem + suffix for stem in stems for suffix in suffixes[: view.link.shown]):
        seen[name] += 1  # an attribute may be called "a & b"
        columns.append(Attribute(name if seen[name] == 1 else f"{name} ({seen[name]})"))
    return columns


def named_apart(columns: Sequence[Attribute], taken: Collection[str]) -> list[Attribute]:
    """The table may hold another model's predictions already."""
    number, suffix = 1, ""
    while not set(taken).isdisjoint(column.name + suffix for column in columns):
        number += 1
        suffix = f"_{number}"
    return [replace(column, name=column.name + suffix) for column in columns]
