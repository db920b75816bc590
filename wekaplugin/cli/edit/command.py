"""``wekaplugin edit``: a model's points as a workbook, and the edited workbook as a new model."""

from dataclasses import dataclass

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.options.data import FORMAT_OPTIONS, WEIGHT
from wekaplugin.options.option import Option

OUTPUT = Option("-o", "output", str, None, "The workbook to write, or the edited model.", metavar="FILE")
NOTE = Option("-note", "note", str, None, "Why it was edited. The model keeps this.", metavar="TEXT")
KEEP_BASE = Option("-keep-base", "keep_base", bool, False, "Use FILE only to compare, and fit nothing to it.")


def command() -> Command:
    return Command(
        "edit",
        "MODEL -o POINTS.xlsx | MODEL POINTS.xlsx [FILE] -o NEW_MODEL [options]",
        "Write every line of a points model to a workbook; or read the changed workbook, and save a new "
        "model with a record of the edit. With FILE, fit the base and the last table to its rows again, and "
        "show the "
        "figures before and after, and the rows whose decision changed.",
        {"Output": (OUTPUT, NOTE, KEEP_BASE), "Reading": (WEIGHT, *FORMAT_OPTIONS)},
    )


@dataclass(frozen=True)
class EditRequest:
    model_file: str
    workbook: str | None
    data_file: str | None
    output: str
    note: str
    keeps_base: bool
    reading: Reading


def request(arguments: Arguments) -> EditRequest:
    if len(arguments.files) not in (1, 2, 3) or OUTPUT not in arguments:
        raise OptionError("name a saved model and the file to write: wekaplugin edit MODEL -o POINTS.xlsx")
    model, workbook, data = [*arguments.files, None, None][:3]
    if (workbook is None) != arguments[OUTPUT].lower().endswith(".xlsx"):
        raise OptionError(
            "-o is an .xlsx file for the points, or with the edited workbook, the new model's file"
        )
    if workbook is None:
        arguments.refuse([NOTE], "no edited workbook is named")
    if data is None:
        arguments.refuse([KEEP_BASE, WEIGHT, *FORMAT_OPTIONS], "no data file is named")
    given = arguments[OUTPUT], arguments[NOTE] or "", arguments[KEEP_BASE], choices.chosen_reading(arguments)
    return EditRequest(str(model), workbook, data, *given)
