"""A table that is read in pieces gives the analysis that it gives in memory."""

import numpy as np
import pandas as pd
import pytest

import rocline
from rocline import InputError
from rocline.app import large
from rocline.streaming import keeping, scanning
from rocline.streaming.job import Budget

from support import assert_alike

ROWS = 24_000  # too many for a cutoff to be resampled unasked
SIZES = ["small", "medium", "large", "unused"]
ORDERS = ["AAA,AA,A,BBB", "low,mid,high"]


@pytest.fixture(scope="module")
def loans(tmp_path_factory):
    """Simulated loans with gaps, ties, a third outcome, a segment of one class and dates."""
    rng = np.random.default_rng(0)
    risk = rng.beta(1, 6, ROWS)
    segment = rng.choice(["retail", "SME", "7", "tiny", ""], ROWS, p=[0.8, 0.1, 0.08, 0.001, 0.019])
    bad = (rng.random(ROWS) < risk) & (segment != "tiny")
    noisy = (risk + rng.normal(0, 0.1, ROWS)).clip(0.001, 0.999)
    frame = pd.DataFrame(
        {
            "status": np.where(rng.random(ROWS) < 0.05, "open", np.where(bad, "Bad", "good")),
            "default": pd.Series(bad.astype(int), dtype="Int64").mask(rng.random(ROWS) < 0.01),
            "new": risk,
            "old": np.where(rng.random(ROWS) < 0.1, np.nan, noisy.round(3)),
            "agency": np.array(["aaa", "aa", "a", "bbb"])[(noisy * 6).astype(int).clip(0, 3)],
            "own": np.array(["low", "mid", "high"])[(risk * 5).astype(int).clip(0, 2)],
            "segment": segment,
            "branch": rng.integers(0, 40, ROWS),
            "day": np.datetime64("2025-01-01") + rng.integers(0, 200, ROWS),
            "weight": rng.choice([0.5, 1, 4], ROWS),
            "fraud": np.isin(np.arange(ROWS), [3, 500, 9000, 20_000]).astype(int),
            "alerts": np.where(rng.random(ROWS) < 0.99, 0, risk),
            "fine": risk.round(6),
            "count": rng.choice([0, 1, 3], ROWS),
            "size": pd.Categorical.from_codes(rng.integers(0, 3, ROWS), SIZES, ordered=True),
            "kind": np.where(bad, "new", rng.choice(["old", "weight"], ROWS)),
        }
    )
    folder = tmp_path_factory.mktemp("loans")
    frame.to_csv(folder / "loans.csv", index=False)
    frame.to_parquet(folder / "loans.parquet")
    return folder


@pytest.fixture
def in_pieces(monkeypatch):
    monkeypatch.setattr(scanning, "to_budget", lambda *_: Budget(3000, 6000, 5000))
    monkeypatch.setattr(keeping, "visible_points", lambda tp, _, part: np.arange(0, len(tp), 50))
    monkeypatch.setattr(large, "is_too_large", lambda _, request: request.memory is not None)
    return {"memory": "300MB"}


@pytest.mark.parametrize(
    "options",
    [
        {"scores": ["new", "old"], "by": "segment", "gains": 7, "partial_fpr": (0, 0.2)},
        {
            "scores": ["new", "old"],
            "by": ["day", "segment"],
            "period": "quarter",
            "published": True,
        },
        {"scores": ["new", "old"], "by": "branch", "weight": "weight", "reference": "old"},
        {"scores": ["new"], "by": "segment", "unpaired": True, "min_specificity": 0.9},
        {"scores": ["new", "old"], "thresholds": "0.2", "prevalence": 0.02, "complete_cases": True},
        {"scores": ["new"], "min_sensitivity": 0.8, "guarantee": 0.9, "interval": "logit"},
        {"scores": ["agency", "own"], "order": ORDERS, "thresholds": {"own": "MID", "agency": "A"}},
        {"scores": ["new"], "rule_out": 0.95, "rule_in": 0.9},
        {"scores": ["new", "old"], "calibration": True, "decision_curve": True},
        {"scores": ["old"], "label": "status", "positive": "bad", "negative": "good", "by": "own"},
        {"scores": ["old", "fine"], "label": "fraud"},
        {"scores": ["alerts"], "alternative": "greater"},
        {
            "scores": ["old"],
            "label": "status",
            "positive": "bad",
            "negative": ["good"],
            "frequency": "count",
            "by": "segment",
        },
    ],
    ids=lambda options: "+".join(list(options)[1:]),
)
def test_the_json_and_the_text_are_the_same(loans, options, in_pieces):
    path = loans / ("loans.parquet" if "period" in options else "loans.csv")
    options = {"label": "default"} | options
    expected, found = rocline.analyze(path, **options), rocline.analyze(path, **options | in_pieces)
    document = found.to_dict()
    document["notes"].remove("The file was read in pieces to save memory. Every number is exact.")
    assert_alike(document, expected.to_dict(), slack=1e-8)
    for own, other in zip(found.curves.values(), expected.curves.values(), strict=True):
        assert own.auc_test().p_value == pytest.approx(other.auc_test().p_value, rel=1e-9)
    assert found.methods == expected.methods
    assert repr(found).split("Note:")[0] == repr(expected).split("Note:")[0]


def test_classes(loans, in_pieces, tmp_path):
    options = {"label": "kind", "scores": ["new", "old", "weight"], "multiclass": True}
    expected = rocline.analyze(loans / "loans.csv", **options).to_dict()
    found = rocline.analyze(loans / "loans.csv", **options | in_pieces, report=tmp_path / "r.html")
    averages = expected["classes"]["averages"]
    expected["classes"]["averages"] = {name: own[:3] for name, own in averages.items()}
    for part in ("classes", "rows"):
        assert_alike(found.to_dict()[part], expected[part])
    assert "pairs of classes" not in found.methods.text


def test_a_cutoff_is_applied_to_a_second_file(loans, in_pieces):
    options = {"label": "default", "scores": ["new"], "apply_to": loans / "loans.parquet"}
    options |= {"calibration": True, "decision_curve": True}
    expected = rocline.analyze(loans / "loans.csv", **options).to_dict()
    found = rocline.analyze(loans / "loans.csv", **options | in_pieces).to_dict()
    found["notes"] = [note for note in found["notes"] if "in pieces" not in note]
    assert_alike(found, expected, slack=1e-8)


@pytest.mark.parametrize("option", [{"combine": True}, {"calibration_by": "own"}], ids=str)
def test_a_second_file_in_pieces_refuses_what_needs_its_rows(loans, option, monkeypatch):
    monkeypatch.setattr(large, "is_too_large", lambda source, _: source.name.endswith("parquet"))
    options = {"label": "default", "scores": ["new", "old"], "calibration": True} | option
    with pytest.raises(InputError, match=f"{next(iter(option))}=.* read in pieces"):
        rocline.analyze(loans / "loans.csv", **options, apply_to=loans / "loans.parquet")


def test_ordered_categories_keep_their_order_as_groups(loans, in_pieces):
    for route in ({}, in_pieces):
        options = {"label": "default", "scores": ["new"], "by": "size"} | route
        table = rocline.analyze(loans / "loans.parquet", **options).table_of("groups")
        assert table["group"].tolist() == SIZES[:3]


def test_the_table_of_all_thresholds_is_written_in_parts(loans, in_pieces, tmp_path):
    options = {"label": "default", "scores": ["new", "old"], "prevalence": 0.1}
    expected = rocline.analyze(loans / "loans.csv", **options, table=tmp_path / "whole.csv")
    found = rocline.analyze(
        loans / "loans.csv", **options | in_pieces, table=tmp_path / "parts.csv"
    )
    tables = (pd.read_csv(tmp_path / name) for name in ("parts.csv", "whole.csv"))
    pd.testing.assert_frame_equal(*tables, check_exact=True)
    assert ".0," not in (tmp_path / "parts.csv").read_text()
    sizes = list(map(len, found.table_parts()))
    assert (sum(sizes), max(sizes) < 3000) == (len(expected.table_of()), True)


@pytest.mark.parametrize(
    "option",
    [
        {"cluster": "branch"},
        {"bootstrap": True},
        {"interval": "bca"},
        {"fold": "own"},
        {"band": True},
    ],
    ids=str,
)
def test_what_needs_the_rows_is_refused_by_name(loans, option, in_pieces):
    with pytest.raises(InputError, match=f"^{next(iter(option))}=.* read in pieces"):
        rocline.analyze(loans / "loans.csv", label="default", scores=["new"], **option | in_pieces)
