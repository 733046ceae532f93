"""Scans of files: thinning, cutoffs, refusals and spill files."""

import errno
import tempfile

import numpy as np
import polars as pl
import pytest

import rocline
from rocline import InputError

from support import assert_alike

pytestmark = pytest.mark.usefixtures("small_pieces")


@pytest.fixture
def rows(tmp_path):
    rng = np.random.default_rng(0)
    labels = rng.integers(0, 2, 150_000)
    frame = pl.DataFrame({"y": labels, "s": rng.normal(labels)})
    frame.write_parquet(tmp_path / "rows.parquet")
    (tmp_path / "spill").mkdir()
    return frame


def scan(folder, name="rows.parquet", **options):
    return rocline.scan(folder / name, **{"label": "y", "score": "s"} | options)


def test_a_thinned_curve_keeps_exact_figures_and_cutoffs(rows, tmp_path, assert_same):
    found, whole = scan(tmp_path, cutoffs=[{"min_specificity": 0.99}]), rocline.roc(*rows)
    assert_same(found, *rows)
    assert len(found.fpr) < 30_000
    assert found.cutoff(min_specificity=0.99) == whole.cutoff(min_specificity=0.99)
    assert found.auc_test(0.75, "greater").z == pytest.approx(whole.auc_test(0.75, "greater").z)
    with pytest.raises(InputError, match="did not look for"):
        found.cutoff("closest")


@pytest.mark.parametrize("failure", [None, KeyboardInterrupt, ValueError])
def test_spill_files_are_closed_and_gone(rows, tmp_path, monkeypatch, failure):
    opened, make = [], tempfile.TemporaryFile
    monkeypatch.setattr(
        tempfile, "TemporaryFile", lambda **how: opened.append(make(**how)) or opened[-1]
    )

    def progress(step):
        if failure and step.stage == "ranking":
            raise failure

    if failure:
        with pytest.raises(failure):
            scan(tmp_path, spill_dir=tmp_path / "spill", progress=progress)
    else:
        scan(tmp_path, spill_dir=tmp_path / "spill")
    assert [file.closed for file in opened] == [True]
    assert not list((tmp_path / "spill").iterdir())


def test_a_full_disk_is_explained(rows, tmp_path, monkeypatch):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "TemporaryFile", full)
    with pytest.raises((InputError, OSError), match=r"No space left.*spill_dir"):
        scan(tmp_path)


def test_files_may_spell_a_label_differently(tmp_path):
    (tmp_path / "a.csv").write_text("y,s\nill,3\nwell,1\n")
    (tmp_path / "b.csv").write_text("Y;S\nILL;1,5\nWell;2\n")
    (tmp_path / "c.csv").write_text("y,s\n")
    assert scan(tmp_path, "*.csv", pos_label="Ill").auc == 0.75


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"name": "absent*.csv"}, "No file matches"),
        ({"name": "spill"}, "a folder must hold"),
        ({"score": "t"}, "no column 't'"),
        ({"label": "s"}, "different labels"),
    ],
)
def test_refusals(rows, tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        scan(tmp_path, **options)


def test_one_positive_has_an_auc_but_no_interval():
    found = rocline.scan(pl.LazyFrame({"y": [0, 0, 1], "s": [1, 3, 2]}), label="y", score="s")
    assert found.auc == 0.5
    with pytest.raises(InputError, match="two rows per class"):
        found.auc_interval()


@pytest.mark.parametrize("direction", ["higher", "lower"])
def test_ranges_are_cut_at_the_kept_points_of_known_curves(direction, monkeypatch):
    rng = np.random.default_rng(0)
    labels = rng.random(100_000) < 0.3
    smooth = rng.normal(labels)
    scores = {"smooth": smooth, "clipped": rng.normal(smooth).clip(-1, 1), "few": smooth.round()}
    monkeypatch.delattr("rocline.streaming.scanner.plan_ranges")
    found = rocline.scan({"y": labels, **scores}, label="y", score=[*scores], direction=direction)
    expected = rocline.compare(labels, scores, direction=direction)
    assert_alike(found.compare().to_dict(), expected.to_dict())
