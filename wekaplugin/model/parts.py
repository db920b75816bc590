"""What a model is made of, and how any part is saved. A part's fields are its saved form."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import MISSING, dataclass, fields
from functools import cache, cached_property
from typing import Any, ClassVar, get_args, get_origin, get_type_hints

import numpy as np
from numpy.typing import NDArray

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.model.outcomes import Outcomes

Indices = NDArray[np.int32]
Reader = Callable[[np.ndarray], np.ndarray]
"""From cells, with a column for each of a term's attributes, to a row of numbers for each row."""

LARGEST = 1e300


@dataclass(frozen=True, eq=False)
class Part:
    """A subclass names its `kind` in saved files, as in ``class Knots(Axis, kind="knots")``."""

    kinds: ClassVar[dict[str, type["Part"]]] = {}
    kind: ClassVar[str]

    def __init_subclass__(cls, kind: str = "") -> None:
        if kind:
            cls.kind, Part.kinds[kind] = kind, cls

    def is_sound(self) -> bool:
        """Whether a fit could have given these numbers. Only parts that come from a file are asked."""
        return True


class Prior(Part, ABC):
    """All that a model knows of the target before it sees a row."""

    @property
    @abstractmethod
    def outcomes(self) -> Outcomes:
        """Those from which predictions are read."""

    @cached_property
    def fine_outcomes(self) -> Outcomes:
        """Those from which densities and quantiles are read."""
        return self.outcomes


@dataclass(frozen=True, eq=False)
class Term(Part, ABC):
    """What the attributes in `columns` add to a row's totals."""

    columns: tuple[int, ...]

    @abstractmethod
    def reader(self, outcomes: Outcomes) -> Reader:
        """It gives a row's points: one number for each total. NaN is missing, and -1 a new label."""

    def name(self, header: Sequence[Attribute]) -> str:
        return " & ".join(header[j].name for j in self.columns)

    def bound_to(self, data: Dataset) -> "Term":
        """The term that reads these rows' cells. Only that of a text needs to see them."""
        return self

    def fits(self, totals: int) -> bool:
        """Whether it has points for so many totals. Those for one would be broadcast in silence."""
        return True

    def suits(self, header: Sequence[Attribute]) -> bool:
        """Whether a fit under this header could have made it."""
        return max(self.columns) < len(header)


@dataclass(frozen=True, eq=False)
class Fenced(Term, kind="fenced"):
    """`term` reads any value beyond `low` or `high` as that one."""

    low: float
    high: float
    term: Term

    def reader(self, outcomes: Outcomes) -> Reader:
        read = self.term.reader(outcomes)
        return lambda cells: read(np.clip(cells, self.low, self.high))

    def fits(self, totals: int) -> bool:
        return self.term.fits(totals)

    def is_sound(self) -> bool:
        return self.low < self.high and self.columns == self.term.columns


def to_state(value: Any) -> Any:
    """A part as JSON values and arrays."""
    if isinstance(value, Part):
        return {"kind": value.kind} | {f.name: to_state(getattr(value, f.name)) for f in fields(value)}
    return [to_state(item) for item in value] if isinstance(value, tuple) else value


def from_state(saved: Any, wanted: Any) -> Any:
    """Undo `to_state`, for a value of the type `wanted`. Raises if no fit could have given it."""
    if get_origin(wanted) is tuple:
        return tuple(from_state(item, get_args(wanted)[0]) for item in saved)
    if wanted in (Indices, int):
        indices = _numbers(saved, 0, 2**31 - 1).astype(np.int32)
        return int(indices.item()) if wanted is int else indices
    if wanted is np.ndarray or wanted is float:
        numbers = _numbers(saved, -LARGEST, LARGEST)
        return float(numbers.item()) if wanted is float else numbers
    if wanted is str and not isinstance(saved, str):
        raise ValueError("one of its texts is no text")
    if wanted is bool or wanted is str:
        return wanted(saved)
    kind: Any = Part.kinds.get(saved["kind"])
    if kind is None or not issubclass(kind, wanted):
        raise ValueError(f"{saved['kind']!r} is no kind of {wanted.__name__.lower()}")
    given = (f.name for f in fields(kind) if f.name in saved or f.default is MISSING)
    part = kind(**{name: from_state(saved[name], _field_types(kind)[name]) for name in given})
    if not part.is_sound():
        raise ValueError(f"its {part.kind} holds impossible numbers")
    return part


def ascends(values: np.ndarray) -> bool:
    return values.ndim == 1 and bool((np.diff(values) > 0).all())


def lies_within(values: np.ndarray | float, low: float, high: float) -> bool:
    return bool(np.all((low <= values) & (values <= high)))


def are_points(*arrays: np.ndarray | float) -> bool:
    """Whether they are small enough to be added up."""
    return all(lies_within(np.abs(each), 0, 1e100) for each in arrays)


def _numbers(saved: Any, low: float, high: float) -> np.ndarray:
    numbers = np.array(saved, np.float64)
    if not lies_within(numbers, low, high):
        raise ValueError("one of its numbers is missing or out of range")
    return numbers


@cache
def _field_types(kind: Any) -> dict[str, Any]:
    hints = get_type_hints(kind)
    return {field.name: hints[field.name] for field in fields(kind)}
