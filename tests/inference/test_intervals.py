"""The uncertainty of one curve."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import optimize, stats

import rocline
from rocline import InputError
from rocline.inference.p_values import chi_square_p
from rocline.ranking import threads

from oracles.delong import binormal, delong_covariance, tied_markers

FORMULAS = ["wilson", "delong", "logit", "newcombe"]


def ends(estimate):
    return estimate.low, estimate.high


@given(tied_markers())
def test_variance_is_that_of_the_matrix_of_pairs(case):
    labels, markers = case
    curve = rocline.roc(labels, markers[0])
    expected = delong_covariance(labels, markers).item()
    assert curve.auc_interval().se ** 2 == pytest.approx(expected, abs=1e-15)
    for method in FORMULAS:
        low, high = ends(curve.auc_interval(method=method))
        assert 0 <= low <= curve.auc + 1e-15
        assert curve.auc - 1e-15 <= high <= 1


def every_interval(curve):
    point = curve.at(3).intervals()
    return np.ravel(
        [
            ends(curve.auc_interval()),
            ends(curve.auc_interval(method="bootstrap", replicates=50, rng=1)),
            ends(curve.partial_auc_interval(fpr=(0, 0.3))),
            ends(curve.average_precision_interval()),
            ends(curve.sensitivity_interval(specificity=0.75)),
            *(ends(point[name]) for name in ("sensitivity", "specificity", "youden")),
            (curve.band().low.mean(), curve.band().high.mean()),
        ]
    )


@settings(max_examples=25)
@given(tied_markers(2))
def test_frequencies_and_grades_equal_the_expanded_rows(case):
    labels, (scores, counts) = case
    counts = counts + 1
    expected = every_interval(rocline.roc(labels.repeat(counts), scores.repeat(counts)))
    for curve in (
        rocline.roc(labels, scores, frequency=counts),
        rocline.from_counts(scores, counts * labels, counts * (1 - labels)),
    ):
        assert every_interval(curve) == pytest.approx(expected, abs=1e-12)


def test_the_scale_of_weights_changes_no_interval():
    rng = np.random.default_rng(0)
    labels, scores = binormal(rng, 40, 50)
    weights = rng.lognormal(size=90)
    one, other = (
        every_interval(rocline.roc(labels, 2 + scores, sample_weight=weights * factor))
        for factor in (1, 1e7)
    )
    assert one == pytest.approx(other, abs=1e-9)
    even = rocline.roc(labels, scores, sample_weight=np.full(90, 250.0)).auc_interval()
    assert ends(even) == pytest.approx(ends(rocline.roc(labels, scores).auc_interval()))


def test_copies_within_a_cluster_add_no_information():
    labels, scores = binormal(np.random.default_rng(1), 60, 60)
    copies = rocline.roc(labels.repeat(5), scores.repeat(5), cluster=np.arange(120).repeat(5))
    once = rocline.roc(labels, scores).auc_interval(method="delong")
    assert ends(copies.auc_interval(method="delong")) == pytest.approx(ends(once))


@pytest.mark.parametrize(
    ("n_pos", "n_neg", "auc"), [(10, 10, 0.98), (20, 20, 0.95), (15, 150, 0.9)]
)
def test_the_default_covers_where_walds_does_not(n_pos, n_neg, auc):
    rng, covered = np.random.default_rng(2), []
    for _ in range(1000):
        curve = rocline.roc(*binormal(rng, n_pos, n_neg, 2**0.5 * stats.norm.ppf(auc)))
        both = curve.auc_interval(), curve.auc_interval(method="delong")
        covered.append([each.low <= auc <= each.high for each in both])
    default, wald = np.mean(covered, axis=0)
    assert default >= 0.92 > wald


def test_perfect_separation_claims_no_certainty():
    curve = rocline.roc([0, 0, 0, 1, 1, 1], [1, 2, 3, 7, 8, 9])
    default, wald = curve.auc_interval(), curve.auc_interval(method="delong")
    assert default.low < 0.8
    assert (default.high, wald.low, wald.se) == (1, 1, 0)
    assert "zero" in wald.notes[0]
    assert curve.auc_test(method="delong").p_value is None


def test_pair_counts_past_32_bits():
    rows = np.arange(100_000)
    labels = rows % 2 == 0
    se = rocline.roc(labels, rows * 7919 % 101 + 25.0 * labels).auc_interval().se
    assert se**2 == pytest.approx(2.4746449268462957e-06, rel=1e-12)


def test_newcombes_limits_solve_his_equation():
    curve = rocline.roc(*binormal(np.random.default_rng(3), 12, 30))
    for limit in ends(curve.auc_interval(method="newcombe")):
        shared = 20 * ((1 - limit) / (2 - limit) + limit / (1 + limit))
        se = (limit * (1 - limit) * (1 + shared) / (12 * 30)) ** 0.5
        assert abs(curve.auc - limit) == pytest.approx(stats.norm.ppf(0.975) * se)


@pytest.mark.parametrize("method", FORMULAS)
def test_a_test_rejects_what_its_interval_excludes(method):
    curve = rocline.roc(*binormal(np.random.default_rng(4), 30, 45))
    low, high = ends(curve.auc_interval(0.9, method=method))
    assert curve.auc_test(low, method=method).p_value == pytest.approx(0.1)
    assert curve.auc_test(low, "greater", method=method).p_value == pytest.approx(0.05)
    assert curve.auc_test(high, "less", method=method).p_value == pytest.approx(0.05)


@pytest.mark.parametrize(("ours", "theirs"), [("bootstrap", "percentile"), ("bca", "BCa")])
def test_bootstrap_agrees_with_scipys(ours, theirs):
    labels, scores = binormal(np.random.default_rng(5), 30, 40, 1.8)

    def area(pos, neg, axis):
        return (pos[..., :, None] > neg[..., None, :]).mean(axis=(-1, -2))

    samples = (scores[labels], scores[~labels])
    expected = stats.bootstrap(samples, area, method=theirs, random_state=0).confidence_interval
    found = rocline.roc(labels, scores).auc_interval(method=ours, replicates=20_000, rng=0)
    assert ends(found) == pytest.approx(tuple(expected), abs=0.008)


def test_a_seed_gives_one_answer_on_any_number_of_threads(monkeypatch):
    curve = rocline.roc(*binormal(np.random.default_rng(6), 900, 900))
    found = set()
    for count in (1, 3):
        monkeypatch.setattr(threads, "thread_count", lambda _, count=count: count)
        found.add(ends(curve.auc_interval(method="bootstrap", rng=7)))
    assert len(found) == 1


@pytest.mark.parametrize(
    ("name", "span"),
    [
        ("partial_auc_interval", {"fpr": (0.05, 0.3)}),
        ("partial_auc_interval", {"tpr": (0.8, 1), "standardized": True}),
        ("average_precision_interval", {}),
    ],
)
def test_other_areas_vary_as_their_variance_says(name, span):
    rng, found = np.random.default_rng(7), []
    for _ in range(400):
        labels = rng.random(800) < 0.4
        found.append(getattr(rocline.roc(labels, rng.normal(labels * 1.0)), name)(**span))
    spread = np.std([each.value for each in found])
    assert np.mean([each.se for each in found]) == pytest.approx(spread, rel=0.12)


def test_blocks_change_no_variance(monkeypatch):
    labels, scores = binormal(np.random.default_rng(10), 50, 70)
    whole = every_interval(rocline.roc(labels, scores + 2))
    monkeypatch.setattr(threads, "BLOCK_ROWS", 7)
    assert every_interval(rocline.roc(labels, scores + 2)) == pytest.approx(whole, abs=1e-12)


@given(hits=st.integers(0, 20), cleared=st.integers(1, 29))
def test_rates_of_a_point_have_wilsons_interval(hits, cleared):
    point = rocline.from_counts([1, 0], [hits, 20 - hits], [30 - cleared, cleared]).at(1)
    found = point.intervals()
    for name, count, total in (
        ("sensitivity", hits, 20),
        ("specificity", cleared, 30),
        ("ppv", hits, hits + 30 - cleared),
    ):
        expected = stats.binomtest(count, total).proportion_ci(method="wilson")
        assert ends(found[name]) == pytest.approx(tuple(expected), abs=1e-12)
    assert all(each.low < each.high for each in found.values())


def test_the_band_holds_the_whole_curve():
    rng, held = np.random.default_rng(8), []
    for _ in range(200):
        band = rocline.roc(*binormal(rng, 40, 60)).band(0.9)
        truth = stats.norm.cdf(1.2 + stats.norm.ppf(band.fpr))
        held.append(np.all((band.low <= truth) & (truth <= band.high)))
    assert 0.88 <= np.mean(held) < 1


def test_binormal_fit_is_the_peak_of_the_likelihood():
    pos, neg = np.array([3, 2, 2, 11, 33]), np.array([33, 6, 6, 11, 2])

    def cost(x):
        cuts = np.r_[-np.inf, x[2] + np.r_[0, np.exp(x[3:]).cumsum()], np.inf]
        chances = np.diff(stats.norm.cdf([x[1] * cuts - x[0], cuts]))
        return -(np.log(chances) * [pos, neg]).sum()

    a, b = optimize.minimize(cost, [1, 1, 0, -1, -1, -1]).x[:2]
    fit = rocline.from_counts(range(5), pos, neg).binormal()
    assert (fit.a, fit.b) == pytest.approx((a, b), abs=1e-4)
    assert fit.auc == pytest.approx(stats.norm.cdf(a / np.hypot(1, b)), abs=1e-5)


def test_binormal_fit_uses_only_the_ranks():
    labels, scores = binormal(np.random.default_rng(9), 20_000, 20_000)
    fit = rocline.roc(labels, np.exp(scores)).binormal()
    assert (fit.a, fit.b) == pytest.approx((1.2, 1), abs=0.04)


@given(statistic=st.floats(0, 1200), df=st.integers(1, 400))
def test_chi_square_tail(statistic, df):
    assert chi_square_p(statistic, df) == pytest.approx(stats.chi2.sf(statistic, df), rel=1e-9)


@pytest.mark.parametrize(
    ("ask", "message"),
    [
        (lambda _: rocline.roc([0, 0, 1], [1, 2, 3]).auc_interval(), "two rows per class"),
        (lambda _: rocline.from_points([0.2], [0.7]).auc_interval(), "no cases"),
        (lambda curve: curve.auc_interval(95), "level"),
        (lambda curve: curve.auc_interval(method="exact"), "unknown"),
        (lambda curve: curve.auc_interval(rng=1), "no effect without resampling"),
        (lambda curve: curve.auc_test(alternative="up"), "unknown"),
        (lambda curve: curve.binormal(), "overlap"),
        (lambda curve: curve.at(2).validate(), "no optimism"),
    ],
)
def test_refusals(ask, message):
    with pytest.raises(InputError, match=message):
        ask(rocline.roc([0, 0, 1, 1], [1, 2, 3, 4]))


@pytest.mark.parametrize("weight", [0.1, 0.7, 3.3])
def test_weights_do_not_round_a_range_off_a_step(weight):
    labels, scores = binormal(np.random.default_rng(0), 10, 10, 1)
    for span in ({"fpr": (0.1, 0.3)}, {"tpr": (0.6, 0.9)}):
        plain, weighted = (
            ends(rocline.roc(labels, scores, sample_weight=w).partial_auc_interval(**span))
            for w in (None, np.full(20, weight))
        )
        assert weighted == pytest.approx(plain, abs=1e-9)


def test_average_precision_is_covered_with_ten_positives():
    rng, labels, tpr = np.random.default_rng(9), np.arange(2010) < 10, np.arange(1, 10**5) / 10**5
    truth = np.mean(tpr / (tpr + 200 * stats.norm.cdf(stats.norm.ppf(tpr) - 1.8)))
    curves = (rocline.roc(labels, rng.normal(1.8 * labels)) for _ in range(300))
    found = [curve.average_precision_interval() for curve in curves]
    assert np.mean([each.low <= truth <= each.high for each in found]) >= 0.92


def test_rounding_does_not_carry_a_bootstrap_limit_past_1():
    rng, y = np.random.default_rng(0), np.arange(14) % 5 == 0
    score = (rng.normal(size=(2, 14)) + y)[0].round(1)
    curve = rocline.roc(y, score, cluster=rng.integers(4, size=14), sample_weight=rng.random(14))
    assert curve.auc_interval(method="bootstrap", rng=1).high == 1
