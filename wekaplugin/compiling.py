"""The decorator of every compiled kernel, and the cache behind it.

Numba's own cache watches only a kernel's file, so it misses a change to a callee or to an imported constant.
It also needs a writable folder at import, never recovers from a damaged file, and shares an index among
processes without a lock. Its interface for other caches is private, so pyproject.toml bounds its version.
"""

import hashlib
import inspect
import pickle
import re
import sys
import time
import warnings
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from types import ModuleType
from typing import Any

import numba
import numba.experimental.function_type  # the type of what `by_address` returns
import numpy as np
from numba.core import caching, compiler, serialize, sigutils
from platformdirs import user_cache_path

from wekaplugin.errors import DataWarning, OptionError
from wekaplugin.files import replacing

_COMPILES = re.compile(r"^(from|import) (numba|wekaplugin\.compiling)", re.MULTILINE)
_CONSTANTS = (int, float, str, bytes, tuple, np.generic, np.ndarray)
_KEPT_SECONDS = 90 * 24 * 3600


def kernel(function: Callable[..., Any] | None = None, /, signature: str = "", **options: Any) -> Any:
    """``numba.njit``, cached and without the GIL. Write ``@kernel``, or ``@kernel(**njit's options)``."""
    if function is None:
        return partial(kernel, signature=signature, **options)
    dispatcher = numba.njit(function, nogil=True, **options)
    dispatcher._cache = _Cache(function, options)
    if signature and not numba.config.DISABLE_JIT:
        dispatcher.compile(signature)
        dispatcher.disable_compile()
    return dispatcher


lean_kernel: Any = partial(kernel, error_model="numpy", _nrt=False)
"""For a kernel that allocates nothing. It counts no references to arrays, and compiles sooner."""

spliced: Any = numba.njit(inline="always")
"""For part of a kernel. Otherwise numba optimises it on its own, and again within its caller."""


def by_address(callee: Any, *arguments: Any) -> Any:
    """A kernel for arguments like these, to pass to another. One called by name is compiled again there."""
    if numba.config.DISABLE_JIT:
        return callee
    kinds = tuple(map(numba.typeof, arguments))
    if kinds not in callee.overloads:
        callee.compile(kinds)
    return numba.types.CompileResultWAP(callee.overloads[kinds])


def cache_folder() -> Path:
    chosen = numba.config.CACHE_DIR
    return Path(chosen, "wekaplugin") if chosen else user_cache_path("wekaplugin", appauthor=False)


class _Cache(caching.NullCache):
    """One file for each compiled signature, named by all that decides its code, and led by its checksum."""

    def __init__(self, function: Callable[..., Any], options: dict[str, Any]) -> None:
        self._name = f"{function.__module__}.{function.__qualname__}"
        self._is_lean = options.get("_nrt") is False
        closed_over = [cell.cell_contents for cell in function.__closure__ or ()]
        # They are read now, since an upgrade may replace the files before the kernel is first called.
        sources = [*_sources(sys.modules[function.__module__], set()), *map(_value, closed_over)]
        self._sources = _digest([self._name, function.__code__.co_firstlineno, sources, *options.items()])

    def load_overload(self, signature: Any, context: Any) -> Any:
        if not self._is_lean:  # a lean one calls nothing of what this loads, slowly
            context.refresh()
        try:
            saved = self._path(signature, context.codegen()).read_bytes()
        except OSError:
            return None
        if hashlib.sha256(saved[32:]).digest() != saved[:32]:
            return None
        return compiler.CompileResult._rebuild(context, *pickle.loads(saved[32:]))

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # addresses in this process
            return
        path, content = self._path(signature, result.codegen), serialize.dumps(result._reduce())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with replacing(path, binary=True) as stream:
                stream.write(hashlib.sha256(content).digest() + content)
        except (OSError, OptionError):
            _say_uncached(path.parent)
        else:
            _forget_unused(path.parent)

    def _path(self, signature: Any, codegen: Any) -> Path:
        versions = [sys.version, numba.__version__, np.__version__, numba.config.BOUNDSCHECK]
        arguments = [_type(each) for each in sigutils.normalize_signature(signature)[0]]
        key = _digest([self._sources, versions, codegen.magic_tuple(), arguments])
        return cache_folder() / f"{self._name.rpartition('.')[2]}-{key}.nbc"


def _sources(module: ModuleType, seen: set[ModuleType]) -> Iterator[str]:
    """A module's text and constants, then those of our modules from which it takes compiled code or types."""
    seen.add(module)
    yield _text(module)
    for name, value in vars(module).items():
        home = value if isinstance(value, ModuleType) else sys.modules.get(getattr(value, "__module__", ""))
        if isinstance(value, _CONSTANTS) and not name.startswith("__"):
            yield _value(value)
        elif home in seen or not home or not _is_ours(home):
            continue
        elif home is value or hasattr(value, "_fields") or _COMPILES.search(_text(home)):
            yield from _sources(home, seen)


def _is_ours(module: ModuleType) -> bool:
    return module.__name__.startswith("wekaplugin.") and module.__name__ != __name__


def _text(module: ModuleType) -> str:
    return Path(inspect.getfile(module)).read_text("utf-8")


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return repr([_value(each) for each in value])
    return repr(value) + value.tobytes().hex() if isinstance(value, np.ndarray) else repr(value)


def _type(kind: Any) -> list[Any]:
    """The name of a named tuple's type leaves out the names of its fields."""
    return [str(kind), getattr(kind, "fields", ()), *map(_type, getattr(kind, "types", ()))]


def _digest(parts: list[Any]) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:32]


@cache
def _say_uncached(folder: Path) -> None:
    warnings.warn(
        f"cannot write to {folder}, so each run compiles afresh; set NUMBA_CACHE_DIR to a writable folder",
        DataWarning,
        stacklevel=1,
    )


@cache
def _forget_unused(folder: Path) -> None:
    for path in folder.glob("*.nbc"):
        with suppress(OSError):
            if path.stat().st_atime < time.time() - _KEPT_SECONDS:
                path.unlink()
