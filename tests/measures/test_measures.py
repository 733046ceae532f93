"""Areas, shape, precision and gains against their definitions."""

import itertools
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats
from sklearn import metrics

import rocline
from rocline.measures.confusion import point_metrics
from rocline.measures.thinning import visible_points, with_extremes
from rocline.ranking import threads

from oracles.pairs import amounts_for, exact_points, ratings

RANGES = st.lists(st.integers(0, 60), min_size=2, max_size=2, unique=True).map(
    lambda ends: sorted(Fraction(end, 60) for end in ends)
)


@pytest.fixture(autouse=True)
def _small_blocks(monkeypatch):
    monkeypatch.setattr(threads, "BLOCK_ROWS", 4)


@st.composite
def cases(draw):
    """A curve, its points as fractions, and the rows that its amounts stand for."""
    labels, scores = draw(ratings())
    amounts = draw(amounts_for(labels, st.integers(0, 3)))
    forms = [
        {"frequency": amounts},
        {"frequency": amounts * 10**12},
        {"sample_weight": amounts / 7},
    ]
    curve = rocline.roc(labels, scores, **draw(st.sampled_from(forms)))
    rows = labels.repeat(amounts), scores.repeat(amounts)
    return curve, exact_points(labels, scores, amounts), rows


def area_under(points, low=0, high=1):
    area = 0
    for (x0, y0), (x1, y1) in itertools.pairwise(points):
        start, stop = max(x0, low), min(x1, high)
        if start < stop:
            area += (stop - start) * (y0 + (y1 - y0) * ((start + stop) / 2 - x0) / (x1 - x0))
    return area


def test_the_worked_example():
    curve = rocline.roc_curve([1, 1, 0, 1, 0, 0], [0.9, 0.8, 0.7, 0.6, 0.4, 0.3])
    assert type(curve) is dict
    assert {name: values.tolist() for name, values in curve.items()} == {
        "fpr": [count / 3 for count in (0, 0, 0, 1, 1, 2, 3)],
        "tpr": [count / 3 for count in (0, 1, 2, 2, 3, 3, 3)],
        "thresholds": [np.inf, 0.9, 0.8, 0.7, 0.6, 0.4, 0.3],
    }


@given(cases(), RANGES)
def test_partial_areas(case, bounds):
    curve, points, _ = case
    low, high = bounds
    width, diagonal = high - low, (high**2 - low**2) / 2
    expected = {
        "fpr": (area_under(points, low, high), diagonal),
        "tpr": (area_under([(y, 1 - x) for x, y in points], low, high), width - diagonal),
    }
    for axis, (raw, chance) in expected.items():
        area = curve.partial_auc(**{axis: (float(low), float(high))})
        assert area.raw == pytest.approx(raw, abs=1e-14)
        assert area.standardized == pytest.approx((1 + (raw - chance) / (width - chance)) / 2)
        assert bool(area.notes) == (raw < chance)


def test_a_very_narrow_partial_area_stays_finite():
    curve = rocline.roc([0, 1], [0, 1])
    assert curve.partial_auc(tpr=(0, 1e-20)).standardized == 1
    assert curve.partial_auc(fpr=(0, 1e-200)).standardized == 1


@given(cases())
def test_figures_agree_with_scikit_learn_and_scipy(case):
    curve, _, (labels, scores) = case
    assert curve.partial_auc(fpr=(0, 0.3)).standardized == pytest.approx(
        metrics.roc_auc_score(labels, scores, max_fpr=0.3)
    )
    positives, negatives = scores[labels == 1], scores[labels == 0]
    gaps = [(positives >= cut).mean() - (negatives >= cut).mean() for cut in scores]
    assert curve.ks == pytest.approx(np.abs(gaps).max())
    if len(set(scores)) > 1 and len(scores) > 3:
        assert curve.gini == pytest.approx(stats.somersd(labels, scores).statistic)
    for prevalence in (None, 0.02):
        weight = prevalence and np.where(labels, 0.02 / len(positives), 0.98 / len(negatives))
        ours = curve.precision_recall(prevalence=prevalence)
        theirs = metrics.precision_recall_curve(labels, scores, sample_weight=weight)
        assert_allclose([ours.precision, ours.recall], [part[-2::-1] for part in theirs[:2]])
        assert ours.thresholds.tolist() == theirs[2][::-1].tolist()
        area = metrics.average_precision_score(labels, scores, sample_weight=weight)
        assert ours.average_precision == pytest.approx(area)
    assert curve.average_precision == curve.precision_recall().average_precision


@given(cases())
def test_equal_error_rate(case):
    curve, points, _ = case
    (x0, y0), (x1, y1) = next(pair for pair in itertools.pairwise(points) if sum(pair[1]) >= 1)
    along = (1 - x0 - y0) / (x1 + y1 - x0 - y0)
    assert curve.equal_error_rate == pytest.approx(x0 + along * (x1 - x0))


@given(cases())
def test_hull_corners_lie_above_every_chord_around_them(case):
    curve, points, _ = case
    corners = [
        place
        for place, (x, y) in enumerate(points)
        if all(
            (y - y0) * (x1 - x) > (y1 - y) * (x - x0)
            for (x0, y0), (x1, y1) in itertools.product(points[:place], points[place + 1 :])
        )
    ]
    hull = curve.convex_hull()
    assert hull.thresholds.tolist() == curve.thresholds[corners].tolist()
    assert hull.auc == pytest.approx(area_under([points[place] for place in corners]))


def test_hull_of_a_long_arc_under_one_chord():
    positives = [*range(200, 0, -1), 10**6]
    hull = rocline.from_counts(range(201, 0, -1), positives, [1] * 201).convex_hull()
    assert (hull.fpr.tolist(), hull.tpr.tolist()) == ([0, 1], [0, 1])


@given(cases(), st.integers(1, 7))
def test_gains_split_ties_evenly(case, quantiles):
    curve, _, (labels, scores) = case
    expected = np.array([labels[scores == score].mean() for score in np.sort(scores)[::-1]])
    rates = expected.repeat(quantiles).reshape(quantiles, -1).mean(axis=1)
    gains = curve.gains(quantiles)
    assert_allclose(gains.positive_rate, rates, atol=1e-12)
    assert_allclose(gains.lift, rates / labels.mean(), atol=1e-12)
    assert_allclose(gains.captured, rates.cumsum() / rates.sum(), atol=1e-12)
    assert_allclose(gains.cumulative_lift * gains.share, gains.captured)


@given(st.lists(st.floats(1e-3, 1e3), min_size=2, max_size=40))
def test_rounding_cannot_spoil_a_perfect_curve(weights):
    scores = np.arange(len(weights))
    curve = rocline.roc(scores >= len(weights) // 2, scores, sample_weight=weights)
    assert curve.auc == curve.average_precision == curve.ks == 1


@given(cases())
def test_a_grade_table_equals_its_cases(case):
    labels, scores = case[2]
    grades = np.arange(13.0)[::-1]
    counts = ((np.sum(scores[labels == side] == grade) for grade in grades) for side in (1, 0))
    table = rocline.from_counts(grades, *map(iter, map(list, counts)), direction="lower").to_dict()
    rows = rocline.roc(labels, scores, direction="lower").to_dict()
    assert table == rows | {"pos_label": None, "neg_label": None}


@pytest.mark.parametrize(
    ("labels", "scores", "reading", "note"),
    [
        ([1, 1, 0], [1, 2, 3], "Worse than chance: is the direction reversed?", "below 0.5"),
        ([1, 0, 0], [1, 1, 1], "No better than chance", "Every score is the same"),
        ([1, 0, 0], [1, 1, 0], "Fair separation", "predicted classes"),
        ([0] * 30 + [1], range(31), "Perfect separation", "Positives are rare (3.2%)"),
    ],
)
def test_readings_and_notes(labels, scores, reading, note):
    curve = rocline.roc(labels, scores)
    assert curve.reading.startswith(reading)
    assert [note in text for text in curve.notes] == [True]


def test_thinning_skips_nothing_visible():
    rng = np.random.default_rng(0)
    steps = rng.random(100_000) < np.linspace(1, 0, 100_000)
    tp, fp = (np.r_[0, np.cumsum(side)] for side in (steps, ~steps))
    kept = visible_points(tp, fp, resolution=200)
    assert (kept[0], kept[-1]) == (0, 100_000)
    assert len(kept) < 2000
    for total in (tp, fp):
        assert np.diff(total[kept])[np.diff(kept) > 1].max() <= total[-1] / 200 + 1
    heights = rng.random(len(tp))
    assert {heights.argmin(), heights.argmax()} <= set(with_extremes(kept, heights))


@pytest.mark.parametrize("prevalence", [None, 0.1])
def test_a_table_built_in_blocks_equals_one_built_whole(prevalence, monkeypatch):
    rng = np.random.default_rng(0)
    curve = rocline.roc(rng.integers(0, 2, 50), rng.normal(size=50), sample_weight=rng.random(50))
    whole = point_metrics(curve._counts, np.arange(51), prevalence)
    monkeypatch.setattr(threads, "BLOCK_ROWS", 7)
    table = curve.table(prevalence=prevalence)
    assert table.columns == ("threshold", *whole)
    for name, values in whole.items():
        np.testing.assert_array_equal(table[name], values, strict=True)
