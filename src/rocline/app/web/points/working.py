"""The arithmetic behind a published curve's figures, step by step."""

from __future__ import annotations

import numpy as np

from rocline.analyses.curve.point import OperatingPoint
from rocline.analyses.curve.roc import Roc
from rocline.app.web.blocks import Block, table
from rocline.phrasing import counted

_MOST_ROWS = 200
_MINUS, _TIMES = "\u2212", "\u00d7"


def working(curve: Roc, best: OperatingPoint, closest: OperatingPoint) -> Block:
    """Each trapezoid with its formula, then the formulas of the other figures."""
    x, y = curve.fpr, curve.tpr
    areas = np.diff(x) * (y[1:] + y[:-1]) / 2
    totals = areas.cumsum()
    rows = [
        (
            str(step + 1),
            f"({x[step]:g}, {y[step]:g}) to ({x[step + 1]:g}, {y[step + 1]:g})",
            f"({x[step + 1]:g} {_MINUS} {x[step]:g}) {_TIMES} ({y[step]:g} + {y[step + 1]:g}) / 2",
            f"{areas[step]:.6f}",
            f"{totals[step]:.6f}",
        )
        for step in range(min(len(areas), _MOST_ROWS))
    ]
    if rest := len(areas) - len(rows):
        others = f"{areas[_MOST_ROWS:].sum():.6f}"
        rows.append(("…", counted(rest, "more trapezoid"), "", others, f"{totals[-1]:.6f}"))
    formula = f"(FPR₂ {_MINUS} FPR₁) {_TIMES} (TPR₁ + TPR₂) / 2"
    steps = [
        ("AUC", "sum of the trapezoids", "", f"{curve.auc:.4f}"),
        (
            "Gini",
            f"2 {_TIMES} AUC {_MINUS} 1",
            f"2 {_TIMES} {curve.auc:g} {_MINUS} 1",
            f"{curve.gini:.4f}",
        ),
        (
            "Best Youden J",
            f"largest TPR {_MINUS} FPR",
            f"{best.tpr:g} {_MINUS} {best.fpr:g}",
            f"{best.youden:.4f}",
        ),
        (
            "Closest to corner",
            f"least √(FPR² + (1 {_MINUS} TPR)²)",
            f"√({closest.fpr:g}² + (1 {_MINUS} {closest.tpr:g})²)",
            f"{closest.objective:.4f}",
        ),
    ]
    return {
        "trapezoids": table(("Trapezoid", "Points", formula, "Area", "Sum so far"), rows, words=3),
        "formulas": table(("Figure", "Formula", "Here", "Result"), steps, words=3),
    }
