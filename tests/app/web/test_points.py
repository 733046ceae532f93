"""What Python answers to the points view."""

import csv
import io
import json
import shlex

import numpy as np
import openpyxl
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline.app.cli import main
from rocline.app.published.differences import standing
from rocline.app.web.forms import Form
from rocline.app.web.points.answers import answer_points, points_file
from rocline.plotting.palette import COLOURS

GOOD = {"fpr": "0, 0.5, 1", "tpr": "0, 0.75, 1"}


def answer(*scenarios, **shared):
    return answer_points(Form({"scenarios": list(scenarios), **shared}))


@pytest.mark.parametrize(
    ("typed", "field", "message"),
    [
        ({"fpr": "0, x, 1"}, "fpr", "not a number"),
        ({"tpr": "0, 75, 100"}, "tpr", "use “Values are percentages”"),
        ({"tpr": "0, 1"}, "tpr", "TPR has 2"),
        ({"fpr": "0, 1"}, "fpr", "FPR has 2"),
        ({"fpr": "", "tpr": ""}, "fpr", "no points"),
        ({"tpr": "0, 0.9, 0.8"}, "tpr", "TPR falls"),
    ],
)
def test_a_problem_goes_to_its_field(typed, field, message):
    reply = answer(GOOD | typed)
    assert reply["results"] is None
    assert [problem["field"] for problem in reply["problems"]] == [field]
    assert message in reply["problems"][0]["message"]


@pytest.mark.parametrize(
    ("typed", "field"),
    [
        ({"target_fpr": "0.1"}, "target_tpr"),
        ({"target_fpr": "2", "target_tpr": "0.5"}, "target_fpr"),
        ({"prevalence": "0"}, "prevalence"),
        ({"n_pos": "40"}, "n_neg"),
        ({"n_pos": "4.5", "n_neg": "9"}, "n_pos"),
        ({"cutoffs": "1; 2"}, "cutoffs"),
    ],
)
def test_a_half_typed_option_leaves_the_curve_standing(typed, field):
    reply = answer(GOOD | typed, **typed)
    assert [problem["field"] for problem in reply["problems"]] == [field]
    assert reply["results"]["headline"][0]["value"] == "0.6250"
    assert reply["results"]["marks"]["cutoff"]["at"] == [0.5, 0.75]


def test_a_broken_scenario_is_left_out_by_name():
    reply = answer(GOOD, {"name": "Draft", "fpr": "x"})
    assert reply["problems"][0]["message"].startswith("Draft is left out")
    assert len(reply["results"]["lines"]) == 1


def test_differences_are_from_the_first_scenario():
    better = {"name": "B", "fpr": "50", "tpr": "100", "percent": True}
    reply = answer(GOOD, better, target_fpr="0.25", target_tpr="0.5")
    expected = "B|0.7500|+0.1250|0.5000|+0.2500|0.5000|+0.1250|never below it"
    assert "|".join(reply["results"]["comparison"][0]["rows"][1]) == expected


@pytest.mark.parametrize(
    ("typed", "changes"),
    [
        ({"fpr": "10 40", "tpr": "50 80"}, {"percent": True}),
        ({"fpr": "0.9 0.6", "tpr": "0.5 0.8"}, {"specificity": True}),
        ({"fpr": "0.1 0.4", "tpr": "0.5 0.8", "specificity": True}, {"specificity": False}),
        ({"fpr": "90 60", "tpr": "50 80"}, {"percent": True, "specificity": True}),
    ],
)
def test_a_remedy_is_offered_that_works(typed, changes):
    [remedy] = answer(typed)["problems"][0]["remedies"]
    assert remedy["changes"] == changes
    assert answer(typed | changes)["results"]["headline"][0]["value"] == "0.7600"


@pytest.mark.parametrize("separator", [", ", "; ", " ", "\n"])
def test_decimal_commas_give_the_same_curve(separator):
    lists = {"fpr": "0 0,05 0,12 0,25 0,40 0,65 1", "tpr": "0 0,45 0,72 0,88 0,94 0,98 1"}
    reply = answer({name: text.replace(" ", separator) for name, text in lists.items()})
    assert reply["results"]["headline"][0]["value"] == "0.8792"


@pytest.mark.parametrize(
    ("tpr", "total", "auc"),
    [
        ("0.8165", "0.858250", "0.8583"),
        ("0.7785", "0.839250", "0.8393"),
        ("0.8164992", "0.8582496", "0.8582"),
    ],
)
def test_the_auc_is_the_last_sum_rounded_as_on_paper(tpr, total, auc):
    results = answer({"fpr": "0.1", "tpr": tpr})["results"]
    assert results["working"][1]["rows"][-1][-1] == total
    assert results["headline"][0]["value"] == auc


def test_cutoffs_follow_their_points_through_sorting():
    results = answer({"fpr": "0.4 0.1 0.4", "tpr": "0.8 0.6 0.8", "cutoffs": "3, 7, 2"})["results"]
    assert results["marks"]["cutoff"]["where"] == "cutoff 7 (FPR 0.1, TPR 0.6)"
    names = [row[:2] for row in results["working"][0]["rows"]]
    assert names == [["added corner", ""], ["1", "7"], ["2", "3"], ["added corner", ""]]


PAPERS = {
    "scenarios": [
        {"name": "=A1", "fpr": "0.1 0.4", "tpr": "0.6 0.8", "n_pos": "50", "n_neg": "1,200"},
        {"name": "Unsized", "fpr": "0.2", "tpr": "0.5"},
        {"name": "<b>", "fpr": "95 70", "tpr": "60 95", "cutoffs": "≥ 7; ?", "n_pos": "80"}
        | {"n_neg": "90", "percent": True, "specificity": True},
    ],
    "active": 2,
    "target_fpr": "20%",
    "target_tpr": "70%",
    "prevalence": "10%",
    "level": "90%",
}


def saved(name):
    return points_file(Form(PAPERS | {"file": name}))


def test_every_download_holds_the_cells_on_screen():
    results = answer_points(Form(PAPERS))["results"]
    tables = [table for part in ("comparison", "measures", "working") for table in results[part]]
    rows = list(csv.reader(io.StringIO(saved("points.csv").decode("utf-8-sig"))))
    rows = [[cell.removeprefix("'").replace("\u2212", "-") for cell in row] for row in rows]
    report = saved("points.html").decode()
    for row in (row for table in tables for row in table["rows"]):
        assert [cell.replace("\u2212", "-") for cell in row] in rows
        assert row[-1] in report
    assert "&lt;b&gt;: Trapezoids" in report
    assert "taken as a table of ratings" in report

    sheet = openpyxl.load_workbook(io.BytesIO(saved("points.xlsx"))).active
    assert [cell.value for cell in sheet[5][:2]] == ["=A1", 0.78]
    assert sheet["A5"].data_type == "s"


def test_the_command_and_the_library_give_the_numbers_on_screen():
    results = answer_points(Form(PAPERS))["results"]
    arguments = shlex.split(results["command"])[1:]
    document = json.loads(CliRunner().invoke(main, [*arguments, "--json"]).stdout)
    first = rocline.from_points([0.1, 0.4], [0.6, 0.8], n_pos=50, n_neg=1200)
    last = rocline.from_points([0.05, 0.3], [0.6, 0.95], n_pos=80, n_neg=90)
    test = rocline.compare_unpaired({"<b>": last, "=A1": first}, level=0.9)
    assert document["comparisons"] == [test.to_dict()]
    assert document["curves"][2]["auc_interval"] == last.auc_interval(0.9).to_dict()
    assert document["curves"][2]["published_cutoffs"] == [None, "≥ 7", None, None]
    assert results["comparison"][1]["rows"] == next(test.sections()).shown().rows
    assert f"90% CI {last.auc_interval(0.9).low:.4f}" in results["headline"][0]["detail"]


def test_the_saved_figure_has_the_target_and_each_scenarios_colour():
    figure = saved("roc.svg").decode()
    assert all(colour.lower() in figure for colour in COLOURS[:3])
    assert all(f">{entry}<" in figure for entry in ("Target", "Added corner", "Best Youden J"))


def test_nothing_is_saved_while_a_field_has_a_problem():
    with pytest.raises(rocline.InputError, match="Nothing was saved: The target needs its TPR"):
        points_file(Form(PAPERS | {"target_tpr": "", "file": "points.csv"}))


def test_scenarios_of_one_name_are_told_apart():
    sized = GOOD | {"name": "A", "n_pos": "9", "n_neg": "9"}
    assert answer(sized, sized)["results"]["comparison"][1]["rows"][0][0] == "A (2) vs A (1)"


def test_the_working_of_a_long_curve_is_cut_short_only_on_screen():
    fpr = np.linspace(0, 1, 3001)
    typed = {"fpr": " ".join(map(str, fpr)), "tpr": " ".join(map(str, np.sqrt(fpr)))}
    assert len(answer(typed)["results"]["working"][1]["rows"]) == 200
    assert b"\n3000," in points_file(Form({"scenarios": [typed], "file": "points.csv"}))


tenths = st.lists(st.integers(0, 10), min_size=3, max_size=3).map(lambda v: np.sort(v) / 10)
curves = st.builds(rocline.from_points, tenths, tenths)


@given(curves, curves)
def test_standing_agrees_with_heights_on_a_fine_grid(curve, reference):
    # Just either side of every tenth, where these curves have their corners and steps.
    grid = (np.arange(11)[:, None] / 10 + [-1e-7, 1e-7]).ravel()[1:-1]
    gaps = np.interp(grid, curve.fpr, curve.tpr) - np.interp(grid, reference.fpr, reference.tpr)
    expected = {
        (True, True): "crosses it",
        (True, False): "never below it",
        (False, True): "never above it",
        (False, False): "the same",
    }[bool(gaps.max() > 1e-10), bool(gaps.min() < -1e-10)]
    assert standing(curve, reference) == expected
