"""``wekaplugin package``: build, install, remove or check the WEKA package."""

from dataclasses import dataclass

from wekaplugin.cli.shared.parser import Arguments, Command
from wekaplugin.errors import OptionError
from wekaplugin.options.option import Option

INSTALL = Option("-install", "install", bool, False, "Put the schemes into WEKA, to run on this Python.")
OUTPUT = Option("-o", "output", str, None, "Write the package's zip, without installing it.", metavar="FILE")
UNINSTALL = Option("-uninstall", "uninstall", bool, False, "Take the schemes out of WEKA.")
CHECK = Option("-check", "check", bool, False, "Try the installed package, and say how to mend any fault.")


def command() -> Command:
    return Command(
        "package",
        "-install | -o FILE | -uninstall | -check",
        "Manage the package that adds our schemes to your own WEKA 3.8 or 3.9. WEKA keeps its packages in "
        "the folder that WEKA_HOME names, or else in wekafiles in your home folder.",
        {"Actions": (INSTALL, OUTPUT, UNINSTALL, CHECK)},
    )


@dataclass(frozen=True)
class PackageRequest:
    zip_file: str | None
    install: bool
    uninstall: bool
    check: bool


def request(arguments: Arguments) -> PackageRequest:
    if arguments.files:
        raise OptionError(f"unexpected {arguments.files[0]!r}; the name of a zip follows -o")
    if not arguments.given:
        raise OptionError("give -install, -o FILE, -uninstall or -check")
    if UNINSTALL in arguments and len(arguments.given) > 1:
        raise OptionError("-uninstall goes with no other action")
    return PackageRequest(arguments[OUTPUT], arguments[INSTALL], arguments[UNINSTALL], arguments[CHECK])
