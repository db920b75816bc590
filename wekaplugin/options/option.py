"""What an option is, and how its values are checked."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import Any

from wekaplugin.errors import OptionError


@dataclass(frozen=True)
class Option:
    """`flag` is its name on the command line and in WEKA; `name` is its name in Python.

    A bool option takes no value, and if it is on by default, its `negation` turns it off.
    `choices` are all the words that a str option takes, or the words that
    a numeric option takes besides numbers. None is allowed where it is the default, or if `optional`.
    `weka_name` is its name in WEKA's property sheet, if that is not the flag in camel case.
    The notice of a long run names those that `sets_effort` marks.
    """

    flag: str
    name: str
    kind: type
    default: Any
    help: str
    low: float = -math.inf
    high: float = math.inf
    choices: Collection[str] = field(default=(), hash=False)
    metavar: str = ""
    optional: bool = False
    weka_name: str = ""
    sets_effort: bool = False

    @property
    def negation(self) -> str | None:
        return f"-no{self.flag}" if self.default is True else None

    def parse(self, text: str) -> Any:
        """The value that `text` stands for on a command line."""
        try:
            value = text if text in self.choices else self.kind(text)
        except ValueError:
            value = text
        if not self.accepts(value):
            raise OptionError(f"{self.flag} must be {self.expected}, not {text!r}")
        return value

    def resolve(self, value: Any, columns: Callable[[str], list[str]]) -> Any:
        """A parsed value as the estimator takes it. `columns` turns ``age,3-5`` into the file's names."""
        return value

    @property
    def takes_lists(self) -> bool:
        """Whether ``a,b`` can stand for two settings. In free text, a comma is part of the value."""
        return self.kind is not str or bool(self.choices)

    def check(self, value: Any) -> None:
        """Raise unless `value` suits the Python argument."""
        if not self.accepts(value):
            raise OptionError(f"{self.name} must be {self.expected}, not {value!r}")

    def accepts(self, value: Any) -> bool:
        if value is None:
            return self.optional or self.default is None
        if isinstance(value, str):
            return value in self.choices if self.choices else self.kind is str
        if self.kind is bool:
            return value in (True, False)
        if self.kind is str or isinstance(value, bool):
            return False
        is_number = isinstance(value, Integral if self.kind is int else Real)
        return is_number and self.low <= value <= self.high and abs(value) != math.inf

    @property
    def expected(self) -> str:
        """The values that it takes, in words."""
        if self.kind is bool:
            return "True or False"
        if self.kind is str:
            return " or ".join(self.choices) or "text"
        number = "a whole number" if self.kind is int else "a number"
        if self.high < math.inf:
            number += f" from {self.low:,} to {self.high:,}"
        elif self.low > -math.inf:
            number += f" of at least {self.low:,}"
        return " or ".join([number, *self.choices])


class ColumnList(Option):
    """Attributes. A command line gives names or positions in the file, and the estimator receives names.

    In Python it is a name, or a list of names or indices, for `data.columns.find_columns`.
    """

    def resolve(self, value: Any, columns: Callable[[str], list[str]]) -> Any:
        return columns(value)

    def accepts(self, value: Any) -> bool:
        if value is None or isinstance(value, str):
            return super().accepts(value)
        is_list = hasattr(value, "__len__") and not isinstance(value, Mapping | set)
        return is_list and all(isinstance(c, str | Integral) and not isinstance(c, bool) for c in value)

    @property
    def expected(self) -> str:
        return "a list of attributes"


class OneColumn(Option):
    """An attribute, by its name; or by its position in a file, or in Python its index."""

    def resolve(self, value: Any, columns: Callable[[str], list[str]]) -> Any:
        if len(names := columns(value)) != 1:
            raise OptionError(f"{self.flag} takes one column, not {len(names)}")
        return names[0]

    def accepts(self, value: Any) -> bool:
        return super().accepts(value) or (isinstance(value, Integral) and not isinstance(value, bool))

    @property
    def expected(self) -> str:
        return "an attribute's name"


class Numbers(Option):
    """``365,1825``. In Python, one number or a list. Each is above `low`."""

    def resolve(self, value: Any, columns: Callable[[str], list[str]]) -> Any:
        return self.numbers(value)

    def numbers(self, value: Any) -> tuple[float, ...]:
        parts = value.split(",") if isinstance(value, str) else [value] if isinstance(value, Real) else value
        return tuple(map(float, parts))

    def accepts(self, value: Any) -> bool:
        try:
            return value is None or (
                all(self.low < x < math.inf for x in self.numbers(value)) and bool(self.numbers(value))
            )
        except (TypeError, ValueError):
            return False

    @property
    def expected(self) -> str:
        return f"numbers above {self.low:g}, as in {self.metavar}"
