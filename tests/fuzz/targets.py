"""What is fuzzed. A target reads a file, and may raise nothing but `DataError`."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tests.places import CASES
from wekaplugin import read_dataset
from wekaplugin.data.writing import write_arff


class Target(NamedTuple):
    check: Callable[[Path], None]
    seeds: list[Path]
    words: str  # worth inserting whole; separated by spaces


def read_and_write(path: Path) -> None:
    """Whatever is read can be shown as a frame, and comes back the same from ARFF."""
    data = read_dataset(path)
    frame = data.to_frame()
    write_arff(data, path.with_name("copy.arff"))
    try:
        copy = read_dataset(path.with_name("copy.arff"))
    except ValueError as error:
        raise AssertionError("the copy is refused") from error
    assert copy.to_frame().equals(frame)
    assert np.array_equal(copy.weights, data.weights)


TARGETS = {
    "arff": Target(
        read_and_write,
        sorted(CASES.glob("*.arff")),
        "@attribute @data date string real 0x1p3 NaN Infinity 1e308 {2} \\0 \\377 yyyy MMM DDD hh a z X SSS",
    ),
}
