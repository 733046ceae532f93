"""A report as a Word document, with real tables that can go into a manuscript."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from typing import Any

import docx
from docx.document import Document
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from rocline.app.render.report import MOST_ROWS, Report
from rocline.phrasing import with_signs
from rocline.sections import Shown, printable

_PAGE, _MARGIN = (21.0, 29.7), 2.0  # A4, in centimetres
_TEXT_WIDTH = _PAGE[0] - 2 * _MARGIN
_FIGURE_SCALE, _TALLEST_FIGURE = 0.85, 21.0
_TABLE_POINTS, _LETTER_WIDTH, _CELL_PADDING = 9, 0.185, 0.45
_LONGEST_UNBROKEN = 34  # letters of a cell
_MOST_ROWS_ON_A_PAGE = 30
_NUMBER = re.compile(r"(?<![\w.-])-?\d[\d.]*(?:e-\d+)?(?!\w)")


def word_bytes(report: Report) -> bytes:
    document = _blank(f"ROC analysis of {printable(report.name)}")
    for answer in report.answers:
        document.add_paragraph().add_run(_typeset(answer)).bold = True
    headlines = (
        (label, f"{value} ({detail})" if detail else value)
        for label, value, detail in report.headlines
    )
    _add_terms(document, headlines)
    if report.facts or report.notes:
        document.add_heading("What was analysed")
    _add_terms(document, report.facts)
    _add_paragraphs(document, report.notes, "List Bullet")

    document.add_heading("Results")
    tables = 0
    for section in report.sections:
        shown = section.shown(MOST_ROWS)
        tables += bool(shown.rows)
        title = f"Table {tables}. " * bool(shown.rows) + _typeset(shown.title)
        document.add_paragraph(title, "Caption").paragraph_format.keep_with_next = True
        if shown.rows:
            _add_table(document, shown)
        remark = document.add_paragraph()
        remark.paragraph_format.space_before = Pt(3)
        remark.add_run(_typeset(" ".join(shown.sentences))).font.size = Pt(_TABLE_POINTS)

    if report.figures:
        document.add_heading("Figures")
    for number, figure in enumerate(report.figures, 1):
        picture = io.BytesIO(figure.file_bytes(report.look, "png"))
        shape = document.add_picture(picture)
        width, height = shape.width.cm, shape.height.cm
        scale = min(_FIGURE_SCALE, _TEXT_WIDTH / width, _TALLEST_FIGURE / height)
        shape.width, shape.height = Cm(scale * width), Cm(scale * height)
        document.paragraphs[-1].paragraph_format.keep_with_next = True
        document.add_paragraph(f"Figure {number}. {_typeset(figure.caption)}", "Caption")

    document.add_heading("Methods")
    _add_paragraphs(document, report.methods.text.splitlines())
    if report.command:
        document.add_paragraph("This command gives the same results:")
        document.add_paragraph().add_run(printable(report.command)).font.name = "Consolas"
    if report.methods.references:
        document.add_heading("References")
    _add_paragraphs(document, report.methods.references, "List Number")
    file = io.BytesIO()
    document.save(file)
    return file.getvalue()


def _typeset(text: str) -> str:
    """With true signs: Word takes a hyphen before a number as a place to end the line."""
    return _NUMBER.sub(
        lambda number: number[0].replace("-", "\N{MINUS SIGN}"), with_signs(printable(text))
    )


def _blank(title: str) -> Document:
    document = docx.Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Cm, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Cm(_MARGIN)
    for name, points in {"Normal": 10, "Title": 20, "Heading 1": 13, "Caption": 10}.items():
        style: Any = document.styles[name]
        style.font.name, style.font.size = "Arial", Pt(points)
        style.font.color.rgb, style.paragraph_format.space_after = RGBColor(0, 0, 0), Pt(6)
    properties = document.core_properties
    properties.title, properties.author, properties.comments = title[:255], "", ""
    document.add_heading(title, 0)
    return document


def _add_paragraphs(document: Document, texts: Iterable[str], style: str | None = None) -> None:
    for text in texts:
        document.add_paragraph(_typeset(text), style)


def _add_terms(document: Document, terms: Iterable[tuple[str, str]]) -> None:
    for term, text in terms:
        line = document.add_paragraph()
        line.paragraph_format.space_after = Pt(1)
        line.add_run(f"{_typeset(term)}: ").bold = True
        line.add_run(_typeset(text))


def _add_table(document: Document, shown: Shown) -> None:
    """With a rule above, below and under the header, as journals set them."""
    rows = [shown.head, *shown.rows] if shown.head else shown.rows
    letters = [min(max(map(len, each)), _LONGEST_UNBROKEN) for each in zip(*rows, strict=True)]
    room = _TEXT_WIDTH - _CELL_PADDING * len(letters)
    shrink = min(1, room / (_LETTER_WIDTH * sum(letters)))
    table = document.add_table(0, len(letters))
    table.autofit = False
    for column, count in zip(table.columns, letters, strict=True):
        column.width = Cm(_CELL_PADDING + shrink * _LETTER_WIDTH * count)
    for number, texts in enumerate(rows):
        row, is_head = table.add_row(), number == 0 and bool(shown.head)
        if is_head:  # repeated on each page
            row._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        rules = ["top"] * (number == 0) + ["bottom"] * (is_head or number == len(rows) - 1)
        for place, (cell, text) in enumerate(zip(row.cells, texts, strict=True)):
            paragraph = cell.paragraphs[0]
            run, layout = paragraph.add_run(_typeset(text)), paragraph.paragraph_format
            run.bold, run.font.size = is_head, Pt(max(int(2 * _TABLE_POINTS * shrink) / 2, 6))
            layout.space_after, layout.keep_with_next = Pt(1), len(rows) <= _MOST_ROWS_ON_A_PAGE
            if place >= shown.names:
                layout.alignment = WD_ALIGN_PARAGRAPH.RIGHT
            if rules:
                borders = OxmlElement("w:tcBorders")
                line = {qn("w:val"): "single", qn("w:sz"): "6"}
                borders.extend([OxmlElement(f"w:{side}", line) for side in rules])
                cell._tc.get_or_add_tcPr().append(borders)
