"""wekaplugin predict: a saved model's predictions for new rows, streamed."""

import os
import sys
from dataclasses import dataclass
from pathlib import Path

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.export.options import COVERAGE, POINTS, REASON_CODES
from wekaplugin.options.data import FORMAT_OPTIONS, IGNORE, NOMINAL, NUMERIC
from wekaplugin.options.option import Option

OUTPUT = Option(
    "-o", "output", str, None, "Write here, not to standard output. A name ending in .gz is gzipped.",
    metavar="FILE",
)  # fmt: skip
FORMAT = Option(
    "-format", "format", str, None, "The output's format. Default: what the name says, or csv.",
    choices=("csv", "arff", "xlsx", "parquet"),
)  # fmt: skip
REASONS = Option(
    "-reasons", "reasons", int, None, "Add the N terms that moved each row furthest, in words.", low=1
)  # fmt: skip
AGAINST = Option(
    "-against",
    "against",
    bool,
    False,
    "Give only reasons that count against a row, by the points that it lost.",
)


def command() -> Command:
    return Command(
        "predict",
        "MODEL FILE [options]",
        "Copy the rows of FILE, in their order, and add the predictions of a saved model, with intervals or "
        "class probabilities. Columns are matched by name, and the target may be absent. -ignore leaves "
        "columns out of the output.",
        {
            "Output": (OUTPUT, FORMAT, COVERAGE, POINTS, REASONS, AGAINST, REASON_CODES),
            "Reading": (IGNORE, NOMINAL, NUMERIC, *FORMAT_OPTIONS),
        },
    )


@dataclass(frozen=True)
class PredictRequest:
    model_file: str
    data_file: str
    reading: Reading
    output: str | None
    output_format: str
    coverage: float
    points: bool
    reasons: int
    against: bool | str = False
    """A text is the file of the reasons' codes."""


def request(arguments: Arguments) -> PredictRequest:
    if len(arguments.files) != 2:
        raise OptionError("name a saved model and a data file: wekaplugin predict MODEL FILE")
    if "numpy" not in sys.modules:
        # BLAS reserves memory for a thread on every core, which alone would break a cap on a large machine.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    (model_file, data_file), output = arguments.files, arguments[OUTPUT]
    output_format = _output_format(output, arguments[FORMAT])
    reading = choices.chosen_reading(arguments)
    against = arguments[REASON_CODES] or arguments[AGAINST]
    added = arguments[COVERAGE], arguments[POINTS], arguments[REASONS] or 4 * bool(against), against
    return PredictRequest(model_file, data_file, reading, output, output_format, *added)


def _output_format(output: str | None, given: str | None) -> str:
    name = (output or "").lower()
    ending = Path(name.removesuffix(".gz")).suffix.removeprefix(".")
    if ending in ("xls", "ods") and not given:
        raise OptionError(f"-o cannot write .{ending}; name an .xlsx file")
    chosen = given or (ending if ending in FORMAT.choices else "csv")
    if chosen in ("xlsx", "parquet") and (output is None or name.endswith(".gz")):
        raise OptionError(f"{chosen} output needs a file that is not gzipped, as in -o predicted.{chosen}")
    return chosen
