"""The words that give and take points: in a model, and in the texts of given rows."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.frames import label_text
from wekaplugin.data.words import texts_in
from wekaplugin.explain.text import difference_format, shortened, signed
from wekaplugin.model.model import Model
from wekaplugin.model.tables import ClassPrior
from wekaplugin.model.totals import OddsPrior
from wekaplugin.model.words import Words
from wekaplugin.text.tables import counted

ANY_TEXT, BLANK = "(any text)", "(blank)"
"""The names of a term's last two lines. No word has brackets."""

_WORDS_DESCRIBED = 15
_WIDTH = 100


@dataclass(frozen=True, eq=False)
class Wording:
    """A model's text terms, as a person reads them."""

    model: Model
    attributes: Sequence[Attribute]

    def learned(self, classes: np.ndarray | None) -> pd.DataFrame:
        """Text by text, the weightiest words come first."""
        tables = []
        for term in self.model.texts:
            points, shares = self._points(term), term.shares
            order = np.argsort(-_weight(np.abs(points).max(axis=1), shares), kind="stable")
            lines = order.repeat(points.shape[1])
            table = {"attribute": self._name(term), "word": _line_names(term)[lines], "share": shares[lines]}
            if classes is not None:
                table["class"] = np.tile(classes[self._favoured()], len(order))
            tables.append(pd.DataFrame(table | {"effect": points[order].ravel()}))
        return pd.concat(tables, ignore_index=True)

    def found_in(self, data: Dataset, classes: np.ndarray | None) -> pd.DataFrame:
        """Row by row, the strongest first. Points are towards each row's class, given by its position."""
        tables = []
        for term in self.model.texts:
            rows, lines = term.vocabulary.lines_of(texts_in(data, term.columns[0])).nonzero()
            points = self._points(term)
            if classes is None or points.shape[1] == 1:
                own = points[lines, 0] * (
                    1 if classes is None else 2 * (classes[rows] == self._favoured()) - 1
                )
            else:
                own = points[lines, classes[rows]]
            words = _line_names(term)[lines]
            tables.append(
                pd.DataFrame({"row": rows, "attribute": self._name(term), "word": words, "points": own})
            )
        table = pd.concat(tables)
        return table.iloc[np.lexsort((-table["points"].abs(), table["row"]))].reset_index(drop=True)

    def _name(self, term: Words) -> str:
        return self.attributes[term.columns[0]].name

    def _points(self, term: Words) -> np.ndarray:
        """Lines by the totals that bear on the prediction."""
        if isinstance(self.model.prior, ClassPrior):
            return ClassPrior.as_points(term.points)
        return term.points if isinstance(self.model.prior, OddsPrior) else term.points[:, :1]

    def _favoured(self) -> np.ndarray:
        """The class that each of those totals speaks for."""
        if isinstance(prior := self.model.prior, OddsPrior):
            return np.asarray(prior.curves.argmax(axis=1))
        return np.arange(len(prior.outcomes))[int(len(prior.outcomes) == 2) :]


def words_behind(found: pd.DataFrame, most: int = 3) -> dict[Any, list[str]]:
    """The strongest words of `Wording.found_in`, by row, attribute, and whether they give points."""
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
