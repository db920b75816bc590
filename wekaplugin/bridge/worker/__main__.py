"""The Python process behind the WEKA classes. Worker.java starts it, and talks to it over its pipes.

The main thread only reads, and each call runs on a thread of its own. So the worker sees a cancellation,
or the end of the JVM, in the middle of a fit.
"""

import os
import signal
import sys
import threading
import traceback
from concurrent.futures import ThreadPoolExecutor
from queue import SimpleQueue
from typing import IO, Any

from wekaplugin import __version__
from wekaplugin.bridge.worker import wire
from wekaplugin.errors import UserError
from wekaplugin.parallel import Abandoned, checkpoint, stopped_by

_MOST_CALLS = 4096  # calls may wait for one another, so none may be left in a queue


class Call:
    """One request, and the messages that follow it."""

    def __init__(self) -> None:
        self.stop = threading.Event()
        self.inbox: SimpleQueue[list[Any]] = SimpleQueue()

    def cancel(self) -> None:
        self.stop.set()
        self.inbox.put([])


class Worker:
    def __init__(self, replies: IO[bytes]) -> None:
        from wekaplugin.bridge.worker.jobs import Jobs

        self._jobs = Jobs()
        self._replies = replies
        self._reply_lock = threading.Lock()
        self._calls: dict[int, Call] = {}
        self._threads = ThreadPoolExecutor(_MOST_CALLS)

    def receive(self, call_id: int, message: list[Any]) -> None:
        call = self._calls.get(call_id)
        if message[0] not in ("cancel", "fitness"):
            self._calls[call_id] = Call()
            self._threads.submit(self._serve, call_id, message)
        elif call is not None and message[0] == "cancel":
            call.cancel()
        elif call is not None:
            call.inbox.put(message[1:])

    def cancel_all(self) -> None:
        for call in list(self._calls.values()):
            call.cancel()

    def _serve(self, call_id: int, request: list[Any]) -> None:
        call = self._calls[call_id]

        def ask_java(message: list[Any]) -> list[Any]:
            self._send(wire.encode_message(call_id, message))
            answer = call.inbox.get()
            checkpoint()
            return answer

        try:
            with stopped_by(call.stop):
                reply = wire.encode_message(call_id, self._jobs.run(request, ask_java))
        except BaseException as error:
            reply = wire.encode_message(call_id, ["error", _explain(error)])
        del self._calls[call_id]
        self._send(reply)

    def _send(self, message: bytes) -> None:
        with self._reply_lock:
            self._replies.write(message)
            self._replies.flush()


def main() -> None:
    requests, replies = _take_pipes()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    worker = Worker(replies)
    # Ctrl-C reaches us too. A Python program that waits inside Java sees its own only once the call ends.
    signal.signal(signal.SIGINT, lambda *_: worker.cancel_all())
    try:
        replies.write(f"\nwekaplugin worker {__version__}\n".encode())
        replies.flush()
        while True:
            worker.receive(*wire.read_message(requests))
    except (EOFError, BrokenPipeError):
        os._exit(0)  # a plain exit would wait for the fits
    except BaseException:
        traceback.print_exc()
        os._exit(1)


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, where stray prints and child processes would reach them."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout.flush()
    return requests, replies


def _explain(error: BaseException) -> str:
    if isinstance(error, Abandoned):
        return "Stopped before the model was ready."
    if isinstance(error, MemoryError):
        return "Python ran out of memory; try fewer rows, attributes or slots."
    if isinstance(error, UserError):
        return str(error)
    return "wekaplugin failed unexpectedly. Please report this:\n" + "".join(
        traceback.format_exception(error)
    )


if __name__ == "__main__":
    main()
