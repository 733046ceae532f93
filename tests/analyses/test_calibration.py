"""Calibration against R, direct sums and its own other routes."""

import json
import pickle
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import special, stats

import rocline
from rocline.analyses.calibration import calibration_of
from rocline.inputs.sample import to_sample
from rocline.measures.outcomes import Outcomes, condense
from rocline.ranking.counts import Counts
from rocline.ranking.tally import tally

from support import reference

ESTIMATES = ("intercept", "slope", "observed_expected", "brier")


def simulated(size, seed=0):
    rng = np.random.RandomState(seed)
    log_odds = rng.normal(-1.5, 1.5, size)
    return rng.uniform(size=size) < special.expit(0.2 + 0.7 * log_odds), special.expit(log_odds)


def numbers(fit):
    ends = [
        getattr(getattr(fit, name), end) for name in ESTIMATES for end in ("value", "low", "se")
    ]
    tables = [table[name] for table in (fit.curve, fit.table) for name in table]
    return np.concatenate([ends, fit.knots, *tables])


def test_birth_weights_match_r():
    rows = pd.read_csv(reference("birthwt.csv"))
    r = json.loads(reference("birthwt.json").read_text())
    fit = rocline.calibration(rows.y, rows.risk)
    assert fit.brier.value == pytest.approx(r["brier"], abs=1e-12)
    assert fit.observed_expected.value == pytest.approx(r["observed_over_expected"], abs=1e-12)
    for own, theirs in (
        (fit.intercept, r["intercept_with_slope_fixed_at_1"]),
        (fit.slope, r["slope"]),
    ):
        assert (own.value, own.se) == pytest.approx((theirs["value"], theirs["se"]), abs=1e-5)


def test_simulated_risks_match_recorded_r_values():
    # From glm and from lrm with rcs at the same knots, in R 4.2 with rms 6.5.
    fit = rocline.calibration(*simulated(300), method="wald")
    found = (fit.intercept.value, fit.intercept.low, fit.slope.value, fit.slope.high)
    assert found == pytest.approx((0.7146696, 0.4352681, 0.7696816, 0.9825947), abs=1e-5)
    assert [fit.curve[name][30] for name in fit.curve] == pytest.approx(
        [0.05636536, 0.1396018, 0.08390109, 0.223269], abs=1e-5
    )


@pytest.mark.parametrize("weighted", [False, True])
def test_condensed_pieces_agree_with_every_row(weighted):
    y, risk = simulated(80_000)
    risk[:50], risk[50:60], risk[60:9000] = 0, 1, risk[60:9000].round(2)
    weight = np.random.default_rng(0).lognormal(size=len(y)) if weighted else None
    sample, sizes = to_sample(y, risk, sample_weight=weight), (int(y.sum()), int((~y).sum()))
    exact = numbers(calibration_of(Outcomes.of_sample(sample), sizes, groups=7))
    whole = rocline.calibration(y, risk, sample_weight=weight, groups=7)
    assert numbers(whole) == pytest.approx(exact, rel=1e-7, abs=1e-12)
    assert len(whole._rows.risk) < 25_000

    table, parts = tally(sample, keep_rows=True), []
    for start, stop in ((0, 10), (10, 30_000), (30_000, len(table.scores))):
        squares = table.squares and tuple(own[start:stop] for own in table.squares)
        totals = (own[start : stop + 1] for own in (table.tp, table.fp))
        piece = Counts(*totals, table.scores[start:stop], squares=squares)
        parts.append(condense(piece, table.total_pos + table.total_neg, 7))
    joined = calibration_of(Outcomes.joined(parts), sizes, groups=7)
    assert numbers(joined) == pytest.approx(exact, rel=1e-7, abs=1e-12)


def test_frequencies_are_repeated_rows_and_equal_weights_change_nothing():
    y, risk = simulated(200)
    times = np.arange(200) % 4
    repeated = numbers(rocline.calibration(y.repeat(times), risk.repeat(times)))
    assert numbers(rocline.calibration(y, risk, frequency=times)) == pytest.approx(repeated)
    plain, weighted = (rocline.calibration(y, risk, sample_weight=w) for w in (None, [7.5] * 200))
    for name in ESTIMATES:
        assert getattr(weighted, name).low == pytest.approx(getattr(plain, name).low)
    assert weighted.table["p_value"] == pytest.approx(plain.table["p_value"])


def test_a_weight_far_below_the_others_keeps_its_row():
    fit = rocline.calibration([1, 1, 0], [0.9, 0.1, 0.5], sample_weight=[1, 1e-20, 1])
    assert fit.table["observed"].tolist() == [1, 0, 1]


def test_copies_within_a_cluster_add_no_precision():
    y, risk = simulated(600)
    once = rocline.calibration(y, risk)
    copied = rocline.calibration(y.repeat(3), risk.repeat(3), cluster=np.arange(1800) // 3)
    for name in ESTIMATES:
        own, other = getattr(copied, name), getattr(once, name)
        assert own.high - own.low == pytest.approx(other.high - other.low, rel=0.1)
    assert copied.table["high"] == pytest.approx(once.table["high"], rel=0.05)


def test_a_rating_scale_gets_a_row_per_grade_with_both_tests():
    cases, defaults = np.array([500, 300, 50]), np.array([0, 9, 4])
    risks = [Decimal("0.001"), Decimal("0.02"), Decimal("0.1")]
    rows = {
        "y_true": [1] * 3 + [0] * 3,
        "risk": risks * 2,
        "frequency": [*defaults, *cases - defaults],
    }
    for grade in (None, list("ABC") * 2):
        table, risk = rocline.calibration(**rows, grade=grade).table, np.array(risks, float)
        assert table["events"].tolist() == defaults.tolist()
        assert table["p_value"] == pytest.approx(stats.binom.sf(defaults - 1, cases, risk))
        jeffreys = stats.beta.cdf(risk, defaults + 0.5, cases - defaults + 0.5)
        assert table["p_jeffreys"] == pytest.approx(jeffreys)
        exact = stats.binomtest(9, 300).proportion_ci()
        assert (table["low"][1], table["high"][1]) == pytest.approx(tuple(exact))
    assert table["group"].tolist() == list("ABC")


def test_certain_risks_are_left_out_of_the_fits_openly():
    y, risk = simulated(100)
    all_y, all_risk = np.r_[y, 1, 0, 1], np.r_[risk, 0, 0, 1]
    fit = rocline.calibration(all_y, all_risk)
    assert fit.slope.value == pytest.approx(rocline.calibration(y, risk).slope.value)
    assert fit.brier.value == pytest.approx(np.mean((all_y - all_risk) ** 2))
    assert "exactly 0 or 1 for 3 cases, and that certainty was wrong for 1." in fit.notes[0]


def test_separation_is_seen_however_many_risks_there_are():
    risk = np.linspace(0.01, 0.99, 20_000)
    fit = rocline.calibration(risk > 0.4321, risk)
    assert fit.slope is None
    assert "separate" in fit.notes[0]


@pytest.mark.parametrize(
    ("risk", "options", "words"),
    [
        ([5, 50, 20], {}, "divide them by 100"),
        ([-0.1, 0.5, 0.2], {}, "from 0 to 1"),
        ([0.1, np.nan, 0.2], {}, "missing"),
        ([0.1, 0.5, 0.2], {"groups": 2, "grade": "abc"}, "not both"),
    ],
)
def test_refusals(risk, options, words):
    with pytest.raises(rocline.InputError, match=words):
        rocline.calibration([0, 1, 0], risk, **options)


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.lists(st.tuples(st.booleans(), st.floats(0, 1)), max_size=12), st.floats(0, 1))
def test_any_risks_give_numbers_or_a_note(rows, other):
    y, risk = zip((True, other), (False, 0.5), *rows, strict=True)
    fit = pickle.loads(pickle.dumps(rocline.calibration(y, risk)))
    for estimate in (getattr(fit, name) for name in ESTIMATES):
        assert fit.notes if estimate is None else estimate.low <= estimate.value <= estimate.high
    assert fit.table["cases"].sum() == len(y)
    assert "nan" not in repr(fit)
    json.dumps(fit.to_dict(), allow_nan=False)


def test_a_missing_grade_changes_only_the_table():
    y, risk = simulated(300)
    grade, weight = np.where(np.arange(300) < 20, np.nan, risk > 0.2), np.linspace(9, 1, 300)
    fit = rocline.calibration(y, risk, grade=grade, sample_weight=weight, missing="drop")
    assert fit.slope.value == rocline.calibration(y, risk, sample_weight=weight).slope.value
    assert fit.table["cases"].sum() == pytest.approx(weight[20:].sum())
    assert "20 rows with no grade" in fit.notes[-1]
    with pytest.raises(rocline.InputError, match="grade has 20 missing"):
        rocline.calibration(y, risk, grade=grade)


def test_wald_limits_of_the_means_are_the_usual_ones():
    y, risk = simulated(300)
    fit = rocline.calibration(y, risk, method="wald")
    assert fit.brier.se == pytest.approx(np.std((y - risk) ** 2) / 300**0.5)
    residual = (y - risk * y.sum() / risk.sum()) / risk.mean()
    assert fit.observed_expected.se == pytest.approx(np.std(residual) / 300**0.5)
