"""What makes a command's imports quicker. It touches the whole process, so the library does not do it."""

import atexit
import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collecting_seldom() -> Iterator[None]:
    """Imports make a million lasting objects. Searching them for garbage, at exit too, is slow."""
    usual = gc.get_threshold()
    gc.set_threshold(100_000, *usual[1:])
    atexit.register(gc.freeze)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
