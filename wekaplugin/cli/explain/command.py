"""``wekaplugin explain``: what a saved model has learned, and why it predicts what it does."""

from dataclasses import dataclass

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared.options import JSON, REPORT
from wekaplugin.cli.shared.outputs import Outputs
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.options.data import READING_OPTIONS
from wekaplugin.options.option import Option

ROWS = Option(
    "-rows", "rows", str, None,
    "The rows of FILE to explain, from 1, as in 3,10-12. Default: the first 3, and in -json all.",
    metavar="RANGE",
)  # fmt: skip
SHOWN = Option("-N", "shown", int, 12, "Show this many of the strongest attributes. -json has all.", low=1)
CARD = Option("-card", "card", bool, False, "Show only the score card of a model fitted with -steps.")


def command() -> Command:
    return Command(
        "explain",
        "MODEL [FILE] [OPTIONS]",
        "Show each attribute's importance and effect in a saved model. With FILE, also show each attribute's "
        "evidence for the predictions of its rows, and the real rows nearest to CSO-NBR's artificial ones. "
        "Columns are matched by name, and the target may be absent. The first other column names each row, "
        "unless -ignore lists it.",
        {"Output": (ROWS, SHOWN, CARD, JSON, REPORT), "Reading": READING_OPTIONS},
    )


@dataclass(frozen=True)
class ExplainRequest:
    model_file: str
    data_file: str | None
    reading: Reading
    rows: str | None
    """As the user wrote them, such as "3,10-last"."""
    attributes_shown: int
    outputs: Outputs
    only_card: bool = False


def request(arguments: Arguments) -> ExplainRequest:
    if len(arguments.files) not in (1, 2):
        raise OptionError("name a saved model, and a data file if you like: wekaplugin explain MODEL [FILE]")
    data_file = arguments.files[1] if len(arguments.files) == 2 else None
    if arguments[CARD]:
        if data_file is not None:
            raise OptionError("-card prints the model alone: leave out the data file, or -card")
        arguments.refuse([SHOWN], "-card shows the whole card")
    if data_file is None:
        arguments.refuse([ROWS, *READING_OPTIONS], "no data file is named")
    reading, outputs = choices.chosen_reading(arguments), choices.chosen_outputs(arguments)
    return ExplainRequest(
        arguments.files[0], data_file, reading, arguments[ROWS], arguments[SHOWN], outputs, arguments[CARD]
    )
