"""Curves from published points."""

import decimal

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline import InputError
from rocline.inputs.points import to_points

from oracles.pairs import ratings

FPR = [0, 0.05, 0.12, 0.25, 0.40, 0.65, 1]
TPR = [0, 0.45, 0.72, 0.88, 0.94, 0.98, 1]


def test_the_worked_example():
    curve = rocline.from_points(FPR, TPR)
    assert (curve.auc, curve.gini) == pytest.approx((0.8792, 0.7584))
    assert (curve.thresholds, curve.n_pos, curve.average_precision) == (None, None, None)
    assert curve.notes == ()
    best, target = curve.cutoff(), curve.assess(fpr=0.12, tpr=0.72)
    assert (best.fpr, best.tpr, best.youden) == pytest.approx((0.25, 0.88, 0.63))
    figures = (target.sensitivity, target.specificity, target.youden, target.youden_gap)
    assert figures == pytest.approx((0.72, 0.88, 0.60, 0.03))
    assert target.verdict == (
        "The target is on the curve. Its Youden J, 0.6, is 0.03 short of the curve's best, 0.63."
    )


@pytest.mark.parametrize(
    ("fpr", "tpr", "position", "gap"),
    [
        (0.1, 0.3, "on", 0),  # part of the way up a vertical step
        (0.1, 0.7, "above", 0.1),
        (0.1, 0.15, "below", -0.05),
        (0.55, 0.8, "on", 0),
        (0, 1, "above", 1),
        (1, 0, "below", -1),
        (1, 1, "on", 0),
    ],
)
def test_targets(fpr, tpr, position, gap):
    target = rocline.from_points([0.1, 0.1], [0.2, 0.6]).assess(fpr=fpr, tpr=tpr)
    assert (target.position, target.gap) == (position, pytest.approx(gap))


@given(ratings(), st.randoms())
def test_a_curve_survives_publication_in_any_order(sample, random):
    curve = rocline.roc(*sample)
    order = random.sample(range(1, len(curve.fpr)), len(curve.fpr) - 1)
    published = rocline.from_points(curve.fpr[order], curve.tpr[order])
    assert published.fpr.tolist() == curve.fpr.tolist()
    assert published.auc == pytest.approx(curve.auc)
    for rule in ("youden", "closest", "f1", "cost"):
        ties = published.cutoff(rule, prevalence=curve.prevalence).ties
        assert [(p.fpr, p.tpr) for p in ties] == [(p.fpr, p.tpr) for p in curve.cutoff(rule).ties]
    for fpr, tpr, threshold in zip(curve.fpr, curve.tpr, curve.thresholds, strict=True):
        assert curve.assess(fpr=fpr, tpr=tpr).threshold == threshold


@pytest.mark.parametrize(
    "fpr",
    [
        "0, 0.05, 0.072, 1",
        "0 .05 7.2e-2 1",
        "0\r\n0.05\r\n0.072\r\n1\r\n",
        "[0,0.05,0.072,1,]",
        "0%\t5 %\t7.2%\t100%",
        "0; 0,05; 0,072; 1",
        ["0", "5%", 0.072, 1],
        np.float32([0, 0.05, 0.072, 1]),
    ],
)
def test_ways_of_typing_rates(fpr):
    assert rocline.from_points(fpr, [0, 0.5, 0.6, 1]).fpr.tolist() == [0, 0.05, 0.072, 1]


def test_percentages_and_specificities_give_the_same_floats_in_any_decimal_context():
    with decimal.localcontext(prec=2):
        points = to_points([88, 12.34], [7.2, 98.76], percent=True, specificity=True)
    assert points.fpr.tolist() == [0, 0.12, 0.8766, 1]
    assert points.tpr.tolist() == [0, 0.072, 0.9876, 1]


def test_each_repair_has_a_note():
    assert rocline.from_points([0.5, 0.2, 0.2], [0.9, 0.6, 0.6]).notes == (
        "The points were sorted by false positive rate.",
        "Left out 1 repeated point.",
        "Added (0, 0) and (1, 1), joined by straight lines that give 0.5350 of the area.",
    )


@pytest.mark.parametrize(
    ("fpr", "tpr", "message"),
    [
        ("", "", "no points"),
        ("0.1 0.2", "0.5", "2 values but TPR has 1"),
        ("0.1,,0.3", "0.5,0.6,0.7", "FPR of point 2 is missing"),
        ("0.1 o.2", "0.5 0.6", "point 2 is 'o.2', which is not a number"),
        ("0.1 -0.2", "0.5 0.6", "point 2 is -0.2, which is below 0"),
        ([0.1, np.inf], [0.5, 0.6], "point 2 is inf, which is above 1"),
        ("0 0.9 0.6 1", "0 0.5 0.8 1", "specificity entered as FPR"),
    ],
)
def test_bad_points(fpr, tpr, message):
    with pytest.raises(InputError, match=message):
        rocline.from_points(fpr, tpr)


def test_what_depends_on_prevalence_asks_for_it():
    curve = rocline.from_points(FPR, TPR)
    for question in (curve.gains, curve.precision_recall, lambda **kw: curve.cutoff("f1", **kw)):
        with pytest.raises(InputError, match=r"prevalence=0\.1"):
            question()
        assert question(prevalence=0.1).to_dict()
    assert curve.cutoff().ppv is None
    assert curve.cutoff(prevalence=0.1).ppv == pytest.approx(0.088 / (0.088 + 0.225))
