"""The data sets that come with the package."""

import os
import warnings
from pathlib import Path

from wekaplugin.errors import DataError, DataWarning
from wekaplugin.files import StrPath

_PACKAGE = Path(__file__).resolve().parents[2]


def bundled_sets() -> dict[str, Path]:
    """The files by name. A wheel has them inside the package, and a checkout beside it."""
    folder = _PACKAGE / "datasets" if (_PACKAGE / "datasets").is_dir() else _PACKAGE.parent / "datasets"
    return {path.name: path for path in sorted(folder.glob("*")) if path.suffix in (".arff", ".csv")}


def locate(path: StrPath) -> Path:
    """`path` or, if it is a bare name and no file in the current folder, the bundled set of that name."""
    name = os.fspath(path)
    if os.path.lexists(name):
        return Path(name)
    if Path(name).name != name:
        raise DataError("there is no such file", name)
    sets = bundled_sets()
    for file in sets.values():
        if name in (file.name, file.stem):
            warnings.warn(
                f"there is no file {name} here, so the bundled set is used", DataWarning, stacklevel=2
            )
            return file
    raise DataError(f"there is no such file; the bundled sets are {', '.join(sets)}", name)
