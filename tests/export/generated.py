"""Models of random tables under awkward names, and rows that fall on every kind of line."""

from dataclasses import astuple, replace
from functools import cache
from itertools import combinations

import numpy as np
import pandas as pd

from wekaplugin import NBRegressor, SNBClassifier
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.model.axes import Knots, Labels, Steps
from wekaplugin.model.expression import some_totals
from wekaplugin.model.links import ClassPrior, OddsLink
from wekaplugin.model.model import Model
from wekaplugin.model.quantiles import ExactLink, TableLink
from wekaplugin.model.tables import Table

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


def classifier(header, classes, pairs, *, odds=False, **decision):
    random, count = np.random.default_rng(len(classes)), len(classes)
    fitted = SNBClassifier().fit(_training(header), pd.Series(np.resize(classes, 12), name="<b>class"))
    logs = np.log(random.dirichlet(np.full(count, 9)))
    curves = np.eye(count) if count > 2 else np.array([[0, 0.7]])
    prior = OddsLink(random.normal(size=len(curves)), logs, curves) if odds else ClassPrior(logs, hedge=0.01)
    fitted.attributes_ = header or fitted.attributes_  # with its lone labels
    fitted.model_ = Model(prior, _terms(header, pairs, len(prior.outcomes.base), random))
    return fitted.set_params(**decision)


def regressor(header, pairs, totals, *, dates=False, mean=None):
    random, y = np.random.default_rng(totals), pd.Series(np.arange(12), name="=price\n*/")
    fitted = NBRegressor(calibrate=False, robust=False).fit(
        _training(header), pd.to_datetime(y, unit="D") if dates else y
    )
    lines, levels = np.sort(random.uniform(-1.5, 1.5, 9)), np.array([0.01, 0.04, 0.2, 0.5, 0.8, 0.96, 0.99])
    unit, origin = (30 * _DAY, 19_000 * _DAY) if dates else (100, 0)
    middle = origin + unit * np.exp(lines)
    quantiles = middle[:, None] + unit * np.sort(random.normal(size=(len(lines), len(levels))))
    base = random.normal(size=totals) / 4
    prior = TableLink(base, lines, middle, levels, quantiles, origin + 0.0, origin + 5.0 * unit)
    prior = prior if mean is None else ExactLink(*astuple(prior)[:-2], mean)
    fitted.model_ = Model(prior, _terms(header, pairs, totals, random))
    if totals > 1:
        fitted.model_.terms[0].points[:, 0] = 0  # it only widens the interval
    return fitted


@cache
def models():
    wide = tuple(replace(HEADER[j % len(HEADER)], name=f"x{j}") for j in range(198))
    several = ["</script>", "A", "a", "select"]
    return {
        "two classes": classifier(HEADER, ["=1+1", "O'Neil"], 28),
        "several classes": classifier(HEADER, several, 3),
        "threshold": classifier(HEADER, ["no", "yes"], 2, odds=True, positive="no", threshold=0.3),
        "threshold among several": classifier(HEADER, several, 2, odds=True, positive="A", threshold=0.2),
        "costs": classifier(HEADER, list("abc"), 2, cost_matrix=[[0, 1, 4], [2, 0, 1], [1, 3, 0]]),
        "no terms": classifier((), ["no", "yes"], 0),
        "200 terms": regressor(wide, 2, 1),
        "uneven noise": regressor(HEADER, 10, 2),
        "exact link": regressor(HEADER, 1, 2, mean=_every_function(*some_totals(1))),
        "dates": regressor(HEADER, 1, 1, dates=True),
    }


def rows(model, count=60):
    """Under the model's header, with one more label for each nominal attribute. The first row is empty."""
    random, cells = np.random.default_rng(0), np.empty((count, len(model.attributes_)))
    for j, attribute in enumerate(model.attributes_):
        if attribute.is_nominal:
            cells[:, j] = random.integers(len(attribute.labels) + 1, size=count)
            continue
        marks = [
            np.r_[axis.values if isinstance(axis, Knots) else axis.cuts, axis.special]
            for term in model.model_.covering.get(j, ())
            if type(term) is Table
            for axis in [term.axes[term.columns.index(j)]]
        ]
        low, high = model.ranges_[j]
        anywhere = low + (high - low) * random.uniform(-0.3, 1.3, count)
        anywhere = anywhere.round() if (model.ranges_[j] % 1 == 0).all() else anywhere
        anywhere = np.abs(anywhere) if attribute.name == getattr(model, "exposure", None) else anywhere
        cells[:, j] = random.choice(np.concatenate([anywhere, *marks * 3]), count)
    cells[random.random(cells.shape) < 0.1] = cells[0] = np.nan
    header = tuple(replace(a, labels=(*a.labels, "NEW")) if a.is_nominal else a for a in model.attributes_)
    return Dataset(header, cells, np.ones(count))


def _every_function(total):
    rising = np.where(total >= 0.1, np.sqrt(1 + total**2), np.exp(-(0.1 - np.clip(total, -1, 1)) / 2))
    return 100 * rising + np.log(2 + total * total)


def _values(attribute, j, shares):
    if attribute.is_nominal:
        return np.floor(shares * len(attribute.labels))
    if attribute.kind == "date":
        return (19_000 + np.round(shares * 4001) / 4) * _DAY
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
