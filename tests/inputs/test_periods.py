"""pandas periods keep their names in every container and file."""

import subprocess
import sys

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import rocline
from rocline.inputs.dates import period_names

FRAME = pd.DataFrame(
    {"y": [0, 1] * 4, "s": range(8), "m": pd.period_range("2024-01", periods=2, freq="M").repeat(4)}
)
MONTHS = ["2024-01", "2024-02"]
STORED = pa.array(FRAME.m)
CODED = pa.DictionaryArray.from_arrays([0] * 4 + [1] * 4, STORED.take([0, 4]))


@pytest.mark.parametrize("freq", ["M", "2M", "Q", "Q-MAR", "Y", "D", "W", "W-WED", "W-THU"])
@pytest.mark.parametrize("day", ["1969-03-05", "2024-02-14"])
def test_names_are_those_of_pandas(freq, day):
    period = pd.Period(day, freq)
    found = period_names([period.ordinal], f'{{"freq": "{period.freqstr}"}}')
    assert found == [str(period).partition("/")[0]]


@pytest.mark.parametrize(
    "column",
    [FRAME.m, STORED, CODED, pl.from_pandas(FRAME)["m"]],
)
def test_columns(column):
    assert rocline.grouped(FRAME.y, FRAME.s, column).to_dict()["table"]["group"] == MONTHS


@pytest.mark.parametrize("wrap", [pd.DataFrame, pa.table, pl.from_pandas])
def test_tables(wrap):
    table = rocline.analyze(wrap(FRAME), label="y", scores="s", by="m").table_of("groups")
    assert list(table["group"]) == MONTHS


def test_a_file_read_without_pandas(tmp_path):
    FRAME.to_parquet(tmp_path / "months.parquet")
    code = "import rocline; print(*rocline.read('months.parquet')['m'][3:5])"
    found = subprocess.run(
        [sys.executable, "-c", code], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert found.stdout.split() == MONTHS
