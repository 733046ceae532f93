"""A published curve with its numbers of cases is a table of ratings."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline

counts = st.lists(st.integers(0, 25), min_size=4, max_size=4).filter(lambda c: sum(c) > 1)


def both_ways(pos, neg):
    fpr, tpr = (np.cumsum(c)[:-1] / sum(c) for c in (neg, pos))
    published = rocline.from_points(fpr, tpr, n_pos=sum(pos), n_neg=sum(neg))
    return published, rocline.from_counts([4, 3, 2, 1], pos, neg)


def ends(estimate):
    return pytest.approx((estimate.low, estimate.high), abs=1e-6)


@given(counts, counts)
def test_intervals_are_those_of_the_table(pos, neg):
    published, table = both_ways(pos, neg)
    for method in (None, "delong", "newcombe"):
        own = published.auc_interval(method=method)
        assert (own.low, own.high) == ends(table.auc_interval(method=method))
    own, expected = (curve.cutoff(prevalence=0.2).intervals() for curve in (published, table))
    for name in ("sensitivity", "specificity", "youden"):
        assert (own[name].low, own[name].high) == ends(expected[name])


def test_the_test_is_that_of_the_tables():
    north, south = both_ways([30, 9, 5, 2], [3, 9, 20, 40]), both_ways([9, 5, 5, 4], [9, 9, 20, 30])
    own, expected = (rocline.compare_unpaired({"n": north[way], "s": south[way]}) for way in (0, 1))
    assert own.p_value == pytest.approx(expected.p_value)


def test_hanley_and_mcneils_ratings_from_their_rounded_points():
    # Their table 1 gives an area of 0.893 with a standard error of 0.032.
    fpr, tpr = "3.4 22.4 32.8 43.1", "64.7 86.3 90.2 94.1"
    interval = rocline.from_points(fpr, tpr, True, n_pos=51, n_neg=58).auc_interval()
    assert (interval.value, interval.se) == pytest.approx((0.893, 0.032), abs=0.0015)


def test_a_huge_study_is_known_only_as_well_as_its_rates_are_printed():
    # The area through one point is (1 + TPR - FPR) / 2, and each is off by up to half a step.
    for tpr, step in ((0.7, 0.01), (0.704, 0.001)):
        curve = rocline.from_points([0.2], [tpr], n_pos=10**12, n_neg=10**12)
        assert curve.auc_interval().se == pytest.approx(step / 8**0.5, rel=1e-3)
        assert curve.cutoff().intervals()["sensitivity"].high > tpr + step / 2


def test_the_numbers_of_cases_are_no_prevalence():
    curve = rocline.from_points([0.2], [0.7], n_pos=50, n_neg=50)
    assert "ppv" not in curve.cutoff().intervals()
    with pytest.raises(rocline.InputError, match="no prevalence"):
        curve.average_precision_interval()
    with pytest.raises(rocline.InputError, match="no cases to resample"):
        curve.auc_interval(method="bootstrap")


@pytest.mark.parametrize(
    ("cases", "message"),
    [({}, "n_pos="), ({"n_pos": 5}, "both"), ({"n_pos": 5, "n_neg": 2.5}, "n_neg")],
)
def test_an_interval_needs_both_numbers_whole(cases, message):
    with pytest.raises(rocline.InputError, match=message):
        rocline.from_points([0.2], [0.7], **cases).auc_interval()
