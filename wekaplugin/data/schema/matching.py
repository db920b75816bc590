"""Names and labels that are the same but for their spelling."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.alignment import recoded
from wekaplugin.data.schema.spellings import as_typed, java_number, read_time

_MIDNIGHT = re.compile(r"(?<=^\d{4}-\d\d-\d\d) 00:00:00(\+00:00)?$")


def matched_names(names: Sequence[str], header: Sequence[Attribute]) -> list[str]:
    """`names`, spelled as in `header` where only case or padding differs and the match is the only one."""
    absent = {attribute.name for attribute in header}.difference(names)
    if not absent:
        return list(names)
    spare = set(names).difference(attribute.name for attribute in header)
    counts = Counter(map(_folded, [*absent, *spare]))
    wanted = {_folded(name): name for name in absent if counts[_folded(name)] == 2}
    return [wanted.get(_folded(name), name) if name in spare else name for name in names]


def respelled(data: Dataset, header: Sequence[Attribute]) -> Dataset:
    """`data` with the names of `matched_names`, and labels such as 1.0 and TRUE as `header` spells them."""
    if data.attributes == header:
        return data
    trained = {attribute.name: attribute.labels for attribute in header if attribute.is_nominal}
    attributes = list(data.attributes)
    translations = {}
    for j, name in enumerate(matched_names(data.names, header)):
        labels = attributes[j].labels
        if name in trained and (renamed := _renamed(labels, trained[name])):
            code_of: dict[str, int] = {}
            translations[j] = [
                code_of.setdefault(renamed.get(label, label), len(code_of)) for label in labels
            ]
            labels = tuple(code_of)
        if j in translations or name != attributes[j].name:
            attributes[j] = replace(attributes[j], name=name, labels=labels)
    return replace(data, attributes=tuple(attributes), values=recoded(data, translations))


def other_spellings(labels: tuple[str, ...]) -> dict[str, str]:
    """How other programs write labels that are numbers, truth values or times, and the label meant."""
    numbers = [meaning for meaning in map(_meaning, labels) if isinstance(meaning, float)]
    times = [seconds for seconds in map(read_time, labels) if seconds is not None]
    numbers = [number for number in numbers if number not in times]
    texts = [text for number in numbers for text in (repr(number), repr(number).removesuffix(".0"))]
    truths = ("true", "false", "TRUE", "FALSE") if len(labels) <= 2 else ()
    for hours, rest in (divmod(int(seconds), 3600) for seconds in times):
        clock = f"{hours:02}:{rest // 60:02}"
        texts += [clock, clock.removeprefix("0"), f"{clock}:{rest % 60:02}"]
    return dict(sorted(_renamed((*texts, *truths), labels).items()))


def lookalikes(labels: Sequence[str]) -> tuple[str, str] | None:
    """Two labels that differ only in case, width, inner spaces or a final full stop."""
    first: dict[str, str] = {}
    for label in labels:
        key = _folded(label).replace("\u2019", "'").removesuffix(".")
        if first.setdefault(key, label) != label:
            return first[key], label
    return None


def _renamed(labels: tuple[str, ...], known: tuple[str, ...]) -> dict[str, str]:
    if labels == known or not (unseen := set(labels).difference(known)):
        return {}
    spelling = {_meaning(label): label for label in reversed(known)}
    return {label: spelling[meaning] for label in unseen if (meaning := _meaning(label)) in spelling}


def _meaning(label: str) -> float | str:
    """Programs differ in how they write one number, truth value (True, TRUE, 1), day, time or accent."""
    if label.lower() in ("true", "false"):
        return float(label.lower() == "true")
    is_decimal = len(label) < 16 and not label.strip("0123456789.-")  # 1e5 and 2d may be codes
    number = java_number(label) if is_decimal else read_time(label)
    return _MIDNIGHT.sub("", as_typed(label).strip()) if number is None else number


def _folded(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
