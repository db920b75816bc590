"""What a word is, and which words a text has. Words.java and calculator.js repeat the rule.

A word is a run of letters, marks and digits, in lower case. A phrase is two words that follow each other.
"""

import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy import sparse

from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.schema.texts import cell_texts

ALONE = "!?%$\xa2-\xa5\u20a0-\u20cf\u2600-\u27bf\u3041-\u30ff\u3400-\u9fff\U0001f300-\U0001faff"
"""Each is a word by itself: a few signs, currencies, emoji, and Chinese and Japanese, which have no spaces.

They are ranges, since programs differ in the version of Unicode that they know.
"""
MOST_WORDS = 50_000

_FEWEST_ROWS = 2
_FEWEST_ROWS_OF_A_PHRASE = 4
_TEXTS_AT_ONCE = 20_000
_WORDS_OF_A_SENTENCE = 5
# The last sigma, the mark that only colours an emoji, and halves of characters.
_RESPELT = {0x3C2: "\u03c3", 0xFE0F: ""} | dict.fromkeys(range(0xD800, 0xE000), " ")


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Its lines are `words`, then one for every text that has any word at all, and last one for a blank."""

    words: tuple[str, ...]

    @classmethod
    def of(cls, texts: Sequence[str], *, with_phrases: bool) -> Self:
        """In alphabetical order. What is in one row only can teach nothing, and may be private."""
        found = (_words_by_text(some, with_phrases) for some in _batches(texts))
        once_a_row = pa.concat_tables(each.group_by(["text", "word"]).aggregate([]) for each in found)
        counts = once_a_row.group_by("word").aggregate([([], "count_all")])
        least = pc.if_else(pc.match_substring(counts["word"], " "), _FEWEST_ROWS_OF_A_PHRASE, _FEWEST_ROWS)
        counts = counts.filter(pc.greater_equal(counts["count_all"], least))
        commonest = counts.sort_by([("count_all", "descending"), ("word", "ascending")])[:MOST_WORDS]
        return cls(tuple(sorted(commonest["word"].to_pylist())))

    def lines_of(self, texts: Sequence[str]) -> sparse.csr_array:
        """Texts by lines, with a 1 where the text has the line. A word that comes again counts once."""
        return sparse.vstack([self._lines_of(some) for some in _batches(texts)], format="csr")

    def _lines_of(self, texts: Sequence[str]) -> sparse.csr_array:
        found, any_text = _words_by_text(texts, self._has_phrases), len(self.words)
        rows, lines = found["text"].to_numpy(), pc.index_in(found["word"], self._known).fill_null(any_text)
        last_lines = any_text + (np.bincount(rows, minlength=len(texts)) == 0)
        places = np.r_[rows, np.arange(len(texts))], np.r_[lines.to_numpy(), last_lines]
        marks = sparse.coo_array((np.ones(len(places[0]), bool), places), (len(texts), any_text + 2))
        return marks.tocsr() * 1.0  # only this way does every SciPy merge repeats

    @cached_property
    def _known(self) -> pa.Array:
        return pa.array(self.words, pa.string())

    @cached_property
    def _has_phrases(self) -> bool:
        return any(" " in word for word in self.words)


def texts_in(data: Dataset, column: int) -> list[str]:
    """Each row's. A missing one is empty."""
    return cell_texts(data.attributes[column], data.column(column))


def holds_sentences(attribute: Attribute, cells: np.ndarray) -> bool:
    """Whether most rows have a label of their own, and those are too long for names."""
    labels = attribute.labels
    if len(labels) < max(10, np.count_nonzero(~np.isnan(cells)) / 2):
        return False
    some = labels[:: len(labels) // 200 + 1]
    return bool(np.median([len(label.split()) for label in some]) >= _WORDS_OF_A_SENTENCE)


def _words_by_text(texts: Sequence[str], with_phrases: bool) -> pa.Table:
    spaced = pc.replace_substring_regex(pa.array(map(_folded, texts), pa.string()), f"[{ALONE}]", r" \0 ")
    split = pc.split_pattern(pc.replace_substring_regex(spaced, rf"[^\pL\pM\pN{ALONE} ]+", " "), " ")
    found = pa.table({"text": pc.list_parent_indices(split), "word": pc.list_flatten(split)})
    found = found.filter(pc.not_equal(found["word"], ""))
    if not with_phrases or len(found) < 2:
        return found
    first, second = found[:-1], found[1:]
    phrases = first.set_column(1, "word", pc.binary_join_element_wise(first["word"], second["word"], " "))
    return pa.concat_tables([found, phrases.filter(pc.equal(first["text"], second["text"]))])


def _folded(text: str) -> bytes:
    """The dotted I and the last sigma are where programs differ on lower case."""
    if text.isascii():
        return text.lower().encode()
    return unicodedata.normalize("NFC", text).replace("\u0130", "i").lower().translate(_RESPELT).encode()


def _batches(texts: Sequence[str]) -> Iterable[Sequence[str]]:
    return (texts[start : start + _TEXTS_AT_ONCE] for start in range(0, len(texts) or 1, _TEXTS_AT_ONCE))
