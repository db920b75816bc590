"""Progress of long work. Any code may report it; it is drawn only inside `shown`, and on a terminal."""

import math
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING

from wekaplugin.parallel import checkpoint

if TYPE_CHECKING:
    from rich.progress import Progress

# New threads start without it, so the fits inside a pool draw no bars of their own.
_display: ContextVar["Progress | None"] = ContextVar("display", default=None)
_follower: ContextVar[Callable[[float], None] | None] = ContextVar("follower", default=None)


@contextmanager
def task(label: str, total: float) -> Iterator[Callable[..., None]]:
    """Yield ``advance(steps=1, label=None)``. Calling it also ends work whose pool has been abandoned."""
    display, follower = _display.get(), _follower.get()
    bar = None if display is None else display.add_task(label, total=total)

    def advance(steps: float = 1, label: str | None = None) -> None:
        checkpoint()
        if display is not None and bar is not None:
            display.update(bar, advance=steps, description=label)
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


@contextmanager
def shown() -> Iterator[None]:
    """Draw the tasks of the block on standard error, if that is a terminal."""
    if not sys.stderr.isatty():
        yield
        return
    from rich import progress
    from rich.console import Console

    display = progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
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
