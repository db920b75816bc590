"""``wekaplugin experiment``: many data sets, schemes, settings and seeds, resumably."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared import options as protocol
from wekaplugin.cli.shared.outputs import Outputs
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.options.common import BACKEND, BASE_LEARNER, RUNS, SEED
from wekaplugin.options.data import CLASS, READING_OPTIONS, TEXT, WEIGHT
from wekaplugin.options.option import Option

if TYPE_CHECKING:
    from wekaplugin.evaluation.judging import Judging
    from wekaplugin.evaluation.protocols import Protocol
FOLDER = Option("-o", "folder", str, "results", "The folder for finished runs and tables.", metavar="DIR")
STORED = Option(
    "-stored", "stored", bool, False, "Fit nothing: tabulate the runs that the folder holds for these files."
)
SEEDS = replace(SEED, help="The first run's seed, or a list of seeds.")
SEEDED_RUNS = replace(
    RUNS, default=None, help="Runs of each scheme that has a seed. Default: 1, or with -paper 10."
)


def command() -> Command:
    return Command(
        "experiment",
        "FILES [OPTIONS]\n       wekaplugin experiment -paper TABLES PATH [OPTIONS]",
        "Run data sets x schemes x settings x seeds, and write tables. FILES may be folders. A scheme's "
        "numbers and choices take lists, as in -phi 0,0.1 -n 3,10. Each run is saved when it ends, and the "
        "same command carries on after a stop. The second form repeats Mayo and Frank's experiments on the "
        "data sets in a folder or jar: TABLES is table2, table4..12, table14, table15, peak, a list of "
        "these, or all.",
        {
            "Schemes": (choices.schemes_option(), SEEDS, SEEDED_RUNS),
            "Test mode": protocol.PROTOCOL_OPTIONS,
            "Measures and decisions": protocol.JUDGING_OPTIONS,
            "Output": (FOLDER, STORED, protocol.JSON, protocol.REPORT),
            "Machines": (protocol.ALL_SLOTS, BACKEND, protocol.SCHEDULER),
            **choices.scheme_sections(),
            "Data": (CLASS, WEIGHT, TEXT, *READING_OPTIONS),
        },
        lists=(SEEDS, *(option for option in choices.scheme_options() if option.takes_lists)),
    )


@dataclass(frozen=True)
class ExperimentRequest:
    paths: Sequence[str]
    studies: Sequence[str]
    """The paper's tables to repeat. With none, it is the user's own experiment."""
    reading: Reading
    protocol: "Protocol"
    judging: "Judging"
    paper: bool
    schemes: Sequence[str] | None
    settings: dict[str, list[Any]]
    """The values to try of the schemes' options, by flag."""
    seeds: Sequence[int]
    slots: int
    backend: str
    scheduler: str | None
    folder: str
    stored: bool
    outputs: Outputs


def request(arguments: Arguments) -> ExperimentRequest:
    if not arguments.files:
        raise OptionError("name data files or a folder, as in: wekaplugin experiment auto93.arff cpu.arff")
    if protocol.SCHEDULER in arguments:
        arguments.refuse([protocol.ALL_SLOTS, BACKEND], "with -scheduler, the workers are the slots")
    studies, settings = _studies(arguments), choices.scheme_settings(arguments)
    return ExperimentRequest(
        paths=arguments.files[bool(studies) :],
        studies=studies,
        reading=choices.chosen_reading(arguments),
        protocol=choices.chosen_protocol(arguments),
        judging=choices.chosen_judging(arguments),
        paper=arguments[protocol.PAPER],
        schemes=choices.chosen_schemes(arguments),
        settings={flag: each if isinstance(each, list) else [each] for flag, each in settings.items()},
        seeds=_seeds(arguments),
        slots=arguments[protocol.ALL_SLOTS],
        backend=arguments[BACKEND],
        scheduler=arguments[protocol.SCHEDULER],
        folder=arguments[FOLDER],
        stored=arguments[STORED],
        outputs=choices.chosen_outputs(arguments),
    )


def _studies(arguments: Arguments) -> list[str]:
    from wekaplugin.evaluation.paper.studies import is_study_list, parse_studies

    first, paper = arguments.files[0], arguments[protocol.PAPER]
    if not paper and is_study_list(first) and "table" in first and not Path(first).exists():
        raise OptionError(f"there is no file {first}; for the paper's results, give -paper {first}")
    if not (paper and is_study_list(first)) or Path(first).is_file():
        return []
    splits = (option for option in protocol.PROTOCOL_OPTIONS if option is not protocol.PAPER)
    fixed = [
        protocol.SCHEMES,
        CLASS,
        WEIGHT,
        TEXT,
        *READING_OPTIONS,
        *splits,
        *protocol.JUDGING_OPTIONS,
        BASE_LEARNER,
        STORED,
    ]
    arguments.refuse(fixed, "the paper's tables have their own data, splits and schemes")
    return parse_studies(first)


def _seeds(arguments: Arguments) -> list[int]:
    from wekaplugin.evaluation.protocols import PAPER_RUNS

    first, *others = dict.fromkeys(arguments.given.get(SEEDS.flag, [SEEDS.default]))
    if others:
        arguments.refuse([SEEDED_RUNS], "-S lists the seed of each run")
        return [first, *others]
    return list(
        range(first, first + (arguments[SEEDED_RUNS] or (PAPER_RUNS if arguments[protocol.PAPER] else 1)))
    )
