import gzip
import os
import subprocess
import sys
import threading

import pytest

from rocline import InputError
from rocline.io import content
from rocline.io.reader import open_source
from rocline.io.source import EmptyTable

CLEAN = "y,s\nno,0.12\nyes,0.81\nno,1.5\nyes,0.4\n"
BODY = CLEAN.removeprefix("y,s\n")
SAME = {
    "semicolons": CLEAN.replace(",", ";"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "quoted decimal commas": 'y,s\nno,"0,12"\nyes,"0,81"\nno,"1,5"\nyes,"0,4"\n',
    "tabs": CLEAN.replace(",", "\t").replace(".", ","),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",", "   "),
    "byte order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "doubled line ends": CLEAN.replace("\n", "\r\r\n"),
    "no final line end": CLEAN.rstrip(),
    "title": "Study of markers\n\n" + CLEAN,
    "title with a comma": "Markers, 2024\n" + CLEAN.replace(",", ";").replace(".", ","),
    "padded title": "Markers,\n,\n" + CLEAN,
    "export details": "Exported by,Lab\nRows,4\n\n" + CLEAN,
    "export details with colons": "Exported by:,Lab\nRows:,4\n" + CLEAN,
    "comments": "# made by a script, version 2\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "code fence": f"```csv\n{CLEAN}```\n",
    "markdown": "| y | s |\n|---|--:|\n"
    + "".join(f"| {r} |\n" for r in BODY.split()).replace(",", " | "),
    "units": "y,s\n,(mg/L)\n" + BODY,
    "empty rows": CLEAN.replace("yes,0.81", "\n  \n,\nyes,0.81") + ",\n,,,\n",
    "starts at B3": ",,\n,,\n" + "".join(f",{line}\n" for line in CLEAN.split()),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "trailing separators in data": "y,s\n" + BODY.replace("\n", ",\n"),
    "index": ",y,s\n0,no,0.12\n1,yes,0.81\n2,no,1.5\n3,yes,0.4\n",
    "row names from R": '"y" "s"\n"1" "no" 0.12\n"2" "yes" 0.81\n"3" "no" 1.5\n"4" "yes" 0.4\n',
    "case and spaces": ' Y , S\nno , 0.12 \n yes,0.81\nNO, "1.5"\nYes\u00a0,0.4\n',
    "percent": "y,s\nno,12%\nyes,81 %\nno,150%\nyes,40.0%\n",
    "notes": 'y,s,note\nno,0.12,"a, b\nc"\nyes,0.81,5\'10"\nno,1.5,"""x"""\nyes,0.4,1;2;3;4\n',
}


@pytest.mark.parametrize("long", [False, True])
@pytest.mark.parametrize("text", SAME.values(), ids=SAME)
def test_ordinary_variation_reads_alike(text, long, read_back, in_pieces):
    if long:
        in_pieces(7)
    found = read_back(text)
    assert (found["y"], found["s"]) == (["no", "yes", "no", "yes"], [0.12, 0.81, 1.5, 0.4])


def test_rows_are_numbered_as_in_a_spreadsheet(read_back):
    assert read_back('Title\n\ny,s,note\n0,1,"a\nb"\n\n1,2,c\n')["rows"] == [4, 6]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (CLEAN + "no,0.3,7\n", r"Row 6 \(data row 5\) has 3 cells, but the table has 2"),
        (CLEAN + "no\n", "Row 6 .* has 1 cell"),
        ("y,s\n0,0,12\n1,0,81\n0,0,47\n", "Row 2 .* has 3 cells"),
        ("s,y\n1,5,0\n2,5,1\n3,5,1\n", "Row 2 .* has 3 cells"),
        ("y;s\n0;0,1\n1;0,2;\n0;0,3;\n1;0,4\n0;0,5\n", "Row 3 .* has 3 cells"),
        ('y,s,n\n0,1,a\n1,2,"b\n0,3,c\n', "quotation mark in row 3 .* never closed"),
        ('y,s,n\n0,1,a\n1,2,"b\n0,3,c\n1,4,"d\n0,5,e\n', "quotation mark in row 3 .* not closed"),
        ("y,s\nno,<0.1\nyes,9\nno,3\n", r"Row 2 \(data row 1\), column 's' holds '<0.1'"),
        ("y,s\n\nno,pending\nyes,9\nno,3\n", "Row 3 .* holds 'pending'"),
        (CLEAN + "no,#DIV/0!\n", "Row 6 .* '#DIV/0!'.* Repair the formula"),
        (CLEAN + "#REF!,1\n", "Row 6 .* column 'y' holds the spreadsheet error"),
        (CLEAN + "\n" + CLEAN, "Row 7 .* repeats the header"),
        (CLEAN + "Total,2.83\n", "Row 6 .* totals row"),
        ("id,y,s\na,0,1\nb,1,2\nGrand total,1,3\n\n", "Row 4 .* totals row"),
        ("id,y,s\n1,0,1\n2,1,2\nMean,,1.5\n", "Row 4 .* totals row"),
        ("0,1\n1,0.5\n0,0.25\n", "could be data or numbered column names"),
        ("y,s,s\n0,1,2\n", r"Choose 's \(column 2\)' or 's \(column 3\)'"),
        ("y,S ,ｓ\n0,1,2\n", "could be 'S' and"),  # noqa: RUF001
        ("y,score\n0,1\n", "no column 's'. Did you mean 'score'.* are 'y' and 'score'"),
    ],
)
def test_faults_are_refused_by_row(text, message, read_back):
    with pytest.raises(InputError, match=message):
        read_back(text)


def test_words_like_total_can_be_data(read_back):
    text = "surgery,y,s\ntotal,Average,1\npartial,Poor,2\ntotal,Poor,3\nTotal knee,Good,4\n"
    assert read_back(text)["s"] == [1, 2, 3, 4]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16"])
def test_other_encodings_get_advice(encoding):
    with pytest.raises(InputError, match=r"not UTF-8 .* Save it as \"CSV UTF-8\""):
        open_source("y,s\nn\u00e9gatif,1\n".encode(encoding))


@pytest.mark.parametrize("data", [b"", b"\n \n", b"\xef\xbb\xbf", b"y,s\n", b"y,s\n,\n"])
def test_no_rows(data):
    with pytest.raises(EmptyTable, match=r"^part\.csv: "):
        open_source(data, name="part.csv")


@pytest.mark.parametrize("text", ["1,0.9\n0,0.2\n1,0.4\n", "P1,1,3\nP2,0,2\nP3,1,4\n"])
def test_a_table_without_names_loses_no_row(text):
    source = open_source(text.encode())
    assert source.columns[:2] == ("column 1", "column 2")
    assert source.read(numbers=["column 2"]).n_rows == 3
    assert "no column names" in source.notes[0]


def test_numbers_can_be_names():
    source = open_source(b"label,0,1\na,0.2,0.8\nb,0.6,0.4\na,0.1,0.9\n")
    assert source.columns == ("label", "0", "1")


def test_group_names_above_the_header():
    source = open_source(b"Patient,,Lab,\nid,y,s,t\n1,0,0.5,2\n2,1,0.7,3\n")
    assert source.columns == ("id", "y", "s", "t")
    assert source.preview(1) == [["1", "0", "0.5", "2"]]


def test_names_match_in_any_composition():
    assert (
        open_source("Gro\u0308\u00dfe,y\n1,0\n".encode()).find(" GR\u00d6SSE") == "Gr\u00f6\u00dfe"
    )


def test_gzip(tmp_path, read_back):
    packed = gzip.compress(CLEAN.encode())
    (tmp_path / "data").write_bytes(packed)
    assert read_back(tmp_path / "data") == read_back(CLEAN)
    with pytest.raises(InputError, match="damaged or cut short"):
        read_back(packed[:-6])
    with pytest.raises(InputError, match="larger than the limit of 1 MB"):
        read_back(gzip.compress(CLEAN.encode() + b"no,1\n" * 300_000), most_bytes=10**6)


def test_bytes_are_never_a_path(tmp_path):
    path = tmp_path / "data.csv"
    path.write_text(CLEAN)
    with pytest.raises(EmptyTable):
        open_source(os.fsencode(path), name=str(path))


def test_paths_that_are_not_files(tmp_path):
    with pytest.raises(InputError, match=r"absent\.csv: There is no such file"):
        open_source(tmp_path / "absent.csv")
    with pytest.raises(InputError, match="folder"):
        open_source(tmp_path)


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="no named pipes")
def test_named_pipe(tmp_path, read_back):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[CLEAN], daemon=True).start()
    assert read_back(pipe) == read_back(CLEAN)


def test_limits():
    with pytest.raises(InputError, match="line is longer than the limit"):
        open_source(b"x" * (content.LONGEST_ROW + 2 * content.PIECE))
    with pytest.raises(InputError, match="columns, more than the limit"):
        open_source(b"a," * 100_001 + b"\n" + b"1," * 100_001)


def test_a_long_cell_is_within_limits(read_back):
    assert read_back(f'y,s,essay\n0,1,"{"word, " * 100_000}"\n1,2,x\n')["s"] == [1, 2]


def test_a_short_file_loads_no_heavy_library():
    code = (
        f"import sys, rocline; rocline.read({CLEAN.encode()!r});"
        "print(*{'polars', 'pyarrow', 'pandas', 'scipy'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]).strip() == b""
