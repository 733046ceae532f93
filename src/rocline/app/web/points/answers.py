"""Answer the points view."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from rocline.analyses.curve.point import OperatingPoint
from rocline.app.points import PointsAnalysis, analyze_points
from rocline.app.web.blocks import Block, figure, roc_line
from rocline.app.web.forms import FieldError, Form, blaming, problem
from rocline.app.web.points.scenarios import Scenario, differences
from rocline.app.web.points.working import working
from rocline.errors import InputError
from rocline.inputs.points import rates_in_range
from rocline.phrasing import cell, counted, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

T = TypeVar("T")

MOST_SCENARIOS = 8
_MOST_DOTS = 60
_FIGURE_FILES = ("roc.png", "roc.svg", "roc.pdf")


def answer_points(form: Form) -> Block:
    """Every problem with the input, and results unless the scenario in hand has one."""
    active, scenarios, problems = _read(form)
    return {
        "problems": [problem(error) for error in problems],
        "results": active and _results(active, scenarios),
    }


def points_figure(form: Form) -> bytes:
    """The plot as a file: one curve with its points, or all the scenarios."""
    from rocline.plotting.saving import figure_bytes

    active, scenarios, problems = _read(form)
    if active is None or problems:
        raise problems[0]

    def draw() -> Axes:
        if len(scenarios) == 1:
            return active.analysis.plot()
        axes = None
        for name, _, analysis in scenarios:
            axes = analysis.curve.plot(axes, label=name, points=analysis.cutoff)
        assert axes is not None
        return axes

    return figure_bytes(draw, form.choice("file", _FIGURE_FILES).removeprefix("roc."))


def _read(form: Form) -> tuple[Scenario | None, list[Scenario], list[InputError]]:
    typed, active = form.parts("scenarios"), form.whole("active")
    if not 0 <= active < len(typed) <= MOST_SCENARIOS:
        raise InputError(f"The calculator holds 1 to {MOST_SCENARIOS} scenarios. Remove some.")
    problems: list[InputError] = []

    def attempt(read: Callable[[], T]) -> T | None:
        try:
            return read()
        except InputError as error:
            problems.append(error)
            return None

    in_percent = typed[active].flag("percent")
    target = attempt(lambda: _target(form, in_percent))
    prevalence = attempt(lambda: form.prevalence(percent=in_percent))
    scenarios = {}
    for place, own in enumerate(typed):
        name = own.text("name").strip() or f"Curve {place + 1}"
        try:
            scenarios[place] = Scenario(name, place, _analysis(own, target, prevalence))
        except InputError as error:
            problems.append(error if place == active else error.within(f"{name} is left out"))
    return scenarios.get(active), list(scenarios.values()), problems


def _target(form: Form, in_percent: bool) -> tuple[str, str] | None:
    fpr = form.rate("target_fpr", "Target FPR", percent=in_percent)
    tpr = form.rate("target_tpr", "Target TPR", percent=in_percent)
    if fpr is None and tpr is None:
        return None
    if fpr is None or tpr is None:
        empty = "fpr" if fpr is None else "tpr"
        raise FieldError.at(f"target_{empty}", f"The target needs its {empty.upper()} too.")
    # With their signs, these mean the same to scenarios in percent and in fractions.
    return f"{100 * fpr:.13g}%", f"{100 * tpr:.13g}%"


def _analysis(
    form: Form, target: tuple[str, str] | None, prevalence: float | None
) -> PointsAnalysis:
    fpr, tpr = form.text("fpr"), form.text("tpr")
    in_percent, specificity = form.flag("percent"), form.flag("specificity")
    target_fpr, target_tpr = target or (None, None)
    try:
        return analyze_points(
            fpr,
            tpr,
            target_fpr=target_fpr,
            target_tpr=target_tpr,
            specificity=specificity,
            percent=in_percent,
            prevalence=prevalence,
        )
    except InputError as error:
        with blaming("fpr"):
            xs = rates_in_range(fpr, "Specificity" if specificity else "FPR", percent=in_percent)
        with blaming("tpr"):
            ys = rates_in_range(tpr, "TPR", percent=in_percent)
        shorter = "fpr" if len(xs) < max(len(ys), 1) else "tpr"
        raise FieldError.at(shorter, error.marked) from None


def _results(active: Scenario, scenarios: list[Scenario]) -> Block:
    analysis = active.analysis
    curve, best, closest = analysis.curve, analysis.cutoff, analysis.closest
    target: Block = {"at": None, "where": "", "figures": [], "verdict": "None set."}
    if analysis.target is not None:
        target = _point(analysis.target, "Youden J", analysis.target.youden)
        target["verdict"] = analysis.target.verdict
    return {
        "headline": [
            figure(f"AUC of {active.name}" if len(scenarios) > 1 else "AUC", f"{curve.auc:.4f}"),
            figure("Gini", f"{curve.gini:.4f}"),
        ],
        "reading": curve.reading,
        "notes": list(curve.notes),
        "best": _point(best, "Youden J", best.youden),
        "closest": _point(closest, "Distance", closest.objective),
        "target": target,
        "lines": [_line(scenario, scenario is active) for scenario in scenarios],
        "description": (
            f"ROC curve of {active.name} through {counted(len(curve.fpr), 'point')}. "
            f"AUC {curve.auc:.4f}. Best Youden J {best.youden:.4g}, at {best.condition}."
        ),
        "differences": differences(scenarios) if len(scenarios) > 1 else None,
        "working": working(curve, best, closest),
    }


def _line(scenario: Scenario, is_active: bool) -> Block:
    curve = scenario.analysis.curve
    return roc_line(
        scenario.name,
        curve._counts,
        colour=scenario.colour,
        strong=is_active,
        shaded=is_active,
        dots=is_active and len(curve.fpr) <= _MOST_DOTS,
    )


def _point(point: OperatingPoint, merit: str, value: Any) -> Block:
    figures = [
        figure("Sensitivity", percent(point.sensitivity)),
        figure("Specificity", percent(point.specificity)),
        figure(merit, cell(value)),
    ]
    if point.prevalence is not None:
        figures += [figure("PPV", percent(point.ppv)), figure("NPV", percent(point.npv))]
    others = len(point.ties) - 1
    tied = f", tied with {counted(others, 'other')}" if others else ""
    return {"at": [point.fpr, point.tpr], "where": point.condition + tied, "figures": figures}
