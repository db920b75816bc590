"""What each of the paper's tables runs."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from wekaplugin.errors import DataError, OptionError
from wekaplugin.evaluation.catalogue import scheme_grid
from wekaplugin.evaluation.experiment.running import Experiment, Failure, Plan
from wekaplugin.evaluation.paper import comparisons
from wekaplugin.evaluation.paper.sets import PaperSets, published
from wekaplugin.text.tables import TextTable

PEAK = "peak"

_CLASSIC = tuple(row["dataset"] for row in published("classic"))
_MODERN = tuple(dict.fromkeys(row["dataset"] for row in published("modern")))
_PARAMETER_GRID: dict[str, list[Any]] = {"-phi": [0.0, 0.1, 0.5, 1.0], "-n": [3, 10, 20]}
_NAMES = "table2, table4 to table15, a range such as table4..12, peak, or all"


@dataclass(frozen=True)
class Study:
    """`schemes` maps a table's name for a scheme to that scheme and its settings: lists of values by flag.

    `varied` holds the settings that have a row each.
    """

    datasets: Sequence[str]
    schemes: Mapping[str, tuple[str, Mapping[str, list[Any]]]]
    tables: Callable[[Experiment], list[TextTable]]
    varied: Mapping[str, list[Any]] = field(default_factory=dict)

    def plans(
        self, sets: PaperSets, given: Mapping[str, list[Any]], seeds: Sequence[int]
    ) -> tuple[list[Plan], list[Failure]]:
        """The `given` settings take the place of the paper's."""
        absent = [name for name in self.datasets if name not in sets]
        plans, failures = [], [Failure(name, None, sets.absence(absent)) for name in absent]
        for name in filter(sets.__contains__, self.datasets):
            try:
                problem = sets.problem(name)
            except DataError as error:
                failures.append(Failure(name, None, str(error)))
                continue
            schemes = [
                scheme
                for title, (kind, settings) in self.schemes.items()
                for scheme in scheme_grid(
                    kind, problem, {**settings, **given}, paper=True, title=title, named=self.varied
                )
            ]
            plans.append(Plan(name, problem, schemes, seeds))
        return plans, failures


def _as_they_are(*names: str) -> dict[str, tuple[str, Mapping[str, list[Any]]]]:
    return {name: (name, {}) for name in names}


def _spso_study(number: int, swarm_size: int, iterations: int) -> Study:
    settings: dict[str, list[Any]] = {"-optimizer": ["spso"], "-swarm-size": [swarm_size], "-I": [iterations]}
    schemes = {**_as_they_are("NBR", "CSONBR"), "SPSONBR": ("CSONBR", settings)}
    return Study(_CLASSIC, schemes, partial(comparisons.spso_tables, number, swarm_size))


def _parameter_study(number: int, name: str) -> Study:
    schemes = {**_as_they_are("NBR"), "CSONBR": ("CSONBR", _PARAMETER_GRID)}
    return Study([name], schemes, partial(comparisons.parameter_tables, number), _PARAMETER_GRID)


STUDIES = {
    "table2": Study(_CLASSIC, _as_they_are("GPR", "LR", "NBR", "CSONBR"), comparisons.table2),
    **{f"table{number}": _parameter_study(number, name) for number, name in enumerate(_MODERN, 4)},
    "table12": Study(_MODERN, _as_they_are("GPR", "LR"), comparisons.table12),
    "table14": _spso_study(14, swarm_size=50, iterations=1000),
    "table15": _spso_study(15, swarm_size=100, iterations=500),
}


def is_study_list(word: str) -> bool:
    return bool(re.fullmatch(r"((table[\d.-]*|peak|all),?)+", word))


def parse_studies(text: str) -> list[str]:
    """The studies in a list such as ``table2,table4..12,peak``. Table 13 belongs to the peak study."""
    names = []
    for part in text.split(","):
        if part == "all":
            names += [*STUDIES, PEAK]
        elif match := re.fullmatch(r"table(\d\d?)(?:(?:\.\.|-)(\d\d?))?", part):
            names += [f"table{k}" for k in range(int(match[1]), int(match[2] or match[1]) + 1)] or [part]
        else:
            names.append(part)
    names = [PEAK if name == "table13" else name for name in names]
    if unknown := [name for name in names if name not in (*STUDIES, PEAK)]:
        raise OptionError(f"the paper has no results called {unknown[0]!r}; choose {_NAMES}")
    return list(dict.fromkeys(names))
