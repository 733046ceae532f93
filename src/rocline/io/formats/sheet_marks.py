"""What a sheet's XML says beyond the values of its cells, which is all that calamine reports."""

from __future__ import annotations

import posixpath
import re
import zipfile
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree import ElementTree

Place = tuple[int, int]  # row and column, from 0

_HIDDEN_ROW = re.compile(rb'<(?:\w+:)?row (?=[^>]*\bhidden="(?:1|true)")[^>]*?\br="(\d+)"')
_FORMULA = re.compile(
    rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"([^>]*)><(?:\w+:)?f\b[^>]*(?:/>|>[^<]*</[^>]*>)'
    rb"(?:<(?:\w+:)?v>([^<]*))?"
)
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


class SheetMarks(NamedTuple):
    hidden: Sequence[range] = ()  # rows, from 1
    uncalculated: Sequence[Place] = ()
    merged: Sequence[tuple[Place, Place]] = ()  # the first and last cell of each


def xlsx_marks(archive: zipfile.ZipFile, name: str) -> SheetMarks:
    book = archive.read("xl/workbook.xml")
    sheets = (
        s for s in ElementTree.fromstring(book).iterfind(".//{*}sheet") if s.get("name") == name
    )
    if not (link := next((v for s in sheets for k, v in s.items() if k.endswith("}id")), None)):
        return SheetMarks()
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = {each.get("Id"): each.get("Target", "") for each in links}[link]
    xml = archive.read(posixpath.normpath(posixpath.join("/xl", target))[1:])
    hidden = _HIDDEN_ROW.findall(xml) if b"hidden=" in xml else []
    formulas = _FORMULA.findall(xml) if b"f>" in xml else []
    # A program that cannot calculate stores 0 or nothing, and asks Excel to calculate on opening.
    is_stale = re.search(rb'fullCalcOnLoad="(?:1|true)"', book) is not None
    calculated = {letters for letters, *_, value in formulas if value not in (b"", b"0")}
    return SheetMarks(
        [range(int(row), int(row) + 1) for row in hidden],
        [
            (int(row) - 1, _column_index(letters))
            for letters, row, attributes, value in formulas
            if (is_stale and letters not in calculated) or not (value or b't="str"' in attributes)
        ],
    )


def _column_index(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(letters[::-1])) - 1


def ods_marks(archive: zipfile.ZipFile, name: str) -> SheetMarks:
    if not re.search(rb"-spanned=|:visibility=", archive.read("content.xml")):
        return SheetMarks()
    hidden, merged, row, is_chosen = [], [], 0, False
    with archive.open("content.xml") as xml:
        for event, element in ElementTree.iterparse(xml, ("start", "end")):
            if event == "start" and element.tag == f"{_TABLE}table":
                is_chosen = element.get(f"{_TABLE}name") == name
            if event == "start" or element.tag != f"{_TABLE}table-row":
                continue
            if is_chosen:
                column, n_rows = 0, _count(element, "rows-repeated")
                for cell in element:
                    down, across = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                    if down * across > 1:
                        merged.append(((row, column), (row + down - 1, column + across - 1)))
                    column += _count(cell, "columns-repeated")
                if element.get(f"{_TABLE}visibility", "visible") != "visible":
                    hidden.append(range(row + 1, row + 1 + n_rows))
                row += n_rows
            element.clear()
    return SheetMarks(hidden, (), merged)


def _count(element: ElementTree.Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", 1))
