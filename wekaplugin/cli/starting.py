"""What makes a command's imports quicker. Both touch the whole process, so the library does neither."""

import atexit
import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from types import ModuleType
from typing import Any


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


@contextmanager
def postponing(name: str) -> Iterator[None]:
    """In the block, a plain ``import`` of this module loads nothing. Its first use does."""
    stand_in = _StandIn(name)
    sys.modules.setdefault(name, stand_in)
    try:
        yield
    finally:
        stand_in._withdraw()


class _StandIn(ModuleType):
    def __getattr__(self, attribute: str) -> Any:
        self._withdraw()
        return getattr(import_module(self.__name__), attribute)

    def _withdraw(self) -> None:
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
