"""An analysis as one self-contained, printable page. It holds results, and no rows of data."""

from __future__ import annotations

import base64
import dataclasses
import functools
import os
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, NamedTuple

import jinja2

from rocline.app.command import command_line
from rocline.app.render import summary
from rocline.app.render.curve_sections import condition
from rocline.app.render.figures import draw
from rocline.app.render.methods import methods
from rocline.app.result import Analysis
from rocline.inference.estimate import limits
from rocline.phrasing import cell, ci_title, rate
from rocline.plotting.saving import figure_bytes
from rocline.version import __version__

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DETAILED = 6
_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader("rocline.app.render", "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


class _Figure(NamedTuple):
    caption: str
    svg: str  # in base 64
    wide: bool


def render_report(analysis: Analysis) -> str:
    """The HTML. Files are named without their folders, since reports get passed on."""
    analysis = _without_folders(analysis)
    request = analysis.request
    second = {"apply_to": analysis.applied_to, "apply_sheet": analysis.applied_sheet}
    command = command_line(request, analysis.name, **second)
    rule = analysis.scores[0].cutoff.point.rule
    return _TEMPLATES.get_template("page.html").render(
        name=analysis.name,
        headlines=list(_headlines(analysis)),
        overview=[
            *summary.overview(analysis),
            ("Cutoff", rule),
            ("Software", f"rocline {__version__}"),
        ],
        notes=summary.notes(analysis),
        figures=list(_figures(analysis)),
        sections=list(summary.sections(analysis, detailed=len(analysis.scores) <= _MOST_DETAILED)),
        methods=methods(analysis),
        command=command,
    )


def _without_folders(analysis: Analysis) -> Analysis:
    second = analysis.applied_to and os.path.basename(analysis.applied_to)
    return dataclasses.replace(analysis, name=os.path.basename(analysis.name), applied_to=second)


def _headlines(analysis: Analysis) -> Iterator[tuple[str, str, str]]:
    """A title, a figure and its detail."""
    ci = ci_title(analysis.request.level)
    if analysis.classes is not None:
        for average in ("macro", "weighted", "micro"):
            mean = analysis.classes.auc_interval("ovr", average)
            yield f"{average.capitalize()} AUC", cell(mean.value), f"{ci} {limits(mean)}"
        return
    for score in analysis.ranked[:4]:
        title = "AUC" if len(analysis.scores) == 1 else f"AUC of {score.name}"
        detail = f"{ci} {limits(score.auc_interval)}" if score.auc_interval else ""
        yield title, cell(score.curve.auc), detail
    if len(analysis.scores) == 1:
        point = score.cutoff.point
        at = f"at {condition(point, score.name)}"
        yield "Sensitivity", rate(point.sensitivity), at
        yield "Specificity", rate(point.specificity), at


def _figures(analysis: Analysis) -> Iterator[_Figure]:
    request = analysis.request
    if analysis.classes is not None:
        caption = "Each class against the rest, with the averages."
        yield _figure(caption, analysis.classes.plot, wide=len(analysis.classes.labels) > 3)
    if analysis.classes is None or request.band or request.binormal:
        caption = "ROC curve. The dashed diagonal is chance."
        yield _figure(caption, functools.partial(draw, analysis, "roc"), len(analysis.scores) > 6)
    if analysis.shape != "points" or request.prevalence is not None:
        caption = "Precision against recall. A dashed line is the prevalence."
        yield _figure(caption, functools.partial(draw, analysis, "pr"), len(analysis.scores) > 6)
    if request.gains is not None:
        caption = "Cumulative gains (CAP), between chance and a perfect score."
        yield _figure(caption, functools.partial(draw, analysis, "gains"))
    for score in analysis.ranked[:_MOST_DETAILED]:
        if score.folds is not None:
            yield _figure(f"{score.name} in each fold.", score.folds.plot)
        if score.groups is not None:
            yield _figure(f"The AUC of {score.name} in each group.", score.groups.plot, wide=True)


def _figure(caption: str, plot: Callable[[], Axes], wide: bool = False) -> _Figure:
    return _Figure(caption, base64.b64encode(figure_bytes(plot, "svg")).decode(), wide)
