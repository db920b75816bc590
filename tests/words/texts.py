"""Invented reviews whose targets depend on known words, and models that were fitted to them."""

import re
import unicodedata
from functools import cache
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from wekaplugin import PooledNBClassifier, PooledNBRegressor, SNBClassifier

EFFECTS = {"superb": 3, "größe": 2, "οδοσ": 2, "好": 2, "👍": 1.5, "awful": -3, "плохо": -2, "हिंदी": -2}
_SPELLINGS = {"superb": "SUPERB,", "größe": "Gro\u0308ße", "οδοσ": "ΟΔΟΣ", "плохо": "(Плохо)"}
AWKWARD = [
    None,
    "",
    " ... ",
    "nothing known",
    "SUPERB superb Superb!!",
    "not good",
    "good, not",
    "NOT\n\tgood_",
    "οδος İYİ iyi ǅ ẞ GRÖẞE",
    "很好很好awful👍🏽❤️superb",
    "superb\u0301 awful2 $5 5€ 100%?",
    "</script>'\"\\ =superb; --",
    "constructor __proto__ हिंदी",
]


def reviews(rows=600, seed=0):
    """`good` gives 2 points, but takes 2 after `not`."""
    random, found = np.random.default_rng(seed), []
    effects = EFFECTS | {"good": 2, "not good": -2, "not": 0}
    for _ in range(rows):
        said = [word for word in effects if random.random() < 0.15]
        spelt = [_SPELLINGS.get(word, word) if random.random() < 0.5 else word for word in said]
        words = [
            f"w{random.integers(60)} {word}"
            for word in [*spelt, *map("v{}".format, random.integers(40, size=3))]
        ]
        found.append((" ".join(words), sum(effects[word] for word in said)))
    X = pd.DataFrame(found, columns=["review", "score"])
    X.insert(0, "price", random.normal(size=rows).round(2))
    X.insert(2, "shop", pd.Categorical(random.choice(["north", "south"], rows)))
    X.loc[::25, ["review", "score"]] = None, -1
    return X, X.pop("score") + 2 * X["price"] + random.normal(0, 0.5, rows)


def classes(y, count=2):
    edges, labels = ([0], ["bad", "good"]) if count == 2 else ([-2, 2], ["bad", "fair", "good"])
    return pd.cut(y, [-np.inf, *edges, np.inf], labels=labels).rename("verdict")


def new_rows():
    X = reviews(40, seed=1)[0]
    X.loc[: len(AWKWARD) - 1, "review"] = AWKWARD
    return X


FITS = {
    "PooledNBR": (PooledNBRegressor, {}, 0),
    "PooledNB": (PooledNBClassifier, {}, 2),
    "PooledNB for the first class": (PooledNBClassifier, {"positive": "bad"}, 2),
    "PooledNB of three": (PooledNBClassifier, {}, 3),
    "SNB": (SNBClassifier, {}, 2),
    "SNB of three": (SNBClassifier, {"method": "nb"}, 3),
}


@cache
def model(name):
    (kind, options, count), (X, y) = FITS[name], reviews()
    return kind(text_features=["review"], **options).fit(X, classes(y, count) if count else y)


def plain_words(text):
    """The documented rule, a character at a time."""
    alone = re.compile("[!?%$¢-¥₠-\u20cf☀-➿ぁ-ヿ㐀-鿿🌀-\U0001faff]")
    text = "".join(c.lower()[0] for c in unicodedata.normalize("NFC", text) if c != "\ufe0f")
    words = []
    for is_word, run in groupby(
        text.replace("ς", "σ"),  # noqa: RUF001
        lambda c: None if alone.match(c) else unicodedata.category(c)[0] in "LMN",
    ):
        letters = "".join(run)
        words += [*letters] if is_word is None else [letters] * is_word
    return {*words, *map(" ".join, pairwise(words))}
