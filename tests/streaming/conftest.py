import numpy as np
import pytest

import rocline
from rocline.streaming import keeping, runs, scanning, score_pool, scratch, spill
from rocline.streaming.job import Budget


@pytest.fixture
def tiny_pieces(monkeypatch):
    """Make a few dozen rows take many batches, runs, blocks and ranges."""
    monkeypatch.setattr(scanning, "to_budget", lambda *_, **__: Budget(5, 11, 4))
    monkeypatch.setattr(runs, "MOST_REPEATS", 2)
    monkeypatch.setattr(spill, "_BLOCK_ENTRIES", 2)
    monkeypatch.setattr(scratch, "_BYTES_KEPT_IN_MEMORY", 64)
    monkeypatch.setattr(score_pool, "_FEWEST_ENTRIES_TO_TIDY", 1)


@pytest.fixture
def bare_curves(monkeypatch):
    """Keep no point for the sake of drawing, so that even a small curve is thinned."""
    monkeypatch.setattr(keeping, "visible_points", lambda *_, part: np.array([0]))
    monkeypatch.setattr(keeping, "_PERCENTILES", 1)


@pytest.fixture
def small_pieces(monkeypatch):
    monkeypatch.setattr(scanning, "to_budget", lambda *_, **__: Budget(7_000, 30_000, 20_000))
    monkeypatch.setattr(scratch, "_BYTES_KEPT_IN_MEMORY", 64)


@pytest.fixture(scope="session")
def assert_same():
    """Check a scan or an accumulated curve against `roc` of the pooled rows."""

    def check(found, y_true, y_score, **options):
        expected = rocline.roc(y_true, y_score, **options)
        slack = 1e-12 if options.get("sample_weight") is not None else 0
        for name in ("n_pos", "n_neg", "pos_label", "neg_label", "direction", "notes"):
            assert getattr(found, name) == getattr(expected, name), name
        for name in ("auc", "gini", "ks", "prevalence"):
            assert abs(getattr(found, name) - getattr(expected, name)) <= slack, name
        assert found.average_precision == pytest.approx(expected.average_precision, abs=1e-12)

        kept = slice(None)
        if getattr(found, "curve_error", 0):
            kept = np.r_[
                0, 1 + np.flatnonzero(np.isin(expected.thresholds[1:], found.thresholds[1:]))
            ]
            before = kept[kept.searchsorted(np.arange(len(expected.fpr)), "right") - 1]
            for rates in (expected.fpr, expected.tpr):
                assert (rates - rates[before]).max() <= found.curve_error + slack
        assert found.thresholds.tolist() == expected.thresholds[kept].tolist()
        np.testing.assert_allclose(found.fpr, expected.fpr[kept], rtol=0, atol=slack)
        np.testing.assert_allclose(found.tpr, expected.tpr[kept], rtol=0, atol=slack)

        ties, expected_ties = (curve.cutoff().ties for curve in (found, expected))
        assert [p.threshold for p in ties] == [p.threshold for p in expected_ties]
        assert ties[0].tp == pytest.approx(expected_ties[0].tp, rel=1e-12)
        if min(expected.n_pos, expected.n_neg) > 1 and hasattr(expected, "auc_interval"):
            one, other = found.auc_interval(0.9), expected.auc_interval(0.9)
            assert (one.method, one.notes) == (other.method, other.notes)
            assert (one.low, one.high, one.se) == pytest.approx(
                (other.low, other.high, other.se), abs=1e-9
            )

    return check
