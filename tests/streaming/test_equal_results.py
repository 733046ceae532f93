"""Every path gives the result of `roc` on the pooled rows."""

import pickle
import tempfile
from pathlib import Path

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

import rocline

from oracles.tables import cases, columns

pytestmark = pytest.mark.usefixtures("tiny_pieces")


def parquet_files(parts, folder):
    for number, part in enumerate(parts):
        pq.write_table(part, folder / f"{number}.parquet", row_group_size=7)
    return str(folder / "*.parquet")


def csv_files(parts, folder):
    for number, part in enumerate(parts):
        pl.from_arrow(part).write_csv(folder / f"{number}.csv")
    return str(folder / "*.csv")


def lazy_frame(parts, _):
    return pl.concat([pl.from_arrow(part).lazy() for part in parts])


def relation(parts, _):
    return duckdb.from_arrow(pa.concat_tables(parts))


@pytest.mark.parametrize("make", [parquet_files, csv_files, lazy_frame, relation])
@settings(max_examples=60)
@given(case=cases())
def test_scan(make, case, assert_same):
    table, parts, options, amounts = case
    with tempfile.TemporaryDirectory() as folder:
        found = rocline.scan(make(parts, Path(folder)), label="y", score="s", **options, **amounts)
    assert_same(found, table["y"], table["s"], **options, **columns(table, amounts))


@given(case=cases(), data=st.data())
def test_accumulators_merged_pickled_and_saved(case, data, assert_same, tmp_path):
    table, parts, options, amounts = case
    workers = [rocline.Accumulator(**options) for _ in range(3)]
    for part in data.draw(st.permutations(parts)):
        worker = workers[data.draw(st.integers(0, 2))]
        worker.update(part["y"], part["s"], **columns(part, amounts))
    workers[1].save(tmp_path / "saved")
    workers[0].merge(rocline.Accumulator.load(tmp_path / "saved"))
    workers[0].merge(pickle.loads(pickle.dumps(workers[2])))
    assert_same(workers[0].roc(), table["y"], table["s"], **options, **columns(table, amounts))


NEAR_LIMITS = {
    "bool": [False, True],
    "int8": [-128, 0, 1, 127],
    "int64": [-(2**63), -1, 2**24 + 1, 2**53, 2**53 + 1, 2**63 - 1],
    "uint64": [0, 2**53 + 1, 2**63, 2**64 - 1],
    "float16": [-0.0, 0.1, 1.0, np.inf],
    "float32": [0.1, 1.0, 2.0**24, -np.inf],
    "float64": [0.1, 1.0, 2.0**53, 2.0**63],
}


@st.composite
def typed_batches(draw):
    batches = []
    for dtype in draw(st.lists(st.sampled_from(list(NEAR_LIMITS)), min_size=1, max_size=4)):
        scores = draw(st.lists(st.sampled_from(NEAR_LIMITS[dtype]), min_size=1, max_size=12))
        labels = [draw(st.booleans()) for _ in scores]
        label_type = draw(st.sampled_from([bool, np.int8, np.float32]))
        batches.append((np.array(labels, label_type), np.array(scores, dtype)))
    assume(len({bool(label) for labels, _ in batches for label in labels}) == 2)
    return batches


@given(batches=typed_batches())
def test_batches_of_different_types_merge_no_scores(batches, tmp_path):
    rows = [row for y, s in batches for row in zip(y.tolist(), s.tolist(), strict=True)]
    wins = [2 * (a > b) + (a == b) for y, a in rows if y for other, b in rows if not other]
    accumulator, paths = rocline.Accumulator(), []
    for labels, scores in batches:
        accumulator.update(labels, scores)
        paths.append(tmp_path / f"{len(paths)}.parquet")
        pq.write_table(pa.table({"y": labels, "s": scores}), paths[-1])
    accumulator.save(tmp_path / "saved")
    loaded = rocline.Accumulator.load(tmp_path / "saved")
    for found in (loaded.roc(), rocline.scan(paths, label="y", score="s")):
        assert found.auc == sum(wins) / (2 * len(wins))
        assert found.thresholds[1:].tolist() == sorted({s for _, s in rows}, reverse=True)
