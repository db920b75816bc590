"""What the readers share: a file whose names are known, and whose rows come in chunks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.spellings import MISSING_WORDS


@dataclass(frozen=True)
class Format:
    """How a file is spelled. What is None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: str | Sequence[str] | None = None
    sheet: str | int | None = None

    @property
    def missing_words(self) -> frozenset[str]:
        if self.missing is None:
            return MISSING_WORDS
        return frozenset(
            map(str.strip, self.missing.split(",") if isinstance(self.missing, str) else self.missing)
        )


@dataclass(frozen=True)
class ReadingPlan:
    """What the caller knows about the columns, by position.

    `nominal` and `numeric` are the user's orders. `trained` holds what columns were in training.
    Nothing in an `unused` column is an error: CSV gives it as text, unless it can be read as `trained`.
    `is_held` says that the caller will hold all the rows, so the reader need not spare memory.
    """

    nominal: frozenset[int] = frozenset()
    numeric: frozenset[int] = frozenset()
    unused: frozenset[int] = frozenset()
    trained: Mapping[int, Attribute] = field(default_factory=dict)
    is_held: bool = False


class Chunk(NamedTuple):
    """Some rows. `originals` keeps columns of numbers as the file has them, since 007 may be a name.

    They are Arrow arrays, of texts or of a Parquet file's own type.
    """

    data: Dataset
    originals: Mapping[int, Any] = {}


class Source(Protocol):
    source: str
    names: list[str]
    declares_types: bool

    @property
    def share_read(self) -> float:
        """How far through the file the chunks have come, from 0 to 1."""

    def chunks(self, plan: ReadingPlan) -> Iterator[Chunk]:
        """The rows in order, in at least one chunk. Chunks have the same kinds, but labels may differ."""


def relation_of(source: str) -> str:
    return Path(source).name.partition(".")[0] or "data"
