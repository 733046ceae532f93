"""Every kind of column gives the same answer, and is left as it was."""

import array
import copy
import datetime
import sys
import types
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocline
from rocline import InputError

from oracles.pairs import pair_auc

LABELS = [0, 1, 0, 0, 1, 1, 0, 1]
WORDS = ["yes" if label else "no" for label in LABELS]
RANKS = [0, 6, 3, 1, 2, 3, 5, 7]
SCORES = [rank / 8 for rank in RANKS]
AUC = float(pair_auc(LABELS, RANKS))


def chunked(items):
    kind = pa.array(items).type
    return pa.chunked_array([items[:3], items[3:]], kind)


NULLABLE = {
    "list": list,
    "tuple": tuple,
    "iterator": iter,
    "objects": lambda items: np.array(items, object),
    "pandas": pd.Series,
    "pandas objects": lambda items: pd.Series(items, dtype=object),
    "pandas nullable": lambda items: pd.Series(pd.array(items)),
    "pandas array": pd.array,
    "pandas NA objects": lambda items: pd.array(items).astype(object),
    "pandas index": pd.Index,
    "pandas category": lambda items: pd.Series(items, dtype="category"),
    "pandas on Arrow": lambda items: pa.array(items).to_pandas(types_mapper=pd.ArrowDtype),
    "pandas frame": lambda items: pd.DataFrame({"x": items}),
    "Polars": pl.Series,
    "Polars frame": lambda items: pl.DataFrame({"x": items}),
    "Arrow": pa.array,
    "Arrow slice": lambda items: pa.array([*items[:3], *items])[3:],
    "Arrow chunks": chunked,
    "Arrow dictionary": lambda items: chunked(items).dictionary_encode(),
    "Arrow table": lambda items: pa.table({"x": items}),
    "nested": lambda items: [[item] for item in items],
    "masked": lambda items: np.ma.array(
        [items[0] if item is None else item for item in items], mask=[i is None for i in items]
    ),
}
CONTAINERS = NULLABLE | {
    "NumPy": np.array,
    "NumPy scalars": lambda items: list(np.array(items)),
    "column": lambda items: np.array(items)[:, None],
    "strided": lambda items: np.repeat(items, 2)[::2],
    "swapped bytes": lambda items: np.array(items, np.array(items).dtype.newbyteorder()),
}
LABEL_KINDS = [LABELS, WORDS, list(map(bool, LABELS)), [2.0 * label - 1 for label in LABELS]]


@pytest.mark.parametrize("wrap", CONTAINERS.values(), ids=CONTAINERS)
def test_any_container(wrap):
    for labels in LABEL_KINDS:
        for scores in (SCORES, RANKS, [2**62 + rank for rank in RANKS]):
            assert rocline.roc_auc(wrap(labels), wrap(scores)) == AUC
    amounts = [1, 2, 0, 4, 1, 3, 2, 1]
    for name in ("sample_weight", "frequency"):
        area = rocline.roc_auc(LABELS, SCORES, **{name: wrap(amounts)})
        assert area == pytest.approx(pair_auc(LABELS, SCORES, amounts), abs=1e-15)


@pytest.mark.parametrize("wrap", NULLABLE.values(), ids=NULLABLE)
@pytest.mark.parametrize(
    ("name", "items"),
    [
        *(("y_true", labels) for labels in LABEL_KINDS),
        ("y_score", SCORES),
        ("y_score", RANKS),
        ("sample_weight", [0.5] * 8),
        ("frequency", [1] * 8),
    ],
)
def test_a_missing_value_is_refused_or_dropped(wrap, name, items):
    def given():
        return {"y_true": LABELS, "y_score": SCORES, name: wrap([*items[:2], None, *items[3:]])}

    with pytest.raises(InputError, match=rf"{name} has 1 missing value.*row 2 .*missing='drop'"):
        rocline.roc_auc(**given())
    curve = rocline.roc(**given(), missing="drop")
    assert curve.auc == float(pair_auc(LABELS, SCORES, [1, 1, 0, 1, 1, 1, 1, 1]))
    assert curve.notes == ("Left out 1 row with a missing value.",)


@pytest.mark.parametrize("wrap", [list, pl.Series, pa.array, pd.array])
def test_large_integers_stay_apart_beside_a_null(wrap):
    scores = wrap([*(2**62 + rank for rank in RANKS), None])
    assert rocline.roc_auc([*LABELS, 1], scores, missing="drop") == AUC


DAYS = [datetime.datetime(2020, 1, 1 + rank) for rank in RANKS]
GRADES = list("hgfedcba")
RATED = [GRADES[rank] for rank in RANKS]
FINE = [1 + Decimal(rank).scaleb(-25) for rank in RANKS]
UNUSUAL_SCORES = {
    "decimals": FINE,
    "Polars decimals": pl.Series(FINE),
    "Arrow decimals": pa.array(FINE),
    "fractions": [1 + Fraction(rank, 10**30) for rank in RANKS],
    "fractions among floats": [0.0, *(1 + Fraction(rank, 10**30) for rank in RANKS[1:])],
    "huge integers": [10**30 + rank for rank in RANKS],
    "unsigned integers": [2**63 - 4 + rank for rank in RANKS],
    "integers among floats": [2.0**60, *(2**60 + rank for rank in RANKS[1:])],
    "NumPy integers among floats": [2.0**60, *(np.int64(2**60 + rank) for rank in RANKS[1:])],
    "Polars Int128": pl.Series([10**30 + rank for rank in RANKS], dtype=pl.Int128),
    "Polars Float32": pl.Series(SCORES, dtype=pl.Float32),
    "Arrow float16": pa.array(np.float16(SCORES)),
    "array module": array.array("d", SCORES),
    "0-d arrays": [np.array(score) for score in SCORES],
    "sparse": pd.arrays.SparseArray(SCORES),
    "dates": DAYS,
    "NumPy dates": np.array(DAYS, "M8[ns]"),
    "NumPy durations": np.array(RANKS, "m8[s]"),
    "list of durations": list(np.array(RANKS, "m8[s]")),
    "pandas zoned dates": pd.Series(DAYS).dt.tz_localize("UTC"),
    "Polars dates": pl.Series(DAYS),
    "Polars times": pl.Series([datetime.time(rank) for rank in RANKS]),
    "Arrow dates": pa.array(DAYS),
    "pandas ratings": pd.Categorical(RATED, GRADES, ordered=True),
    "pandas bins": pd.cut(RANKS, range(-1, 9)),
    "Polars ratings": pl.Series(RATED, dtype=pl.Enum(GRADES)),
    "Arrow ratings": pa.DictionaryArray.from_arrays(RANKS, GRADES, ordered=True),
}


@pytest.mark.parametrize("scores", UNUSUAL_SCORES.values(), ids=UNUSUAL_SCORES)
def test_unusual_scores_keep_their_order_and_thresholds(scores):
    curve = rocline.roc(LABELS, scores)
    assert curve.auc == rocline.roc_auc(LABELS, scores) == AUC
    assert [curve.at(cut).tpr for cut in curve.thresholds] == curve.tpr.tolist()
    assert [curve.at(cut).fpr for cut in curve.thresholds] == curve.fpr.tolist()
    assert rocline.roc_curve(LABELS, scores)["thresholds"].tolist() == curve.thresholds.tolist()


@pytest.mark.parametrize(
    "labels",
    [
        pl.Series(WORDS, dtype=pl.Categorical),
        pl.Series(WORDS, dtype=pl.Enum(["maybe", "yes", "no"])),
        pa.array(WORDS, pa.string_view()),
        pa.chunked_array([pa.array(part).dictionary_encode() for part in (WORDS[:1], WORDS[1:])]),
        np.array(WORDS, np.dtypes.StringDType()),
        np.array(WORDS, "S"),
    ],
)
def test_other_text_labels(labels):
    assert rocline.roc_auc(labels, SCORES) == AUC


@pytest.mark.parametrize("wrap", [list, np.array, pd.Series, pl.Series, pa.array])
def test_text_ratings_need_their_order(wrap):
    assert rocline.roc_auc(LABELS, wrap(RATED), order=GRADES) == AUC
    with pytest.raises(InputError, match=r"holds text.*order="):
        rocline.roc_auc(LABELS, wrap(RATED))


def test_pandas_rows_pair_by_position_unless_the_keys_are_shuffled():
    labels = pd.Series(LABELS)
    assert rocline.roc_auc(labels, pd.Series(SCORES, index=range(4, 12))) == AUC
    with pytest.raises(InputError, match="y_true and sample_weight differ"):
        rocline.roc_auc(labels, SCORES, sample_weight=pd.Series(SCORES)[::-1])
    with pytest.raises(InputError, match="positives and negatives differ"):
        rocline.from_counts(SCORES, labels, labels[::-1])


def test_torch_tensors():
    torch = pytest.importorskip("torch")
    labels = torch.tensor(LABELS)
    for dtype in (torch.float64, torch.float32, torch.float16, torch.bfloat16):
        scores = torch.tensor(SCORES, dtype=dtype, requires_grad=True) * 2
        for shaped in (scores, scores[:, None], list(scores)):
            assert rocline.roc_auc(labels, shaped) == AUC
        assert rocline.roc_auc(list(labels), scores) == AUC
        assert rocline.roc_auc(labels.to(dtype), scores, sample_weight=scores * 0 + 1) == AUC
    assert rocline.roc(labels, scores).at(scores[1]).tp == 2


class Tensor:
    """Refuses what PyTorch's tensors refuse: NumPy arrays of gradients, or of bfloat16."""

    def __init__(self, values, width, tracked):
        self.values, self.width, self.tracked = values, width, tracked

    def is_floating_point(self):
        return True

    def element_size(self):
        return self.width

    def detach(self):
        return Tensor(self.values, self.width, tracked=False)

    def float(self):
        return Tensor(self.values, 4, self.tracked)

    def numpy(self, force=False):
        if self.width == 2 or (self.tracked and not force):
            raise TypeError("cannot convert")
        return np.array(self.values, np.float32)

    def __array__(self, dtype=None, copy=None):
        return self.numpy()


@pytest.mark.parametrize("width", [2, 4])
def test_tensors_with_gradients_or_bfloat16(width, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", types.SimpleNamespace(Tensor=Tensor))
    assert rocline.roc_auc(LABELS, Tensor(SCORES, width, tracked=True)) == AUC


@pytest.mark.parametrize("dtype", ["f8", "f4", "i8", "u8", "u1"])
@pytest.mark.parametrize("name", [None, "sample_weight", "frequency"])
def test_inputs_are_neither_modified_nor_kept(route, dtype, name):
    scores = np.array([-0.0, *RANKS[1:]], dtype)
    given = {"y_true": np.array(LABELS, bool), "y_score": scores}
    if name:
        given[name] = np.ones(8, float if name == "sample_weight" else np.int64)
    before = {key: column.tobytes() for key, column in given.items()}
    rocline.roc_auc(**given)
    arrays, curve = rocline.roc_curve(**given), rocline.roc(**given)
    untouched = copy.deepcopy(curve)
    for key, column in given.items():
        assert column.tobytes() == before[key]
        assert not any(np.shares_memory(column, values) for values in arrays.values())
        column[:] = 0
    assert curve.to_dict() == untouched.to_dict()


def test_a_library_that_another_thread_is_still_importing(monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", types.ModuleType("pyarrow"))
    assert rocline.roc_auc(LABELS, SCORES) == AUC


@pytest.mark.parametrize("wrap", [list, tuple, lambda cells: list(cells[:, None])])
def test_entries_of_a_masked_array_stay_masked(wrap):
    scores = np.ma.masked_array([9, 1, 2, 3], [True, False, False, False])
    with pytest.raises(rocline.InputError, match="1 missing value"):
        rocline.roc_auc([1, 0, 1, 1], wrap(scores))
    assert rocline.roc_auc([1, 0, 1, 1], wrap(scores), missing="drop") == 1


def test_rows_of_a_masked_matrix_stay_masked():
    scores = np.ma.masked_equal([[1, 1], [2, -9], [3, 3]], -9)
    assert rocline.markers([0, 1, 1], list(scores), missing="drop").auc.tolist() == [1, 1]


def test_indexes_of_several_levels():
    index = pd.MultiIndex.from_product([[1, 2], ["a", "b"]], names=["site", "case"])
    labels, scores = [0, 0, 1, 1], [1, 2, 3, 4]
    assert rocline.roc_auc(pd.Series(labels), pd.Series(scores, index)) == 1
    assert rocline.roc_auc(pd.Series(labels, index), pd.Series(scores, index.swaplevel())) == 1
    with pytest.raises(rocline.InputError, match="different orders"):
        rocline.roc_auc(pd.Series(labels, index), pd.Series(scores, index.swaplevel()[::-1]))


@pytest.mark.parametrize("order", [{"low", "high"}, {"high": 2, "low": 1}, "low,high"])
def test_an_order_must_have_one(order):
    with pytest.raises(rocline.InputError, match="as a list"):
        rocline.roc_auc([0, 1], ["low", "high"], order=order)
    with pytest.raises(rocline.InputError, match="as a list"):
        rocline.Accumulator(order=order)


def test_a_polars_without_wide_integers_is_read(monkeypatch):
    monkeypatch.delattr(pl, "UInt128")
    frame = pl.DataFrame({"y": [0, 1, 0, 1], "s": [1, 2, 3, 4]})
    assert rocline.roc_auc(frame["y"], frame["s"]) == 0.75
    assert list(rocline.read(frame)["s"]) == [1, 2, 3, 4]
