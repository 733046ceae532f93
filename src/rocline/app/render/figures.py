"""The figure of an analysis."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from rocline.app.cutoffs import Cutoff
from rocline.app.result import Analysis
from rocline.app.scores import Score
from rocline.errors import InputError, option
from rocline.plotting.saving import figure_bytes
from rocline.plotting.style import MUTED, as_text, legend

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_OVERLAID = 12


def analysis_figure(
    analysis: Analysis, file_format: str, *, kind: str | None = None, log_fpr: bool = False
) -> bytes:
    """A "png", "svg" or "pdf" of `kind`; by default, of the kind that suits the analysis."""
    return figure_bytes(lambda: draw(analysis, kind, log_fpr), file_format)


def draw(analysis: Analysis, kind: str | None = None, log_fpr: bool = False) -> Axes:
    """Groups, folds and classes have figures of their own; curves are overlaid."""
    request = analysis.request
    # Several scores, or a request that concerns the curve, call for the curves themselves.
    if kind is None and not (log_fpr or request.band or request.binormal):
        if analysis.classes is not None:
            return analysis.classes.plot()
        if len(analysis.scores) == 1 and request.by:
            kind = "groups"
        elif len(analysis.scores) == 1 and (folds := analysis.scores[0].folds) is not None:
            return folds.plot()
    if kind == "groups":
        groups = analysis.scores[0].groups
        if groups is None or len(analysis.scores) > 1 or log_fpr:
            raise InputError(
                f"A figure of groups needs {option('by')} and one score, and has no log axis."
            )
        return groups.plot()
    ax, drawn = None, list(_curves_to_draw(analysis))
    for score in drawn[:MOST_OVERLAID]:
        ax = _draw_score(ax, analysis, score, kind or "roc", log_fpr)
    assert ax is not None
    if len(drawn) > MOST_OVERLAID:
        ax.set_title(f"The first {MOST_OVERLAID} of {len(drawn)} curves", fontsize=10)
    return ax


def _curves_to_draw(analysis: Analysis) -> Iterator[Score]:
    """From the best score: its curve, that on a second table, and those of compared groups."""
    for score in analysis.ranked:
        yield score
        if score.applied:
            yield dataclasses.replace(score.applied, name=f"{score.name}, second data set")
        if score.group_comparison and len(analysis.scores) == 1:
            for name, curve in score.group_comparison.curves.items():
                cutoff = Cutoff(curve.at(score.cutoff.point.threshold))
                yield Score(name=name, curve=curve, cutoff=cutoff)


def _draw_score(
    ax: Axes | None, analysis: Analysis, score: Score, kind: Any, log_fpr: bool
) -> Axes:
    options: dict[str, Any] = {}
    if kind == "roc" and score.auc_interval is not None:
        options["interval"] = score.auc_interval
    if kind == "roc" and score.band is not None:
        options["band"] = score.band.level
    ax = score.curve.plot(
        ax,
        kind=kind,
        label=None if analysis.shape == "points" else score.name,
        points=score.cutoff.point,
        log_fpr=log_fpr,
        prevalence=analysis.request.prevalence,
        **options,
    )
    if kind == "roc" and (model := score.binormal) is not None:
        alone = len(analysis.scores) == 1
        name = "Binormal model" if alone else f"{as_text(score.name)}, binormal model"
        colour = MUTED if alone else ax.lines[-1].get_color()
        label = f"{name} (AUC {model.auc:.3f})"
        ax.plot(model.fpr, model.tpr, color=colour, linewidth=1, zorder=1.9, label=label)
        legend(ax)
    return ax
