"""Comparisons at cutoffs, at a fixed rate and of whole curves."""

import itertools
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from scipy import stats

import rocline
from rocline import InputError
from rocline.inference import venkatraman
from rocline.inference.paired_rates import RateAt

from oracles.delong import binormal, tied_markers
from support import reference

# Of 451 positives, 68 are found by the first test alone and 12 by the second alone.
CELLS = {"y": [1, 1, 1, 1, 0, 0], "a": [1, 1, 0, 0, 0, 1], "b": [1, 0, 1, 0, 0, 0]}
COUNTS = [329, 68, 12, 42, 20, 3]


def counted(**options):
    tests = {name: CELLS[name] for name in "ab"}
    return rocline.compare_at(CELLS["y"], tests, thresholds=1, frequency=COUNTS, **options)


def test_equal_dtcompair():
    rows = pd.read_csv(reference("paired-tests.csv"))
    expected = json.loads(reference("paired-tests.json").read_text())
    pair = rocline.compare_at(rows.d, rows[["y2", "y1"]], thresholds={"y1": 1, "y2": 1}).pairs[0]
    for name, own in expected.items():
        found = getattr(pair, name)
        assert found.difference == pytest.approx(own["second"] - own["first"])
        assert found.p_value == pytest.approx(own["exact_mcnemar_p"])
        assert [found.low, found.high] == pytest.approx(
            own["second_minus_first_tango_95"], abs=1e-6
        )


@pytest.mark.parametrize("side", ["two-sided", "greater", "less"])
def test_mcnemars_test_is_the_binomial_test_of_the_discordant(side):
    pair = counted(alternative=side).pairs[0]
    assert pair.sensitivity.p_value == pytest.approx(
        stats.binomtest(68, 80, alternative=side).pvalue
    )
    assert pair.specificity.p_value == pytest.approx(stats.binomtest(0, 3, alternative=side).pvalue)


def test_a_margin_at_tangos_limit_has_half_the_level():
    low = counted(reference="a").pairs[0].sensitivity.low
    pair = counted(reference="a", alternative="greater", margin=-low).pairs[0]
    assert (pair.first, pair.sensitivity.p_value) == ("b", pytest.approx(0.025))


def test_tests_that_always_agree_still_have_an_interval():
    pair = rocline.compare_at([1] * 9 + [0], dict.fromkeys("ab", range(10)), thresholds=3).pairs[0]
    reach = 1.959964**2 / (9 + 1.959964**2)
    assert (pair.sensitivity.p_value, pair.sensitivity.high) == (1, pytest.approx(reach))


@given(tied_markers(2))
def test_rates_at_a_fixed_rate_are_those_of_each_curve(case):
    labels, (a, b) = case
    for fixed, sought in itertools.permutations(("sensitivity", "specificity")):
        found = rocline.compare_at(labels, {"a": a, "b": b}, **{fixed: 0.75}, replicates=10, rng=0)
        own = getattr(rocline.roc(labels, a), f"{sought}_interval")(**{fixed: 0.75})
        assert found.rates[sought]["a"] == pytest.approx(own.value)


def test_the_guard_at_a_fixed_rate_fades_in_large_samples():
    labels, markers = binormal(np.random.default_rng(0), 400, 400, markers=2)
    options = {"specificity": 0.9, "replicates": 200, "rng": 0}
    guarded, classical = (
        rocline.compare_at(labels, dict(enumerate(markers)), method=m, **options)
        .pairs[0]
        .sensitivity
        for m in (None, "bootstrap")
    )
    assert 0 < guarded.high - classical.high < 0.001


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Say where to compare"),
        ({"thresholds": {"a": 1}}, "one for each"),
        ({"thresholds": 1, "sample_weight": COUNTS}, "sample_weight"),
        ({"thresholds": 1, "cluster": COUNTS}, "cluster"),
        ({"thresholds": 1, "rng": 0}, "no effect"),
        ({"thresholds": 1, "margin": 0.1}, "one-sided"),
        ({"thresholds": 1, "reference": "c"}, "none of 'a' and 'b'"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(InputError, match=message):
        rocline.compare_at(CELLS["y"], {name: CELLS[name] for name in "ab"}, **options)


def test_venkatramans_test_equals_procs():
    rows = np.arange(1, 21)
    scores = {"a": rows * 7 % 23, "b": rows * 11 % 29 + 14.5 * (rows <= 8)}
    (pair,) = rocline.compare_curves(rows <= 8, scores, replicates=4000, rng=0).pairs
    assert (pair.statistic, pair.p_value) == (68, pytest.approx(0.072, abs=0.02))


@given(tied_markers(3))
def test_venkatramans_test_ignores_how_the_rows_are_listed(case):
    labels, (a, b, counts) = case
    options = {"replicates": 20, "rng": 1}
    listed = rocline.compare_curves(labels, {"a": a, "b": b}, frequency=counts + 1, **options)
    labels, a, b = (column.repeat(counts + 1)[::-1] for column in (labels, a, b))
    assert rocline.compare_curves(labels, {"a": a, "b": b}, **options).pairs == listed.pairs


def test_venkatramans_test_finds_crossing_curves_of_equal_area():
    rng, labels = np.random.default_rng(1), np.arange(400) < 200
    scores = {
        s: rng.normal(labels * 0.67 * np.hypot(1, s), np.where(labels, s, 1)) for s in (0.3, 3)
    }
    assert rocline.compare(labels, scores).p_value > 0.05
    assert rocline.compare_curves(labels, scores, replicates=200, rng=0).pairs[0].p_value < 0.01


def large_pair(size, n_pos, digits=9):
    rng, labels = np.random.default_rng(size + n_pos), np.arange(size) < n_pos
    a, b = rng.normal(size=(2, size)) + rng.normal(labels * 2.0)
    return labels, {"a": a, "b": b.round(digits)}


@pytest.mark.parametrize(("n_pos", "digits"), [(15, 9), (2000, 9), (600, 1)])
def test_bands_give_the_p_value_of_every_rank(n_pos, digits, monkeypatch):
    data = large_pair(5001, n_pos, digits)
    banded = rocline.compare_curves(*data, replicates=1000, rng=0)
    monkeypatch.setattr(venkatraman, "_MOST_UNBANDED", 5001)
    whole = rocline.compare_curves(*data, replicates=1000, rng=0)
    assert ("bands" in banded.method, "bands" in whole.method) == (True, False)
    assert banded.pairs[0].statistic == whole.pairs[0].statistic
    assert banded.pairs[0].p_value == pytest.approx(whole.pairs[0].p_value, abs=0.07)


def test_bands_give_one_answer_for_counted_rows_and_any_threads(monkeypatch):
    labels, scores = large_pair(3000, 900)
    counts, options = np.arange(3000) % 3 + 1, {"replicates": 200, "rng": 1}
    monkeypatch.setenv("ROCLINE_NUM_THREADS", "1")
    listed = rocline.compare_curves(labels, scores, frequency=counts, **options)
    monkeypatch.setenv("ROCLINE_NUM_THREADS", "2")
    rows = {name: own.repeat(counts)[::-1] for name, own in scores.items()}
    assert (
        rocline.compare_curves(labels.repeat(counts)[::-1], rows, **options).pairs == listed.pairs
    )


def test_permutations_that_would_take_minutes_are_refused():
    with pytest.raises(InputError, match="up to 200,000 permutations"):
        rocline.compare_curves(*large_pair(6000, 100), replicates=200_001)


@pytest.mark.parametrize(
    "fixed",
    [
        {"specificity": 0.9},
        {"sensitivity": 0.6},
        {"specificity": 0.8, "sample_weight": (np.arange(6000) % 4 + 1) / 1000},
        {"specificity": 0.8, "cluster": np.arange(6000) // 3 * 7 - 50},
    ],
)
def test_cases_far_from_a_fixed_rate_can_be_merged(fixed, monkeypatch):
    data = large_pair(6000, 2000, 1)
    ((_, near),) = rocline.compare_at(*data, **fixed, rng=0).differences
    monkeypatch.delattr(RateAt, "corners")
    ((_, whole),) = rocline.compare_at(*data, **fixed, rng=0).differences
    assert near.difference == whole.difference
    assert near.se == pytest.approx(whole.se, rel=0.07)
