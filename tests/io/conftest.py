import io

import openpyxl
import pytest

from rocline.io import content
from rocline.io.formats import delimited
from rocline.io.reader import open_source


@pytest.fixture
def in_pieces(monkeypatch):
    """Call it to send even a short file down the path of long ones."""

    def cut(size=64):
        monkeypatch.setattr(content, "FIRST_PIECE", size)
        monkeypatch.setattr(content, "PIECE", size)
        monkeypatch.setattr(delimited, "ARROW_PAYS_FROM", 0)

    return cut


@pytest.fixture
def read_back():
    """The columns y and s of some data as lists, with None for what is missing."""

    def values(column):
        absent = column.missing()
        return [
            None if absent is not None and absent[i] else column.levels[v] if column.levels else v
            for i, v in enumerate(column.values.tolist())
        ]

    def read(data, **options):
        source = open_source(data.encode() if isinstance(data, str) else data, **options)
        cells = source.read(labels=["y"], numbers=["s"])
        rows = [cells.row_number(i) for i in range(cells.n_rows)]
        return {"y": values(cells["y"]), "s": values(cells["s"]), "rows": rows}

    return read


@pytest.fixture
def workbook():
    """The bytes of a workbook with the given rows on each sheet."""

    def build(adjust=None, **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for name, rows in sheets.items():
            sheet = book.create_sheet(name)
            for row in rows:
                sheet.append(row)
        if adjust:
            adjust(book)
        file = io.BytesIO()
        book.save(file)
        return file.getvalue()

    return build
