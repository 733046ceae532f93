"""The tables, figures and report of a credit validation by group."""

import docx
import numpy as np
import pandas as pd
import pytest

import rocline
from rocline import InputError
from rocline.examples import EXAMPLES
from rocline.plotting.palette import COLOURS

LOANS = pd.read_csv(EXAMPLES["loans"].path)
BOTH = {"label": "default", "scores": ["pd", "challenger"]}
ONE = {"label": "default", "scores": ["pd"]}


def test_each_column_has_its_own_tables_which_allow_for_clusters():
    study = rocline.analyze(LOANS, **BOTH, by=["segment", "month"], cluster="borrower")
    found, rows = study.to_dict(), {"by": LOANS.month, "cluster": LOANS.borrower}
    own = rocline.grouped(LOANS.default, LOANS.pd, **rows).to_dict()
    by_month = found["curves"][0]["groups_by_column"]["month"]
    assert by_month["table"]["low"] == pytest.approx(own["table"]["low"])
    assert by_month["test"]["p_value"] == pytest.approx(own["test"]["p_value"])
    pairs = rocline.compare_by_group(LOANS.default, LOANS[BOTH["scores"]], **rows).table
    assert found["comparisons_by_column"]["month"]["table"]["low"] == pytest.approx(pairs.low)
    sizes = {"groups": 36, "groups-by-column": 18, "group-comparisons": 18}
    for kind, size in (sizes | {"comparisons-by-column": 9}).items():
        assert len(study.table_of(kind)) == size
    assert "Obuchowski" in found["comparisons_by_column"]["segment"]["table"]["method"][0]


def test_folds_take_clusters_and_separate_samples_refuse_shared_ones():
    folds = rocline.analyze(LOANS, **ONE, fold="month", cluster="borrower").to_dict()
    own = rocline.cross_validation(LOANS.default, LOANS.pd, LOANS.month, cluster=LOANS.borrower)
    assert folds["curves"][0]["folds"]["auc_interval"]["low"] == pytest.approx(
        own.auc_interval().low
    )
    with pytest.raises(InputError, match="share 557 clusters"):
        rocline.analyze(LOANS, **ONE, by="month", cluster="borrower", unpaired=True)
    apart = rocline.analyze(LOANS, **ONE, by="segment", cluster="borrower", unpaired=True)
    assert "Obuchowski" in apart.to_dict()["curves"][0]["group_comparison"]["method"]


@pytest.mark.parametrize(
    ("column", "bands", "count"),
    [
        ("balance", None, 5),
        ("whole", None, 5),
        ("day", None, 31),
        ("date", None, 28 * 6),
        ("customer_id", None, 900),
        ("whole", "none", LOANS.balance.round().nunique()),
        ("balance", 3, 3),
        ("balance", "Balance=5000,20000", 3),
        ("balance", "5000,", 2),
        ("balance", {"balance": [5000]}, 2),
        ("pd", 4, 4),
    ],
)
def test_numbers_are_banded_but_names_and_dates_are_not(tmp_path, column, bands, count):
    rows, rng = np.arange(len(LOANS)), np.random.default_rng(0)
    date = LOANS.month.str.replace("-", "").astype(int) * 100 + 1
    frame = LOANS.assign(whole=LOANS.balance.round().astype(int), day=rows % 31)
    frame = frame.assign(customer_id=rows // 2, date=date + rng.integers(0, 28, len(rows)))
    frame.to_csv(path := tmp_path / "loans.csv", sep=";", decimal=",", index=False)
    study = rocline.analyze(path, **ONE, by=column, by_bands=bands)
    assert len(study.table_of("groups")) == count
    assert any("cut into bands" in note for note in study.notes) == (count == 5)


def test_amounts_are_banded_even_if_the_first_rows_are_all_zero():
    frame = LOANS.assign(balance=LOANS.balance.where(LOANS.index > 1100, 0.0))
    table = rocline.analyze(frame, **ONE, by="balance").table_of("groups")
    assert table.n.tolist() == [1101, 339, 360]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "segment", "by_bands": 3}, "column of numbers"),
        ({"by": "segment", "by_bands": "balance=3"}, "column of numbers"),
        ({"by": "balance", "by_bands": 5000}, "comma after it"),
        ({"by": "balance", "memory": "1MB"}, "needs the rows in memory"),
    ],
)
def test_bands_that_cannot_be_had_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        rocline.analyze(EXAMPLES["loans"].path, **ONE, **options)


def test_four_segments_by_24_months_are_all_drawn_and_reported(tmp_path):
    rng = np.random.default_rng(0)
    book = pd.concat([LOANS] * 3, ignore_index=True)
    book["month"] = rng.choice(pd.period_range("2024-01", periods=24, freq="M").astype(str), 5400)
    book["segment"] = rng.choice(["$a$", "_b", "c", "d"], 5400)
    study = rocline.analyze(book, **BOTH, by=["segment", "month"])
    figure = study.plot().figure
    figure.draw_without_rendering()
    assert [ax.get_title("left") for ax in figure.axes] == [r"\$a\$", "\u200b_b", "c", "d"]
    for ax in figure.axes:
        drawn = [(line.get_color(), len(line.get_xdata())) for line in ax.lines[:2]]
        assert drawn == [(COLOURS[0], 24), (COLOURS[1], 24)]
        (gini,) = ax.child_axes
        assert gini.get_ylim() == pytest.approx(2 * np.array(ax.get_ylim()) - 1)
        assert not figure.legends[0].get_window_extent().overlaps(ax.bbox)
    rocline.analyze(book, **ONE, by=["segment", "month"]).report(tmp_path / "pack.docx")
    tables = docx.Document(tmp_path / "pack.docx").tables
    assert [len(table.rows) - 1 for table in tables[-3:]] == [4, 24, 96]
