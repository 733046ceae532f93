from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

import rocline
from rocline import InputError
from rocline.io.reader import match_label, open_source


def column(*cells):
    return "y;s\n" + "".join(f"{row % 2};{cell}\n" for row, cell in enumerate(cells))


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1.234", "0.5", "7"], [1.234, 0.5, 7]),
        (["1.234", "2.500"], [1.234, 2.5]),
        (["1,234", "2,345.5"], [1234, 2345.5]),
        (["1,234", "1,234,567", "12,34,567"], [1234, 1234567, 1234567]),
        (["1.234", "2.345,5"], [1234, 2345.5]),
        (["1\u00a0234,5", "1'000"], [1234.5, 1000]),
        (["7.2%", "0", "-1e1%"], [0.072, 0, -0.1]),
        (["\u22121,5E-3", "+,5", "\uff11\uff12"], [-0.0015, 0.5, 12]),
        (["Inf", "-infinity", "1"], [float("inf"), float("-inf"), 1]),
        (["", "NA", "n/a", "NaN", "#N/A", ".", "null", "None", "1"], [None] * 8 + [1]),
        ([2**53 + 1, 2**53, ""], [2**53 + 1, 2**53, None]),
        ([2**64 - 1, 2**64 - 2], [2**64 - 1, 2**64 - 2]),
        ([10**30 + 1, -(10**30), ""], [10**30 + 1, -(10**30), None]),
        ([2**53 + 1, "0.5"], [2**53 + 1, 0.5]),
        (["1e-400", "2e-400", "0"], [Decimal("1e-400"), Decimal("2e-400"), 0]),
        (["1e400", "inf"], [Decimal("1e400"), float("inf")]),
        (["0.5", "0.5000000000000000000001"], [0.5, Decimal("0.5000000000000000000001")]),
        (["1.000000000000000056e-01", "0.25"], [0.1, 0.25]),
    ],
)
def test_numbers(cells, expected, read_back):
    assert read_back(column(*cells))["s"] == expected


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (["1,234", "2,500"], "Row 2 .* ambiguous: it could be 1.234 or 1234. Use decimal='comma'"),
        (["0.5", "1,234"], "Row 3 .* ambiguous"),
        (["0,5", "1.234"], "Row 3 .* ambiguous"),
        (["987", "1.234"], "Row 3 .* ambiguous"),
        (["0.5", "0,7"], "Row 3 .* needs a decimal comma, but row 2 .* holds '0.5'"),
        (["12%", "15"], "Row 3 .* other cells of the column are percentages"),
        *(
            (["1", cell], "Row 3 .* not a number")
            for cell in [
                "1_0",
                "0x10",
                "1.2.3",
                "01.02.2024",
                "1 2",
                "-",
                "10\u00b2",
                "5 mg",
                "TRUE",
            ]
        ),
        (["AAA", "BB"], "ratings, list them .* order="),
    ],
)
def test_doubtful_numbers_are_refused(cells, message, read_back):
    with pytest.raises(InputError, match=message):
        read_back(column(*cells))


def test_the_decimal_mark_can_be_stated_or_shown_by_another_column(read_back):
    assert read_back(column("1,234", "5"), decimal="point")["s"] == [1234, 5]
    assert read_back(column("1,234", "5"), decimal="comma")["s"] == [1.234, 5]
    assert read_back("y;s;t\n0;1,234;0,5\n1;5;2\n")["s"] == [1.234, 5]
    assert read_back("y,s\n0,1.234\n1,5\n")["s"] == [1.234, 5]
    with pytest.raises(InputError, match="decimal='comma' was given"):
        read_back(column("0.5", "5"), decimal="comma")


@given(st.lists(st.floats(allow_nan=False), min_size=1), st.sampled_from(["r", ".17g", ".18e"]))
def test_floats_come_back_exactly(read_back, values, style):
    texts = [repr(v) if style == "r" else format(v, style) for v in values]
    found = read_back("y,s\n" + "".join(f"a,{text}\n" for text in texts))["s"]
    assert list(map(float, found)) == values


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1", "1.0", "0,0", "1.000000e+00", "-1"], [1, 1, 0, 1, -1]),
        (["Caf\u00e9", " cafe\u0301", "a  b", "A B"], ["Caf\u00e9"] * 2 + ["a b"] * 2),
        (["None", "null", "NULL", "NA", "n/a", ""], ["None", "null", None, None, None, None]),
        (["007", "7", "1.10", "1.1", "12E3"], ["007", "7", "1.10", "1.1", "12E3"]),
        ([2**63 + 1, 2**63], [2**63 + 1, 2**63]),
    ],
)
def test_labels(cells, expected, read_back):
    assert read_back("y;s\n" + "".join(f"{cell};1\n" for cell in cells))["y"] == expected


def test_typed_labels_match_and_merged_spellings_are_noted():
    cells = open_source(b"y,g\n1.0,Ill\n2.0,ILL\n").read(labels=["y", "g"])
    assert [match_label(text, cells["y"]) for text in ("2", "1.0", "3")] == [2, 1, 3]
    assert match_label(" ill", cells["g"]) == "Ill"
    assert cells.notes == ("In column 'g', read 'ILL' as 'Ill'.",)


@pytest.mark.parametrize(
    ("text", "pos_label", "auc"),
    [
        (column(*(f"0.{'0' * 19}{digit}" for digit in (1, 3, 2, 5, 4, 6))), None, 8 / 9),
        (column(10**30, 10**30 + 1), None, 1),
        (column("1e-500", "1e-400"), None, 1),
        ("y,s\nNone,1\nSevere,3\nNone,4\nSevere,5\n", "Severe", 0.75),
        ("y,s\nno,1\n,9\nyes,NA\nyes,3\n", None, 1),
    ],
)
def test_read_feeds_the_library(text, pos_label, auc):
    table = rocline.read(text.encode())
    assert rocline.roc(table["Y"], table.s, pos_label=pos_label, missing="drop").auc == auc


def test_read_refuses_a_faulty_column_only_when_it_is_used():
    data = b"y,s,crp\n0,1,<5\n1,2,7\n0,3,9\n"
    table = rocline.read(data)
    assert table.columns == ("y", "s")
    assert "Left out column 'crp'" in table.notes[0]
    for use in (lambda: table["crp"], lambda: rocline.read(data, numbers="crp")):
        with pytest.raises(InputError, match=r"Row 2 .* '<5'"):
            use()
