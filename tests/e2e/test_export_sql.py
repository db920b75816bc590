"""Exported queries, run by real databases, against `wekaplugin predict`."""

import numpy as np
import pytest

from tests.e2e import databases
from tests.export import generated, reference
from wekaplugin import export_model
from wekaplugin.data.dataset import Attribute, Dataset

TABLE = 'new "rows"; --'


@pytest.fixture(scope="module", params=list(databases.OPENERS))
def database(request):
    with databases.connected(request.param) as found:
        yield found


@pytest.fixture
def scored(database, tmp_path):
    """The query's columns that follow the table's own, which must come back as they are."""

    def run(model, table=TABLE, **options):
        export_model(model, tmp_path / "model.sql", dialect=database.dialect, table=table, **options)
        names, rows = database.run((tmp_path / "model.sql").read_bytes().decode())
        own_names, own = database.run(f"SELECT * FROM {database.name(table)} ORDER BY id")
        rows.sort(key=lambda row: row[0])
        assert names[: len(own_names)] == own_names
        assert [row[: len(own_names)] for row in rows] == own
        return dict(list(zip(names, zip(*rows, strict=True), strict=True))[len(own_names) :])

    return run


@pytest.mark.parametrize("name", reference.NAMES)
def test_a_query_gives_what_predict_gives(database, scored, name):
    case = reference.case(name)
    database.load(TABLE, case.rows)
    found = scored(case.model, points=True)
    assert list(found) == list(case.added)
    case.check(found)


@pytest.mark.parametrize("coverage", [0, 0.5, 0.9999])
def test_coverage_with_repeated_rows_in_a_table_named_like_a_step(database, scored, coverage):
    case = reference.case("uneven noise")
    rows = case.rows.take(np.tile(np.arange(8), 2))
    rows.values[:, 0] = np.arange(16)
    database.load("steps1", rows)
    added = reference.predicted(case.model, rows, "-coverage", str(coverage))
    found = scored(case.model, "steps1", coverage=coverage)
    assert list(found) == list(added)
    reference.Case(case.model, rows, added).check(found)


def test_labels_may_be_held_as_numbers_truth_values_or_padded_text(database, scored):
    header = (
        Attribute("whole", "nominal", ("1", "2", "007")),
        Attribute("real", "nominal", ("1", "2.5", "3.0")),
        Attribute("true", "nominal", ("False", "True")),
        Attribute("prediction", "nominal", ("a", "b c")),
    )
    model = generated.classifier(header, ["no", "yes"], 2)
    types = {"id": "INTEGER", "whole": "INTEGER", "real": "DOUBLE PRECISION", "true": "BOOLEAN"}
    rows = [[0, 1, 1.0, False, " a"], [1, 2, 2.5, True, "b c  "], [2, 7, 3.0, None, ""]]
    database.create(TABLE, types | {"prediction": "VARCHAR(9)"}, rows)
    meant = Dataset(header, np.array([[0, 0, 0, 0], [1, 1, 1, 1], [2, 2, np.nan, np.nan]]), np.ones(3))
    np.testing.assert_allclose(scored(model)["probability_yes_2"], model.predict_proba(meant)[:, 1], 0, 1e-9)


@pytest.mark.parametrize("database", ["sqlite"], indirect=True)
def test_sqlite_reads_numbers_from_text_but_never_takes_a_word_for_one(database, scored):
    header = (Attribute("size"), Attribute("day", "date"))
    model = generated.classifier(header, ["no", "yes"], 1)
    rows = [[0, "0.002", "2022-03-01T12:00:00+02:00"], [1, "", ""], [2, "3 m", None], [3, None, "1/3/2022"]]
    database.create(TABLE, {"id": "INTEGER", "size": "TEXT", "day": "TEXT"}, rows)
    found = scored(model)
    meant = Dataset(header, np.array([[0.002, 1_646_128_800_000], [np.nan, np.nan]]), np.ones(2))
    np.testing.assert_allclose(found["probability_yes"][:2], model.predict_proba(meant)[:, 1], 0, 1e-9)
    assert found["prediction"][2:] == found["probability_yes"][2:] == (None, None)


@pytest.mark.parametrize("name", ["a scaled card", "a score"])
def test_a_query_gives_the_reasons(database, scored, name):
    case = reference.case(name)
    database.load(TABLE, case.rows)
    case.check_reasons(scored(case.model, reasons=3))
