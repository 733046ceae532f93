"""Intervals, tests and plans against pROC and the papers."""

import json
import math

import pandas as pd
import pytest

import rocline

from support import reference

NAMES = ["asah", "fawcett2006", "hanley1982", "obuchowski1997"]


def load(name):
    facts = json.loads(reference(f"{name}.json").read_text())
    rows = pd.read_csv(reference(facts["csv"]), dtype={facts["label"]: str})
    return facts, rows, rows[facts["label"]] == facts["positive"]


def printed(facts):
    return {
        figure["quantity"]: pytest.approx(figure["printed"], abs=0.51 * 10 ** -figure["decimals"])
        for figure in facts["published"]["matched"]
    }


@pytest.mark.parametrize("name", NAMES)
def test_intervals_of_proc(name):
    facts, rows, labels = load(name)
    for marker, expected in facts["markers"].items():
        curve = rocline.roc(labels, rows[marker], missing="drop")
        wald = curve.auc_interval(method="delong")
        assert wald.se**2 == pytest.approx(expected["delong_variance"], rel=1e-11)
        assert [wald.low, wald.high] == pytest.approx(expected["delong_ci95"], abs=1e-12)
        resampled = curve.auc_interval(method="bootstrap", rng=0)
        ends = [resampled.low, resampled.high]
        assert ends == pytest.approx(expected["bootstrap"]["ci95"], abs=0.3 * wald.se)


@pytest.mark.parametrize("name", ["asah", "obuchowski1997"])
def test_paired_comparisons_of_proc(name):
    facts, rows, labels = load(name)
    assert facts["pairs"]
    for expected in facts["pairs"]:
        result = rocline.compare(labels, rows[[expected["first"], expected["second"]]])
        (pair,) = result.pairs
        found = [pair.difference, pair.z, pair.p_value, result.p_value, result.covariance[0, 1]]
        keys = ("difference", "z", "p", "p", "covariance")
        assert found == pytest.approx([expected[key] for key in keys], rel=1e-9)
        assert [pair.low, pair.high] == pytest.approx(expected["difference_ci95"], abs=1e-12)


def test_unpaired_comparison_of_proc():
    facts, rows, labels = load("asah")
    for expected in facts["unpaired"]:
        parts = {side: rows.eval(expected[side]["rows"]) for side in ("first", "second")}
        curves = {
            side: rocline.roc(labels[part], rows[expected["marker"]][part])
            for side, part in parts.items()
        }
        result = rocline.compare_unpaired(curves)
        found = (result.pairs[0].z, result.pairs[0].df, result.pairs[0].p_value, result.p_value)
        assert found == pytest.approx([expected[k] for k in ("statistic", "df", "p", "p")])


def test_hanley_and_mcneils_table_of_ratings():
    facts, rows, labels = load("hanley1982")
    table = pd.crosstab(rows[next(iter(facts["markers"]))], labels)
    wald = rocline.from_counts(table.index, table[True], table[False]).auc_interval(method="delong")
    keys = ("auc", "delong_se", "delong_ci95.lower", "delong_ci95.upper")
    assert [wald.value, wald.se, wald.low, wald.high] == [printed(facts)[key] for key in keys]


def test_obuchowskis_clustered_figures():
    facts, rows, labels = load("obuchowski1997")
    expected = printed(facts)
    for reader in ("reader1", "reader2"):
        curve = rocline.roc(labels, rows[reader], cluster=rows.patient)
        assert curve.auc_interval(method="delong").se == expected[f"{reader}.clustered_se"]
    (pair,) = rocline.compare(
        labels, rows[["reader2", "reader1"]], method="delong", cluster=rows.patient
    ).pairs
    keys = ("se", "ci95.lower", "ci95.upper", "p")
    theirs = [expected[f"reader2-reader1.clustered_{key}"] for key in keys]
    assert [pair.se, pair.low, pair.high, pair.p_value] == theirs


def test_plans_of_proc():
    plans = [plan for plan in load("asah")[0]["power"] if plan["kind"] == "one_curve"]
    assert plans
    for plan in plans:
        given, expected = dict(plan["inputs"]), plan["result"]
        side = {"two.sided": "two-sided", "one.sided": "greater"}[given.pop("alternative")]
        ratio = given.pop("kappa", None)
        found = rocline.power(**given, ratio=ratio, alternative=side, method="obuchowski")
        assert found.n_pos == math.ceil(expected["n_pos"])
        assert found.auc == pytest.approx(expected["auc"], abs=1e-4)
        if plan["solve_for"] == "power":
            assert found.power == pytest.approx(expected["power"], abs=1e-12)
