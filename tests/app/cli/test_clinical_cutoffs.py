"""Zones, pre-specified cutoffs and paired tests at cutoffs, from the command line."""

import shutil

import pytest

ONE = "analyze breast-cancer.csv --label malignant --score radius"
TWO = f"{ONE} --score texture"


def test_several_thresholds_give_zones(shell):
    curve = shell.curve(f"{ONE} --threshold 13 --threshold 16")
    assert curve["cutoff"]["threshold"] == 13
    assert [zone["name"] for zone in curve["zones"]["zones"]] == [
        "Rule in",
        "Grey zone",
        "Rule out",
    ]


def test_a_rule_out_and_rule_in_pair_is_applied_unchanged(shell):
    shutil.copy("breast-cancer.csv", "again.csv")
    curve = shell.curve(f"{ONE} --rule-out 0.98 --rule-in 0.98 --apply-to again.csv")
    strict, lax = curve["zones"]["points"]
    assert min(strict["specificity"], lax["sensitivity"]) >= 0.98
    assert curve["cutoff"]["threshold"] == lax["threshold"]
    assert curve["applied"]["zones"]["grey_share"] == curve["zones"]["grey_share"]


def test_prespecified_cutoffs_are_compared(shell):
    found = shell.json(f"{TWO} --threshold radius=15 --threshold texture=20 --prespecified")
    assert found["curves"][0]["cutoff"]["rule"] == "pre-specified threshold"
    (pair,) = found["cutoff_comparisons"][0]["pairs"]
    rates = [curve["cutoff"]["specificity"] for curve in found["curves"]]
    assert pair["specificity"]["difference"] == pytest.approx(rates[0] - rates[1])


def test_chosen_cutoffs_are_compared_only_at_a_fixed_rate(shell):
    found = shell.json(f"{TWO} --at-specificity 0.9 --venkatraman --replicates 99")
    assert [each["condition"] for each in found["cutoff_comparisons"]] == ["specificity 90%"]
    assert found["curve_comparison"]["pairs"][0]["p_value"] == 0.01


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--prespecified", "without --threshold"),
        ("--rule-out 0.9", "needs --rule-in"),
        ("--rule-in radius=0.9", "needs --rule-out"),
        ("--venkatraman", "single score"),
        ("--score texture --margin 0.02 --alternative greater", "needs --reference"),
    ],
)
def test_refusals(shell, flags, message):
    assert message in shell.refusal(f"{ONE} {flags}")


def test_a_plan_for_a_rate(shell):
    assert shell.json("power --sensitivity 0.9 --width 0.1 --prevalence 0.2")["n_total"] == 705
    assert "--null-rate 0.8" in shell.refusal("power --specificity 0.9")
