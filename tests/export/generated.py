"""Models of random tables under awkward names, and rows that fall on every kind of line."""

from dataclasses import replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from wekaplugin import SNBClassifier
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.model.model import Model
from wekaplugin.model.tables import ClassPrior, Knots, Labels, Steps, Table

AWKWARD = ("select", 'a"b; --', "O'Neil", "=1+1", "*", "</script>", "back\\slash`", "é?~", "o'neil", "*/\nx")
HEADER = (
    Attribute("select"),
    Attribute('a"b; --', "nominal", AWKWARD),
    Attribute("O'Neil", "date"),
    Attribute("=1+1"),  # whole numbers
    Attribute("*", "nominal", ("a", "A", "b", "B c")),
    Attribute("</script>"),
    Attribute("total", "nominal", ("1", "2", "2.5", "007")),
    Attribute("é`\\\n*/", "nominal", ("False", "True")),
)
_DAY = 86_400_000


def classifier(header, classes, pairs, seed=0):
    random = np.random.default_rng(seed)
    fitted = SNBClassifier().fit(_training(header), pd.Series(np.resize(classes, 12), name="<b>class"))
    prior = ClassPrior(np.log(random.dirichlet(np.full(len(classes), 9))), hedge=0.01)
    fitted.model_ = Model(prior, _terms(header, pairs, len(classes), random))
    return fitted


@cache
def models():
    wide = tuple(replace(HEADER[j % len(HEADER)], name=f"x{j}") for j in range(198))
    return {
        "two classes": classifier(HEADER, ["=1+1", "O'Neil"], 28),
        "several classes": classifier(HEADER, ["</script>", "A", "a", "select"], 3, seed=1),
        "threshold": classifier(HEADER, ["no", "yes"], 2).set_params(positive="no", threshold=0.3),
        "threshold among several": classifier(HEADER, list("abc"), 2).set_params(positive="b", threshold=0.2),
        "costs": classifier(HEADER, list("abc"), 2).set_params(cost_matrix=[[0, 1, 4], [2, 0, 1], [1, 3, 0]]),
        "no terms": classifier((), ["no", "yes"], 0),
        "200 terms": classifier(wide, ["no", "yes"], 2),
    }


def rows(model, count=60):
    """Under the model's header, with one more label for each nominal attribute. The first row is empty."""
    random, cells = np.random.default_rng(0), np.empty((count, len(model.attributes_)))
    for j, attribute in enumerate(model.attributes_):
        if attribute.is_nominal:
            cells[:, j] = random.integers(len(attribute.labels) + 1, size=count)
            continue
        marks = [
            axis.values if isinstance(axis, Knots) else axis.cuts
            for term in model.model_.covering.get(j, ())
            if isinstance(term, Table)
            for axis in [term.axes[term.columns.index(j)]]
        ]
        low, high = model.ranges_[j]
        anywhere = low + (high - low) * random.uniform(-0.3, 1.3, count)
        anywhere = anywhere.round() if (model.ranges_[j] % 1 == 0).all() else anywhere
        cells[:, j] = random.choice(np.concatenate([anywhere, *marks * 3]), count)
    cells[random.random(cells.shape) < 0.1] = cells[0] = np.nan
    header = tuple(replace(a, labels=(*a.labels, "NEW")) if a.is_nominal else a for a in model.attributes_)
    return Dataset(header, cells, np.ones(count))


def _values(attribute, j, shares):
    if attribute.is_nominal:
        return np.floor(shares * len(attribute.labels))
    if attribute.kind == "date":
        return (19_000 + np.round(shares * 4000) / 4) * _DAY
    return np.round(shares * 200) - 50 if j % len(HEADER) == 3 else (shares - 0.3) * 10.0 ** (j % 7 - 2)


def _training(header):
    shares = np.linspace(0, 0.999, 12)
    header = header or HEADER[:1]
    return Dataset(
        header, np.column_stack([_values(a, j, shares) for j, a in enumerate(header)]), np.ones(12)
    )


def _terms(header, pairs, totals, random):
    def axis(j):
        values = np.unique(_values(header[j], j, random.random(random.integers(3, 12))))
        if header[j].is_nominal:
            groups = np.unique(random.integers(4, size=len(values)), return_inverse=True)[1]
            return Labels(values, groups.astype(np.int32))
        return Knots(values) if random.random() < 0.6 else Steps(values[random.integers(4) :])

    def table(columns):
        axes = tuple(map(axis, columns))
        shape = (*(each.lines for each in axes), totals)
        return Table(columns, axes, random.normal(size=shape) / np.sqrt(len(header) + pairs))

    singles = [(j,) for j in range(len(header))]
    return tuple(map(table, singles + list(combinations(range(len(header)), 2))[:pairs]))
