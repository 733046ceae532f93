"""The gate, labels with gaps and log axes, through the command."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import rocline


@pytest.fixture
def models(shell):
    rng = np.random.default_rng(0)
    y = rng.integers(0, 2, 2000)
    best = rng.normal(y * 1.5)
    frame = pd.DataFrame(
        {"y": y, "new": best, "twin": rng.normal(best, 0.02), "old": rng.normal(best)}
    )
    frame.to_csv("models.csv", index=False)
    return frame


@pytest.mark.parametrize(
    ("flags", "status"),
    [
        ("--score new --min-auc 0.8", 0),
        ("--score new --min-auc 90%", 3),
        ("--score new --score old --min-auc 0.8", 3),
        ("--score new --score old --reference old --gate", 0),
        ("--score new --score old --reference new --gate", 3),
        ("--score new --score twin --reference new --gate", 3),
        ("--score new --score twin --reference new --gate --margin 0.01 --alternative greater", 0),
        ("--all-scores --reference new --gate --margin 0.01 --alternative greater", 3),
        ("--score new --score old --reference new", 0),
        ("--score new --score old --gate", 2),
        ("--score new --reference new --gate", 2),
        ("--score new --min-auc 80", 2),
    ],
)
def test_the_gate_has_its_own_exit_status(shell, models, flags, status):
    result = shell.run(f"analyze models.csv --label y {flags}", status)
    assert ("FAILED" in result.stdout) == (status == 3)


def test_a_failed_gate_still_gives_its_results(shell, models, tmp_path):
    line = "analyze models.csv --label y --score old --min-auc 0.9 --table out.csv"
    gate = shell.json(line, code=3)["gate"]
    assert not gate["passed"]
    assert gate["checks"][0]["value"] == pytest.approx(roc_auc_score(models.y, models.old))
    assert (tmp_path / "out.csv").exists()
    study = rocline.analyze(models, label="y", scores=["old"], min_auc=0.7)
    assert study.passed
    assert study.to_scalars()["old/auc"] == pytest.approx(gate["checks"][0]["value"])


def test_each_label_keeps_its_own_rows(shell, models):
    gappy = models.assign(
        a=models.y.where(models.index % 2 == 0), b=models.y.where(models.index % 5 > 0)
    )
    gappy.to_csv("gaps.csv", index=False)
    line = "analyze gaps.csv --indicator a --score new --indicator b --score old"
    found = shell.json(f"{line} --min-auc 0.8")
    own = [gappy[pair].dropna().to_numpy().T for pair in (["a", "new"], ["b", "old"])]
    aucs = [roc_auc_score(*rows) for rows in own]
    assert [curve["auc"] for curve in found["curves"]] == pytest.approx(aucs)
    assert [curve["rows_left_out"] for curve in found["curves"]] == [1000, 400]
    assert found["gate"]["checks"][0]["value"] == pytest.approx(np.mean(aucs))


def test_log_log_axes(models):
    ax = rocline.analyze(models, label="y", scores=["new", "old"]).plot(log_fpr=True, log_tpr=True)
    assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
    assert ax.get_ylim()[0] < 1 / models.y.sum()


def test_the_gate_judges_the_second_file(shell, models):
    models.assign(new=models.old, old=models.new).to_csv("later.csv", index=False)
    line = "analyze models.csv --label y --score new --apply-to later.csv"
    (check,) = shell.json(f"{line} --min-auc 0.8", code=3)["gate"]["checks"]
    assert check["value"] == pytest.approx(roc_auc_score(models.y, models.old))
    shell.run(f"{line} --score old --reference old --gate", 3)


def test_the_gate_judges_the_formula_and_the_mean_of_folds(shell, models):
    line = "analyze models.csv --label y --score new --min-auc 0.8"
    found = shell.json(f"{line} --score old --combine --replicates 100")
    assert [check["value"] for check in found["gate"]["checks"]] == [found["combination"]["auc"]]
    part = models.index % 2
    models.assign(part=part, new=models.new + 9 * part).to_csv("models.csv", index=False)
    found = shell.json(f"{line} --fold part")
    assert found["curves"][0]["auc"] < 0.8
    assert found["gate"]["checks"][0]["value"] == found["curves"][0]["folds"]["mean_auc"]


def test_repeats_count_each_case_once(shell, models):
    parts = [
        models.assign(run=k, part=models.index // (k + 1) % 4, new=models.new + k * models.old)
        for k in range(3)
    ]
    frame = pd.concat(parts, ignore_index=True)
    frame.to_csv("runs.csv", index=False)
    curve = shell.curve("analyze runs.csv --label y --score new --fold part --repeat run")
    folds = rocline.cross_validation(frame.y, frame.new, {"repeat": frame.run, "fold": frame.part})
    assert curve["folds"]["auc_interval"] == folds.auc_interval().to_dict()
    assert curve["auc_interval"] == rocline.roc(models.y, models.new).auc_interval().to_dict()
    assert "needs --fold" in shell.refusal("analyze runs.csv --label y --score new --repeat run")


def test_multiclass_models_are_compared(shell):
    rng, classes = np.random.default_rng(0), ["cat", "dog", "fox"]
    y = rng.choice(classes, 300)
    scores = {
        model: {name: rng.normal((y == name) * lead) for name in classes[::order]}
        for model, lead, order in (("xgb_tuned", 1.5, 1), ("xgb", 0.7, -1))
    }
    scores["xgb"]["cat"][:5] = np.nan
    columns = {f"{m}_{name}": own for m in scores for name, own in scores[m].items()}
    pd.DataFrame({"y": y} | columns).to_csv("pets.csv", index=False)
    line = "analyze pets.csv --label y --model-name xgb_tuned --model-name xgb --gate --reference"
    expected = rocline.compare_multiclass(y, scores, reference="xgb", missing="drop")
    (pair,) = shell.json(f"{line} xgb")["comparison"]["pairs"]
    assert pair == expected.to_dict()["pairs"][0]
    shell.run(f"{line} xgb_tuned", 3)
    shell.run(f"{line} xgb --min-auc 0.8", 3)
    assert "'rf'" in shell.refusal(f"{line} xgb --model-name rf")
    assert "--model-name" in shell.refusal("analyze pets.csv --label y --multiclass --margin 0.1")
