"""The test against 0.5, by enumeration and beside SciPy."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rocline
from rocline.inference import mann_whitney

SIDES = ("two-sided", "greater", "less")


def labels(n_pos, n_neg):
    return np.arange(n_pos + n_neg) < n_pos


def test_three_positives_above_100_negatives():
    test = rocline.roc(labels(3, 100), -np.arange(103)).auc_test()
    assert test.p_value == pytest.approx(2 / math.comb(103, 3))
    assert test.method == "exact Mann-Whitney"


@given(
    st.lists(st.integers(0, 6), min_size=4, max_size=10), st.integers(2, 8), st.sampled_from(SIDES)
)
def test_small_samples_equal_every_permutation(scores, n_pos, side):
    n_pos, ranks = min(n_pos, len(scores) - 2), stats.rankdata(scores)
    sums = np.array([sum(chosen) for chosen in itertools.combinations(ranks, n_pos)])
    above, below = np.mean(sums >= ranks[:n_pos].sum()), np.mean(sums <= ranks[:n_pos].sum())
    expected = {"greater": above, "less": below, "two-sided": min(2 * above, 2 * below, 1)}[side]
    y = labels(n_pos, len(scores) - n_pos)
    assert rocline.roc(y, scores).auc_test(alternative=side).p_value == pytest.approx(expected)
    screened = rocline.markers(y, {"a": scores}, alternative=side)
    assert screened.p_value[0] == pytest.approx(expected)


@pytest.mark.parametrize("side", SIDES)
@pytest.mark.parametrize(
    ("n_pos", "n_neg", "method"), [(5, 500, "exact"), (60, 19, "exact"), (50, 90, "asymptotic")]
)
def test_continuous_scores_equal_scipy(n_pos, n_neg, method, side):
    y = labels(n_pos, n_neg)
    scores = np.random.default_rng(0).normal(y[:, None] * [-1, 0, 0.4, 2])
    expected = stats.mannwhitneyu(scores[y], scores[~y], alternative=side, method=method).pvalue
    assert rocline.markers(y, scores, alternative=side).p_value == pytest.approx(expected, 1e-7)
    own = [rocline.roc(y, column).auc_test(alternative=side).p_value for column in scores.T]
    assert own == pytest.approx(expected, 1e-7)


def test_a_binary_score_gets_fishers_test():
    test = rocline.from_counts([1, 0], [4, 26], [3, 297]).auc_test(alternative="greater")
    assert test.p_value == pytest.approx(stats.fisher_exact([[4, 26], [3, 297]], "greater").pvalue)


@pytest.mark.parametrize(
    "chances", [[0.97, 0.03], [0.9, 0.05, 0.03, 0.02], [0.2] * 5, [1 / 60] * 60]
)
def test_the_saddlepoint_is_near_the_exact_p_value_and_not_far_below(chances):
    rng, y = np.random.default_rng(1), labels(12, 120)
    scores = rng.choice(len(chances), (132, 90), p=chances)
    scores[:12] = np.maximum(scores[:12], rng.choice(len(chances), (12, 90)) * (np.arange(90) % 2))
    exact = rocline.markers(y, scores).p_value
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(mann_whitney, "_MOST_WORK", 0)
        ratios = (rocline.markers(y, scores).p_value / exact)[exact < 0.2]
    assert len(ratios) > 10
    assert 0.8 < ratios.min() <= np.median(ratios) < 3


@pytest.mark.parametrize("weighted", [False, True])
def test_sparse_noise_is_seldom_discovered(weighted):
    rng, y = np.random.default_rng(2), labels(30, 300)
    options = {"sample_weight": rng.uniform(1, 2, 330)} if weighted else {}
    runs = [rocline.markers(y, rng.random((330, 500)) < 0.02, **options) for _ in range(20)]
    assert sum(run.q_value.min() < 0.05 for run in runs) <= 2


def test_a_long_tied_table_is_merged_without_harm():
    y, scores = labels(8, 60_000), np.random.default_rng(3).normal(size=60_008)
    scores[:8] += 1
    exact, rounded = (rocline.roc(y, s).auc_test() for s in (scores, scores.round(5)))
    assert (exact.method, rounded.method) == (mann_whitney.EXACT, mann_whitney.SADDLEPOINT)
    assert rounded.p_value == pytest.approx(exact.p_value, rel=0.03)


def test_weights_clusters_and_other_nulls_get_the_intervals_test():
    y, scores = labels(20, 20), np.arange(40) % 7
    for test in (
        rocline.roc(y, scores, sample_weight=1 + scores % 2).auc_test(),
        rocline.roc(y, scores, cluster=np.arange(40) // 2).auc_test(),
        rocline.roc(y, scores).auc_test(0.6),
        rocline.roc(y, scores).auc_test(method="wilson"),
    ):
        assert test.method.startswith("Wilson")


def test_unlike_spreads_raise_few_false_alarms():
    y = labels(20, 200)
    scores = np.random.default_rng(4).normal(size=(600, 220)) * np.where(y, 2, 1)
    tests = [rocline.roc(y, row).auc_test() for row in scores]
    unguarded = stats.mannwhitneyu(scores[:, y], scores[:, ~y], axis=1).pvalue
    assert np.mean([test.p_value < 0.05 for test in tests]) <= 0.07 < np.mean(unguarded < 0.05)
    assert any("spreads differ" in test.sentence for test in tests)


def test_one_weight_for_each_class_changes_no_p_value():
    y, scores = labels(5, 30), np.random.default_rng(5).integers(0, 9, (35, 4))
    weighted = rocline.markers(y, scores, sample_weight=np.where(y, 2, 7))
    assert weighted.p_value.tolist() == rocline.markers(y, scores).p_value.tolist()
