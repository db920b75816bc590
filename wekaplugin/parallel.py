"""One pool for independent tasks, on threads or on spawned processes."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from types import ModuleType
from typing import Any, Generic, Self, TypeVar

from wekaplugin.errors import SetupError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_this_thread = threading.local()
_process_shared: Any = None


class Abandoned(BaseException):
    """Ends a task whose result nobody waits for any more."""


def count_slots(n_jobs: int | None) -> int:
    """The slots that `n_jobs` stands for: None is one; 0 and -1 are all cores, -2 all but one."""
    if n_jobs is None or n_jobs > 0:
        return n_jobs or 1
    from joblib import cpu_count  # it knows of container limits

    return max(1, cpu_count() + min(0, n_jobs + 1))


def checkpoint() -> None:
    """Long loops call this, so that Ctrl-C and errors also end the tasks on other threads."""
    if any(stop.is_set() for stop in _stop_signals()):
        raise Abandoned


@contextmanager
def stopped_by(*signals: threading.Event) -> Iterator[None]:
    """Make `checkpoint` raise in this thread, and in its pools, once one of `signals` is set."""
    outer = _stop_signals()
    _this_thread.stop_signals = (*outer, *signals)
    try:
        yield
    finally:
        _this_thread.stop_signals = outer


class Pool(Generic[Shared]):
    """Runs ``function(shared, item)`` for many items. Leaving its block ends whatever still runs.

    One slot means the calling thread. Processes receive `shared` once, and need `function` to be importable.
    """

    def __init__(self, shared: Shared, slots: int, backend: str = "threads") -> None:
        self._shared = shared
        self._stop = threading.Event()
        self._executor: futures.Executor | None = None
        if slots > 1 and backend == "threads":
            self._executor = futures.ThreadPoolExecutor(slots, "wekaplugin")
        elif slots > 1:
            spawn = multiprocessing.get_context("spawn")  # a forked child of a JVM hangs
            self._executor = futures.ProcessPoolExecutor(slots, spawn, _start_process, (shared,))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if isinstance(self._executor, futures.ProcessPoolExecutor):
            _kill_workers(self._executor)
        if self._executor is not None:
            self._executor.shutdown(cancel_futures=True)

    def completed(
        self, function: Callable[[Shared, Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[int, Result]]:
        """Start the tasks, and yield each one's index and result as it ends."""
        if self._executor is None:
            return ((index, function(self._shared, item)) for index, item in enumerate(items))
        return _as_completed({self._submit(function, item): index for index, item in enumerate(items)})

    def map(
        self,
        function: Callable[[Shared, Item], Result],
        items: Iterable[Item],
        on_result: Callable[[], None] = checkpoint,
    ) -> list[Result]:
        """The results in the order of `items`."""
        results = {}
        for index, result in self.completed(function, items):
            results[index] = result
            on_result()
        return [results[index] for index in range(len(results))]

    def _submit(self, function: Callable[[Shared, Item], Result], item: Item) -> futures.Future[Result]:
        assert self._executor is not None
        if isinstance(self._executor, futures.ProcessPoolExecutor):
            with _spawning():
                if self._stop.is_set():
                    raise Abandoned
                return self._executor.submit(_run_in_process, function, item)
        signals = (*_stop_signals(), self._stop)

        def run() -> Result:
            with stopped_by(*signals):
                return function(self._shared, item)

        return self._executor.submit(run)


def _stop_signals() -> tuple[threading.Event, ...]:
    return getattr(_this_thread, "stop_signals", ())


def _as_completed(indices: dict[futures.Future[Result], int]) -> Iterator[tuple[int, Result]]:
    try:
        for future in futures.as_completed(indices):
            yield indices.pop(future), future.result()
    except BrokenProcessPool:
        raise SetupError("a worker process died, perhaps for lack of memory; try fewer slots") from None


_spawn_lock = threading.Lock()


@contextmanager
def _spawning() -> Iterator[None]:
    """Hide the main script, which spawn would run again in each child, and hold Ctrl-C back from it."""
    with _spawn_lock:
        main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
        mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT]) if os.name == "posix" else None
        try:
            yield
        finally:
            sys.modules["__main__"] = main
            if mask is not None:
                signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _kill_workers(executor: Any) -> None:
    """The executor itself can do this only from Python 3.14 on."""
    with _spawn_lock:
        for process in list(executor._processes.values()):
            process.kill()
            process.join()
        executor._result_queue._writer.close()  # or half a result would be waited for, for ever


def _start_process(shared: object) -> None:
    global _process_shared
    _process_shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_die_with_parent, daemon=True).start()


def _die_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent is not None
    parent.join()
    os._exit(1)


def _run_in_process(function: Callable[[Any, Item], Result], item: Item) -> Result:
    return function(_process_shared, item)
