"""Fits Java into a limit on address space (``ulimit -v``).

Left alone, it reserves gigabytes that it never uses. If it cannot, it ends the process, Python and all.
"""

import ctypes
import os
import re
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

from wekaplugin.errors import SetupError

_MB = 2**20
_SMALL = ("-XX:+UseSerialGC", "-XX:CompressedClassSpaceSize=64m", "-XX:ReservedCodeCacheSize=48m")
_BESIDES_HEAP = 400 * _MB  # the spaces above, Java's own classes and libraries, and its threads' stacks
_LEAST_HEAP = 32 * _MB
_M_ARENA_MAX = -8


def memory_flags(*, in_this_process: bool, max_heap_size: str | None = None) -> list[str]:
    """Under a limit, the heap gets half of what is left, unless a size such as "4g" is given."""
    limit = _address_limit()
    if limit is None:
        return [f"-Xmx{max_heap_size}"] if max_heap_size else []
    import psutil

    _share_one_arena()
    taken = _BESIDES_HEAP + (psutil.Process().memory_info().vms if in_this_process else 0)
    usual = psutil.virtual_memory().total // 4
    heap = _bytes(max_heap_size) if max_heap_size else max(min((limit - taken) // 2, usual), _LEAST_HEAP)
    if (needed := taken + heap + _LEAST_HEAP) > limit:
        raise SetupError(
            f"too little memory to start Java: this process may use {limit // _MB:,} MB (ulimit -v), "
            f"and needs at least {needed // _MB:,}; raise the limit, or choose schemes that need no Java"
        )
    crash_log = Path(tempfile.gettempdir(), "hs_err_pid%p.log")
    quiet = [f"-XX:ErrorFile={crash_log}", "-XX:-DumpReplayDataOnError", "-XX:+DisplayVMOutputToStderr"]
    return [*_SMALL, *quiet, f"-Xmx{heap // _MB}m"]


def _address_limit() -> int | None:
    if sys.platform != "linux":  # Windows has no such limit, and macOS does not enforce it
        return None
    import resource

    limit = resource.getrlimit(resource.RLIMIT_AS)[0]
    return None if limit == resource.RLIM_INFINITY else limit


def _share_one_arena() -> None:
    """Glibc would reserve 64 MB for each of Java's threads, here and in the programs that we start."""
    os.environ.setdefault("MALLOC_ARENA_MAX", "1")
    with suppress(AttributeError):  # another C library
        ctypes.CDLL(None).mallopt(_M_ARENA_MAX, 1)


def _bytes(size: str) -> int:
    if not (found := re.fullmatch(r"(\d+)([kmgt]?)", size.lower())):
        raise SetupError(f"max_heap_size must be a size such as '4g', not {size!r}")
    return int(found[1]) * 1024 ** ["", "k", "m", "g", "t"].index(found[2])
