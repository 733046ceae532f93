"""Follow-up, reader studies and covariates, from a file to each output."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import rocline

TIMED = "analyze follow-up.csv --time months --event status"
READERS = "analyze readers.csv --label cancer --reader reader --case case --modality modality"


def test_follow_up_agrees_with_the_library_in_every_output(shell):
    data = pd.read_csv("follow-up.csv")
    columns = data.months, data.status, data[["marker", "stage"]]
    timed = rocline.compare_survival(*columns, horizons=[12, 60], reference="stage")
    line = f"{TIMED} --horizon 12 --horizon 60 --reference STAGE"
    found = shell.json(f"{line} --table t.csv --report r.html")["survival"]
    assert found["scores"]["marker"] == timed.markers["marker"].to_dict()
    assert found["differences"][1]["p_value"] == timed.pairs[60][0].p_value
    uno = rocline.concordance(*columns[:2], data.stage, method="uno", horizon=60)
    assert found["concordance"][3]["low"] == uno.low
    row, point = pd.read_csv("t.csv").iloc[1], timed.markers["marker"].curves[60].cutoff()
    assert (row.horizon, row.n_censored, row.threshold) == (60, 110, point.threshold)
    assert row.ppv_low == pytest.approx(point.intervals()["ppv"].low)
    assert all(name in Path("r.html").read_text("utf-8") for name in ("Blanche P", "Uno H"))


def test_untidy_follow_up_gives_the_same_result(shell):
    data = pd.read_csv("follow-up.csv")
    words = data.status.map({0: "Alive", 1: "Relapse", 2: "Died"}).mask(
        lambda s: s.eq("Alive") & (data.index < 99), "Lost"
    )
    untidy = data.assign(status=words, marker=-data.marker)
    pd.concat([untidy, untidy.head(2).assign(months=None)]).to_csv("u.csv", sep=";", decimal=",")
    line = "analyze u.csv --time months --label status --lower marker --horizon 12"
    assert "--positive" in shell.refusal(line)
    assert "--censored" in shell.refusal(f"{line} --positive relapse")
    line += " --positive relapse --censored alive --censored lost --threshold -3"
    found = shell.json(line)["survival"]
    clean = shell.json(f"{TIMED} --score marker --horizon 12 --threshold 3")["survival"]
    assert found["scores"]["marker"]["se"] == pytest.approx(clean["scores"]["marker"]["se"])
    assert found["cutoffs"][0]["intervals"] == clean["cutoffs"][0]["intervals"]
    assert "400 used, 2 left out" in shell.text(line)


def test_a_column_that_flags_the_censored_is_not_taken_for_the_event(shell):
    data = pd.read_csv("follow-up.csv")
    data.assign(OS_CNSR=(data.status != 1) * 1).to_csv("adtte.csv")
    line = "analyze adtte.csv --time months --event OS_CNSR --score marker --horizon 12"
    assert "--censored 1" in shell.refusal(line)
    found = shell.json(f"{line} --censored 1")["survival"]["scores"]["marker"]
    assert found["auc"] == [
        rocline.survival(data.months, data.status == 1, data.marker, horizons=12).auc[0]
    ]
    data.assign(months="2021-02-11").to_csv("follow-up.csv")
    assert "days of follow-up" in shell.refusal(f"{TIMED} --score marker")


def test_readers_and_a_model_may_run_opposite_ways(shell):
    line, data = f"{READERS} --score rating --model ai", pd.read_csv("readers.csv")
    clean = shell.json(line)["readers"]["pairs"]
    data.assign(ai=-data.ai).to_csv("readers.csv")
    assert "below 0.5 for 'ai'" in shell.text(line)
    assert shell.json(f"{line} --lower ai")["readers"]["pairs"] == clean
    data.assign(rating=-data.rating).to_csv("readers.csv")
    assert shell.json(f"{line} --lower rating")["readers"]["pairs"] == clean


def test_a_models_score_is_needed_once_a_case(shell):
    line, data = f"{READERS} --score rating --model ai", pd.read_csv("readers.csv")
    clean = shell.text(line)
    data.assign(ai=data.ai.mask(data.duplicated("case"))).to_csv("readers.csv", index=False)
    assert shell.text(line) == clean


def test_a_reader_without_labels_is_not_lost(shell):
    data = pd.read_csv("readers.csv")
    data.assign(cancer=data.cancer.mask(data.reader == "R6")).to_csv("readers.csv")
    assert "Some rows of case 'C01' lack" in shell.refusal(f"{READERS} --score rating")


def test_readers_may_spell_their_ratings_differently(shell):
    table = {"y": [0, 0, 1, 1], "A": ["low", "mid", "mid", "high"], "B": ["LOW", "HIGH"] * 2}
    pd.DataFrame(table | {"C": ["Low", "Mid", "High", "High"]}).to_csv("w.csv")
    line = "analyze w.csv --label y --reader-columns --score A --score B --score C"
    found = shell.json(f"{line} --order low,mid,high --model-reader c")["readers"]
    assert (found["auc"], found["models"]["C"]["value"]) == ([[0.875, 0.5]], 1)
    assert "one scale" in shell.refusal(f"{line} --order low,mid,high --lower A")


def test_a_covariate_of_two_numbers_forms_strata_as_in_the_library(shell):
    data = pd.read_csv("breast-cancer.csv")
    data["large"] = (data.radius > 13).mask(data.index < 3) * 1
    data.to_csv("two.csv")
    own = rocline.adjusted(
        data.malignant,
        data.texture,
        covariates=data[["large"]].astype(float),
        missing="drop",
        published=True,
    )
    line = "analyze two.csv --label malignant --score texture --covariate large --interval delong"
    found = shell.curve(line)["adjusted"]
    assert (found["model"], found["auc_interval"]) == ("strata", own.summary()["auc_interval"])


def test_every_layout_of_readers_gives_one_result(shell):
    data = pd.read_csv("readers.csv")
    wide = data.assign(name=data.reader + "_" + data.modality)
    wide.pivot(index=["case", "cancer", "ai"], columns="name", values="rating").to_csv("wide.csv")
    index = ["case", "cancer", "ai", "modality"]
    data.pivot(index=index, columns="reader", values="rating").to_csv("stacked.csv")
    ask = "--label cancer --model ai --reference unaided --margin 0.05 --alternative greater"
    design = {name: data[name] for name in ("reader", "case", "modality")}
    hypothesis = {"reference": "unaided", "margin": 0.05, "alternative": "greater"}
    study = rocline.readers(data.cancer, data.rating, **design, **hypothesis, model=data.ai)
    for layout in (
        "readers.csv --reader reader --case case --modality modality",
        "wide.csv --modality-name aided --modality-name unaided",
        "stacked.csv --all-scores --case case --modality modality",
    ):
        pairs = shell.json(f"analyze {layout} {ask}")["readers"]["pairs"]
        assert [p["p_value"] for p in pairs] == pytest.approx([p.p_value for p in study.pairs])


def test_a_modality_can_be_renamed_in_the_legend(shell):
    shell.run(f"{READERS} --score rating --legend aided=Assisted --plot p.svg")
    assert "Assisted (AUC" in Path("p.svg").read_text("utf-8")


def test_covariates(shell):
    data = pd.read_csv("loans.csv")
    line = "analyze loans.csv --label default --lower score --strata segment"
    own = rocline.adjusted(
        data.default, data.score, covariates=data[["segment"]], direction="lower"
    )
    assert shell.curve(f"{line} --table t.csv --table-of adjusted")["adjusted"] == own.summary()
    assert shell.curve(line.replace("--strata", "--covariate"))["adjusted"] == own.summary()
    curve = pd.read_csv("t.csv")
    assert np.trapezoid(curve.tpr, curve.fpr) == pytest.approx(own.auc)
    data = pd.read_csv("breast-cancer.csv")
    own = rocline.adjusted(data.malignant, data.texture, covariates=data[["radius"]], rng=0)
    line = "analyze breast-cancer.csv --score texture --covariate radius --report r.html"
    assert shell.curve(line)["adjusted"] == own.summary()
    assert "Janes H" in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "kinds", "tables"),
    [
        (f"{TIMED} --horizon 24", "horizons time", "concordance comparisons thresholds"),
        (f"{READERS} --score rating", "readers aucs", "readers means comparisons thresholds"),
    ],
)
def test_each_figure_and_table_can_be_saved(shell, line, kinds, tables):
    for kind in kinds.split():
        shell.run(f"{line} --plot {kind}.svg --kind {kind}")
        assert "AUC" in Path(f"{kind}.svg").read_text("utf-8")
    for kind in tables.split():
        shell.run(f"{line} --table t.csv --table-of {kind}")
        assert len(pd.read_csv("t.csv")) > 0


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (f"{TIMED} --horizon 1825", "longest follow-up"),
        (f"{TIMED} --horizon 12,60", "one number or several"),
        (f"{TIMED} --plot p.png --log-fpr", "--log-fpr does not apply"),
        (f"{TIMED} --plot p.png --kind pr", "It has 'horizons' and 'time'"),
        (READERS.replace("--reader reader", "--score rating"), "apart as --reader"),
        (
            "analyze readers.csv --positive-scores ai --negative-scores rating --strata case",
            "--strata",
        ),
        (f"{TIMED} --band", "--band does not apply"),
        (f"{TIMED} --score marker --margin 0.1", "--margin does not apply"),
        ("analyze follow-up.csv --time months --score marker", "--time needs --event"),
        ("analyze follow-up.csv --label status --horizon 12", "times with --time"),
        (READERS, "Name each column of scores"),
        (f"{READERS} --score rating --weight ai", "--weight does not apply"),
        ("analyze readers.csv --label cancer --score rating --reader reader", "--case"),
    ],
)
def test_refusals(shell, line, message):
    assert message in shell.refusal(line)
