"""``wekaplugin export``: a saved model as a query, a workbook, a calculator or PMML."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.errors import OptionError
from wekaplugin.export.options import BY_ENDING, COVERAGE
from wekaplugin.options.option import Option

OUTPUT = Option("-o", "output", str, None, "The file to write: .sql, .xlsx, .html or .pmml.", metavar="FILE")


def command() -> Command:
    return Command(
        "export",
        "MODEL -o FILE [options]",
        "Write a saved points model or SNB in a form that predicts with no Python: one SQL SELECT, a "
        "workbook of live formulas, a calculator page that works offline, or PMML 4.4.",
        {"Output": (OUTPUT, COVERAGE)} | {f"For {end}": own for end, own in BY_ENDING.items()},
    )


@dataclass(frozen=True)
class ExportRequest:
    model_file: str
    output: str
    keywords: dict[str, Any]


def request(arguments: Arguments) -> ExportRequest:
    if len(arguments.files) != 1 or OUTPUT not in arguments:
        raise OptionError("name a saved model and the file to write: wekaplugin export MODEL -o FILE")
    ending = Path(arguments[OUTPUT]).suffix.lower()
    for other, options in BY_ENDING.items():
        if ending in BY_ENDING and ending != other:
            arguments.refuse(
                (each for each in options if each not in BY_ENDING[ending]), f"it is for {other} files"
            )
    keywords = arguments.keywords([COVERAGE, *BY_ENDING.get(ending, ())])
    return ExportRequest(arguments.files[0], arguments[OUTPUT], keywords)
