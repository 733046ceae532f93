"""What an accumulator promises besides the pooled result."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline import Accumulator, InputError
from rocline.streaming import storage


def test_a_reused_buffer_changes_nothing():
    accumulator, labels, scores = Accumulator(), np.array([0, 1]), np.array([1.0, 2.0])
    accumulator.update(labels, scores)
    scores[:] = [3, 4]
    accumulator.update(labels, scores)
    labels[:], scores[:] = 0, np.nan
    assert accumulator.roc().auc == 0.75


def test_a_refused_batch_changes_nothing():
    accumulator = Accumulator()
    accumulator.update([0, 1], [1, 2])
    for batch in (([0, 2], [5, 6]), ([0, 1], [5, np.nan])):
        with pytest.raises(InputError):
            accumulator.update(*batch)
    assert accumulator.roc().thresholds.tolist() == [np.inf, 2, 1]


def test_its_size_follows_the_distinct_scores():
    rng, accumulator = np.random.default_rng(0), Accumulator()
    for _ in range(100):
        accumulator.update(rng.integers(0, 2, 10_000), rng.integers(0, 50, 10_000))
    assert len(pickle.dumps(accumulator)) < 10_000


@given(
    seed=st.integers(0, 10**6),
    bins=st.integers(16, 200),
    direction=st.sampled_from(["higher", "lower"]),
)
def test_fixed_memory_brackets_the_exact_auc(seed, bins, direction):
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, 2, (4, 300))
    scores = rng.normal(labels) * rng.lognormal(sigma=3, size=(4, 1))
    workers = [Accumulator(max_bins=bins, direction=direction) for _ in range(2)]
    for place in range(4):
        workers[place % 2].update(labels[place], scores[place])
        workers[place % 2].auc_bounds()
    merged = workers[0].merge(workers[1])
    bounds, exact = merged.auc_bounds(), rocline.roc_auc(*map(np.ravel, (labels, scores)))
    assert bounds.low <= (exact if direction == "higher" else 1 - exact) <= bounds.high
    assert len(merged.roc().fpr) <= bins + 1


def test_different_options_do_not_merge():
    with pytest.raises(InputError, match="same options"):
        Accumulator().merge(Accumulator(direction="lower"))


def test_a_file_of_format_1_still_loads():
    """Users keep these files, so this one must never be rewritten."""
    loaded = Accumulator.load(Path(__file__).with_name("format-1.npz"))
    loaded.update(["well"], [0.0])
    labels, scores = ["ill", "well", "ill", "well", "well"], [0.1, 0.5, 0.5, 0.9, 0.0]
    options = {"pos_label": "ill", "direction": "lower", "sample_weight": [1, 2, 3, 4, 1]}
    assert loaded.roc().auc == pytest.approx(rocline.roc_auc(labels, scores, **options))
    assert "1 row" in loaded.roc().notes[0]


def test_other_files_are_refused(tmp_path, monkeypatch):
    path = tmp_path / "saved"
    path.write_bytes(pickle.dumps(Accumulator()))
    with pytest.raises(InputError, match="not a saved accumulator"):
        Accumulator.load(path)
    with monkeypatch.context() as later:
        later.setattr(storage, "FORMAT", storage.FORMAT + 1)
        Accumulator().save(path)
    with pytest.raises(InputError, match="newer release"):
        Accumulator.load(path)


def test_a_binned_point_is_exact_for_the_threshold_that_it_reports():
    labels = np.arange(300) % 2
    scores, binned = np.random.default_rng(0).normal(labels), Accumulator(max_bins=16)
    binned.update(labels, scores)
    point = binned.roc().at(0.6)
    exact = rocline.roc(labels, scores).at(point.threshold)
    assert (point.tp, point.fp) == (exact.tp, exact.fp)
    assert "not 0.6" in point.notes[0]
