"""``wekaplugin evaluate``: our schemes beside WEKA's baselines on one data set."""

from dataclasses import replace

from wekaplugin.cli.shared import options as protocol
from wekaplugin.cli.shared.choices import SCHEME_SECTIONS
from wekaplugin.cli.shared.data_options import CLASS, READING_OPTIONS, TEST, TRAIN
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.options.common import BACKEND, RUNS, SEED

_RUNS = replace(
    RUNS, default=None,
    help="Searches in each fit, of which the best training fitness wins (default 1). "
    "With -paper: runs that are reported one by one (default 10).",
)  # fmt: skip

COMMAND = Command(
    "evaluate",
    "FILE [OPTIONS]",
    "Compare our schemes with WEKA's baselines on an ARFF or CSV file, and show the model. "
    "The default is the Explorer's cross-validation: ten folds, seed 1.",
    {
        "Schemes": (protocol.SCHEMES, SEED, _RUNS, protocol.LOAD_MODEL, protocol.ALL_SLOTS, BACKEND),
        "Test mode": (*protocol.PROTOCOL_OPTIONS, TEST),
        "Output": (
            protocol.SAVE_MODEL,
            protocol.PREDICTIONS,
            protocol.JSON,
            protocol.REPORT,
            protocol.SAVE_SPLIT,
        ),
        **SCHEME_SECTIONS,
        "Data": (TRAIN, CLASS, *READING_OPTIONS),
    },
)


def run(arguments: Arguments) -> None:
    from wekaplugin.cli.evaluate.job import run_evaluation

    run_evaluation(arguments)
