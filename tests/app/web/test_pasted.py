"""Tables of points as people paste them."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import rocline
from rocline.app.web.forms import Form
from rocline.app.web.points.pasted import read_paste

INTERVAL = "(41\N{EN DASH}59)"


def pasted(text, into="fpr", **choices):
    return read_paste(Form({"text": text, "into": into, **choices}))


@pytest.mark.parametrize(
    ("text", "cutoffs"),
    [
        ("0.1\t0.5\n0.4\t0.8\n", ""),
        ("0,1\t0,5\r\n0,4\t0,8", ""),
        ("0.1, 0.5\n0.4, 0.8", ""),
        ("0.1,0.5\n0.4,0.8", ""),
        ("0,1;0,5\n0,4;0,8", ""),
        ("0,1 0,5\n0,4 0,8", ""),
        ("0.1  0.5\n\n0.4  0.8", ""),
        ("10 %\t50 %\n40 %\t80 %", ""),
        ("10 % 50 %\n40 % 80 %", ""),
        ("x\ty\n0.1\t0.5\n0.4\t0.8", ""),
        ("50\t90\n80\t60", ""),
        ("TPR\tFPR\n0.5\t0.1\n0.8\t0.4", ""),
        ("FPR,TPR\n10,50\n40,80", ""),
        ("Sensitivity\t1 - Specificity\n0.5\t0.1\n0.8\t0.4", ""),
        ("Sensitivity 1 - Specificity\n0.5 0.1\n0.8 0.4", ""),
        ("Se (%)\tSp (%)\n50\t90\n80\t60", ""),
        ("Sp (%) Se (%)\n90 50\n60 80", ""),
        ("FAR\tFRR\n0.1\t0.5\n0.4\t0.2", ""),
        ("Rate\tSensitivity\n0.9\t0.5\n0.6\t0.8", ""),
        ("FPR\t0.1\t0.4\nTPR\t0.5\t0.8", ""),
        ("0\t0.1\t0.4\n0\t0.5\t0.8", ""),
        ("Cutoff\tSensitivity\tSpecificity\n7\t0.5\t0.9\n3\t0.8\t0.6", "7; 3"),
        ("Cutoff\t7\t3\nSensitivity\t0.5\t0.8\nSpecificity\t0.9\t0.6", "7; 3"),
        ("CRP\tSe\tSp\tPPV\n≥7,5\t50\t90\t83\n≥3\t80\t60\t67", "≥7,5; ≥3"),
        (f"Table 2\nCutoff\tSe\tSp\n7\t50 {INTERVAL}\t90*\n3\t80\u00b70\t60\n* Best", "7; 3"),
        (f"Cutoff Se (%) Sp (%)\n≥ 7 50 {INTERVAL} 90\n≥ 3 80 {INTERVAL} 60", "≥ 7; ≥ 3"),
        ("| Cutoff | Se | Sp |\n|---|---|---|\n| 7 | 50 | 90 |\n| 3 | 80 | 60 |", "7; 3"),
        ("9\t0\t100\n7\t50\t90\n3\t80\t60", "9; 7; 3"),
        ("0\t0\t9\n0.1\t0.5\t7\n0.4\t0.8\t3", "9; 7; 3"),
    ],
)
def test_tables_give_the_same_points(text, cutoffs):
    fields = pasted(text)["fields"]
    curve = rocline.from_points(fields["fpr"], fields["tpr"], specificity=fields["specificity"])
    assert (curve.fpr.tolist(), curve.tpr.tolist()) == ([0, 0.1, 0.4, 1], [0, 0.5, 0.8, 1])
    assert fields["cutoffs"] == cutoffs


@pytest.mark.parametrize(
    ("text", "tpr"),
    [
        ("0.1\n0.4\n1", "0.1, 0.4, 1"),
        ("0,1\n0,4\n0,7", "0.1, 0.4, 0.7"),
        ("45,5 %\n72,0 %\n", "45.5%, 72.0%"),
        ("45\n\n72\n88", "45%, ?, 72%, 88%"),
        ("\n45\n72", "?, 45%, 72%"),
        ("Sensitivity, %\n45\n72", "45%, 72%"),
        ("0.5\n1.2", "0.5, 1.2"),
    ],
)
def test_one_column_fills_only_its_own_list(text, tpr):
    assert pasted(text, "tpr")["fields"] == {"tpr": tpr}


@pytest.mark.parametrize("text", ["0, 0.1, 0.2,\n0.3, 0.4, 1", "0.1\t0.4\t1", "", "a\nb"])
def test_a_list_is_left_as_it_is(text):
    assert pasted(text) is None


def test_empty_cells_shift_no_pair():
    table = pasted("FPR\tTPR\n\t0.5\n0.2\t0.6\n0.4\t")
    assert (table["fields"]["fpr"], table["fields"]["tpr"]) == ("?, 0.2, 0.4", "0.5, 0.6, ?")
    assert "2 empty cells" in table["remark"]


def test_only_a_guess_is_called_one():
    assert "guess" in pasted("50\t90\n80\t60")["remark"]
    assert pasted("Se\tSp\n50\t90\n80\t60")["remark"] == ""


def test_the_users_choices_replace_the_guesses():
    fields = pasted("0.5\t0.1\n0.8\t0.4", parts=["tpr", "fpr"], percent=True)["fields"]
    assert (fields["fpr"], fields["tpr"]) == ("0.1%, 0.4%", "0.5%, 0.8%")


def test_too_long_a_table_is_refused():
    with pytest.raises(rocline.InputError, match="up to 10,000 points"):
        pasted("0.1\t0.5\n" * 10_001)


PIECES = [*'\t\n\n ,;|%"(', "0.5", "88", "0", "1e999999", "Se", "Sp", "Cutoff", "x"]


@settings(max_examples=400, derandomize=True)
@given(st.lists(st.sampled_from(PIECES), max_size=24).map("".join))
def test_whatever_is_pasted_the_lists_stay_in_step(text):
    fields = (pasted(text) or {}).get("fields", {})
    assert len({fields[name].count(",") for name in ("fpr", "tpr") if fields.get(name)}) <= 1
