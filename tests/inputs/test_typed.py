"""Numbers, rates and orders as people type them."""

from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline import InputError
from rocline.inputs.typed import typed_exact, typed_number, typed_orders, typed_rate, typed_rates


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("0,5", 0.5),
        (" 5 ", 5),
        ("1e-3", 0.001),
        ("1.234", 1.234),
        ("1,234.5", 1234.5),
        ("5%", 0.05),
    ],
)
def test_numbers(text, number):
    assert typed_number(text, "The cost") == number


def test_numbers_keep_their_digits_and_are_never_guessed():
    assert typed_exact("9007199254740993", "The threshold") == Decimal(2**53 + 1)
    with pytest.raises(InputError, match=r"The cost is '1,234', which could mean 1\.234 or 1234"):
        typed_number("1,234", "The cost")
    with pytest.raises(InputError, match="not a number"):
        typed_number("nan", "The cost")


@pytest.mark.parametrize(
    "cell",
    ["88", "88%", "88 (83\u201389)", "88% [83, 89]", "88*", "88\u00b70", "88,0 %", "88 \u00b1 2,5"],
)
def test_cells_of_a_published_table(cell):
    assert typed_rate(cell, "TPR", percent=True) == 0.88
    for between in ("\n", "\t", "; ", ", "):
        assert typed_rates(between.join(["0", cell, "100"]), "TPR", percent=True) == [0, 0.88, 1]


def test_decimal_commas_in_a_list_with_commas():
    typed = rocline.from_points("0, 0,05, 0,12, 0,25, 1", "0, 0,55, 0,7, 0,85, 1")
    assert typed.auc == rocline.from_points([0.05, 0.12, 0.25], [0.55, 0.7, 0.85]).auc


@pytest.mark.parametrize(
    ("text", "rates"),
    [("0,8", [0.8]), ("45,5 %", [0.455]), ("0,1", [0, 1]), ("0,0,5,20", [0, 0, 5, 20]), ("", [])],
)
def test_short_lists(text, rates):
    assert typed_rates(text, "FPR") == rates


@pytest.mark.parametrize("text", ["0,0,05,0,12,1", "0,0,5,1", "0, 0,5, 0.7, 1"])
def test_commas_in_both_roles_are_refused(text):
    with pytest.raises(InputError, match="decimal commas"):
        typed_rates(text, "FPR")


@pytest.mark.parametrize("text", ["0\n0.1\n\n1", "0\t0.1\t\t1", "0,0.1,,1", "0; 0,1; ; 1"])
def test_a_gap_does_not_shift_the_points_after_it(text):
    with pytest.raises(InputError, match="FPR of point 3 is missing"):
        typed_rates(text, "FPR")


@given(
    st.lists(st.integers(0, 1000), min_size=2, max_size=8),
    st.sampled_from(".,"),
    st.sampled_from([", ", " ", ";", "\r\n", "\n\n", "\t"]),
)
def test_any_mark_with_any_separator(thousandths, mark, between):
    rates = [each / 1000 for each in thousandths]
    assert typed_rates(between.join(f"{r:g}".replace(".", mark) for r in rates), "FPR") == rates


def test_orders():
    assert typed_orders("low, mid,high,") == [("low", "mid", "high")]
    assert typed_orders(["no, never; yes"]) == [("no, never", "yes")]
    assert typed_orders(["low", "high"]) == [("low", "high")]
    assert typed_orders(["A,B", "x,y"]) == [("A", "B"), ("x", "y"), ("A,B", "x,y")]
    assert typed_orders("") == typed_orders(()) == []
