"""Results are read-only, portable and readable, and the core needs only NumPy."""

import copy
import dataclasses
import json
import pickle
import subprocess
import sys

import numpy as np
import pytest

import rocline
from rocline.phrasing import percent
from rocline.results import plain

RESULTS = {
    "curve": lambda curve: curve,
    "cutoff": lambda curve: curve.cutoff(),
    "target": lambda curve: curve.assess(fpr=0, tpr=0),
    "table": lambda curve: curve.table(),
    "partial area": lambda curve: curve.partial_auc(fpr=(0, 0.5)),
    "hull": lambda curve: curve.convex_hull(),
    "precision": lambda curve: curve.precision_recall(prevalence=0.1),
    "gains": lambda curve: curve.gains(prevalence=0.1),
}
CURVES = {
    "scores": lambda: rocline.roc([1, 0, 1, 0], [np.inf, 2, 1, -np.inf]),
    "weights": lambda: rocline.roc([1, 0, 1], [3, 2, 1], sample_weight=[1e200, 2e200, 3e200]),
    "ratings": lambda: rocline.from_counts(["A", "B"], [1, 3], [4, 2], order=["A", "B"]),
    "durations": lambda: rocline.roc([1, 0, 1], np.array([3, 2, 1], "m8[D]")),
    "points": lambda: rocline.from_points([0.2], [0.7]),
}


@pytest.mark.parametrize("make", CURVES.values(), ids=CURVES)
@pytest.mark.parametrize("ask", RESULTS.values(), ids=RESULTS)
def test_results_are_read_only_portable_and_readable(make, ask):
    result = ask(make())
    document = json.dumps(result.to_dict(), allow_nan=False)
    assert not {"nan", "object"} & set(repr(result).split())
    for twin in (result, copy.deepcopy(result), pickle.loads(pickle.dumps(result))):
        assert json.dumps(twin.to_dict()) == document
        assert repr(twin) == repr(result)
        for name in twin.to_dict():
            value = getattr(twin, name, None)
            assert not isinstance(value, list | dict)
            assert not (isinstance(value, np.ndarray) and value.flags.writeable)
            with pytest.raises(dataclasses.FrozenInstanceError):
                setattr(twin, name, 0)


def test_tables_become_data_frames():
    table = CURVES["ratings"]().table()
    assert table.to_pandas()["tp"].tolist() == [0, 3, 4]
    assert table.to_polars()["threshold"].to_list() == ["inf", "B", "A"]
    assert CURVES["ratings"]().to_pandas().equals(table.to_pandas())
    assert CURVES["ratings"]().to_polars().equals(table.to_polars())
    assert table.to_polars()["ppv"].to_list() == [None, 0.6, 0.4]


def test_long_tables_print_their_ends():
    lines = repr(rocline.roc(np.arange(2000) % 2, np.arange(2000)).table()).splitlines()
    assert len(lines) < 40
    assert "2,001 rows" in lines


def test_plain_data_spells_out_what_json_lacks():
    assert plain(np.array([[np.nan, np.inf], [-np.inf, 1]])) == [[None, "inf"], ["-inf", 1]]


@pytest.mark.parametrize(
    ("rate", "text"),
    [(0, "0%"), (1, "100%"), (0.1, "10%"), (0.99996, "99.996%"), (1e-15, "1e-13%")],
)
def test_only_the_ends_read_as_0_or_100_percent(rate, text):
    assert percent(rate) == text


def test_errors_survive_pickling():
    with pytest.raises(rocline.InputError) as caught:
        rocline.roc_auc([1, 2], [1, 2])
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


def test_curves_load_nothing_but_numpy():
    program = """
import sys
before = set(sys.modules)
import rocline
rocline.roc_curve([0, 1], [0.1, 0.2]), rocline.roc_auc([0, 1], [0.1, 0.2])
curve = rocline.roc(["no", "yes"], [0.1, 0.2])
repr(curve), repr(curve.cutoff())
print(*{name.partition(".")[0] for name in set(sys.modules) - before} - sys.stdlib_module_names)
"""
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert set(run.stdout.split()) == {"numpy", "rocline"}
