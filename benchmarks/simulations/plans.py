"""Sample sizes and power."""

from __future__ import annotations

import numpy as np

import rocline

from simulations._runs import each, percent, table
from simulations._studies import labels, separation

PLANS = [
    {"auc": 0.65},
    {"auc": 0.75, "ratio": 4, "power": 0.9},
    {"auc": 0.85, "null": 0.75, "alternative": "greater", "spread": 2},
    {"auc": 0.96, "null": 0.9},
    {"auc": 0.85, "versus": 0.75, "correlation": 0.6},
    {"auc": 0.95, "versus": 0.9, "correlation": 0.3, "ratio": 2, "power": 0.9},
    {"auc": 0.85, "versus": 0.7, "unpaired": True},
    {"auc": 0.9, "width": 0.1},
]


def plan_cell(options, runs, rng):
    plan, spread = rocline.power(**options), options.get("spread", 1)
    y, correlation, results = labels(plan.n_pos, plan.n_neg), plan.correlation or 0, []
    for _ in range(runs):
        noise = rng.multivariate_normal([0, 0], [[1, correlation], [correlation, 1]], len(y))
        a, b = (
            column * np.where(y, spread, 1) + y * separation(auc, spread)
            for column, auc in zip(noise.T, (plan.auc, plan.versus or 0.5), strict=True)
        )
        curve = rocline.roc(y, a)
        if plan.design == "one curve":
            test, interval = curve.auc_test(plan.null, plan.alternative), curve.auc_interval()
        elif plan.design == "paired":
            test = interval = rocline.compare(y, {"a": a, "b": b}).pairs[0]
        else:
            test = interval = rocline.compare_unpaired({"a": curve, "b": rocline.roc(y, b)}).pairs[
                0
            ]
        results.append([test.p_value < plan.alpha, interval.high - interval.low])
    power, width = np.mean(results, axis=0)
    return [
        f"`{', '.join(f'{name}={value!r}' for name, value in options.items())}`",
        f"{plan.n_pos}+{plan.n_neg}",
        f"{percent(plan.power)}, {percent(power)}",
        f"{plan.width:.3f}, {width:.3f}",
    ]


def run(effort):
    """Planned power and interval width beside what studies of that size get."""
    header = ["Plan", "Cases", "Power: planned, simulated", "Width: planned, simulated"]
    table(header, each(plan_cell, PLANS, round(2000 * effort)))
