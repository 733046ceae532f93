"""Files as statistics programs, spreadsheets and training scripts save them. All are simulated."""

import bz2
import csv
import gzip
import io
import zipfile
from pathlib import Path

import pandas as pd
import pyreadstat
import pytest

import rocline
from rocline import InputError
from rocline.io.formats import json_records, statistics_files
from rocline.io.reader import open_source

SAMPLES = Path(__file__).parents[1] / "samples"
STUDY = pd.DataFrame({"y": [2, 2, 1, 1, 1], "s": [3.5, 4, 1, None, 0.25], "g": [3, 2, 1, 2, 1]})
VALUE_LABELS = {"y": {1: "well", 2: "ill"}, "g": {1: "normal", 2: "doubtful", 3: "abnormal"}}


@pytest.fixture(params=["sav", "zsav", "dta", "old.dta"])
def labelled(request, tmp_path):
    path, labels = tmp_path / f"a.{request.param}", {"variable_value_labels": VALUE_LABELS}
    if request.param.endswith("dta"):
        pyreadstat.write_dta(STUDY, path, version=10 if "old" in request.param else 15, **labels)
    else:
        codes = {"missing_ranges": {"s": [-99]}, "compress": request.param == "zsav"}
        pyreadstat.write_sav(STUDY.fillna(-99), path, **codes, **labels)
    return path


def test_value_labels_and_declared_missing_codes(labelled, read_back):
    expected = {"y": ["ill", "ill", "well", "well", "well"], "s": [3.5, 4, 1, None, 0.25]}
    assert read_back(labelled.read_bytes()) == expected | {"rows": [1, 2, 3, 4, 5]}


@pytest.mark.parametrize("positive", ["Ill", "2"])
def test_ordered_levels_and_a_class_by_name_or_code(labelled, positive):
    curve = rocline.scan(labelled, label="y", score="g", pos_label=positive)
    study = rocline.analyze(labelled, label="y", scores=["g"], positive=positive)
    assert curve.auc == study.to_dict()["curves"][0]["auc"] == pytest.approx(11 / 12)
    assert "doubtful" in str(study)


def test_damaged_and_oversized_statistics_files(labelled, read_back, monkeypatch):
    with pytest.raises(InputError, match="file cannot be read"):
        read_back(labelled.read_bytes()[:300])
    monkeypatch.setattr(statistics_files, "MOST_STATISTICS_CELLS", 9)
    with pytest.raises(InputError, match="more than the limit of 9 cells"):
        read_back(labelled)


def test_sas(read_back, tmp_path):
    pyreadstat.write_xport(STUDY, tmp_path / "a.xpt")
    for path in (SAMPLES / "simulated.sas7bdat", tmp_path / "a.xpt"):
        found = read_back(path.read_bytes())
        assert (found["y"], found["s"]) == ([2, 2, 1, 1, 1], [3.5, 4, 1, None, 0.25])
    beside_its_catalog = read_back(SAMPLES / "simulated.sas7bdat")
    assert beside_its_catalog["y"] == ["ill", "ill", "well", "well", "well"]


@pytest.mark.parametrize("suffix", ["xls", "ods"])
def test_other_workbooks_with_merged_cells(suffix, read_back):
    path = SAMPLES / f"simulated.{suffix}"
    expected = {"y": ["ill", "ill", "well", "well", "well"], "s": [3.5, 4, 1, None, 0.25]}
    assert read_back(path) == expected | {"rows": [5, 6, 7, 8, 9]}
    assert suffix == "xls" or "1 row is hidden" in open_source(path).notes[-1]


def test_hidden_rows_are_used_and_counted(workbook):
    def hide(book):
        book["Data"].row_dimensions.group(3, 4, hidden=True)

    table = rocline.read(workbook(hide, Data=[["y", "s"], [0, 1], [1, 2], [0, 3], [1, 4]]))
    assert len(table) == 4
    assert table.notes[0].startswith("2 rows are hidden or filtered out")


@pytest.mark.parametrize("stored", [b"", b"<v>0</v>"])
def test_formulas_that_were_never_calculated(stored, workbook, read_back):
    rows = [["y", "s", "t"], [0, 1, 1], [1, "=2*2", 2]]
    with (
        zipfile.ZipFile(io.BytesIO(workbook(Data=rows))) as old,
        zipfile.ZipFile(file := io.BytesIO(), "w") as new,
    ):
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b"<v />", stored).replace(b"<v></v>", stored))
    with pytest.raises(InputError, match=r"Row 3 .* 's' holds a formula that was never calculated"):
        read_back(file.getvalue())
    assert rocline.read(file.getvalue())["t"].tolist() == [1, 2]


@pytest.mark.parametrize(
    ("top", "names"),
    [
        ("ID,Outcome,Markers,\n,,CRP,PCT", ("ID", "Outcome", "CRP", "PCT")),
        ("Case,,Day 1,Day 3\nID,Ill,CRP,CRP", ("ID", "Ill", "Day 1 CRP", "Day 3 CRP")),
        ("Case,,Markers,\nID,Ill,CRP,PCT", ("ID", "Ill", "CRP", "PCT")),
    ],
)
def test_two_header_rows(top, names):
    assert open_source(f"{top}\n1,0,4.5,2\n2,1,5.5,3\n3,1,6,1\n4,0,1,1\n".encode()).columns == names


def test_commas_in_the_title_and_header_of_a_semicolon_file():
    table = rocline.read(b"Trial 7, site A\nill;CRP, mg/L\nno;48,1\nyes;18,3\nno;35,3\n")
    assert table["CRP, mg/L"].tolist() == [48.1, 18.3, 35.3]


def test_printed_tensors_and_question_marks(read_back):
    cells = [
        "tensor(0.7600)",
        "[0.71]",
        "\"tensor([1.234], device='cuda:0')\"",
        "np.float32(2.)",
        "?",
    ]
    found = read_back("y,s\n" + "".join(f"tensor({i % 2}),{c}\n" for i, c in enumerate(cells)))
    assert (found["y"], found["s"]) == ([0, 1, 0, 1, 0], [0.76, 0.71, 1.234, 2, None])


@pytest.mark.parametrize(
    ("odd", "remarked"), [([-99, -99], True), ([999, 999], True), ([999], False), ([99, 99], False)]
)
def test_a_repeated_code_far_from_the_other_numbers(odd, remarked):
    notes = rocline.read({"s": [12.5, 80, 45, *odd]}).notes
    assert [note.endswith(f"value (--na={odd[0]}).") for note in notes] == [True] * remarked


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "gb18030"])
def test_encodings(encoding, in_pieces, read_back):
    in_pieces(31)
    data = ("y;s\r\n" + "sí;0,5\r\nnão;2\r\n" * 20).encode(encoding)
    assert read_back(data, encoding=encoding)["y"] == ["sí", "não"] * 20
    with pytest.raises(InputError, match=r"not UTF-8 .* encoding="):
        read_back(data)
    with pytest.raises(InputError, match="is unknown"):
        read_back(data, encoding="base64")


@pytest.mark.parametrize(
    ("data", "kind"),
    [
        (b"% About\n@RELATION liver\n", "an ARFF file"),
        (b"\x28\xb5\x2f\xfd\x00\xff", "a zstd archive"),
        (bz2.compress(b"y,s"), "a bzip2 archive"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "an R data file"),
        (gzip.compress(b"PAR1\x15\xff"), "a Parquet file within gzip"),
    ],
    ids=range(5),
)
def test_what_is_not_read_is_named(data, kind):
    with pytest.raises(InputError, match=f"This is {kind}"):
        open_source(data)


@pytest.mark.parametrize("size", [64, 1 << 20])
@pytest.mark.parametrize(
    ("early", "late", "outcome"),
    [
        ("106.146", "950", "'106.146', which is ambiguous"),
        ("950", "106.146", "'106.146', which is ambiguous"),
        ("35", "20%", "'35', but other cells of the column are percentages"),
        ("106.146", "950\n1;0.5", [106.146, 950, 0.5]),
        ("106.146", "1.950", [106.146, 106.146, 1.95]),
    ],
)
def test_no_guess_from_the_start_goes_unchecked(early, late, outcome, size, in_pieces, read_back):
    in_pieces(size)
    text = "y;s\n" + f"0;{early}\n" * 1100 + f"1;{late}\n"
    if isinstance(outcome, list):
        assert read_back(text)["s"][-3:] == outcome
    else:
        with pytest.raises(InputError, match=outcome):
            read_back(text)


def test_late_digits_beyond_a_float(in_pieces, read_back):
    in_pieces()
    found = read_back("y,s\n" + "0,1.0\n" * 300 + "1,0.99999999999999999999\n")["s"]
    assert found[-1] < found[0]


@pytest.mark.parametrize(
    "line",
    [
        *(
            f'{{"y": "a", "s": {cell}}}'
            for cell in [
                *["2", "null", "NaN", '"0,5"', "true", "[0.5]", "1e-400", 2**53 + 1, "{}"],
                *["0.2500000000000000000001", '1, "s": 2', '1, "n": ' + "[" * 100_000],
            ]
        ),
        *[
            "",
            "{}",
            '{"y": 1, "s": 2}',
            '{"y": "a"} {"s": 1}',
            '{"y": "a", "s": 1},',
            "[1]",
            "null",
        ],
    ],
    ids=lambda line: line[:40],
)
def test_long_json_lines_read_as_short_ones(line, in_pieces, read_back, monkeypatch):
    def outcome():
        usual = '{"y": "b", "s": 0.25}\n' * 30
        try:
            return read_back(f"{usual}{line}\n{usual}")
        except InputError as error:
            return str(error)

    short = outcome()
    in_pieces(200)
    monkeypatch.setattr(json_records, "_ARROW_PAYS_FROM", 0)
    assert outcome() == short


def test_json_keys_that_appear_late(in_pieces, read_back):
    in_pieces()
    data = b'{"y": 0}\n' * 50 + b'{"y": 1, "s": 0.5}\n'
    assert open_source(data).columns == ("y", "s")
    assert read_back(data)["s"] == [None] * 50 + [0.5]


def test_a_long_cell_leaves_the_limit_of_the_csv_module_alone(read_back):
    limit = csv.field_size_limit(1000)
    try:
        assert read_back(f"y,s,n\n0,1,{'x' * 200_000}\n")["s"] == [1]
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(limit)


def test_the_length_of_a_gzipped_file_is_estimated_well():
    rows = "".join(f"{n % 2},{n**3 % 100_003}\n" for n in range(200_000))
    source = open_source(gzip.compress(f"y,s\n{rows}".encode()))
    assert source.estimated_rows == pytest.approx(200_000, rel=0.2)


def test_a_json_array_in_a_code_fence(read_back):
    assert read_back('```json\n[{"y": 1, "s": 2}]\n```\n')["s"] == [2]


def test_labelled_zeros_and_ones_need_no_positive_class(tmp_path):
    labels = {"y": {0: "well", 1: "ill"}}
    table = STUDY.assign(y=STUDY.y - 1)
    pyreadstat.write_sav(table, path := tmp_path / "a.sav", variable_value_labels=labels)
    study = rocline.analyze(path, label="y", scores=["s"])
    assert study.to_dict()["curves"][0]["auc"] == 1
    assert rocline.scan(path, label="y", score="s", missing="drop").auc == 1
