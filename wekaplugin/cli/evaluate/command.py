"""``wekaplugin evaluate``: our schemes beside WEKA's baselines on one data set."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from wekaplugin.cli.shared import choices
from wekaplugin.cli.shared import options as protocol
from wekaplugin.cli.shared.outputs import Outputs
from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.errors import DataWarning, OptionError
from wekaplugin.options.common import BACKEND, RUNS, SEED
from wekaplugin.options.data import BY, CLASS, READING_OPTIONS, TEST, TEXT, TRAIN, WEIGHT
from wekaplugin.options.measures import COMPARE

if TYPE_CHECKING:
    from wekaplugin.evaluation.judging import Judging
    from wekaplugin.evaluation.protocols import Protocol
_RUNS = replace(
    RUNS, default=None,
    help="Searches in each fit, of which the best training fitness wins (default 1). "
    "With -paper: runs that are reported one by one (default 10).",
)  # fmt: skip


def command() -> Command:
    return Command(
        "evaluate",
        "FILE [OPTIONS]",
        "Compare our schemes with WEKA's baselines on an ARFF, CSV, Excel or Parquet file, and show the "
        "model. The default is the Explorer's cross-validation: ten folds, seed 1.",
        {
            "Schemes": (
                choices.schemes_option(),
                protocol.FEATURE,
                SEED,
                _RUNS,
                protocol.LOAD_MODEL,
                protocol.ALL_SLOTS,
                BACKEND,
                protocol.SCHEDULER,
            ),
            "Test mode": (*protocol.PROTOCOL_OPTIONS, TEST),
            "Measures and decisions": (*protocol.JUDGING_OPTIONS, BY),
            "Output": (
                protocol.SAVE_MODEL,
                protocol.PREDICTIONS,
                protocol.JSON,
                protocol.REPORT,
                protocol.SAVE_SPLIT,
            ),
            **choices.scheme_sections(),
            "Data": (TRAIN, CLASS, WEIGHT, TEXT, *READING_OPTIONS),
        },
    )


@dataclass(frozen=True)
class EvaluateRequest:
    training_file: str
    test_file: str | None
    reading: Reading
    protocol: "Protocol"
    judging: "Judging"
    paper: bool
    schemes: Sequence[str] | None
    feature: str | None
    settings: Mapping[str, Any]
    """The schemes' options, by flag."""
    seed: int
    paper_runs: int | None
    slots: int
    backend: str
    scheduler: str | None
    outputs: Outputs
    load_model: str | None
    save_model: str | None
    save_split: str | None
    predictions: str | None
    """The columns to print beside the predictions; "0" for none."""

    @property
    def tested_file(self) -> str:
        return self.training_file if self.test_file is None else self.test_file


def request(arguments: Arguments) -> EvaluateRequest:
    training, test = _files(arguments)
    settings, paper = choices.scheme_settings(arguments), arguments[protocol.PAPER]
    if RUNS in arguments and not paper:
        settings[RUNS.flag] = arguments[RUNS]
    test_mode = choices.chosen_protocol(arguments)
    if test_mode.kind != "cross-validation" or test is not None or protocol.LOAD_MODEL in arguments:
        arguments.refuse([COMPARE], "schemes are tested over folds, and this test mode has none")
    return EvaluateRequest(
        training_file=training,
        test_file=test,
        reading=choices.chosen_reading(arguments),
        protocol=test_mode,
        judging=choices.chosen_judging(arguments),
        paper=paper,
        schemes=choices.chosen_schemes(arguments),
        feature=arguments[protocol.FEATURE],
        settings=settings,
        seed=arguments[SEED],
        paper_runs=arguments[_RUNS],
        slots=arguments[protocol.ALL_SLOTS],
        backend=arguments[BACKEND],
        scheduler=arguments[protocol.SCHEDULER],
        outputs=choices.chosen_outputs(arguments),
        load_model=arguments[protocol.LOAD_MODEL],
        save_model=arguments[protocol.SAVE_MODEL],
        save_split=arguments[protocol.SAVE_SPLIT],
        predictions=arguments[protocol.PREDICTIONS],
    )


def _files(arguments: Arguments) -> tuple[str, str | None]:
    """To train on and to test on. A saved model needs only one of the two."""
    if protocol.LOAD_MODEL not in arguments:
        return choices.training_file(arguments), arguments[TEST]
    fitting = [
        protocol.SCHEMES,
        protocol.FEATURE,
        SEED,
        RUNS,
        protocol.SAVE_MODEL,
        protocol.SAVE_SPLIT,
        *protocol.PROTOCOL_OPTIONS,
    ]
    reason = "-l tests the saved model as it is, on all the file's rows"
    arguments.refuse(
        [*fitting, *(o for o in choices.scheme_options() if o.flag not in ("-event", "-horizon"))], reason
    )
    files = choices.named_files(arguments)
    if TEST not in arguments and len(files) != 1:
        raise OptionError("name one file to test on, as in: wekaplugin evaluate -l model.json -T test.arff")
    if TEST in arguments and files:
        warnings.warn("with -l nothing is fitted, so only the file of -T is read", DataWarning, stacklevel=2)
    return files[0] if files else arguments[TEST], arguments[TEST]
