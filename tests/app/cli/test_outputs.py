"""The report, figures and tables that `rocline analyze` saves."""

import html
import re
from pathlib import Path

import pandas as pd
import pytest

OF_RADIUS = "analyze breast-cancer.csv --score radius"


def report(shell, line):
    shell.run(f"{line} --report report.html")
    return Path("report.html").read_text("utf-8")


def words(page):
    return html.unescape(re.sub(r"<style>.*</style>|<[^>]+>", " ", page, flags=re.DOTALL))


def test_the_report_stands_alone_and_its_command_reproduces_it(shell, tmp_path):
    line = (
        f"analyze '{tmp_path / 'loans.csv'}' --label default --lower score --by segment --gains 5"
    )
    page = report(shell, line)
    assert set(re.findall(r'(?:src|href)="(\w+)', page)) == {"data"}
    assert tmp_path.name not in page
    assert f"{shell.curve(line)['auc']:.4f}" in page
    command = html.unescape(re.search(r"<code>rocline (.*)</code>", page)[1])
    assert report(shell, command) == page


@pytest.mark.parametrize(
    ("flags", "present", "absent"),
    [
        (
            "",
            ["Wilson", "DeLong ER", "rocline's own", "at or above", "best Youden J"],
            ["missing value", ".632 bootstrap"],
        ),
        ("--interval bca --level 0.9", ["accelerated", "at 90%"], ["95%"]),
        ("--threshold 14 --direction lower", ["at or below", "by hand"], ["bootstrap", "seed"]),
        (
            "--score texture --cutoff youden --threshold texture=20",
            ["'texture' was entered by hand", "'radius' was chosen"],
            [],
        ),
        ("--bootstrap --threshold 14", [], ["seed"]),
        ("--score texture --score concavity", ["cases with every score", "Holm"], []),
    ],
)
def test_the_methods_follow_the_options(shell, flags, present, absent):
    methods = words(report(shell, f"{OF_RADIUS} {flags}").partition("<h2>Methods")[2])
    assert [phrase for phrase in present + absent if phrase in methods] == present


def test_users_text_stays_text(shell):
    name = "=<script>alert(1)</script>\x1b[2J$x$"
    rows = pd.read_csv("breast-cancer.csv").rename(columns={"radius": name})
    rows.to_csv("odd.csv", index=False)
    line = "analyze odd.csv --all-scores --table t.csv --table-of scores --plot roc.svg"
    assert "<script" not in report(shell, line) + Path("roc.svg").read_text("utf-8")
    assert "\x1b" not in shell.run(line, color=True).stdout
    assert "'=<script>" in Path("t.csv").read_text("utf-8")


@pytest.mark.parametrize("suffix", ["csv", "xlsx"])
def test_tables_hold_the_figures_of_the_json(shell, suffix):
    def table(kind):
        document = shell.json(f"{OF_RADIUS} --score texture --table t.{suffix} --table-of {kind}")
        return document, (pd.read_csv if suffix == "csv" else pd.read_excel)(f"t.{suffix}")

    document, scores = table("scores")
    lows = [curve["auc_interval"]["low"] for curve in document["curves"]]
    assert scores.auc_low.tolist() == pytest.approx(lows)
    assert table("comparisons")[1].z[0] == pytest.approx(document["comparison"]["pairs"][0]["z"])
    best = table("thresholds")[1].query("score == 'radius'").nlargest(1, "youden")
    assert best.threshold.item() == document["curves"][0]["cutoff"]["threshold"]


@pytest.mark.parametrize(
    ("line", "text"),
    [
        (f"{OF_RADIUS} --band --binormal", "Binormal model (AUC 0.938)"),
        (f"{OF_RADIUS} --score texture --log-fpr", "texture (AUC 0.776, 95% CI"),
        (f"{OF_RADIUS} --kind pr", "AP 0.923"),
        (f"{OF_RADIUS} --kind gains", "Gini 0.875"),
        ("analyze wine.csv --label grape --multiclass", "Macro average"),
        ("analyze loans.csv --label default --lower score --by month", "2025-03"),
        ("analyze loans.csv --label default --lower score --fold month", "6 folds"),
        ("points --fpr 0.5 --tpr 0.75 --target-fpr 0.2 --target-tpr 0.6", "Target"),
    ],
)
def test_figures(shell, line, text):
    shell.run(f"{line} --plot figure.svg")
    assert text in Path("figure.svg").read_text("utf-8")
