"""A data file as numbered lines of UTF-8, whatever its compression, encoding and line ends."""

import codecs
import gzip
import io
import json
import os
import re
import shutil
import tempfile
import warnings
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from wekaplugin.data import limits
from wekaplugin.errors import DataError, DataWarning, OptionError

BLOCK_BYTES = 2**20

_OTHER_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|PAR1\x15": "a workbook, archive or Parquet file in gzip; unpack it",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not with gzip; unpack it first",
    rb"%PDF-\d": "a PDF document, not ARFF or CSV",
    rb"(?i)\s*<(\?xml|!doctype|html|table)": "HTML or XML; if Excel opens it, save it as .xlsx or CSV",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON, not ARFF or CSV",
}
# Windows reads the five bytes that its code page leaves undefined as Latin-1 does.
_WINDOWS_1252 = "".join(bytes([byte]).decode("cp1252", "ignore") or chr(byte) for byte in range(256))


class Block(NamedTuple):
    """Whole lines in UTF-8, each ended by a line feed, and the number of the first."""

    line: int
    data: bytes

    def lines(self) -> list[str]:
        return self.data.decode().split("\n")[:-1]


class TextFile:
    """An open file that can be read any number of times, one pass at a time."""

    def __init__(self, stream: IO[bytes], name: str, encoding: str | None = None) -> None:
        self.name = name
        self._stream = stream
        self._is_gzip = stream.read(2) == b"\x1f\x8b"
        self._has_warned = False
        self.unended_line: int | None = None
        if self._is_gzip:
            for _ in self._raw(BLOCK_BYTES):  # unpacking is far quicker than parsing, so meet the limit here
                pass
        start = next(self._raw(4096), b"")
        for signature, verdict in _OTHER_FORMATS.items():
            if re.match(signature, start, re.DOTALL):
                raise DataError(f"this is {verdict}", name)
        self._encoding = _known_encoding(encoding) if encoding else _wide_encoding(start)

    @property
    def share_read(self) -> float:
        return self._stream.tell() / max(os.fstat(self._stream.fileno()).st_size, 1)

    def blocks(self, parts: int = 1) -> Iterator[Block]:
        """Each has about `BLOCK_BYTES`, divided by `parts`."""
        line, rest = 1, b""
        for piece in chain(filter(None, self._decoded(BLOCK_BYTES // parts)), [b""]):
            end = piece.rfind(b"\n") + 1
            if len(rest) + (piece.find(b"\n") if end else len(piece)) > limits.LINE_BYTES:
                raise DataError(f"the line is over the limit of {limits.LINE_BYTES:,} bytes", self.name, line)
            if b"\0" in piece:
                line += piece.count(b"\n", 0, piece.index(b"\0"))
                raise DataError("the file holds a zero byte, so it is not ARFF or CSV text", self.name, line)
            if end or (rest and not piece):
                data = rest + (memoryview(piece)[:end] or b"\n")
                self.unended_line = None if piece else line
                yield Block(line, self._as_utf8(data.removeprefix(codecs.BOM_UTF8), line))
                line, rest = line + count_lines(data), b""
            rest += piece[end:]

    def _raw(self, size: int) -> Iterator[bytes]:
        self._stream.seek(0)
        source = gzip.GzipFile(fileobj=self._stream, mode="rb") if self._is_gzip else self._stream
        total = 0
        try:
            while piece := source.read(size):
                total += len(piece)
                limits.check_unpacked(total, self._stream.tell(), self.name)
                yield piece
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise DataError(f"the gzip file is damaged or cut short ({error})", self.name) from None

    def _decoded(self, size: int) -> Iterator[bytes]:
        """With no encoding known, Latin-1 lets every byte pass through, for `_as_utf8`."""
        characters = codecs.getincrementaldecoder(self._encoding or "latin-1")()
        decoder, line = io.IncrementalNewlineDecoder(characters, translate=True), 1
        for piece in chain(self._raw(size), [b""]):
            if not (self._encoding or b"\r" in piece or decoder.getstate()[1]):
                yield piece  # the usual case, with nothing to change
                continue
            try:
                data = decoder.decode(piece, final=not piece).encode("utf-8" if self._encoding else "latin-1")
            except UnicodeError as error:
                line += piece.count(b"\n", 0, getattr(error, "start", 0))
                cause = f"the text is not valid {self._encoding}; name its encoding with -encoding"
                raise DataError(cause, self.name, line) from None
            line += count_lines(data)
            yield data

    def _as_utf8(self, data: bytes, line: int) -> bytes:
        data = data.removesuffix(b"\x1a\n") + b"\n" if data.endswith(b"\x1a\n") else data  # DOS's end mark
        if data.isascii() or _is_utf8(data):
            return data
        # Line by line, so that files joined from two sources are read rightly too.
        lines = data.split(b"\n")
        foreign = {index: text for index, text in enumerate(lines) if not _is_utf8(text)}
        line += min(foreign)
        if _is_other_alphabet(b" ".join(foreign.values())):
            cause = "the text is neither UTF-8 nor Windows-1252; name its encoding, as in -encoding cp1251"
            raise DataError(cause, self.name, line)
        for index, text in foreign.items():
            lines[index] = codecs.charmap_decode(text, "strict", _WINDOWS_1252)[0].encode()  # type: ignore[arg-type]
        if not self._has_warned:
            self._has_warned = True
            cause = "not UTF-8, so read as Windows-1252; -encoding names another encoding"
            notice(cause, self.name, line)
        return b"\n".join(lines)


@contextmanager
def open_seekable(path: Path, name: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise DataError("this is a folder" if path.is_dir() else str(error.strerror), name) from None
        if not stream.seekable():  # a pipe can be read only once
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = copy
        yield stream


def count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # quicker than bytes.count


def shown(text: str) -> str:
    """A user's text for a message: quoted, on one line, and short."""
    return repr(text if len(text) <= 60 else text[:57] + "...")


def notice(cause: str, source: str | None, line: int | None = None) -> None:
    """Warn in the form that errors have: the file, the line and the cause."""
    warnings.warn(str(DataError(cause, source, line)), DataWarning, stacklevel=2)


def _is_utf8(data: bytes) -> bool:
    try:
        data.decode()
    except UnicodeDecodeError:
        return False
    return True


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise OptionError(f"-encoding {name} is not a known text encoding") from None
    return name


def _wide_encoding(start: bytes) -> str | None:
    """UTF-16 or UTF-32, by the byte order mark or else by the zero bytes of the first Latin letter."""
    found = json.detect_encoding(start)
    if found == "utf-8" and start.count(0) > len(start) / 4:
        found = json.detect_encoding(start[start.index(0) // 2 * 2 :])
    return None if found.startswith("utf-8") else found


def _is_other_alphabet(text: bytes) -> bool:
    """Western words have a few letters beyond ASCII, and others whole runs of them.

    charset_normalizer cannot be the judge: it refuses columns such as °C and créée, and passes Hebrew.
    """
    runs = re.findall(rb"[\x80-\x9f\xa1-\xff]+", text)
    return sum(len(run) for run in runs if len(run) > 3 and len(set(run)) > 2) > sum(map(len, runs)) / 4
