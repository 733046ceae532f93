"""Groups, folds and markers: every row equals the curve of its own cases."""

import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import rocline
from rocline import InputError

ROW = st.tuples(st.integers(0, 1), st.integers(-3, 3), st.integers(0, 4), st.integers(1, 4))


@given(
    rows=st.lists(ROW, max_size=60),
    amount=st.sampled_from([None, "sample_weight", "frequency"]),
    direction=st.sampled_from(["higher", "lower"]),
)
def test_each_group_equals_its_own_curve(rows, amount, direction):
    labels, scores, by, amounts = np.array([(0, 0, 0, 1), (1, 1, 0, 1), *rows]).T

    def options(part):
        return {"direction": direction} | ({amount: amounts[part]} if amount else {})

    table = rocline.grouped(labels, scores, by, threshold=1, **options(slice(None)))
    assert table.groups.tolist() == sorted(set(by))
    areas, sizes = [], []
    for row, part in enumerate(by == table.groups[:, None]):
        if len(set(labels[part])) == 1:
            assert np.isnan(table.auc[row])
            assert table.reason[row] == ("no negatives" if labels[part][0] else "no positives")
            continue
        curve = rocline.roc(labels[part], scores[part], **options(part))
        expected = {"auc": curve.auc, "ks": curve.ks, "n_pos": curve.n_pos}
        expected |= {"tpr": curve.at(1).tpr, "fpr": curve.at(1).fpr}
        if min(curve.n_pos, curve.n_neg) > 1:
            expected |= {"low": curve.auc_interval().low, "high": curve.auc_interval().high}
        assert {name: table[name][row] for name in expected} == pytest.approx(expected, abs=1e-12)
        areas.append(curve.auc)
        sizes.append(amounts[part].sum() if amount else part.sum())
    assert table.mean_auc() == pytest.approx(np.average(areas, weights=sizes))
    assert json.dumps(table.to_dict(), allow_nan=False)


def test_groups_that_span_blocks_and_threads():
    rng = np.random.default_rng(0)
    labels, by = rng.integers(0, 2, 400_000), rng.zipf(1.5, 400_000) % 300
    scores = rng.normal(labels).round(3)
    ranks = pd.Series(scores).groupby(by).rank()
    n_pos, n_neg = np.bincount(by, labels), np.bincount(by, 1 - labels)
    expected = (np.bincount(by, ranks * labels) - n_pos * (n_pos + 1) / 2) / (n_pos * n_neg)
    assert rocline.grouped(labels, scores, by).auc == pytest.approx(expected, abs=1e-12)


@pytest.mark.parametrize(
    "dates",
    [
        ["Nov 2024", "Dec 2024", "Jan 2025", "Feb 2025"],
        ["30/11/2024", "31/12/2024", "31/01/2025"],
        ["11/30/2024", "12/31/2024", "1/31/2025"],
        ["2024-9", "2024-10", "2025-1"],
        ["Q3 2024", "Q4 2024", "Q1 2025"],
        ["Nov-24", "Dec-24", "Jan-25"],
    ],
)
def test_dates_come_in_date_order(dates):
    by = np.repeat(dates[::-1], 2)
    assert rocline.grouped([0, 1] * len(dates), range(len(by)), by).groups.tolist() == dates


def test_several_columns_and_frames():
    by = pd.DataFrame({"site": list("aabbaabb"), "year": [1] * 4 + [2] * 4})
    table = rocline.grouped([0, 1] * 4, [1, 2, 2, 1, 1, 1, 1, 2], by)
    assert table.groups.tolist() == [("a", 1), ("a", 2), ("b", 1), ("b", 2)]
    assert list(table.to_pandas().auc) == list(table.to_polars()["auc"]) == [1, 0.5, 0, 1]


@pytest.mark.parametrize(("gap", "low", "high"), [(0, 0.01, 0.07), (1.2, 0.8, 1)])
def test_the_test_of_groups_errs_rarely_and_finds_a_real_gap(gap, low, high):
    rng, labels, by = np.random.default_rng(1), np.arange(400) % 2, np.arange(400) // 100
    draws = (rng.normal(labels * (0.8 + gap * (by == 0))) for _ in range(400))
    assert (
        low < np.mean([rocline.grouped(labels, s, by).test.p_value < 0.05 for s in draws]) <= high
    )


def test_folds():
    rng = np.random.default_rng(2)
    labels, fold = rng.integers(0, 2, 200), np.arange(200) % 4
    scores = rng.normal(labels).round(1) + fold
    result = rocline.cross_validation(labels, scores, fold)
    areas = [rocline.roc_auc(labels[fold == k], scores[fold == k]) for k in range(4)]
    found = [result.mean_auc, result.mean_curve.auc, result.sd_auc]
    assert found == pytest.approx([np.mean(areas), np.mean(areas), np.std(areas, ddof=1)])
    assert result.pooled_auc == rocline.roc_auc(labels, scores)
    assert "pooled and mean AUC differ" in result.notes[-1]
    splits = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(4)]
    assert rocline.cross_validation(labels, scores, iter(splits)).mean_auc == result.mean_auc
    with pytest.raises(InputError, match="exactly once"):
        rocline.cross_validation(labels, scores, splits[1:])


@pytest.mark.parametrize("alternative", ["two-sided", "greater", "less"])
@pytest.mark.parametrize("decimals", [0, 12])
def test_markers_equal_scipy(alternative, decimals):
    rng = np.random.default_rng(3)
    labels = rng.random(70) < 0.4
    scores = rng.normal(labels[:, None] * rng.normal(size=3000)).round(decimals)
    found = rocline.markers(labels, scores, alternative=alternative)
    expected = stats.mannwhitneyu(scores[labels], scores[~labels], alternative=alternative)
    assert found.auc == pytest.approx(expected.statistic / labels.sum() / (~labels).sum())
    assert found.p_value == pytest.approx(expected.pvalue, rel=1e-9)
    assert found.q_value == pytest.approx(stats.false_discovery_control(expected.pvalue))
    assert found.low[7] == pytest.approx(rocline.roc(labels, scores[:, 7]).auc_interval().low)


def test_a_gap_leaves_a_row_out_of_its_own_marker_only():
    labels, scores = [0, 0, 1, 1], {"a": [1, 3, 2, 4], "b": [1, np.nan, 2, 4]}
    with pytest.raises(InputError, match=r"row 1.*'b'"):
        rocline.markers(labels, scores)
    assert rocline.markers(labels, scores, missing="drop").auc.tolist() == [0.75, 1]
