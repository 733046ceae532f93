"""Sample size and power for a sensitivity or a specificity, and what all plans share."""

from __future__ import annotations

import bisect
import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from scipy import special

from rocline.errors import InputError, option
from rocline.inference import literature
from rocline.inference.bounds import wilson_limit
from rocline.inference.p_values import CLAIMS, Alternative, critical_z
from rocline.inputs.numbers import to_rate, to_whole
from rocline.methods import Method
from rocline.phrasing import cell, ci_title, counted, percent
from rocline.ranking.counts import ROUNDING
from rocline.results import Result
from rocline.sections import Section

MOST_CASES = 10**9
_USUAL_POWER = 0.8
_WILSON = Method(
    "Wilson's interval", "the width of Wilson's (1927) interval at the true rate", literature.WILSON
)
_BUDERER = Method("Buderer's formula", "Buderer's (1996) normal formula", literature.BUDERER)
_EXACT = Method("exact binomial test", "the exact power of the exact binomial test")
_SAWTOOTH = 200  # larger sizes that are tried, since exact power does not rise steadily


@dataclass(frozen=True, repr=False, kw_only=True)
class RatePlan(Result):
    """The cases that a sensitivity or a specificity needs. What was not asked for is None."""

    rate: str
    value: float
    n_pos: int | None
    n_neg: int | None
    n_total: int | None  # to enrol, so as to expect that many at `prevalence`
    prevalence: float | None
    power: float | None
    width: float
    null: float | None
    alpha: float
    alternative: Alternative
    method: Method
    notes: tuple[str, ...] = ()

    def sections(self) -> Iterator[Section]:
        rows = [("Assuming", f"{self.rate} {percent(self.value)}")]
        if self.n_total is not None:
            rows.append(("Enrol", f"{self.n_total:,}, at prevalence {percent(self.prevalence)}"))
        if self.power is not None:
            claim = f"{self.rate} {CLAIMS[self.alternative]} {percent(self.null)}"
            rows.append(("Test", f"{claim}, at alpha {self.alpha:g}"))
            rows.append(("Power", percent(min(self.power, 0.9999))))
        rows += [(f"{ci_title(1 - self.alpha)} width", cell(self.width)), ("Method", self.method)]
        title = counted(self.n_pos or self.n_neg or 0, "positive" if self.n_pos else "negative")
        yield Section(title, rows=rows, names=2)


def rate_plan(
    name: str,
    value: Any,
    size: int | None,
    method: str | None,
    *,
    null: float | None,
    power: float | None,
    width: float | None,
    prevalence: float | None,
    alpha: float,
    alternative: Alternative,
) -> RatePlan:
    """The plan for the rate of that name, among `size` cases of its class if that is given."""
    rate, z = to_rate(value, name, ends=False), critical_z(1 - alpha)
    own = "n_pos" if name == "sensitivity" else "n_neg"
    if method not in (None, "buderer"):
        raise InputError(f"A rate has no method {method!r}. Leave it out, or use 'buderer'.")
    if null is None:
        sided = None if alternative == "two-sided" else alternative
        refuse_with(f"a plan without {option('null_rate')}", power=power, alternative=sided)
    else:
        refuse_with(option("null_rate"), method=method)
        null = to_rate(null, "null_rate", ends=False)

    def width_at(cases: int) -> float:
        if method:
            return 2 * z * math.sqrt(rate * (1 - rate) / cases)
        return float(wilson_limit(rate, cases, z) - wilson_limit(rate, cases, -z))

    def power_at(cases: int) -> float:
        assert null is not None
        tails = {"greater": [(rate, null)], "less": [(1 - rate, 1 - null)]}
        sides = tails.get(alternative) or [*tails["greater"], *tails["less"]]
        return sum(_upper_power(*side, cases, alpha / len(sides)) for side in sides)

    if size is not None:
        refuse_with(option(own), power=power, width=width)
        size = to_whole(size, own, 1, MOST_CASES)
    elif width is not None:
        refuse_with(option("width"), power=power)
        widest = to_rate(width, "width", ends=False)
        size = fewest(lambda cases: width_at(cases) <= widest)
    elif null is not None:
        require_effect(f"a {name} of {rate:g}", rate - null, alternative, "null_rate")
        goal = to_power(power, alpha)
        size = fewest(lambda cases: power_at(cases) >= goal)
        while short := [n for n in range(size, size + _SAWTOOTH) if power_at(n) < goal]:
            size = short[-1] + 1
    else:
        raise InputError(
            f"Say what the study is to achieve: {option('width', '0.1')} for the interval, or "
            f"{option('null_rate', '0.8')} for a test."
        )
    total = None
    if prevalence is not None:
        prevalence = to_rate(prevalence, "prevalence", ends=False)
        total = math.ceil(
            size / (prevalence if own == "n_pos" else 1 - prevalence) * (1 - ROUNDING)
        )
    return RatePlan(
        rate=name,
        value=rate,
        n_pos=size if own == "n_pos" else None,
        n_neg=size if own == "n_neg" else None,
        n_total=total,
        prevalence=prevalence,
        power=None if null is None else power_at(size),
        width=width_at(size),
        null=null,
        alpha=alpha,
        alternative=alternative,
        method=_BUDERER if method else _WILSON if null is None else _EXACT,
    )


def to_power(power: float | None, alpha: float) -> float:
    """Check the power to aim for."""
    goal = _USUAL_POWER if power is None else to_rate(power, "power", ends=False)
    if goal <= alpha:
        raise InputError(f"{option('power', f'{goal:g}')} is no more than chance gives. Try 0.8.")
    return goal


def fewest(suffices: Callable[[int], bool]) -> int:
    """The least number of cases, from 2 up, that suffices."""
    if not suffices(MOST_CASES):
        raise InputError(f"That would take more than {MOST_CASES:,} cases. Ask for less.")
    return bisect.bisect_left(range(MOST_CASES), True, 2, key=suffices)


def require_effect(truth: str, effect: float, alternative: Alternative, null: str = "null") -> None:
    """Refuse to plan for a truth under which the test should not reject."""
    if {"two-sided": abs(effect), "greater": effect, "less": -effect}[alternative] < ROUNDING:
        raise InputError(
            f"At {truth} the null hypothesis is true, so no sample size gives power. "
            f"Check {option(null)} and {option('alternative')}."
        )


def refuse_with(reason: str, **options: object) -> None:
    """Refuse any of the options that was given, since it would be ignored."""
    for name, value in options.items():
        if value is not None:
            raise InputError(f"{option(name)} does not go with {reason}. Leave it out.")


def _upper_power(rate: float, null: float, cases: int, alpha: float) -> float:
    most = bisect.bisect_left(
        range(cases), True, key=lambda k: bool(special.bdtrc(k, cases, null) <= alpha)
    )
    return float(special.bdtrc(most, cases, rate))
