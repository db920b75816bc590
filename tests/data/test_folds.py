"""Row orders, against WEKA and Java themselves."""

import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wekaplugin import DataError
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.dataset import Attribute, Dataset
from wekaplugin.data.splits.folds import JavaRandom, cross_validation, paper_split, percentage_split

seeds = st.integers(-(2**31), 2**31 - 1)


def numbered(rows, classes=None):
    """WEKA's table of row numbers, whose target is `classes` or else the number itself."""
    if classes is None:
        return to_instances(
            Dataset((Attribute("row"),), np.arange(rows, dtype=float)[:, None], np.ones(rows)), 0
        )
    header = (Attribute("row"), Attribute("class", "nominal", tuple("abcd")))
    return to_instances(Dataset(header, np.column_stack([np.arange(rows), classes]), np.ones(rows)), 1)


def numbers(instances):
    return np.array(instances.attributeToDoubleArray(0)).astype(int).tolist()


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 1, -1155869325, 2**40])
def test_draws_are_javas_even_where_half_are_rejected(seed):
    bounds = [1, 2, 7, 1024, 2**30, 2**30 + 1, 2**31 - 1] * 60
    java = java_class("java.util.Random")(seed)
    ours = JavaRandom(seed)
    assert [*ours.next_ints(np.array(bounds)), *ours.next_ints(np.array([10]))] == [
        java.nextInt(n) for n in [*bounds, 10]
    ]


@pytest.mark.slow
def test_a_long_shuffle_is_wekas():
    data = numbered(20_000)
    data.randomize(java_class("java.util.Random")(7))
    assert JavaRandom(7).shuffled(np.arange(20_000)).tolist() == numbers(data)


@pytest.mark.slow
@given(
    st.lists(st.sampled_from([0, 1, 1, 2, 3, np.nan]), min_size=10, max_size=60),
    st.integers(2, 10),
    seeds,
    st.booleans(),
)
def test_folds_are_wekas(classes, folds, seed, is_nominal):
    rows, classes = len(classes), np.array(classes, dtype=float) if is_nominal else None
    data, random = numbered(rows, classes), java_class("java.util.Random")(seed)
    data.randomize(random)
    data.stratify(folds)
    for fold, (train, test) in enumerate(cross_validation(rows, folds, seed, classes)):
        assert train.tolist() == numbers(data.trainCV(folds, fold, random))
        assert test.tolist() == numbers(data.testCV(folds, fold))


def test_many_folds_are_listed_only_when_asked_for_and_in_any_order():
    rows, random = 20_000, JavaRandom(7)  # so many that Java rejects some draws
    tracemalloc.start()
    folds = cross_validation(rows, rows, 7)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6
    order = random.shuffled(np.arange(rows))
    expected = [random.shuffled(np.delete(order, fold)) for fold in range(40)]
    for fold in (39, 0, 17):
        train, test = folds[fold]
        assert (len(train), test.tolist()) == (rows - 1, [order[fold]])
        assert np.array_equal(train, expected[fold])


@pytest.mark.slow
def test_wekas_evaluation_trains_and_tests_in_our_order():
    """A nearest neighbour with a window of one predicts the last row that it was trained on."""
    data, learner = numbered(47), java_class("weka.classifiers.lazy.IBk")()
    learner.setWindowSize(1)
    evaluation = java_class("weka.classifiers.Evaluation")(data)
    evaluation.crossValidateModel(learner, data, 10, java_class("java.util.Random")(3))
    expected = [(row, train[-1]) for train, test in cross_validation(47, 10, 3) for row in test]
    assert [(p.actual(), p.predicted()) for p in evaluation.predictions()] == expected


@pytest.mark.slow
@pytest.mark.parametrize(("rows", "percent", "size"), [(93, 66, 61), (5, 50, 3), (25, 10, 3), (10, 33.3, 3)])
def test_percentage_split_rounds_as_java_does(rows, percent, size):
    data = numbered(rows)
    data.randomize(java_class("java.util.Random")(5))
    train, test = percentage_split(rows, percent, 5)
    assert (train.tolist(), test.tolist()) == (numbers(data)[:size], numbers(data)[size:])
    assert percentage_split(rows, percent, 5, preserve_order=True)[0].tolist() == list(range(size))


@pytest.mark.slow
def test_the_papers_split():
    data = numbered(94)
    data.randomize(java_class("java.util.Random")(42))
    train, test = paper_split(94)
    assert (train.tolist(), test.tolist()) == (numbers(data.trainCV(3, 0)), numbers(data.testCV(3, 0)))
    assert paper_split(93)[1][:5].tolist() == [47, 8, 61, 20, 33]


@pytest.mark.parametrize(
    "split", [lambda: cross_validation(9, 10, 1), lambda: percentage_split(3, 99, 1), lambda: paper_split(2)]
)
def test_too_few_rows(split):
    with pytest.raises(DataError, match="too few rows"):
        split()
