"""Real data, with the values of pROC, scikit-learn and the papers."""

import json

import pandas as pd
import pytest

import rocline

from support import reference


def curves(name):
    facts = json.loads(reference(f"{name}.json").read_text())
    rows = pd.read_csv(reference(facts["csv"]), dtype={facts["label"]: str})
    for marker, expected in facts["markers"].items():
        options = {"pos_label": facts["positive"], "missing": "drop"}
        yield rocline.roc(rows[facts["label"]], rows[marker], **options), expected


@pytest.mark.parametrize("name", ["asah", "fawcett2006", "hanley1982", "obuchowski1997"])
def test_values_of_proc(name):
    for curve, expected in curves(name):
        for figure in ("n_pos", "n_neg", "auc", "average_precision"):
            assert getattr(curve, figure) == pytest.approx(expected[figure], abs=1e-14)
        areas = {
            "specificity": curve.partial_auc(fpr=(0, 0.1)),
            "sensitivity": curve.partial_auc(tpr=(0.9, 1)),
        }
        for axis, area in areas.items():
            theirs = expected["partial_auc"][axis]
            assert area.raw == pytest.approx(theirs["raw"], abs=1e-14)
            assert area.standardized == pytest.approx(theirs["mcclish_unguarded"], abs=1e-13)
            assert bool(area.notes) == (theirs["mcclish"] is None)
        for rule, key in (("youden", "youden"), ("closest", "closest_topleft")):
            for ours, theirs in zip(curve.cutoff(rule).ties, expected[key][::-1], strict=True):
                assert ours.threshold == theirs["threshold_observed"]
                assert ours.sensitivity == pytest.approx(theirs["sensitivity"])
                assert ours.specificity == pytest.approx(theirs["specificity"])


@pytest.mark.parametrize("name", ["hanley1982", "obuchowski1997"])
def test_printed_areas(name):
    published = json.loads(reference(f"{name}.json").read_text())["published"]["matched"]
    printed = [figure for figure in published if figure["quantity"].split(".")[-1] == "auc"]
    assert printed
    for figure in printed:
        areas = [round(curve.auc, figure["decimals"]) for curve, _ in curves(name)]
        assert figure["printed"] in areas
