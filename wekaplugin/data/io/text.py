"""A data file as numbered lines of UTF-8, whatever its compression, encoding and line ends."""

import codecs
import gzip
import io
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

import chardet
import numpy as np

from wekaplugin.data.io import limits
from wekaplugin.errors import DataError, DataWarning, OptionError

BLOCK_BYTES = 2**20

_OTHER_FORMATS = {
    rb"PK\x03\x04|\xd0\xcf\x11\xe0|PAR1\x15": "a workbook, archive or Parquet file in gzip; unpack it",
    rb"BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|7z\xbc\xaf": "compressed, but not with gzip; unpack it first",
    rb"%PDF-\d": "a PDF document, not ARFF or CSV",
    rb"(?i)\s*<(\?xml|!doctype|html|table)": "HTML or XML; if Excel opens it, save it as .xlsx or CSV",
    rb'\s*(\[\s*)?\{\s*"[^"\n]*"\s*:': "JSON, not ARFF or CSV",
}
_UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be")
_ACCENTED = re.compile(rb"[a-zA-Z]{0,30}[\x80-\xff][a-zA-Z\x80-\xff]*+(?=[\0-\x7f])")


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
        self.unended_line: int | None = None
        if self._is_gzip:
            for _ in self._raw(BLOCK_BYTES):  # unpacking is far quicker than parsing, so meet the limit here
                pass
        start = next(self._raw(4096), b"")
        for signature, verdict in _OTHER_FORMATS.items():
            if re.match(signature, start, re.DOTALL):
                raise DataError(f"this is {verdict}", name)
        self._encoding = _known_encoding(encoding) if encoding else self._detected()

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
                data = data[:-2] + b"\n" if data.endswith(b"\x1a\n") else data  # DOS's end mark
                yield Block(line, data.removeprefix(codecs.BOM_UTF8))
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

    def _detected(self) -> str:
        """The judge is shown the first words beyond ASCII, since a table's numbers would drown them."""
        sample = b""
        for piece in self._raw(BLOCK_BYTES):
            if sample or not piece.isascii() or b"\0" in piece:
                sample += piece
                if len(sample) > BLOCK_BYTES:
                    break
        else:
            sample += b"\n" * (b"\0" not in sample)  # so the last word is whole
        if b"\0" not in sample:
            sample = b" ".join(dict.fromkeys(_ACCENTED.findall(sample)))
        found = chardet.detect(sample, include_encodings=[*_UNICODE, "cp1252", "cp1251"], compat_names=False)
        if (encoding := found["encoding"] or "utf-8") == "cp1252":
            notice("not UTF-8, so read as Windows-1252; -encoding names another encoding", self.name)
        elif encoding not in _UNICODE:
            cause = "the text seems neither UTF-8 nor Windows-1252; name its encoding, as in -encoding cp1251"
            raise DataError(cause, self.name)
        return encoding

    def _decoded(self, size: int) -> Iterator[bytes]:
        decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(self._encoding)(), translate=True)
        line = 1
        for piece in chain(self._raw(size), [b""]):
            try:
                data = decoder.decode(piece, final=not piece).encode()
            except UnicodeError as error:
                line += piece.count(b"\n", 0, getattr(error, "start", 0))
                cause = f"the text is not valid {self._encoding}; name its encoding with -encoding"
                raise DataError(cause, self.name, line) from None
            line += count_lines(data)
            yield data


@contextmanager
def open_seekable(path: Path, name: str) -> Iterator[IO[bytes]]:
    with ExitStack() as stack:
        try:
            stream: IO[bytes] = stack.enter_context(path.open("rb"))
        except OSError as error:
            raise DataError(str(error.strerror), name) from None
        if not stream.seekable():  # a pipe can be read only once
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            copy.seek(0)
            stream = copy
        yield stream


def count_lines(data: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(data, np.uint8) == ord("\n")))  # quicker than bytes.count


def notice(cause: str, source: str | None, line: int | None = None) -> None:
    """Warn in the form that errors have: the file, the line and the cause."""
    warnings.warn(str(DataError(cause, source, line)), DataWarning, stacklevel=2)


def _known_encoding(name: str) -> str:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise OptionError(f"-encoding {name} is not a known text encoding") from None
    return name
