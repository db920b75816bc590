"""Options that every classifier has: how a class is chosen from the probabilities."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from wekaplugin.errors import OptionError
from wekaplugin.options.option import Option


class _Label(Option):
    """In Python a class may also be a number, a truth value or an interval of ``pd.cut``."""

    def accepts(self, value: Any) -> bool:
        is_scalar = isinstance(value, Real) or getattr(value, "shape", None) == ()
        return super().accepts(value) or is_scalar or hasattr(value, "closed_left")


class _Matrix(Option):
    """In Python it may also be rows of numbers. Not a DataFrame, whose labels would be passed over."""

    def accepts(self, value: Any) -> bool:
        return super().accepts(value) or isinstance(value, list | tuple) or hasattr(value, "tolist")

    @property
    def expected(self) -> str:
        return "rows of numbers"


POSITIVE = _Label("-positive", "positive", str, None, "The class of interest.", metavar="LABEL")
THRESHOLD = Option(
    "-threshold", "threshold", float, None, "Predict the -positive class from this probability up.",
    low=0, high=1, metavar="P",
)  # fmt: skip
COST_MATRIX = _Matrix(
    "-cost-matrix", "cost_matrix", str, None,
    "Predict the class of least expected cost. Rows are actual classes, as in [0 1; 5 0].",
)  # fmt: skip

DECISION_OPTIONS = (POSITIVE, THRESHOLD, COST_MATRIX)


def refuse_decisions(arguments: Mapping[str, Any], reason: str) -> None:
    for option in DECISION_OPTIONS:
        if option.name in arguments:
            raise OptionError(f"{option.flag} does not apply: {reason}")
