"""The arithmetic behind a published curve's numbers, step by step."""

from __future__ import annotations

import numpy as np

from rocline.app.published.curve import Published
from rocline.phrasing import cell, fixed
from rocline.sections import LazyRows, Section

_MINUS, _TIMES = "\u2212", "\u00d7"


def working(published: Published) -> list[Section]:
    """The points, each trapezoid with its formula, and then the other formulas."""
    return [_points(published), _trapezoids(published), _formulas(published)]


def _points(published: Published) -> Section:
    curve, added = published.curve, published.curve.added_points

    def spell(point: int) -> list[str]:
        x, y = curve.fpr[point], curve.tpr[point]
        name = "added corner" if point in added else str(point + (0 not in added))
        return [name, published.cutoffs[point], *(f"{v:.10g}" for v in (x, y)), cell(y - x)]

    head = ("Point", "Cutoff", "FPR", "TPR", "Youden J")
    return Section("Points", head, LazyRows(len(curve.fpr), spell), names=2)


def _trapezoids(published: Published) -> Section:
    x, y = published.curve.fpr, published.curve.tpr
    areas = np.diff(x) * (y[1:] + y[:-1]) / 2
    totals, auc = areas.cumsum(), published.curve.auc
    # Enough that a student who rounds the last sum gets the AUC that is shown.
    decimals = next((d for d in range(6, 14) if cell(float(fixed(auc, d))) == cell(auc)), 14)

    def spell(step: int) -> list[str]:
        x1, x2, y1, y2 = (f"{rate:.10g}" for rate in (*x[step : step + 2], *y[step : step + 2]))
        return [
            str(step + 1),
            f"({x1}, {y1}) to ({x2}, {y2})",
            f"({x2} {_MINUS} {x1}) {_TIMES} ({y1} + {y2}) / 2",
            fixed(areas[step], decimals),
            fixed(totals[step], decimals),
        ]

    formula = f"(FPR₂ {_MINUS} FPR₁) {_TIMES} (TPR₁ + TPR₂) / 2"
    head = ("Trapezoid", "Points", formula, "Area", "Sum so far")
    return Section("Trapezoids", head, LazyRows(len(areas), spell), names=3).saying(
        "Straight lines join the points, so the area under the curve is a row of trapezoids: "
        "each is its width times its mean height."
    )


def _formulas(published: Published) -> Section:
    curve, best, closest = published.curve, published.best, published.closest
    steps = [
        ("AUC", "sum of the trapezoids", "", curve.auc),
        (
            "Gini",
            f"2 {_TIMES} AUC {_MINUS} 1",
            f"2 {_TIMES} {curve.auc:.10g} {_MINUS} 1",
            curve.gini,
        ),
        (
            "Best Youden J",
            f"largest TPR {_MINUS} FPR",
            f"{best.tpr:.10g} {_MINUS} {best.fpr:.10g}",
            best.youden,
        ),
        (
            "Closest to corner",
            f"least √(FPR² + (1 {_MINUS} TPR)²)",
            f"√({closest.fpr:.10g}² + (1 {_MINUS} {closest.tpr:.10g})²)",
            closest.objective,
        ),
    ]
    rows = [(*words, cell(value)) for *words, value in steps]
    return Section("Formulas", ("Measure", "Formula", "Here", "Result"), rows, names=3)
