"""Bad input gets an error that names the cause and the remedy."""

import numpy as np
import polars as pl
import pytest

import rocline
from rocline import InputError
from rocline.errors import option
from rocline.inputs.rows import to_rows

GOOD = {"y_true": [0, 1, 0, 1], "y_score": [0.1, 0.4, 0.5, 0.8]}


@pytest.mark.parametrize(
    ("negative", "positive"),
    [(0, 1), (-1, 1), (False, True), (0.0, 1.0), ("No", " YES"), ("neg", "pos"), ("0", "1")],
)
def test_unmistakable_labels_are_inferred(negative, positive):
    curve = rocline.roc([positive, negative], [2, 1])
    assert (curve.auc, curve.pos_label, curve.neg_label) == (1, positive, negative)
    assert rocline.roc_auc([positive, negative], [2, 1], pos_label=negative) == 0


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"y_true": [0, 2, 0, 2]}, "pos_label=0 or pos_label=2"),
        ({"y_true": [-1, 0, -1, 0]}, "Say which is the positive class"),
        ({"y_true": [-1, 0, 1, 1]}, "3 different labels"),
        ({"y_true": [0, 0.5, 1, 1]}, "3 different labels"),
        ({"y_true": ["yes", "Yes", "no", "no"]}, "3 different labels"),
        ({"y_true": GOOD["y_score"]}, "swap the labels and the scores"),
        ({"pos_label": "1"}, "'1' is not among the labels, 0 and 1"),
        ({"pos_label": []}, "one label, or as a list"),
        ({"y_score": np.ones((4, 2))}, r"shape \(4, 2\).*\[:, 1\]"),
        ({"y_score": np.ones((1, 4))}, r"shape \(1, 4\)"),
        ({"y_score": np.float64(1)}, r"shape \(\)"),
        ({"y_score": [[1], [2, 3], [4], [5]]}, "holds lists"),
        ({"y_score": [np.ones(2), np.ones(3)]}, "holds arrays"),
        ({"y_score": [np.ones((2, 2)), np.ones((2, 3))]}, "holds arrays"),
        ({"y_score": 0.5}, "is a float"),
        ({"y_score": "score"}, "is a str"),
        ({"y_score": {1, 2, 3, 4}}, "is a set"),
        ({"y_score": pl.col("score")}, "is a Expr|is an Expr"),
        ({"y_score": np.ones(4, complex)}, "real numbers"),
        ({"y_score": [1j, 2j, 3j, 4j]}, "real numbers"),
        ({"y_score": [1j] * 4}, "real numbers"),
        ({"y_score": [1, 2, "<3", 4]}, "holds text, not numbers: '<3'"),
        ({"y_score": pl.Series([None] * 4)}, "4 missing values"),
        ({"y_score": [None] * 4, "missing": "drop"}, "no rows.*leaving out 4 rows"),
        ({"y_score": [1, None, 2, None], "missing": "drop"}, "no positives.*leaving out 2 rows"),
        ({"y_score": list("abca"), "order": ["a", "b"]}, "holds 'c', which order="),
        ({"y_score": list("abba"), "order": ["a", "b", "a"]}, "listed twice"),
        ({"y_score": list("abba"), "order": {"a", "b"}}, "as a list"),
        ({"direction": "auto"}, "direction='higher'.*direction='lower'"),
        ({"missing": "omit"}, "'raise' or 'drop'"),
        ({"sample_weight": [1, 1, 1]}, "4 rows but sample_weight has 3"),
        ({"sample_weight": [1, np.inf, 1, 1]}, "infinite value, inf, at row 1"),
        ({"sample_weight": list("abcd")}, "not a number"),
        ({"sample_weight": [0, 0, 0, 0]}, "no rows.*4 rows of zero weight"),
        ({"sample_weight": [1e300, 1e-300, 1e300, 1e-300]}, "weights vanish"),
        ({"frequency": [1, 1, 1.5, 1]}, "a fraction, 1.5, at row 2.*sample_weight"),
        ({"frequency": [2**62] * 4}, "more than the limit"),
        ({"frequency": [10**400] * 4}, "too large"),
    ],
)
@pytest.mark.parametrize("function", ["roc", "roc_auc", "roc_curve"])
def test_bad_rows(function, change, message):
    with pytest.raises(InputError, match=message):
        getattr(rocline, function)(**GOOD | change)


@pytest.mark.parametrize("rows", [6, 20_000, 300_000])
@pytest.mark.parametrize(
    ("name", "fault", "message"),
    [("y_true", 2, "3 different"), ("y_true", -1, "3 different"), ("y_score", np.nan, "missing")],
)
def test_one_bad_last_row_is_found_at_any_size(rows, name, fault, message):
    given = {"y_true": np.arange(rows) % 2, "y_score": np.linspace(0, 1, rows)}
    given[name][-1] = fault
    with pytest.raises(InputError, match=message):
        rocline.roc_auc(**given)


def test_vanishing_weights_are_refused_on_every_route(route):
    with pytest.raises(InputError, match="weights vanish"):
        rocline.roc_auc([0, 1] * 4, [1.0] * 8, sample_weight=[1e300, 1e-300] * 4)


def test_a_row_of_zero_weight_is_absent_whatever_it_holds():
    curve = rocline.roc([0, 1, 7, 0], [1, 3, np.nan, 2], sample_weight=[1, 1, 0, 1])
    assert (curve.auc, curve.n_pos, curve.n_neg, curve.notes) == (1, 1, 2, ())


def test_batches_count_rows_from_their_start():
    columns = {"a": [1, 2, None], "b": [1, None, 3]}
    assert to_rows(columns, missing="drop", first_row=10).first_missing == ("b", 11)
    with pytest.raises(InputError, match="at row 12"):
        to_rows(columns, sample_weight=[1, 1, -1], first_row=10)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (([], [], []), "no rows"),
        (([1, 2], [0, 0], [1, 1]), "no positives"),
        (([1, 2], [1, 1], [1, -1]), "negatives has a negative value"),
        (([1, 2], [0.5, 1], [1, 1]), "positives has a fraction"),
        (([1, 2], [1, 1], [1]), "2 rows but negatives has 1"),
    ],
)
def test_bad_tables(table, message):
    with pytest.raises(InputError, match=message):
        rocline.from_counts(*table)


@pytest.mark.parametrize(
    ("method", "options", "message"),
    [
        ("cutoff", {"rule": "best"}, "'youden', 'closest'"),
        ("cutoff", {"min_specificity": 90}, "For 90%, write 0.9"),
        ("cutoff", {"min_specificity": "0.9"}, "not a finite number"),
        ("cutoff", {"min_specificity": np.array([0.8, 0.9])}, "not a finite number"),
        ("cutoff", {"min_specificity": 1, "min_sensitivity": 1}, "No threshold has"),
        ("cutoff", {"rule": "closest", "beta": 2}, "one cutoff"),
        ("cutoff", {"beta": 0}, "above 0"),
        ("cutoff", {"beta": 1e200}, "out of range"),
        ("cutoff", {"cost_fn": 10**400}, "not a finite number"),
        ("cutoff", {"prevalence": 1}, "below 1"),
        ("at", {"threshold": np.nan}, "not a score"),
        ("at", {"threshold": "high"}, "not a number"),
        ("partial_auc", {}, "one range"),
        ("partial_auc", {"fpr": 0.1}, "two numbers"),
        ("partial_auc", {"tpr": (1, 0.9)}, "lower end first"),
        ("gains", {"quantiles": 2.5}, "whole number"),
        ("assess", {"fpr": 12, "tpr": 72}, "For 12%, write 0.12"),
    ],
)
def test_bad_questions(method, options, message):
    with pytest.raises(InputError, match=message):
        getattr(rocline.roc(**GOOD), method)(**options)


def test_front_ends_spell_options_their_own_way():
    error = InputError(f"Use {option('pos_label', '2')}.").within("Column a")
    assert str(error) == "Column a: Use pos_label=2."
    assert error.spelled(lambda name, value: f"--{name} {value}") == "Column a: Use --pos_label 2."


def test_an_unknown_option_is_answered_with_the_known_ones():
    with pytest.raises(TypeError, match=r"no option 'weights'.*sample_weight"):
        rocline.roc_auc(**GOOD, weights=0.1)
    with pytest.raises(TypeError, match=r"no option 'fpr'.*min_specificity"):
        rocline.roc(**GOOD).cutoff(fpr=0.1)
