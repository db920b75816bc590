"""The parts of a request that several commands share, from their flags."""

import shlex
from dataclasses import replace
from itertools import combinations
from typing import TYPE_CHECKING, Any

from wekaplugin.cli.shared.options import (
    COST_FILE,
    FOLDS,
    JSON,
    MIN_COST,
    PAPER,
    PRESERVE_ORDER,
    REPEATS,
    REPORT,
    SCHEMES,
    SPLIT_PERCENTAGE,
    SPLIT_SEED,
)
from wekaplugin.cli.shared.outputs import Outputs
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import OptionError
from wekaplugin.options.common import BACKEND, BASE_LEARNER, ORDERED, RUNS, SEED, SLOTS
from wekaplugin.options.data import (
    BY,
    CLASS,
    FORMAT_OPTIONS,
    GROUP,
    IGNORE,
    NOMINAL,
    NUMERIC,
    TEST,
    TEXT,
    TRAIN,
    WEIGHT,
)
from wekaplugin.options.decisions import DECISION_OPTIONS
from wekaplugin.options.measures import COMPARE
from wekaplugin.options.option import Option
from wekaplugin.schemes import registry

if TYPE_CHECKING:
    from wekaplugin.evaluation.judging import Judging
    from wekaplugin.evaluation.protocols import Protocol


def schemes_option() -> Option:
    """-schemes, with the registry's names in its help."""
    lists = []
    for target in registry.TARGETS:
        usual = registry.names_for(target, by_default=True)
        others = ",".join(name for name in registry.names_for(target) if name not in usual)
        lists.append(
            f"{target.capitalize()} target: {','.join(usual)}{others and f', and on request {others}'}."
        )
    return replace(SCHEMES, help=SCHEMES.help.format(" ".join(lists)))


def scheme_sections() -> dict[str, list[Option]]:
    """The options, under the names of the schemes that take each. Commands declare the rest."""
    takers: dict[Option, list[str]] = {}
    for scheme in registry.SCHEMES:
        for option in (*scheme.options, *[BASE_LEARNER] * bool(scheme.options_around_weka)):
            if (
                option not in (SEED, RUNS, SLOTS, BACKEND, TEXT, *DECISION_OPTIONS)
                and option.name not in scheme.fixed
            ):
                takers.setdefault(option, []).append(scheme.name)
    sections: dict[str, list[Option]] = {}
    for option, (*others, last) in takers.items():
        sections.setdefault(f"{', '.join(others)} and {last}" if others else last, []).append(option)
    return sections


def scheme_options() -> list[Option]:
    return [option for options in scheme_sections().values() for option in options]


def chosen_schemes(arguments: Arguments) -> list[str] | None:
    from wekaplugin.evaluation.catalogue import parse_names

    return parse_names(arguments[SCHEMES]) if SCHEMES in arguments else None


def chosen_reading(arguments: Arguments) -> Reading:
    columns = arguments.keywords([CLASS, IGNORE, NOMINAL, NUMERIC, TEXT, GROUP, WEIGHT, BY])
    return Reading(
        **columns, has_classes="-ordinal" in arguments.given, file_format=arguments.keywords(FORMAT_OPTIONS)
    )


def chosen_outputs(arguments: Arguments) -> Outputs:
    command_line = shlex.join(["wekaplugin", arguments.command, *arguments.words])
    return Outputs(arguments[JSON], arguments[REPORT], command_line)


def named_files(arguments: Arguments) -> list[str]:
    """Those given bare, or after -t."""
    return [*arguments.files, *([arguments[TRAIN]] if TRAIN in arguments else [])]


def training_file(arguments: Arguments) -> str:
    files = named_files(arguments)
    if not files:
        raise OptionError(f"name a data file, as in: wekaplugin {arguments.command} iris.arff")
    if len(files) > 1:
        raise OptionError(f"one data file is expected, not {', '.join(files)}; a test file follows -T")
    return files[0]


def chosen_protocol(arguments: Arguments) -> "Protocol":
    """With -T or -split-percentage, -paper only asks for the paper's runs."""
    from wekaplugin.evaluation.protocols import PAPER_SEED, Protocol

    for first, second in [*combinations([TEST, SPLIT_PERCENTAGE, FOLDS], 2), (PAPER, FOLDS)]:
        if first in arguments and second in arguments:
            raise OptionError(f"{first.flag} and {second.flag} each choose the test rows; give only one")
    is_split = SPLIT_PERCENTAGE in arguments or (arguments[PAPER] and TEST not in arguments)
    if is_split or TEST in arguments:
        arguments.refuse([REPEATS], "it repeats a cross-validation, and this test mode has one split")
    if arguments[PRESERVE_ORDER] and not is_split:
        raise OptionError("-preserve-order needs a split: give -split-percentage or -paper")
    if arguments[ORDERED] and not arguments[PRESERVE_ORDER] and TEST not in arguments:
        raise OptionError(
            "-ordered needs the rows in the file's order, and this test mode shuffles them: "
            "add -split-percentage 66 -preserve-order, or give a test file"
        )
    seed = PAPER_SEED if arguments[PAPER] and SPLIT_SEED not in arguments else arguments[SPLIT_SEED]
    if not is_split:
        return Protocol("cross-validation", seed, folds=arguments[FOLDS], repeats=arguments[REPEATS])
    if SPLIT_PERCENTAGE not in arguments:
        return Protocol("paper", seed, preserve_order=arguments[PRESERVE_ORDER])
    if not 0 < arguments[SPLIT_PERCENTAGE] < 100:
        raise OptionError("-split-percentage must lie between 0 and 100, so that rows both train and test")
    return Protocol(
        "percentage", seed, percent=arguments[SPLIT_PERCENTAGE], preserve_order=arguments[PRESERVE_ORDER]
    )


def chosen_judging(arguments: Arguments) -> "Judging":
    from wekaplugin.estimator.decision import Decision
    from wekaplugin.evaluation.judging import Judging

    decision = Decision(**arguments.keywords(DECISION_OPTIONS))
    return Judging(arguments[COMPARE], decision, arguments[COST_FILE], arguments[MIN_COST])


def scheme_settings(arguments: Arguments) -> dict[str, Any]:
    """The values given for the schemes' options, by flag, in the command line's order."""
    flags = {option.flag for option in scheme_options()}
    return {flag: value for flag, value in arguments.given.items() if flag in flags}
