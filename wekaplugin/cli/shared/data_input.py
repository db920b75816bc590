"""From a request's files and columns to datasets, with the notices that a user needs."""

import re
import warnings
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from wekaplugin.cli.shared.choices import scheme_options
from wekaplugin.cli.shared.reading import Reading
from wekaplugin.cli.shared.roles import Roles
from wekaplugin.data.checks.leaks import ends_in_totals, suspect_columns
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.io.reading import open_table, read_table
from wekaplugin.data.io.source import Format, ReadingPlan, Source
from wekaplugin.data.schema.alignment import merge_labels, positions
from wekaplugin.data.schema.columns import column_namer, parse_columns
from wekaplugin.data.schema.matching import lookalikes, matched_names, respelled
from wekaplugin.data.schema.spellings import AVERAGE_LABEL, is_value
from wekaplugin.data.schema.words import holds_sentences
from wekaplugin.errors import DataError, DataWarning, OptionError
from wekaplugin.options.data import CLASS, IGNORE, NOMINAL, NUMERIC, TEXT
from wekaplugin.options.option import Option

_NAMES_SHOWN = 12
_QUANTITY = re.compile(r"\W{0,2}\d")
_SUBTOTAL = re.compile(r"(?i)(.+ |sub-?)?totals?:?|(zwischen)?summe")


@dataclass(frozen=True)
class Input:
    """Training and test rows under one header, without ignored columns, or strings that -text does not name.

    `targets` are positions among those. `file_names` are all the columns of the training file, in which a
    command line counts positions.
    `groups` names the subject of each training row, and each of `by` the subgroup of each tested row.
    """

    train: Dataset
    test: Dataset | None
    targets: list[int]
    file_names: Sequence[str]
    groups: pd.Series | None
    by: Sequence[pd.Series]

    def resolve(self, flag: str, value: Any) -> Any:
        """The value of a scheme's option, with any columns in it as names."""
        columns = column_namer(self.file_names, flag, self.train.source)
        return next((o.resolve(value, columns) for o in scheme_options() if o.flag == flag), value)


def load(
    reading: Reading, path: str, test_path: str | None = None, *, several_targets: bool = False
) -> Input:
    with opened(reading, path) as table:
        roles = Roles.in_table(reading, table)
        targets, ignored = targets_and_ignored(reading, table, several_targets, roles)
        unused = frozenset(j for j in ignored if table.names[j] not in roles.typed)
        plan, texts = column_plan(reading, table), _text_columns(reading, table, targets, ignored)
        data = read_table(
            table,
            replace(plan, nominal=plan.nominal.union(texts, targets * reading.has_classes), unused=unused),
        ).with_texts(texts)
    _check_rows(data)
    data, groups = roles.weighted(data), roles.groups(data)
    for target in targets:
        if data.attributes[target].kind == "string":
            cause = f"the target {data.names[target]!r} is a string attribute; -nominal makes it a class"
            raise DataError(cause, data.source)
    strings = [j for j in data.text_columns if j not in ignored | texts]
    if strings:
        has_sentences = any(holds_sentences(data.attributes[j], data.column(j)) for j in strings)
        advice = "; -text learns from their words" * has_sentences
        _notice(
            f"string attributes are set aside: {_listed([data.attributes[j].name for j in strings])}{advice}"
        )
    kept = sorted(set(range(len(data.attributes))).difference(ignored, strings))
    train = data if len(kept) == len(data.attributes) else data.select(kept)
    targets = [kept.index(target) for target in targets]
    if not table.declares_types:
        _notice(_inferred_types(train))
        _warn_of_labels(train)
        _warn_of_summaries(train)
    _warn_of_suspects(train, targets)
    if test_path is None:
        return Input(train, None, targets, data.names, groups, roles.subgroups(data))
    forced = [table.names[j] for j in _columns(reading, NUMERIC, table)]
    with_roles = roles.not_attributes | roles.typed
    extras = [data.attributes[data.index(name)] for name in sorted(with_roles.difference(train.names))]
    test = roles.weighted(load_like(reading, test_path, train.attributes, extras, forced))
    roles.warn_of_overlap(groups, test)
    return Input(*merge_labels(train, test), targets, data.names, groups, roles.subgroups(test))


def load_for_model(
    reading: Reading, path: str, header: Sequence[Attribute]
) -> tuple[Dataset, Sequence[pd.Series]]:
    """As `load_like`, with the weights of -weight and the subgroups of -by."""
    with opened(reading, path) as table:
        roles, plan = Roles.in_table(reading, table), trained_plan(reading, table, header)
        unused = frozenset(j for j in plan.unused if table.names[j] not in roles.typed)
        nominal = frozenset(_columns(reading, NOMINAL, table)) & (plan.unused - unused)
        data = read_table(table, replace(plan, unused=unused, nominal=nominal))
    _check_rows(data)
    roles.check_target(header[-1].name)
    return respelled(roles.weighted(data), header), roles.subgroups(data)


def load_like(
    reading: Reading,
    path: str,
    header: Sequence[Attribute],
    optional: Sequence[Attribute] = (),
    numeric: Sequence[str] | None = None,
) -> Dataset:
    """New rows for a trained model: all columns, in the file's order, with the types of `header`.

    The file may lack the `optional` attributes. Other columns are text in a CSV file.
    """
    with opened(reading, path) as table:
        data = read_table(table, trained_plan(reading, table, header, optional, numeric))
    _check_rows(data)
    return respelled(data, [*header, *optional])


def opened(reading: Reading, path: str) -> AbstractContextManager[Source]:
    return open_table(path, Format(**reading.file_format))


def column_plan(reading: Reading, table: Source) -> ReadingPlan:
    return ReadingPlan(
        frozenset(_columns(reading, NOMINAL, table)), frozenset(_columns(reading, NUMERIC, table))
    )


def trained_plan(
    reading: Reading,
    table: Source,
    header: Sequence[Attribute],
    optional: Sequence[Attribute] = (),
    numeric: Sequence[str] | None = None,
) -> ReadingPlan:
    """`numeric` names the columns of -numeric, where its positions count in another file."""
    names = matched_names(table.names, [*header, *optional])
    trained = dict(zip(positions(names, header, table.source), header, strict=True))
    unused = frozenset(range(len(table.names))).difference(trained)
    trained |= {names.index(extra.name): extra for extra in optional if extra.name in names}
    if numeric is None:
        forced = frozenset(_columns(reading, NUMERIC, table))
    else:
        forced = frozenset(j for j, name in enumerate(names) if name in numeric)
    forced |= {j for j, attribute in trained.items() if attribute.habits.is_lenient}
    return ReadingPlan(numeric=forced.intersection(trained), unused=unused, trained=trained)


def _columns(reading: Reading, option: Option, table: Source) -> list[int]:
    return parse_columns(getattr(reading, option.name), table.names, option.flag, table.source)


def _text_columns(reading: Reading, table: Source, targets: list[int], ignored: set[int]) -> frozenset[int]:
    texts = frozenset(_columns(reading, TEXT, table))
    others = {
        "the target": targets,
        "nominal": _columns(reading, NOMINAL, table),
        "numeric": _columns(reading, NUMERIC, table),
    }
    for role, columns in others.items():
        if both := texts.intersection(columns):
            raise OptionError(f"{table.names[min(both)]!r} cannot be both text and {role}")
    return texts - ignored


def targets_and_ignored(
    reading: Reading, table: Source, several: bool, roles: Roles
) -> tuple[list[int], set[int]]:
    ignored = {*_columns(reading, IGNORE, table), *map(table.names.index, roles.not_attributes)}
    if reading.target is None:
        remaining = set(range(len(table.names))) - ignored
        if not remaining:
            raise DataError("-ignore leaves no column", table.source)
        return [max(remaining)], ignored
    targets = _columns(reading, CLASS, table)
    if len(targets) > 1 and not several:
        raise OptionError(f"-c names {len(targets)} columns, but this command takes one target")
    for target in targets:
        roles.check_target(table.names[target])
    return targets, ignored.difference(targets)  # so that a range can leave out all the other labels


def _check_rows(data: Dataset) -> None:
    if not len(data):
        raise DataError("the file has no rows", data.source)


def _inferred_types(data: Dataset) -> str:
    groups: dict[str, list[str]] = {}
    for attribute in data.attributes:
        count = f" ({len(attribute.labels):,})" if attribute.is_nominal else ""
        groups.setdefault(attribute.kind.replace("string", "text"), []).append(attribute.name + count)
    kinds = "; ".join(f"{kind}: {_listed(names)}" for kind, names in groups.items())
    return f"{data.source} has {len(data):,} rows, read as {kinds}"


def _warn_of_labels(data: Dataset) -> None:
    for attribute in (attribute for attribute in data.attributes if attribute.is_nominal):
        name, labels = attribute.name, attribute.labels
        if pair := lookalikes(labels):
            _notice(f"{data.source}: {pair[0]!r} and {pair[1]!r} in {name!r} count as two labels")
        if len(labels) > 10 and all(map(_QUANTITY.match, labels)) and not any(map(is_value, labels)):
            cause = f"{name!r} is read as labels, such as {labels[0]!r}"
            _notice(f"{data.source}: {cause}; if these are amounts, write them as plain numbers")


def _warn_of_summaries(data: Dataset) -> None:
    if ends_in_totals(data):
        _notice(f"{data.source}: the last row holds the sums of the others, but counts as data")
    for j, attribute in enumerate(data.attributes):
        for code, label in enumerate(attribute.labels if attribute.is_nominal else ()):
            if _SUBTOTAL.fullmatch(label) or (
                AVERAGE_LABEL.fullmatch(label) and (data.column(j) == code).sum() == 1
            ):
                cause = f"rows with {label!r} in {attribute.name!r} count as data"
                _notice(f"{data.source}: {cause}; remove them if they sum up other rows")
                break


def _warn_of_suspects(data: Dataset, targets: list[int]) -> None:
    groups: dict[str, list[str]] = {}
    suspects = suspect_columns(data, targets)
    for j, attribute in enumerate(data.attributes):
        if attribute.is_nominal and j not in targets and holds_sentences(attribute, data.column(j)):
            cause = f"{attribute.name!r} holds sentences, and each is read as one label"
            _notice(f"{data.source}: {cause}; -text learns from its words, and -ignore leaves it out")
        elif j in suspects:
            groups.setdefault(suspects[j], []).append(attribute.name)
    for likeness, names in groups.items():
        subject, pronoun = ("looks", "it") if len(names) == 1 else ("each look", "them")
        listed = _listed(list(map(repr, names)))
        _notice(f"{data.source}: {listed} {subject} like {likeness}; -ignore leaves {pronoun} out")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - _NAMES_SHOWN:,} more" if len(names) > _NAMES_SHOWN else ""
    return ", ".join(names[:_NAMES_SHOWN]) + more


def _notice(text: str) -> None:
    warnings.warn(text, DataWarning, stacklevel=2)
