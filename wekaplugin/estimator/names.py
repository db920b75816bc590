"""Which column of a caller's table is which attribute."""

import warnings
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.alignment import positions
from wekaplugin.errors import DataError, DataWarning, OptionError


def column_names(table: Any) -> list[str] | None:
    """The table's own names, if they are all texts."""
    if isinstance(table, Dataset):
        return table.names
    if isinstance(table, pd.DataFrame) and all(isinstance(name, str) for name in table.columns):
        if table.columns.has_duplicates:
            raise DataError(f"the column name {table.columns[table.columns.duplicated()][0]!r} is used twice")
        return list(table.columns)
    return None


def column_keys(table: Any) -> list[str]:
    """A DataFrame's names of any type, such as years, as texts. None of them if two are the same."""
    keys = list(map(str, table.columns)) if isinstance(table, pd.DataFrame) else []
    return keys if len(set(keys)) == len(keys) else []


def find_trained(table: Any, keys: Sequence[str], is_named: bool) -> list[int] | None:
    """Where the training columns, `keys`, stand in `table`. None if names say nothing, and order must."""
    found = column_keys(table)
    both_named = is_named and column_names(table) is not None
    shared = set(keys).intersection(found)
    is_partial = len(shared) < len(keys) and (_is_default(keys) or _is_default(found))
    if both_named or (shared and not is_partial):
        return positions(found, list(map(Attribute, keys)), None)
    return None


def chosen_columns(chosen: Any, parameter: str, table: Any, names: Sequence[str]) -> set[str]:
    """The `names` that `chosen` stands for: names, positions or a mask."""
    values = list(chosen)
    by_key = dict(zip(column_keys(table), names, strict=False))
    if all(isinstance(value, int | np.integer | np.bool_) for value in values):
        by_name = {by_key.get(str(value), "") for value in values}
        try:
            found = set(np.array(names)[values].tolist()) if values else set()
        except IndexError as error:
            if "" in by_name:
                raise OptionError(f"{parameter} does not fit the columns: {error}") from None
            return by_name
        if "" not in by_name and by_name != found:
            cause = f"the numbers in {parameter} are taken as positions; write them as texts to mean names"
            warnings.warn(cause, DataWarning, stacklevel=2)
        return found
    found = {by_key.get(str(value), str(value)) for value in values}
    if unknown := found - set(names):
        raise OptionError(f"{parameter} names no column: {sorted(unknown)}")
    return found


def _is_default(keys: Sequence[str]) -> bool:
    """pandas numbers the columns that nobody has named."""
    return all(key == str(j) for j, key in enumerate(keys))
