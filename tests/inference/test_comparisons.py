"""Differences between curves."""

import numpy as np
import pytest
from hypothesis import given
from scipy import stats

import rocline

from oracles.delong import binormal, delong_covariance, tied_markers


def named(markers):
    return dict(zip("abcd", markers, strict=False))


@given(tied_markers(3))
def test_covariance_is_that_of_the_matrix_of_pairs(case):
    labels, markers = case
    result = rocline.compare(labels, named(markers))
    assert result.covariance == pytest.approx(delong_covariance(labels, markers), abs=1e-15)
    assert [(pair.first, pair.second) for pair in result.pairs] == [*map(tuple, ["ab", "ac", "bc"])]


@given(tied_markers(3))
def test_frequencies_equal_the_expanded_rows(case):
    labels, (*markers, counts) = case
    counted = rocline.compare(labels, named(markers), frequency=counts + 1)
    expanded = rocline.compare(labels.repeat(counts + 1), named(np.repeat(markers, counts + 1, 1)))
    assert counted.covariance == pytest.approx(expanded.covariance, abs=1e-15)


def test_the_test_of_all_and_holms_adjustment():
    labels, markers = binormal(np.random.default_rng(0), 60, 80, np.c_[[1.5, 1, 0.9, 0.3]], 4)
    result = rocline.compare(labels, named(markers), method="delong")
    contrast = np.diff(np.eye(4), axis=0)
    gaps = contrast @ list(result.values.values())
    covariance = contrast @ delong_covariance(labels, markers) @ contrast.T
    statistic = gaps @ np.linalg.solve(covariance, gaps)
    assert (result.statistic, result.df) == (pytest.approx(statistic), 3)
    assert result.p_value == pytest.approx(stats.chi2.sf(statistic, 3))
    adjusted = 0
    for place, pair in enumerate(sorted(result.pairs, key=lambda pair: pair.p_value)):
        adjusted = min(max(adjusted, (6 - place) * pair.p_value), 1)
        assert pair.p_holm == pytest.approx(adjusted)


def test_identical_rankings_give_p_1():
    labels, scores = binormal(np.random.default_rng(1), 20, 20)
    result = rocline.compare(labels, {"a": scores, "b": np.exp(scores)})
    assert result.p_value == result.pairs[0].p_value == 1


def test_a_difference_without_variance_has_no_p_value():
    result = rocline.compare([0, 0, 1, 1], {"a": [1, 2, 3, 4], "b": [1, 1, 1, 1]})
    assert (result.pairs[0].difference, result.p_value, result.pairs[0].p_value) == (
        0.5,
        None,
        None,
    )
    assert "undefined" in result.notes[0]


def test_a_reversed_marker_is_not_flipped():
    a, b = [1, 3, 2, 6, 4, 8, 5, 9, 7, 12, 10, 11], [7, 2, 9, 4, 11, 8, 1, 6, 3, 10, 5, 12]
    (pair,) = rocline.compare([0] * 6 + [1] * 6, {"a": a, "b": b}).pairs
    assert (pair.difference, pair.p_value) == pytest.approx((17 / 36, 0.005819816954009862))


@pytest.mark.parametrize(("rows", "most"), [(150, 1e-30), (50_000, 1e-300)])
def test_tiny_p_values_do_not_round_to_0(rows, most):
    labels, markers = binormal(np.random.default_rng(2), rows, rows, np.c_[[3, 0]], 2)
    result = rocline.compare(labels, named(markers))
    assert 0 < result.p_value < most
    assert 0 < result.pairs[0].p_value < most


def test_a_row_that_one_marker_lacks_is_left_out_of_all():
    labels, markers = binormal(np.random.default_rng(3), 20, 20, markers=2)
    markers[1, :3] = np.nan
    result = rocline.compare(labels, named(markers), missing="drop")
    assert (result.n_rows, result.n_pos) == (37, 17)
    assert result.values["a"] == rocline.roc_auc(labels[3:], markers[0, 3:])


@pytest.mark.parametrize("measure", [{}, {"fpr": (0, 0.2)}, {"measure": "average_precision"}])
def test_the_paired_bootstrap_agrees_with_the_formula(measure):
    labels, (a, noise) = binormal(np.random.default_rng(4), 300, 300, markers=2)
    markers = {"a": a, "b": a + noise}
    resampled = rocline.compare(labels, markers, method="bootstrap", rng=0, **measure).pairs[0]
    formula = rocline.compare(labels, markers, method="delong", **measure).pairs[0]
    assert resampled.difference == formula.difference
    assert resampled.se == pytest.approx(formula.se, rel=0.1)


def test_many_curves_on_few_cases_raise_few_false_alarms():
    rng, results = np.random.default_rng(5), []
    for _ in range(200):
        labels, markers = binormal(rng, 50, 50, markers=20)
        results.append(rocline.compare(labels, dict(enumerate(markers))))
    assert np.mean([result.p_value < 0.05 for result in results]) <= 0.08
    assert "Hotelling" in results[0].method.wording


def two_markers(n_pos, n_neg, seed=6):
    labels, markers = binormal(np.random.default_rng(seed), n_pos, n_neg, np.c_[[1.2, 0.8]], 2)
    return labels, named(markers)


@pytest.mark.parametrize("sizes", [(8, 200), (60, 90)])
@pytest.mark.parametrize("paired", [True, False])
def test_a_margin_at_the_lower_limit_has_half_the_level(sizes, paired):
    labels, scores = two_markers(*sizes)
    curves = {name: rocline.roc(labels, own) for name, own in scores.items()}
    compare, data = (
        (rocline.compare, (labels, scores)) if paired else (rocline.compare_unpaired, [curves])
    )
    (pair,) = compare(*data, reference="a").pairs
    assert (pair.first, pair.method.published) == ("b", sizes[0] > 8)
    result = compare(*data, reference="a", alternative="greater", margin=-pair.low)
    assert result.p_value == pytest.approx(0.025, rel=1e-5)


def test_the_guard_only_widens_a_paired_interval():
    for seed in range(20):
        data = two_markers(6, 100, seed)
        guarded, classical = (rocline.compare(*data, method=m).pairs[0] for m in (None, "delong"))
        assert guarded.low <= classical.low < classical.high <= guarded.high
        assert guarded.p_value >= classical.p_value


def test_five_positives_raise_few_false_alarms():
    rng, found = np.random.default_rng(7), []
    for _ in range(150):
        labels, markers = binormal(rng, 5, 200, markers=4)
        curves = {
            "few": rocline.roc(labels, markers[0]),
            "many": rocline.roc(*binormal(rng, 200, 200)),
        }
        results = rocline.compare(labels, named(markers)), rocline.compare_unpaired(curves)
        found.append([result.p_value < 0.05 for result in results])
    assert np.mean(found, axis=0).max() <= 0.07


def test_six_and_six_with_unrelated_scores_raise_few_false_alarms():
    rng, labels = np.random.default_rng(8), np.arange(12) < 6
    runs = [named(rng.normal(size=(2, 12))) for _ in range(1000)]
    default, classical = (
        np.mean([rocline.compare(labels, run, method=method).p_value < 0.05 for run in runs])
        for method in (None, "delong")
    )
    assert default <= 0.07
    assert default < classical


@pytest.mark.parametrize("sizes", [(30, 30), (50, 50), (60, 90)])
def test_ordinary_studies_get_the_classical_test(sizes):
    for seed in range(10):
        data = binormal(np.random.default_rng(seed), *sizes, np.c_[[1.8, 1.8]], 2)
        default, classical = (
            rocline.compare(data[0], named(data[1]), method=method) for method in (None, "delong")
        )
        assert default.pairs == classical.pairs


def test_a_margin_near_1_raises_few_false_claims():
    rng, shifts = np.random.default_rng(9), np.c_[stats.norm.ppf([0.94, 0.99]) * 2**0.5]
    runs = (binormal(rng, 30, 30, shifts, 2) for _ in range(300))
    results = [rocline.compare(y, named(s), alternative="greater", margin=0.05) for y, s in runs]
    assert np.mean([result.p_value < 0.05 for result in results]) <= 0.07


def test_agreeing_on_ten_cases_does_not_show_non_inferiority():
    labels, calls = np.arange(10) < 5, np.array([1, 1, 1, 1, 0, 1, 0, 0, 0, 0])
    asked = {"alternative": "greater", "margin": 0.02}
    few, many = (
        rocline.compare(labels, {"a": calls, "b": calls}, frequency=[copies] * 10, **asked)
        for copies in (1, 500)
    )
    assert few.p_value > 0.3
    assert many.p_value < 0.001
    assert not few.notes
    classical = rocline.compare(labels, {"a": calls, "b": calls}, method="delong", **asked)
    assert classical.p_value is None
