"""A table as WEKA holds it: a header, one float64 per cell, and a weight per row."""

import re
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import sparse as scipy_sparse

from wekaplugin.errors import DataError, DataWarning

Kind = Literal["numeric", "nominal", "string", "date"]
Column = str | int

LABELLED = ("nominal", "string")
_NUMBER = re.compile(r"[-+]?[0-9]{1,20}(\.[0-9]*)?")
DURATION, PERCENT = "seconds", "%"
DAY = 86_400_000
UNSEEN = -1.0
"""The code of a label that the header lacks."""
TEXT_MARK = "wekaplugin.text"
"""The key in a frame's ``attrs`` under which `Dataset.xy` lists the columns of free text."""
HABITS_MARK = "wekaplugin.habits"
"""Likewise, for the columns' `Habits`."""


@dataclass(frozen=True)
class Habits:
    """How a column was read, which a model remembers and applies to new rows.

    `missing` are the user's words and codes for no value, and `spelling` the decimal mark or order of dates
    that was given. If it `is_lenient`, any other word among its numbers is missing too. `unit` is `DURATION`
    or `PERCENT`, if it was written so. A column that `keeps_percent` reads 35% as 35.
    Its labels may be `is_ordered`. A fit notes whether it `is_flag`, of 0 and 1, and its `special` codes.
    """

    missing: tuple[str, ...] = ()
    spelling: str = ""
    is_lenient: bool = False
    unit: str = ""
    keeps_percent: bool = False
    is_ordered: bool = False
    is_flag: bool = False
    special: tuple[float, ...] = ()

    @property
    def codes(self) -> list[float]:
        """The missing words that are numbers, and so match however they are spelled."""
        return [float(word) for word in self.missing if _NUMBER.fullmatch(word)]

    @property
    def words(self) -> list[str]:
        return [word for word in self.missing if word and not _NUMBER.fullmatch(word)]


@dataclass(frozen=True)
class Attribute:
    """A column. `labels` are a nominal attribute's declared values, or the texts of a string attribute."""

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = ()
    date_format: str | None = None
    habits: Habits = field(default=Habits(), compare=False, repr=False)

    @property
    def is_nominal(self) -> bool:
        return self.kind == "nominal"

    def decode(self, codes: np.ndarray) -> pd.Series:
        """Cells as pandas values: float64, categorical, string or UTC datetime."""
        if self.kind == "numeric":
            return pd.Series(codes, name=self.name)
        if self.kind == "date":
            instants = np.round(codes).astype("datetime64[ms]")
            return pd.Series(instants, name=self.name).dt.tz_localize("UTC")
        indices = np.nan_to_num(codes, nan=-1).astype(np.int64)
        column = pd.Series(pd.Categorical.from_codes(indices, list(self.labels)), name=self.name)
        return column if self.is_nominal else column.astype("string")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Rows by attributes. `values` is an array, or a CSR array if the file was sparse.

    A cell holds a number, an index into the attribute's labels, or a date's milliseconds since 1970 (UTC).
    NaN is missing. `source` is the file that the rows came from, for messages.
    """

    attributes: tuple[Attribute, ...]
    values: Any
    weights: np.ndarray
    relation: str = "data"
    source: str | None = None

    def __len__(self) -> int:
        return int(self.values.shape[0])

    def __repr__(self) -> str:
        return f"<Dataset {self.relation!r}: {len(self)} rows, {len(self.attributes)} attributes>"

    @property
    def names(self) -> list[str]:
        return [attribute.name for attribute in self.attributes]

    @property
    def text_columns(self) -> list[int]:
        return [j for j, attribute in enumerate(self.attributes) if attribute.kind == "string"]

    @property
    def is_sparse(self) -> bool:
        return bool(scipy_sparse.issparse(self.values))

    @property
    def is_weighted(self) -> bool:
        return bool((self.weights != 1).any())

    def index(self, column: Column) -> int:
        """The position of a name, or of an index counted from 0 (from the end, if negative)."""
        count = len(self.attributes)
        if isinstance(column, str):
            if column not in self.names:
                raise DataError(f"there is no attribute named {column!r}", self.source)
            return self.names.index(column)
        if not -count <= column < count:
            raise DataError(f"there is no attribute {column}: the data has {count}", self.source)
        return int(column) % count

    def column(self, index: int) -> np.ndarray:
        return self.values[:, [index]].toarray().ravel() if self.is_sparse else self.values[:, index]

    def dense(self) -> np.ndarray:
        return self.values.toarray() if self.is_sparse else self.values

    def take(self, rows: np.ndarray) -> "Dataset":
        return replace(self, values=self.values[rows], weights=self.weights[rows])

    def select(self, columns: Sequence[int]) -> "Dataset":
        attributes = tuple(self.attributes[column] for column in columns)
        return replace(self, attributes=attributes, values=self.values[:, list(columns)])

    def with_texts(self, columns: Iterable[int]) -> "Dataset":
        """With the labels of these columns as free text."""
        attributes = list(self.attributes)
        for j in columns:
            name, kind = attributes[j].name, attributes[j].kind
            if kind not in LABELLED and not np.isnan(self.column(j)).all():
                raise DataError(f"attribute {name!r} is {kind}, so it cannot be text", self.source)
            attributes[j] = replace(attributes[j], kind="string", date_format=None)
        return replace(self, attributes=tuple(attributes))

    def to_frame(self) -> pd.DataFrame:
        values = self.dense()
        columns = {a.name: a.decode(values[:, j]) for j, a in enumerate(self.attributes)}
        return pd.DataFrame(columns, index=pd.RangeIndex(len(self)))

    def separate(
        self, target: Column = -1, ignore: Iterable[Column] = (), *, text: Iterable[Column] = ()
    ) -> tuple["Dataset", pd.Series]:
        """The inputs and the target, as every estimator takes them.

        The columns in `text` are free text. Any other string attribute is set aside.
        """
        index, texts = self.index(target), self._indices(text)
        if index in texts:
            raise DataError(
                f"{self.attributes[index].name!r} cannot be both the target and text", self.source
            )
        left_out = {index, *self._indices(ignore)}
        if aside := [j for j in self.text_columns if j not in left_out | texts]:
            names = ", ".join(self.attributes[j].name for j in aside)
            notice = f"string attributes are set aside: {names}; text= (-text) keeps them for their words"
            warnings.warn(notice, DataWarning, stacklevel=2)
        inputs = self.with_texts(texts).select(
            sorted(set(range(len(self.attributes))).difference(left_out, aside))
        )
        return inputs, self.attributes[index].decode(self.column(index))

    def xy(
        self,
        target: Column = -1,
        ignore: Iterable[Column] = (),
        *,
        sparse: bool = False,
        text: Iterable[Column] = (),
    ) -> tuple[Any, pd.Series]:
        """The inputs as a DataFrame (with `sparse`, a CSR array of cells), and the target.

        The frame marks the columns in `text`, so the Pooled estimators and SNB learn from their words.
        """
        inputs, y = self.separate(target, ignore, text=text)
        if sparse and inputs.text_columns:
            raise DataError("a sparse matrix cannot hold text; use separate(text=...)", self.source)
        if sparse:
            return scipy_sparse.csr_array(inputs.values), y
        frame = inputs.to_frame()
        if inputs.text_columns:
            frame.attrs[TEXT_MARK] = [inputs.attributes[j].name for j in inputs.text_columns]
        if habits := {a.name: a.habits for a in inputs.attributes if a.habits != Habits()}:
            frame.attrs[HABITS_MARK] = {name: asdict(each) for name, each in habits.items()}
        return frame, y

    def _indices(self, columns: Iterable[Column]) -> set[int]:
        return set(map(self.index, [columns] if isinstance(columns, str | int) else columns))
