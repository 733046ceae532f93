"""Answer the points view. Its numbers are the cells of the sections that the downloads hold."""

from __future__ import annotations

from collections.abc import Collection

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.presenting import CURVE_METRICS, POINT_METRICS
from rocline.app.feature import Headline
from rocline.app.published.analysis import PointsAnalysis
from rocline.app.published.curve import Published
from rocline.app.published.files import command_line, file_bytes
from rocline.app.published.working import working
from rocline.app.web.blocks import Block, roc_line, section_table
from rocline.app.web.forms import Form, problem
from rocline.app.web.points.fields import Typed
from rocline.phrasing import cell, counted
from rocline.plotting.palette import MOST_DOTS
from rocline.sections import Section

_FILES = (
    *("roc.png", "roc.svg", "roc.pdf"),
    *(f"points.{ending}" for ending in ("csv", "tsv", "xlsx", "html", "docx")),
)
_HEADLINES = {CURVE_METRICS[name] for name in ("auc", "gini")}
_TILES = {POINT_METRICS[name][0] for name in ("sensitivity", "specificity", "youden", "ppv", "npv")}
_MOST_ROWS = 200


def answer_points(form: Form) -> Block:
    """Every problem with the input, and results unless the curve in hand cannot be read."""
    typed = Typed(form)
    return {
        "problems": [problem(error) for error in typed.problems],
        "results": typed.analysis and _results(typed.analysis),
    }


def points_file(form: Form) -> bytes:
    """A download. While a field has a problem there is none, since it would lack something."""
    typed = Typed(form)
    if typed.analysis is None or typed.problems:
        raise typed.problems[0].within("Nothing was saved")
    return file_bytes(typed.analysis, form.choice("file", _FILES).partition(".")[2])


def _results(analysis: PointsAnalysis) -> Block:
    focus, is_alone = analysis.focus, len(analysis.curves) == 1
    whole = focus.curve_section()
    points = {key: focus.point_section(point) for key, point in focus.marked.items()}
    return {
        "name": "" if is_alone else focus.name,
        "headline": _tiles(whole, _HEADLINES),
        "reading": " ".join(whole.sentences),
        "notes": focus.curve.notes,
        "marks": {key: _mark(focus, point, points[key]) for key, point in focus.marked.items()},
        "verdict": focus.target.verdict if focus.target else "None set.",
        "lines": [_line(own, own is focus, is_alone) for own in analysis.curves],
        "description": (
            f"ROC curve through {counted(len(focus.curve.fpr), 'point')}. AUC "
            f"{cell(focus.curve.auc)}. Best Youden J {cell(focus.best.youden)}, at "
            f"{focus.where(focus.best)}."
        ),
        "comparison": [section_table(section) for section in analysis.comparing_sections()],
        "measures": [section_table(section) for section in (whole, *points.values())],
        "working": [section_table(section, _MOST_ROWS) for section in working(focus)],
        "command": command_line(analysis),
    }


def _tiles(section: Section, labels: Collection[str]) -> list[Block]:
    shown = section.shown()
    return [
        Headline(label, value, f"{shown.head[2]} {limits[0]}" if any(limits) else "")._asdict()
        for label, value, *limits in shown.rows
        if label in labels
    ]


def _mark(published: Published, point: OperatingPoint, section: Section) -> Block:
    others = len(point.ties) - 1
    where = published.where(point) + f", tied with {counted(others, 'other')}" * bool(others)
    return {"at": [point.fpr, point.tpr], "where": where, "tiles": _tiles(section, _TILES)}


def _line(published: Published, is_focus: bool, is_alone: bool) -> Block:
    curve = published.curve
    return roc_line(
        published.name or "Curve",
        curve,
        colour=published.colour,
        strong=is_focus,
        shaded=is_alone,
        dots=len(curve.fpr) <= MOST_DOTS,
        added=[curve.fpr[point] for point in curve.added_points],
    )
