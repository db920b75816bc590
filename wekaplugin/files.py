"""Output files that are written whole or not at all."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from wekaplugin.errors import OptionError

StrPath = str | os.PathLike[str]


def check_writable(path: StrPath) -> None:
    """Raise now, before the long work, if `path` could not be written after it."""
    target = Path(path)
    if target.is_dir():
        raise OptionError(f"cannot write {path}: it is a folder")
    if _is_stream(target):
        return
    draft = _draft_beside(target.resolve())
    try:
        draft.touch(exist_ok=False)
        draft.unlink()
    except FileNotFoundError:
        raise OptionError(f"cannot write {path}: its folder does not exist") from None
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None


@contextmanager
def replacing(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a draft beside `path`, and rename it into place if the block succeeds.

    Text is UTF-8, with no translation of line ends.
    """
    check_writable(path)
    mode, text = ("wb", {}) if binary else ("w", dict[str, Any](encoding="utf-8", newline=""))
    if _is_stream(Path(path)):
        with Path(path).open(mode, **text) as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = _draft_beside(target)
    try:
        with draft.open(mode, **text) as stream:
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text)


def _is_stream(path: Path) -> bool:
    """A pipe or a device, such as /dev/stdout, must be written to rather than replaced."""
    return path.exists() and not path.is_file()


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:100]}.{secrets.token_hex(4)}.part")
