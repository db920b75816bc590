"""What goes into the jar besides the classes."""

import hashlib
from pathlib import Path

from wekaplugin import __version__
from wekaplugin.bridge.schemes import OPTIONS
from wekaplugin.options.option import Option

_LARGEST = {int: 2**31 - 1, float: 1e308}


def source_hash(folder: Path) -> str:
    """Of the Java sources and their build scripts, whatever line ends git gave them."""
    paths = {
        path.relative_to(folder).as_posix(): path for path in [*folder.rglob("*.java"), *folder.glob("*.py")]
    }
    digest = hashlib.sha256()
    for name in sorted(paths):
        digest.update(name.encode() + b"\0" + paths[name].read_bytes().replace(b"\r\n", b"\n") + b"\0")
    return digest.hexdigest()


def declared_properties() -> str:
    """The version and each scheme's options, as Settings.java reads them."""
    properties = {"version": __version__}
    for scheme, options in OPTIONS.items():
        properties[scheme] = " ".join(option.flag[1:] for option in options)
        for option in options:
            properties |= {f"{scheme}.{option.flag[1:]}.{key}": text for key, text in _fields(option).items()}
    return "".join(f"{key}={_escaped(text)}\n" for key, text in properties.items())


def _fields(option: Option) -> dict[str, str]:
    largest = _LARGEST.get(option.kind, 0)
    return {
        "kind": option.kind.__name__,
        "default": "" if option.default is None else str(option.default),
        "low": str(max(option.low, -largest - 1)),
        "high": str(min(option.high, largest)),
        "choices": " ".join(option.choices),
        "expected": option.expected,
        "help": option.help,
    }


def _escaped(text: str) -> str:
    return "".join(c if " " <= c <= "~" and c != "\\" else f"\\u{ord(c):04x}" for c in text)
