"""``wekaplugin explain``: what a saved model has learned, and why it predicts what it does."""

from wekaplugin.cli.shared.data_options import READING_OPTIONS
from wekaplugin.cli.shared.options import JSON, REPORT
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.options.option import Option

ROWS = Option(
    "-rows", "rows", str, None,
    "The rows of FILE to explain, from 1, as in 3,10-12. Default: the first 3, and in -json all.",
    metavar="RANGE",
)  # fmt: skip
SHOWN = Option("-N", "shown", int, 12, "Show this many of the strongest attributes. -json has all.", low=1)

COMMAND = Command(
    "explain",
    "MODEL [FILE] [OPTIONS]",
    "Show each attribute's importance and effect in a saved model. With FILE, also show each attribute's "
    "evidence for the predictions of its rows, and the real rows nearest to CSO-NBR's artificial ones. "
    "Columns are matched by name, and the target may be absent. The first other column names each row, "
    "unless -ignore lists it.",
    {"Output": (ROWS, SHOWN, JSON, REPORT), "Reading": READING_OPTIONS},
)


def run(arguments: Arguments) -> None:
    from wekaplugin.cli.explain.job import run_explanation

    run_explanation(arguments)
