"""Free text in the Pooled estimators and SNB."""

import json

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split

from tests.words import texts
from wekaplugin import (
    DataError,
    DataWarning,
    NBRegressor,
    PooledNBClassifier,
    PooledNBRegressor,
    SNBClassifier,
    plots,
)
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.errors import OptionError
from wekaplugin.gam.families import Binomial, Gaussian
from wekaplugin.gam.problem import Settings
from wekaplugin.gam.text.solving import solve
from wekaplugin.schemes.saving import model_from_text, model_to_text

X, Y = texts.reviews()
NEW = texts.new_rows()
POOLED = [name for name in texts.FITS if name.startswith("Pooled")]


def answers(model, rows):
    return model.predict_proba(rows) if hasattr(model, "classes_") else model.predict(rows)


@pytest.mark.parametrize("is_class", [False, True])
def test_the_solver_agrees_with_scikit_learn(is_class):
    random = np.random.default_rng(0)
    cells = sparse.csr_array(random.random((300, 30)) < 0.1) * 1.0
    y = cells @ random.normal(size=30) + random.normal(size=300)
    y, weights, variances = (y > 0) * 1.0 if is_class else y, random.random((300, 2)), random.random((30, 2))
    found = solve(cells, y, weights, variances, Binomial() if is_class else Gaussian(), Settings())
    for own, weight, scale in zip(found.T, weights.T, np.sqrt(variances.T), strict=True):
        peer = (LogisticRegression(tol=1e-9) if is_class else Ridge()).fit(cells.toarray() * scale, y, weight)
        np.testing.assert_allclose(own, peer.coef_.ravel() * scale, atol=2e-3)


def test_the_words_that_matter_are_found_with_their_points():
    model, (rows, y) = texts.model("PooledNBR"), texts.reviews(seed=2)
    points = model.explain_global().words.set_index("word")["effect"]
    assert points[list(texts.EFFECTS)].tolist() == pytest.approx(list(texts.EFFECTS.values()), abs=0.4)
    assert points["not good"] < -2
    assert np.std(model.predict(rows) - y) < 0.85  # 2.4 without the text
    low, high = model.predict_interval(rows).T
    assert 0.85 < np.mean((low <= y) & (y <= high)) < 0.96


@pytest.mark.parametrize("name", POOLED)
def test_a_row_can_be_added_up_from_the_table_of_words(name):
    model = texts.model(name)
    points, words = model.points(NEW), model.explain_global().words
    assert ("review",) in model.terms_
    by_hand = []
    for text in NEW["review"].fillna(""):
        own = texts.plain_words(text)
        lines = words[words["word"].isin([*own, "(any text)" if own else "(blank)"])]
        by_hand.append(
            lines.groupby("class")["effect"].sum() if "class" in lines else [lines["effect"].sum()]
        )
    is_by_class = points.columns.nlevels > 1
    own = points.xs("review", axis=1, level="term") if is_by_class else points[["review"]]
    np.testing.assert_allclose(own, by_hand, atol=1e-9)
    totals = points.T.groupby(level="class").sum().T if is_by_class else points.sum(axis=1)
    np.testing.assert_allclose(model.predict_from_points(model.base_points_ + totals), answers(model, NEW))
    assert abs(model.points(X).mean()).max() < 0.1


@pytest.mark.parametrize("name", texts.FITS)
def test_explanations_add_up(name):
    model = texts.model(name)
    local = model.explain_local(NEW)
    rows = local.rows
    sums = local.words.groupby("row")["points"].sum()
    if name == "PooledNBR":
        np.testing.assert_allclose(rows.baseline + local.contributions.sum(axis=1), model.predict(NEW))
        np.testing.assert_allclose(sums, model.points(NEW)["review"])
        return
    np.testing.assert_allclose(
        rows.log_prior + local.evidence.sum(axis=1) + rows.normaliser, rows.log_posterior
    )
    # The evidence for one class, less its mean over the classes, is the points but for a factor.
    evidence = np.array([model.explain_local(NEW, each).evidence["review"] for each in model.classes_])
    words = np.array(
        [model.explain_local(NEW, c).words.groupby("row")["points"].sum() for c in model.classes_]
    )
    factor = 2 if len(evidence) == 2 else 1
    np.testing.assert_allclose(
        words - words.mean(axis=0), factor * (evidence - evidence.mean(axis=0)), atol=1e-9
    )
    assert ("superb -" if model.positive else "superb +") in model.describe()


@pytest.mark.parametrize("method", ["fractional", "mnb"])
def test_snb_takes_each_word_as_an_attribute(method):
    y, counter = (
        texts.classes(Y, 3),
        CountVectorizer(analyzer=lambda t: [w for w in texts.plain_words(t) if " " not in w], min_df=2),
    )
    counter.fit(X["review"].fillna(""))

    def spread_out(rows):
        words = pd.DataFrame(counter.transform(rows["review"].fillna("")).toarray()).add_prefix("word")
        return pd.concat([rows.assign(review=0), words], axis=1)

    model = SNBClassifier(method=method, text_features="review").fit(X, y)
    plain = SNBClassifier(method=method).fit(spread_out(X), y)
    np.testing.assert_allclose(model.predict_proba(NEW), plain.predict_proba(spread_out(NEW)), atol=1e-7)
    assert model.n_features_used_ == plain.n_features_used_ > 3
    assert model.feature_importances_[1] == pytest.approx(plain.feature_importances_[3:].sum())


@pytest.mark.parametrize("name", texts.FITS)
def test_a_saved_model_has_the_words_but_no_text(name):
    model = texts.model(name)
    saved = model_to_text(model)
    loaded = model_from_text(saved)
    np.testing.assert_array_equal(answers(loaded, NEW), answers(model, NEW))
    assert loaded.describe() == model.describe()
    assert loaded.explain_global().importances.equals(model.explain_global().importances)
    assert not any(json.dumps(text)[1:-1] in saved for text in X["review"].dropna())


@pytest.mark.parametrize("name", ["PooledNBR", "PooledNB of three", "SNB"])
def test_any_holder_and_any_cores_give_the_same_model(name):
    model, count = texts.model(name), texts.FITS[name][2]
    y, expected = texts.classes(Y, count) if count else Y, answers(model, NEW)
    frame = pl.from_pandas(X.assign(review=X["review"].fillna("")))
    other = clone(model).set_params(n_jobs=2).fit(frame, y)
    np.testing.assert_array_equal(answers(other, NEW.astype({"review": "category"}).iloc[:, ::-1]), expected)
    other = clone(model).set_params(text_features=[1], categorical_features=[2]).fit(X.to_numpy(object), y)
    np.testing.assert_array_equal(answers(other, NEW.to_numpy(object)), expected)
    np.testing.assert_array_equal(answers(model, NEW[4:5]), expected[4:5])
    np.testing.assert_array_equal(answers(model, NEW[:1].assign(review=np.nan)), expected[:1])


def as_dataset(held=np.asarray):
    codes, labels = pd.factorize(X["review"])
    header = Attribute("price"), Attribute("review", "string", tuple(labels)), Attribute("y")
    return Dataset(header, held(np.c_[X["price"], np.where(codes < 0, np.nan, codes), Y]), np.ones(len(Y)))


def test_xy_marks_its_texts():
    with pytest.warns(DataWarning, match="set aside: review; text="):
        assert list(as_dataset().xy()[0]) == ["price"]
    rows, y = as_dataset().xy(text="review")
    train, test, y, _ = train_test_split(rows, y, random_state=0)
    named = PooledNBRegressor(text_features=["review"]).fit(pd.DataFrame(dict(train)), y)
    np.testing.assert_array_equal(PooledNBRegressor().fit(train, y).predict(test), named.predict(test))
    with pytest.raises(DataError, match="sparse matrix cannot hold text"):
        as_dataset().xy(text="review", sparse=True)
    with pytest.raises(DataError, match="'price' is numeric, so it cannot be text"):
        as_dataset().xy(ignore="review", text="price")
    with pytest.raises(DataError, match="'review' is text, which only"):
        NBRegressor().fit(*as_dataset().separate(text=[1]))


def test_sparse_rows_mean_the_same():
    dense, thin = (as_dataset(held).separate(text="review") for held in (np.asarray, sparse.csr_array))
    expected = PooledNBRegressor().fit(*dense).predict(dense[0])
    np.testing.assert_allclose(PooledNBRegressor().fit(*thin).predict(thin[0]), expected)


def test_sentences_without_the_option_are_labels_and_get_a_notice():
    with pytest.warns(DataWarning, match=r"'review' holds sentences.*-text"):
        assert SNBClassifier().fit(X, texts.classes(Y)).attributes_[1].is_nominal


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("kind", [PooledNBRegressor, PooledNBClassifier, SNBClassifier])
@pytest.mark.parametrize("rows", [1, 2, 7, 300])
def test_texts_that_tell_nothing_get_no_term(kind, rows):
    useless = {
        "noise": texts.reviews(seed=5)[0]["review"],
        "same": "a b",
        "none": None,
        "ids": X.index.map("n{}".format),
    }
    table = X[["price"]].assign(**useless)[:rows]
    y = Y[:rows] if kind is PooledNBRegressor else texts.classes(Y[:rows])
    model = kind(text_features=list(useless)).fit(table, y)
    assert np.isfinite(answers(model, table)).all()
    assert rows == 7 or model.explain_global().words is None


def test_two_texts_and_nothing_else():
    other, more = texts.reviews(seed=3)
    table = pd.DataFrame({"first": X["review"], "second": other["review"]})
    y = Y - 2 * X["price"] - (more - 2 * other["price"])
    model = PooledNBRegressor(text_features=["first", "second"]).fit(table, y)
    points = model.explain_global().words.set_index(["word", "attribute"])["effect"]["superb"]
    assert points.to_dict() == pytest.approx({"first": 3, "second": -3}, abs=0.6)
    assert "first: " in model.describe()
    assert len(plots.words(model).axes) == 2
    with pytest.raises(OptionError, match=r"plots\.words"):
        plots.effects(model)
    for count in (2, 3):
        limited = PooledNBClassifier(text_features=[0, 1], max_features=1).fit(table, texts.classes(y, count))
        assert len(limited.terms_) == 1


def test_words_add_up_even_where_a_pair_or_a_curve_would_fit_better():
    mood = Y - 2 * X["price"]
    model = PooledNBRegressor(text_features=["review"]).fit(X, mood * (2 + X["price"]) + np.abs(mood))
    assert [term for term in model.terms_ if "review" in term] == [("review",)]
    assert model.score(X, mood * (2 + X["price"]) + np.abs(mood)) > 0.7


def test_words_that_only_name_a_subject_are_no_evidence_for_new_ones():
    subjects = np.arange(400) // 10
    table = pd.DataFrame({"note": [f"patient p{each}" for each in subjects]})
    rng = np.random.default_rng(0)
    y = rng.normal(size=40)[subjects] + rng.normal(0, 0.1, 400)
    assert PooledNBRegressor(text_features=["note"]).fit(table, y, groups=subjects).terms_ == []
    with pytest.warns(DataWarning, match="neighbouring rows"):
        assert PooledNBRegressor(text_features=["note"]).fit(table, y).terms_ == [("note",)]


def test_weights_limits_and_recalibration():
    flipped = pd.concat([X, texts.reviews(seed=4)[0]]), np.r_[Y, -texts.reviews(seed=4)[1]]
    model = PooledNBRegressor(text_features=["review"]).fit(*flipped, np.repeat([1, 0.02], len(Y)))
    assert model.explain_global().words.set_index("word")["effect"]["superb"] > 2
    assert PooledNBRegressor(text_features=["review"], time_limit=0.001).fit(X, Y).score(X, Y) > 0.5
    assert texts.model("PooledNBR").recalibrate(X, Y + 10).score(X, Y + 10) > 0.9


@pytest.mark.parametrize("knowledge", [{"increasing": ["review"]}, {"pairs": [("review", "price")]}])
def test_a_text_has_no_order_and_no_pairs(knowledge):
    with pytest.raises(OptionError, match="'review' is text"):
        PooledNBRegressor(text_features=["review"], **knowledge).fit(X, Y)
