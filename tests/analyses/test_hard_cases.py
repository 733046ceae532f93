"""Model-written inputs for faults that users report against other ROC tools.

In hard_cases.json, `error` is a pattern of the message, `note` is part of a note, and `auc_if_*`
is the answer once the user has followed the advice.
"""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rocline

CASES = json.loads(Path(__file__).with_name("hard_cases.json").read_text())


def numbers(items):
    return [float(item) if item in ("inf", "-inf", "nan") else item for item in items]


def column(given, key, role):
    items, dtype = numbers(given[key]), given.get(f"{role}_dtype")
    if given.get("container") == "pandas":
        if dtype == "category":
            dtype = pd.CategoricalDtype(given[f"{role}_categories"], ordered=role == "score")
        return pd.Series(items, given.get(f"{role}_index"), dtype)
    values = np.array(items, dtype)
    return values[:, None] if given.get("container") == "column" else values


def arguments(given):
    if "fpr" in given:
        return {"fpr": numbers(given["fpr"]), "tpr": numbers(given["tpr"])}
    return {
        "y_true": column(given, "y_true", "label"),
        "y_score": column(given, "y_score", "score"),
        "pos_label": given.get("pos_label"),
        "sample_weight": numbers(given.get("sample_weight", [])) or None,
    }


REMEDIES = {
    "auc_if_dropped": lambda given: {"missing": "drop"},
    "auc_if_parsed": lambda given: {"y_score": given["y_score"].astype(float)},
    "auc_if_pos_1": lambda given: {"pos_label": 1},
    "auc_if_pos_2": lambda given: {"pos_label": 2},
    "auc_if_pos_disease": lambda given: {"pos_label": "disease"},
    "auc_if_aligned": lambda given: {"y_score": given["y_score"].loc[given["y_true"].index]},
    "auc_if_positional": lambda given: {"y_score": given["y_score"].to_numpy()},
    "auc_if_percent": lambda given: {"percent": True},
    "auc_if_specificity": lambda given: {"fpr": 1 - np.array(given["fpr"])},
}


def figures(curve, given):
    point = curve.cutoff(min_specificity=given.get("min_specificity"))
    partial = curve.partial_auc(fpr=given.get("fpr_range", (0, 1)))
    found = curve.to_dict() | {
        "n_points": len(curve.fpr),
        "pauc_raw": partial.raw,
        "pauc_mcclish": partial.standardized,
        "note": " ".join(curve.notes + partial.notes),
        "youden_j": point.youden,
        "sensitivity": point.sensitivity,
        "specificity": point.specificity,
        "threshold": point.threshold,
        "fp_tp": [[tie.fp, tie.tp] for tie in point.ties],
    }
    if len(point.ties) > 1:
        found["thresholds"] = [tie.threshold for tie in point.ties]
    return found


@pytest.mark.parametrize("case", CASES.values(), ids=CASES)
def test_hard_case(case):
    given, expected = arguments(case["input"]), dict(case["expect"])
    make = rocline.from_points if "fpr" in given else rocline.roc
    if "error" in expected:
        with pytest.raises(rocline.InputError, match=expected.pop("error")):
            make(**given)
        for key, area in expected.items():
            assert make(**given | REMEDIES[key](given)).auc == pytest.approx(area, abs=1e-15)
        return
    found = figures(make(**given), case["input"])
    assert expected.pop("note", "") in found["note"]
    assert found["auc"] <= expected.pop("at_most", 1)
    for key, value in expected.items():
        assert found[key] == (value if isinstance(value, list) else pytest.approx(value, abs=1e-15))
    if make is rocline.roc:
        assert rocline.roc_auc(**given) == found["auc"]


@pytest.mark.parametrize(
    ("rows", "every", "dtype", "area"),
    [
        (5000, 4, np.float16, 0.7175220266666666),
        (1000, 3, np.float32, 0.7138470806135476),
        (100_000, 2, np.float64, 0.7168899946),
        (20_000_000, 20, np.float32, 0.7168902325236579),
    ],
)
def test_counts_are_not_kept_in_the_type_of_the_scores(rows, every, dtype, area):
    period = np.arange(101 * every)
    labels = (period % every == 0).astype(np.int8)
    scores = (period * 7919 % 101 + 25 * labels).astype(dtype)
    labels, scores = np.resize(labels, rows), np.resize(scores, rows)
    assert rocline.roc_auc(labels, scores) == rocline.roc(labels, scores).auc == area
