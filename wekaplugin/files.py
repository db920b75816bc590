"""Output files that are written whole or not at all."""

import os
import re
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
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
        if target.exists():
            if not target.stat().st_mode & 0o222:  # which would not stop root, or a rename
                raise OptionError(f"cannot write {path}: it is read-only")
            os.close(os.open(target, os.O_WRONLY))  # on Windows, also fails if a program holds it open
        draft.touch(exist_ok=False)
    except FileNotFoundError:
        raise OptionError(f"cannot write {path}: its folder does not exist") from None
    except OSError as error:
        raise OptionError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            draft.unlink()


@contextmanager
def replacing(path: StrPath, *, binary: bool = False) -> Iterator[IO[Any]]:
    """Open a draft beside `path`, and rename it into place if the block succeeds.

    A file that is replaced keeps its permissions. Text is UTF-8, with no translation of line ends.
    """
    check_writable(path)
    kind, text = ("b", {}) if binary else ("", dict[str, Any](encoding="utf-8", newline=""))
    if _is_stream(Path(path)):
        sys.stdout.flush()  # it may be the same stream
        with _blaming(path), _open_stream(Path(path), f"w{kind}", text) as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = _draft_beside(target)
    try:
        with _blaming(path, draft):
            with open(draft, f"x{kind}", opener=partial(_create_like, target), **text) as stream:
                yield stream
                stream.flush()
                os.fsync(stream.fileno())
            draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def write_text(path: StrPath, text: str) -> None:
    with replacing(path) as stream:
        stream.write(text)


@contextmanager
def _blaming(path: StrPath, draft: Path | None = None) -> Iterator[None]:
    """The error of a full disk names no file, and the user has never heard of the draft."""
    try:
        yield
    except OSError as error:
        if error.errno and error.filename in (None, str(draft), draft):
            raise OSError(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _create_like(target: Path, draft: str, flags: int) -> int:
    """At no moment can anyone open the draft who could not open the target."""
    if os.name != "posix" or not target.exists():
        return os.open(draft, flags, 0o666)
    old, descriptor = target.stat(), os.open(draft, flags, 0o600)
    with suppress(OSError):  # only root may give a file away
        os.fchown(descriptor, -1, old.st_gid)
        os.fchown(descriptor, old.st_uid, -1)
    withheld = 0 if os.fstat(descriptor).st_gid == old.st_gid else stat.S_IRWXG
    with suppress(OSError):  # some file systems have no modes
        os.fchmod(descriptor, old.st_mode & 0o777 & ~withheld)
    return descriptor


def _is_stream(path: Path) -> bool:
    """A pipe, a device or a file that the shell has opened must be written to rather than replaced."""
    return path.exists() and (not path.is_file() or _descriptor(path) is not None)


def _descriptor(path: Path) -> int | None:
    name = path.as_posix()
    numbered = re.fullmatch(r"/(?:dev|proc/self)/fd/(\d+)", name)
    return int(numbered[1]) if numbered else {"/dev/stdout": 1, "/dev/stderr": 2}.get(name)


def _open_stream(path: Path, mode: str, text: dict[str, Any]) -> IO[Any]:
    """Opening /dev/stdout by name would empty the file that it is redirected to."""
    descriptor = _descriptor(path)
    return path.open(mode, **text) if descriptor is None else os.fdopen(os.dup(descriptor), mode, **text)


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:50]}.{os.urandom(4).hex()}.part")
