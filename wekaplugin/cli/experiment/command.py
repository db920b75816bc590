"""``wekaplugin experiment``: many data sets, schemes, settings and seeds, resumably."""

from dataclasses import replace

from wekaplugin.cli.shared import options as protocol
from wekaplugin.cli.shared.choices import SCHEME_OPTIONS, SCHEME_SECTIONS
from wekaplugin.cli.shared.data_options import CLASS, READING_OPTIONS
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.options.common import BACKEND, BASE_LEARNER, RUNS, SEED
from wekaplugin.options.option import Option

FOLDER = Option("-o", "folder", str, "results", "The folder for finished runs and tables.", metavar="DIR")
SCHEDULER = Option(
    "-scheduler", "scheduler", str, None, "Run on a Dask cluster, such as tcp://host:8786.", metavar="ADDRESS"
)
SEEDS = replace(SEED, help="The first run's seed, or a list of seeds.")
REPEATS = replace(
    RUNS, default=None, help="Runs of each scheme that has a seed. Default: 1, or with -paper 10."
)

COMMAND = Command(
    "experiment",
    "FILES [OPTIONS]\n       wekaplugin experiment -paper TABLES PATH [OPTIONS]",
    "Run data sets x schemes x settings x seeds, and write tables. FILES may be folders. A scheme's options "
    "take lists, as in -phi 0,0.1,0.5 -n 3,10. Each run is saved when it ends, and the same command carries "
    "on after a stop. The second form repeats Mayo and Frank's experiments on the data sets in a folder or "
    "jar: TABLES is table2, table4..12, table14, table15, peak, a list of these, or all.",
    {
        "Schemes": (protocol.SCHEMES, SEEDS, REPEATS),
        "Test mode": protocol.PROTOCOL_OPTIONS,
        "Output": (FOLDER, protocol.JSON, protocol.REPORT),
        "Machines": (protocol.ALL_SLOTS, BACKEND, SCHEDULER),
        **SCHEME_SECTIONS,
        "Data": (CLASS, *READING_OPTIONS),
    },
    lists=(SEEDS, *(option for option in SCHEME_OPTIONS if option is not BASE_LEARNER)),
)


def run(arguments: Arguments) -> int:
    from wekaplugin.cli.experiment.job import run_experiments

    return run_experiments(arguments)
