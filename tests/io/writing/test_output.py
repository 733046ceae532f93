import csv
import io
import os
import signal
import subprocess
import sys

import numpy as np
import openpyxl
import pytest

import rocline
from rocline import InputError, Table
from rocline.io.writing import tables as export
from rocline.io.writing.files import check_outputs, write_bytes, writing
from rocline.io.writing.tables import table_bytes

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and permissions")
FORMULAS = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =1", "\t=1", "{=1}", "a;=1", "https://example.org"]


@posix_only
def test_the_input_is_never_an_output(tmp_path):
    (data := tmp_path / "data.csv").write_text("y,s")
    (tmp_path / "soft").symlink_to(data)
    (tmp_path / "hard").hardlink_to(data)
    with data.open() as redirected:
        for name in ("data.csv", "soft", "hard", f"../{tmp_path.name}/data.csv"):
            for source in (data, tmp_path / "soft", redirected.fileno()):
                with pytest.raises(InputError, match="is the input file"):
                    check_outputs([tmp_path / name], [source])


def test_unwritable_outputs_fail_early_and_checks_leave_nothing(tmp_path):
    for paths, message in [
        ([tmp_path], "is a folder"),
        ([tmp_path / "absent" / "a.csv"], "folder does not exist"),
        ([tmp_path / "a.csv", tmp_path / "a.csv"], "two outputs"),
    ]:
        with pytest.raises(InputError, match=message):
            check_outputs(paths)
    check_outputs([tmp_path / "a.csv", os.devnull], [tmp_path / "absent.csv"])
    assert not list(tmp_path.iterdir())


def test_an_interrupted_write_keeps_the_old_file(tmp_path):
    write_bytes(path := tmp_path / "out.csv", b"old")

    def interrupted():
        with writing(path) as file:
            file.write(b"half")
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        interrupted()
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [b"old"]


@posix_only
def test_replacing_a_file_keeps_its_links_and_privacy(tmp_path):
    (real := tmp_path / "real").touch(0o600)
    (link := tmp_path / "link").symlink_to(real)
    write_bytes(link, b"new")
    assert (real.read_bytes(), real.stat().st_mode & 0o777) == (b"new", 0o600)


@pytest.fixture(params=["short", "long"])
def any_length(request, monkeypatch):
    if request.param == "long":
        monkeypatch.setattr(export, "ARROW_PAYS_FROM", 0)


@pytest.mark.usefixtures("any_length")
@pytest.mark.parametrize("separator", [",", ";"])
def test_text_is_no_formula_in_csv(separator):
    data = table_bytes(Table({"=name": np.array([*FORMULAS, "-1"])}), ".csv")
    rows = csv.reader(io.StringIO(data.decode()), delimiter=separator, quoting=csv.QUOTE_NONE)
    *cells, number = (cell for row in rows for cell in row)
    assert not any(cell.lstrip(' \t"').startswith(tuple("=+-@")) for cell in cells)
    assert number == "-1"
    assert data.decode().replace("'", "").splitlines() == ["=name", *FORMULAS, "-1"]


@pytest.mark.usefixtures("any_length")
def test_text_is_no_formula_in_a_workbook():
    texts = [*FORMULAS, "<b>&amp;\u00e9"]
    data = table_bytes(Table({"=name": np.array(texts)}), "XLSX")
    cells = [cell for (cell,) in openpyxl.load_workbook(io.BytesIO(data)).active]
    assert [cell.value for cell in cells] == ["=name", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


@pytest.mark.usefixtures("any_length")
@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx"])
def test_tables_come_back_with_every_digit(suffix):
    columns = {
        "threshold": np.array([np.inf, 0.1 + 0.2, -1e-300]),
        "count": np.array([0, 2**53 + 1, 7]),
        "ppv": np.array([np.nan, 1 / 3, 1]),
        "rating": np.array([None, "Tr\u00e8s bien", "B, low"], object),
    }
    table = rocline.read(table_bytes(Table(columns), suffix))
    for name, values in columns.items():
        np.testing.assert_array_equal(table[name], values)


def test_export_refusals():
    with pytest.raises(InputError, match=r"Excel sheet holds only 1,048,575 .* Save it as CSV"):
        table_bytes(Table({"a": np.zeros(2**20)}), ".xlsx")
    with pytest.raises(InputError, match=r"\.csv or \.xlsx"):
        table_bytes(Table({"a": np.zeros(1)}), ".xls")


@posix_only
def test_a_stop_signal_leaves_no_draft(tmp_path):
    script = """
import signal, sys
from rocline.io.writing.files import writing
with writing(sys.argv[1]) as file:
    signal.raise_signal(signal.SIGTERM)
"""
    done = subprocess.run([sys.executable, "-c", script, tmp_path / "a.csv"])
    assert (done.returncode, list(tmp_path.iterdir())) == (-signal.SIGTERM, [])


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_a_table_in_parts(suffix):
    parts = (Table({"a": np.array([n, n + 0.5]), "b": np.array([1, 2])}) for n in range(2))
    export.write_table(parts, suffix, file := io.BytesIO())
    assert rocline.read(file.getvalue())["a"].tolist() == [0, 0.5, 1, 1.5]
