"""After the fit: special codes, a score's scale, reasons, edits and monitoring."""

import numpy as np
import pandas as pd
import pytest

from tests.export import fitted, generated
from tests.places import SAMPLES
from tests.schemes.pooled.generated import lending
from tests.words import texts
from wekaplugin import DataError, PooledNBClassifier, PooledNBRegressor, load_model, monitor, save_model

pytestmark = pytest.mark.filterwarnings("ignore::wekaplugin.DataWarning")

X, Y = lending(4000)
NEW_X, NEW_Y = lending(5000, 1)
KNOWN = {"special_values": {"bureau": [-999, -998]}, "decreasing": ["bureau"], "score_scale": (600, 50, 20)}


@pytest.fixture(scope="module", params=[5, None])
def model(request):
    return PooledNBClassifier(max_steps=request.param, **KNOWN).fit(X, Y["default"])


def test_each_code_has_its_own_risk(model):
    for code in (-999, -998):
        rows = NEW_X["bureau"] == code
        assert model.predict_proba(NEW_X[rows])[:, 1].mean() == pytest.approx(
            (NEW_Y["default"][rows] == "yes").mean(), abs=0.07
        )
    assert model.ranges_[0, 0] > 0


def test_a_score_is_on_its_scale_and_adds_up(model):
    scores, (safe, risky) = model.predict_score(NEW_X), model.predict_proba(NEW_X).T
    assert (
        scores == np.floor(model.base_points_ + 0.5) + np.floor(model.points(NEW_X) + 0.5).sum(axis=1)
    ).all()
    exact = 600 + 20 * np.log2(safe / risky / 50)
    np.testing.assert_allclose(scores, exact, atol=1e-9 if model.max_steps else 3)
    again = model.recalibrate(NEW_X[:900], NEW_Y["default"][:900])
    safe, risky = again.predict_proba(NEW_X).T
    np.testing.assert_allclose(again.predict_score(NEW_X), 600 + 20 * np.log2(safe / risky / 50), atol=3)
    assert risky[:900].mean() == pytest.approx((NEW_Y["default"][:900] == "yes").mean(), abs=0.01)


def test_reasons_are_the_points_lost(model, tmp_path):
    best = model.tables().query("share > 0").groupby("term")["points"].max()
    lost = (best - model.points(NEW_X)).dropna(axis=1)
    found = model.reasons(NEW_X, 2)
    assert found["points_lost_1"].fillna(0).to_numpy() == pytest.approx(lost.max(axis=1).clip(0), abs=1e-5)
    assert all(lost.loc[row, name] > 0 for row, name in found["reason_2"].dropna().items())
    lines = "".join(f"{name},0{at},Too little {name}\n" for at, name in enumerate(X))
    (tmp_path / "codes.csv").write_text("attribute,code,wording\n" + lines)
    worded = model.reasons(NEW_X, 1, tmp_path / "codes.csv")[found["reason_1"] == "bureau"]
    assert set(zip(worded["reason_code_1"], worded["reason_1"], strict=True)) == {("00", "Too little bureau")}
    with pytest.raises(DataError, match="no reason for"):
        model.reasons(NEW_X, 1, {"age": "Too young"})


@pytest.mark.parametrize("name", [name for name in fitted.FITS if name != "SNB"])
def test_an_unchanged_table_changes_nothing(name):
    model = fitted.model(name)
    rows, again = generated.rows(model), model.with_tables(model.tables().sample(frac=1, random_state=0))
    np.testing.assert_allclose(
        *(each.points_model().answer_rows(rows, 0.9) for each in (model, again)), 1e-12, 1e-12
    )
    assert again.revisions_[-1]["parent"] == model.checksum()


def test_words_can_be_edited():
    model = texts.model("PooledNB")
    table = model.tables()
    word = table.query("line == 'word'").index[0]
    assert len(model.with_tables(table.drop(word)).tables()) == len(table) - 1


def test_points_knots_and_terms_can_be_changed_and_the_record_is_kept(tmp_path):
    old = PooledNBRegressor(max_pairs=0, max_subtotals=0, family="gaussian").fit(X, Y["spend"])
    table = old.tables().query("term != 'owner'")
    table.loc[table["value"] == "south", "points"] += 3
    added = [("age", "at", 40.5, 0.75), ("region", "label", "west", 1)]
    new = old.with_tables(
        pd.concat([table, pd.DataFrame(added, columns=["term", "line", "value", "points"])]), note="Why"
    )
    expected = old.predict(X) + 3 * (X["region"] == "south") - old.points(X)["owner"]
    expected += new.points(X)["age"] - old.points(X)["age"]
    np.testing.assert_allclose(new.predict(X), expected, atol=0.02)
    assert new.points(X[:1].assign(age=40.5, region="west"))[["age", "region"]].to_numpy().tolist() == [
        [0.75, 1]
    ]
    save_model(new.with_tables(new.tables(), X, Y["spend"]), tmp_path / "model.json")
    refitted = load_model(tmp_path / "model.json")
    assert refitted.predict(X).mean() == pytest.approx(Y["spend"].mean(), abs=1e-6)
    low, high = refitted.predict_interval(NEW_X).T
    assert NEW_Y["spend"].between(low, high).mean() == pytest.approx(0.9, abs=0.03)
    assert [each["parent"] for each in refitted.revisions_] == [old.checksum(), new.checksum()]
    assert "are as before): Why" in refitted.describe() and not old.revisions_


def test_what_does_not_fit_is_refused_with_its_line(model):
    table = model.tables()
    first, second = table.query("term == 'bureau'").index[:2]
    faults = {
        f"line {second} .*may only rise with 'bureau'": table.assign(
            points=table["points"].mask(table.index == second, -900)
        ),
        f"line {first} .*not a number": table.assign(
            points=table["points"].astype(object).mask(table.index == first, "x")
        ),
        f"line {first} .*says the same": pd.concat([table, table.loc[[first]]]),
        "line 1 .*no such term": table.replace({"term": {"bureau": "burro"}}),
        "lacks the line: blank": table.query("term != 'bureau' or line != 'blank'"),
    }
    for cause, frame in faults.items():
        with pytest.raises(DataError, match=cause):
            model.with_tables(frame)


def test_the_index_is_small_on_like_rows_and_follows_the_formula(model):
    assert monitor(model, NEW_X).whole.greatest_psi < 0.02
    halved = NEW_X.assign(
        income=NEW_X["income"] / 2, region=NEW_X["region"].astype(str).replace("007", "west")
    )
    days = pd.Timestamp("2026") + pd.to_timedelta(np.arange(5000) % 59, "D")
    found = monitor(model, halved, NEW_Y["default"], by=days)
    labels = found.whole.bins.query("attribute == 'income' and bin != 'missing'")["bin"]
    cuts = [-np.inf, *(float(each.split()[-1].strip("]")) for each in labels[:-1]), np.inf]
    old, new = (
        pd.cut(each["income"], cuts).value_counts(normalize=True, dropna=False, sort=False)
        for each in (X, halved)
    )
    assert found.psi["income"] == pytest.approx(((new - old) * np.log(new / old)).sum(), rel=1e-5)
    assert found.psi["income"] > 1 > 0.02 > found.psi["age"] and found.whole.total_psi > 0.1
    assert found.whole.attributes.loc["region", "new_labels"] == pytest.approx(
        (halved["region"] == "west").mean()
    )
    moved = model.points(halved).mean() - model.points(X).mean()
    assert found.whole.attributes["shift"].sum() == pytest.approx(moved.sum(), abs=0.2)
    assert found.whole.figures["accuracy"] == pytest.approx(model.score(halved, NEW_Y["default"]))
    assert {name: each.rows for name, each in found.periods.items()} == dict(
        days.strftime("%Y-%m").value_counts()
    )


def test_a_model_of_the_last_release_can_be_edited_and_watched():
    model = load_model(SAMPLES / "pooled-2-card.json")
    assert (
        model.with_tables(model.tables()).revisions_[0]["parent"]
        in (SAMPLES / "pooled-2-card.json").read_text()
    )
    assert monitor(model, generated.rows(model)).whole.greatest_psi > 0.1
