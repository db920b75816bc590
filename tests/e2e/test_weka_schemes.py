"""Our classes at work among WEKA's, through python-weka-wrapper3."""

from dataclasses import replace

import jpype
import numpy as np
import pytest
from sklearn.linear_model import LinearRegression
from weka.attribute_selection import ASEvaluation, ASSearch, AttributeSelection
from weka.classifiers import Classifier, Evaluation
from weka.core.classes import Random
from weka.core.dataset import Instances

from tests.e2e.weka_tools import (
    ATTRIBUTE_EVAL,
    CSONBR,
    LINEAR_REGRESSION,
    NAIVE_BAYES,
    NBR,
    POOLED,
    SEARCH,
    SNB,
    SUBSET_EVAL,
    java_output,
)
from wekaplugin import (
    CSONBClassifier,
    CSONBRegressor,
    NBRegressor,
    PooledNBRegressor,
    SNBClassifier,
    SNBSelector,
    read_dataset,
    start_jvm,
)
from wekaplugin.bridge.client.baselines import make_classifier
from wekaplugin.bridge.client.instances import to_instances
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.data.dataset import Attribute
from wekaplugin.data.io.bundled import bundled_sets

SMALL = "-I 8 -swarm-size 10"
SMALL_ARGUMENTS = {"max_iter": 8, "swarm_size": 10}
META = "weka.classifiers.meta"


@pytest.fixture(scope="module", autouse=True)
def jvm(weka_home):
    start_jvm()


def bundled(name):
    return read_dataset(bundled_sets()[f"{name}.arff"])


def for_weka(data, target=-1):
    return Instances(to_instances(data, target))


def built(spec, rows):
    model = Classifier(jobject=make_classifier(spec))
    model.build_classifier(rows)
    return model


def predicted(model, rows):
    return np.array([model.distribution_for_instance(row) for row in rows]).squeeze()


def in_one_batch(model, rows):
    return np.array(model.jobject.distributionsForInstances(rows.jobject)).squeeze()


def scored(model, rows):
    evaluation = Evaluation(rows)
    evaluation.test_model(model, rows)
    return evaluation


def assert_agree(in_java, expected):
    np.testing.assert_allclose(in_java, expected, rtol=1e-10, atol=1e-12)


def in_python(estimator, data, target=-1):
    X, y = data.separate(target)
    return getattr(estimator.fit(X, y), "predict_proba", estimator.predict)(X)


def test_the_wrappers_take_our_class_names():
    data = bundled("iris")
    model = Classifier(classname=SNB, options=["-N", "1"])
    model.build_classifier(for_weka(data))
    assert str(model) == SNBClassifier(max_features=1).fit(*data.xy()).describe()

    selection = AttributeSelection()
    selection.evaluator(ASEvaluation(classname=SUBSET_EVAL))
    selection.search(ASSearch(classname=SEARCH))
    selection.select_attributes(for_weka(data))
    assert list(selection.selected_attributes) == [*SNBSelector().fit(*data.xy()).get_support(True), 4]


def test_weights_gaps_and_a_class_in_the_middle():
    data, random = bundled("auto93"), np.random.default_rng(0)
    values = np.where(random.random(data.values.shape) < 0.1, np.nan, data.values)
    data = replace(data, values=values, weights=random.choice([0, 0.5, 1, 3], len(data)))
    rows = for_weka(data, 2)
    model = built(f"{CSONBR} {SMALL} -S -3", rows)
    expected = in_python(CSONBRegressor(**SMALL_ARGUMENTS, random_state=-3), data, 2)
    assert_agree(in_one_batch(model, rows), expected)
    assert_agree(predicted(model, rows), expected)
    with pytest.raises(jpype.JException, match="instance weights"):
        built(NBR, rows)
    assert "Notice: NBR ignores instance weights" in str(built(f"{NBR} -do-not-check-capabilities", rows))


@pytest.mark.parametrize("spec", [SNB, f"{CSONBR} -I 50 -swarm-size 20"])
def test_probabilities_follow_the_declared_labels_even_if_one_never_occurs(spec):
    data = bundled("iris")
    target = Attribute("class", "nominal", ("z", "absent", "m", "a"))
    values = np.c_[data.values[:, :-1], np.array([0, 2, 3])[data.values[:, -1].astype(int)]]
    rows = for_weka(replace(data, attributes=(*data.attributes[:-1], target), values=values))
    probabilities = in_one_batch(built(spec, rows), rows)
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert probabilities[:, 1].max() < 0.01
    assert (probabilities.argmax(axis=1) == values[:, -1]).mean() > 0.8


def test_sparse_rows():
    data = bundled("topics")
    data = data.select([*range(300), data.index("sport")])
    assert data.is_sparse
    rows = for_weka(data)
    assert_agree(in_one_batch(built(SNB, rows), rows), in_python(SNBClassifier(), data))


def test_dates_are_their_milliseconds():
    data = bundled("peak")
    numbers = replace(data, values=np.round(1.7e12 + data.values * 86_400_000))
    dates = replace(numbers, attributes=tuple(Attribute(name, "date") for name in data.names))
    rows = for_weka(dates)
    assert_agree(in_one_batch(built(NBR, rows), rows), in_python(NBRegressor(), numbers))


@pytest.mark.parametrize(
    ("spec", "estimator"),
    [
        (NBR, NBRegressor()),
        (f"{CSONBR} {SMALL}", CSONBRegressor(**SMALL_ARGUMENTS)),
        (POOLED, PooledNBRegressor()),
        (f"{POOLED} -ordered", PooledNBRegressor(ordered=True)),
        (f"{POOLED} -steps 3 -N 2", PooledNBRegressor(max_steps=3, max_features=2)),
    ],
)
def test_densities(spec, estimator):
    data = bundled("veteran")
    rows, (X, y) = for_weka(data), data.xy()
    model = jpype.JObject(built(spec, rows).jobject, "weka.classifiers.ConditionalDensityEstimator")
    densities = [model.logDensity(rows.jobject.get(i), y[i]) for i in range(5)]
    assert_agree(densities, estimator.fit(X, y).predict_log_density(X[:5], y[:5]))


@pytest.mark.parametrize(
    ("spec", "estimator"),
    [
        (NBR, NBRegressor()),
        (f"{NBR} -calibrate", NBRegressor(calibrate=True)),
        (
            f"{CSONBR} {SMALL} -bounded -calibrate",
            CSONBRegressor(**SMALL_ARGUMENTS, bounded=True, calibrate=True),
        ),
        (f"{CSONBR} {SMALL} -W {NBR} -- -calibrate", CSONBRegressor(**SMALL_ARGUMENTS, calibrate=True)),
    ],
)
def test_intervals_of_the_papers_schemes(spec, estimator):
    data = bundled("veteran")
    rows, (X, y) = for_weka(data), data.xy()
    model = built(spec, rows).jobject
    intervals = [model.predictIntervals(rows.jobject.get(i), 0.8)[0] for i in range(5)]
    assert_agree(np.array(intervals), estimator.fit(X, y).predict_interval(X[:5], 0.8))


def test_a_tiny_class_does_not_change_the_search_around_wekas_learner():
    data = bundled("peak")
    tiny = replace(data, values=data.values * [1, 1, 2.0**-560])
    usual, scaled = (
        predicted(built(f"{CSONBR} {SMALL} -W weka.classifiers.lazy.IBk", r), r)
        for r in map(for_weka, [data, tiny])
    )
    np.testing.assert_allclose(scaled * 2.0**560, usual)


def test_weka_scores_the_intervals_with_a_batch_size_of_one():
    data = bundled("veteran")
    rows, (X, y) = for_weka(data), data.xy()
    model, intervals = built(f"{POOLED} -batch-size 1", rows), PooledNBRegressor().fit(X, y).predict_interval
    np.testing.assert_allclose(
        model.jobject.predictIntervals(rows.jobject.get(0), 0.8), intervals(X[:1], 0.8)
    )
    low, high = intervals(X, 0.95).T
    coverage = scored(model, rows).coverage_of_test_cases_by_predicted_regions
    assert coverage == pytest.approx(100 * np.mean((low <= y) & (y <= high)))
    with pytest.raises(jpype.JException, match="coverage must lie between 0 and 1"):
        model.jobject.predictIntervals(rows.jobject.get(0), 95)


@pytest.mark.parametrize(
    ("name", "base"),
    [
        ("peak", f"{CSONBR} -- {SMALL}"),
        ("peak", f"{CSONBR} -- {SMALL} -W weka.classifiers.lazy.IBk"),
        ("peak", NBR),
        ("peak", POOLED),
        ("iris", SNB),
    ],
)
def test_bagging_gives_the_same_on_two_slots(name, base):
    rows = for_weka(bundled(name))
    one, two = (built(f"{META}.Bagging -I 3 -num-slots {slots} -W {base}", rows) for slots in (1, 2))
    np.testing.assert_allclose(in_one_batch(one, rows), in_one_batch(two, rows), rtol=1e-12)  # WEKA's sums
    assert scored(two, rows).root_relative_squared_error < 100


def test_filtered_classifier():
    data = bundled("auto93")
    remove = "weka.filters.unsupervised.attribute.Remove -R 1-3"
    model = built(f'{META}.FilteredClassifier -F "{remove}" -S 1 -W {NBR}', for_weka(data))
    expected = in_python(NBRegressor(), data.select(range(3, len(data.attributes))))
    np.testing.assert_allclose(in_one_batch(model, for_weka(data)), expected, rtol=1e-12)


def test_attribute_selected_classifier():
    data = bundled("biopsy")
    spec = f'{META}.AttributeSelectedClassifier -E {SUBSET_EVAL} -S "{SEARCH} -N 3" -W {SNB}'
    chosen = SNBSelector(max_features=3).fit(*data.xy()).get_support(indices=True)
    expected = in_python(SNBClassifier(), data.select([*chosen, -1]))
    np.testing.assert_allclose(
        in_one_batch(built(spec, for_weka(data)), for_weka(data)), expected, atol=1e-12
    )


@pytest.mark.parametrize("evaluator", [ATTRIBUTE_EVAL, SUBSET_EVAL])
def test_evaluators_count_attributes_as_weka_does(evaluator):
    def merits(data, target):
        scorer = java_class(evaluator)()
        scorer.buildEvaluator(to_instances(data, target))
        columns = [data.index(name) for name in bundled("iris").names[:-1]]
        if evaluator == ATTRIBUTE_EVAL:
            return [scorer.evaluateAttribute(j) for j in columns]
        return [
            scorer.evaluateSubset(java_class("java.util.BitSet").valueOf(jpype.JLong[:]([1 << j])))
            for j in columns
        ]

    class_last = merits(bundled("iris"), 4)
    assert merits(bundled("iris").select([0, 4, 1, 2, 3]), 1) == class_last
    assert np.argmax(class_last) in (2, 3)  # the petals


@pytest.mark.parametrize(
    ("name", "kind", "specs"),
    [("veteran", "Regression", [f"{CSONBR} {SMALL}", NBR, POOLED]), ("iris", "Classifier", [SNB])],
)
def test_the_experimenter(name, kind, specs, tmp_path):
    for spec in specs:
        words = ["-L", "1", "-U", "1", "-T", str(bundled_sets()[f"{name}.arff"])]
        words += ["-D", f'weka.experiment.InstancesResultListener -O "{(tmp_path / "out.arff").as_posix()}"']
        words += ["-P", "weka.experiment.CrossValidationResultProducer", "--", "-X", "2"]
        scheme, *options = spec.split()
        words += ["-W", f"weka.experiment.{kind}SplitEvaluator", "--", "-W", scheme, "--", *options]
        experiment = java_class("weka.experiment.Experiment")()
        with java_output():
            experiment.setOptions(words)
            experiment.initialize()
            while experiment.hasMoreIterations():
                experiment.nextIteration()
            experiment.postProcess()
        folds = read_dataset(tmp_path / "out.arff").to_frame()
        pooled = np.sqrt(
            np.average(folds.Root_mean_squared_error**2, weights=folds.Number_of_testing_instances)
        )
        rows = for_weka(bundled(name))
        explorer = Evaluation(rows)
        explorer.crossvalidate_model(Classifier(jobject=make_classifier(spec)), rows, 2, Random(1))
        assert pooled == pytest.approx(explorer.root_mean_squared_error, rel=1e-5)


@pytest.mark.parametrize(
    ("name", "target", "base"),
    [("auto93", 2, LINEAR_REGRESSION), ("iris", -1, NAIVE_BAYES), ("auto93", 1, "weka.classifiers.lazy.IBk")],
)
def test_another_base_learner_improves_and_its_fitness_is_wekas_rmse(name, target, base):
    data = bundled(name)
    rows = for_weka(replace(data, weights=np.resize([1, 2.5], len(data))), target)
    start, one_slot, two_slots = (
        built(f"{CSONBR} -swarm-size 10 {options} -W {base}", rows)
        for options in ("-I 0", "-I 30", "-I 30 -num-slots 2")
    )
    error = scored(one_slot, rows).root_mean_squared_error
    assert error < scored(start, rows).root_mean_squared_error
    assert float(str(one_slot).partition("training RMSE ")[2].partition(")")[0]) == pytest.approx(error, 1e-3)
    assert str(one_slot) == str(two_slots)


@pytest.mark.parametrize("batch_rows", [0, 30])
def test_the_search_around_wekas_learner_is_the_one_around_scikit_learns(batch_rows):
    data = bundled("peak")
    rows = for_weka(data)
    model = built(f"{CSONBR} {SMALL} -batch-rows {batch_rows} -W {LINEAR_REGRESSION} -- -S 1 -C", rows)
    search = CSONBRegressor(**SMALL_ARGUMENTS, estimator=LinearRegression(), batch_rows=batch_rows)
    expected = in_python(search, data)
    np.testing.assert_allclose(predicted(model, rows), expected, rtol=1e-6)


def test_n_auto_with_another_base_learner():
    rows = for_weka(bundled("peak"))
    model = built(f"{CSONBR} {SMALL} -n auto -num-slots 2 -W weka.classifiers.lazy.IBk", rows)
    assert "IBk, fitted on" in str(model)
    assert scored(model, rows).root_relative_squared_error < 100


@pytest.mark.parametrize(
    ("spec", "name", "message"),
    [
        (SNB, "peak", "Cannot handle numeric class"),
        (POOLED, "iris", "Cannot handle multi-valued nominal class"),
        (f"{CSONBR} -W {LINEAR_REGRESSION}", "iris", "Cannot handle multi-valued nominal class"),
        (f"{CSONBR} -n 1 -W {META}.CVParameterSelection", "peak", "cannot be trained on 1 artificial rows"),
        (f"{CSONBR} -n 1000 -swarm-size 100000", "peak", "use a smaller swarm"),
    ],
)
def test_refusals_say_why(spec, name, message):
    with pytest.raises(jpype.JException, match=message):
        built(spec, for_weka(bundled(name)))


def test_an_infinite_value_is_refused_by_name():
    data = bundled("peak")
    data.values[3, 1] = np.inf
    with pytest.raises(jpype.JException, match=rf"(?s)^(?!.*Traceback).*{data.names[1]}"):
        built(NBR, for_weka(data))


def test_a_nominal_class_has_naive_bayes_as_its_base():
    data = bundled("iris")
    rows = for_weka(data)
    model = built(f"{CSONBR} {SMALL}", rows)
    assert_agree(in_one_batch(model, rows), in_python(CSONBClassifier(**SMALL_ARGUMENTS), data))
