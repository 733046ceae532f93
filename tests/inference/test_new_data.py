"""Cutoffs and plans, checked against simulated studies whose truth is known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr

import rocline

from oracles.delong import binormal


def true_youden(threshold):
    return stats.norm.cdf(1.2 - threshold) - stats.norm.cdf(-threshold)


def test_correction_removes_most_of_a_cutoffs_flattery():
    rng, errors = np.random.default_rng(0), []
    for _ in range(300):
        point = rocline.roc(*binormal(rng, 30, 30)).cutoff()
        found, truth = point.validate(replicates=100, rng=rng), true_youden(point.threshold)
        assert found.threshold_low <= point.threshold <= found.threshold_high
        errors.append([found.apparent["youden"] - truth, found.corrected["youden"].value - truth])
    apparent, corrected = np.mean(errors, axis=0)
    assert apparent > 0.09
    assert abs(corrected) < apparent / 3


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_a_guarantee_holds_as_often_as_it_says(direction):
    rng, sign, kept = np.random.default_rng(1), 1 if direction == "higher" else -1, []
    for _ in range(600):
        labels, scores = binormal(rng, 100, 200)
        curve = rocline.roc(labels, sign * scores, direction=direction)
        strict = sign * curve.guaranteed_cutoff(max_fpr=0.1, confidence=0.9).threshold
        lax = sign * curve.guaranteed_cutoff(min_sensitivity=0.8, confidence=0.9).threshold
        kept.append([stats.norm.sf(strict) <= 0.1, stats.norm.cdf(1.2 - lax) >= 0.8])
    assert np.mean(kept, axis=0) == pytest.approx([0.93, 0.93], abs=0.04)


def test_a_guarantee_says_how_many_cases_it_needs():
    def guaranteed(n_neg):
        curve = rocline.from_counts([0, 1], [5, 5], [n_neg, 0])
        return curve.guaranteed_cutoff(max_fpr=1e-4)

    assert guaranteed(29_956).threshold == 1
    with pytest.raises(rocline.InputError, match="at least 29,956 negatives"):
        guaranteed(29_955)


def shift(auc):
    return 2**0.5 * stats.norm.ppf(auc)


@pytest.mark.parametrize(
    "options",
    [
        {"null": 0.7, "ratio": 2},
        {"versus": 0.7, "correlation": 0.5},
        {"versus": 0.65, "unpaired": True},
    ],
)
def test_planned_studies_have_their_power(options):
    plan, rng, rejected = rocline.power(0.8, **options), np.random.default_rng(2), []
    shared = (plan.correlation or 0) ** 0.5
    for _ in range(600):
        labels, (common, *own) = binormal(rng, plan.n_pos, plan.n_neg, 0, 3)
        a, b = shared * common + (1 - shared**2) ** 0.5 * np.array(own)
        a, b = a + shift(0.8) * labels, b + shift(plan.versus or 0.5) * labels
        if plan.design == "paired":
            test = rocline.compare(labels, {"a": a, "b": b})
        elif plan.design == "unpaired":
            curves = {"a": rocline.roc(labels, a), "b": rocline.roc(labels, b)}
            test = rocline.compare_unpaired(curves)
        else:
            test = rocline.roc(labels, a).auc_test(0.7)
        rejected.append(test.p_value < 0.05)
    assert np.mean(rejected) == pytest.approx(0.8, abs=0.05)


def test_a_planned_width_is_reached():
    plan, rng = rocline.power(0.85, width=0.1), np.random.default_rng(3)
    curves = (rocline.roc(*binormal(rng, plan.n_pos, plan.n_neg, shift(0.85))) for _ in range(200))
    widths = [each.high - each.low for each in map(rocline.Roc.auc_interval, curves)]
    assert np.mean(widths) == pytest.approx(0.1, rel=0.03)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"auc": 0.5}, "null hypothesis is true"),
        ({"auc": 0.8, "versus": 0.7}, "Say how the two curves are sampled"),
        ({"auc": 0.8, "n_pos": 20, "power": 0.9}, "does not go with"),
        ({}, "To find a sample size"),
    ],
)
def test_plans_that_make_no_sense(options, message):
    with pytest.raises(rocline.InputError, match=message):
        rocline.power(**options)


def test_validation_covers_a_rate_that_is_constrained_near_1():
    rng, hits = np.random.default_rng(8), []
    for _ in range(100):
        point = rocline.roc(*binormal(rng, 50, 50)).cutoff(min_specificity=0.99)
        found = point.validate(replicates=50, rng=rng)
        rate = found.corrected["specificity"]
        hits.append(
            [
                rate.low <= ndtr(point.threshold) <= rate.high,
                found.threshold_low <= 2.326 <= found.threshold_high,
            ]
        )
    assert np.mean(hits, axis=0).min() >= 0.92


def test_the_interval_of_youdens_threshold_is_finite_and_covers():
    rng, covered = np.random.default_rng(11), []
    for _ in range(50):
        curve = rocline.roc(*binormal(rng, 36, 36, 1.8))
        found = curve.cutoff().validate(replicates=100, rng=rng)
        assert np.isfinite(found.threshold_high)
        covered.append(found.threshold_low <= 0.9 <= found.threshold_high)
    assert np.mean(covered) >= 0.92
