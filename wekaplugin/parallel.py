"""One pool for independent tasks, on threads or on spawned processes."""

import multiprocessing
import os
import signal
import sys
import threading
import time
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent import futures
from concurrent.futures.process import BrokenProcessPool
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing import resource_tracker
from queue import Empty, SimpleQueue
from typing import Any, Generic, Self, TypeVar
from weakref import WeakSet

from wekaplugin.errors import SetupError

Shared = TypeVar("Shared")
Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WINDOWS_PROCESSES = 60  # one wait there can watch only so many

_this_thread = threading.local()
_process_shared: Any = None
_blas_lock, _blas_limit, _blas_users = threading.Lock(), ExitStack(), 0


class Abandoned(BaseException):
    """Ends a task whose result nobody waits for any more."""


def count_slots(n_jobs: int | None) -> int:
    """The slots that `n_jobs` stands for. 0 and -1 are all cores, -2 all but one.

    None is one, unless ``joblib.parallel_config`` says otherwise.
    """
    if n_jobs is not None and n_jobs > 0:
        return n_jobs
    from joblib import cpu_count, effective_n_jobs  # it knows of container limits

    return effective_n_jobs(None) if n_jobs is None else max(1, cpu_count() + min(0, n_jobs + 1))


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


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """BLAS rounds differently on more threads. Its limit is process-wide, so the last user lifts it."""
    from threadpoolctl import threadpool_limits

    global _blas_users
    with _blas_lock:
        if not _blas_users:
            _blas_limit.enter_context(threadpool_limits(1, "blas"))
        _blas_users += 1
    try:
        yield
    finally:
        with _blas_lock:
            _blas_users -= 1
            if not _blas_users:
                _blas_limit.close()


class Pool(Generic[Shared]):
    """Runs ``function(shared, item)`` for many items. Leaving its block ends whatever still runs.

    One slot means the calling thread. Processes receive `shared` once.
    """

    def __init__(self, shared: Shared, slots: int, backend: str = "threads") -> None:
        if backend == "processes" and sys.platform == "win32":
            slots = min(slots, _MOST_WINDOWS_PROCESSES)
        self._shared = shared
        self._stop = threading.Event()
        self._processes = _Processes(shared, slots) if slots > 1 and backend == "processes" else None
        self._executor = futures.ThreadPoolExecutor(slots, "wekaplugin") if slots > 1 else None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop.set()
        if self._processes is not None:
            self._processes.kill()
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
        if self._processes is not None:
            return self._executor.submit(self._processes.run, function, item)
        signals = (*_stop_signals(), self._stop)

        def run() -> Result:
            with stopped_by(*signals):
                return function(self._shared, item)

        return self._executor.submit(run)


def _stop_signals() -> tuple[threading.Event, ...]:
    return getattr(_this_thread, "stop_signals", ())


def _as_completed(indices: dict[futures.Future[Result], int]) -> Iterator[tuple[int, Result]]:
    ended = SimpleQueue[futures.Future[Result]]()
    for future in indices:
        future.add_done_callback(ended.put)
    try:
        while indices:
            try:
                future = ended.get(timeout=0.1)  # on Windows, Ctrl-C does not end a wait
            except Empty:
                continue
            yield indices.pop(future), future.result()
    except BrokenProcessPool:
        raise SetupError("a worker process died, perhaps for lack of memory; try fewer slots") from None


class _Processes:
    """Loky's processes start afresh, since a forked child of a JVM hangs, and never run the main script."""

    def __init__(self, shared: object, slots: int) -> None:
        from joblib.externals.loky import ProcessPoolExecutor

        warnings.filterwarnings("ignore", "A worker stopped while")  # loky renews a worker that has grown
        if os.name == "posix":
            resource_tracker.ensure_running()  # its start would undo the mask that `run` sets
        self._lifeline = multiprocessing.Pipe(duplex=False)
        self._executor = ProcessPoolExecutor(
            slots, initializer=_start_process, initargs=(shared, self._lifeline[0])
        )
        self._submitted = WeakSet[futures.Future]()
        self._lock = threading.Lock()

    def run(self, function: Callable[[Any, Item], Result], item: Item) -> Result:
        """For a thread of the pool. The processes inherit its mask, so Ctrl-C spares them as they start."""
        if os.name == "posix":
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        with self._lock:
            future = self._executor.submit(_run_in_process, function, item)
            self._submitted.add(future)
        return future.result()

    def kill(self) -> None:
        """Loky 3.6 crashes if it has yet to take up a task, so the backlog waits with the pool's threads."""
        with self._lock:
            while not all(future.running() or future.done() for future in self._submitted):
                time.sleep(0.001)
            self._executor.shutdown(kill_workers=True)
        for end in self._lifeline:
            end.close()


def _start_process(shared: object, lifeline: Any) -> None:
    global _process_shared
    _process_shared = shared
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent decides what Ctrl-C means
    threading.Thread(target=_die_with_parent, args=(lifeline,), daemon=True).start()


def _die_with_parent(lifeline: Any) -> None:
    """Nothing is ever sent, so the wait ends when the parent does, however it ends."""
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)


def _run_in_process(function: Callable[[Any, Item], Result], item: Item) -> Result:
    return function(_process_shared, item)
