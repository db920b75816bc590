"""The files that a command writes."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wekaplugin.errors import OptionError
from wekaplugin.files import check_writable


@dataclass(frozen=True)
class Outputs:
    """The files of -json and -report. A report quotes the `command_line` that repeats it."""

    json: str | None
    report: str | None
    command_line: str

    @property
    def paths(self) -> list[str]:
        return [path for path in (self.json, self.report) if path is not None]


def check_outputs(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    """Raise unless each output can be written, and would replace neither an input nor another output."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in outputs:
        check_writable(path)
        is_stream = Path(path).exists() and not Path(path).is_file()
        if os.path.realpath(path) in taken and not is_stream:
            raise OptionError(f"cannot write {path}: this command also reads or writes that file")
        taken.add(os.path.realpath(path))


def dataset_name(path: str) -> str:
    """What tables call a data file."""
    return re.sub(r"(?i)(?<=.)(\.(arff|csv|tsv|txt|xlsx?|ods|parquet))?(\.gz)?$", "", Path(path).name)
