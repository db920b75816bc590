"""A damaged model file is refused with a message, or else works. It never gives a traceback."""

import json
import warnings
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.fuzz.models import BODY, MODELS, sealed, use
from wekaplugin import DataError, load_model
from wekaplugin.schemes import saving as persistence

REMOVED = object()
ONE_CLASS = {"kind": "normal", "columns": [0], "means": [0], "deviations": [1]}
REPLACEMENTS = [REMOVED, None, True, -1, 0, 1, 0.5, 99, 2**31 - 1, 10**30, 1e308, "", "x", [], [0], [[1]], {}]


@pytest.fixture(scope="module")
def load(tmp_path_factory):
    path = tmp_path_factory.mktemp("damage") / "model.json"

    def loader(content):
        """The model, or None if it is refused under its file's name."""
        path.write_bytes(content)
        try:
            return load_model(path)
        except DataError as error:
            assert error.path == path
            return None

    return loader


@cache
def places(sample):
    """The route to every value of a model, but for the middle of long lists."""

    def below(value, route):
        keys = value if isinstance(value, dict) else {0, -1} if value and isinstance(value, list) else ()
        return [route, *(place for key in keys for place in below(value[key], (*route, key)))]

    document = json.loads(sample.read_bytes())
    return [place for key in BODY for place in below(document[key], (key,))]


def edited(sample, place, replacement):
    parent = document = json.loads(sample.read_bytes())
    for key in place[:-1]:
        parent = parent[key]
    if replacement is REMOVED:
        del parent[place[-1]]
    else:
        parent[place[-1]] = replacement
    return sealed(document).encode()


each_sample = pytest.mark.parametrize("sample", MODELS, ids=lambda path: path.stem)


@each_sample
@settings(max_examples=25)
@given(st.randoms(use_true_random=True), st.integers(0, 2), st.binary(max_size=2) | st.just(b"7"))
def test_changed_bytes_are_refused_or_change_nothing(load, sample, random, cut, inserted):
    whole = sample.read_bytes()
    at = random.randrange(len(whole.rstrip()))
    assert load(whole[:at]) is None
    if (model := load(whole[:at] + inserted + whole[at + cut :])) is not None:
        assert persistence.model_to_text(model) == persistence.model_to_text(load(whole))


@each_sample
@given(st.randoms(use_true_random=True))
def test_a_rewritten_model_is_refused_or_works(load, sample, random):
    content = edited(sample, random.choice(places(sample)), random.choice(REPLACEMENTS))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        if (model := load(content)) is not None:
            use(model)


@each_sample
def test_renewing_the_checksum_does_not_itself_damage_a_model(load, sample):
    use(load(edited(sample, ("written_by",), "another program")))


@pytest.mark.parametrize(
    ("name", "place", "replacement"),
    [
        ("model-1-nbr", ("posterior", "terms", -1, "points", "x_index", 0), 2**31 - 1),
        ("model-1-csonbr", ("posterior", "prior", "counts", -1), -1),
        ("model-1-csonbr-ridge", ("learner", "fill"), None),
        ("model-1-csonb", ("classes", -1), REMOVED),
        ("model-2-csonbr", ("history", 1), None),
        ("model-2-csonb", ("model", "terms", 1, "points"), [[0.0]] * 4),
        ("model-2-csonb", ("model", "terms", 0), ONE_CLASS),
        ("pooled-2-classifier", ("model", "terms", 1, "axes", 0, "codes", -1), 99),
        ("pooled-2-classifier", ("model", "terms", 1, "axes", 0, "codes", 0), -1),
        ("pooled-2-classifier", ("model", "terms", 0, "columns", 0), 1),
        ("snb-2-words", ("used", 0, "cuts", 0), -1e308),
        ("snb-2-words", ("model", "terms", 1, "words", 2), ["not"]),
        ("snb-2-classifier", ("levels", 1), None),
        ("snb-2-classifier", ("used", 4, "cuts", 0), None),
        ("snb-1-selector", ("curve",), 1),
        ("snb-1-selector", ("refitted", -1, "target"), []),
        ("snb-1-selector", ("refitted", 0, "used", -1, "cuts", 0), None),
    ],
)
def test_impossible_numbers_are_refused(load, name, place, replacement):
    assert load(edited(MODELS[0].with_stem(name), ("fitted", *place), replacement)) is None


@pytest.mark.parametrize(
    ("place", "replacement"),
    [
        (("target", "kind"), REMOVED),
        (("attributes", 1, "date_format"), {}),
        (("ranges", 1, 1), 3),
        (("ranges", 1, 0), 99),
    ],
)
def test_an_impossible_header_is_refused(load, place, replacement):
    assert load(edited(MODELS[0].with_stem("pooled-2-classes"), ("header", *place), replacement)) is None
