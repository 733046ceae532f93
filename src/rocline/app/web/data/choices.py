"""The page's controls, which are the declared options, and the request that they add up to."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from typing import Any, TypeVar

from rocline.app.declaring import Declared, Option, items_of
from rocline.app.options import Outputs, OwnSetting, Request
from rocline.app.web.blocks import Block
from rocline.app.web.forms import Form, blaming
from rocline.errors import option
from rocline.inputs.typed import typed_items

DeclaredT = TypeVar("DeclaredT", bound=Declared)

_SHOWN = ("name", "kind", "title", "help", "heading", "choices", "many", "pair", "default")


def controls() -> list[Block]:
    """What the page needs to build a control for each option."""
    declared = (*Request.options().values(), *Outputs.options().values())
    reading = Request().reading()
    return [
        {part: getattr(each, part) for part in _SHOWN} | {"reads": each.name in reading}
        for each in declared
        if each.on_page
    ]


def chosen(declaring: type[DeclaredT], choices: Form) -> DeclaredT:
    """The options that the controls are set to. A refusal points to its control."""
    given = {}
    for declared in declaring.options().values():
        with blaming(declared.name):
            if declared.on_page and (value := _typed(declared, choices)):
                given[declared.name] = value
                declaring.of(**{declared.name: value})
    return declaring.of(**given)


def as_controls(options: Mapping[str, Any]) -> Block:
    """Options, as the controls hold them."""
    return {
        name: value if isinstance(value, bool) else [str(item) for item in items_of(value, name)]
        for name, value in options.items()
    }


def still_to_choose(request: Request, form: Form) -> str:
    """The next step for the user, or nothing once the choices are complete."""
    parts = {declared.name for declared, _ in request.columns()}
    if parts <= {"scores", "lower", "by"}:
        return "Choose the label: the column that says what really happened."
    if not request.scores and request.positive_scores is None:
        return "Tick at least one score."
    if request.label and form.flag("ask_positive"):
        return "Choose the positive class: the one that the scores should find."
    return ""


def with_rules(request: Request, rules: Mapping[str, Mapping[str, Any]]) -> Request:
    """The request with the rule that the explorer has set for each of these scores."""
    if not rules:
        return request
    first, *others = rules.values()
    is_shared = len(rules) == len(request.scores) and all(rule == first for rule in others)
    if is_shared:
        return dataclasses.replace(request.without_rules(), **first)
    kept = [each for each in request.own if each.score not in rules]
    own = (OwnSetting(score, *each) for score, rule in rules.items() for each in rule.items())
    shared = any(request.options()[name].per_score for name in request.given())
    default = {} if shared or len(rules) == len(request.scores) else {"cutoff": "youden"}
    return dataclasses.replace(request, own=(*kept, *own), **default)  # type: ignore[arg-type]


def _typed(declared: Option, choices: Form) -> Any:
    if declared.kind == "switch":
        return choices.flag(declared.name)
    values = [text for text in choices.texts(declared.name) if text.strip()]
    if declared.kind in ("number", "rate", "whole") and (declared.many or declared.pair):
        return [item for text in values for item in typed_items(text, option(declared.name))]
    return values if declared.many else next(iter(values), None)
