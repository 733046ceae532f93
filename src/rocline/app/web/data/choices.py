"""The page's controls, which are the declared options, and the request that they add up to."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Mapping
from typing import Any, TypeVar

from rocline.app.declaring import Declared, Option, items_of
from rocline.app.options import Outputs, OwnSetting, Request
from rocline.app.web.blocks import Block
from rocline.app.web.forms import Form, blaming, in_page_words
from rocline.errors import option
from rocline.inputs.typed import typed_items
from rocline.io.layout.parts import PARTS

DeclaredT = TypeVar("DeclaredT", bound=Declared)

_SHOWN = ("name", "kind", "title", "choices", "many", "pair", "default", "per_score")


def controls() -> list[Block]:
    """What the page needs to build a control for each option."""
    declared = (*Request.options().values(), *Outputs.options().values())
    reading = Request().reading()
    return [
        {
            **{part: getattr(each, part) for part in _SHOWN},
            # What these leave out says how to type a command.
            "help": in_page_words(each.help.replace(" Repeatable.", "")),
            "heading": re.sub(r" \(.*?\)", "", each.heading),
            "reads": each.name in reading,
        }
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


def requested(choices: Form) -> Request:
    """The request of the controls. They give each score a direction, which some analyses share."""
    request = chosen(Request, choices)
    if request.lower and request.lower == request.scores and "lower" in unneeded(request):
        return dataclasses.replace(request, lower=(), direction="lower")
    return request


def unneeded(request: Request) -> list[str]:
    """The options that have no part in the kind of analysis that the choices point to."""
    options, given = Request.options(), request.given()
    selected = (options[name].selects for name in reversed(given))
    laid_out = (shape for shape, parts in reversed(PARTS.items()) if given.keys() & parts)
    shape = next(filter(None, (*selected, *laid_out)), "cases")
    return [name for name, each in options.items() if each.shapes and shape not in each.shapes]


def as_controls(options: Mapping[str, Any]) -> Block:
    """Options, as the controls hold them."""
    return {
        name: value if isinstance(value, bool) else [str(item) for item in items_of(value, name)]
        for name, value in options.items()
    }


def still_to_choose(request: Request, form: Form) -> str:
    """The next step for the user, or nothing once the choices are complete."""
    spare = unneeded(request)
    if "label" not in spare and not request.label:
        return "Choose the label: the column that says what really happened."
    if "scores" not in spare and not request.scores:
        return "Tick at least one score."
    if "label" not in spare and "positive" not in spare and form.flag("ask_positive"):
        return "Choose the positive class: the one that the scores should find."
    return ""


def with_rules(request: Request, rules: Mapping[str, Mapping[str, Any]]) -> Request:
    """The request with the rule that the explorer has set for each of these scores."""
    if not rules:
        return request
    # Whatever the form declares, these rules were set with the data in view.
    request = dataclasses.replace(request, prespecified=False)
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
