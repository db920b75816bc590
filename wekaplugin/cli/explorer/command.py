"""``wekaplugin explorer``: open WEKA's Explorer with our schemes in it."""

from dataclasses import dataclass

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.options.data import CLASS, READING_OPTIONS, TRAIN


def command() -> Command:
    return Command(
        "explorer",
        "[FILE] [options]",
        "Open WEKA's Explorer with our schemes in it. It needs no Java or WEKA of your own, and installs "
        "nothing. The column of -c is moved to the end, where the Explorer looks for the class.",
        {"Data": (TRAIN, CLASS, *READING_OPTIONS)},
    )


@dataclass(frozen=True)
class ExplorerRequest:
    data_file: str | None
    reading: Reading


def request(arguments: Arguments) -> ExplorerRequest:
    return ExplorerRequest(
        choices.training_file(arguments) if arguments.words else None, choices.chosen_reading(arguments)
    )
