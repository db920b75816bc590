"""ARFF's words, numbers and header, as WEKA's tokenizer and Java read them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

from wekaplugin.data.dataset import Attribute
from wekaplugin.data.io import limits
from wekaplugin.data.io.text import Block, TextFile
from wekaplugin.data.schema.dates import JAVA_ISO, DatePattern
from wekaplugin.data.schema.spellings import java_number
from wekaplugin.data.schema.texts import shown
from wekaplugin.errors import DataError

# Commas and control characters are only white space to WEKA, and a bare word ends at a quote.
# A quote that is not closed takes the rest of the line, and gives an empty token.
_TOKEN = re.compile(r"""(?s)([^\0- ,%'"{}]+|[{}]|'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+"|%.*)|['"].*""")
_ESCAPE = re.compile(r"\\([0-3][0-7]{0,2}|[4-7][0-7]?|.)", re.DOTALL)
_CONTROLS = dict(zip("abfnrtv", "\a\b\f\n\r\t\v", strict=True))


@dataclass(frozen=True)
class Header:
    relation: str
    attributes: tuple[Attribute, ...]


def tokens(line: str) -> list[str]:
    """The line's words, braces and quoted texts, still in their quotes. ValueError says what is wrong."""
    found = _TOKEN.findall(line)
    if found and found[-1].startswith("%"):
        found.pop()
    if found and not found[-1]:
        raise ValueError("a quote is not closed; write an apostrophe as in 'miller\\'s'")
    return found


def unquoted(token: str) -> str:
    if token[0] not in "'\"":
        return token
    return _ESCAPE.sub(_unescaped, token[1:-1]) if "\\" in token else token[1:-1]


def looks_like_arff(file: TextFile) -> bool:
    for block in file.blocks():
        if first := re.search(rb"^[ \t]*+[^%\s].*", block.data, re.MULTILINE):
            return bool(re.match(rb"(?i)\s*@(relation|attribute)(?![^\s'\"])", first[0]))
    return False


def read_header(file: TextFile) -> tuple[Header, Iterator[Block]]:
    """The header, and the lines after ``@data``."""
    relation = None
    attributes: dict[str, Attribute] = {}
    blocks = file.blocks()
    for block in blocks:
        for offset, line in enumerate(block.lines()):
            try:
                if not (words := tokens(line)):
                    continue
                keyword = words[0].lower()
                if relation is None:
                    relation = _relation(words)
                elif keyword == "@attribute":
                    _declare(_attribute(words), attributes)
                elif keyword != "@data":
                    raise ValueError(f"expected @attribute or @data, not {shown(words[0])}")
                elif not attributes:
                    raise ValueError("no attribute is declared before @data")
                else:
                    start = block.data.split(b"\n", offset)[-1]
                    rest = Block(block.line + offset, start[start.lower().index(b"@data") + 5 :])
                    return Header(relation, tuple(attributes.values())), chain([rest], blocks)
            except ValueError as error:
                raise DataError(str(error), file.name, block.line + offset) from None
    raise DataError("the file ends before @data" if relation is not None else "the file is empty", file.name)


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code, 8)) if code[0] in "01234567" else _CONTROLS.get(code, code)


def _relation(words: list[str]) -> str:
    if words[0].lower() != "@relation":
        raise ValueError(f"an ARFF file starts with @relation, not {shown(words[0])}")
    if len(words) == 1:
        raise ValueError("@relation needs a name")
    return " ".join(map(unquoted, words[1:]))


def _declare(attribute: Attribute, attributes: dict[str, Attribute]) -> None:
    if attribute.name in attributes:
        raise ValueError(f"attribute name {shown(attribute.name)} is declared twice")
    if len(attributes) == limits.ATTRIBUTES:
        raise ValueError(f"there are more attributes than the limit of {limits.ATTRIBUTES:,}")
    attributes[attribute.name] = attribute


def _attribute(words: list[str]) -> Attribute:
    if len(words) < 3 or words[1] in "{}":
        raise ValueError("@attribute needs a name and a type")
    name, kind, details = unquoted(words[1]), unquoted(words[2]).lower(), words[3:]
    if words[2] == "{":
        return Attribute(name, "nominal", _labels(name, details))
    if kind in ("numeric", "real", "integer"):  # a range may follow, and means nothing
        return Attribute(name)
    if kind == "string":
        return Attribute(name, "string")
    if kind == "date":
        details = _without_weight(details)
        if len(details) > 1:
            raise ValueError(f"the date format of {shown(name)} must be in quotes")
        pattern = unquoted(details[0]) if details else JAVA_ISO
        DatePattern(pattern)
        return Attribute(name, "date", date_format=pattern)
    if kind == "relational":
        raise ValueError(f"relational attribute {shown(name)} is not supported")
    raise ValueError(f"attribute {shown(name)} has the unknown type {shown(kind)}; quote a name with spaces")


def _labels(name: str, words: list[str]) -> tuple[str, ...]:
    words = _without_weight(words)
    if words[-1:] != ["}"] or "}" in words[:-1] or "{" in words:
        raise ValueError(f"the labels of {shown(name)} must stand between one pair of braces, on one line")
    labels: dict[str, None] = {}
    for label in map(unquoted, words[:-1]):
        if label in labels:
            raise ValueError(f"{shown(name)} has the label {shown(label)} twice; quote labels with spaces")
        labels[label] = None
    return tuple(labels)


def _without_weight(words: list[str]) -> list[str]:
    """WEKA 3.9 may write an attribute's weight last. No scheme here uses it."""
    is_weighted = words[-3::2] == ["{", "}"] and java_number(words[-2]) is not None
    return words[:-3] if is_weighted else words
