"""What an expert has told a model, checked against the header, and as it is saved and shown."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import DAY, Attribute
from wekaplugin.data.schema.columns import find_columns
from wekaplugin.errors import DataError, OptionError
from wekaplugin.gam.problem import Constraints
from wekaplugin.schemes.pooled.options import MAX_PAIRS
from wekaplugin.text.cells import cut_texts


class Knowledge(Constraints):
    @classmethod
    def of(cls, given: Mapping[str, Any], attributes: Sequence[Attribute]) -> Self:
        """`given` has an estimator's arguments."""
        names = [attribute.name for attribute in attributes]

        def find(argument: str, columns: Any) -> list[int]:
            try:
                return find_columns([] if columns is None else columns, names, None)
            except (DataError, TypeError) as error:
                raise OptionError(f"{argument}: {error}") from None

        signs: dict[int, int] = {}
        for argument, columns, sign in _directions(given, len(names)):
            for j in find(argument, columns):
                if signs.setdefault(j, sign) != sign:
                    raise OptionError(f"the prediction cannot both rise and fall with {names[j]!r}")
        if any(isinstance(given.get(name), str) for name in ("cuts", "pairs", "special_values")):
            raise OptionError(
                "in Python, cuts and special_values are dictionaries and pairs is a list, not text"
            )
        cuts = {find("cuts", [key])[0]: own for key, own in (given.get("cuts") or {}).items()}
        unordered = (j for j in signs if not attributes[j].habits.is_ordered)
        if label := next((names[j] for j in (*unordered, *cuts) if attributes[j].is_nominal), None):
            raise OptionError(
                f"{label!r} is nominal: its labels have no order, so it cannot rise, fall or be cut"
            )
        pairs = [sorted(find("pairs", pair)) for pair in given.get("pairs") or ()]
        if text := next(
            (names[j] for j in set(signs).union(cuts, *pairs) if attributes[j].kind == "string"), None
        ):
            raise OptionError(f"{text!r} is text, so it cannot rise, fall, be cut or be in a pair")
        if twice := next((names[first] for first, second in pairs if first == second), None):
            raise OptionError(f"a pair needs two attributes, not {twice!r} twice")
        special = {
            find("special_values", [k])[0]: own for k, own in (given.get("special_values") or {}).items()
        }
        roles = [name for name in ("offset", "exposure") if given.get(name) is not None]
        offsets = {j: name == "exposure" for name in roles for j in find(name, [given[name]])}
        if len(offsets) < len(roles):
            raise OptionError("one column cannot be both the exposure and the offset")
        if other := next(
            (attributes[j] for j in (*special, *offsets) if attributes[j].kind != "numeric"), None
        ):
            raise OptionError(
                f"{other.name!r} is {other.kind}; an offset, exposure or special code is a number"
            )
        found = cls(
            signs,
            {j: _cut_points(own, attributes[j]) for j, own in cuts.items()},
            tuple(dict.fromkeys((first, second) for first, second in pairs)),
            tuple(dict.fromkeys(find("keep", given.get("keep")))),
            special={j: _cut_points(own, attributes[j], "special values") for j, own in special.items()},
            offsets=offsets,
        )
        if twice := next((names[j] for j in found.forced.union(signs, cuts, special) if j in offsets), None):
            raise OptionError(f"{twice!r} is added to the total as it is, so it cannot have a term too")
        if len(found.forced) > (most := given.get("max_features") or len(names)):
            raise OptionError(f"{len(found.forced)} attributes are forced in, but at most {most} may be used")
        return found

    def check_card(self, steps: int, max_pairs: int, attributes: Sequence[Attribute]) -> None:
        if texts := [attribute.name for attribute in attributes if attribute.kind == "string"]:
            raise OptionError(f"a score card has no room for the words of {texts[0]!r}; leave that text out")
        if self.offsets:
            raise OptionError(
                "a score card has only whole points, so no offset or exposure; -cuts makes steps"
            )
        if max_pairs not in (0, MAX_PAIRS.default):
            raise OptionError(
                "a score card has only the pairs that you name: use -force-pairs (pairs), not -pairs"
            )
        for j, cuts in self.cuts.items():
            if len(cuts) >= steps:
                name = attributes[j].name
                raise OptionError(
                    f"the cuts of {name!r} make {len(cuts) + 1} steps, but at most {steps} may be used"
                )

    def arguments(self, attributes: Sequence[Attribute]) -> dict[str, Any]:
        """The same by name, as JSON values."""
        names = [attribute.name for attribute in attributes]
        found = {
            "monotonic_cst": {names[j]: sign for j, sign in self.signs.items()},
            "cuts": {names[j]: list(cuts) for j, cuts in self.cuts.items()},
            "pairs": [[names[first], names[second]] for first, second in self.interactions],
            "keep": [names[j] for j in self.keep],
            "special_values": {names[j]: list(codes) for j, codes in self.special.items()},
        }
        return {name: value or None for name, value in found.items()} | {
            "increasing": None,
            "decreasing": None,
        }

    def sentences(self, attributes: Sequence[Attribute], subject: str) -> list[str]:
        """`subject` is what rises or falls."""
        names = [attribute.name for attribute in attributes]
        lists = {
            f"{subject} never falls with": [names[j] for j, sign in self.signs.items() if sign > 0],
            f"{subject} never rises with": [names[j] for j, sign in self.signs.items() if sign < 0],
            **{
                f"{names[j]} is cut at": cut_texts(np.array(own), attributes[j])
                for j, own in self.cuts.items()
            },
            "Kept in any case:": [
                *(names[j] for j in self.keep),
                *(f"{names[a]} & {names[b]}" for a, b in self.interactions),
            ],
        }
        return [f"{start} {', '.join(items)}." for start, items in lists.items() if items]


def _directions(given: Mapping[str, Any], count: int) -> Iterable[tuple[str, Any, int]]:
    """As in scikit-learn, `monotonic_cst` may also be a list with a sign for every attribute."""
    yield "increasing", given.get("increasing"), 1
    yield "decreasing", given.get("decreasing"), -1
    signs = given.get("monotonic_cst")
    if isinstance(signs, pd.Series):
        signs = signs.to_dict()
    if signs is not None and not isinstance(signs, Mapping):
        if np.shape(signs) != (count,):
            raise OptionError(
                f"monotonic_cst must be a dictionary, or have a sign for each of the {count} attributes"
            )
        signs = dict(enumerate(signs))
    for column, sign in (signs or {}).items():
        if sign not in (-1, 0, 1):
            raise OptionError(f"monotonic_cst takes 1, -1 or 0, not {sign!r}")
        if sign:
            yield "monotonic_cst", [column], int(sign)


def _cut_points(given: Any, attribute: Attribute, noun: str = "cuts") -> tuple[float, ...]:
    def cell(value: Any) -> float:
        if attribute.kind != "date" or isinstance(value, int | float):
            return float(value)
        moment = pd.Timestamp(value).timestamp() * 1000
        return moment + (DAY - 1) * (moment % DAY == 0)  # a day by itself stands for all of that day

    try:
        cuts = np.unique([cell(value) for value in ([given] if np.ndim(given) == 0 else given)])
    except (TypeError, ValueError):
        cuts = np.zeros(0)
    if not (len(cuts) and np.isfinite(cuts).all()):
        kind = "dates" if attribute.kind == "date" else "numbers"
        raise OptionError(f"the {noun} of {attribute.name!r} must be {kind}, not {given!r}")
    return tuple(cuts.tolist())
