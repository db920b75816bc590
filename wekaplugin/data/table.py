"""What the ARFF and CSV readers share: a file whose names are known, and whose rows come in chunks."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.spellings import MISSING_WORDS


@dataclass(frozen=True)
class Format:
    """How a file is spelled. What is None is worked out from the file."""

    encoding: str | None = None
    separator: str | None = None
    header_line: int | None = None
    decimal: str | None = None
    date_order: str | None = None
    missing: str | Sequence[str] | None = None

    @property
    def missing_words(self) -> frozenset[str]:
        if self.missing is None:
            return MISSING_WORDS
        return frozenset(
            map(str.strip, self.missing.split(",") if isinstance(self.missing, str) else self.missing)
        )


@dataclass(frozen=True)
class Plan:
    """What the caller knows about the columns, by position.

    `nominal` and `numeric` are the user's orders. `trained` holds what columns were in training.
    Nothing in an `unused` column is an error: CSV gives it as text, unless it can be read as `trained`.
    """

    nominal: frozenset[int] = frozenset()
    numeric: frozenset[int] = frozenset()
    unused: frozenset[int] = frozenset()
    trained: Mapping[int, Attribute] = field(default_factory=dict)


class Chunk(NamedTuple):
    """Some rows. `spellings` keeps columns of plain numbers as they were written, since 007 may be a name."""

    data: Dataset
    spellings: Mapping[int, Sequence[str]] = {}


class Table(Protocol):
    source: str
    names: list[str]
    declares_types: bool

    @property
    def share_read(self) -> float:
        """How far through the file the chunks have come, from 0 to 1."""

    def chunks(self, plan: Plan) -> Iterator[Chunk]:
        """The rows in order, in at least one chunk. Chunks have the same kinds, but labels may differ."""
