"""Every way of ranking gives the answer of counting pairs one by one."""

import multiprocessing
import os
from fractions import Fraction

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata
from sklearn import metrics

import rocline
from rocline.ranking import grid
from rocline.ranking.pairs import count_pairs
from rocline.ranking.threads import thread_count

from oracles.pairs import DIRECTIONS, amounts_for, confusions, pair_auc, samples


def check(labels, scores, amounts, direction, tolerance, **options):
    options["direction"] = direction
    area = float(pair_auc(labels, scores, amounts, direction))
    table = confusions(labels, scores, amounts, direction)
    _, pos, neg = table[-1]
    curve = rocline.roc(labels, scores, **options)
    assert abs(rocline.roc_auc(labels, scores, **options) - area) <= tolerance
    assert abs(curve.auc - area) <= tolerance
    own = {"fpr": curve.fpr, "tpr": curve.tpr, "thresholds": curve.thresholds}
    for arrays in (rocline.roc_curve(labels, scores, **options), own):
        assert arrays["thresholds"].tolist() == [cut for cut, _, _ in table]
        assert "-0.0" not in map(repr, arrays["thresholds"].tolist())
        assert abs(arrays["tpr"] - [float(tp / pos) for _, tp, _ in table]).max() <= tolerance
        assert abs(arrays["fpr"] - [float(fp / neg) for _, _, fp in table]).max() <= tolerance
    return curve


@given(samples(), DIRECTIONS)
def test_scores_of_any_type_are_ranked_exactly(route, sample, direction):
    check(*sample, None, direction, 0)


@given(samples(["float64"]), DIRECTIONS)
def test_doubles_are_ranked_exactly(route, sample, direction):
    check(*sample, None, direction, 0)


@settings(max_examples=40)
@given(samples(), DIRECTIONS, st.data())
def test_frequencies_are_exact_far_past_64_bits_of_pairs(route, sample, direction, data):
    labels, scores = sample
    frequency = data.draw(amounts_for(labels, st.integers(0, 3) | st.integers(0, 10**13)))
    curve = check(labels, scores, frequency, direction, 0, frequency=frequency)
    assert (curve.n_pos, curve.n_neg) == (frequency @ labels, frequency @ (1 - labels))


@settings(max_examples=40)
@given(samples(most=20), DIRECTIONS, st.sampled_from([1, 1e-300, 1e300]), st.data())
def test_weights_of_any_scale(route, sample, direction, scale, data):
    labels, scores = sample
    weight = data.draw(amounts_for(labels, st.just(0.0) | st.floats(1e-3, 1e3)))
    frequency = data.draw(st.none() | amounts_for(labels, st.integers(1, 4)))
    cases = (weight > 0) * (1 if frequency is None else frequency)
    options = {"sample_weight": weight * scale, "frequency": frequency}
    curve = check(labels, scores, weight * cases, direction, 1e-14, **options)
    assert (curve.n_pos, curve.n_neg) == (cases @ labels, cases @ (1 - labels))


def test_long_doubles_are_not_rounded(route):
    scores = 1 + np.finfo(np.longdouble).eps * np.array([3, 0, 2, 2, 1, 5], np.longdouble)
    check(np.array([1, 0, 0, 1, 1, 0]), scores, None, "higher", 0)


def spiked(scores, rng, *values):
    scores[rng.integers(len(scores), size=60 * len(values))] = np.repeat(values, 60)
    return scores


LARGE = {
    "probabilities": lambda z, rng: 1 / (1 + np.exp(-z)),
    "logits": lambda z, rng: z,
    "float32": lambda z, rng: z.astype(np.float32),
    "float32 widened": lambda z, rng: z.astype(np.float32).astype(float),
    "float16": lambda z, rng: z.astype(np.float16),
    "skewed with strays": lambda z, rng: spiked(np.exp(9 * z), rng, 0.0, -0.0, -1.0, -2.0),
    "infinities": lambda z, rng: spiked(z, rng, np.inf, -np.inf, 0.0, -0.0),
    "subnormals": lambda z, rng: spiked(z, rng, 5e-324, -5e-324, 1e308),
    "rounded": lambda z, rng: z.round(2),
    "finely rounded": lambda z, rng: z.round(4),
    "near-equal": lambda z, rng: spiked(1 + z * 1e-11, rng, -7.0),
    "nanoseconds": lambda z, rng: (z * 1e12).astype(np.int64) + 2**60,
    "full-range integers": lambda z, rng: rng.integers(2**64, size=len(z), dtype=np.uint64),
    "sorted": lambda z, rng: np.sort(z),
    "reversed with ties": lambda z, rng: np.sort(z.astype(np.float32))[::-1],
    "constant": lambda z, rng: np.full(len(z), 0.5),
}


def large(kind, rows=270_001):
    rng = np.random.default_rng(7)
    labels = (rng.random(rows) < 0.3).astype(np.int64)
    return labels, LARGE[kind](rng.standard_normal(rows) + labels, rng)


@pytest.mark.parametrize("kind", LARGE)
def test_large_inputs_agree_with_scikit_learn(kind):
    labels, scores = large(kind)
    distinct, ranks = np.unique(scores, return_inverse=True)  # scikit-learn refuses infinities
    n_pos, n_neg = int(labels.sum()), int((1 - labels).sum())
    wins = Fraction(rankdata(ranks) @ labels) - Fraction(n_pos * (n_pos + 1), 2)
    area = wins / (n_pos * n_neg)
    assert rocline.roc_auc(labels, scores) == rocline.roc(labels, scores).auc == float(area)
    assert rocline.roc_auc(labels, scores, direction="lower") == float(1 - area)
    for weight in (None, np.random.default_rng(1).lognormal(size=len(labels))):
        fpr, tpr, _ = metrics.roc_curve(
            labels, ranks, sample_weight=weight, drop_intermediate=False
        )
        ours = rocline.roc_curve(labels, scores, sample_weight=weight)
        assert_array_equal(ours["thresholds"][:0:-1], distinct)
        assert_allclose([ours["fpr"], ours["tpr"]], [fpr, tpr], rtol=0, atol=1e-12)
        ours = rocline.roc_auc(labels, scores, sample_weight=weight)
        assert ours == pytest.approx(metrics.auc(fpr, tpr), abs=1e-12)


@pytest.mark.parametrize("kind", ["logits", "rounded"])
def test_weighted_sums_do_not_depend_on_the_thread_count(kind, monkeypatch):
    labels, scores = large(kind, 600_000)
    weight = np.random.default_rng(1).lognormal(size=len(labels))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: set(range(8)), raising=False)
    areas = set()
    for limit in "134":
        monkeypatch.setenv("ROCLINE_NUM_THREADS", limit)
        assert thread_count(len(labels)) == int(limit)
        areas.add(rocline.roc_auc(labels, scores, sample_weight=weight))
    assert len(areas) == 1


def test_threads_respect_affinity_and_the_openmp_limit(monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2}, raising=False)
    monkeypatch.delenv("ROCLINE_NUM_THREADS", raising=False)
    for limit, expected in (("", 3), ("2", 2), ("64", 3), ("0", 3), ("many", 3)):
        monkeypatch.setenv("OMP_NUM_THREADS", limit)
        assert (thread_count(10**7), thread_count(1000)) == (expected, 1)


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_threaded_ranking_works_after_fork():
    sample = large("logits")
    before = rocline.roc_auc(*sample)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(rocline.roc_auc, sample).get(timeout=60) == before


def test_shared_cells_are_found_when_their_flags_outgrow_the_cache(monkeypatch):
    monkeypatch.setattr(grid, "_CACHED_BITS", 10)
    labels, scores = large("logits")
    scores[:400] = scores[400:800] + 1e-12
    assert rocline.roc_auc(labels, scores) == rocline.roc(labels, scores).auc


def test_ties_that_span_many_blocks():
    keys = np.repeat(np.arange(6, dtype=np.uint32), [70_000, 65_536, 1, 200_000, 9, 1])
    won = 65_536 * (1 + 9) + 200_000 * 9
    tied = 70_000 * 65_536 + 200_000 + 9
    assert count_pairs(keys) == (2 * won + tied, 70_010 * 265_537)
