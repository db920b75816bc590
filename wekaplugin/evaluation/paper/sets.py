"""The paper's data sets: finding them in a folder or a jar, checking their sizes, and splitting them."""

import csv
import re
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from importlib import resources
from pathlib import Path, PurePosixPath

from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.reading import read_dataset
from wekaplugin.errors import DataError
from wekaplugin.evaluation.protocols import PAPER_SEED, Problem, Protocol, first_rows_train

_DATA_FILE = re.compile(r"(.*?)\.(arff|csv)(\.gz)?", re.IGNORECASE)
_LARGEST_MEMBER = 100 * 2**20
_ALIASES = {"survival": "survival100"}  # tried first: the plain name is apt to hold all 3,833 genes


@cache
def published(sheet: str) -> list[dict[str, str]]:
    """The rows of one of this folder's CSV files, as text, since the printed digits matter."""
    text = resources.files(__package__).joinpath(f"{sheet}.csv").read_text(encoding="utf-8")
    return list(csv.DictReader(text.splitlines()))


@dataclass(frozen=True)
class _Source:
    """A file, or a `member` of the jar at `path`."""

    path: Path
    member: str | None = None

    def read(self) -> Dataset:
        if self.member is None:
            return read_dataset(self.path)
        place = f"{self.path}:{self.member}"
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, PurePosixPath(self.member).name)
            try:
                with zipfile.ZipFile(self.path) as jar:
                    if jar.getinfo(self.member).file_size > _LARGEST_MEMBER:
                        raise DataError("it is far larger than any of the paper's sets")
                    with jar.open(self.member) as member, copy.open("wb") as stream:
                        shutil.copyfileobj(member, stream)
                return replace(read_dataset(copy), source=place)
            except DataError as error:
                raise DataError(error.cause, place, error.line) from None
            except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
                raise DataError(f"it cannot be unpacked: {error}", place) from None


class PaperSets:
    """The data files under some folders, jars and files. Case and punctuation in their names do not count."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._sources: dict[str, _Source] = {}
        self._problems: dict[str, Problem] = {}
        for path in map(Path, paths):
            for source in _sources_under(path):
                if match := _DATA_FILE.fullmatch(PurePosixPath(source.member or source.path.name).name):
                    self._sources.setdefault(_plain(match[1]), source)

    def __contains__(self, name: str) -> bool:
        return self._source(name) is not None

    def problem(self, name: str) -> Problem:
        if name not in self._problems:
            self._problems[name] = self._read(name)
        return self._problems[name]

    def absence(self, names: Sequence[str]) -> str:
        return f"there is no ARFF or CSV file in {' or '.join(self._paths)} for {', '.join(names)}"

    def _source(self, name: str) -> _Source | None:
        return self._sources.get(_ALIASES.get(name, "")) or self._sources.get(_plain(name))

    def _read(self, name: str) -> Problem:
        source = self._source(name)
        if source is None:
            raise DataError(self.absence([name]))
        data = source.read()
        (facts,) = (row for row in published("sets") if row["dataset"] == name)
        rows, target = int(facts["rows"]), int(facts["attributes"])
        if (len(data), len(data.attributes) - 1) != (rows, target):
            raise DataError(
                f"the paper's {name} has {rows:,} rows and {target} attributes besides the target, "
                f"but this has {len(data):,} and {len(data.attributes) - 1:,}",
                data.source,
            )
        if data.attributes[target].kind != "numeric":
            raise DataError(f"the last attribute of the paper's {name} is numeric, but not here", data.source)
        if facts["split"].isdigit():
            return first_rows_train(data, target, int(facts["split"]))
        return Protocol("paper", PAPER_SEED, preserve_order=facts["split"] != "shuffled").problem(
            data, target
        )


def _sources_under(path: Path) -> Iterator[_Source]:
    if not path.exists():
        raise DataError("there is no such file or folder", path)
    files = sorted(path.rglob("*"), key=lambda file: (len(file.parts), file)) if path.is_dir() else [path]
    for file in filter(Path.is_file, files):
        if file.suffix.lower() not in (".jar", ".zip"):
            yield _Source(file)
            continue
        try:
            with zipfile.ZipFile(file) as jar:
                yield from (_Source(file, member) for member in jar.namelist())
        except zipfile.BadZipFile:
            if file == path:
                raise DataError("it is not a jar or zip file, or it is cut short", file) from None


def _plain(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
