"""What ``evaluate`` and ``experiment`` both read from a command line: protocol, schemes and outputs."""

import math
import os
import re
import warnings
from collections.abc import Iterable, Sequence
from itertools import combinations
from pathlib import Path
from typing import TYPE_CHECKING, Any

from wekaplugin.cli.shared.data_options import TEST
from wekaplugin.cli.shared.options import FOLDS, PAPER, PRESERVE_ORDER, SPLIT_PERCENTAGE, SPLIT_SEED
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.errors import DataWarning, OptionError
from wekaplugin.files import check_writable
from wekaplugin.options.common import BACKEND, BASE_LEARNER, ORDERED, RUNS, SEED, SLOTS, TIME_LIMIT
from wekaplugin.options.option import Option
from wekaplugin.schemes.cso.options import CSO_OPTIONS
from wekaplugin.schemes.nbr.options import PREDICTION
from wekaplugin.schemes.pooled.options import POOLED_OPTIONS
from wekaplugin.schemes.snb.options import PRIOR, SNB_OPTIONS

if TYPE_CHECKING:
    from wekaplugin.evaluation.protocols import Problem, Protocol
    from wekaplugin.evaluation.recipes import Scheme


def _scheme_sections(sections: dict[str, Sequence[Option]]) -> dict[str, list[Option]]:
    """Each flag under the first title that has it. The commands declare seeds, runs and slots themselves."""
    seen = {option.flag for option in (SEED, RUNS, SLOTS, BACKEND)}
    result = {}
    for title, options in sections.items():
        result[title] = [option for option in options if option.flag not in seen]
        seen.update(option.flag for option in options)
    return {title: options for title, options in result.items() if options}


SCHEME_SECTIONS = _scheme_sections(
    {
        "CSONBR and PooledNBR": (TIME_LIMIT,),
        "NBR and CSONBR": (PREDICTION,),
        "CSONBR": (*CSO_OPTIONS, BASE_LEARNER),
        "PooledNBR": (ORDERED,),
        "PooledNBR, 1NB, NB, MNB and SNB": POOLED_OPTIONS,
        "1NB, NB, MNB and SNB": (PRIOR,),
        "SNB": SNB_OPTIONS,
    }
)
SCHEME_OPTIONS = [option for options in SCHEME_SECTIONS.values() for option in options]


def chosen_protocol(arguments: Arguments) -> "Protocol":
    """With -T or -split-percentage, -paper only asks for the paper's runs."""
    from wekaplugin.evaluation.protocols import PAPER_SEED, Protocol

    for first, second in [*combinations([TEST, SPLIT_PERCENTAGE, FOLDS], 2), (PAPER, FOLDS)]:
        if first in arguments and second in arguments:
            raise OptionError(f"{first.flag} and {second.flag} each choose the test rows; give only one")
    is_split = SPLIT_PERCENTAGE in arguments or (arguments[PAPER] and TEST not in arguments)
    if arguments[PRESERVE_ORDER] and not is_split:
        raise OptionError("-preserve-order needs a split: give -split-percentage or -paper")
    if arguments[ORDERED] and not arguments[PRESERVE_ORDER] and TEST not in arguments:
        raise OptionError(
            "-ordered needs the rows in the file's order, and this test mode shuffles them: "
            "add -split-percentage 66 -preserve-order, or give a test file"
        )
    seed = PAPER_SEED if arguments[PAPER] and SPLIT_SEED not in arguments else arguments[SPLIT_SEED]
    if not is_split:
        return Protocol("cross-validation", seed, folds=arguments[FOLDS])
    if SPLIT_PERCENTAGE not in arguments:
        return Protocol("paper", seed, preserve_order=arguments[PRESERVE_ORDER])
    if not 0 < arguments[SPLIT_PERCENTAGE] < 100:
        raise OptionError("-split-percentage must lie between 0 and 100, so that rows both train and test")
    return Protocol(
        "percentage", seed, percent=arguments[SPLIT_PERCENTAGE], preserve_order=arguments[PRESERVE_ORDER]
    )


def scheme_settings(arguments: Arguments) -> dict[str, Any]:
    """The values given for the schemes' options, by flag, in the command line's order."""
    flags = {option.flag for option in SCHEME_OPTIONS}
    return {flag: value for flag, value in arguments.given.items() if flag in flags}


def run_seeds(first: int, runs: int) -> list[int]:
    return [first + run for run in range(runs)]


def mention_unused(flags: Iterable[str], schemes: Iterable["Scheme"]) -> None:
    taken = {flag for scheme in schemes for flag in scheme.flags}
    if unused := [flag for flag in flags if flag not in taken]:
        warnings.warn(f"none of these schemes uses {', '.join(unused)}", DataWarning, stacklevel=2)


def mention_two_valued_target(problem: "Problem") -> None:
    """A CSV file's 0/1 column is read as numbers, though it is mostly meant as a class."""
    target = problem.data.attributes[problem.target]
    values = sorted({value for value in problem.targets.tolist() if not math.isnan(value)})
    if target.kind == "numeric" and len(values) == 2:
        notice = f"the target {target.name!r} holds only {values[0]:g} and {values[1]:g}"
        warnings.warn(
            f"{problem.data.source}: {notice}; -nominal makes it a class", DataWarning, stacklevel=2
        )


def refuse(arguments: Arguments, options: Iterable[Option], reason: str) -> None:
    for option in options:
        if option in arguments:
            raise OptionError(f"{option.flag} does not apply: {reason}")


def check_outputs(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    """Raise unless each output can be written, and would replace neither an input nor another output."""
    taken = {os.path.realpath(path) for path in inputs}
    for path in outputs:
        check_writable(path)
        is_stream = Path(path).exists() and not Path(path).is_file()
        if os.path.realpath(path) in taken and not is_stream:
            raise OptionError(f"cannot write {path}: this command also reads or writes that file")
        taken.add(os.path.realpath(path))


def dataset_name(path: str) -> str:
    """What tables call a data file."""
    return re.sub(r"(?<=.)(\.(arff|csv|tsv|txt))?(\.gz)?$", "", Path(path).name, flags=re.IGNORECASE)
