"""The measures by which schemes can be compared."""

import math
from dataclasses import dataclass
from typing import Any

from wekaplugin.options.option import Option


@dataclass(frozen=True)
class Measure:
    """`needs` is the flag without which there is no such figure."""

    title: str
    targets: tuple[str, ...] = ("nominal",)
    higher_is_better: bool = False
    needs: str = ""
    bounds: tuple[float, float] = (0, 1)
    is_percentage: bool = False

    @property
    def noun(self) -> str:
        """Its title, within a sentence."""
        return (
            self.title
            if self.title.isupper() or self.title.startswith(("Brier", "Harrell", "Gini"))
            else self.title.lower()
        )


def _share(title: str, needs: str = "") -> Measure:
    return Measure(title, higher_is_better=True, needs=needs, is_percentage=True)


MEASURES = {
    "rmse": Measure("RMSE", ("numeric", "nominal"), bounds=(0, math.inf)),
    "mae": Measure("MAE", ("numeric", "nominal"), bounds=(0, math.inf)),
    "correlation": Measure("Correlation", ("numeric",), higher_is_better=True, bounds=(-1, 1)),
    "accuracy": _share("Accuracy"),
    "auc": Measure("AUC", higher_is_better=True),
    "log_loss": Measure("Log loss", bounds=(0, math.inf)),
    "brier": Measure("Brier score", bounds=(0, 2)),
    "kappa": Measure("Kappa", higher_is_better=True, bounds=(-1, 1)),
    "sensitivity": _share("Sensitivity", "-positive"),
    "specificity": _share("Specificity", "-positive"),
    "ppv": _share("PPV", "-positive"),
    "npv": _share("NPV", "-positive"),
    "average_cost": Measure("Average cost", needs="-m", bounds=(-math.inf, math.inf)),
    "concordance": Measure("Harrell's C", ("survival",), higher_is_better=True),
    "integrated_brier": Measure("Brier score", ("survival",)),
    "deviance": Measure("Deviance", ("count",), bounds=(0, math.inf)),
    "gini": Measure("Gini", ("count",), higher_is_better=True, bounds=(-1, 1)),
    "lift": Measure("Lift", ("count",), higher_is_better=True, bounds=(0, math.inf)),
    "actual_over_expected": Measure("Actual/expected", (), bounds=(0, math.inf)),
}

HIGHER_IS_BETTER = frozenset(name for name, measure in MEASURES.items() if measure.higher_is_better)


class _MeasureName(Option):
    def parse(self, text: str) -> Any:
        """AUC, log-loss and logloss are understood too."""
        letters = "".join(filter(str.isalpha, text.lower()))
        return super().parse(next((name for name in MEASURES if name.replace("_", "") == letters), text))


_COMPARED = tuple(name for name, measure in MEASURES.items() if measure.targets)
COMPARE = _MeasureName(
    "-compare", "compare", str, None, f"What the tests compare: {', '.join(_COMPARED)}.",
    choices=_COMPARED, metavar="MEASURE",
)  # fmt: skip
