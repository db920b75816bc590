"""wekaplugin predict: a saved model's predictions for new rows, streamed."""

import io
import os
import sys
from collections.abc import Iterable
from pathlib import Path

from wekaplugin import progress
from wekaplugin.cli.shared.data_options import FORMAT_OPTIONS, IGNORE, NOMINAL, NUMERIC
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.errors import OptionError
from wekaplugin.files import check_writable
from wekaplugin.options.option import Option

OUTPUT = Option(
    "-o", "output", str, None, "Write here, not to standard output. A name ending in .gz is gzipped.",
    metavar="FILE",
)  # fmt: skip
FORMAT = Option(
    "-format", "format", str, None, "The output's format. Default: arff if the name says so, else csv.",
    choices=("csv", "arff"),
)  # fmt: skip
COVERAGE = Option(
    "-coverage", "coverage", float, 0.9, "The posterior's share within an interval; 0 for no intervals.",
    low=0, high=0.9999,
)  # fmt: skip

COMMAND = Command(
    "predict",
    "MODEL FILE [options]",
    "Copy the rows of FILE, in their order, and add the predictions of a saved model, with intervals or "
    "class probabilities. Columns are matched by name, and the target may be absent. -ignore leaves columns "
    "out of the output.",
    {"Output": (OUTPUT, FORMAT, COVERAGE), "Reading": (IGNORE, NOMINAL, NUMERIC, *FORMAT_OPTIONS)},
)


def run(arguments: Arguments) -> None:
    if len(arguments.files) != 2:
        raise OptionError("name a saved model and a data file: wekaplugin predict MODEL FILE")
    output = arguments[OUTPUT]
    if output is not None:
        check_writable(output)
        if Path(output).is_file() and any(
            Path(f).exists() and Path(f).samefile(output) for f in arguments.files
        ):
            raise OptionError(f"-o {output} would overwrite an input file")

    if "numpy" not in sys.modules:
        # BLAS reserves memory for a thread on every core, which alone would break a cap on a large machine.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from wekaplugin.cli.predict.job import Predictor, predicted_chunks
    from wekaplugin.cli.shared.data_input import file_format
    from wekaplugin.data.reading import open_table
    from wekaplugin.data.streams import arff_pieces, csv_pieces
    from wekaplugin.data.writing import write_pieces

    model_file, data_file = arguments.files
    predictor = Predictor(model_file, arguments[COVERAGE])
    is_named_arff = output is not None and output.lower().endswith((".arff", ".arff.gz"))
    as_text = (
        arff_pieces
        if arguments[FORMAT] == "arff" or (is_named_arff and FORMAT not in arguments)
        else csv_pieces
    )
    with open_table(data_file, file_format(arguments)) as table:
        pieces = as_text(predicted_chunks(predictor, table, arguments))
        if output is None:
            _print(pieces)
        else:
            with progress.shown():
                write_pieces(pieces, output)


def _print(pieces: Iterable[str]) -> None:
    if isinstance(sys.stdout, io.TextIOWrapper) and not sys.stdout.isatty():
        sys.stdout.reconfigure(encoding="utf-8", newline="")  # a redirected output is a file like any other
    sys.stdout.writelines(pieces)
