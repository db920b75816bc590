"""What is fuzzed. A target reads a file, and may raise nothing but `DataError`."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.fuzz.models import load_and_use
from tests.fuzz.scorer import score_in_java
from tests.fuzz.tables import read_arff, read_csv
from tests.places import CASES
from wekaplugin import DataError
from wekaplugin.data.io.costs import costs_text, parse_costs, read_costs


class Target(NamedTuple):
    check: Callable[[Path], None]
    seeds: list[Path]
    words: str  # worth inserting whole; separated by spaces
    flags: tuple[str, ...] = ()  # libFuzzer's


def read_costs_back(path: Path) -> None:
    """A matrix is square and finite, and comes back the same from its one-line form."""
    for classes in ("ab", "abc"):
        with suppress(DataError):
            costs = read_costs(str(path), classes)
            break
    else:
        return
    assert costs.shape == (len(classes), len(classes)) and np.isfinite(costs).all()
    try:
        assert np.array_equal(parse_costs(costs_text(costs), classes), costs)
    except DataError as error:
        raise AssertionError("the copy is refused") from error


_SCRIPTS = ("-max_len=21", "-len_control=0")  # a sample, and up to four edits of five bytes
TARGETS = {
    "costs": Target(
        read_costs_back,
        sorted((CASES / "costs").iterdir()),
        "[ ] ; % 2 3 -0 1e100 1e-400 0x1p3 1d NaN Infinity \ufeff \u0662",
    ),
    "model": Target(load_and_use, [], "\0\0\0\0\0", _SCRIPTS),
    "scorer": Target(score_in_java, [], "\0\0\0\0\0", _SCRIPTS),
    "arff": Target(
        read_arff,
        sorted(CASES.glob("*.arff")),
        "@attribute @data date string real 0x1p3 NaN Infinity 1e308 {2} \\0 \\377 yyyy MMM DDD hh a z X SSS",
    ),
    "csv": Target(
        read_csv,
        sorted(path for path in CASES.rglob("*.csv") if path.stat().st_size < 4096),
        'Total Average Source: sep=; NA n.a. inf 1e999 1.234,5 "1,234" (7) $ € % km 15/01/24 2024-01-15 '
        "T10:30:00 +02:00 9999-12-31 0001-01-01 Jan pm --- \ufeff \xa0 e\u0301 \u0661 \u0130",
    ),
}
