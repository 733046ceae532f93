"""A report as one self-contained, printable HTML page."""

from __future__ import annotations

import base64

import jinja2

from rocline.app.feature import Figure
from rocline.app.render.report import MOST_ROWS, Report

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rocline.app.render", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def page_html(report: Report) -> str:
    def svg(figure: Figure) -> str:
        return base64.b64encode(figure.file_bytes(report.look, "svg")).decode()

    template = _TEMPLATES.get_template("page.html")
    return template.render(report._asdict(), svg=svg, most_rows=MOST_ROWS)
