"""A file's length must change neither its values nor its refusals."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rocline import InputError
from rocline.io import content
from rocline.io.formats import delimited
from rocline.io.formats import delimited_arrow as regular
from rocline.io.reader import open_source

ODD_ROWS = [
    *(
        f"1,{cell},x"
        for cell in [
            *["", " ", "NA", "n/a", "None", "nan", "inf", "0", "-0.0", "7", " 2.5 ", '"2.5"', "+3"],
            *["1e-400", "1e999", "1e300", 2**53 + 1, 10**30, "0x10", "1_0", "<0.1", "#DIV/0!"],
            *['"1,234.5"', "2.6", "1e5", "1d3", "nan(1)", f"0.{'0' * 400}1", ' "4"'],
        ]
    ),
    *(
        f"{cell},0.5,x"
        for cell in ["", "NA", "None", "1.0", " 1", '"1"', ' "1"', "#REF!", "\u00e9"]
    ),
    *(f"0,0.5,{cell}" for cell in ['"a,b"', '"a\nb"', '"a\n\n""b"",\n"', '5"', '"open', ""]),
    *["", "  ", ",,", " , ,", '"","",""', ",,x", ",NA,", "1,0.5", "1", "1,0.5,x,", "1,0.5,x,y"],
]


def outcome(read_back, text):
    try:
        found = read_back(text)
    except InputError as error:
        return str(error)
    # Exact decimals and floats are compared by their nearest float, and by their order.
    order = sorted({value for value in found["s"] if value is not None})
    return found | {"s": [v if v is None else (float(v), order.index(v)) for v in found["s"]]}


def both_ways(read_back, text, size):
    short = outcome(read_back, text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(content, "FIRST_PIECE", size)
        patch.setattr(content, "PIECE", size)
        patch.setattr(delimited, "ARROW_PAYS_FROM", 0)
        patch.setattr(regular, "_TAIL", 4)
        return short, outcome(read_back, text)


@pytest.mark.parametrize("usual", ["0,0.25,x\n", "0,3,x\n"])
@pytest.mark.parametrize("row", ODD_ROWS, ids=lambda row: repr(row[:20]))
def test_each_odd_row(row, usual, read_back):
    short, long = both_ways(read_back, f"y,s,n\n{usual * 200}{row}\n{usual * 30}", 500)
    assert long == short


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from(ODD_ROWS) | st.just("1,0.75,x"), max_size=12),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.integers(20, 200),
)
def test_mixtures_of_odd_rows(read_back, rows, line_end, size):
    text = "\n".join(["y,s,n", *["0,0.25,x"] * 130, *rows]).replace("\n", line_end)
    short, long = both_ways(read_back, text, size)
    # With several faults, either may be found first.
    assert long == short or (isinstance(short, str) and isinstance(long, str))


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("0;0,25\n", "1;1.234\n"),
        ("0;0,25\n", "1;0.5\n"),
        ("0;0,25\n", "1;1,234\n"),
        ("0;25\n", "1;1.234\n"),
        ("0;25%\n", "1;15\n"),
        ("0;0.1000000000000000000001\n", "1;0.1000000000000000000002\n"),
        ("0;0,25\n", "Total;300\n" + ";\n" * 400),
    ],
)
def test_notation_carries_over_between_pieces(usual, odd, read_back):
    short, long = both_ways(read_back, f"y;s\n{usual * 1200}{odd}", 500)
    assert long == short


def test_a_really_long_file_in_batches(tmp_path, monkeypatch):
    monkeypatch.setattr(content, "PIECE", 1 << 19)
    scores = np.random.default_rng(0).normal(size=100_000)
    lines = (f"{'a' if row < 70_000 else 'b'},{s!r}\n" for row, s in enumerate(scores.tolist()))
    (path := tmp_path / "long.csv").write_text("y,s\n" + "".join(lines))
    source, shares = open_source(path), []
    batches = list(source.batches(labels=["y"], numbers=["s"], progress=shares.append))
    assert max(batch.n_rows for batch in batches) < 30_000
    assert np.array_equal(np.concatenate([batch["s"].values for batch in batches]), scores)
    assert np.concatenate([batch["y"].values for batch in batches]).sum() == 30_000
    assert batches[-1].row_number(batches[-1].n_rows - 1) == 100_001
    assert shares == sorted(shares)
    assert shares[-1] == 1
    assert source.estimated_rows == pytest.approx(100_000, rel=0.05)
