"""What an accumulator promises besides the pooled result."""

import contextlib
import pickle
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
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


def test_a_file_of_format_2_still_loads():
    loaded = Accumulator.load(Path(__file__).with_name("format-2.npz")).by_class()
    assert loaded.labels == ("a", "b")
    assert loaded.table.auc == pytest.approx([18 / 24, 1 / 5])
    assert "1 row" in loaded.notes[0]


def test_any_damage_to_a_file_is_refused_or_harmless(tmp_path):
    whole, path = Path(__file__).with_name("format-1.npz"), tmp_path / "damaged"
    data, expected = whole.read_bytes(), Accumulator.load(whole).roc().auc
    for place in range(0, len(data), 7):
        path.write_bytes(data[:place] + b"(" + data[place + 1 :])
        with contextlib.suppress(InputError):
            assert Accumulator.load(path).roc().auc == expected
    with zipfile.ZipFile(path, "w") as archive:  # NumPy's parser raises a TokenError on this
        archive.writestr("header.npy", b"\x93NUMPY\x01\x00\x04\x00{((\n")
    with pytest.raises(InputError, match="damaged"):
        Accumulator.load(path)


def test_saving_keeps_a_link_and_a_private_mode(tmp_path):
    private, link = tmp_path / "private", tmp_path / "link"
    private.touch(0o600)
    link.symlink_to(private)
    Accumulator(direction="lower").save(link)
    assert link.is_symlink()
    assert private.stat().st_mode & 0o777 == 0o600
    Accumulator.load(private).merge(Accumulator(direction="lower"))


@pytest.mark.parametrize("options", [{}, {"max_bins": 64}, {"task": "multiclass"}])
def test_threads_lose_no_rows(options):
    shared, labels = Accumulator(**options), np.arange(2000) % 2
    scores = np.random.default_rng(0).integers(0, 500, (2000, 2) if "task" in options else 2000)

    def work(place):
        for _ in range(50):
            own = Accumulator(**options) if place == 0 else shared
            own.update(labels, scores if place % 2 else scores * 1.0)
            shared.merge(own) if place == 0 else repr(shared)

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    curve = shared.by_class().per_class[1] if "task" in options else shared.roc()
    assert (curve.n_pos, curve.n_neg) == (200_000, 200_000)


@given(
    batches=st.lists(
        st.tuples(
            st.lists(st.sampled_from([0, 1, 1, 0, 1, 0, -1, 2]), min_size=1, max_size=3),
            st.sampled_from(["i8", "i1", "f4", "?"]),
            st.sampled_from([0.1, 0.5, 0.7, np.nan]),
            st.sampled_from(["f4", "f8"]),
        ),
        max_size=8,
    ),
    options=st.sampled_from(
        [{}, {"pos_label": 0}, {"pos_label": 2}, {"ignore_label": 2}, {"missing": "drop"}]
    ),
)
def test_small_arrays_are_judged_as_lists_are(batches, options):
    outcomes = []
    for form in (np.asarray, np.ndarray.tolist):
        accumulator, seen = Accumulator(**options), []
        for labels, label_type, step, score_type in batches:
            scores = (np.arange(len(labels)) + step).astype(score_type)
            with contextlib.suppress(InputError):
                accumulator.update(form(np.array(labels).astype(label_type)), form(scores))
                seen.append(labels)
        with contextlib.suppress(InputError):
            curve = accumulator.roc()
            seen += [curve.thresholds.tolist(), curve.auc, curve.pos_label, curve.notes]
            assert accumulator.auc() == curve.auc
        outcomes.append(seen)
    assert outcomes[0] == outcomes[1]


def test_masks_with_a_label_to_ignore():
    rng, accumulator = np.random.default_rng(0), Accumulator(ignore_label=255)
    masks, maps = rng.choice([0, 1, 255], (3, 2, 8, 9)), rng.random((3, 2, 1, 8, 9))
    for mask, scores in zip(masks, maps, strict=True):
        accumulator.update(mask, scores)
    used = masks != 255
    assert accumulator.roc().auc == rocline.roc_auc(masks[used], maps[:, :, 0][used])
    assert f"{np.count_nonzero(~used)} rows" in accumulator.roc().notes[0]


@given(seed=st.integers(0, 10**6), task=st.sampled_from(["multiclass", "multilabel"]))
@settings(max_examples=20)
def test_batches_of_several_classes_equal_the_whole(seed, task, tmp_path):
    rng = np.random.default_rng(seed)
    names = np.array(["fox", "cat", "dog", "?"])
    truth = rng.choice(names, 90) if task == "multiclass" else rng.integers(-1, 2, (90, 3))
    scores = np.where(rng.random((90, 3)) < 0.03, np.nan, rng.integers(0, 9, (90, 3)))
    weights = np.r_[np.ones(30), rng.integers(0, 4, 60)]
    options = {"labels": names[:3], "missing": "drop"}
    options["ignore_label"] = "?" if task == "multiclass" else -1
    workers = [Accumulator(task=task, **options) for _ in range(2)]
    for rows in (slice(0, 0), slice(0, 1), slice(1, 2), slice(2, 30)):
        workers[0].update(truth[rows], scores[rows])
    workers[1].update(truth[30:], scores[30:], sample_weight=weights[30:])
    workers[0].save(tmp_path / "saved")
    merged = Accumulator.load(tmp_path / "saved").merge(pickle.loads(pickle.dumps(workers[1])))
    whole = getattr(rocline, task)(truth, scores, sample_weight=weights, **options)
    assert merged.by_class().to_dict() == whole.to_dict()


@pytest.mark.parametrize(
    ("task", "first", "second", "message"),
    [
        ("multiclass", ([0, 1], np.eye(2)), ([0], [[1, 2, 3]]), "same columns"),
        ("multiclass", ([0, 1], np.eye(2)), ([2], [[1, 2]]), "ignore_label"),
        ("multilabel", (np.eye(2), np.eye(2)), ([[-1, 1]], [[1, 2]]), "3 different labels"),
    ],
)
def test_a_batch_that_does_not_go_with_the_others_is_refused(task, first, second, message):
    accumulator = Accumulator(task=task)
    accumulator.update(*first)
    with pytest.raises(InputError, match=message):
        accumulator.update(*second)
    assert accumulator.by_class().auc() == 1
    with pytest.raises(InputError, match="by_class"):
        accumulator.roc()
    with pytest.raises(InputError, match="max_bins"):
        Accumulator(task=task, max_bins=100)
