"""Several cutoffs of one score, and plans for a rate."""

import numpy as np
import pytest
from scipy import stats

import rocline
from rocline import InputError

CURVE = rocline.from_counts([1, 2, 3, 4], [5, 10, 15, 20], [40, 25, 10, 5])


def test_koopmans_interval_equals_his_example():
    ratio = rocline.from_counts([1, 0], [36, 4], [16, 64]).at(1).intervals()["lr_positive"]
    assert (ratio.value, ratio.low, ratio.high) == pytest.approx((4.5, 2.94, 7.15), abs=0.005)


@pytest.mark.parametrize("direction", ["higher", "lower"])
@pytest.mark.parametrize("sampling", ["plain", "sample_weight", "cluster"])
def test_a_zone_is_a_test_that_calls_only_its_cases_positive(sampling, direction):
    rng, labels = np.random.default_rng(0), np.arange(120) % 3 == 0
    scores = rng.normal(labels).round(1)
    options = {} if sampling == "plain" else {sampling: rng.integers(1, 30, 120)}
    found = rocline.roc(labels, scores, direction=direction, **options).zones([0, 1])
    grey = (scores >= 0) & (scores < 1) if direction == "higher" else (scores > 0) & (scores <= 1)
    expected = rocline.roc(labels, grey * 1, **options).at(1).intervals()
    ratio, wanted = found.zones[1].likelihood_ratio, expected["lr_positive"]
    assert (ratio.low, ratio.high) == pytest.approx((wanted.low, wanted.high))
    assert found.grey_share == pytest.approx(np.average(grey, weights=options.get("sample_weight")))


def test_the_grey_zone_lies_between_the_best_cutoffs_that_meet_each_limit():
    found = CURVE.grey_zone(rule_out=0.9, rule_in=0.9, prevalence=0.1)
    assert [zone.condition for zone in found.zones] == [">= 4", ">= 2 and < 4", "< 2"]
    assert found.grey_share == pytest.approx(0.1 * 25 / 50 + 0.9 * 35 / 80)
    assert found.zones[2].probability.value == pytest.approx(0.01 / (0.01 + 0.45))
    assert CURVE.grey_zone(rule_out=0.6, rule_in=0.6).grey_share == 0


def test_an_empty_zone_is_explained():
    found = CURVE.zones([2.2, 2.7])
    assert found.zones[1].likelihood_ratio is None
    assert "No case is >= 2.2 and < 2.7" in found.notes[0]


def test_both_cutoffs_take_the_same_limits():
    assert CURVE.cutoff(max_fpr=0.1) == CURVE.cutoff(min_specificity=0.9)
    assert CURVE.guaranteed_cutoff(max_fpr=0.2) == CURVE.guaranteed_cutoff(min_specificity=0.8)
    with pytest.raises(InputError, match="not both"):
        CURVE.cutoff(max_fpr=0.1, min_specificity=0.9)


def test_buderers_sample_size():
    plan = rocline.power(sensitivity=0.9, width=0.1, prevalence=0.2, method="buderer")
    assert (plan.n_pos, plan.n_total) == (139, 695)


@pytest.mark.parametrize("side", ["greater", "two-sided"])
def test_a_rates_power_is_that_of_the_exact_test(side):
    plan = rocline.power(specificity=0.9, null_rate=0.75, alternative=side)
    hits, level = np.arange(plan.n_neg + 1), 0.05 if side == "greater" else 0.025
    rejects = stats.binom.sf(hits - 1, plan.n_neg, 0.75) <= level
    assert plan.power == pytest.approx(stats.binom.pmf(hits[rejects], plan.n_neg, 0.9).sum(), 1e-5)
    fewer = rocline.power(specificity=0.9, null_rate=0.75, alternative=side, n_neg=plan.n_neg - 1)
    assert fewer.power < 0.8 <= plan.power
