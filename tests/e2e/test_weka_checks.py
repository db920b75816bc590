"""WEKA's own checks of our classes. They report in words, so the words are read."""

import re

import pytest

from tests.e2e.weka_tools import ATTRIBUTE_EVAL, CSONBR, NBR, POOLED, SEARCH, SNB, SUBSET_EVAL, java_output
from wekaplugin.bridge.client.jvm import java_class
from wekaplugin.bridge.schemes import OPTIONS

TINY = "-I 2 -swarm-size 4"
DECIDING = "-positive a -threshold 0.3 -cost-matrix [0,1;2,0]"
# Every option away from its default.
UNUSUAL = {
    CSONBR: "-n auto -phi 0.3 -swarm-size 8 -I 5 -runs 2 -optimizer spso -sample-size 50 -batch-rows 40 "
    "-bounded -time-limit 2.5 -S -7 -num-slots 2 -backend processes -prediction mean "
    f"-no-calibrate -no-robust {DECIDING}",
    NBR: "-prediction mean -calibrate -no-robust -exact-rows 9",
    POOLED: "-time-limit 2.5 -N 3 -ordered -S -7 -num-slots 2 -pairs 4 -subtotals 1 -steps 3 -shape linear "
    "-increasing 1 -decreasing 2 -cuts 1:5 -force-pairs 1:2 -keep 3 -special 1:-999 -offset 5 -text 4 "
    "-family gamma -exposure 6 -saved model.json",
    SNB: f"-method mnb -prior classic -N 3 -S -7 -num-slots 2 {DECIDING} -text 4",
    ATTRIBUTE_EVAL: "-measure level -method mnb -prior classic -N 3 -S -7 -num-slots 2",
    SUBSET_EVAL: "-prior classic -num-slots 2",
    SEARCH: "-method mnb -N 3 -fill -free-size 5 -penalty-scale 10.0 -S -7 -num-slots 2",
}
INTERFACES = re.compile(r"(updateable|weighted instances|multi-instance) (classifier|scheme)")
PASSES = ("yes", "no (OK error message)", "warning: performs worse than ZeroR")  # the data is noise


def verdicts(checker, words):
    """Each test's result by its name. The checkers' own main methods may end the JVM."""
    check = java_class(checker)()
    with java_output() as printed:
        check.setOptions(words.split())
        check.doTests()
        found = re.findall(r"^(.+)\.\.\.(.*)$", printed(), re.MULTILINE)
    return {name: verdict.strip() for name, verdict in found if not INTERFACES.fullmatch(name)}


def failures(results):
    return {name: verdict for name, verdict in results.items() if verdict not in PASSES}


@pytest.mark.parametrize(
    ("scheme", "options", "kinds"),
    [
        (CSONBR, TINY, {"nominal", "numeric", "date"}),
        (CSONBR, "-I 20 -swarm-size 10 -W weka.classifiers.functions.LinearRegression", {"numeric", "date"}),
        (NBR, "", {"numeric", "date"}),
        (POOLED, "", {"numeric", "date"}),
        ("weka.classifiers.bayes.PooledNB", "", {"nominal"}),
        (SNB, "", {"nominal"}),
    ],
)
def test_check_classifier(scheme, options, kinds):
    results = verdicts("weka.classifiers.CheckClassifier", f"-W {scheme} -- {options}")
    assert not failures(results)
    for kind in ("nominal", "numeric", "date"):
        is_refused = results[f"basic predict ({kind} class, numeric predictors)"].startswith("no")
        assert is_refused == (kind not in kinds)


@pytest.mark.parametrize(
    ("evaluator", "search", "tested"),
    [
        (ATTRIBUTE_EVAL, "weka.attributeSelection.Ranker", "eval"),
        (SUBSET_EVAL, "weka.attributeSelection.BestFirst", "eval"),
        (SUBSET_EVAL, SEARCH, "search"),
    ],
)
def test_check_attribute_selection(evaluator, search, tested):
    words = f"-eval {evaluator} -search {search} -test {tested}"
    results = verdicts("weka.attributeSelection.CheckAttributeSelection", words)
    assert not failures(results)
    assert results["basic predict (nominal class, numeric predictors)"] == "yes"


@pytest.mark.parametrize("scheme", UNUSUAL)
def test_check_option_handler_and_object_editor(scheme):
    options = verdicts("weka.core.CheckOptionHandler", f"-W {scheme} -- {UNUSUAL[scheme]}")
    editor = verdicts("weka.core.CheckGOE", f"-W {scheme}")
    assert set(options.values()) == set(editor.values()) == {"yes"}


@pytest.mark.parametrize("scheme", UNUSUAL)
def test_the_property_sheet_reaches_every_option(scheme):
    words = UNUSUAL[scheme].split()
    declared = OPTIONS[scheme.rpartition(".")[2]]
    assert [option.flag for option in declared if not {option.flag, option.negation} & {*words}] == []
    original, copy = java_class(scheme)(), java_class(scheme)()
    original.setOptions(words)
    for bean in java_class("java.beans.Introspector").getBeanInfo(copy.getClass()).getPropertyDescriptors():
        if bean.getReadMethod() and bean.getWriteMethod() and bean.getName() != "options":
            name = bean.getReadMethod().getName()[3:]
            getattr(copy, f"set{name}")(getattr(original, f"get{name}")())
    assert list(copy.getOptions())[: len(words)] == words
    assert "AUTHOR" in copy.getTechnicalInformation().toBibTex().upper()


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("-n 0", "-n must be a whole number from 1 to 1,000 or auto, not '0'"),
        ("-phi NaN", "-phi must be a number from 0 to 10, not 'NaN'"),
        ("-I 1.5", "-I must be a whole number"),
        ("-prediction median", "-prediction must be mode or mean, not 'median'"),
        ("-swarm 5", "Illegal options: -swarm 5"),
    ],
)
def test_a_bad_option_is_refused_at_once(words, message):
    with pytest.raises(java_class("java.lang.Exception"), match=message):
        java_class(CSONBR)().setOptions(words.split())


@pytest.mark.parametrize("scheme", [ATTRIBUTE_EVAL, SUBSET_EVAL])
def test_an_evaluator_keeps_the_flag_that_turns_its_checks_off(scheme):
    flag, evaluator = "-do-not-check-capabilities", java_class(scheme)()
    evaluator.setOptions([flag])
    assert evaluator.getDoNotCheckCapabilities() and flag in list(evaluator.getOptions())
    evaluator.setOptions([])
    assert not evaluator.getDoNotCheckCapabilities() and flag not in list(evaluator.getOptions())
