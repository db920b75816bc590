"""Models that the schemes have really fitted, with each kind of table that they make."""

from functools import cache

import numpy as np
import pandas as pd

from tests.export import generated
from tests.schemes.pooled.generated import bodies, lending
from wekaplugin import PooledNBClassifier, PooledNBRegressor, PooledSurvival, SNBClassifier, read_dataset
from wekaplugin.data.dataset import Dataset
from wekaplugin.data.io.bundled import bundled_sets
from wekaplugin.model.sums import Subtotal

_LENGTH, _DEPTH = "Bill length (mm)", "Bill depth (mm)"


def penguins(target):
    return read_dataset(bundled_sets()["penguins.csv"], header_line=3).xy(target, ["Bird"])


def _awkward(**settings):
    """Rows with gaps, under the awkward names. The target is skewed, and noisier to one side."""
    random = np.random.default_rng(0)
    cells = generated.rows(generated.models()["two classes"], 400).values
    cells[cells >= [len(attribute.labels) or np.inf for attribute in generated.HEADER]] = np.nan
    data = Dataset(generated.HEADER, cells, np.ones(400))
    ranks = pd.DataFrame(data.values).rank(pct=True).fillna(0.8).to_numpy()
    logs = np.sin(3 * ranks).sum(axis=1) + ranks[:, 0] * ranks[:, 2] + ranks[:, 5] * random.normal(size=400)
    pairs = [("select", "O'Neil"), ("=1+1", 'a"b; --'), ("*", "total")]
    model = PooledNBRegressor(pairs=pairs, cuts={"=1+1": [0, 50]}, **settings)
    return model.fit(data, pd.Series(np.exp(logs / 2), name="=price"))


def _first_class():
    X, y = penguins("Sex")
    known = {"pairs": [(_DEPTH, "Species")], "cuts": {_LENGTH: [40, 45.5]}}
    return PooledNBClassifier(positive="female", threshold=0.3, **known).fit(X, y)


def _recalibrated():
    X, y = penguins("Species")
    model = PooledNBClassifier(pairs=[(_LENGTH, _DEPTH)], cost_matrix=[[0, 1, 4], [9, 0, 1], [1, 3, 0]])
    return model.fit(X[::2], y[::2]).recalibrate(X[1::4], y[1::4])


def _lending(target, kind, **settings):
    X, targets = lending(1500)
    known = {"special_values": {"bureau": [-999, -998]}, "pairs": [("bureau", "income"), ("age", "region")]}
    return kind(**known, **settings).fit(X, targets[target])


def _subtotal(name):
    X, targets = bodies(1500)
    model = PooledNBRegressor().fit(X, targets[name])
    assert any(isinstance(term, Subtotal) for term in model.model_.terms)
    return model


FITS = {
    "a ratio": lambda: _subtotal("ratio"),
    "a weighted sum": lambda: _subtotal("sum"),
    "a score": lambda: _lending("default", PooledNBClassifier, score_scale=(600, 50, 20), offset="years"),
    "a scaled card": lambda: _lending("default", PooledNBClassifier, score_scale=(600, 50, 20), max_steps=4),
    "ordered classes": lambda: _lending("grade", PooledNBClassifier, ordinal=True),
    "a tariff": lambda: _lending("claims", PooledNBRegressor, exposure="years"),
    "an offset": lambda: _lending("spend", PooledNBRegressor, offset="years"),
    "survival": lambda: _lending(["time", "event"], PooledSurvival, horizons=[1, 2.5]),
    "a card of survival": lambda: _lending(["time", "event"], PooledSurvival, max_steps=3),
    "SNB": lambda: SNBClassifier().fit(*penguins("Species")),
    "PooledNBR": lambda: _awkward(max_pairs=3),
    "a log link": lambda: _awkward(max_pairs=3, family="gamma"),
    "a card for a number": lambda: _awkward(max_steps=3),
    "a card for classes": lambda: PooledNBClassifier(max_steps=3).fit(*penguins("Species")),
    "PooledNB for the first class": _first_class,
    "PooledNB recalibrated": _recalibrated,
    "a card of a risk": lambda: PooledNBClassifier(max_steps=3, positive="female", threshold=0.3).fit(
        *penguins("Sex")
    ),
    "a card of a number": lambda: PooledNBRegressor(max_steps=4).fit(*penguins("Body mass (g)")),
}


@cache
def model(name):
    return FITS[name]()
