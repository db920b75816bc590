"""The values that travel through the worker's pipes: text, arrays of float64 or int32, and lists of these.

Each is a tag, a count and its elements, big-endian. Wire.java is the other end.
"""

import struct
from typing import IO, Any

import numpy as np

_ID = struct.Struct(">i")
_HEAD = struct.Struct(">ci")
_ARRAYS: dict[bytes, np.dtype] = {b"D": np.dtype(np.float64), b"I": np.dtype(np.int32)}


def read_message(stream: IO[bytes]) -> tuple[int, list[Any]]:
    """A call's id and its next message. Raises EOFError once the other end has gone."""
    return _ID.unpack(_read_exactly(stream, _ID.size))[0], _read(stream)


def encode_message(call: int, message: list[Any]) -> bytes:
    return _ID.pack(call) + _encode(message)


def _read(stream: IO[bytes]) -> Any:
    tag, count = _HEAD.unpack(_read_exactly(stream, _HEAD.size))
    if tag == b"L":
        return [_read(stream) for _ in range(count)]
    if tag == b"S":
        return _read_exactly(stream, count).decode()
    kind = _ARRAYS[tag]
    return np.frombuffer(_read_exactly(stream, count * kind.itemsize), kind.newbyteorder(">")).astype(kind)


def _encode(value: Any) -> bytes:
    if isinstance(value, str):
        text = value.encode(errors="replace")
        return _HEAD.pack(b"S", len(text)) + text
    if isinstance(value, np.ndarray):
        tag = b"D" if value.dtype.kind == "f" else b"I"
        return _HEAD.pack(tag, value.size) + value.astype(_ARRAYS[tag].newbyteorder(">")).tobytes()
    return _HEAD.pack(b"L", len(value)) + b"".join(map(_encode, value))


def _read_exactly(stream: IO[bytes], size: int) -> bytes:
    content = stream.read(size)
    if len(content) < size:
        raise EOFError
    return content
