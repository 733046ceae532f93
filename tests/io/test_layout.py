from dataclasses import replace

import pytest

from rocline import InputError
from rocline.io.layout import checks
from rocline.io.layout.choice import choose_layout
from rocline.io.layout.parts import Layout, UnclearLayout
from rocline.io.layout.summaries import describe_columns
from rocline.io.reader import open_source

CASES = ",Patient ID,ill,crp,site\n0,907,no,1.5,a\n1,112,yes,9,b\n2,530,no,4,c\n3,8,yes,3,a\n"
WIDE = "sex,age,outcome,risk\nf,61,0,0.2\nm,47,1,0.9\nf,55,1,0.4\n"


def layout_of(text, **choices):
    return choose_layout(open_source(text.encode()), **choices)


@pytest.mark.parametrize(
    ("text", "choices", "expected"),
    [
        (CASES, {}, Layout("cases", "ill", ("crp",))),
        ("y,score\n0,1\n1,2\n1,3\n", {}, Layout("cases", "y", ("score",))),
        (WIDE, {"label": "Outcome", "reserved": ["age"]}, Layout("cases", "outcome", ("risk",))),
        (
            WIDE,
            {"label": "outcome", "all_scores": True},
            Layout("cases", "outcome", ("age", "risk")),
        ),
        ("y,test\n0,0\n1,1\n1,0\n", {"label": "y"}, Layout("cases", "y", ("test",))),
        (
            "Rating,Non-defaults,Defaults,Total\nAAA,90,1,91\nB,50,9,59\n",
            {},
            Layout("grades", None, ("Rating",), "Defaults", "Non-defaults"),
        ),
        (
            "k,a,b\n1,9,1\n2,5,9\n",
            {"positives": "b", "negatives": "a"},
            Layout("grades", None, ("k",), "b", "a"),
        ),
        ("cutoff,TPR,FPR\n1,0.5,0.1\n", {}, Layout("points", fpr="FPR", tpr="TPR")),
        (
            "Sensitivity,1 - Specificity\n0.5,0.1\n",
            {},
            Layout("points", fpr="1 - Specificity", tpr="Sensitivity"),
        ),
        (
            "Sens (%),Spec (%)\n50,90\n",
            {},
            Layout("points", specificity="Spec (%)", tpr="Sens (%)", percent=True),
        ),
        ("Sens %,Spec %\n50%,90%\n", {}, Layout("points", specificity="Spec %", tpr="Sens %")),
    ],
)
def test_layouts(text, choices, expected):
    layout = layout_of(text, **choices)
    assert replace(layout, notes=()) == expected
    assert layout.notes


def test_a_full_choice_needs_no_note():
    assert layout_of(WIDE, label="sex", scores=["AGE"]) == Layout("cases", "sex", ("age",))


def test_several_candidates_are_listed_with_a_suggestion():
    with pytest.raises(UnclearLayout, match="columns are 'sex', 'age', 'outcome' and") as refusal:
        layout_of(WIDE)
    assert refusal.value.suggestion == Layout("cases", "outcome", ("risk",))


@pytest.mark.parametrize(
    "labels", [["a"] * 1500 + ["b"] * 500, ["a", "b"] * 999 + ["a", "c"]], ids=["sorted", "typo"]
)
def test_another_column_is_not_taken_for_a_label_that_is_hard_to_see(labels):
    rows = (f"{y},{row % 2},{row % 7}.5\n" for row, y in enumerate(labels[::-1][:2] + labels))
    with pytest.raises(UnclearLayout, match="could be the label"):
        layout_of("state,smoker,s\n" + "".join(rows))


def test_a_sorted_file_needs_no_flags():
    rows = (f"A,{int(row > 1500)},{row % 7}.5\n" for row in range(2000))
    assert layout_of("study,y,s\n" + "".join(rows)).label == "y"


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"label": "age", "scores": ["Age"]}, "two parts"),
        ({"label": "sex", "fpr": "age"}, "different kinds of table"),
        ({"fpr": "age"}, "Points need two columns"),
        ({"positives": "age"}, "two columns of counts"),
        ({"scores": ["rsik"]}, "Did you mean 'risk'"),
    ],
)
def test_faulty_choices(choices, message):
    with pytest.raises(InputError, match=message):
        layout_of(WIDE, **choices)


def test_describe_columns():
    index, patient, ill, crp, site = describe_columns(open_source(CASES.encode()))
    assert index.is_identifier
    assert not patient.plausible_score
    assert (ill.kind, ill.levels, ill.plausible_label) == ("text", ("no", "yes"), True)
    assert (crp.kind, crp.plausible_score, site.plausible_score) == ("number", True, False)


def cells_of(text, labels):
    source = open_source(text.encode())
    return source.read(labels=labels, numbers=[c for c in source.columns if c not in labels])


def test_the_rare_label_is_the_third_one():
    cells = cells_of("y,s\nyse,1\nno,2\nyes,3\n,4\nno,5\nyes,6\n", ["y"])
    with pytest.raises(InputError, match=r"Row 2 .* third label, 'yse', besides 'no' and 'yes'"):
        checks.require_two_labels(cells, "y")


@pytest.mark.parametrize(
    ("cell", "fault"), [("-1", "negative"), ("1.5", "whole"), ("inf", "finite")]
)
def test_amounts(cell, fault):
    with pytest.raises(InputError, match=f"Row 4 .* column 'n' holds '{cell}'.* {fault}"):
        checks.require_amounts(cells_of(f"y,n\n0,2\n0,\n1,{cell}\n", ["y"]), "n", whole=True)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Total,3,5", "totals row"),
        ("All grades,3,5", "totals row"),
        (",3,5", "totals row"),
        ("Subtotal,1,3\n" + "C,1,1\n" * 6, "totals row"),
        ("C,,5", "has no count"),
    ],
)
def test_faulty_grades(row, message):
    with pytest.raises(InputError, match=f"Row 4 .*{message}"):
        checks.require_grades(cells_of(f"g,p,n\nA,1,3\nB,2,2\n{row}\n", ["g"]), "g", "p", "n")


def test_sound_grades_and_their_order():
    cells = cells_of("g,p,n\nPoor,1,3\nAverage,2,2\nGood,3,5\n", ["g"])
    checks.require_grades(cells, "g", "p", "n")
    order = checks.match_order(cells, "g", ["awful", "poor", "AVERAGE", " good"])
    assert order == ["awful", "Poor", "Average", "Good"]
    with pytest.raises(InputError, match=r"Row 3 .* holds 'Average'"):
        checks.match_order(cells, "g", ["poor", "good"])
