"""What a word is."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.words import texts
from wekaplugin.data.schema import words
from wekaplugin.data.schema.words import Vocabulary


def found_in(text):
    return set(Vocabulary.of([text] * 4, with_phrases=True).words)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't PAY £5!", ["don", "t", "pay", "£", "5", "!"]),
        ("Cafe\u0301 café_CAFÉ", ["café"]),
        ("ΟΔΟΣ οδος İyi", ["οδοσ", "iyi"]),
        ("नमस्ते很好ok❤️x", ["नमस्ते", "很", "好", "ok", "❤", "x"]),
        ("a\ud800b", ["a", "b"]),
    ],
)
def test_examples(text, expected):
    assert Vocabulary.of([text, text], with_phrases=False).words == tuple(sorted(expected))


@given(st.text(st.characters(exclude_categories=["Cn", "Cs"]) | st.sampled_from("aΣ İ!\u0301\ufe0f好")))
def test_the_tokeniser_follows_the_rule(text):
    assert found_in(text) == texts.plain_words(text)


def test_rare_words_are_left_out_and_no_phrase_spans_two_rows(monkeypatch):
    monkeypatch.setattr(words, "_TEXTS_AT_ONCE", 3)
    rows = [*["a b"] * 4, *["c d"] * 3, "secret secret", ""]
    vocabulary = Vocabulary.of(rows, with_phrases=True)
    assert vocabulary.words == ("a", "a b", "b", "c", "d")
    assert vocabulary.lines_of(["a b a", "b a", "a", "b z", "z", "."]).toarray().tolist() == [
        [1, 1, 1, 0, 0, 1, 0],
        [1, 0, 1, 0, 0, 1, 0],
        [1, 0, 0, 0, 0, 1, 0],
        [0, 0, 1, 0, 0, 1, 0],
        [0, 0, 0, 0, 0, 1, 0],
        [0, 0, 0, 0, 0, 0, 1],
    ]
    monkeypatch.setattr(words, "MOST_WORDS", 2)
    assert Vocabulary.of(["z y x", "z y x", "z y"], with_phrases=False).words == ("y", "z")
