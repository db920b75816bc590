"""Reads a fuzzer's bytes as edits to a tree. Changed text would hardly ever get past a parser or checksum."""

from copy import deepcopy
from functools import partial

_SHAPES = [None, True, "", "x", [], [0], [[1]], {}]
VALUES = [*_SHAPES, -1, 0, 1, 2, 0.5, 99, 1e-300, 2**31 - 1, 1e99, -1e99, 1e299]
_MOST_EDITS = 4


def places(tree):
    """Each container with each of its keys, but for the middle of long lists."""
    if isinstance(tree, dict):
        keys = list(tree)
    else:
        count = len(tree) if isinstance(tree, list) else 0
        keys = range(count) if count < 4 else (0, 1, count - 1)
    return [place for key in keys for place in [(tree, key), *places(tree[key])]]


def edit(tree, script):
    """In place. Each edit takes five bytes: two for the place, one for the kind, two for its argument."""
    for start in range(0, len(script) - 4, 5)[:_MOST_EDITS]:
        if not (found := places(tree)):
            return
        where, kind, which = (
            int.from_bytes(script[start + a : start + b]) for a, b in ((0, 2), (2, 3), (3, 5))
        )
        (parent, key), (donor, donated) = found[where % len(found)], found[which % len(found)]
        old, new = parent[key], deepcopy(VALUES[which % len(VALUES)])
        match kind % 10, old:
            case 0, _:
                del parent[key]
            case 1, _:
                parent[key] = deepcopy(donor[donated])
            case 2, _:
                parent[key] = [old]
            case 3, [first, *_]:
                parent[key] = first
            case 4, list():
                parent[key] = old[::-1]
            case 5, list():
                parent[key] = old + deepcopy(old[: 1 + which % 3])
            case 6, _:
                parent[key] = _each_number(old, lambda _, new=new: deepcopy(new))
            case 7, _:
                parent[key] = _each_number(old, partial(_scaled, (-1, 2, 1e-90, 1e90)[which % 4]))
            case 8, list():
                parent[key] = _narrowed(old, which % 2)
            case _:
                parent[key] = new


def _each_number(value, change):
    if isinstance(value, list):
        return [_each_number(item, change) for item in value]
    return change(value) if isinstance(value, int | float) else value


def _scaled(factor, number):
    return min(max(factor * number, -1e308), 1e308)


def _narrowed(value, length):
    """An array whose last dimension is cut short."""
    is_nested = value and all(isinstance(item, list) for item in value)
    return [_narrowed(item, length) for item in value] if is_nested else value[:length]
