"""Intervals and paired tests from influences under censoring, and how a paper describes them."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from rocline.analyses.survival import references
from rocline.errors import InputError
from rocline.inference import literature
from rocline.inference.bounds import Share, wald_bounds
from rocline.inference.censoring import Floats, Timeline
from rocline.inference.contrasts import Hypothesis, Pair, contrast, with_holm
from rocline.inference.estimate import Estimate
from rocline.inference.formulas import Formula, published_method, wilson_method, zero_variance_note
from rocline.inputs.follow_up import Codes
from rocline.methods import Method
from rocline.phrasing import listed

MOST_MARKERS = 50


class Metric(NamedTuple):
    """How a metric's variance is found, and what limits its precision."""

    variance: Method
    scarce: str


_INFLUENCE = "the influence-function variance"
AT_HORIZON = Metric(
    Method(
        _INFLUENCE,
        "the variance of the influence function of Blanche et al. (2013), which allows for "
        "estimating the weights",
        references.BLANCHE,
    ),
    "the number of cases or of controls, whichever is smaller",
)
RATE_AT_HORIZON = AT_HORIZON._replace(
    scarce="the size of its denominator, times its typical weight for censoring over that of a "
    "row followed past the horizon"
)
OF_PAIRS = Metric(
    Method(
        "the infinitesimal jackknife variance",
        "the infinitesimal jackknife variance (Therneau and Atkinson, 2023), which takes any "
        "weights as known",
        references.THERNEAU,
    ),
    "the number of earlier or of later members of the pairs, whichever is smaller",
)


@dataclasses.dataclass(frozen=True)
class Precision:
    """The default intervals and tests, or the normal ones of R's packages if `asked.classical`."""

    timeline: Timeline
    metric: Metric
    asked: Hypothesis

    def __post_init__(self) -> None:
        if self.timeline.cluster is not None and self.timeline.n_units < 2:
            raise InputError("An interval needs at least two clusters, but every row is in one.")

    @property
    def _variance(self) -> Method:
        own = self.metric.variance
        if self.timeline.cluster is None:
            return own
        wording = f"{own.wording}, with the influences summed within clusters"
        return Method(f"{own}, clustered", wording, *own.references)

    @functools.cached_property
    def interval_method(self) -> Method:
        variance = self._variance
        if not self.asked.classical:
            return wilson_method(
                variance,
                self.metric.scarce,
                weighted=True,
                clustered=self.timeline.cluster is not None,
            )
        return published_method("delong", variance)

    @functools.cached_property
    def test_method(self) -> Method:
        if self.asked.classical:
            return self.interval_method
        variance = self._variance
        units = "" if self.timeline.cluster is None else ", counted in clusters"
        return Method(
            f"Student's t on {variance}",
            f"Student's t on k - 1 degrees of freedom, with k/(k - 1) times {variance.wording}, "
            f"where k is {self.metric.scarce}, by Kish's (1965) formula{units}",
            *variance.references,
            literature.KISH,
            published=False,
        )

    def estimate(self, share: Share) -> Estimate:
        """The interval of one metric."""
        formula: Formula = "delong" if self.asked.classical else "wilson"
        notes = () if share.variance else (zero_variance_note(formula),)
        found = share.estimate(self.asked.level, self.interval_method, notes)
        if not self.asked.classical:
            return found
        low, high = map(float, wald_bounds(share.value, share.variance, self.asked.level))
        return dataclasses.replace(found, low=low, high=high)

    def pairs(
        self, found: Mapping[str, tuple[float, Floats]], units: float, correction: float = 1.0
    ) -> tuple[Pair, ...]:
        """The difference of each two markers, given their values and influences."""
        df = None if self.asked.classical else max(units - 1, 1.0)
        correction *= 1 if df is None else 1 + 1 / df
        names, pairs = list(found), []
        for first, second in self.asked.places(names):
            both = names[first], names[second]
            (a, of_a), (b, of_b) = map(found.__getitem__, both)
            variance = self.timeline.variance(of_a - of_b) * correction
            pairs.append(contrast(both, a - b, variance, self.asked, self.test_method, df=df))
        return with_holm(pairs) if pairs else ()


def codes_sentence(codes: Codes) -> str:
    """How the event column was read."""
    kinds = {"the event": [codes.event], "censored": codes.censored, "competing": codes.competing}
    read = "; ".join(f"{kind}, {listed(own)}" for kind, own in kinds.items() if own)
    return f"Codes: {read}."


def marker_notes(name: str, estimates: Sequence[Estimate]) -> tuple[str, ...]:
    """What is suspect in one marker's estimates."""
    notes = list(dict.fromkeys(note for each in estimates for note in each.notes))
    if all(each.value < 0.5 for each in estimates):
        notes.append(
            "The score does worse than chance. If it predicts survival, and not risk, its "
            "direction should be reversed."
        )
    return tuple(f"{name}: {note}" if name else note for note in notes)
