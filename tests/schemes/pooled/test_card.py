"""Score cards: their shape, what they obey, and that the printed card is the model."""

import ast
import re
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse
from scipy.special import expit

from tests.schemes.pooled.generated import clinic, coverage, outcomes, rmse, trial, visits
from wekaplugin import PooledNBClassifier, PooledNBRegressor, load_model, read_dataset, save_model
from wekaplugin.cli.main import main
from wekaplugin.errors import UserError
from wekaplugin.gam.card import distillation
from wekaplugin.gam.card.bins import _roundest
from wekaplugin.gam.card.cutting import _best_runs
from wekaplugin.model.axes import Steps

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")


def cells(line):
    return re.split(r" {2,}", line.strip())


def holds(value, phrase, listed):
    """Whether a person would take this line for this value."""
    if pd.isna(value) or phrase == "(blank)":
        return pd.isna(value) and phrase == "(blank)"
    if isinstance(value, str):
        return value not in listed if phrase == "(any other)" else value in labels(phrase)
    low, high = re.fullmatch(r"(?:over ([^,]+))?(?:, )?(?:up to (.+))?|\(any\)", phrase).groups()
    read = pd.Timestamp if isinstance(value, pd.Timestamp) else float
    return (low is None or value > read(low)) and (high is None or value <= read(high))


def labels(phrase):
    words = re.findall(r"'[^']*'|[^, ][^,]*", phrase)
    return [ast.literal_eval(word) if word[0] == "'" else word for word in words]


def add_up(text, X):
    """Rows by totals, from nothing but the text."""
    header, *lines = text[text.index("\nAttribute ") + 1 :].split("\n\n")[0].split("\n")
    terms = {}
    for line in lines:
        words = cells(line)
        if line[0] != " ":
            own = terms[words.pop(0)] = []
        if len(words) == 1:
            own[-1][0] += f" {words[0]}"
        else:
            own.append([words[0], np.array(words[1:], float)])
    totals = np.zeros((len(X), len(cells(header)) - 2)) + terms.pop("Start", [[0, 0]])[0][1]
    for name, own in terms.items():
        names = name.split(" & ")
        listed = {label for phrase, _ in own for part in phrase.split(" & ") for label in labels(part)}
        for at, row in enumerate(X[names].itertuples(index=False)):
            for phrase, points in own:
                parts = zip(row, phrase.split(" & "), strict=True)
                totals[at] += points * all(holds(value, part, listed) for value, part in parts)
    return totals


def look_up(text, totals):
    """The words beside each total in the card's last table."""
    header, *lines = text[text.index("=== From the total") :].strip().split("\n\n")[1].split("\n")
    size, table = len(set(cells(header))), {}
    for words in map(cells, lines):
        for at in range(0, len(words), size):
            ends = words[at].split(" to ")
            table |= dict.fromkeys(range(int(ends[0]), int(ends[-1]) + 1), words[at + 1 : at + size])
    return np.array([table[total] for total in totals])


def printed(model, tmp_path, capsys):
    save_model(model, tmp_path / "card.json")
    assert main(["explain", str(tmp_path / "card.json"), "-card"]) == 0
    return capsys.readouterr().out


def with_surprises(X):
    """Blanks and labels that training never had, and values far out."""
    X = X.astype({"ward": object})
    X.loc[::7, "age"], X.loc[::5, "ward"], X.loc[::11, "ward"], X.loc[::13, "dose"] = np.nan, "new", None, 99
    return X


@pytest.mark.parametrize("is_recalibrated", [False, True])
def test_a_printed_risk_score_adds_up_to_the_prediction(tmp_path, capsys, is_recalibrated):
    (X, y, _), (new, later, _) = outcomes(1500, 0), outcomes(300, 1)
    model = PooledNBClassifier(max_steps=4, positive="ill", threshold=0.3, pairs=[("age", "ward")]).fit(X, y)
    model = model.recalibrate(new, later.where(later.index % 3 > 0, "ill")) if is_recalibrated else model
    text, new = printed(model, tmp_path, capsys), with_surprises(new)
    risks = [float(word.strip("<>%")) / 100 for word in look_up(text, add_up(text, new)[:, 0])[:, 0]]
    assert risks == pytest.approx(model.predict_proba(new)[:, 0], abs=1e-3) and np.ptp(risks) > 0.6
    assert "age & ward" in text and "(blank)" in text and "predicts ill from a probability of 0.3" in text


def test_a_printed_price_adds_up_to_the_prediction(tmp_path, capsys):
    X, y = read_dataset("auto93.arff").xy()
    X["Type"] = X["Type"].cat.rename_categories({"Small": "Small, cheap", "Large": "(blank)"})
    X["Sold"] = pd.Timestamp("2020-01-01") + pd.to_timedelta(np.arange(93) * 37 % 93 * 20, "D")
    y = y + 10 * (X["Sold"] > "2022-01-01")
    model = PooledNBRegressor(max_steps=4, max_features=6, keep=["Manufacturer", "Type"]).fit(X, y)
    text = printed(model, tmp_path, capsys)
    values, ranges = look_up(text, add_up(text, X)[:, 0]).T
    assert values.astype(float) == pytest.approx(model.predict(X), abs=0.0501)
    bounds = np.array([each.split(" to ") for each in ranges], float)
    assert bounds == pytest.approx(model.predict_interval(X), abs=0.0501)
    assert re.search(r"over 202\d-\d\d-3[01]", text) and "(any other)" in text


def test_a_printed_card_for_three_classes_adds_up_to_the_probabilities(tmp_path, capsys):
    X, y = read_dataset("iris.arff").xy()
    model = PooledNBClassifier(max_steps=3).fit(X, y)
    text = printed(model, tmp_path, capsys)
    totals, factor = add_up(text, X), float(re.search(r"weight by ([\d.]+)\.", text)[1])
    behind = totals.max(axis=1, keepdims=True) - totals
    weights = factor**-behind
    assert weights / weights.sum(axis=1, keepdims=True) == pytest.approx(model.predict_proba(X))
    assert float(look_up(text, [2])[0, 0]) == pytest.approx(factor**-2, abs=6e-4) and model.score(X, y) > 0.93


def test_it_finds_round_cuts_and_the_ratio_of_points():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"age": rng.uniform(18, 90, 4000), "sugar": rng.lognormal(0.5, 0.6, 4000)})
    X = X.assign(noise=rng.normal(size=4000), ward=pd.Categorical(rng.choice(list("abcdef"), 4000)))
    mean = 1.0 * (X["age"] > 40) + 2 * (X["age"] > 65) - 2 * (X["sugar"] > 2.5) + X["ward"].isin(["b", "e"])
    model = PooledNBRegressor(max_steps=3).fit(X, mean + rng.normal(size=4000))
    age, sugar, ward = (table.axes[0] for table in model.model_.terms)
    assert age.cuts.tolist() == [40, 65] and 2.5 in sugar.cuts and ward.groups.tolist() == [0, 1, 0, 0, 1, 0]
    assert rmse(model.predict(X), mean) < 0.15


@pytest.mark.parametrize(("steps", "most"), [(2, 1), (3, 2), (6, None)])
def test_it_keeps_to_its_size_with_whole_points_and_no_pairs(steps, most):
    X, y, _ = trial(800, 0)
    model = PooledNBRegressor(max_steps=steps, max_features=most).fit(X, y)
    assert len(model.terms_) == (most or 3) and max(map(len, model.terms_)) == 1
    points = model.points(X.dropna())
    assert points.nunique().max() <= steps and np.isin(points, range(-20, 21)).all()
    assert np.array_equal(model.predict_from_points(points.sum(axis=1)), model.predict(X.dropna()))


def test_it_is_calibrated_and_near_the_full_model():
    (X, y, _), (new, _, chances) = outcomes(3000, 0), outcomes(5000, 1)
    card, full = (
        PooledNBClassifier(max_steps=k, max_pairs=0).fit(X, y).predict_proba(new) for k in (6, None)
    )
    assert rmse(card[:, 1], chances) < 1.3 * rmse(full[:, 1], chances)
    assert np.polyfit(card[:, 1], chances, 1) == pytest.approx([1, 0], abs=0.08)
    model = PooledNBRegressor(max_steps=4).fit(*clinic(600, 0)[:2])
    assert 0.87 < coverage(model, *clinic(5000, 1)[:2]) < 0.93


def test_mixed_copies_help_on_a_short_table(monkeypatch):
    def error(seed):
        X = np.random.default_rng(seed).normal(size=(2060, 10))
        model = PooledNBRegressor(max_steps=3).fit(X[:60], X[:60] @ 0.7 ** np.arange(10))
        return rmse(model.predict(X[60:]), X[60:] @ 0.7 ** np.arange(10))

    mixed = sum(map(error, range(4)))
    monkeypatch.setattr(distillation, "_MIXED_ROWS", 0)
    assert mixed < sum(map(error, range(4)))


@pytest.mark.parametrize("seed", range(6))
def test_no_row_breaches_a_monotone_constraint(seed):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(500, 3))
    y = np.sin(2 * X[:, 0]) + X[:, 0] * (1 + X[:, 1] + X[:, 2]) + X[:, 1] ** 2 + 0.3 * rng.normal(size=500)
    X[rng.random(X.shape) < 0.05] = np.nan
    signs = {"x0": 1, "x1": -1 if seed < 4 else 1}
    settings = {"max_steps": 5, "monotonic_cst": signs, "pairs": [(0, 1), (0, 2)][: seed % 3]}
    settings["cuts"] = {"x1": [-1, 0, 1, 9]} if seed > 2 else None
    model = (
        PooledNBClassifier(**settings).fit(X, y > 1) if seed % 2 else PooledNBRegressor(**settings).fit(X, y)
    )
    for j, sign in enumerate(signs.values()):
        rows = np.repeat(X[:80], 241, axis=0)
        rows[:, j] = np.tile(np.linspace(-12, 12, 241), 80)
        found = (model.predict_proba(rows)[:, 1] if seed % 2 else model.predict(rows)).reshape(80, 241)
        assert (sign * np.diff(found)).min() >= 0 and (j or np.ptp(found, axis=1).max() > 0.1)


def test_given_cuts_and_kept_attributes_stay():
    settings = {"max_steps": 4, "max_features": 3, "cuts": {"age": [33.3, 34, 65]}, "keep": ["noise0"]}
    model = PooledNBRegressor(**settings).fit(*clinic(600, 0)[:2])
    assert model.terms_ == [("dose",), ("age",), ("noise0",)]
    assert model.model_.terms[1].axes[0].cuts.tolist() == [33.3, 34, 65]


def test_a_named_pair_is_cut_for_its_interaction():
    rng = np.random.default_rng(0)
    X = rng.uniform(0, 10, (3000, 2))
    chances = expit(np.where((X[:, 0] > 3) ^ (X[:, 1] > 6), 2, -2))
    model = PooledNBClassifier(max_steps=2, pairs=[(0, 1)]).fit(X, rng.random(3000) < chances)
    assert [axis.cuts.tolist() for axis in model.model_.terms[-1].axes] == [[3], [6]]
    assert rmse(model.predict_proba(X)[:, 1], chances) < 0.05


def test_only_the_ratios_of_weights_count():
    X, y, _ = clinic(800, 0)
    y, weights = y + 4 * (X.index % 2), 1 + 2 * (X.index % 2)
    first, scaled = (PooledNBRegressor(max_steps=4).fit(X, y, k * weights).predict(X) for k in (1, 1000))
    assert first.mean() == pytest.approx(np.average(y, weights=weights), abs=0.15)
    assert np.array_equal(first, scaled)


def test_with_groups_it_is_for_new_subjects():
    covered = [
        [
            coverage(PooledNBRegressor(max_steps=8).fit(*visits(30, seed), groups=groups), *visits(300, 99))
            for groups in (None, np.arange(300) // 10)
        ]
        for seed in range(3)
    ]
    by_row, by_subject = np.mean(covered, axis=0)
    assert by_subject > max(0.8, by_row + 0.05)


@pytest.mark.parametrize("estimator", [PooledNBRegressor, PooledNBClassifier])
@pytest.mark.parametrize("case", ["noise", "one target", "two rows", "blanks", "sparse", "huge", "tiny"])
def test_odd_tables_give_a_card_that_is_saved_and_printed(estimator, case, tmp_path):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(200, 3)) * [1, 1, 0]
    y = (X[:, 0] > 0).astype(int)
    X, y = {
        "noise": (X, rng.permutation(y)),
        "one target": (X, 0 * y + 3),
        "two rows": (X[:2], np.arange(2)),
        "blanks": (np.where(y[:, None], np.nan, X * [0, 1, 1]), y),
        "sparse": (sparse.csr_array(np.maximum(X, 0)), y),
        "huge": (X * 1e140, y),
        "tiny": (1 + X * 1e-12, y),
    }[case]
    save_model(model := estimator(max_steps=3, keep=[1, 2]).fit(X, y), tmp_path / "card.json")
    assert load_model(tmp_path / "card.json").describe() == model.describe()
    assert "=== Score card" in model.describe()
    assert case in ("noise", "two rows") or rmse(model.predict(X), y) < 0.2


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"max_steps": 1}, "max_steps must be a whole number from 2 to 20"),
        ({"max_steps": 3, "max_pairs": 2}, "only the pairs that you name"),
        ({"max_steps": 3, "cuts": {"age": [1, 2, 3]}}, "'age' make 4 steps, but at most 3"),
    ],
)
def test_settings_that_do_not_make_a_card_are_refused(settings, message):
    with pytest.raises(UserError, match=message):
        PooledNBRegressor(**settings).fit(*clinic(50, 0)[:2])


def test_only_a_card_is_printed_as_one(tmp_path, capsys):
    path = tmp_path / "full.json"
    save_model(PooledNBRegressor().fit(*clinic(100, 0)[:2]).set_params(max_steps=3), path)
    assert main(["explain", str(path), "-card"]) == 2 and "is no score card" in capsys.readouterr().err
    (forged := load_model(path))._is_card = True
    save_model(forged, path)
    with pytest.raises(UserError, match="not those of a score card"):
        load_model(path)


@given(st.lists(st.floats(-1e300, 1e300), min_size=2, max_size=2, unique=True).map(sorted))
def test_a_round_cut_parts_any_two_values(ends):
    assert Steps(np.array([_roundest(*ends)[0]])).locate(np.array(ends))[0][0].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("low", "high", "cut"),
    [(37.2, 41, 40), (0.26, 0.31, 0.3), (-7, 2, 0), (2, 3, 2), (61, 69, 65), (-13, -9, -10)],
)
def test_the_roundest_cut_is_taken(low, high, cut):
    assert _roundest(low, high)[0] == cut


@pytest.mark.parametrize("seed", range(5))
def test_the_steps_are_the_best_of_all(seed):
    gains = np.where(np.tri(9), -np.inf, np.random.default_rng(seed).normal(size=(9, 9)))
    every = (list(starts) for cuts in (1, 2, 3) for starts in combinations(range(1, 8), cuts))
    assert _best_runs(gains, 2, 4)[0] == max(every, key=lambda own: gains[[0, *own], [*own, 8]].sum())
