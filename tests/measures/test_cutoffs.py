"""Operating points against a search of every threshold in exact fractions."""

import math
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import rocline
from rocline.ranking import threads

from oracles.pairs import DIRECTIONS, amounts_for, confusions, ratings

PREVALENCES = st.sampled_from([None, Fraction(1, 10), Fraction(1, 3), Fraction(1, 2)])
FACTORS = st.sampled_from([Fraction(1), Fraction(2), Fraction(3, 10), Fraction(1, 3)])
LIMITS = st.sampled_from([Fraction(n, 60) for n in (0, 20, 30, 36, 40, 42, 45, 48, 54, 60)])


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(threads, "BLOCK_ROWS", 4)


@st.composite
def cases(draw):
    """A curve, a prevalence, and each threshold's (tp, fp, fn, tn) as shares at that prevalence."""
    (labels, scores), direction, prevalence = draw(ratings()), draw(DIRECTIONS), draw(PREVALENCES)
    amounts = draw(amounts_for(labels, st.sampled_from([1, 1, 1, 2, 3])))
    huge = amounts * 10**12 + draw(amounts_for(labels, st.integers(0, 1)))
    amounts, options = draw(
        st.sampled_from(
            [
                (None, {}),
                (amounts, {"sample_weight": amounts / 10}),
                (amounts * 10**7, {"frequency": amounts * 10**7}),
                (huge, {"frequency": huge}),  # optima that differ by less than rounding
            ]
        )
    )
    table = confusions(labels, scores, amounts, direction)
    _, pos, neg = table[-1]
    share = prevalence or Fraction(pos) / (pos + neg)
    matrices = {}
    for cut, tp, fp in table:
        tp, fp = share * tp / pos, (1 - share) * fp / neg
        matrices[cut] = (tp, fp, share - tp, 1 - share - fp)
    curve = rocline.roc(labels, scores, direction=direction, **options)
    return curve, prevalence and float(prevalence), matrices


def check_optima(case, merit, objective, *rule, **options):
    curve, prevalence, matrices = case
    merits = {cut: merit(*matrix) for cut, matrix in matrices.items()}
    best = max(merits.values())
    point = curve.cutoff(*rule, prevalence=prevalence, **options)
    assert [tie.threshold for tie in point.ties] == [cut for cut in merits if merits[cut] == best]
    assert point.objective == pytest.approx(objective(best), abs=1e-12)


@given(cases())
def test_youden(case):
    check_optima(case, lambda tp, fp, fn, tn: tp / (tp + fn) - fp / (fp + tn), float)


@given(cases())
def test_closest(case):
    def merit(tp, fp, fn, tn):
        return -((fn / (tp + fn)) ** 2) - (fp / (fp + tn)) ** 2

    check_optima(case, merit, lambda best: math.sqrt(-best), "closest")


@given(cases(), FACTORS)
def test_f_beta(case, beta):
    def merit(tp, fp, fn, tn):
        return (1 + beta**2) * tp / ((1 + beta**2) * tp + beta**2 * fn + fp)

    check_optima(case, merit, float, "f1" if beta == 1 else "fbeta", beta=float(beta))


@given(cases(), FACTORS, FACTORS)
def test_least_cost(case, alarm, miss):
    costs = {"cost_fp": float(alarm), "cost_fn": float(miss)}
    check_optima(case, lambda tp, fp, fn, tn: -alarm * fp - miss * fn, abs, **costs)


@given(
    cases(),
    st.dictionaries(
        st.sampled_from(["specificity", "sensitivity", "precision"]), LIMITS, min_size=1, max_size=2
    ),
)
def test_minimums(case, limits):
    curve, prevalence, matrices = case
    sought = ["sensitivity", "specificity"]
    if "sensitivity" in limits and "specificity" not in limits:
        sought.reverse()
    allowed = {}
    for cut, (tp, fp, fn, tn) in matrices.items():
        rates = {"sensitivity": tp / (tp + fn), "specificity": tn / (tn + fp)}
        rates["precision"] = tp / (tp + fp) if tp + fp else -1
        if all(rates[name] >= least for name, least in limits.items()):
            allowed[cut] = [rates[name] for name in sought]
    options = {f"min_{name}": float(least) for name, least in limits.items()}
    if not allowed:
        with pytest.raises(rocline.InputError, match="No threshold has"):
            curve.cutoff(prevalence=prevalence, **options)
        return
    point = curve.cutoff(prevalence=prevalence, **options)
    assert [tie.threshold for tie in point.ties] == [max(allowed, key=allowed.get)]


def ratio(top, bottom):
    return top / bottom if bottom else math.inf if top else None


@given(cases())
def test_every_figure_of_every_point(case):
    curve, prevalence, matrices = case
    table = curve.table(prevalence=prevalence)
    assert table["threshold"].tolist() == list(matrices)
    for row, (cut, (tp, fp, fn, tn)) in enumerate(matrices.items()):
        tpr, fpr = tp / (tp + fn), fp / (fp + tn)
        expected = {
            "sensitivity": tpr,
            "specificity": 1 - fpr,
            "youden": tpr - fpr,
            "ppv": ratio(tp, tp + fp),
            "npv": ratio(tn, tn + fn),
            "lr_positive": ratio(tpr, fpr),
            "lr_negative": ratio(1 - tpr, 1 - fpr),
            "accuracy": tp + tn,
            "f1": 2 * tp / (2 * tp + fp + fn),
            "mcc": ratio(
                tp * tn - fp * fn, math.sqrt(math.prod([tp + fp, tp + fn, tn + fp, tn + fn]))
            ),
        }
        point = curve.at(cut, prevalence=prevalence)
        assert {name: getattr(point, name) for name in expected} == pytest.approx(expected)
        listed = {
            name: None if np.isnan(table[name][row]) else table[name][row] for name in expected
        }
        assert listed == pytest.approx(expected)
        assert None not in expected.values() or "undefined" in point.notes[0]


@given(ratings(), DIRECTIONS, st.integers(-2, 24).map(lambda halves: halves / 2))
def test_a_given_threshold_need_not_be_a_score(sample, direction, threshold):
    labels, scores = sample
    called = scores >= threshold if direction == "higher" else scores <= threshold
    point = rocline.roc(labels, scores, direction=direction).at(threshold)
    matrix = metrics.confusion_matrix(labels, called.astype(int))
    assert [[point.tn, point.fp], [point.fn, point.tp]] == matrix.tolist()
    assert point.threshold == threshold


def test_a_threshold_is_read_in_the_type_of_the_scores():
    scores = np.float32([0.9, 0.1, 0.95])
    assert rocline.roc([1, 0, 1], scores).at(0.9).tp == np.count_nonzero(scores >= 0.9) == 2
    assert rocline.roc([1, 0, 1], scores).cutoff().condition == "score >= 0.9"


def test_very_many_tied_optima_are_all_listed(monkeypatch):
    monkeypatch.setattr(threads, "BLOCK_ROWS", 1 << 12)
    scores = np.arange(100_000)
    ties = rocline.roc(scores % 2, scores).cutoff().ties
    assert (len(ties), ties[0].threshold, ties[1].threshold) == (50_000, 99_999, 99_997)
    assert ties[-1].threshold == 1


def test_a_threshold_from_other_cases_keeps_its_digits():
    curve = rocline.roc([0, 0, 1, 1], [0.1, 0.2, 0.812345678912, 0.9])
    assert curve.at(0.812345678912).condition == "score >= 0.8"
    assert curve.at(0.712345678912).condition.startswith("score >= 0.7123")


def test_a_binned_curve_takes_a_prespecified_threshold():
    binned = rocline.Accumulator(max_bins=16)
    binned.update(np.arange(1000) % 2, np.linspace(0, 1, 1000))
    assert "specified" in binned.roc().at(0.5, prespecified=True).rule
