"""``wekaplugin select``: rank and select attributes for nominal targets."""

from dataclasses import replace

from wekaplugin.cli.shared import options as protocol
from wekaplugin.cli.shared.data_options import CLASS, READING_OPTIONS, TEST, TRAIN
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.options.common import MAX_FEATURES, SEED
from wekaplugin.options.option import Option
from wekaplugin.schemes.snb.options import FILL, FREE_SIZE, METHOD, PENALTY_SCALE, PRIOR

REDUCED_DATA = Option(
    "-o", "reduced_data", str, None,
    "Write the selected attributes as ARFF: a file per target, and another for its held-out rows.",
    metavar="FILE|FOLDER",
)  # fmt: skip
_TARGETS = replace(CLASS, help="The targets: names, or positions from 1, as in 3,5,9.", metavar="COLUMNS")

COMMAND = Command(
    "select",
    "FILE [OPTIONS]",
    "List each attribute's Level, MAP flag and Weight for one or several nominal targets, show how AUC "
    "falls as attributes are removed, and select a point on that curve.",
    {
        "Selection": (MAX_FEATURES, FILL, FREE_SIZE, PENALTY_SCALE, METHOD, PRIOR, SEED, protocol.ALL_SLOTS),
        "Held-out rows": (TEST, protocol.SPLIT_PERCENTAGE, protocol.PRESERVE_ORDER, protocol.SPLIT_SEED),
        "Output": (REDUCED_DATA, protocol.JSON, protocol.REPORT),
        "Data": (TRAIN, _TARGETS, *READING_OPTIONS),
    },
)


def run(arguments: Arguments) -> None:
    from wekaplugin.cli.select.job import run_selection

    run_selection(arguments)
