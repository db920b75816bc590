"""Labels of new rows that are a trained header's labels in another spelling."""

from collections.abc import Sequence
from dataclasses import replace

from wekaplugin.data.alignment import recoded
from wekaplugin.data.arff_syntax import java_number
from wekaplugin.data.dataset import Attribute, Dataset


def respelled(data: Dataset, header: Sequence[Attribute]) -> Dataset:
    """`data` with labels such as 1.0 and TRUE spelled 1 and True, if that is how `header` has them.

    Programs differ in how they write the same number or truth value.
    """
    trained = {attribute.name: attribute.labels for attribute in header if attribute.is_nominal}
    attributes = list(data.attributes)
    translations = {}
    for j, attribute in enumerate(attributes):
        known = trained.get(attribute.name, attribute.labels)
        if known == attribute.labels or not (unseen := set(attribute.labels).difference(known)):
            continue
        meanings = {label: meaning for label in unseen if (meaning := _meaning(label)) is not None}
        spelling = {_meaning(label): label for label in reversed(known)} if meanings else {}
        if renamed := {
            label: spelling[meaning] for label, meaning in meanings.items() if meaning in spelling
        }:
            code_of: dict[str, int] = {}
            labels = (renamed.get(label, label) for label in attribute.labels)
            translations[j] = [code_of.setdefault(label, len(code_of)) for label in labels]
            attributes[j] = replace(attribute, labels=tuple(code_of))
    return (
        replace(data, attributes=tuple(attributes), values=recoded(data, translations))
        if translations
        else data
    )


def _meaning(label: str) -> float | str | None:
    if label.lower() in ("true", "false"):
        return label.lower()
    is_exact = len(label) < 16 and set(label) <= set("0123456789.-")  # 1e5 and 2d may be codes
    return java_number(label) if is_exact else None
