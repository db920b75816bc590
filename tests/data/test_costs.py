"""Cost matrices are read exactly, or refused with the line and the cause."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.places import CASES
from wekaplugin import DataError
from wekaplugin.data.io.costs import LARGEST_COST, MOST_BYTES, costs_text, parse_costs, read_costs


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize(
    ("name", "expected"),
    [("saved_by_weka", [[0, 1], [5, 0]]), ("one_line", [[0, 1, 2.5], [4, 0, 10], [9, 3, -0.5]])],
)
def test_both_forms_are_read_as_editors_save_them(tmp_path, name, expected, encoding):
    text = "% coûts\r" + (CASES / "costs" / f"{name}.cost").read_bytes().decode()
    (tmp_path / "costs").write_bytes(text.encode(encoding))
    assert read_costs(str(tmp_path / "costs"), "abc"[: len(expected)]).tolist() == expected


@given(st.lists(st.floats(-LARGEST_COST, LARGEST_COST), min_size=9, max_size=9))
def test_the_one_line_form_keeps_every_digit(numbers):
    assert parse_costs(costs_text(np.reshape(numbers, (3, 3))), "abc").ravel().tolist() == numbers


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("% nothing\n", "is empty"),
        ("0 1\n5 0", 'line 1: a cost matrix starts with its size, "2 2"'),
        ("2 2\n0 1", "a row for each of the 2 classes .a, b., not 1"),
        ("2 2\r0 1\r\n% c\n5 0 1", "line 4: a row of the cost matrix needs a cost for each"),
        ("2 2\n0 0,5\n5 0", "line 2: a cost must be a number .*, not '0,5'"),
        ("2 2\n0 a1*2\n5 0", "not 'a1.2'"),
        *((f"[0 {word}; 5 0]", "must be a number") for word in ("NaN", "1e101", "0x1p9999", "1_0", "\u0662")),
        ("[0 1; 5 1", "must end with ]"),
        ("[", "must end with ]"),
        ("[]", "not 0"),
        pytest.param("1\n" * 20_000, "far too long", id="many lines"),
        pytest.param("[" + "1;" * 20_000 + "]", "far too long", id="many rows"),
        pytest.param(" " * (MOST_BYTES + 1), "larger than the limit", id="many bytes"),
    ],
)
def test_a_fault_is_named(tmp_path, text, message):
    (tmp_path / "costs").write_bytes(text.encode())
    with pytest.raises(DataError, match=f"costs.*{message}"):
        read_costs(str(tmp_path / "costs"), "ab")
