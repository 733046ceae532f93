"""Groups, comparisons, areas and classes from a scan equal those of the rows in memory."""

import datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import rocline
from rocline import InputError
from rocline.streaming import groups, scanning
from rocline.streaming.job import Budget

from support import assert_alike

pytestmark = pytest.mark.usefixtures("tiny_pieces", "bare_curves")


@st.composite
def tables(draw, most_rows=150):
    """Skewed groups, some of one class or with no scores; gaps; ties; and rows in any order."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = draw(st.integers(30, most_rows))
    group = rng.geometric(draw(st.sampled_from([0.1, 0.7])), size)
    y = np.where(group == 2, 0, rng.random(size) < draw(st.sampled_from([0.15, 0.5])))
    y[:4], group[:4] = [0, 0, 1, 1], 1

    def gaps(where=False):
        lost = (rng.random(size) < 0.2) | where if draw(st.booleans()) else np.zeros(size, bool)
        return lost & (np.arange(size) > 3)

    def score():
        values = rng.normal(y).round(draw(st.sampled_from([0, 1, 9])))
        return values * (rng.random(size) < draw(st.sampled_from([0.4, 1])))

    a = score()
    columns = {
        "y": pa.array(y, mask=gaps()),
        "a": a,
        "b": pa.array(score() if draw(st.integers(0, 4)) else np.exp(a), mask=gaps(group == 3)),
        "g": pa.array([f"g{each}" for each in group], mask=gaps()),
        "h": rng.integers(0, 2, size) * (np.arange(size) > 3),
        "w": rng.choice([0.5, 1.0, 3.25], size) * ~gaps(),
        "f": rng.integers(1, 4, size),
    }
    table = pa.table(columns)
    amounts = {k: c for k, c in [("sample_weight", "w"), ("frequency", "f")] if draw(st.booleans())}
    options = {"direction": draw(st.sampled_from(["higher", "lower"])), "missing": "drop"}
    table = table.sort_by(key) if (key := draw(st.sampled_from([None, "a", "g"]))) else table
    return table, options | amounts, options | {k: table[name] for k, name in amounts.items()}


@pytest.fixture
def range_rows(monkeypatch):
    def use(rows):
        monkeypatch.setattr(scanning, "to_budget", lambda *_: Budget(17, 40, rows))

    return use


def alike(found, expected):
    assert_alike(found.to_dict(), expected.to_dict())


@settings(max_examples=40, phases=[Phase.generate])
@given(case=tables(300), low=st.sampled_from([0, 0.25, 0.3]), high=st.sampled_from([0.5, 0.77, 1]))
def test_what_was_asked_of_a_thinned_curve(case, low, high, range_rows):
    table, scanned, whole = case
    range_rows(90)
    spans = [{"fpr": (low, high)}, {"tpr": (low, high)}]
    asked = {"thresholds": [0.25, 1], "partial_areas": spans, "gains": 3, "prevalence": 0.1}
    found = rocline.scan(table, label="y", score="a", precision_interval=True, **asked, **scanned)
    expected = rocline.roc(table["y"], table["a"], **whole)
    assert_alike(found.summary(), expected.summary())
    assert repr(found.cutoff()) == repr(expected.cutoff()) or "sample_weight" in whole
    for ask in (
        lambda curve: curve.auc_test(),
        lambda curve: curve.auc_interval(method="delong"),
        lambda curve: curve.average_precision_interval(),
        lambda curve: curve.cutoff().intervals(),
        lambda curve: curve.at(0.25),
        lambda curve: curve.at(1).intervals(),
        lambda curve: curve.gains(3),
        lambda curve: curve.gains(3, prevalence=0.1),
        *(lambda curve, span=span: curve.partial_auc(**span) for span in spans),
        *(lambda curve, span=span: curve.partial_auc_interval(**span) for span in spans),
    ):
        alike(ask(found), ask(expected))
    areas = (each.precision_recall(prevalence=0.1).average_precision for each in (found, expected))
    assert_alike(*areas)


@settings(max_examples=40, phases=[Phase.generate])
@given(
    case=tables(),
    by=st.sampled_from([["g"], ["g", "h"]]),
    rows=st.sampled_from([8, 30, 999]),
    curves=st.sampled_from([0, 30]),
    part=st.sampled_from([{"fpr": (0, 0.3)}, {"tpr": (0.5, 0.9)}]),
)
def test_groups_and_comparisons(case, by, rows, curves, part, range_rows, monkeypatch):
    table, scanned, whole = case
    range_rows(rows)
    monkeypatch.setattr(groups, "MOST_GROUP_CURVES", curves)
    found = rocline.scan(table, label="y", score=["a", "b"], by=by, partial_areas=[part], **scanned)
    scores, keys = {name: table[name] for name in found}, {name: table[name] for name in by}
    for name, score in scores.items():
        curve = rocline.roc(table["y"], score, **whole)
        assert_alike(found[name].summary(), curve.summary())
        expected = rocline.grouped(
            table["y"], score, keys, threshold=curve.cutoff().threshold, **whole
        )
        alike(found[name].grouped(), expected)
    for span in ({}, part):
        expected = rocline.compare(table["y"], scores, method="guarded", **span, **whole)
        alike(found.compare(**span), expected)
    alike(found.compare_by_group(), rocline.compare_by_group(table["y"], scores, keys, **whole))


@settings(max_examples=15, phases=[Phase.generate])
@given(case=tables())
def test_classes_against_the_rest(case, range_rows):
    table, scanned, whole = case
    range_rows(50)
    kinds = np.array(["cat", "dog", "fox"])[np.arange(len(table)) % 3]
    scores = {"fox": table["a"], "cat": table["b"], "dog": table["f"].cast("float64")}
    table = pa.table({"y": kinds, "w": table["w"], "f": table["f"], **scores})
    found = rocline.scan(table, label="y", score=list(scores), classes=True, **scanned)
    expected = rocline.multiclass(kinds, scores, **whole).to_dict()
    expected["averages"] = {name: own[:3] for name, own in expected["averages"].items()}
    assert_alike(found.to_dict(), expected)
    with pytest.raises(InputError, match="rows in memory"):
        _ = found.pairs


def test_calibration_and_decision_curves(range_rows):
    range_rows(700)
    rng = np.random.default_rng(0)
    risks = {"a": rng.random(2000), "b": rng.random(2000).round(2)}
    y = rng.random(2000) < risks["a"] ** 2
    risks["b"][:99] = np.nan
    asked = {"calibration": 5, "decision_curve": [0.1, 0.5], "missing": "drop"}
    found = rocline.scan({"y": y, **risks}, label="y", score=list(risks), **asked)
    expected = rocline.calibration(y, risks["b"], groups=5, missing="drop")
    alike(found["b"].calibration(), expected)
    expected = rocline.decision_curve(y, risks, thresholds=[0.1, 0.5], missing="drop")
    alike(found.decision_curve(), expected)
    found = rocline.scan({"y": y, "a": 100 * risks["a"]}, label="y", score="a", calibration=True)
    with pytest.raises(InputError, match=r"runs from 0\.0\d+ to 99\.9.*divide them by 100"):
        found.calibration()


@pytest.mark.parametrize(
    ("kind", "make"),
    [
        (pa.decimal128(38, 18), lambda n: Decimal(n % 7) + Decimal(n).scaleb(-18)),
        (pa.decimal128(38, 18), lambda n: Decimal(n * 3 - 50) + Decimal(n % 5).scaleb(-18)),
        (pa.date32(), lambda n: datetime.date(2020, 1, 1) + datetime.timedelta(n)),
    ],
    ids=["decimals", "wide decimals", "dates"],
)
def test_scores_that_are_stored_as_integers(kind, make, range_rows):
    range_rows(30)
    rng = np.random.default_rng(0)
    y, group, numbers = rng.integers(0, 2, 200), rng.geometric(0.1, 200), rng.integers(0, 90, 200)
    scores = {"a": pa.array(list(map(make, numbers.tolist())), kind), "b": rng.normal(y)}
    expected = rocline.roc(y, scores["a"])
    threshold, table = expected.thresholds[40], pa.table({"y": y, "g": group, **scores})
    found = rocline.scan(table, label="y", score=["a", "b"], by="g", thresholds={"a": [threshold]})
    alike(found["a"].at(threshold), expected.at(threshold))
    alike(found["a"].grouped(), rocline.grouped(y, scores["a"], {"g": group}, threshold=threshold))
    alike(found.compare(), rocline.compare(y, scores))


def test_every_method_of_a_thinned_curve_is_exact_or_refuses(range_rows):
    range_rows(10**6)
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 4000)
    rows = {"y": y, "s": rng.normal(y)}
    found = rocline.scan(rows, label="y", score="s", cutoffs=[{"min_specificity": 0.9}])
    expected = rocline.roc(*rows.values())
    exact = {
        "sensitivity_interval": {"specificity": 0.9},
        "guaranteed_cutoff": {"max_fpr": 0.1},
        **{name: {} for name in ("auc_interval", "gini_interval", "auc_test", "cutoff")},
    }
    refused = {
        "specificity_interval": {"sensitivity": 0.99},
        "at": {"threshold": -1.0},
        "grey_zone": {"rule_out": 0.9, "rule_in": 0.9},
        "zones": {"thresholds": [-1.0, 2.0]},
        "gains": {"quantiles": 7},
        "assess": {"fpr": 0.1, "tpr": 0.5},
        "precision_recall": {"prevalence": 0.1},
        **{name: {"fpr": (0, 0.5)} for name in ("partial_auc", "partial_auc_interval")},
        **{name: {} for name in ("average_precision_interval", "band", "binormal", "convex_hull")},
    }
    of_kept_points = {"plot", "table", "sections", "spelled", "summary", "to_dict", "to_scalars"}
    of_kept_points |= {"to_pandas", "to_polars"}
    public = (name for name in dir(rocline.Roc) if not name.startswith("_"))
    methods = {name for name in public if callable(getattr(rocline.Roc, name))}
    assert methods == {*exact, *refused, *of_kept_points}
    for name, given_ in exact.items():
        alike(getattr(found, name)(**given_), getattr(expected, name)(**given_))
    for name, given_ in refused.items():
        with pytest.raises(InputError, match=r"Scan again with|rows in memory"):
            getattr(found, name)(**given_)
    for resample in (found.cutoff().validate, lambda: found.auc_interval(method="bca")):
        with pytest.raises(InputError, match="rows in memory"):
            resample()


def test_very_many_tied_optima_are_counted_and_only_the_first_are_listed(range_rows):
    range_rows(5000)
    rows = {"y": np.arange(12_000) % 2, "s": np.arange(12_000)}
    found = rocline.scan(rows, label="y", score="s").cutoff().to_dict()
    assert (found["n_ties"], len(found["ties"])) == (6000, 1000)
    assert found == rocline.roc(*rows.values()).cutoff().to_dict()


@pytest.mark.parametrize(
    "score",
    [
        lambda n: n > 40,
        lambda n: (n / 10).astype(np.float32),
        lambda n: n + 2**62,
        lambda n: np.where(n < 9, -np.inf, np.where(n > 80, np.inf, n)),
        lambda n: np.datetime64("2025-01-01") + n,
    ],
    ids=["booleans", "float32", "large integers", "infinities", "dates"],
)
def test_kinds_of_scores_and_groups(score, range_rows):
    range_rows(20)
    rng = np.random.default_rng(0)
    y, numbers, codes = rng.integers(0, 2, 300), rng.integers(0, 90, 300), rng.integers(0, 3, 300)
    sizes = np.array(["small", "medium", "large"])[codes]
    frame = pd.DataFrame({"y": y, "a": score(numbers), "b": rng.normal(y), "size": sizes})
    found = rocline.scan(frame, label="y", score=["a", "b"], by="size")
    alike(found["a"].grouped(), rocline.grouped(y, frame["a"], frame["size"]))
    alike(found.compare(), rocline.compare(y, frame[["a", "b"]]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "empty", "missing": "drop"}, "No row has a value of 'empty'"),
        ({"by": "empty"}, "missing value .* in 4 rows.*'empty'"),
        ({"score": ["a", "empty"], "missing": "drop"}, "'empty'"),
        ({"score": ["a", "a"]}, "each once"),
        ({"score": ["a", "b"], "classes": True, "by": "a"}, "does not apply to classes"),
        ({"label": "a", "score": ["y", "b"], "classes": True}, "2 scores but more classes"),
        ({"partial_areas": [(0, 0.1)]}, "keywords of partial_auc"),
        ({"calibration": True, "direction": "lower"}, "predicted risks"),
    ],
)
def test_refusals(options, message):
    rows = {"y": [0, 1, 0, 1], "a": [1, 2, 3, 4], "b": [2, 1, 3, 4], "empty": [np.nan] * 4}
    with pytest.raises(InputError, match=message):
        rocline.scan(rows, **{"label": "y", "score": "a"} | options)


def test_progress_rises_to_the_end_of_each_stage():
    steps, rng = [], np.random.default_rng(0)
    rows = {"y": np.arange(90) % 2, "a": rng.random(90), "g": np.arange(90) % 3}
    rocline.scan(rows, label="y", score="a", by="g", progress=steps.append)
    for stage in ("reading", "ranking", "grouping"):
        shares = [step.share for step in steps if step.stage == stage and step.share is not None]
        assert (shares, shares[-1]) == (sorted(shares), 1)
