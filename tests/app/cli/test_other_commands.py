"""`points`, `power` and `example`, and how the program starts and stops."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import rocline

TPR = "--tpr '0 0.45 0.72 0.88 0.94 0.98 1' --target-tpr 0.72"


@pytest.mark.parametrize(
    "across",
    [
        "--fpr 0,0.05,0.12,0.25,0.40,0.65,1 --target-fpr 12%",
        "--specificity '100% 95% 88% 75% 60% 35% 0%' --target-specificity 0.88",
    ],
)
def test_the_worked_example(shell, across):
    curve = shell.curve(f"points {across} {TPR}")
    found = [curve["auc"], curve["gini"], curve["cutoff"]["youden"], curve["target"]["youden"]]
    assert found == pytest.approx([0.8792, 0.7584, 0.63, 0.6])
    assert "The target is on the curve" in shell.text(f"points {across} {TPR}")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--fpr 0.95,0.88,0.6 --tpr 0.45,0.72,0.94", "specificit"),
        ("--fpr 5,12 --tpr 45,72", "--percent"),
        ("--fpr 0.1 --tpr 0.5 --n-pos 9", "--n-neg"),
        ("--fpr 0.1 --tpr 0.5 --level 90%", "--level needs --n-pos"),
        ("--fpr 0.1 --tpr 0.5 --tpr 0.6", "once for each curve"),
        ("--fpr 0.1 --tpr 0.5 --fpr 0.1 --tpr x", "Curve 2: TPR of point 1"),
        ("--tpr 0.5", "either --fpr or --specificity"),
        ("--fpr 0.1 --tpr 0.5 --target-fpr 0.2", "--target-tpr"),
    ],
)
def test_slips_in_points(shell, flags, message):
    assert message in shell.refusal(f"points {flags}")


def test_power(shell):
    plan = rocline.power(0.85, versus=0.78, correlation=0.5, ratio=2)
    line = "power --auc 0.85 --versus 0.78 --correlation 0.5 --ratio 2"
    assert shell.json(line) == {"format": 1} | plan.to_dict()
    assert shell.text(line).startswith(f"{plan.n_pos} positives")
    assert "--null-auc" in shell.refusal("power --auc 0.7 --null-auc 0.7")


def test_an_example_is_saved_but_overwrites_nothing(shell):
    os.remove("breast-cancer.csv")
    assert "Wolberg" in shell.run("example breast-cancer").stderr
    assert shell.curve("analyze breast-cancer.csv --score radius")["n_pos"] == 212
    Path("loans.csv").write_text("mine")
    assert "already" in shell.refusal("example loans")
    assert Path("loans.csv").read_text() == "mine"


def test_ctrl_c_ends_quietly(shell, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr("rocline.app.render.page.page_html", interrupt)
    result = shell.run("analyze breast-cancer.csv --score radius --plot a.png --report a.html", 130)
    assert result.stderr.strip() == "Stopped."
    assert not os.path.exists("a.png")


def test_a_closed_pipe_ends_quietly(shell):
    read, write = os.pipe()
    os.close(read)
    command = [sys.executable, "-m", "rocline", "analyze", "breast-cancer.csv", "--all-scores"]
    with open(write, "wb") as pipe:
        assert not subprocess.run(command, stdout=pipe, stderr=subprocess.PIPE).stderr


@pytest.mark.parametrize(
    ("arguments", "allowed"),
    [
        ("--help", set()),
        ("points --fpr 0.1 --tpr 0.6", {"numpy"}),
        ("analyze breast-cancer.csv --all-scores", {"numpy"}),
    ],
)
def test_a_plain_run_loads_nothing_heavy(shell, arguments, allowed):
    command = [sys.executable, "-X", "importtime", "-m", "rocline", *arguments.split()]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stderr.splitlines()
    loaded = {line.rpartition("|")[2].strip() for line in lines}
    assert loaded & {"numpy", "scipy", "matplotlib", "polars", "pyarrow", "pandas"} == allowed
