"""Simulated tables, laid out as tools and people write them, by the command and from Python."""

import json
import re
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.metrics import roc_auc_score

import rocline
from rocline import InputError
from rocline.app.cli import main
from rocline.app.columns import suggest
from rocline.app.study import Study
from rocline.io.reader import open_source

from support import reference

RNG = np.random.default_rng(4)
N = 120
Y = (RNG.random(N) < 0.4).astype(int)
P = (1 / (1 + np.exp(1 - 1.4 * Y - RNG.normal(size=N)))).round(3)
Q = (1 - P).round(3)
HAT = (P >= 0.5).astype(int)
SURE = np.maximum(P, Q)
AGE, SEX = RNG.integers(20, 90, N), RNG.integers(0, 2, N)
ROW, SHUFFLED = np.arange(1, N + 1), RNG.permutation(N) + 1000
FOLD = np.char.add("Fold", (ROW % 5 + 1).astype(str))
STAGE = np.where(Y, RNG.choice(["mild", "severe"], N), RNG.choice(["none", "unsure"], N))
AUC = roc_auc_score(Y, P)

CUTS = np.unique(P)
TP, FP = ((P[side == Y] >= CUTS[:, None]).sum(axis=1) for side in (1, 0))
FN, TN = Y.sum() - TP, N - Y.sum() - FP
BAD, GOOD = -np.diff(TP, append=0), -np.diff(FP, append=0)
TPR, FPR = TP / (TP + FN), FP / (FP + TN)


def named(codes, negative="no", positive="yes"):
    return np.where(codes, positive, negative)


# Each is right with no option, or by the command that its refusal suggests.
TABLES = {
    "prediction first": {"y_pred": HAT, "y_true": Y, "y_prob": P},
    "predict_proba": {"y_test": Y, "pred": HAT, "prob_0": Q, "prob_1": P},
    "probabilities by code": {"actual": named(Y), "proba_0": Q, "proba_1": P},
    "probabilities by word": {"prob_neg": Q, "prob_pos": P, "label": Y},
    "only the negative class": {"label": Y, "p0": Q},
    "subject numbers": {"Subject": SHUFFLED, "PassengerId": SHUFFLED[::-1], "ill": Y, "crp": P},
    "folds": {"fold": ROW % 2, "split": named(SEX, "train", "test"), "target": Y, "oof": P},
    "a prediction by another name": {"class": HAT, "died": Y, "prob": P},
    "tidymodels": {
        "id": FOLD,
        ".pred_No": Q,
        ".pred_Yes": P,
        ".row": SHUFFLED,
        ".pred_class": named(HAT, "No", "Yes"),
        "churn": named(Y, "No", "Yes"),
        ".config": "Preprocessor1_Model1",
    },
    "caret": {
        "pred": named(HAT, "R", "M"),
        "obs": named(Y, "R", "M"),
        "M": P,
        "R": Q,
        "rowIndex": SHUFFLED,
        "mtry": 2,
        "Resample": FOLD,
    },
    "H2O": {"predict": HAT, "p0": Q, "p1": P, "age": AGE, "sex": SEX, "response": Y},
    "PyCaret 3": {
        "age": AGE,
        "sex": SEX,
        "churned": Y,
        "prediction_label": HAT,
        "prediction_score": SURE,
    },
    "PyCaret raw scores": {
        "Purchase": named(Y, "CH", "MM"),
        "prediction_label": named(HAT, "CH", "MM"),
        "prediction_score_CH": Q,
        "prediction_score_MM": P,
    },
    "PyCaret 2": {"age": AGE, "bought": Y, "Label": HAT, "Score": SURE},
    "PyCaret at another threshold": {
        "bought": Y,
        "prediction_label": (P >= 0.3).astype(int),
        "prediction_score": np.where(P >= 0.3, P, Q),
    },
    "Weka": {
        "inst#": ROW % 12 + 1,
        "actual": named(Y, "1:no", "2:yes"),
        "predicted": named(HAT, "1:no", "2:yes"),
        "error": named(HAT != Y, "", "+"),
        "prediction": SURE,
    },
    "counts by threshold": {"threshold": CUTS, "TP": TP, "FN": FN, "TN": TN, "FP": FP},
    "counts of a low score": {"cutoff": -CUTS, "TP": TP, "FN": FN, "TN": TN, "FP": FP},
    "H2O's metrics": {"threshold": CUTS, "tns": TN, "fns": FN, "fps": FP, "tps": TP, "tpr": TPR},
    "SAS counts": {
        "_PROB_": CUTS,
        "_POS_": TP,
        "_NEG_": TN,
        "_FALPOS_": FP,
        "_FALNEG_": FN,
        "_SENSIT_": TPR,
        "_1MSPEC_": FPR,
    },
    "SAS rates": {"_PROB_": CUTS, "_SENSIT_": TPR, "_1MSPEC_": FPR},
    "SPSS": {
        "Positive if Greater Than or Equal Toa": CUTS,
        "Sensitivity": TPR,
        "1 - Specificity": FPR,
    },
    "Prism": {"Sensitivity%": 100 * TPR, "100% - Specificity%": 100 * FPR},
    "a paper": {"Cut-off": CUTS, "Se (%)": 100 * TPR, "Sp (%)": 100 - 100 * FPR},
    "standard errors": {"Sensitivity": TPR, "SE": 0.01, "Specificity": 1 - FPR},
    "miss rates": {"Threshold": CUTS, "FMR": FPR, "FNMR": 1 - TPR},
    "miss rates in percent": {"FAR (%)": 100 * FPR, "FRR (%)": 100 - 100 * TPR},
    "a column per class": {"Controls": pd.Series(P[Y == 0]), "Patients": pd.Series(P[Y == 1])},
    "numbered measurements": {
        "No": pd.Series(ROW[: N - Y.sum()]),
        "Diseased": pd.Series(1000 * P[Y == 1]).round(),
        "Healthy": pd.Series(1000 * P[Y == 0]).round(),
    },
    "shares beside counts": {
        "Band": CUTS,
        "Good": -np.diff(FP, append=0),
        "Bad": -np.diff(TP, append=0),
        "%Good": FPR,
        "%Bad": TPR,
        "Cum Bad": TP,
    },
    "totals and defaults": {
        "PD": CUTS,
        "Obligors": -np.diff(TP + FP, append=0),
        "Defaults": -np.diff(TP, append=0),
    },
    "a column of remarks": {
        "Control": pd.Series(P[Y == 0]),
        "Disease": pd.Series(P[Y == 1]),
        "Remark": pd.Series(["fasted"]),
    },
    "probabilities named like counts": {"label": Y, "positive": P, "negative": Q},
    "confidence in percent": {"y": Y, "predicted": HAT, "confidence": (100 * SURE).round(1)},
    "RapidMiner": {
        "Churn": named(Y),
        "prediction(Churn)": named(HAT),
        "confidence(no)": Q,
        "confidence(yes)": P,
    },
    "a reconstruction error": {"label": Y, "error": P},
    "whether predictions are right": {"correct": Y, "pred": SEX, "confidence": (1 + P) / 2},
    "the negative class, named first": {"y": Y, "neg_prob": Q},
    "certainty": {"y": Y, "pred": HAT, "certainty": SURE},
    "Weka's distribution": {
        "inst#": ROW,
        "actual": named(Y, "2:well", "1:sick"),
        "predicted": named(HAT, "2:well", "1:sick"),
        "distribution": np.char.add(named(HAT, "", "*"), P.astype(str)),
        "": np.char.add(named(HAT, "*", ""), Q.astype(str)),
    },
    "cases as the total": {"Score": CUTS, "Cases": BAD + GOOD, "Deaths": BAD, "Survivors": GOOD},
    "cases and events": {"Score": CUTS, "Cases": BAD + GOOD, "Events": BAD},
    "No. for number": {"PD": CUTS, "No. Obligors": BAD + GOOD, "No. Defaults": BAD},
    "No for none": {"Rating": CUTS, "No disease": GOOD, "Disease": BAD},
    "negated headers": {"Disease free": pd.Series(P[Y == 0]), "Not healthy": pd.Series(P[Y == 1])},
    "a loan's total": {"default": Y, "total": (1000 * P).round() + 1},
}


def run(arguments):
    return CliRunner().invoke(main, [*arguments, "--json"], catch_exceptions=False)


def following_advice(arguments):
    result = run(arguments)
    if advice := re.search(r"^ +rocline (analyze .*)", result.stderr, re.MULTILINE):
        return run(shlex.split(advice[1]))
    return result


def saved(columns):
    pd.DataFrame(columns).to_csv("table.csv", index=False)
    return "table.csv"


@pytest.mark.parametrize("kind", TABLES)
def test_the_answer_is_at_most_one_suggestion_away(shell, kind):
    result = following_advice(["analyze", saved(TABLES[kind])])
    assert result.exit_code == 0, result.stderr
    assert json.loads(result.stdout)["curves"][0]["auc"] == pytest.approx(AUC)


@pytest.mark.parametrize("kind", TABLES)
def test_the_calculator_suggests_the_same_for_a_frame(kind):
    source = open_source(pd.DataFrame(TABLES[kind]))
    study = Study(source, suggest(source)[0])
    assert [curve.auc for curve in study.curves.values()] == [pytest.approx(AUC)]
    assert Study(source, study.request).to_dict()["curves"] == study.to_dict()["curves"]


@pytest.mark.parametrize(
    ("columns", "advice"),
    [
        ({"sex": SEX, "smoker": HAT, "age": AGE, "crp": P}, "--label LABEL --score SCORE"),
        ({"sex": SEX, "outcome": Y, "age": AGE, "crp": P}, "--label outcome --score SCORE"),
        ({"label": Y, "logit_0": -3 * P, "logit_1": P}, "--label label --score SCORE"),
        ({"label": Y, "a": Q, "b": P}, "--label label --score SCORE"),
        ({"label": Y, "score_a": Q, "score_b": P}, "--label label --score SCORE"),
        ({"y_pred": HAT, "y_prob": P}, "--label LABEL --score SCORE"),
        ({"y_pred": HAT, "sex": named(SEX, "f", "m"), "p": P}, "--label LABEL --score p"),
        ({"y_pred": HAT, "y_true": Y, "age": AGE}, "--label y_true --score y_pred"),
        ({"SE": 9 * P, "SP": AGE, "ill": Y}, "--label ill --score SCORE"),
        ({"guess": HAT, "score": P}, "--label LABEL --score score"),
        ({"sentiment": Y, "label": HAT, "score": SURE}, "--label LABEL --score score"),
        ({"class": HAT, "sick": Y, "prob": P}, "--label LABEL --score prob"),
        ({"y": Y, "age": AGE, "p_old": P, "p_new": P**2}, "--label y --score p_old --score p_new"),
    ],
)
def test_placeholders_stand_where_evidence_is_lacking(shell, columns, advice):
    assert shell.refusal(f"analyze {saved(columns)}").endswith(f"table.csv {advice}\n")


def test_a_predicted_class_alone_is_the_score():
    study = rocline.analyze({"y_pred": HAT, "y_true": Y})
    assert study.curves["y_pred"].auc == pytest.approx(roc_auc_score(Y, HAT))


def test_python_is_told_the_suggestion_in_its_own_words():
    with pytest.raises(InputError, match=r"label='response', scores=\['p1'\]"):
        rocline.analyze(pd.DataFrame(TABLES["H2O"]))


def test_tuning_results_are_not_pooled_unasked(shell):
    caret = pd.DataFrame({"obs": named(Y), "no": Q, "yes": P, "rowIndex": ROW, "mtry": 2})
    assert "'rowIndex' repeats" in shell.refusal(f"analyze {saved(pd.concat([caret, caret]))}")


@pytest.mark.parametrize("names", ["{}_prob", "p_{}", ".pred_{}", "P({})", "{}"])
def test_classes_match_their_columns_alike_everywhere(shell, names):
    classes = ["cat", "dog", "wildcat"]
    truth, scores = RNG.choice(classes, N), RNG.dirichlet([1, 1, 1], N)
    columns = dict(zip(map(names.format, classes[::-1]), scores.T[::-1], strict=True))
    expected = pytest.approx(roc_auc_score(truth, scores, multi_class="ovr"))
    assert rocline.multiclass(truth, columns).auc() == expected
    result = following_advice(["analyze", saved({"pred": truth[::-1], "y": truth, **columns})])
    named_label = shell.json("analyze table.csv --label y --multiclass")
    for document in (json.loads(result.stdout), named_label):
        assert np.mean([curve["auc"] for curve in document["curves"]]) == expected


class TestConfidence:
    def test_an_unknown_header_is_refused_with_the_flag_that_converts_it(self, shell):
        line = f"analyze {saved({'y': Y, 'pred': HAT, 'prob': SURE})} --label y --score prob"
        assert "--predicted pred" in shell.refusal(line)
        assert shell.curve(f"{line} --predicted pred")["auc"] == pytest.approx(AUC)
        assert shell.curve(f"{line} --predicted pred --positive 0")["auc"] == pytest.approx(AUC)
        as_it_is = shell.curve(f"{line} --predicted none")["auc"]
        assert as_it_is == pytest.approx(roc_auc_score(Y, SURE))

    @pytest.mark.parametrize(
        ("table", "message"),
        [
            ({"y": Y, "label": HAT, "score": SURE}, "predicted='label'"),
            ({"y": Y, "output": HAT, "score": SURE, "confidence": SURE}, "predicted='output'"),
            ({"y": Y, "pred": HAT, "softmax": SURE}, "predicted='pred'"),
            ({"y": Y, "pred": HAT, "prob": 100 * SURE}, "predicted='pred'"),
            ({"y": Y, "confidence": SURE}, "never below 0.5"),
        ],
    )
    def test_the_predicted_class_has_another_name_or_is_absent(self, table, message):
        with pytest.raises(InputError, match=message):
            rocline.analyze(table, label="y", scores=[*table][-1])

    def test_a_true_probability_is_left_alone(self):
        table = {"y": Y, "prediction_label": HAT, "prediction_score": P}
        assert rocline.analyze(table).curves["prediction_score"].auc == pytest.approx(AUC)

    def test_a_file_sorted_by_prediction_is_judged_whole(self, shell):
        for score in (SURE, P):
            table = pd.DataFrame({"y": Y, "predicted": HAT, "confidence": score})
            table = pd.concat([table] * 30).sort_values("predicted", ascending=False)
            assert shell.curve(f"analyze {saved(table)}")["auc"] == pytest.approx(AUC)

    def test_the_confidence_in_one_of_several_classes_is_no_score(self):
        table = {"y": STAGE, "prediction_label": STAGE[::-1], "prediction_score": SURE - 0.2}
        with pytest.raises(InputError, match="three or more classes"):
            rocline.analyze(table, positive="mild", against_rest=True)

    def test_three_classes_cannot_be_converted(self):
        table = {"y": STAGE, "pred": STAGE[::-1], "conf": SURE}
        with pytest.raises(InputError, match="same two classes"):
            rocline.analyze(table, positive="mild", against_rest=True, predicted="pred", label="y")


class TestThresholds:
    TABLE = TABLES["counts by threshold"]

    def test_they_give_the_thresholds_and_intervals_of_the_cases(self):
        found, cases = rocline.analyze(self.TABLE).curves["threshold"], rocline.roc(Y, P)
        assert found.thresholds.tolist() == cases.thresholds.tolist()
        assert found.auc_interval().to_dict() == cases.auc_interval().to_dict()

    @settings(max_examples=25, deadline=None)
    @given(st.lists(st.integers(0, len(CUTS) - 1), min_size=1, unique=True))
    def test_some_thresholds_in_any_order_tie_the_cases_between_them(self, rows):
        assume(len(rows) > 1)
        study = rocline.analyze({name: column[rows] for name, column in self.TABLE.items()})
        binned = np.sort(CUTS[rows]).searchsorted(P, "right")
        assert study.curves["threshold"].auc == pytest.approx(roc_auc_score(Y, binned))

    @pytest.mark.parametrize(
        ("changes", "options", "message"),
        [
            ({}, {"positives": "TP", "negatives": "FP", "scores": "threshold"}, "running counts"),
            ({}, {"calibration": True}, "only bound each case's risk"),
            ({}, {"direction": "lower"}, "high scores mean positive"),
            ({"FN": FN + (CUTS > 0.5)}, {}, "same cases"),
            ({"threshold": np.roll(CUTS, 9)}, {}, "does not follow"),
        ],
    )
    def test_refusals(self, changes, options, message):
        with pytest.raises(InputError, match=message):
            rocline.analyze(self.TABLE | changes, **options)

    @pytest.mark.parametrize("names", [("TP", "FP"), ("positives", "negatives")])
    def test_two_running_counts_are_never_added_up(self, names):
        with pytest.raises(InputError, match=r"fn=.* tn="):
            rocline.analyze({"threshold": CUTS, names[0]: TP, names[1]: FP})


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"score": CUTS, "bads": TP, "goods": FP}, "as running counts do"),
        ({"score": CUTS, "Cases": BAD + GOOD, "Relapsed": BAD, "Well": GOOD}, "is the sum of"),
        ({"epoch": np.arange(len(TP)), "TP": TP, "FN": FN, "TN": TN, "FP": FP}, "of thresholds"),
        ({"ID": ROW, "Bad": AGE, "Good": AGE[::-1]}, "No column holds grades"),
        (b"=== Predictions ===\n\n inst#  actual  predicted error prediction\n", "Weka's plain"),
    ],
)
def test_columns_are_not_taken_for_what_they_only_resemble(table, message):
    with pytest.raises(InputError, match=message):
        rocline.analyze(table)


@pytest.mark.parametrize(("separator", "mark"), [(",", "point"), (".", "comma")])
def test_counts_with_thousands_separators(separator, mark):
    table = "Rating;Obligors;Defaults\n1;9,000;10\n2;2,500;500\n3;1,490;1,000"
    study = rocline.analyze(table.replace(",", separator).encode(), decimal=mark)
    counts = [10, 500, 1000, 8990, 2000, 490]
    expected = roc_auc_score([1, 1, 1, 0, 0, 0], [1, 2, 3] * 2, sample_weight=counts)
    assert study.curves["Rating"].auc == pytest.approx(expected)


def test_shares_by_category_are_no_measurements():
    with pytest.raises(InputError, match="measurements or counts"):
        rocline.analyze(
            {"Result": ["a", "b", "c"], "Ill": [0.1, 0.3, 0.6], "Well": [0.7, 0.2, 0.1]}
        )


def test_whole_numbers_under_two_classes_could_be_either(shell):
    table = saved({"id": [1, 2, 3], "Cases": [9, 7, 4], "Controls": [5, 1, 2]})
    assert "--positive-scores Cases --negative-scores Controls" in shell.refusal(f"analyze {table}")
    line = f"analyze {table} --positive-scores Cases --negative-scores Controls"
    assert shell.curve(line)["auc"] == pytest.approx(8 / 9)
    assert "--by does not apply" in shell.refusal(f"{line} --by id")


@pytest.mark.parametrize("footer", ["AUC,,0.75", ",,1.75", "Total,1.5,1.75", "a. A footnote,,"])
def test_a_sum_below_points_is_skipped(footer):
    study = rocline.analyze(f"cut,FPR,TPR\n3,0,0.5\n2,0.5,0.75 (0.6-0.9)\n1,1,1\n{footer}".encode())
    assert study.curves["TPR"].auc == 0.75
    assert "Skipped 1 row below the points." in study.notes


def test_curves_listed_one_below_the_other_are_not_pooled():
    with pytest.raises(InputError, match="several curves"):
        rocline.analyze({"FPR": [1, 0.4, 0, 1, 0.2, 0], "TPR": [1, 0.9, 0, 1, 0.6, 0]})


def test_a_last_point_with_a_gap_is_no_sum():
    with pytest.raises(InputError, match="point 2 is missing"):
        rocline.analyze(b"FPR,TPR\n0.1,0.5\n,0.8\n")


class TestSeveralLabels:
    @pytest.fixture
    def line(self, shell):
        return (
            f"analyze {saved({'stage': STAGE, 'crp': P, 'site': FOLD})} --label stage --score crp"
        )

    @pytest.mark.parametrize("in_pieces", [False, True])
    def test_other_rows_are_left_out_and_counted(self, shell, line, in_pieces, monkeypatch):
        monkeypatch.setattr("rocline.app.large.is_too_large", lambda *_: in_pieces)
        found = shell.json(f"{line} --positive MILD --positive severe --negative none")
        kept = STAGE != "unsure"
        assert found["curves"][0]["auc"] == pytest.approx(roc_auc_score(Y[kept], P[kept]))
        assert found["options"]["positive"] == ["MILD", "severe"]
        notes = found["notes"] + found["curves"][0]["notes"]
        assert f"Left out {(~kept).sum()} rows labelled 'unsure'." in notes

    def test_the_account_tells_them_from_missing_values(self, shell, line):
        study = rocline.analyze("table.csv", positive="mild", negative="none", by="site")
        left_out = np.isin(STAGE, ["severe", "unsure"]).sum()
        assert study.to_dict()["curves"][0]["rows_left_out"] == left_out
        assert study.to_dict()["options"]["positive"] == "mild"
        assert "missing" not in study.methods.text

    @pytest.mark.parametrize("side", ["positive", "negative"])
    def test_one_class_against_the_rest(self, shell, line, side):
        positive = (STAGE == "mild") == (side == "positive")
        curve = shell.curve(f"{line} --{side} mild --against-rest")
        assert curve["auc"] == pytest.approx(roc_auc_score(positive, P))

    @pytest.mark.parametrize(
        "options", ["", "--positive mild", "--positive mild --positive severe"]
    )
    def test_a_third_label_is_refused_with_the_choices(self, shell, line, options):
        for start in (line, "analyze table.csv"):
            assert re.search("--negative.*--against-rest", shell.refusal(f"{start} {options}"))

    def test_a_misspelt_label_is_refused(self, shell, line):
        assert "'nonee'" in shell.refusal(f"{line} --positive mild --negative nonee")


def test_the_sample_files():
    expected = reference("expected.json", "files")
    wrong = []
    for case in json.loads(expected.read_text()):
        arguments = ["analyze", str(expected.with_name(case["file"]))]
        route = following_advice if case.get("may_suggest") else run
        result = route([*arguments, *shlex.split(case["arguments"])])
        if result.exit_code == 2 and case.get("may_refuse"):
            continue
        auc = None if result.exit_code else json.loads(result.stdout)["curves"][0]["auc"]
        if auc != pytest.approx(case.get("auc", np.nan), abs=1e-6):
            wrong.append((case["file"], auc, result.stderr))
    assert not wrong
