"""SIGTERM and SIGHUP unwind the program as Ctrl-C does, so that drafts are deleted and workers end."""

import math
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_ENDINGS = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP", "SIGBREAK") if hasattr(signal, name)]
_REPEAT_SECONDS = 1  # a signal often comes twice, to the process and to its group


class Terminated(KeyboardInterrupt):
    def __init__(self, number: int) -> None:
        self.status = 128 + number


@contextmanager
def unwinding_on_termination() -> Iterator[None]:
    """A signal that is ignored, as under nohup, or that a calling program handles, is left alone."""
    received, when = 0, -math.inf

    def unwind(number: int, _: object) -> None:
        nonlocal received, when
        if time.monotonic() > when + _REPEAT_SECONDS:
            received, when = number, time.monotonic()
            raise Terminated(number)

    may_handle = threading.current_thread() is threading.main_thread()
    taken = [number for number in _ENDINGS if may_handle and signal.getsignal(number) == signal.SIG_DFL]
    for number in taken:
        signal.signal(number, unwind)
    try:
        yield
    except OSError:
        if received:  # the terminal has gone, and something wrote to it on the way out
            raise Terminated(received) from None
        raise
    finally:
        for number in taken:
            signal.signal(number, signal.SIG_DFL)
