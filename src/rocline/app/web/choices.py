"""Turn the data view's controls into the request that the command line would make."""

from __future__ import annotations

import math
from typing import Any

from rocline.app.options import Request
from rocline.app.web.forms import FieldError, Form, blaming
from rocline.errors import InputError
from rocline.inputs.typed import typed_number

_OPTIONAL = (
    *("sheet", "decimal", "label", "positive", "positives", "negatives", "total"),
    *("weight", "frequency", "cluster"),
)
PRESETS = ("balanced", "screening", "few-alarms", "cost")


def still_to_choose(choices: Form) -> str:
    """The next step for the user, or nothing once the choices are complete."""
    if choices.text("shape") == "grades":
        if not (choices.text("positives") and (choices.text("negatives") or choices.text("total"))):
            return "Choose the columns that count the positives, and the negatives or all cases."
    elif not choices.text("label"):
        return "Choose the label: the column that says what really happened."
    if not choices.texts("scores"):
        return "Tick at least one score."
    if choices.text("label") and choices.flag("ask_positive"):
        return "Choose the positive class: the one that the scores should find."
    return ""


def to_request(choices: Form) -> Request:
    """The analysis at the default cutoff."""
    classes = choices.texts("classes")
    if any(classes) and not all(classes):
        raise InputError("Choose the class of every score, or leave them all “by name”.")
    optional: dict[str, Any] = {name: choices.text(name) or None for name in _OPTIONAL}
    if choices.texts("by") and choices.text("period"):
        optional["period"] = choices.choice("period", ("month", "quarter", "year"))
    return Request.of(
        **optional,
        scores=choices.texts("scores"),
        lower=choices.texts("lower"),
        order=choices.text("order") or None,
        multiclass=choices.flag("multiclass"),
        classes=classes if any(classes) else (),
        by=choices.texts("by"),
        level=choices.rate("level", "Confidence level") or Request.level,
    )


def preset_options(cutoff: Form) -> dict[str, Any]:
    """The fields of a request that a preset stands for."""
    preset = cutoff.choice("rule", PRESETS)
    if preset == "cost":
        return {name: _cost(cutoff, name) for name in ("cost_fp", "cost_fn")}
    if preset == "balanced":
        return {}
    name = "min_sensitivity" if preset == "screening" else "min_specificity"
    least = cutoff.rate(name, f"Least {name.removeprefix('min_')}")
    if least is None:
        raise FieldError.at(name, "Give a rate, such as 95%.")
    return {name: least}


def _cost(cutoff: Form, name: str) -> float:
    with blaming(name):
        cost = typed_number(cutoff.text(name), "The cost")
    if not 0 < cost < math.inf:
        raise FieldError.at(name, "A cost is a number above 0, such as 5 or 0.5.")
    return cost
