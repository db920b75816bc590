"""Progress of long work. Any code may report it; it is drawn only inside `shown`, and on a terminal."""

import math
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from wekaplugin.parallel import checkpoint

if TYPE_CHECKING:
    from rich.progress import Progress

# New threads start without it, so the fits inside a pool draw no bars of their own.
_display: ContextVar["Progress | None"] = ContextVar("display", default=None)
_follower: ContextVar[Callable[[float], None] | None] = ContextVar("follower", default=None)


class _StartingUp:
    """A block, on any thread, of work that is done only once, such as compiling. It foretells nothing."""

    def __init__(self) -> None:
        self._depth, self._since, self._seconds = 0, 0.0, 0.0
        self._lock = threading.Lock()

    def __enter__(self) -> None:
        with self._lock:
            self._since = self._since if self._depth else time.perf_counter()
            self._depth += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._depth -= 1
            self._seconds += 0 if self._depth else time.perf_counter() - self._since

    @property
    def is_under_way(self) -> bool:
        return self._depth > 0

    def clock(self) -> float:
        """It stands still during such blocks."""
        with self._lock:
            return (self._since if self._depth else time.perf_counter()) - self._seconds


starting_up = _StartingUp()


@contextmanager
def task(
    label: str, total: float, status: Callable[[], tuple[str, float]] | None = None
) -> Iterator[Callable[..., None]]:
    """Yield ``advance(steps=1)``. Calling it also ends work whose pool has been abandoned.

    Where steps are unequal, `status` gives the label of the moment and the seconds left (0 if unknown).
    """
    display, follower = _display.get(), _follower.get()
    bar = None if display is None else display.add_task(label, total=total, status=status)

    def advance(steps: float = 1) -> None:
        checkpoint()
        if display is not None and bar is not None:
            display.advance(bar, steps)
        if follower is not None and total:
            follower(steps / total)

    token = _follower.set(None)
    try:
        yield advance
    finally:
        _follower.reset(token)
        if display is not None and bar is not None:
            display.remove_task(bar)


@contextmanager
def followed(follower: Callable[[float], None]) -> Iterator[None]:
    """The block's outermost tasks draw nothing, and tell `follower` what share of them each step is."""
    tokens = _follower.set(follower), _display.set(None)
    try:
        yield
    finally:
        _follower.reset(tokens[0])
        _display.reset(tokens[1])


@contextmanager
def step(advance: Callable[[float], None]) -> Iterator[None]:
    """The block is one step of a task, and its own tasks fill that step as they go."""
    left = 1.0

    def follower(share: float) -> None:
        nonlocal left
        share = min(share, left)
        left -= share
        advance(share)

    with followed(follower):
        yield
    advance(left)


def duration(seconds: float) -> str:
    """In the largest unit of which there are two."""
    for unit, size in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{math.ceil(seconds)} s"


@contextmanager
def shown() -> Iterator[None]:
    """Draw the tasks of the block on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress
    from rich.console import Console
    from rich.text import Text

    class Label(progress.ProgressColumn):
        def render(self, task: Any) -> Text:
            return Text(task.fields["status"]()[0] if task.fields["status"] else task.description)

    class TimeLeft(progress.ProgressColumn):
        max_refresh = 1.0

        def render(self, task: Any) -> Text:
            seconds = task.fields["status"]()[1] if task.fields["status"] else task.time_remaining
            return Text(f"{duration(seconds)} left" if seconds else "", "progress.remaining")

    display = progress.Progress(
        Label(),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        TimeLeft(),
        console=Console(stderr=True),
        transient=True,
        speed_estimate_period=math.inf,  # or steps over 30 s apart would give no time left
        redirect_stdout=False,
    )
    token = _display.set(display)
    try:
        with display:
            yield
    finally:
        _display.reset(token)
