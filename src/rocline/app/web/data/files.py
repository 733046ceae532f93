"""The figures that the data view shows and the files that it offers: those of the command."""

from __future__ import annotations

import dataclasses
from collections import Counter
from collections.abc import Iterable

from rocline.app import saving
from rocline.app.document import json_text
from rocline.app.feature import Figure
from rocline.app.options import Outputs
from rocline.app.study import Study
from rocline.app.web.blocks import Block
from rocline.app.web.forms import malformed

_PICTURES = ("png", "svg", "pdf", "tiff", "eps")
_SHEETS = ("csv", "xlsx")
_REPORTS = ("html", "docx", "json")
_BYTES_PER_THRESHOLD = 500


def figure_offers(study: Study) -> list[Block]:
    """Each figure with its files. The page shows the SVG, at once if a report would hold it."""
    return [
        _offer(f"Figure {stem}", stem, _PICTURES)
        | {"stem": stem, "caption": figure.caption, "main": figure.in_report}
        for stem, figure in _figures(study).items()
    ]


def offers(study: Study) -> list[Block]:
    """A title for the report and for each table, with its files."""
    tables = (
        _offer(f"Table of {kind}".replace("-", " "), kind, _SHEETS) for kind in study.tables()
    )
    return [_offer("Report", "report", _REPORTS), *tables]


def memory_needed(study: Study, name: str) -> int:
    """Roughly the bytes that it takes to make a file. Only that of all thresholds is large."""
    if not name.startswith("thresholds"):
        return 0
    return _BYTES_PER_THRESHOLD * sum(len(curve.fpr) for curve in study.curves.values())


def file_bytes(study: Study, name: str, look: Outputs) -> bytes:
    """One of the offered files."""
    stem, _, ending = name.partition(".")
    if name == "report.json":
        return json_text(study.to_dict()).encode()
    if stem == "report" and ending in _REPORTS:
        return saving.file_bytes(study, "report", ending, look)
    if stem in study.tables() and ending in _SHEETS:
        return saving.file_bytes(study, "table", ending, Outputs(table_of=stem))
    if (figure := _figures(study).get(stem)) and ending in _PICTURES:
        if figure.kind != "roc":  # one set of controls serves all figures
            look = dataclasses.replace(look, log_fpr=False, log_tpr=False)
        return figure.file_bytes(look, ending)
    raise malformed("file name")


def _figures(study: Study) -> dict[str, Figure]:
    seen, named = Counter[str](), {}
    for figure in study.figures():
        seen[figure.kind] += 1
        named[figure.kind + f"-{seen[figure.kind]}" * (seen[figure.kind] > 1)] = figure
    return named


def _offer(title: str, stem: str, endings: Iterable[str]) -> Block:
    return {"title": title, "files": [{"file": f"{stem}.{e}", "kind": e.upper()} for e in endings]}
