"""Every option changes the result or is refused, takes Python's values, and is described."""

import copy
import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import rocline
from rocline.app.options import Request

RNG = np.random.default_rng(0)
N = 72
Y, KIND = np.arange(N) % 2, np.arange(N) % 3
CASES = {
    "y": Y,
    "kind": KIND,
    **{name: (0.3 * Y + 0.02 + 0.65 * RNG.random(N)).round(2) for name in "abc"},
    **{f"p{k}": RNG.random(N) + 0.3 * (k == KIND) for k in range(3)},
    "count": RNG.integers(1, 4, N),
    "site": np.array(["north", "south"])[np.arange(N) // 36],
    "unit": np.arange(N) // 4 % 18,
    "age": RNG.normal(50, 9, N).round(1),
    "days": RNG.integers(1, 99, N),
}
MANY = CASES | {f"m{k}": RNG.random(N) for k in range(51)}
GRADES = {"a": [0.1, 0.3, 0.5, 0.7], "bad": [3, 9, 14, 30], "good": [40, 22, 11, 5]}
POINTS = {"x": [0.1, 0.3, 0.6], "y": [0.5, 0.7, 0.9]}
ONE = {"label": "y", "scores": ["a"]}
TWO = {"label": "y", "scores": ["a", "b"]}
ANALYSES = {
    "one score": (CASES, ONE),
    "a given threshold": (CASES, ONE | {"thresholds": 0.4}),
    "two scores": (CASES, TWO),
    "grades": (GRADES, {"scores": "a", "positives": "bad", "negatives": "good"}),
    "points": (POINTS, {"fpr": "x", "tpr": "y"}),
    "class columns": (CASES, {"positive_scores": "a", "negative_scores": "b"}),
    "multiclass": (CASES, {"label": "kind", "scores": ["p0", "p1", "p2"], "multiclass": True}),
    "multilabel": (CASES, {"indicators": ["y"], "scores": ["a"]}),
    "markers": (MANY, {"label": "y", "scores": list(MANY)[-51:]}),
    "survival": (CASES, {"time": "days", "event": "y", "scores": "a"}),
    "readers": (CASES, {"label": "y", "scores": ["a", "b", "c"], "reader_columns": True}),
}
VALUES = {
    "sheet": "x",
    "apply_sheet": "x",
    "encoding": "utf-16",
    "na": "0.5",
    "label": "site",
    "positive": 0,
    "negative": 1,
    "direction": "lower",
    "lower": "a",
    "order": "p,q",
    **dict.fromkeys(("weight", "frequency"), "count"),
    **dict.fromkeys(("by", "fold", "strata", "calibration_by", "predicted"), "site"),
    "cluster": "unit",
    "covariates": "age",
    "cutoff": "closest",
    "thresholds": 0.45,
    "beta": 4,
    "cost_fp": 9,
    "cost_fn": 9,
    "prevalence": 0.1,
    "interval": "logit",
    "alternative": "less",
    "reference": "a",
    "margin": 0.1,
    "replicates": 300,
    "seed": 5,
    **dict.fromkeys(("partial_fpr", "partial_tpr"), (0, 0.4)),
    "gains": 4,
    "calibration_groups": 3,
    "by_bands": "3",
    "period": "year",
    "censored": 1,
    "optimism": "bootstrap",
    "horizons": 40,
    "classes": [2, 1, 0],
    "modality_names": "x",
    "model_reader": "a",
    "model_names": "x",
    "models": "c",
    "apply_to": {n: v[3:] for n, v in CASES.items()},
}
BY_KIND = {"switch": True, "rate": 0.9, "column": "c"}
# These say how to read, or what to do with something that tidy tables lack.
CONDITIONAL = {
    *("decimal", "letter_case", "memory", "spill_dir", "na", "encoding"),
    *("against_rest", "complete_cases", "skip_empty", "all_scores", "bootstrap"),
}


def outcome(table, options):
    try:
        return rocline.analyze(table, **options).to_dict() | {"options": None}
    except rocline.InputError:
        return None


@pytest.mark.parametrize("analysis", ANALYSES)
def test_no_option_is_ignored(analysis, monkeypatch):
    monkeypatch.setattr("rocline.app.features.markers.DETAILED_OF_MANY", 1)
    table, options = ANALYSES[analysis]
    monkeypatch.setattr("rocline.inference.validation.REPLICATES", 20)
    plain = outcome(table, options)
    assert plain is not None
    ignored = [
        name
        for name, declared in Request.options().items()
        if name not in CONDITIONAL and options.get(name) is None
        if outcome(table, options | {name: VALUES.get(name, BY_KIND.get(declared.kind))}) == plain
    ]
    assert not ignored


@pytest.mark.parametrize("analysis", ["every feature", "multiclass", "survival", "readers"])
def test_a_study_and_its_results_can_be_pickled_and_copied_once_shown(analysis):
    switches = ("decision_curve", "calibration", "band", "binormal", "venkatraman", "combine")
    every = TWO | dict.fromkeys(switches, True) | {"replicates": 20, "thresholds": 0.4}
    every |= {name: VALUES[name] for name in ("by", "fold", "strata", "gains", "apply_to")}
    table, options = ANALYSES.get(analysis, (CASES, every))
    study = rocline.analyze(
        table, **options | {"scores": ["a", "b"]} if "time" in options else options
    )
    shown = repr(study), study.to_dict(), study.methods
    for twin in (pickle.loads(pickle.dumps(study)), copy.deepcopy(study)):
        assert (repr(twin), twin.to_dict(), twin.methods) == shown


def test_the_seed_is_stated_only_if_it_was_used():
    used, idle = (rocline.analyze(CASES, **ONE, seed=7, thresholds=t) for t in (None, 0.4))
    assert used.methods.text.count("seed 7") == 1
    assert "seed" not in idle.methods.text
    assert idle.notes == ("Nothing is resampled, so --seed has no effect.",)
    with pytest.raises(rocline.InputError, match="from 10"):
        rocline.analyze(CASES, **ONE, replicates=1)


def test_an_uncorrected_cutoff_is_called_so():
    study = rocline.analyze(CASES, **ONE, published=True)
    assert "was not corrected for optimism" in study.methods.text
    assert any("less well on new data" in "".join(s.sentences) for s in study.results(True))


def test_the_methods_say_what_ran_only_on_the_second_table():
    text = rocline.analyze(CASES, **TWO, apply_to=VALUES["apply_to"]).methods.text
    assert text.index("that data set alone") < text.index("McNemar")


def test_the_json_has_the_forms_of_format_1():
    table = CASES | {"rating": np.array(["low", "mid", "high"])[KIND]}
    table["site"] = [None, *CASES["site"][1:]]
    second = {name.upper(): column for name, column in table.items()}
    options = {"order": "low, mid,high", "thresholds": {"rating": "mid", "a": 0.4}, "by": "site"}
    study = rocline.analyze(table, label="y", scores=["a", "rating"], apply_to=second, **options)
    found = study.to_dict()
    assert found["options"]["order"] == ["low", "mid", "high"]
    assert found["options"]["thresholds"] == ["0.4", "mid"]
    assert found["curves"][0]["applied"]["score"] == "a"
    assert any("in no group" in note for note in found["curves"][0]["notes"])


@pytest.mark.parametrize(
    ("given", "typed"),
    [
        ({"thresholds": {"a": [0.3, 0.6]}}, {"thresholds": ["0.3", "0.6"]}),
        ({"min_specificity": {"a": None}}, {}),
        ({"by": "age", "bands": [45, 55]}, {"by": "age", "bands": "45,55"}),
        ({"by": "age", "bands": {"age": [50]}}, {"by": "age", "bands": "age=50,"}),
        ({"by": "age", "bands": {"age": 3}}, {"by": "age", "bands": "3"}),
        ({"by": "age", "bands": {"age": None}}, {"by": "age", "bands": "none"}),
        ({"order": {"kind": [2, 0, 1]}, "scores": "kind"}, {"order": "2,0,1", "scores": "kind"}),
    ],
)
def test_pythons_values_mean_what_is_typed(given, typed):
    assert outcome(CASES, ONE | given) == outcome(CASES, ONE | typed) is not None


@pytest.mark.parametrize("day", [datetime.date(2020, 1, 3), pd.Timestamp("2020-01-02 12:00")])
def test_a_date_is_a_threshold_even_between_the_scores(day):
    table = {"y": [0, 0, 1, 0, 1, 1], "a": np.arange("2020-01-01", "2020-01-12", 2, "M8[D]")}
    point = rocline.analyze(table, **ONE, threshold=day).to_dict()["curves"][0]["cutoff"]
    assert (point["tp"], point["fp"]) == (3, 2)


def test_what_would_be_misread_or_ignored_is_refused(tmp_path):
    with pytest.raises(rocline.InputError, match="name of a column, not its values"):
        rocline.analyze(CASES, **ONE, sample_weight=CASES["count"])
    study = rocline.analyze(CASES, **ONE, thresholds=0.4)
    with pytest.raises(rocline.InputError, match="does not apply to a report"):
        study.report(tmp_path / "a.html", title="A")
    with pytest.raises(rocline.InputError, match="only drawn"):
        study.plot(table="a.csv")


def test_the_answer_on_a_margin_agrees_with_the_interval_and_the_gate():
    asked = TWO | {"reference": "b", "alternative": "greater", "gate": True}
    low = rocline.analyze(CASES, **asked).to_dict()["comparison"]["pairs"][0]["low"]
    for margin, shown in ((-low - 0.002, False), (-low + 0.002, True)):
        study = rocline.analyze(CASES, **asked, margin=margin)
        assert study.answers()[0].startswith("The data show") is study.passed is shown


def test_a_column_that_the_second_table_lacks_is_left_empty():
    table = rocline.analyze(CASES, **ONE, strata="site", apply_to=VALUES["apply_to"]).table
    assert np.isnan(table["adjusted_auc"]).tolist() == [False, True]


def test_a_tiff_has_the_size_asked_for_and_no_alpha_channel(tmp_path):
    rocline.analyze(CASES, **ONE, plot=tmp_path / "a.tif", size=(4, 3.5))
    with Image.open(tmp_path / "a.tif") as picture:
        assert (picture.mode, picture.size) == ("RGB", (1200, 1050))
        assert (picture.info["compression"], picture.info["dpi"]) == ("tiff_lzw", (300, 300))
