"""``wekaplugin select``: rank and select attributes for nominal targets."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared import options as protocol
from wekaplugin.cli.shared.outputs import Outputs
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.options.common import MAX_FEATURES, SEED
from wekaplugin.options.data import CLASS, GROUP, READING_OPTIONS, TEST, TEXT, TRAIN, WEIGHT
from wekaplugin.options.option import Option
from wekaplugin.schemes.snb.options import FILL, FREE_SIZE, METHOD, PENALTY_SCALE, PRIOR, SELECTOR_OPTIONS

if TYPE_CHECKING:
    from wekaplugin.evaluation.protocols import Protocol
REDUCED_DATA = Option(
    "-o", "reduced_data", str, None,
    "Write the selected attributes as ARFF: a file per target, and another for its held-out rows.",
    metavar="FILE|FOLDER",
)  # fmt: skip
_TARGETS = replace(CLASS, help="The targets: names, or positions from 1, as in 3,5,9.", metavar="COLUMNS")


def command() -> Command:
    return Command(
        "select",
        "FILE [OPTIONS]",
        "List each attribute's Level, MAP flag and Weight for one or several nominal targets, show how AUC "
        "falls as attributes are removed, and select a point on that curve.",
        {
            "Selection": (
                MAX_FEATURES,
                FILL,
                FREE_SIZE,
                PENALTY_SCALE,
                METHOD,
                PRIOR,
                SEED,
                protocol.ALL_SLOTS,
            ),
            "Held-out rows": (
                TEST,
                protocol.SPLIT_PERCENTAGE,
                protocol.PRESERVE_ORDER,
                protocol.SPLIT_SEED,
                GROUP,
            ),
            "Output": (REDUCED_DATA, protocol.JSON, protocol.REPORT),
            "Data": (TRAIN, _TARGETS, WEIGHT, TEXT, *READING_OPTIONS),
        },
    )


@dataclass(frozen=True)
class SelectRequest:
    training_file: str
    test_file: str | None
    reading: Reading
    split: "Protocol | None"
    selector: Mapping[str, Any]
    """The arguments of `SNBSelector`."""
    reduced_data: str | None
    outputs: Outputs


def request(arguments: Arguments) -> SelectRequest:
    if MAX_FEATURES in arguments:
        arguments.refuse([FREE_SIZE, PENALTY_SCALE], "-N sets the size")
    elif arguments[FILL]:
        raise OptionError("-fill needs -N, the size to fill up to")
    if protocol.SPLIT_PERCENTAGE not in arguments:
        arguments.refuse([protocol.PRESERVE_ORDER, protocol.SPLIT_SEED], "there is no -split-percentage")
    split = choices.chosen_protocol(arguments)
    return SelectRequest(
        training_file=choices.training_file(arguments),
        test_file=arguments[TEST],
        reading=choices.chosen_reading(arguments),
        split=split if protocol.SPLIT_PERCENTAGE in arguments else None,
        selector=arguments.keywords(SELECTOR_OPTIONS) | {"n_jobs": arguments[protocol.ALL_SLOTS]},
        reduced_data=arguments[REDUCED_DATA],
        outputs=choices.chosen_outputs(arguments),
    )
