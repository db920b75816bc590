"""The words that give and take points: in a model, and in the texts of given rows."""

import textwrap
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.frames import label_text
from wekaplugin.data.schema.words import texts_in
from wekaplugin.explain.points import PointsModel
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.model.words import Words
from wekaplugin.text.tables import counted

ANY_TEXT, BLANK = "(any text)", "(blank)"
"""The names of a term's last two lines. No word has brackets."""

_WORDS_DESCRIBED = 15
_WIDTH = 100


def learned_words(view: PointsModel) -> pd.DataFrame:
    """Text by text, the weightiest words come first."""
    tables, link = [], view.link
    for term in view.model.texts:
        points, shares = link.points(term.points)[:, : link.shown], term.shares
        order = np.argsort(-_weight(np.abs(points).max(axis=1), shares), kind="stable")
        lines, name = order.repeat(link.shown), view.attributes[term.columns[0]].name
        table = {"attribute": name, "word": _line_names(term)[lines], "share": shares[lines]}
        if view.classes is not None:
            table["class"] = np.tile(view.classes[link.favoured], len(order))
        tables.append(pd.DataFrame(table | {"effect": points[order].ravel()}))
    return pd.concat(tables, ignore_index=True)


def words_in(view: PointsModel, data: Dataset, classes: np.ndarray | None) -> pd.DataFrame:
    """Row by row, the strongest first. Points are towards each row's class, given by its position."""
    tables, link = [], view.link
    for term in view.model.texts:
        rows, lines = term.vocabulary.lines_of(texts_in(data, term.columns[0])).nonzero()
        own = link.towards(link.points(term.points)[lines], None if classes is None else classes[rows])
        name, words = view.attributes[term.columns[0]].name, _line_names(term)[lines]
        tables.append(pd.DataFrame({"row": rows, "attribute": name, "word": words, "points": own}))
    table = pd.concat(tables)
    return table.iloc[np.lexsort((-table["points"].abs(), table["row"]))].reset_index(drop=True)


def words_behind(found: pd.DataFrame, most: int = 3) -> dict[Any, list[str]]:
    """The strongest words of `words_in`, by row, attribute, and whether they give points."""
    found = found[(found["word"] != ANY_TEXT) & (found["points"] != 0)].assign(gives=found["points"] > 0)
    keys, behind = ["row", "attribute", "gives"], dict[Any, list[str]]()
    for *key, word in found.groupby(keys).head(most)[[*keys, "word"]].itertuples(index=False):
        behind.setdefault(tuple(key), []).append(word)
    return behind


def strongest_words(lines: pd.DataFrame, most: int) -> tuple[pd.Series, pd.Series]:
    """Of those that give, and of those that take. `lines` are those of `by_class` for one total."""
    points = lines.set_index("word")["effect"].drop([ANY_TEXT, BLANK])
    return points[points > 0].head(most).sort_values(ascending=False), points[points < 0].head(
        most
    ).sort_values()


def by_class(lines: pd.DataFrame) -> dict[str | None, pd.DataFrame]:
    """One text's lines for each total, with the words that weigh most in that total first."""
    lines = lines.iloc[np.argsort(-_weight(*lines[["effect", "share"]].to_numpy().T), kind="stable")]
    if "class" not in lines:
        return {None: lines}
    return {str(name): own for name, own in lines.groupby(lines["class"].map(label_text))}


def words_text(words: pd.DataFrame) -> str:
    """`words` is the table of a global explanation."""
    blocks = []
    for name, lines in words.groupby("attribute", sort=False):
        totals, show = by_class(lines), difference_format(Attribute(""), lines["effect"].abs().max())
        count = counted(len(lines) // len(totals) - 2, "word")
        rows = [f"{shortened(str(name), 80)}: {count} with points, each counted once. The weightiest:"]
        for label, own in totals.items():
            givers, takers = strongest_words(own, _WORDS_DESCRIBED if len(totals) == 1 else 8)
            up, down = (
                ("Up", "Down") if label is None else (f"{s} {shortened(label)}" for s in ("For", "Against"))
            )
            starts = own.set_index("word")["effect"][[ANY_TEXT, BLANK]]
            for heading, points in ((up, givers), (down, takers), ("Besides", starts)):
                # A no-break space keeps each word on the line of its points.
                items = (f"{word} {signed(show(each))}".replace(" ", "\xa0") for word, each in points.items())
                line = textwrap.fill(f"  {heading}: {', '.join(items)}", _WIDTH, subsequent_indent="    ")
                rows += [line.replace("\xa0", " ")] * bool(len(points))
        blocks.append("\n".join(rows))
    return "\n\n".join(blocks)


def _weight(points: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """By points alone, rare words would come first; by how far they move the rows, "and" and "the"."""
    return np.asarray(np.abs(points) * np.abs(shares * (1 - shares)) ** 0.25)


def _line_names(term: Words) -> np.ndarray:
    return np.array([*term.words, ANY_TEXT, BLANK], object)
