"""What Python answers to the points view."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline.app.web.forms import Form
from rocline.app.web.points.answers import answer_points
from rocline.app.web.points.pasted import point_lists
from rocline.app.web.points.scenarios import standing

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
    ],
)
def test_a_half_typed_option_leaves_the_curve_standing(typed, field):
    reply = answer(GOOD, **typed)
    assert [problem["field"] for problem in reply["problems"]] == [field]
    assert reply["results"]["headline"][0]["value"] == "0.6250"
    assert reply["results"]["target"]["at"] is None


def test_a_broken_scenario_is_left_out_by_name():
    reply = answer(GOOD, {"name": "Draft", "fpr": "x"})
    assert reply["problems"][0]["message"].startswith("Draft is left out")
    assert len(reply["results"]["lines"]) == 1


def test_differences_are_from_the_first_scenario():
    better = {"name": "B", "fpr": "50", "tpr": "100", "percent": True}
    reply = answer(GOOD, better, target_fpr="0.25", target_tpr="0.5")
    expected = "B|0.7500|+0.1250|0.5000|0.5000|+0.2500|0.5000|+0.1250|never below it"
    assert "|".join(reply["results"]["differences"]["rows"][1]) == expected


def test_the_working_of_a_long_curve_still_adds_up():
    fpr = np.linspace(0, 1, 3001)
    typed = {"fpr": " ".join(map(str, fpr)), "tpr": " ".join(map(str, np.sqrt(fpr)))}
    rows = answer(typed)["results"]["working"]["trapezoids"]["rows"]
    assert len(rows) == 201
    assert sum(float(row[3]) for row in rows) == pytest.approx(2 / 3, abs=1e-4)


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


@pytest.mark.parametrize(
    "text",
    [
        "0.1\t0.5\n0.4\t0.8\n",
        "0,1\t0,5\r\n0,4\t0,8",
        "0.1, 0.5\n0.4, 0.8",
        "0.1,0.5\n0.4,0.8",
        "0,1;0,5\n0,4;0,8",
        "0.1  0.5\n\n0.4  0.8",
        "10 %\t50 %\n40 %\t80 %",
        "x\ty\n0.1\t0.5\n0.4\t0.8",
        "TPR\tFPR\n0.5\t0.1\n0.8\t0.4",
        "Cutoff\tSensitivity\tSpecificity\n7\t0.5\t0.9\n3\t0.8\t0.6",
        "Sensitivity\t1 - Specificity\n0.5\t0.1\n0.8\t0.4",
        "Sensitivity (%)\tSpecificity (%)\n50\t90\n80\t60",
        "FPR\t0.1\t0.4\nTPR\t0.5\t0.8",
        "0\t0.1\t0.4\n0\t0.5\t0.8",
    ],
)
def test_pasted_tables_give_the_same_curve(text):
    assert answer(point_lists(text))["results"]["headline"][0]["value"] == "0.7600"


@pytest.mark.parametrize(
    "text", ["0.1\n0.4\n1", "0,1\n0,4\n0,7", "0, 0.1, 0.2,\n0.3, 0.4, 1", "0.1\t0.4\t1", ""]
)
def test_a_single_list_is_not_split(text):
    assert point_lists(text) is None


def test_an_empty_pasted_cell_does_not_shift_the_points():
    reply = answer(point_lists("0.1\t0.5\n0.2\t\n\t0.7\n0.4\t0.8"))
    assert reply["results"] is None
