"""The data view's requests: the same answers as the command line, kept private and bounded."""

import json
import shlex

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import rocline
from rocline.app.cli import main
from rocline.examples import EXAMPLES

CANCER = EXAMPLES["breast-cancer"].path
CHOICES = {"label": "malignant", "scores": ["radius", "texture"]}
SETTINGS = {"min_sensitivity": "95%", "min_specificity": "0.99", "cost_fp": "1", "cost_fn": "5"}


def upload(client, content, name="table.csv"):
    return client.post("api/uploads", params={"name": name}, content=content).json()


def form(held, choices=CHOICES, curve="radius", prevalence="", **cutoff):
    rules = {curve: SETTINGS | cutoff} if cutoff else {}
    return held | {"choices": choices, "curve": curve, "rules": rules, "prevalence": prevalence}


@pytest.fixture
def held(client):
    held = upload(client, CANCER.read_bytes(), CANCER.name)
    yield held
    client.post("api/release", json=held)


@pytest.mark.parametrize(
    "cutoff",
    [
        {"rule": "balanced"},
        {"rule": "screening", "prevalence": "2%"},
        {"rule": "few-alarms"},
        {"rule": "cost", "prevalence": "0.1"},
        {"rule": "slider", "position": 200},
        {"rule": "slider", "position": 10**6},
        {"rule": "typed", "threshold": "20,5"},
    ],
)
def test_page_command_report_and_library_agree(client, held, cutoff, tmp_path, monkeypatch):
    asked = form(held, curve="texture", **cutoff)
    reply = client.post("api/threshold", json=asked).json()
    monkeypatch.chdir(CANCER.parent)
    arguments = [*shlex.split(reply["command"])[1:], "--json", "--report", tmp_path / "r.html"]
    document = json.loads(CliRunner().invoke(main, list(map(str, arguments))).stdout)
    saved, page = (
        client.post("api/download", json=asked | {"file": f"report.{kind}"})
        for kind in ("json", "html")
    )
    assert saved.json() == document
    assert page.content == (tmp_path / "r.html").read_bytes()

    rows, point = pd.read_csv(CANCER), document["curves"][1]["cutoff"]
    curve = rocline.roc(rows.malignant, rows.texture)
    expected = curve.at(float(reply["point"]["threshold"]))
    for cell in ("tp", "fp", "fn", "tn"):
        assert (
            int(reply["point"]["matrix"][cell]["count"]) == point[cell] == getattr(expected, cell)
        )
    assert document["curves"][1]["auc"] == curve.auc
    assert f"{curve.auc:.4f}" in page.text


@pytest.mark.parametrize("key", EXAMPLES)
def test_every_offered_file_of_an_example_downloads(client, key):
    held = client.post("api/examples", json={"key": key}).json()
    asked = form(held, client.post("api/preview", json=held).json()["suggested"])
    reply = client.post("api/analysis", json=asked).json()
    offers = reply["downloads"] + reply["figures"][:1]
    for offer in offers:
        reply = client.post("api/download", json=asked | {"file": offer["files"][-1]["file"]})
        assert (reply.status_code, len(reply.content) > 200) == (200, True), offer
    client.post("api/release", json=held)
    assert len(offers) >= 3


@pytest.mark.parametrize(
    ("text", "choices"),
    [
        ("y,s\n0,1\n0,3\n1,2\n", {}),
        ("y,s\n0,1\n0,1\n1,1\n1,1\n", {}),
        ("y,s\n0,1\n0,2\n1,inf\n1,2\n", {"lower": ["s"]}),
        ("y,s\n0,low\n0,mid\n1,mid\n1,very high\n", {"order": "low, mid, very high"}),
        ("y,s,w\n0,1,.5\n0,3,2\n1,2,1\n1,4,3\n", {"weight": "w"}),
        (
            "s,p,n\n1,1,9\n2,4,5\n3,8,1\n",
            {"label": "", "positives": "p", "negatives": "n"},
        ),
    ],
)
def test_every_slider_stop_of_an_odd_table(client, text, choices):
    held, choices = upload(client, text), {"label": "y", "scores": ["s"]} | choices
    assert client.post("api/analysis", json=form(held, choices)).json()["headlines"]
    points = []
    for position in range(5):
        asked = form(held, choices, "s", rule="slider", position=position)
        reply = client.post("api/threshold", json=asked | {"charts": ["curve", "precision"]})
        points.append(reply.json()["point"]["on_roc"])
    assert {tuple(points[0]), tuple(points[-1])} == {(0, 0), (1, 1)}
    assert np.all(np.diff(sorted(points), axis=0) >= 0)


@pytest.mark.parametrize(
    ("cutoff", "field"),
    [
        ({"rule": "typed", "threshold": "-"}, "threshold"),
        ({"rule": "cost", "cost_fn": "0"}, "cost_fn"),
        ({"rule": "screening", "min_sensitivity": "120%"}, "min_sensitivity"),
        ({"prevalence": "100%"}, "prevalence"),
    ],
)
def test_a_problem_goes_to_its_field(client, held, cutoff, field):
    assert client.post("api/threshold", json=form(held, **cutoff)).json()["field"] == field


def test_a_table_is_known_only_by_its_token(client, held):
    assert client.post("api/preview", json=held).json()["suggested"]["label"] == ["malignant"]
    for token in ("", "0", CANCER.name, str(CANCER)):
        assert client.post("api/preview", json={"upload": token}).status_code == 410
    client.post("api/release", json=held)
    assert client.post("api/preview", json=held).status_code == 410


def test_no_request_names_a_path(client, held):
    assert client.post("api/examples", json={"key": str(CANCER)}).status_code == 400
    assert client.post("api/download", json=form(held) | {"file": str(CANCER)}).status_code == 400
    path_as_table = upload(client, str(CANCER), str(CANCER))
    assert "radius" not in client.post("api/preview", json=path_as_table).text


def test_each_score_keeps_its_own_rule_everywhere(client, held):
    choices = CHOICES | {"scores": ["radius", "texture", "concavity"]}
    rules = {"radius": {"rule": "typed", "threshold": "14"}, "texture": {"rule": "screening"}}
    asked = form(held, choices) | {"rules": {name: SETTINGS | r for name, r in rules.items()}}
    command = client.post("api/analysis", json=asked).json()["command"]
    assert command.endswith("--threshold radius=14 --min-sensitivity texture=0.95")
    curves = client.post("api/download", json=asked | {"file": "report.json"}).json()["curves"]
    rows = pd.read_csv(CANCER)
    assert [curve["cutoff"]["threshold"] for curve in curves] == [
        14,
        rocline.roc(rows.malignant, rows.texture).cutoff(min_sensitivity=0.95).threshold,
        rocline.roc(rows.malignant, rows.concavity).cutoff().threshold,
    ]
    page = client.post("api/download", json=asked | {"file": "report.html"}).text
    assert "&#39;radius&#39; was entered by hand" in page


def test_prefixed_class_columns_open_and_download_after_a_threshold(client):
    rng = np.random.default_rng(0)
    rows = pd.DataFrame(rng.dirichlet([1, 1, 1], 60), columns=["p_cat", "p_dog", "p_bird"])
    held = upload(client, rows.assign(pet=["cat", "dog", "bird"] * 20).to_csv(index=False))
    choices = client.post("api/preview", json=held).json()["suggested"]
    asked = form(held, choices, "dog", "10%", rule="typed", threshold="0.3")
    curves = client.post("api/download", json=asked | {"file": "report.json"}).json()["curves"]
    (dog,) = (curve["cutoff"] for curve in curves if curve["score"] == "dog")
    assert dog["tp"] == (rows.p_dog[1::3] >= 0.3).sum()


@pytest.mark.parametrize("lower", [[], ["s"]])
@pytest.mark.parametrize("values", [range(20, 60), [1, 2, 3, 10, 34, 35]])
def test_the_shaded_bars_hold_the_cases_that_are_called(client, lower, values):
    scores = np.random.default_rng(0).choice(list(values), 600)
    held = upload(client, pd.DataFrame({"y": [0, 1] * 300, "s": scores}).to_csv(index=False))
    choices = {"label": "y", "scores": ["s"], "lower": lower}
    asked = form(held, choices, "s", rule="typed", threshold="34") | {"charts": ["curve"]}
    reply = client.post("api/threshold", json=asked).json()
    bars, (start, end) = reply["curve"]["histograms"], reply["point"]["called"]
    assert bars["names"] == list(map(str, range(min(values), max(values) + 1)))
    shaded = bars["positives"][round(start * len(bars["names"])) : round(end * len(bars["names"]))]
    assert round(300 * sum(shaded)) == int(reply["point"]["matrix"]["tp"]["count"])


def test_a_second_file_goes_beside_the_first(client, held):
    rows = pd.read_csv(CANCER)[::3]
    beside = {"Beside": held["upload"]}
    client.post("api/uploads?name=later.csv", content=rows.to_csv(index=False), headers=beside)
    saved = client.post("api/download", json=form(held) | {"file": "report.json"}).json()
    assert saved["applied_to"] == "later.csv"
    assert saved["curves"][0]["applied"]["auc"] == rocline.roc_auc(rows.malignant, rows.radius)


def test_no_choice_names_a_file_on_the_server(client, held, tmp_path):
    paths = {name: str(tmp_path / "x.html") for name in ("report", "plot", "table")}
    asked = form(held, CHOICES | paths | {"apply_to": str(CANCER)}) | {"file": "report.json"}
    assert client.post("api/download", json=asked).json()["applied_to"] is None
    assert not list(tmp_path.iterdir())


def test_the_page_mentions_controls_and_not_flags(client):
    controls = client.get("api/setup").json()["controls"]
    assert not [each for each in controls if "--" in each["help"] + each["heading"]]
    held = upload(client, EXAMPLES["follow-up"].path.read_bytes())
    choices = {"time": "months", "event": "status", "scores": ["marker"]}
    notes = client.post("api/analysis", json=form(held, choices)).json()["notes"]
    assert "“Horizons”" in " ".join(notes)


@pytest.mark.parametrize(
    ("choices", "prompt"),
    [
        ({"scores": ["radius"], "weight": "texture"}, "Choose the label"),
        ({"time": "radius", "event": "malignant"}, "Tick at least one score"),
        ({"positive_scores": "radius", "negative_scores": "texture"}, ""),
        ({"indicators": ["malignant"], "scores": ["radius"]}, ""),
    ],
)
def test_a_prompt_asks_only_for_what_the_analysis_needs(client, held, choices, prompt):
    reply = client.post("api/analysis", json=form(held, choices)).json()
    assert reply["prompt"].startswith(prompt) if prompt else "prompt" not in reply


def test_lower_is_shared_where_scores_have_no_direction_of_their_own(client):
    held, scores = upload(client, "a,b,s,t\n1,0,1,4\n0,1,4,1\n1,1,2,2\n0,0,3,3\n"), ["s", "t"]
    choices = {"indicators": ["a", "b"], "scores": scores, "lower": scores}
    reply = client.post("api/analysis", json=form(held, choices)).json()
    assert reply["headlines"][0]["value"] == "1.0000"


def test_a_moved_threshold_is_no_longer_prespecified(client, held):
    choices = CHOICES | {"scores": ["radius"], "thresholds": ["14"], "prespecified": True}
    moved = form(held, choices, rule="typed", threshold="15")
    assert "--prespecified" in client.post("api/analysis", json=form(held, choices)).text
    assert "--prespecified" not in client.post("api/analysis", json=moved).json()["command"]


def test_log_axes_leave_the_other_figures_alone(client, held):
    asked = form(held, CHOICES | {"log_fpr": True, "log_tpr": True})
    for figure in client.post("api/analysis", json=asked).json()["figures"]:
        file = figure["stem"] + ".svg"
        assert client.post("api/download", json=asked | {"file": file}).status_code == 200, file
