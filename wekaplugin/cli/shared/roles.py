"""The columns of -group, -weight and -by, which say something of a row without being learned from."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from wekaplugin.cli.shared.reading import Reading
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.source import Format, Source
from wekaplugin.data.io.text import notice
from wekaplugin.data.schema.columns import parse_columns
from wekaplugin.data.schema.matching import lookalikes
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.data.schema.texts import cell_texts, shown
from wekaplugin.data.splits.subgroups import subgroups_of
from wekaplugin.errors import DataError, OptionError
from wekaplugin.options.data import BY, GROUP, WEIGHT

LARGEST_WEIGHT = 1e100


@dataclass(frozen=True)
class Roles:
    """The columns' names. One of `by` stays an attribute, unless it is ignored or has another role."""

    group: str | None = None
    weight: str | None = None
    by: Sequence[str] = ()
    missing_words: frozenset[str] = frozenset()

    @classmethod
    def in_table(cls, reading: Reading, table: Source) -> Self:
        found = {}
        for option in (GROUP, WEIGHT, BY):
            columns = parse_columns(getattr(reading, option.name), table.names, option.flag, table.source)
            if len(columns) > 1 and option is not BY:
                raise OptionError(f"{option.flag} takes one column, not {len(columns)}")
            found[option] = [table.names[j] for j in columns]
        missing = frozenset() if table.declares_types else Format(**reading.file_format).missing_words
        return cls(next(iter(found[GROUP]), None), next(iter(found[WEIGHT]), None), found[BY], missing)

    @property
    def not_attributes(self) -> set[str]:
        return {name for name in (self.group, self.weight) if name is not None}

    @property
    def typed(self) -> set[str]:
        """Those to read for their values. A subject's identifier stays text, since 007 is not 7."""
        return {name for name in (self.weight, *self.by) if name is not None and name != self.group}

    def check_target(self, name: str) -> None:
        if name in self.not_attributes:
            flag = GROUP.flag if name == self.group else WEIGHT.flag
            raise OptionError(f"{name!r} cannot be both the target and the column of {flag}")

    def weighted(self, data: Dataset) -> Dataset:
        """With each row's own weight, which only ARFF has, times its cell."""
        if self.weight is None:
            return data
        if self.weight not in data.names:
            notice(
                f"there is no column {shown(self.weight)}, so these rows are not weighted by it", data.source
            )
            return data
        j = data.index(self.weight)
        attribute, cells = data.attributes[j], data.column(j)
        weights = cells
        if attribute.kind != "numeric":
            weights = np.array([java_number(text) for text in cell_texts(attribute, cells)], dtype=np.float64)
        if len(wrong := np.flatnonzero(~((weights >= 0) & (weights <= LARGEST_WEIGHT)))):
            (text,) = cell_texts(attribute, cells[wrong[:1]])
            cause = f"a weight must be a number from 0 to {LARGEST_WEIGHT:g}"
            held = f"row {wrong[0] + 1:,} has {shown(text) if text else 'none'} in {shown(self.weight)}"
            raise DataError(f"{cause}, but {held}", data.source)
        return replace(data, weights=data.weights * weights)

    def groups(self, data: Dataset) -> pd.Series | None:
        """Each row's subject, as text."""
        if self.group is None:
            return None
        subjects = _texts(data, self.group)
        if len(blanks := np.flatnonzero(subjects.isin(["", *self.missing_words]))):
            cause = (
                f"-group needs each row's subject, but row {blanks[0] + 1:,} has none in {shown(self.group)}"
            )
            raise DataError(cause, data.source)
        if pair := lookalikes(tuple(subjects.unique())):
            notice(
                f"{shown(pair[0])} and {shown(pair[1])} in {shown(self.group)} count as two groups",
                data.source,
            )
        return subjects

    def warn_of_overlap(self, groups: pd.Series | None, test: Dataset) -> None:
        if groups is not None and self.group in test.names:
            tested = _texts(test, str(self.group))
            if len(both := tested[tested.isin(groups)].unique()):
                cause = f"{len(both):,} of the groups in {shown(str(self.group))}, such as {shown(both[0])}"
                notice(f"{cause}, are in the training file too, so this is no test of new ones", test.source)

    def subgroups(self, data: Dataset) -> tuple[pd.Series, ...]:
        return tuple(subgroups_of(data.attributes[j], data.column(j)) for j in map(data.index, self.by))


def _texts(data: Dataset, name: str) -> pd.Series:
    j = data.index(name)
    return pd.Series(cell_texts(data.attributes[j], data.column(j)), name=name, dtype=object).str.strip()
