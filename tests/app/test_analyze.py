"""`rocline.analyze`, and the declarations that every front end shares."""

import json
import pickle
import shlex
import subprocess
import sys
from types import SimpleNamespace

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from click.testing import CliRunner

import rocline
from rocline.app.cli import main
from rocline.app.command import command_line, quoted
from rocline.app.options import Outputs, Request
from rocline.examples import EXAMPLES

LOANS = pd.read_csv(EXAMPLES["loans"].path)
UNTIDY = LOANS.assign(
    default=LOANS.default.map({0: "no", 1: "Yes"}).mask(LOANS.index % 50 == 3),
    other=(LOANS.score % 97).mask(LOANS.index % 7 == 0),
)
OPTIONS = {"label": "default", "scores": ["score", "other"], "lower": "score", "by": "segment"}


def command(line):
    result = CliRunner().invoke(main, [*shlex.split(line)[1:], "--json"], catch_exceptions=False)
    return json.loads(result.stdout)


@pytest.mark.parametrize(
    "convert", [pd.DataFrame, pl.from_pandas, pa.Table.from_pandas, lambda rows: dict(rows.items())]
)
def test_any_table_gives_the_commands_json(convert, tmp_path):
    UNTIDY.to_csv(path := tmp_path / "loans.csv", index=False)
    study = rocline.analyze(convert(UNTIDY), **OPTIONS, min_specificity={"other": "90%"}, seed=2)
    assert study.to_dict() | {"file": str(path)} == command(command_line(study.request, str(path)))
    assert [curve["cutoff"]["rule"][:4] for curve in study.to_dict()["curves"]] == ["best"] * 2
    assert study.to_dict()["curves"][1]["cutoff"]["specificity"] >= 0.9


def test_a_study_shows_itself_and_saves_its_report(tmp_path):
    study = rocline.analyze(UNTIDY.rename(columns={"other": "<b>"}), label="default", score="<b>")
    assert "<b>" in repr(study)
    assert "&lt;b&gt;" in study._repr_html_()
    assert study.to_pandas().auc[0] == study.curves["<b>"].auc
    study.report(tmp_path / "r.html")
    assert f"{study.curves['<b>'].auc:.4f}" in (tmp_path / "r.html").read_text("utf-8")
    assert pickle.loads(pickle.dumps(study)).to_dict() == study.to_dict()
    with pytest.raises(AttributeError):
        study.request = None


def test_gaps_are_explained_and_complete_cases_remove_them():
    whole = UNTIDY.dropna()
    expected = rocline.roc_auc(whole.default, whole.score, direction="lower")
    study = rocline.analyze(UNTIDY, **OPTIONS)
    assert study.curves["score"].auc != expected
    assert f"{expected:.4f}" in repr(study)
    assert "--complete-cases" in repr(study)
    complete = rocline.analyze(UNTIDY, **OPTIONS, complete_cases=True).to_dict()
    assert complete["curves"][0]["auc"] == complete["comparison"]["values"]["score"] == expected
    assert sum(complete["curves"][0]["groups"]["table"]["n"]) == len(whole)
    assert complete["curves"][0]["rows_left_out"] == len(UNTIDY) - len(whole)


@pytest.mark.parametrize("typed", ["0,5", "0.5", "50%", 0.5])
def test_every_number_is_read_alike(typed):
    request = Request.of(cost_fn=typed, prevalence=typed, beta=typed)
    assert (request.cost_fn, request.prevalence, request.beta) == (0.5, 0.5, 0.5)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"period": "month"}, "period= needs by="),
        ({"skip_empty": True}, "does not apply to a row per case"),
        ({"score": "other", "scores": ["other"]}, "given twice"),
        ({"order": {"A", "B"}}, "a set has no order"),
        ({"cutoff": {"grade": "f1"}}, "not among the scores"),
        ({"direction": "up"}, "none of higher, lower"),
    ],
)
def test_an_option_that_would_be_ignored_is_refused(options, message):
    with pytest.raises(rocline.InputError, match=message):
        rocline.analyze(UNTIDY, **{"label": "default", "score": "other"} | options)


def test_no_keyword_means_two_options():
    declared = [*Request.options().values(), *Outputs.options().values()]
    names = [{*each.aliases, each.name, each.flag[2:].replace("-", "_")} for each in declared]
    assert sum(map(len, names)) == len(set().union(*names))


def test_a_notebooks_backend_does_not_stop_a_figure(tmp_path, monkeypatch):
    monkeypatch.setenv("MPLBACKEND", "module://matplotlib_inline.backend_inline")
    line = [sys.executable, "-m", "rocline", "points", "--fpr", "0.1", "--tpr", "0.6"]
    subprocess.run([*line, "--plot", tmp_path / "roc.png"], check=True, capture_output=True)
    assert (tmp_path / "roc.png").read_bytes().startswith(b"\x89PNG")


def test_running_out_of_memory_is_one_line(monkeypatch):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr("rocline.app.study.read_data", exhaust)
    line = ["analyze", str(EXAMPLES["loans"].path), "--label", "default", "--score", "score"]
    result = CliRunner().invoke(main, line, catch_exceptions=False)
    assert (result.exit_code, "--memory" in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("word", "shown"),
    [("my data\\", r'"my data\\"'), ("a&b", '"a&b"'), ('5"', r'"5\""'), ("", '""'), ("a", "a")],
)
def test_words_are_quoted_for_windows(monkeypatch, word, shown):
    monkeypatch.setattr("rocline.app.command.os", SimpleNamespace(name="nt"))
    assert quoted(word) == shown
