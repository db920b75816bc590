"""One run of ``select``: check the options, read, select, print and write."""

import os
import re
from pathlib import Path

from wekaplugin import progress
from wekaplugin.cli.select.command import REDUCED_DATA
from wekaplugin.cli.select.text import selection_text
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.choices import check_outputs, chosen_protocol, dataset_name, refuse
from wekaplugin.cli.shared.data_options import TEST
from wekaplugin.cli.shared.options import (
    ALL_SLOTS,
    JSON,
    PRESERVE_ORDER,
    REPORT,
    SPLIT_PERCENTAGE,
    SPLIT_SEED,
)
from wekaplugin.cli.shared.parser import Arguments
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.folds import percentage_split
from wekaplugin.data.writing import write_arff
from wekaplugin.errors import DataError, OptionError
from wekaplugin.evaluation.experiment.store import make_folder
from wekaplugin.files import write_text
from wekaplugin.options.common import MAX_FEATURES
from wekaplugin.schemes.snb.options import FILL, FREE_SIZE, PENALTY_SCALE, SELECTOR_OPTIONS
from wekaplugin.schemes.snb.selection import Selection, select_attributes
from wekaplugin.schemes.snb.selector import SNBSelector
from wekaplugin.text.plain_json import json_text


def run_selection(arguments: Arguments) -> None:
    _check_options(arguments)
    selector = SNBSelector(**arguments.keywords(SELECTOR_OPTIONS) | {ALL_SLOTS.name: arguments[ALL_SLOTS]})
    with progress.shown():
        train, test, targets = _read(arguments)
        reduced_paths = _reduced_paths(arguments[REDUCED_DATA], train, targets, with_test=test is not None)
        reduced = [path for paths in reduced_paths.values() for path in paths]
        sources = [data.source for data in (train, test) if data is not None and data.source]
        results = [arguments[option] for option in (JSON, REPORT) if option in arguments]
        check_outputs([*reduced, *results], sources)
        try:
            selection = select_attributes(selector, train, test, targets)
        except DataError as error:
            raise DataError(error.cause, error.path or train.source, error.line) from None
    # Files come first, so that a reader who closes the pipe early loses nothing.
    if JSON in arguments:
        write_text(arguments[JSON], json_text(selection.tables))
    _write_reduced(selection, train, test, reduced_paths)
    if REPORT in arguments:
        from wekaplugin.schemes.snb.report import selection_page

        page = selection_page(selector, selection.tables, train.source)
        page.write(arguments[REPORT], arguments.command, arguments.words)
    print(selection_text(selection))
    if reduced:
        print("", *(f"Wrote {path}" for path in reduced), sep="\n")


def _check_options(arguments: Arguments) -> None:
    if MAX_FEATURES in arguments:
        refuse(arguments, [FREE_SIZE, PENALTY_SCALE], "-N sets the size")
    elif arguments[FILL]:
        raise OptionError("-fill needs -N, the size to fill up to")
    if SPLIT_PERCENTAGE not in arguments:
        refuse(arguments, [PRESERVE_ORDER, SPLIT_SEED], "there is no -split-percentage")
    chosen_protocol(arguments)  # it rejects a split that is empty, or given beside -T


def _read(arguments: Arguments) -> tuple[Dataset, Dataset | None, list[int]]:
    loaded = data_input.load(arguments, several_targets=True)
    data = loaded.train
    for target in (data.attributes[column] for column in loaded.targets):
        if not target.is_nominal:
            raise DataError(
                f"the target {target.name!r} is {target.kind}, but select needs classes. For the regression "
                "schemes (CSONBR, PooledNBR, NBR) use wekaplugin evaluate; -nominal reads numbers as "
                "classes, and -c picks another target",
                data.source,
            )
    if len(loaded.targets) == len(data.attributes):
        raise DataError("there is no attribute besides the target", data.source)
    if TEST in arguments or SPLIT_PERCENTAGE not in arguments:
        return data, loaded.test, loaded.targets
    train_rows, test_rows = percentage_split(
        len(data), arguments[SPLIT_PERCENTAGE], arguments[SPLIT_SEED], arguments[PRESERVE_ORDER]
    )
    return data.take(train_rows), data.take(test_rows), loaded.targets


def _reduced_paths(
    place: str | None, train: Dataset, targets: list[int], *, with_test: bool
) -> dict[int, list[str]]:
    """For each target, the file of its training rows, and then that of its test rows."""
    if place is None:
        return {}
    if named := re.fullmatch(r"(.+)(\.arff(?:\.gz)?)", place, re.IGNORECASE):
        stem, suffix = named.groups()
    elif Path(place).suffix and not (Path(place).is_dir() or place.endswith(("/", os.sep))):
        raise OptionError(f"-o takes a folder, or a name that ends in .arff or .arff.gz, not {place}")
    else:
        make_folder(place)
        stem, suffix = str(Path(place, f"{dataset_name(train.source or 'data')}-reduced")), ".arff"
    tags = [re.sub(r"[^\w.]+", "_", train.attributes[target].name)[:50] for target in targets]
    if len({tag.casefold() for tag in tags}) < len(tags):
        tags = [f"{position}_{tag}" for position, tag in enumerate(tags, 1)]
    stems = [f"{stem}-{tag}" for tag in tags] if len(targets) > 1 else [stem]
    endings = [suffix, f"-test{suffix}"] if with_test else [suffix]
    return {
        target: [stem + ending for ending in endings] for target, stem in zip(targets, stems, strict=True)
    }


def _write_reduced(
    selection: Selection, train: Dataset, test: Dataset | None, paths: dict[int, list[str]]
) -> None:
    selected = set(selection.tables["selected"])
    columns = [column for column, name in enumerate(train.names) if name in selected]
    for target, own_paths in paths.items():
        for data, path in zip((train, train if test is None else test), own_paths, strict=False):
            write_arff(data.select([*columns, target]), path)
