"""Calibration, decision curves and combinations, from the command."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import rocline

COMBINE = "analyze first.csv --label died --score crp --base smoker --order no,yes --combine"


def simulated(seed):
    rng = np.random.default_rng(seed)
    crp, smoker = rng.lognormal(2, 0.8, 200).round(1), rng.random(200) < 0.3
    risk = expit(0.1 * crp + smoker - 2).round(3)
    frame = pd.DataFrame({"died": (rng.random(200) < risk) * 1, "crp": crp, "risk": risk})
    frame["smoker"], frame["ward"] = np.where(smoker, "yes", "no"), rng.choice(list("AB"), 200)
    frame.loc[3, ["crp", "risk"]] = None
    return frame


@pytest.fixture
def tables(shell):
    first, second = simulated(0), simulated(1)
    first.to_csv("first.csv", index=False)
    second.rename(columns=str.upper).to_csv("second.csv", index=False)
    return first.dropna(), second.dropna()


def test_risks_are_judged_on_both_tables(shell, tables):
    found = shell.json(
        "analyze first.csv --label died --score risk --calibration --calibration-by ward "
        "--decision-curve --risk-threshold 20% --prevalence 0.1 --apply-to second.csv"
    )
    for prefix, rows in zip(("", "applied_"), tables, strict=True):
        fit = rocline.calibration(rows.died, rows.risk, grade=rows.ward).to_dict()
        for part in ("slope", "groups"):
            assert found["curves"][0][f"{prefix}calibration"][part] == fit[part]
        curve = rocline.decision_curve(rows.died, rows.risk, thresholds=0.2, prevalence=0.1)
        assert found[f"{prefix}decision_curve"]["net_benefit"] == [curve.net_benefit.tolist()]
    assert "Calibration is at the observed prevalence, not the given one." in found["notes"]


def test_a_table_of_grades_is_calibrated(shell):
    pd.DataFrame({"pd": [0.01, 0.1], "n": [500, 80], "bad": [4, 15]}).to_csv("g.csv", index=False)
    shell.run("analyze g.csv --score pd --positives bad --total n --calibration --table out.csv")
    assert pd.read_csv("out.csv").expected.tolist() == pytest.approx([5, 8])


def test_the_frozen_formula_is_judged_on_the_second_table(shell, tables):
    first, second = tables
    found = shell.json(f"{COMBINE} --calibration --apply-to second.csv")
    model = rocline.combine(first.died, first[["crp", "smoker"]], base="smoker", rng=0)
    assert found["combination"]["auc"] == model.auc
    assert found["combination"]["added"] == model.added.to_dict()
    risk, applied = model.predict(second), found["applied_combination"]
    assert applied["aucs"]["combined"]["value"] == rocline.roc_auc(second.died, risk)
    paired = rocline.compare(second.died, {"combined": risk, "crp": second.crp}).pairs[0]
    assert applied["comparison"]["pairs"][0]["p_value"] == pytest.approx(paired.p_value)
    called = model.predict(second, log_odds=True) >= found["combined_cutoff"]["threshold"]
    assert applied["cutoff"]["sensitivity"] == pytest.approx(called[second.died == 1].mean())
    slope = rocline.calibration(second.died, risk).slope.value
    assert found["combined_applied_calibration"]["slope"]["value"] == pytest.approx(slope)
    assert "combined_calibration" not in found


@pytest.mark.parametrize("second", [{}, {"apply_to": "second.csv", "published": True}])
def test_every_figure_and_table_can_be_made(tables, second):
    asked = {"combine": True, "base": "risk", "calibration": True, "decision_curve": True}
    study = rocline.analyze("first.csv", label="died", scores="crp", **asked, **second)
    study.report("report.html")
    assert all(len(make()) for make in study.tables().values())
    assert study.table_of("formula")["marker"].tolist() == ["(intercept)", "crp", "risk"]
    for words in ("Bartlett", "Jeffreys", "Net benefit", "spline"):
        assert words in study.methods.text
    assert any("flattered" in note for note in study.notes) == (not second)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--score crp --calibration", "predicted risks lie from 0 to 1"),
        ("--score crp --decision-curve", "'crp' runs from"),
        ("--lower risk --calibration", "Leave out --lower"),
        ("--score crp --combine", "two or more"),
        ("--score crp --score risk --combine --cluster ward", "--cluster does not apply"),
        ("--score crp --base risk", "--base needs --combine"),
    ],
)
def test_refusals(shell, tables, options, words):
    assert words in " ".join(shell.refusal(f"analyze first.csv --label died {options}").split())
