"""Several cutoffs of one score, and the zones between them."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from rocline.analyses.curve.point import OperatingPoint, best_point, point_at
from rocline.errors import InputError, option
from rocline.inference.confusion import Confusion
from rocline.inference.design import to_design
from rocline.inference.estimate import Estimate, Estimates, limits
from rocline.measures.criteria import Limited
from rocline.phrasing import cell, ci_title, number, percent, rate
from rocline.ranking.counts import Counts
from rocline.results import Result, Table, Tabular
from rocline.sections import Section

MOST_CUTOFFS = 100
_NAMES_OF_THREE = ("Rule in", "Grey zone", "Rule out")
_AT_CUTOFFS = ("sensitivity", "specificity", "ppv", "npv")


@dataclass(frozen=True, repr=False)
class Zone(Result):
    """The cases between two cutoffs. A zone without cases has no estimates.

    `likelihood_ratio` is the zone's share of the positives over its share of the negatives, and
    `probability` is the chance that a case in it is positive.
    """

    name: str
    condition: str
    positives: float
    negatives: float
    share: float
    likelihood_ratio: Estimate | None
    probability: Estimate | None


@dataclass(frozen=True, repr=False, eq=False)
class Zones(Tabular):
    """The cutoffs, as `points` with their `intervals`, and the `zones`, all from the strictest."""

    points: tuple[OperatingPoint, ...]
    intervals: tuple[Estimates, ...]
    zones: tuple[Zone, ...]
    grey_share: float  # of the cases, between the strictest and the laxest cutoff
    prevalence: float | None  # if one was given
    level: float
    notes: tuple[str, ...]

    @property
    def table(self) -> Table:
        """A row per zone."""
        plain = ("name", "condition", "positives", "negatives", "share")
        return Table.of_rows(
            [
                {part: getattr(zone, part) for part in plain}
                | {
                    name + suffix: getattr(getattr(zone, name), part, None)
                    for name in ("likelihood_ratio", "probability")
                    for part, suffix in (("value", ""), ("low", "_low"), ("high", "_high"))
                }
                for zone in self.zones
            ]
        )

    def sections(self, score: str = "score") -> Iterator[Section]:
        ci = ci_title(self.level)
        rows = [
            [
                point.condition_on(score),
                *(
                    text
                    for part in _AT_CUTOFFS[:2]
                    for text in (rate(getattr(point, part)), limits(found.get(part), rate))
                ),
                *(rate(getattr(point, part)) for part in _AT_CUTOFFS[2:]),
            ]
            for point, found in zip(self.points, self.intervals, strict=True)
        ]
        head = ("Positive if", "Sens.", ci, "Spec.", ci, "PPV", "NPV")
        yield Section(f"Cutoffs of {score}", head, rows)
        rows = [
            [
                *(zone.name, zone.condition, cell(zone.positives), cell(zone.negatives)),
                rate(zone.share),
                number(getattr(zone.likelihood_ratio, "value", None)),
                limits(zone.likelihood_ratio),
                rate(getattr(zone.probability, "value", None)),
            ]
            for zone in self.zones
        ]
        titles = ("", score, "Pos", "Neg", "Share", "LR", ci, "Risk")
        yield Section(f"Zones of {score}", titles, rows, names=2).saying(
            f"{percent(self.grey_share)} of cases lie between the cutoffs." * (len(rows) > 2),
            "LR is the interval likelihood ratio, and Risk the share of a zone that is positive.",
            f"Shares and risks hold at prevalence {percent(self.prevalence)}."
            * (self.prevalence is not None),
        )


def zones(
    counts: Counts,
    given: Iterable[Any],
    prevalence: float | None,
    level: float,
    notes: tuple[str, ...] = (),
    rule: str = "given threshold",
) -> Zones:
    """The zones that some thresholds, in any order, cut the scores into."""
    if counts.scores is None:
        raise InputError("A curve from points has no thresholds, and so no zones.")
    if isinstance(given, str) or not isinstance(given, Iterable):
        given = [given]
    thresholds = [each.item() if hasattr(each, "item") else each for each in given]
    if not 1 <= len(thresholds) <= MOST_CUTOFFS or len(set(thresholds)) < len(thresholds):
        raise InputError(f"{option('thresholds')} takes 1 to {MOST_CUTOFFS} different values.")
    design = to_design(counts, least=1)
    ordered = sorted(thresholds, key=counts.point_at)
    if counts.levels is None:  # for thresholds with no case between them
        ordered.sort(reverse=counts.direction == "higher")
    edges = [0, *map(counts.point_at, ordered), len(counts.tp) - 1]
    within = [counts.condition(threshold) for threshold in ordered]
    beyond = [f"{'<' if text[0] == '>' else '>'}{text[2:]}" for text in within]
    names = _NAMES_OF_THREE if len(ordered) == 2 else [""] * (len(ordered) + 1)
    share_pos = prevalence or counts.prevalence or 0.0
    found = []
    for place, (start, stop) in enumerate(itertools.pairwise(edges)):
        pos, neg = (totals.item(stop) - totals.item(start) for totals in (counts.tp, counts.fp))
        share = share_pos * pos / counts.total_pos + (1 - share_pos) * neg / counts.total_neg
        own = Confusion(design, stop, start).intervals(level, prevalence)
        condition = " and ".join([*within[place : place + 1], *beyond[:place][-1:]])
        amounts = (
            (pos, neg) if counts.exact else (pos * counts.weight_unit, neg * counts.weight_unit)
        )
        found.append(
            Zone(names[place], condition, *amounts, share, own.get("lr_positive"), own.get("ppv"))
        )
    if empty := [zone.condition for zone in found if not zone.share]:
        notes += (f"No case is {', or '.join(empty)}, so there is no likelihood ratio there.",)
    points = tuple(point_at(counts, threshold, prevalence, rule) for threshold in ordered)
    intervals = tuple(point.intervals(level) for point in points)
    grey_share = sum(zone.share for zone in found[1:-1])
    return Zones(points, intervals, tuple(found), float(grey_share), prevalence, level, notes)


def grey_zone(
    counts: Counts, rule_out: float, rule_in: float, prevalence: float | None, level: float
) -> Zones:
    """The zones of the best cutoffs that have a least sensitivity and a least specificity."""
    limits = (
        Limited(prevalence=None, min_sensitivity=rule_out),
        Limited(prevalence=None, min_specificity=rule_in),
    )
    lax, strict = (best_point(counts, limit) for limit in limits)
    thresholds = [lax.threshold, strict.threshold]
    notes: tuple[str, ...] = (
        "The rule-out and rule-in cutoffs were chosen on these data, and will do less well on new "
        "data.",
    )
    if lax.specificity >= rule_in:
        thresholds.pop()
        notes += ("One cutoff meets both limits, so there is no grey zone.",)
    return zones(counts, thresholds, prevalence, level, notes, "chosen to rule in or out")
