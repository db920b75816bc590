"""One run of ``select``: read, select, print and write."""

import os
import re
from pathlib import Path

from wekaplugin import progress
from wekaplugin.cli.select.command import SelectRequest
from wekaplugin.cli.select.text import selection_text
from wekaplugin.cli.shared import data_input
from wekaplugin.cli.shared.outputs import check_outputs, dataset_name
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.writing import write_arff
from wekaplugin.errors import DataError, OptionError
from wekaplugin.evaluation.experiment.store import make_folder
from wekaplugin.files import write_text
from wekaplugin.schemes.snb.selection import Selection, select_attributes
from wekaplugin.schemes.snb.selector import SNBSelector
from wekaplugin.schemes.snb.words import WordColumns
from wekaplugin.text.plain_json import json_text


def run(request: SelectRequest) -> None:
    selector = SNBSelector(**request.selector)
    with progress.shown():
        train, test, targets = _in_words(*_read(request))
        reduced_paths = _reduced_paths(request.reduced_data, train, targets, with_test=test is not None)
        reduced = [path for paths in reduced_paths.values() for path in paths]
        sources = [data.source for data in (train, test) if data is not None and data.source]
        check_outputs([*reduced, *request.outputs.paths], sources)
        try:
            selection = select_attributes(selector, train, test, targets)
        except DataError as error:
            raise DataError(error.cause, error.path or train.source, error.line) from None
    # Files come first, so that a reader who closes the pipe early loses nothing.
    if request.outputs.json is not None:
        write_text(request.outputs.json, json_text(selection.tables))
    _write_reduced(selection, train, test, reduced_paths)
    if request.outputs.report is not None:
        from wekaplugin.report.selection import selection_page

        page = selection_page(selector, selection.tables, train.source)
        page.write(request.outputs.report, request.outputs.command_line)
    print(selection_text(selection))
    if reduced:
        print("", *(f"Wrote {path}" for path in reduced), sep="\n")


def _read(request: SelectRequest) -> tuple[Dataset, Dataset | None, list[int]]:
    loaded = data_input.load(request.reading, request.training_file, request.test_file, several_targets=True)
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
    if (split := request.split) is None:
        return data, loaded.test, loaded.targets
    ((train_rows, test_rows),) = split.split(data, None, loaded.groups)
    return data.take(train_rows), data.take(test_rows), loaded.targets


def _in_words(
    train: Dataset, test: Dataset | None, targets: list[int]
) -> tuple[Dataset, Dataset | None, list[int]]:
    """With an attribute for each word that the training rows have, in place of each text."""
    if not train.text_columns:
        return train, test, targets
    words = WordColumns.of(train)
    kept = sorted(set(range(len(words.owners))).difference(train.text_columns))
    if len(kept) == len(targets):
        raise DataError("no word is in two training rows, so there is nothing to select", train.source)
    train, test = (
        words.added_to(train).select(kept),
        None if test is None else words.added_to(test).select(kept),
    )
    if len(set(train.names)) < len(kept):
        raise DataError(
            f"a word is named as in {train.names[-1]!r}, and a column has such a name too", train.source
        )
    return train, test, [kept.index(target) for target in targets]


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
