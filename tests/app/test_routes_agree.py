"""For every feature, one untidy file gives the clean table's results by every route."""

import html
import io
import json
import re
import shlex

import docx
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rocline
from rocline.app.cli import main
from rocline.app.features import FEATURES
from rocline.app.options import Request
from rocline.app.web.data.choices import as_controls
from rocline.app.web.data.view import DataView
from rocline.app.web.forms import Form

PETS, MODELS = ("cat", "dog", "fox"), ("old", "new")
PER_CLASS = [f"{model}_{pet}" for model in MODELS for pet in PETS]
TYPESET = str.maketrans({"\N{MINUS SIGN}": "-", "≥": ">=", "≤": "<="})


def simulated(size=160):
    rng = np.random.default_rng(11)
    ill, pet = rng.random(size) < 0.4, rng.integers(0, 3, size)

    def risk(strength, truth=ill):
        return (1 / (1 + np.exp(0.5 - rng.normal(strength * truth)))).round(4)

    rows = pd.DataFrame({"ill": np.where(ill, "yes", "no"), "a": risk(1.4), "b": risk(0.8)})
    rows = rows.assign(
        site=rng.choice(["north", "south"], size),
        part=np.arange(size) % 4,
        age=rng.normal(60, 9, size).round(1),
        months=(rng.exponential(30, size) / (0.5 + rows.a)).round(1),
        died=(rng.random(size) < 0.7).astype(int),
        pet=np.array(PETS)[pet],
        **{f"{m}_{name}": risk(1, pet == k) for m in MODELS for k, name in enumerate(PETS)},
        **{f"m{k}": risk(k / 50) for k in range(51)},
    )
    return rows.assign(b=rows.b.mask(rows.index % 23 == 5), ill=rows.ill.mask(rows.index == 9))


def untidy(rows):
    """With a title, semicolons, decimal commas, mixed letter case, NA and an empty row."""
    rows = rows.assign(ill=rows.ill.where(rows.index % 7 != 6, rows.ill.str.upper()))
    lines = rows.to_csv(sep=";", decimal=",", index=False, na_rep="NA").splitlines()
    return "\r\n".join(["\ufeffStudy 7, final", "", *lines[:40], "", *lines[40:], ""]).encode()


CLEAN = simulated()
TWO = {"label": "ill", "scores": ["a", "b"]}
ASKED = {
    "curves": TWO | {"partial_fpr": (0, 0.2), "band": True, "binormal": True, "gains": 4},
    "cutoffs": TWO | {"rule_out": 0.9, "rule_in": 0.9, "at_specificity": 0.8, "venkatraman": True},
    "risks": TWO
    | {"calibration": True, "decision_curve": True, "combine": True, "replicates": 200},
    "second": {"label": "ill", "scores": ["a"], "apply_to": "b.csv", "covariates": ["age"]},
    "groups": TWO | {"by": ["site"], "fold": "part"},
    "follow-up": {"time": "months", "event": "died", "scores": ["a", "b"], "horizons": [12.05]},
    "readers": {"label": "ill", "scores": ["m48", "m49", "m50"], "reader_columns": True},
    "classes": {"label": "pet", "multiclass": True, "model_names": MODELS, "scores": PER_CLASS},
    "markers": {"label": "ill", "scores": [f"m{k}" for k in range(51)]},
}


def results(document):
    """The JSON without what names the file or tells how it was read."""
    return {key: v for key, v in document.items() if key not in ("file", "notes")}


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.csv").write_bytes(untidy(CLEAN))
    (tmp_path / "b.csv").write_bytes(untidy(CLEAN[::2]))
    return tmp_path


def test_every_feature_is_asked_for(folder):
    studies = [rocline.analyze(CLEAN, **options) for options in ASKED.values()]
    studies.append(rocline.analyze(CLEAN, **TWO, min_auc=0.5))  # a page has no exit status
    ran = {type(feature).__name__ for study in studies for feature in study.features}
    assert ran == {entry.home.partition(".")[2] for entry in FEATURES}


@pytest.mark.parametrize("name", ASKED)
def test_library_command_calculator_and_reports(folder, name):
    options = ASKED[name]
    view = DataView("a.csv", untidy(CLEAN), 10**9)
    if "apply_to" in options:
        view.add_second("b.csv", untidy(CLEAN[::2]))
    asked = {"choices": as_controls(Request.of(**options).typed())}
    page = view.analysis(Form(asked))
    line = [*shlex.split(page["command"])[1:], "--json", "--report", "r.html"]
    printed = json.loads(CliRunner().invoke(main, line, catch_exceptions=False).stdout)

    assert results(rocline.analyze(CLEAN, **options).to_dict()) == results(printed)
    assert json.loads(view.download(Form(asked | {"file": "report.json"}))) == printed
    tags = re.findall(r"<t[dh](?: [^>]*)?>(.*?)</t", (folder / "r.html").read_text("utf-8"))
    in_html = list(map(html.unescape, tags))
    word = docx.Document(io.BytesIO(view.download(Form(asked | {"file": "report.docx"}))))
    in_word = [cell.text for table in word.tables for row in table.rows for cell in row.cells]
    assert [text.translate(TYPESET) for text in in_word] == [t.translate(TYPESET) for t in in_html]
    on_page = {cell for section in page["sections"] for row in section["rows"] for cell in row}
    assert on_page
    assert on_page <= set(in_html)
