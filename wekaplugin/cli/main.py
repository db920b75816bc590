"""Picks the command, and turns faults into one message and an exit status.

A command is a folder. Its ``command`` module declares the flags and turns them into a ``Request``, which
its ``job`` module runs. Only the job imports what is heavy, so ``-h`` is instant.
"""

import errno
import io
import os
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from typing import TextIO

from wekaplugin import __version__
from wekaplugin.cli.shared.parser import HELP_FLAGS
from wekaplugin.cli.signals import Terminated, unwinding_on_termination
from wekaplugin.cli.starting import collecting_seldom
from wekaplugin.errors import DataWarning, OptionError, RowWarning, UserError

COMMANDS = {
    "evaluate": "compare our schemes with WEKA's baselines on one data set",
    "select": "rank and select attributes for nominal targets",
    "predict": "apply a saved model to new rows",
    "explain": "show what a model has learned, and why it predicts what it does",
    "export": "write a model as SQL, a workbook, a calculator page or PMML",
    "edit": "change a model's points in a workbook, with a record",
    "monitor": "compare new rows with those that a model learned from",
    "experiment": "run many data sets, schemes and settings; resumable",
    "package": "build, install or check the WEKA package",
    "explorer": "open the WEKA Explorer with our schemes in it",
}


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")  # users' names may not fit the console's encoding
    try:
        with warnings.catch_warnings(), unwinding_on_termination(), collecting_seldom():
            _show_warnings_as_notices()
            status = _dispatch(sys.argv[1:] if argv is None else argv)
        sys.stdout.flush()
    except KeyboardInterrupt as interruption:
        _say("wekaplugin: interrupted")
        return interruption.status if isinstance(interruption, Terminated) else 130
    except BrokenPipeError:
        _abandon(sys.stdout)
        return 141
    except (UserError, OSError, MemoryError) as error:
        _say(f"wekaplugin: error: {_describe(error)}")
        return 2
    return status


def _dispatch(words: Sequence[str]) -> int:
    if not words or words[0] in HELP_FLAGS:
        print("Usage: wekaplugin COMMAND [-h]\n")
        print("\n".join(f"  {name:<12}{job}" for name, job in COMMANDS.items()))
        return 0 if words else 2
    name, *rest = words
    if name in ("-version", "--version"):
        print(f"wekaplugin {__version__}")
        return 0
    if name not in COMMANDS:
        raise OptionError(f"unknown command {name!r}; the commands are {', '.join(COMMANDS)}")
    module = import_module(f"wekaplugin.cli.{name}.command")
    if any(word in HELP_FLAGS for word in rest):
        print(module.command().help())
        return 0
    request = module.request(module.command().parse(rest))
    job = import_module(f"wekaplugin.cli.{name}.job")
    return job.run(request) or 0


def _show_warnings_as_notices() -> None:
    """Print each warning once, as a plain line, however many folds raise it."""
    seen: set[str] = set()

    def show(message: Warning | str, *_: object, **__: object) -> None:
        if str(message) not in seen:
            seen.add(str(message))
            print(f"wekaplugin: notice: {message}", file=sys.stderr)

    warnings.simplefilter("always", DataWarning)
    warnings.simplefilter("ignore", RowWarning)
    warnings.showwarning = show


def _say(last_words: str) -> None:
    """The disk may be full, or the terminal gone."""
    for stream, text in ((sys.stdout, ""), (sys.stderr, f"{last_words}\n")):
        try:
            print(text, end="", file=stream, flush=True)
        except OSError:
            _abandon(stream)


def _abandon(stream: TextIO) -> None:
    """Python would flush it again at exit, and change the status."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _describe(error: Exception) -> str:
    if isinstance(error, MemoryError):
        return "out of memory; try fewer rows, attributes or slots"
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EFBIG):
        return f"standard output or a temporary file: {error.strerror}"
    return str(error)
