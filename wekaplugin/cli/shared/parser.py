"""WEKA-style command lines. Flags match whole and by case, which argparse cannot promise."""

import difflib
import textwrap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from wekaplugin.errors import OptionError
from wekaplugin.options.option import Option

HELP_FLAGS = ("-h", "-help", "--help")


@dataclass(frozen=True)
class Arguments:
    """A parsed command line. ``arguments[OPTION]`` is the option's value, or else its default."""

    command: str
    words: tuple[str, ...]
    files: tuple[str, ...]
    given: Mapping[str, Any]

    def __getitem__(self, option: Option) -> Any:
        return self.given.get(option.flag, option.default)

    def __contains__(self, option: Option) -> bool:
        return option.flag in self.given

    def refuse(self, options: Iterable[Option], reason: str) -> None:
        for option in options:
            if option in self:
                raise OptionError(f"{option.flag} does not apply: {reason}")

    def keywords(self, options: Iterable[Option]) -> dict[str, Any]:
        """Those of `options` that were given, as Python arguments."""
        return {option.name: self[option] for option in options if option in self}


@dataclass(frozen=True)
class Command:
    """A command's options, in the sections of its help. Those in `lists` take values such as ``3,10,20``."""

    name: str
    usage: str
    description: str
    sections: Mapping[str, Sequence[Option]]
    lists: Sequence[Option] = ()

    def parse(self, words: Sequence[str]) -> Arguments:
        options = {option.flag: option for section in self.sections.values() for option in section}
        options |= {option.negation: option for option in options.values() if option.negation}
        files: list[str] = []
        given: dict[str, Any] = {}
        remaining = iter(words)
        for word in remaining:
            if not word.startswith("-"):
                files.append(word)
            elif word not in options:
                raise OptionError(self._unknown(word, options))
            elif options[word].flag in given:
                raise OptionError(f"{word} is given twice")
            elif options[word].kind is bool:
                given[options[word].flag] = word != options[word].negation
            else:
                text = next(remaining, None)
                if text is None or text in options:
                    raise OptionError(f"{word} needs a value")
                given[word] = self._value(options[word], text)
        return Arguments(self.name, tuple(words), tuple(files), given)

    def help(self) -> str:
        lines = [f"Usage: wekaplugin {self.name} {self.usage}", "", textwrap.fill(self.description, 100)]
        for title, options in self.sections.items():
            lines += ["", f"{title}:", *map(_help_entry, options)]
        return "\n".join(lines)

    def _value(self, option: Option, text: str) -> Any:
        if option in self.lists:
            return [option.parse(part.strip()) for part in text.split(",")]
        return option.parse(text)

    def _unknown(self, word: str, flags: Iterable[str]) -> str:
        close = difflib.get_close_matches(word, flags, n=1, cutoff=0.7)
        hint = f"did you mean {close[0]}?" if close else f"see wekaplugin {self.name} -h"
        return f"unknown option {word}; {hint}"


def _help_entry(option: Option) -> str:
    value = {bool: [], int: ["N"], float: ["X"]}.get(option.kind, [])
    usage = f"  {option.flag} {option.metavar or '|'.join([*value, *option.choices])}"
    has_default = option.kind is not bool and option.default is not None
    text = f"{option.help} Default: {option.default}." if has_default else option.help
    text += f" On, unless {option.negation}." * bool(option.negation)
    lines = textwrap.indent(textwrap.fill(text, 70), " " * 30)
    return usage + (lines[len(usage) :] if len(usage) < 29 else f"\n{lines}")
