"""Faults that the user can mend. The command line prints them without a traceback, and exits with 2."""

from os import PathLike


class UserError(Exception):
    """Base of the faults whose message says all that the user needs."""


class DataError(UserError, ValueError):
    """Unusable data or an unusable model file. The message names the file, line and cause."""

    def __init__(self, cause: str, path: str | PathLike[str] | None = None, line: int | None = None) -> None:
        super().__init__(cause, path, line)
        self.cause = cause
        self.path = path
        self.line = line

    def __str__(self) -> str:
        place = [str(self.path)] if self.path else []
        if self.line is not None:
            place.append(f"line {self.line}")
        return f"{', '.join(place)}: {self.cause}" if place else self.cause


class OptionError(UserError, ValueError):
    """An unknown option, or a value that an option cannot take."""


class SetupError(UserError, RuntimeError):
    """Something on this machine is missing or broken, such as Java."""


class DataWarning(UserWarning):
    """The data was usable, but the user should know what was done with it."""


class RowWarning(DataWarning):
    """It names a row of the fit's X. The commands shuffle rows, so they name the file's row themselves."""
