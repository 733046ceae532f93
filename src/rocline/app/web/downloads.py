"""The files that the data view offers. They are those that the command line saves."""

from __future__ import annotations

from rocline.app import saving
from rocline.app.document import json_text
from rocline.app.options import Outputs
from rocline.app.study import Study
from rocline.app.web.blocks import Block

_PICTURE, _SHEET = ("png", "svg", "pdf"), ("csv", "xlsx")
_BYTES_PER_THRESHOLD = 500


def offers(analysis: Study) -> list[Block]:
    """A title for each thing to save, and its files."""
    kinds = [figure.kind for figure in analysis.figures() if figure.in_report]
    things = [
        ("Report", "report", ("html", "json")),
        *((f"Figure: {kind}", kind, _PICTURE) for kind in kinds if kinds.count(kind) == 1),
        *((f"Table of {kind}", kind, _SHEET) for kind in analysis.tables()),
    ]
    return [
        {"title": title, "files": [{"file": f"{stem}.{k}", "kind": k.upper()} for k in endings]}
        for title, stem, endings in things
    ]


def file_names(analysis: Study) -> list[str]:
    return [each["file"] for offer in offers(analysis) for each in offer["files"]]


def memory_needed(analysis: Study, name: str) -> int:
    """Roughly the bytes that it takes to make a file. Only that of all thresholds is large."""
    if not name.startswith("thresholds"):
        return 0
    return _BYTES_PER_THRESHOLD * sum(len(curve.fpr) for curve in analysis.curves.values())


def file_bytes(analysis: Study, name: str) -> bytes:
    """One of the offered files. Each kind loads only when it is asked for."""
    stem, _, kind = name.partition(".")
    if kind == "json":
        return json_text(analysis.to_dict()).encode()
    if stem == "report":
        return saving.file_bytes(analysis, "report", kind, Outputs())
    if kind in _PICTURE:
        return saving.file_bytes(analysis, "plot", kind, Outputs(kind=stem))
    return saving.file_bytes(analysis, "table", kind, Outputs(table_of=stem))
