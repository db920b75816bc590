"""A table beyond memory, which Dask goes through a partition at a time. Dask is imported only for one."""

import operator
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial, reduce, wraps
from typing import Any, NamedTuple, Self, TypeVar

import numpy as np
import pandas as pd

from wekaplugin.errors import DataError

_ADDED_AT_ONCE = 8
_Method = TypeVar("_Method", bound=Callable[..., Any])


class Partition(NamedTuple):
    """As `fit` takes them."""

    X: Any
    y: Any = None
    weights: Any = None


@dataclass(frozen=True)
class Partitions:
    """Each of `parts` is a delayed `Partition`. Nothing stays on a worker, so losing one costs only time."""

    parts: Sequence[Any]

    @classmethod
    def of(cls, X: Any, y: Any, weights: Any = None) -> Self:
        from dask import delayed

        if isinstance(X, cls):
            return X
        for name, given in (("y", y), ("sample_weight", weights)):
            if given is not None and not (is_partitioned(given) and given.npartitions == X.npartitions):
                raise DataError(f"X is a Dask DataFrame, so {name} must be a Dask Series with its partitions")
        # Optimised apart, they could be partitioned apart, and each would read the files again.
        columns = (x.to_delayed(optimize_graph=False) for x in (X, y, weights) if x is not None)
        return cls([delayed(_partition)(*own) for own in zip(*columns, strict=True)])

    def each(self, function: Callable[..., Any], *lists: Iterable[Any]) -> list[Any]:
        """`function` takes a partition, and its item from each of the `lists`."""
        from dask import compute, delayed

        return list(compute(*map(delayed(function), self.parts, *lists)))

    def summed(self, function: Callable[[Partition], Any]) -> Any:
        """In an order that no number of workers changes."""
        from dask import delayed

        found = list(map(delayed(function), self.parts))
        while len(found) > 1:
            starts = range(0, len(found), _ADDED_AT_ONCE)
            found = [delayed(reduce)(operator.add, found[at : at + _ADDED_AT_ONCE]) for at in starts]
        return found[0].compute()


def is_partitioned(X: Any) -> bool:
    return isinstance(X, Partitions) or hasattr(type(X), "map_partitions")


def by_partition(method: _Method) -> _Method:
    """For a Dask DataFrame, a method that answers row by row gives a lazy Series or DataFrame."""

    @wraps(method)
    def answers(self: Any, X: Any, *args: Any, **kwargs: Any) -> Any:
        if not is_partitioned(X):
            return method(self, X, *args, **kwargs)
        from dask.dataframe.utils import make_meta

        answer = partial(_answered, self, method.__name__, args, kwargs)
        return X.map_partitions(answer, meta=answer(make_meta(X)))

    return answers  # type: ignore[return-value]


def _answered(model: Any, name: str, args: Any, kwargs: Any, X: pd.DataFrame) -> Any:
    found = getattr(model, name)(X, *args, **kwargs)
    if not isinstance(found, np.ndarray):
        return found
    return pd.Series(found, X.index, found.dtype) if found.ndim == 1 else pd.DataFrame(found, X.index)


def _partition(X: pd.DataFrame, *columns: pd.Series) -> Partition:
    if not all(X.index.equals(each.index) for each in columns):
        raise DataError("a partition of y or sample_weight does not have the rows of X's")
    return Partition(X, *columns)
