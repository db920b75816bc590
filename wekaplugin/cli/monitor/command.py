"""``wekaplugin monitor``: new rows beside those that a model learned from."""

from dataclasses import dataclass, replace

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared.options import JSON, REPORT
from wekaplugin.cli.shared.outputs import Outputs
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.options.data import BY, FORMAT_OPTIONS, NUMERIC
from wekaplugin.options.option import Option

_BY = replace(BY, help="Give the figures for each period, or each value, of this column.", metavar="COLUMN")
PERIOD = Option(
    "-period", "period", str, "month", "What the dates of -by count by.",
    choices=("day", "week", "month", "quarter", "year"),
)  # fmt: skip
LIMIT = Option(
    "-limit", "limit", float, None, "Exit with 1 if a stability index of all the rows passes this.", low=0
)


def command() -> Command:
    return Command(
        "monitor",
        "MODEL FILE [options]",
        "Compare the rows of FILE with the shares that a points model has saved of its training rows: the "
        "population stability index of the total and of each attribute, the shift in points, blanks and new "
        "labels. If FILE has the target, show the accuracy and calibration too.",
        {"Output": (_BY, PERIOD, LIMIT, JSON, REPORT), "Reading": (NUMERIC, *FORMAT_OPTIONS)},
    )


@dataclass(frozen=True)
class MonitorRequest:
    model_file: str
    data_file: str
    reading: Reading
    period: str
    limit: float | None
    outputs: Outputs


def request(arguments: Arguments) -> MonitorRequest:
    if len(arguments.files) != 2:
        raise OptionError("name a saved model and a data file: wekaplugin monitor MODEL FILE")
    if BY not in arguments:
        arguments.refuse([PERIOD], "it needs -by")
    (model, data), reading = arguments.files, choices.chosen_reading(arguments)
    return MonitorRequest(
        model, data, reading, arguments[PERIOD], arguments[LIMIT], choices.chosen_outputs(arguments)
    )
