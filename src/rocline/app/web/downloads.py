"""The files that the data view offers. They are those that the command line saves."""

from __future__ import annotations

from rocline.app.document import json_text
from rocline.app.result import Analysis
from rocline.app.web.blocks import Block

_FIGURES = {"roc": "roc", "precision-recall": "pr", "groups": "groups"}
_PICTURE, _SHEET = ("png", "svg", "pdf"), ("csv", "xlsx")
_BYTES_PER_THRESHOLD = 500


def offers(analysis: Analysis) -> list[Block]:
    """A title for each thing to save, and its files."""
    by, several = analysis.request.by, len(analysis.scores) > 1
    things = [
        ("Report", "report", ("html", "json"), True),
        ("ROC figure", "roc", _PICTURE, True),
        ("Precision-recall figure", "precision-recall", _PICTURE, True),
        ("Figure of groups", "groups", _PICTURE, by and not several),
        ("Table of results", "scores", _SHEET, True),
        ("Table of thresholds", "thresholds", _SHEET, True),
        ("Table of comparisons", "comparisons", _SHEET, analysis.comparisons),
        ("Table of groups", "groups", _SHEET, by),
        ("Table of all scores", "markers", _SHEET, analysis.markers is not None),
    ]
    return [
        {"title": title, "files": [{"file": f"{stem}.{k}", "kind": k.upper()} for k in kinds]}
        for title, stem, kinds, is_offered in things
        if is_offered
    ]


def file_names(analysis: Analysis) -> list[str]:
    return [each["file"] for offer in offers(analysis) for each in offer["files"]]


def memory_needed(analysis: Analysis, name: str) -> int:
    """Roughly the bytes that it takes to make a file. Only that of all thresholds is large."""
    if not name.startswith("thresholds"):
        return 0
    return _BYTES_PER_THRESHOLD * sum(len(score.curve.fpr) for score in analysis.scores)


def file_bytes(analysis: Analysis, name: str) -> bytes:
    """One of the offered files. Each kind loads only when it is asked for."""
    stem, _, kind = name.partition(".")
    if kind == "json":
        return json_text(analysis.to_dict()).encode()
    if kind == "html":
        from rocline.app.render.page import render_report

        return render_report(analysis).encode(errors="replace")
    if kind in _PICTURE:
        from rocline.app.render.figures import analysis_figure

        own = stem == "roc" and analysis.classes is not None
        return analysis_figure(analysis, kind, kind=None if own else _FIGURES[stem])
    from rocline.app.render.tables import analysis_table
    from rocline.io.writing.tables import table_bytes

    return table_bytes(analysis_table(analysis, stem), kind)
