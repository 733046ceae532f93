import datetime
import gzip
import io
import zipfile
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from rocline import InputError
from rocline.io import source
from rocline.io.reader import open_source

TABLE = [["y", "s"], [0, 0.1234567890123456], [1, 2], [1.0, "0,5"], [0, None], ["0", "n/a"]]
READ = {"y": [0, 1, 1, 0, 0], "s": [0.1234567890123456, 2, 0.5, None, None]}


def test_workbook_with_a_title_and_a_table_at_b3(workbook, read_back):
    rows = [["Study"], [], *([None, *row] for row in TABLE)]
    assert read_back(workbook(Data=rows)) == READ | {"rows": [4, 5, 6, 7, 8]}


@pytest.mark.parametrize("cell", ["#DIV/0!", "<0.01", datetime.date(2024, 1, 5), True])
def test_late_faults_in_a_workbook(cell, workbook, read_back):
    with pytest.raises(InputError, match=r"Row 1502 .* column 's' .* not a number"):
        read_back(workbook(Data=[["y", "s"], *[[0, 1.5]] * 1500, [1, cell]]))


def test_sheets(workbook, read_back):
    data = workbook(Notes=[["About"], ["Version", 2]], Data=TABLE, Later=[["y", "s"], [1, 9]])
    source = open_source(data)
    assert (source.sheet, source.sheets) == ("Data", ("Notes", "Data", "Later"))
    assert source.notes == ("Read the sheet 'Data', not 'Notes' and 'Later'.",)
    assert read_back(data, sheet="later ")["s"] == [9]
    with pytest.raises(InputError, match=r"no sheet 'Latr'. Did you mean 'Later'"):
        open_source(data, sheet="Latr")
    with pytest.raises(InputError, match="Only a workbook has sheets"):
        open_source(b"y,s\n0,1\n", sheet="Data")


def test_a_hidden_sheet_is_not_the_default(workbook):
    def hide(book):
        book["Old"].sheet_state = "hidden"
        book.active = 1

    assert open_source(workbook(hide, Old=TABLE, New=TABLE)).sheet == "New"


def test_a_merged_label_belongs_to_each_of_its_rows(workbook, read_back):
    rows = [["y", "s"], ["ill", 3], [None, 4], ["well", 1], [None, 2]]
    data = workbook(lambda book: book["Data"].merge_cells("A2:A3"), Data=rows)
    assert read_back(data)["y"] == ["ill", "ill", "well", None]


@pytest.mark.parametrize("corner", ["XFD1048576", "BZ1000000"])
def test_a_stray_cell_cannot_exhaust_memory(corner, workbook):
    with pytest.raises(InputError, match="spans more than the limit"):
        open_source(workbook(lambda book: book["Data"].__setitem__(corner, 1), Data=TABLE))


def test_files_that_are_not_sound_workbooks(workbook):
    data, archive = workbook(Data=TABLE), io.BytesIO()
    with zipfile.ZipFile(archive, "w") as file:
        file.writestr("data.csv", "y,s")
    for faulty, options, message in [
        (data[:-40], {}, "cannot be read"),
        (data, {"most_bytes": 1000}, "larger than the limit"),
        (archive.getvalue(), {}, "not an XLSX workbook"),
        (b"\xd0\xcf\x11\xe0" + bytes(500), {}, "cannot be read"),
    ]:
        with pytest.raises(InputError, match=message):
            open_source(faulty, **options)


LINES = """{"y": true, "s": 1}

{"s": "0.5", "y": false, "n": [1]}
{"y": true, "s": null}
{"s": NaN}
"""


def test_json_lines(read_back):
    expected = {"y": ["True", "False", "True", None], "s": [1, 0.5, None, None]}
    assert read_back(LINES) == expected | {"rows": [1, 3, 4, 5]}
    assert read_back(gzip.compress(f"\ufeff{LINES}".encode())) == read_back(LINES)
    array = f"[\n{','.join(filter(None, LINES.splitlines()))}]"
    assert read_back(array) == expected | {"rows": [1, 2, 3, 4]}


def test_json_numbers_keep_every_digit(read_back):
    values = [2**64 + 1, Decimal("1e-400"), Decimal("0.5")]
    assert read_back("".join(f'{{"y": 0, "s": {v}}}\n' for v in values))["s"] == values


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"y": 1, "s": ', "Line 6 is not valid JSON"),
        ("[1, 2]", "Line 6 is not one JSON object"),
        ('{"y": 1} {"y": 0}', "Line 6 is not one JSON object"),
        ('{"y": 1, "s": [0.2, 0.8]}', "Line 6, column 's' holds .* not a number"),
        ('{"s": ' + "[" * 100_000, "Line 6 is not valid JSON"),
    ],
    ids=range(5),
)
def test_faulty_json_lines(line, message, read_back):
    with pytest.raises(InputError, match=message):
        read_back(LINES + line)


def stored(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file, row_group_size=3)
    return file.getvalue()


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        (pa.array([1, 0, None, 1], pa.int8()), [1, 0, None, 1]),
        ([1.0, 0.0, float("nan"), 0.5], [1, 0, None, 0.5]),
        ([True, False, None, True], ["True", "False", None, "True"]),
        (["Ill", "well", None, "ill "], ["Ill", "well", None, "Ill"]),
        (pa.array(["a", "b", None, "a"]).dictionary_encode(), ["a", "b", None, "a"]),
        ([datetime.date(2024, 1, 5)] * 4, ["2024-01-05"] * 4),
    ],
)
def test_parquet_labels(labels, expected, read_back, monkeypatch):
    monkeypatch.setattr(source, "BATCH_ROWS", 2)
    assert read_back(stored(y=labels, s=[1, 2, 3, 4]))["y"] == expected


@pytest.mark.parametrize(
    "scores",
    [
        [2**53 + 1, None, 2**53],
        [0.1, None, float("inf")],
        [Decimal("0.50000000000000000001"), None, Decimal("0.5")],
        [True, None, False],
    ],
)
def test_parquet_scores(scores, read_back):
    assert read_back(stored(y=[0, 1, 0], s=scores))["s"] == scores


def test_parquet_by_path_keeps_32_bit_floats(tmp_path):
    (path := tmp_path / "a[1].parquet").write_bytes(
        stored(s=np.float32([0.1, 0.2]), vector=[[1], [2, 3]])
    )
    source = open_source(path)
    assert source.read(numbers=["s"])["s"].values.dtype == np.float32
    assert source.preview(1)[0][0] == "0.1"
    with pytest.raises(InputError, match="'vector' has type list"):
        source.read(numbers=["vector"])


def test_faulty_parquet(read_back):
    with pytest.raises(InputError, match="Row 3, column 's' holds '<1'"):
        read_back(stored(y=[0, 1, 0], s=["2", "3", "<1"]))
    with pytest.raises(InputError, match="damaged or cut short"):
        read_back(stored(y=[0], s=[1])[:-9])
