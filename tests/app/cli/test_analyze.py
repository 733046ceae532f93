"""`rocline analyze`, against the library and scikit-learn."""

import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rocline
from rocline.examples import EXAMPLES

CANCER = pd.read_csv(EXAMPLES["breast-cancer"].path)
LOANS = pd.read_csv(EXAMPLES["loans"].path)
RADIUS = rocline.roc(CANCER.malignant, CANCER.radius)
OF_RADIUS = "analyze breast-cancer.csv --score radius"
OF_LOANS = "analyze loans.csv --label default"


def test_the_json_document(shell):
    document = shell.json(OF_RADIUS)
    (curve,) = document["curves"]
    assert document["format"] == 1
    assert curve["auc"] == pytest.approx(roc_auc_score(CANCER.malignant, CANCER.radius))
    assert (curve["score"], curve["n_pos"], curve["n_neg"]) == ("radius", 212, 357)
    assert curve["auc_interval"] == RADIUS.auc_interval().to_dict()
    assert curve["cutoff"]["validation"] == RADIUS.cutoff().validate(rng=0).to_dict()
    assert document["notes"] == ["Used 'malignant' as the label."]


def test_the_summary(shell):
    text = shell.text(OF_RADIUS)
    assert re.search(r"AUC +0\.9375 +0\.9132 to 0\.9554", text)
    assert "Best Youden J: radius >= 15.05" in text


@pytest.mark.parametrize(
    ("flags", "point"),
    [
        ("--cutoff closest", RADIUS.cutoff("closest")),
        ("--min-specificity 99%", RADIUS.cutoff(min_specificity=0.99)),
        ("--min-sensitivity 0.95", RADIUS.cutoff(min_sensitivity=0.95)),
        ("--min-precision 0.8", RADIUS.cutoff(min_precision=0.8)),
        ("--beta 2", RADIUS.cutoff(beta=2)),
        ("--cost-fn 9 --prevalence 5%", RADIUS.cutoff(cost_fn=9, prevalence=0.05)),
        ("--threshold 14", RADIUS.at(14)),
        (
            "--min-specificity 0.95 --guarantee 0.9",
            RADIUS.guaranteed_cutoff(max_fpr=0.05, confidence=0.9),
        ),
    ],
)
def test_cutoff_flags(shell, flags, point):
    found = shell.curve(f"{OF_RADIUS} {flags}")["cutoff"]
    assert [found[k] for k in ("threshold", "tp", "ppv")] == [point.threshold, point.tp, point.ppv]
    assert point.condition.replace("score", "radius") in shell.text(f"{OF_RADIUS} {flags}")


def test_flags_of_uncertainty(shell):
    flags = "--level 0.9 --interval bca --seed 3 --null-auc 0.9 --alternative greater"
    curve = shell.curve(f"{OF_RADIUS} {flags} --partial-fpr 0 0.1 --band --binormal")
    assert curve["auc_interval"] == RADIUS.auc_interval(0.9, method="bca", rng=3).to_dict()
    assert curve["auc_test"] == RADIUS.auc_test(0.9, "greater").to_dict()
    assert curve["partial_auc"]["raw"] == RADIUS.partial_auc(fpr=(0, 0.1)).raw
    assert curve["band"] == RADIUS.band(0.9).to_dict()
    assert curve["binormal"]["auc"] == RADIUS.binormal().auc


def test_several_scores_with_a_gap_and_a_direction(shell):
    rows = CANCER.assign(texture=-CANCER.texture.mask(CANCER.index < 9))
    rows.to_csv("gaps.csv", index=False)
    document = shell.json("analyze gaps.csv --score radius --lower texture")
    assert [curve["rows_left_out"] for curve in document["curves"]] == [0, 9]
    assert document["curves"][0]["auc"] == RADIUS.auc
    expected = rocline.compare(CANCER.malignant[9:], CANCER[["radius", "texture"]][9:])
    assert document["comparison"]["n_rows"] == 560
    assert document["comparison"]["p_value"] == pytest.approx(expected.p_value)


def test_a_cutoff_is_applied_to_a_second_file(shell):
    train, test = CANCER[::2], CANCER[1::2]
    train.to_csv("train.csv", index=False)
    test.rename(columns=str.upper).to_excel("test.xlsx", index=False)
    curve = shell.curve("analyze train.csv --score radius --apply-to test.xlsx")
    called = test.radius >= curve["cutoff"]["threshold"]
    assert curve["applied"]["cutoff"]["tpr"] == pytest.approx(
        called[test.malignant == "yes"].mean()
    )


def test_grades_frequencies_and_rows_agree(shell):
    table = pd.crosstab(LOANS.grade, LOANS.default).set_axis(["goods", "bads"], axis=1)
    table.to_csv("grades.csv")
    LOANS.groupby(["grade", "default"]).size().rename("n").to_csv("counts.csv")
    order = f"--score grade --order {','.join(table.index)}"
    rows = shell.curve(f"{OF_LOANS} {order}")
    for line in ("grades.csv", "counts.csv --label default --frequency n"):
        curve = shell.curve(f"analyze {line} {order}")
        assert (curve["auc_interval"], curve["cutoff"]) == (rows["auc_interval"], rows["cutoff"])


def test_weights_and_clusters(shell):
    rows = CANCER.assign(w=1 + CANCER.index % 3, person=CANCER.index // 2)
    rows.to_parquet("rows.parquet")
    found = shell.curve("analyze rows.parquet --score radius --weight w --cluster person")
    curve = rocline.roc(rows.malignant, rows.radius, sample_weight=rows.w, cluster=rows.person)
    assert found["auc_interval"] == curve.auc_interval().to_dict()


def test_groups_and_folds(shell):
    line = f"{OF_LOANS} --lower score --by segment --unpaired --fold month"
    curve = shell.curve(line)
    expected = [roc_auc_score(part.default, -part.score) for _, part in LOANS.groupby("segment")]
    assert curve["groups"]["table"]["auc"] == pytest.approx(expected)
    assert curve["group_comparison"]["pairs"][0]["difference"] == pytest.approx(
        expected[0] - expected[1]
    )
    assert f"Mean AUC {curve['folds']['mean_auc']:.4f}" in shell.text(line)


def test_classes_and_indicators(shell):
    wine = pd.read_csv("wine.csv")
    expected = rocline.multiclass(wine.grape, wine.iloc[:, 1:])
    assert (
        shell.json("analyze wine.csv --label grape --multiclass")["classes"] == expected.to_dict()
    )
    wine.join(pd.get_dummies(wine.grape.str[-1], "is")).to_csv("tags.csv", index=False)
    flags = " ".join(f"--indicator is_{k} --score 'cultivar {k}'" for k in (1, 2, 3))
    assert f"{expected.auc():.4f}" in shell.text(f"analyze tags.csv {flags}")


def test_very_many_scores(shell):
    scores = np.random.default_rng(0).normal(size=(40, 70))
    scores[:20, 33] += 5
    pd.DataFrame(scores).add_prefix("gene").assign(ill=[1] * 20 + [0] * 20).to_csv("genes.csv")
    document = shell.json("analyze genes.csv --all-scores --report genes.html --table genes.xlsx")
    assert document["curves"][0]["score"] == "gene33"
    assert len(pd.read_excel("genes.xlsx")) == 70


def test_a_table_of_points_on_standard_input(shell):
    curve = shell.curve("analyze -", input="Sensitivity;Specificity\n75%;50%\n")
    assert (curve["auc"], curve["n_pos"]) == (0.625, None)


@pytest.mark.parametrize(
    ("text", "auc"),
    [
        ("y,s\n" + "".join(f"{y},0.{'0' * 19}{k}\n" for k, y in enumerate("001011", 1)), 8 / 9),
        ("y;s\n0;0,12\n1;0,81\n0;0,47\n1;0,4\n", 0.75),
        ("\ufeffy,s\r\n0,1\r\n1,4\r\n0,3\r\n1,2\r\n", 0.75),
        ("y,s\n0,-inf\n1,inf\n0,inf\n1,inf\n", 0.75),
        ("y,s\n0,1\n0,3\n1,2\n", 0.5),
    ],
)
def test_hard_files(shell, text, auc):
    Path("hard.csv").write_bytes(text.encode())
    assert shell.curve("analyze hard.csv --label y --score s --report r.html")["auc"] == auc


def test_a_file_beyond_memory_gives_the_same_figures(shell, monkeypatch):
    flags = "--positive YES --lower texture --min-specificity 0.9 --memory 300MB"
    whole = shell.json(f"{OF_RADIUS} {flags}")
    monkeypatch.setattr("rocline.app.large._BYTES_PER_CELL", 10**6)
    pieces = shell.json(f"{OF_RADIUS} {flags} --plot r.png --report r.html")
    assert any("in pieces" in note for note in pieces["notes"])
    assert pieces["comparison"]["p_value"] == pytest.approx(whole["comparison"]["p_value"])
    for one, other in zip(whole["curves"], pieces["curves"], strict=True):
        assert (one["auc"], one["pos_label"]) == (other["auc"], other["pos_label"])
        assert one["auc_interval"]["low"] == pytest.approx(other["auc_interval"]["low"])
        assert one["cutoff"]["intervals"] == other["cutoff"]["intervals"]
    assert "--band does not apply" in shell.refusal(f"{OF_RADIUS} {flags} --band")


def test_an_unclear_file_gets_a_command_that_works(shell):
    command = shell.refusal("analyze breast-cancer.csv").splitlines()[-1]
    assert json.dumps(
        shell.json(command.strip().removeprefix("rocline ").replace("SCORE", "radius"))
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("analyze absent.csv", "absent.csv"),
        ("analyze breast-cancer.csv --score radios", "'radius'"),
        (f"{OF_RADIUS} --positive maybe", "--positive"),
        (f"{OF_RADIUS} --min-specificity 90", "--min-specificity"),
        (f"{OF_RADIUS} --threshold 3 --beta 2", "--beta does not apply"),
        (f"{OF_RADIUS} --plot roc.gif", "must end in"),
        (f"{OF_RADIUS} --kind pr", "needs --plot"),
        (f"{OF_RADIUS} --table breast-cancer.csv", "input"),
        (f"{OF_RADIUS} --plot a.png --table t.csv --table-of folds", "needs --fold"),
        (f"{OF_RADIUS} --plot absent/roc.png", "absent"),
        (f"{OF_LOANS} --score grade", "--order"),
    ],
)
def test_a_refusal_names_the_cause_and_writes_nothing(shell, line, message):
    before = {path: path.read_bytes() for path in Path().iterdir()}
    assert message in shell.refusal(line)
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_detection_limit_is_refused_by_row(shell):
    message = shell.refusal("analyze - --label y --score s", input="y,s\n0,<0.1\n0,9\n1,10\n")
    assert re.search(r"[Rr]ow 2.*'s'.*<0\.1", message)


def test_thresholds_cannot_go_to_the_wrong_scores(shell):
    line = "analyze breast-cancer.csv --lower texture --score radius"
    assert "by name" in shell.refusal(f"{line} --threshold 19 --threshold 15")
    assert "by name" in shell.refusal(f"{line} --threshold radius=15")
    curves = shell.json(f"{line} --threshold Texture=19 --threshold radius=15")["curves"]
    assert {c["score"]: c["cutoff"]["threshold"] for c in curves} == {"radius": 15, "texture": 19}


def test_a_threshold_beyond_every_score_is_pointed_out(shell):
    assert "calls no case positive: the scores run" in shell.text(f"{OF_RADIUS} --threshold 90")


def test_figures_at_an_assumed_prevalence_say_so(shell):
    text = shell.text(f"{OF_RADIUS} --prevalence 5% --gains 4 --kind pr --plot pr.svg")
    area = RADIUS.precision_recall(prevalence=0.05).average_precision
    assert re.search(rf"at prevalence 5% +{area:.4f}", text)
    assert "Gains of radius at prevalence 5%" in text
    assert f"AP {area:.3f} at prevalence 5%" in Path("pr.svg").read_text("utf-8")


def test_grades_with_totals(shell):
    Path("grades.csv").write_text("grade,obligors,defaults\n1,100,1\n2,50,5\n3,20,10\n")
    expected = rocline.from_counts([1, 2, 3], [1, 5, 10], [99, 45, 10]).auc
    line = "analyze grades.csv --positives defaults"
    assert shell.curve(line)["auc"] == shell.curve(f"{line} --total obligors")["auc"] == expected
    assert "it is the total" in shell.text(f"{line} --negatives obligors")
    assert "less than" in shell.refusal("analyze grades.csv --positives obligors --total defaults")


def test_each_rated_score_finds_its_own_order(shell):
    Path("rated.csv").write_text("y,a,b\n0,none,low\n0,mild,high\n1,severe,none\n1,mild,high\n")
    line = "analyze rated.csv --label y --score a --score b --order none,low,high"
    curves = shell.json(f"{line} --order none,mild,severe")["curves"]
    assert [curve["auc"] for curve in curves] == [0.875, 0.375]
    assert "No --order lists all ratings of 'a'" in shell.refusal(f"{line} --order mild,severe")


def test_dates_join_into_periods_and_rows_without_a_group_are_named(shell):
    days = pd.Timestamp("2024-11-01") + pd.to_timedelta(LOANS.index % 120, "D")
    rows = LOANS.assign(opened=days.strftime("%d/%m/%Y").where(LOANS.index >= 7, "NA"))
    rows.to_csv("dated.csv", index=False)
    line = "analyze dated.csv --label default --lower score --by opened --period quarter"
    table = shell.curve(line)["groups"]["table"]
    assert table["group"] == ["2024-Q4", "2025-Q1"]
    late = LOANS[days.year == 2025]
    assert table["auc"][1] == pytest.approx(roc_auc_score(late.default, -late.score))
    assert "'opened' is empty, NA or n/a in 7 rows" in shell.text(line)


def test_a_cutoff_is_applied_to_another_sheet(shell):
    with pd.ExcelWriter("study.xlsx") as book:
        CANCER[::2].to_excel(book, sheet_name="first", index=False)
        CANCER[1::2].to_excel(book, sheet_name="second", index=False)
    line = "analyze study.xlsx --score radius"
    assert "--apply-sheet" in shell.refusal(f"{line} --apply-to study.xlsx")
    shell.run(f"{line} --apply-sheet second --table t.csv --table-of scores --plot roc.svg")
    expected = [roc_auc_score(CANCER.malignant[k::2], CANCER.radius[k::2]) for k in (0, 1)]
    assert pd.read_csv("t.csv").auc.tolist() == pytest.approx(expected)
    assert f"second data set (AUC {expected[1]:.3f}" in Path("roc.svg").read_text("utf-8")


def test_classes_ignore_an_index_column_and_refuse_what_they_cannot_serve(shell):
    wine = pd.read_csv("wine.csv")
    wine.assign(grape=wine.grape.str[-1]).to_csv("indexed.csv")
    line = "analyze indexed.csv --label grape --multiclass"
    assert shell.json(line)["classes"]["labels"] == [1, 2, 3]
    assert shell.json(f"{line} --interval delong")["classes"]["method"].startswith("Wald")
