import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from wekaplugin import CSONBClassifier, DataWarning, read_dataset
from wekaplugin.evaluation.catalogue import build_scheme
from wekaplugin.evaluation.protocols import first_rows_train

QUICK = {"swarm_size": 10, "max_iter": 25}


def clusters(classes, rows=300):
    return make_blobs(rows, 8, centers=classes, cluster_std=4.0, random_state=0)


@pytest.mark.parametrize("classes", [6, 12])
def test_many_classes_are_told_apart_as_well_as_by_gaussian_naive_bayes(classes):
    X, y = clusters(classes, 2000)
    ours, theirs = (
        model.fit(X[:600], y[:600]).score(X[600:], y[600:])
        for model in (CSONBClassifier(swarm_size=20, max_iter=100), GaussianNB())
    )
    assert ours > theirs - 0.03


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"optimizer": "spso"},
        {"bounded": True},
        {"batch_rows": 50},
        {"estimator": KNeighborsClassifier(1)},
    ],
)
def test_each_class_has_three_rows_whatever_its_rows_hold(options):
    X, y = clusters(5, 100)
    table = pd.DataFrame(X[:, :2], columns=["a", "b"]).assign(empty=np.nan, same=1.0, label=list("uv") * 50)
    table.loc[y == 0, "a"], y[0] = np.nan, 5  # a class with no value, and one with a single row
    model = CSONBClassifier(**QUICK, **options).fit(table, y)
    assert model.surrogates_.iloc[:, -1].value_counts().tolist() == [3] * 6
    errors = model.predict_proba(table) - (y[:, None] == model.classes_)
    assert model.fitness_ == pytest.approx(np.sqrt(np.mean(errors**2)))


def test_the_search_improves_on_naive_bayes_where_that_is_wrong():
    X, y = clusters(4, 600)
    X = np.c_[X[:, :3], np.tile(X[:, [3]], 12)]  # naive Bayes counts each copy as evidence
    start, evolved = (CSONBClassifier(swarm_size=30, max_iter=n).fit(X, y).fitness_ for n in (0, 150))
    assert evolved < 0.9 * start


def test_few_classes_and_the_paper_keep_ten_rows():
    X, y = clusters(3)
    default, ten = (CSONBClassifier(n, **QUICK).fit(X, y).surrogates_ for n in (None, 10))
    assert default.equals(ten)
    problem = first_rows_train(read_dataset("iris.arff"), 4, 100)
    assert build_scheme("CSONBR", problem, {}, paper=True).settings()["-n"] == 10


def test_a_number_of_rows_is_obeyed_with_a_notice_if_it_is_too_small():
    with pytest.warns(DataWarning, match="6 classes need 2 artificial rows each.* gives 11 .* would be 18"):
        assert CSONBClassifier(11, **QUICK).fit(*clusters(6)).n_surrogates_ == 11


def test_auto_chooses_rows_for_each_class():
    assert CSONBClassifier("auto", **QUICK).fit(*clusters(7)).n_surrogates_ in (7, 14, 21, 35)
