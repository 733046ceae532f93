"""Read the fields of the points view, and put each problem beside its field, with its remedies."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from rocline.app.published.analysis import PointsAnalysis, distinct_names
from rocline.app.published.curve import Published, Settings, to_published
from rocline.app.web.forms import FieldError, Form, Remedy, blaming
from rocline.errors import InputError
from rocline.inputs.points import rates_in_range, to_points, typed_cases

T = TypeVar("T")

MOST_SCENARIOS = 8
_CASES = {"n_pos": "positives", "n_neg": "negatives"}
_REMEDIES = {
    ("percent", True): "Read as percentages",
    ("percent", False): "Read as fractions",
    ("specificity", True): "Read the first list as specificity",
    ("specificity", False): "Read the first list as FPR",
}


class Typed:
    """The `analysis` of all that is usable, unless the scenario in hand is not; and `problems`."""

    def __init__(self, form: Form) -> None:
        scenarios, active = form.parts("scenarios"), form.whole("active")
        if not 0 <= active < len(scenarios) <= MOST_SCENARIOS:
            raise InputError(f"The calculator holds 1 to {MOST_SCENARIOS} scenarios. Remove some.")
        self.problems: list[InputError] = []
        percent = scenarios[active].flag("percent")
        self._settings = Settings(
            self._attempt(lambda: _target(form, percent)),
            self._attempt(lambda: form.prevalence(percent=percent)),
            form.rate("level", "Confidence level") or Settings().level,
        )
        curves = {}
        for place, name in enumerate(distinct_names([own.text("name") for own in scenarios])):
            known = len(self.problems)
            if curve := self._curve(scenarios[place], name, place):
                curves[place] = curve
            if place != active and self.problems[known:]:
                error = self.problems[known].within(name if curve else f"{name} is left out")
                show = Remedy(f"Show {name}", {"active": place})
                self.problems[known:] = [FieldError.at("", error.marked, show)]
        focus = curves.get(active)
        self.analysis = None if focus is None else PointsAnalysis(list(curves.values()), focus)

    def _attempt(self, read: Callable[[], T]) -> T | None:
        try:
            return read()
        except InputError as error:
            self.problems.append(error)
            return None

    def _curve(self, form: Form, name: str, colour: int) -> Published | None:
        """Half-typed cutoffs or numbers of cases leave the curve standing."""
        lists = {field: form.text(field) for field in ("fpr", "tpr")}
        reading = {flag: form.flag(flag) for flag in ("percent", "specificity")}
        try:
            points = to_points(*lists.values(), **reading)
        except InputError as error:
            field, remedies = _list_at_fault(lists, reading), _remedies(lists, reading)
            self.problems.append(FieldError.at(field, error.marked, *remedies))
            return None
        cases = self._attempt(lambda: _cases(form)) or {}
        about: dict[str, Any] = {"name": name, "colour": colour, **cases}
        try:
            return to_published(points, self._settings, cutoffs=form.text("cutoffs"), **about)
        except InputError as error:
            clear = Remedy("Clear the cutoffs", {"cutoffs": ""})
            self.problems.append(FieldError.at("cutoffs", error.marked, clear))
            return to_published(points, self._settings, **about)


def _target(form: Form, percent: bool) -> tuple[float, float] | None:
    fpr = form.rate("target_fpr", "Target FPR", percent=percent)
    tpr = form.rate("target_tpr", "Target TPR", percent=percent)
    if fpr is None and tpr is None:
        return None
    if fpr is None or tpr is None:
        empty = "fpr" if fpr is None else "tpr"
        raise FieldError.at(f"target_{empty}", f"The target needs its {empty.upper()} too.")
    return fpr, tpr


def _cases(form: Form) -> dict[str, int | None]:
    cases = {}
    for field, noun in _CASES.items():
        with blaming(field):
            cases[field] = typed_cases(form.text(field), f"The number of {noun}")
    for field, noun in _CASES.items():
        if cases[field] is None and any(cases.values()):
            raise FieldError.at(field, f"Intervals need the number of {noun} too.")
    return cases


def _list_at_fault(lists: dict[str, str], reading: dict[str, bool]) -> str:
    """The first list that cannot be read, or else the shorter."""
    sizes = {}
    for field, text in lists.items():
        try:
            sizes[field] = len(rates_in_range(text, field, percent=reading["percent"]))
        except InputError:
            return field
    return "fpr" if sizes["fpr"] < max(sizes["tpr"], 1) else "tpr"


def _remedies(lists: dict[str, str], reading: dict[str, bool]) -> Iterator[Remedy]:
    """The one other way of reading the lists, if any, under which they make a curve."""
    for flags in (("percent",), ("specificity",), ("percent", "specificity")):
        changes = {flag: not reading[flag] for flag in flags}
        with contextlib.suppress(InputError):
            to_points(*lists.values(), **reading | changes)
            yield Remedy(". ".join(_REMEDIES[change] for change in changes.items()), changes)
            return
