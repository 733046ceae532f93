"""Write one sheet as an XLSX workbook.

The usual writers round numbers to 16 digits, which moves a threshold past its own cases, and
take minutes over a full sheet.
"""

from __future__ import annotations

import html
import re
import zipfile
from collections.abc import Iterable, Sequence
from typing import IO

MOST_ROWS = 1_048_576
EMPTY_CELL = "<c/>"
BEFORE_NUMBER, AFTER_NUMBER = "<c><v>", "</v></c>"

_LONGEST_TEXT = 32_767
# What XML cannot hold, and text that looks like the escape for it.
_ESCAPED = re.compile(r"[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")
_SCHEMAS = "http://schemas.openxmlformats.org"
_MAIN = f"{_SCHEMAS}/spreadsheetml/2006/main"
_RELATIONS = f"{_SCHEMAS}/officeDocument/2006/relationships"
_TYPE = "application/vnd.openxmlformats-"
_DECLARATION = '<?xml version="1.0" encoding="UTF-8" standalone="yes"?>\n'


def _relation(kind: str, target: str) -> str:
    return (
        f'<Relationships xmlns="{_SCHEMAS}/package/2006/relationships">'
        f'<Relationship Id="rId1" Type="{_RELATIONS}/{kind}" Target="{target}"/></Relationships>'
    )


_PARTS = {
    "[Content_Types].xml": f'<Types xmlns="{_SCHEMAS}/package/2006/content-types">'
    f'<Default Extension="rels" ContentType="{_TYPE}package.relationships+xml"/>'
    '<Default Extension="xml" ContentType="application/xml"/>'
    '<Override PartName="/xl/workbook.xml" '
    f'ContentType="{_TYPE}officedocument.spreadsheetml.sheet.main+xml"/>'
    '<Override PartName="/xl/worksheets/sheet1.xml" '
    f'ContentType="{_TYPE}officedocument.spreadsheetml.worksheet+xml"/></Types>',
    "_rels/.rels": _relation("officeDocument", "xl/workbook.xml"),
    "xl/workbook.xml": f'<workbook xmlns="{_MAIN}" xmlns:r="{_RELATIONS}">'
    "<bookViews><workbookView/></bookViews>"
    '<sheets><sheet name="Table" sheetId="1" r:id="rId1"/></sheets></workbook>',
    "xl/_rels/workbook.xml.rels": _relation("worksheet", "worksheets/sheet1.xml"),
}
_SHEET_START = (
    f'{_DECLARATION}<worksheet xmlns="{_MAIN}"><sheetViews><sheetView workbookViewId="0">'
    '<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView>'
    '</sheetViews><sheetFormatPr defaultColWidth="14" defaultRowHeight="15"/><sheetData>'
)


def text_cell(text: str) -> str:
    """A cell of this type is never evaluated."""
    escaped = _ESCAPED.sub(lambda match: f"_x{ord(match[0]):04X}_", text[:_LONGEST_TEXT])
    return f'<c t="inlineStr"><is><t xml:space="preserve">{html.escape(escaped)}</t></is></c>'


def write_sheet(
    names: Sequence[str], blocks: Iterable[bytes | memoryview], file: IO[bytes]
) -> None:
    """Each block is the XML of some rows."""
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, xml in _PARTS.items():
            archive.writestr(name, _DECLARATION + xml)
        with archive.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(f"{_SHEET_START}<row>{''.join(map(text_cell, names))}</row>".encode())
            for rows in blocks:
                sheet.write(rows)
            sheet.write(b"</sheetData></worksheet>")
