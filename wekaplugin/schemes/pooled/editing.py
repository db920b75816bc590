"""From an edited table of lines back to a model. What does not fit is refused with its line."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import permutations, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import DAY, Attribute
from wekaplugin.data.schema.frames import as_pandas, label_text
from wekaplugin.errors import DataError
from wekaplugin.explain.lines import BASE, COLUMNS, lines_of
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.words import ANY_TEXT, BLANK
from wekaplugin.gam.problem import Constraints
from wekaplugin.model.axes import Axis, Knots, Labels, Scale, Steps
from wekaplugin.model.links import Link
from wekaplugin.model.model import Model
from wekaplugin.model.parts import are_points
from wekaplugin.model.words import Words
from wekaplugin.schemes.pooled.reshaping import Tabled, broken_step, reshaped, with_link_for

_SIDES = (("line", "value"), ("line_2", "value_2"))
_DIGITS = 1e-13  # a spreadsheet keeps 15


class Revision(NamedTuple):
    action: str
    note: str
    date: str
    parent: str

    def sentence(self) -> str:
        return (
            f"Revised on {self.date} from {self.parent[:12]} ({self.action}){self.note and ': '}{self.note}"
        )


def edited(view: PointsModel, frame: pd.DataFrame, asked: Constraints, *, is_card: bool) -> PointsModel:
    frame = _checked(view, as_pandas(frame), is_card)
    parts = {str(name): own for name, own in frame.groupby("term", sort=False)}
    if BASE not in parts:
        raise DataError(f"the table has no line for {BASE}")
    base = _kept(_filled(view, parts.pop(BASE), [], ()), view.link.base)
    header, found, texts = list(view.attributes), dict[str, Tabled](), []
    for name, own in parts.items():
        at = view.names.index(name) if name in view.names else None
        if at is not None and isinstance(term := view.model.terms[at], Words):
            texts.append(_words(view, term, own))
        else:
            found[name] = _table(view, header, at, own, is_card)
    tables = sorted(found.values(), key=lambda each: len(each[0].columns) > 1)
    link = replace(view.link, base=base)  # type: ignore[call-arg]
    model = Model(link, (*(table for table, _ in tables), *texts, *view.model.offsets))
    if lost := sorted(asked.forced.intersection(view.model.used).difference(model.used)):
        raise DataError(f"the model was told to keep {header[lost[0]].name!r}, so its term cannot go")
    for j, sign in asked.signs.items():
        if step := broken_step([table for table, _ in tables], j, sign * (-1 if link.is_score else 1)):
            own = parts[step[0].name(header)]
            side = step[0].columns.index(j)
            is_after = _places(own, side, step[0].axes[side], header[j]) == step[1]
            way = "rise" if (sign > 0) != link.is_score else "fall"
            raise _fault(
                own, is_after | ~is_after.any(), f"the points may only {way} with {header[j].name!r}"
            )
    model = with_link_for(model, [table for table, _ in tables])
    assert isinstance(model.prior, Link)
    spreads = tuple(each for each in view.profile.attributes if each.columns[0] in model.used)
    profile, supports = replace(view.profile, attributes=spreads), [support for _, support in tables]
    return replace(view, model=model, link=model.prior, attributes=header, supports=supports, profile=profile)


def _fault(rows: pd.DataFrame, is_wrong: Any, cause: str) -> DataError:
    first = rows[np.broadcast_to(is_wrong, len(rows))].iloc[0]
    keys = " ".join(str(first[key]) for side in _SIDES for key in side if not pd.isna(first[key]))
    return DataError(f"line {first.name} ({first['term']}, {keys}): {cause}")


def _checked(view: PointsModel, frame: pd.DataFrame, is_card: bool) -> pd.DataFrame:
    needed = ["term", "line", "value", "points", *["class"] * (view.link.shown > 1)]
    if absent := [name for name in needed if name not in getattr(frame, "columns", ())]:
        raise DataError(f"the table has no column {absent[0]!r}; start from tables()")
    frame = frame.reindex(columns=COLUMNS).astype(object)
    frame = frame[frame[needed].notna().any(axis=1)]
    points = pd.to_numeric(frame["points"], errors="coerce").to_numpy(float)
    faults = {
        "it names no term": frame["term"].isna(),
        "its points are not a number": ~(np.abs(points) < 1e100),
        "a score card's points are whole numbers": is_card & (points % 1 > 0),
        "a score card's points are at most 10,000": is_card & (np.abs(points) > 10_000),
        "it names no class of the model": (view.link.shown > 1)
        & ~frame["class"].map(label_text).isin(view.favoured),
    }
    for cause, is_wrong in faults.items():
        if is_wrong.any():
            raise _fault(frame, is_wrong, cause)
    return frame.assign(points=points)


def _table(
    view: PointsModel, header: list[Attribute], at: int | None, rows: pd.DataFrame, is_card: bool
) -> Tabled:
    """A new label is added to `header`."""
    name = rows["term"].iloc[0]
    old = (view.tables[at], view.supports[at]) if at is not None and at < len(view.tables) else None
    columns = old[0].columns if old else next(_columns_named(name, view), None)
    if columns is None:
        raise _fault(rows, True, "the model has no such term, and no attribute or pair that could be one")
    sides = old[0].sides(header) if old else [header[j] for j in columns]
    if len(sides) == 1 and rows["line_2"].notna().any():
        raise _fault(rows, rows["line_2"].notna(), "only a pair has a second line")
    axes = []
    for side, attribute in enumerate(sides):
        axis, sides[side] = _axis(rows, side, attribute, old and old[0].axes[side])
        if attribute.is_nominal:
            header[columns[side]] = sides[side]
        if is_card and isinstance(axis, Knots):
            raise _fault(rows, True, "a score card has steps ('up to'), not knots ('at')")
        axes.append(axis)
    places = [_places(rows, side, *each) for side, each in enumerate(zip(axes, sides, strict=True))]
    points = _filled(view, rows, places, [lines_of(*each) for each in zip(axes, sides, strict=True)])
    table, support = reshaped(old, columns, tuple(axes), points, len(view.link.base))
    if old and old[0].points.shape == table.points.shape:
        table = replace(table, points=_kept(table.points, old[0].points))
    return table, support


def _columns_named(name: str, view: PointsModel) -> Iterator[tuple[int, ...]]:
    offsets = [each.columns[0] for each in view.model.offsets]
    usable = [
        j for j, a in enumerate(view.attributes) if a.name in name and a.kind != "string" and j not in offsets
    ]
    for columns in (*permutations(usable, 1), *permutations(usable, 2)):
        if " & ".join(view.attributes[j].name for j in columns) == name:
            yield columns


def _axis(rows: pd.DataFrame, side: int, attribute: Attribute, old: Axis | None) -> tuple[Axis, Attribute]:
    kinds, values = (rows[key] for key in _SIDES[side])
    own = (
        ["label", "other"]
        if attribute.is_nominal
        else ["at", "code"]
        if (kinds == "at").any()
        else ["up to", "above", "code"]
    )
    if (is_odd := ~kinds.isin([*own, "blank"])).any():
        raise _fault(rows, is_odd, f"the lines of {attribute.name!r} are {', '.join(own)} and blank")
    if (is_empty := kinds.isin([own[0], "code"]) & values.isna()).any():
        raise _fault(rows, is_empty, "it needs a value")
    if attribute.is_nominal:
        new = (text for text in map(label_text, values[kinds == "label"]) if _label_code(text, attribute) < 0)
        attribute = replace(attribute, labels=(*attribute.labels, *dict.fromkeys(new)))
    cells = _cells(rows, side, attribute)
    marks, special = (np.unique(cells[kinds == kind]) for kind in (own[0], "code"))
    if len(marks) < {"label": 1, "at": 2}.get(own[0], 0):
        raise _fault(
            rows, True, f"it has too few lines of the kind {own[0]!r}; to remove a term, delete them all"
        )
    if attribute.is_nominal:
        return Labels.apart(marks), attribute
    before = old.values if isinstance(old, Knots) else old.cuts if isinstance(old, Steps) else np.zeros(0)
    for at, mark in enumerate(marks if len(before) else ()):
        nearest = before[np.abs(before - mark).argmin()]
        marks[at] = (
            nearest if abs(nearest - mark) <= _DIGITS * abs(mark) + (attribute.kind == "date") else mark
        )
    return (Knots if own[0] == "at" else Steps)(np.unique(marks), special=tuple(special.tolist())), attribute


def _label_code(text: str, attribute: Attribute) -> int:
    labels = attribute.labels if text in attribute.labels else tuple(map(str.strip, attribute.labels))
    return labels.index(text) if text in labels else -1


def _cells(rows: pd.DataFrame, side: int, attribute: Attribute) -> np.ndarray:
    def cell(kind: str, value: Any) -> float:
        if kind in ("above", "other", "blank"):
            return {"above": np.inf, "other": -1, "blank": np.nan}[kind]
        if attribute.is_nominal:
            return _label_code(label_text(value), attribute)
        if attribute.kind != "date":
            return float(value)
        moment = round(pd.Timestamp(value if hasattr(value, "year") else str(value)).timestamp() * 1000)
        return moment + (DAY - 1) * (kind == "up to" and isinstance(value, str) and ":" not in value)

    found = np.empty(len(rows))
    for at, (kind, value) in enumerate(rows[list(_SIDES[side])].to_numpy()):
        try:
            found[at] = cell(kind, value)
            if kind in ("at", "up to", "code") and not are_points(found[at]):
                raise ValueError
        except (TypeError, ValueError, OverflowError):
            raise _fault(
                rows, np.arange(len(rows)) == at, f"its value is not of the {attribute.kind} kind"
            ) from None
    return found


def _places(rows: pd.DataFrame, side: int, axis: Axis, attribute: Attribute) -> np.ndarray:
    """The line that each row stands for."""
    cells = _cells(rows, side, attribute)
    if not isinstance(axis, Scale):
        return axis.locate(cells)[0][0]
    marks = axis.values if isinstance(axis, Knots) else np.r_[axis.cuts, 1e300]  # type: ignore[attr-defined]
    nearest = np.abs(np.minimum(np.nan_to_num(cells), 1e300)[:, None] - marks).argmin(axis=1)
    return np.where(rows[_SIDES[side][0]].isin(["code", "blank"]), axis.apart(cells), nearest)


def _filled(
    view: PointsModel, rows: pd.DataFrame, places: list[np.ndarray], lines: Sequence[Any]
) -> np.ndarray:
    """Lines by totals. Each cell must be given once."""
    classes = view.favoured if view.link.shown > 1 else [""]
    totals = (
        pd.Index(classes).get_indexer(rows["class"].map(label_text)) if len(classes) > 1 else [0] * len(rows)
    )
    if (is_twice := pd.DataFrame(np.column_stack([*places, totals])).duplicated()).any():
        raise _fault(rows, is_twice, "an earlier line says the same")
    found = np.full([*map(len, lines), len(classes)], np.nan)
    found[(*places, totals)] = rows["points"]
    for cell in product(*lines) if np.isnan(found).any() else ():
        for total in np.flatnonzero(np.isnan(found[tuple(line for line, *_ in cell)])):
            keys = [str(key) for _, *own in cell for key in own if key is not None]
            raise _fault(rows, True, f"this term lacks the line: {' '.join([*keys, classes[total]]).strip()}")
    return found


def _kept(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    """The old numbers where only a spreadsheet's rounding has changed them, or where `new` has none."""
    new = np.concatenate([new, old[..., new.shape[-1] :]], axis=-1)
    return np.where(np.abs(new - old) <= _DIGITS * np.abs(old), old, new)


def _words(view: PointsModel, old: Words, rows: pd.DataFrame) -> Words:
    known = pd.Index([*old.words, ANY_TEXT, BLANK])
    if ((given := known.get_indexer(rows["value"].map(label_text))) < 0).any():
        raise _fault(rows, given < 0, "the model knows no such word")
    if len(kept := np.union1d(given, [len(known) - 2, len(known) - 1])) < 3:
        raise _fault(rows, True, "it has no word; to remove a term, delete all its lines")
    points = _filled(view, rows, [kept.searchsorted(given)], [list(enumerate(known[kept]))])
    return replace(
        old, words=tuple(known[kept[:-2]]), points=_kept(points, old.points[kept]), shares=old.shares[kept]
    )
