"""Harrell's and Uno's concordance of one score, or of several on the same rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import Any, Literal, Unpack

from rocline.analyses.pair_tables import pair_row, pairs_section
from rocline.analyses.survival import references
from rocline.analyses.survival.uncertainty import MOST_MARKERS, OF_PAIRS, Precision, marker_notes
from rocline.errors import InputError, option
from rocline.inference.censoring import Timeline
from rocline.inference.concordance import Comparable
from rocline.inference.contrasts import Hypothesis, Pair, to_hypothesis
from rocline.inference.estimate import Estimate, limits
from rocline.inference.p_values import Alternative
from rocline.inputs.follow_up import FollowUpOptions, to_follow_up
from rocline.inputs.markers import require_one, to_markers
from rocline.inputs.numbers import to_positive
from rocline.methods import Method, Statement
from rocline.phrasing import as_typed, cell, ci_title, counted, listed
from rocline.results import Table, Tabular
from rocline.sections import Section

Index = Literal["harrell", "uno"]

_INDEXES = {
    "harrell": Statement(
        "Harrell's C (Harrell et al., 1982) was the share of comparable pairs in which the earlier "
        "event had the riskier score. Tied scores counted half, tied event times were not "
        "compared, and a time censored at an event's was taken as later.",
        (references.HARRELL,),
    ),
    "uno": Statement(
        "Uno's C (Uno et al., 2011) weighted each comparable pair by the inverse square of the "
        "Kaplan-Meier probability of remaining uncensored just before its earlier event.",
        (references.UNO_2011,),
    ),
}


@dataclass(frozen=True, repr=False, kw_only=True)
class Concordance(Estimate):
    """A concordance `index`, from the pairs whose earlier member is one of `n_events` events."""

    index: Index
    horizon: float | None
    n_events: int

    @property
    def name(self) -> str:
        """Such as "Uno's C up to 1825"."""
        until = "" if self.horizon is None else f" up to {as_typed(self.horizon)}"
        return f"{self.index.capitalize()}'s C{until}"

    @property
    def statements(self) -> tuple[Statement, ...]:
        """What a paper says of the index and its interval."""
        own = _INDEXES[self.index]
        if self.horizon is not None:
            until = f" It counted events up to and including time {as_typed(self.horizon)}."
            own = own._replace(text=own.text + until)
        return own, self.method.stated("Intervals of C were found by {}.")

    @property
    def sentence(self) -> str:
        return f"{self.name}, from {counted(self.n_events, 'event')}: {super().sentence}"


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class ConcordanceComparison(Tabular):
    """One index of several scores. `method` is that of the differences in `pairs`."""

    pairs: tuple[Pair, ...]
    method: Method
    notes: tuple[str, ...]
    _markers: Mapping[str, Concordance]

    @property
    def markers(self) -> Mapping[str, Concordance]:
        """Each score's own estimate, by name."""
        return MappingProxyType(self._markers)

    @property
    def table(self) -> Table:
        """A row per pair."""
        return Table.of_rows(list(map(pair_row, self.pairs)))

    def _fields(self) -> dict[str, Any]:
        return {"markers": self._markers} | super()._fields()

    def sections(self) -> Iterator[Section]:
        first = next(iter(self._markers.values()))
        rows = [(name, cell(c.value), limits(c), cell(c.se)) for name, c in self._markers.items()]
        basis = f"From {counted(first.n_events, 'event')}. Intervals: {first.method}."
        yield Section(first.name, ("", "C", ci_title(first.level), "SE"), rows, [basis])
        pairs = [("", pair) for pair in self.pairs]
        yield pairs_section(f"Paired differences in {first.name}", pairs)


def concordance(
    time: Any,
    event: Any,
    score: Any,
    *,
    method: Index = "harrell",
    horizon: float | None = None,
    level: float = 0.95,
    published: bool = False,
    **options: Unpack[FollowUpOptions],
) -> Concordance:
    """The C index: the chance that, of two rows, the one with the earlier event scores higher.

    The value and its standard error are those of `concordance` in R's survival package, with
    `reverse=TRUE`. Competing events count as censored, which gives the cause-specific index.

    Args:
        time: The length of each row's follow-up.
        event: 0 for censored, 1 for the event, and other whole numbers for competing events.
        score: The marker or predicted risk. For a predicted time, pass `direction="lower"`.
        method: "harrell", or "uno", whose weights undo the effect of censoring.
        horizon: Count only the events up to and including this time. Uno's C is steadier with one.
        level: The confidence level.
        published: Give the symmetric interval, which covers less with few events.
        **options: Those of `survival`.

    Returns:
        An estimate with `value`, `se`, `low` and `high`.

    Examples:
        >>> time, event = [1, 2, 3, 4, 6, 7, 8, 9], [1, 0, 1, 1, 0, 1, 0, 0]
        >>> round(concordance(time, event, [9, 4, 7, 3, 5, 2, 1, 2]).value, 3)
        0.917

    References:
        Harrell FE, Califf RM, Pryor DB, Lee KL, Rosati RA (1982). JAMA 247:2543-2546.
        Uno H, Cai T, Pencina MJ, D'Agostino RB, Wei LJ (2011). Stat Med 30:1105-1117.
    """
    require_one(score, "compare_concordance")
    asked = to_hypothesis(level, classical=published)
    return _analyse(time, event, {"": score}, method, horizon, asked, options).markers[""]


def compare_concordance(
    time: Any,
    event: Any,
    scores: Any,
    *,
    method: Index = "harrell",
    horizon: float | None = None,
    reference: str | None = None,
    margin: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    published: bool = False,
    **options: Unpack[FollowUpOptions],
) -> ConcordanceComparison:
    """Compare the C indexes of scores that were measured on the same rows.

    Args:
        time: As in `concordance`.
        event: As in `concordance`.
        scores: A mapping from each marker's name to its scores, or a frame of them.
        method: "harrell" or "uno".
        horizon: Count only the events up to and including this time.
        reference: Compare each other score with this one only.
        margin: How much worse than the reference still counts as no worse.
        alternative: "greater" tests superiority or, with a margin, non-inferiority.
        level: The confidence level.
        published: Give the normal tests, which reject too often with few events.
        **options: Those of `survival`. `direction` and `order` may be mappings by name.

    Returns:
        `pairs`, each the first minus the second, and each score's estimate in `markers`.

    Examples:
        >>> time, event = [1, 2, 3, 4, 6, 7, 8, 9], [1, 0, 1, 1, 0, 1, 0, 0]
        >>> scores = {"a": [9, 4, 7, 3, 5, 2, 1, 2], "b": [5, 4, 2, 3, 6, 4, 1, 2]}
        >>> round(compare_concordance(time, event, scores).pairs[0].difference, 3)
        0.278

    References:
        Therneau T, Atkinson E (2023). Concordance. Vignette of the R package survival.
    """
    asked = to_hypothesis(level, alternative, margin, reference, classical=published)
    markers = to_markers(scores, MOST_MARKERS)
    return _analyse(time, event, markers, method, horizon, asked, options)


def _analyse(
    time: Any,
    event: Any,
    markers: Mapping[str, Any],
    index: Index,
    horizon: float | None,
    asked: Hypothesis,
    options: FollowUpOptions,
) -> ConcordanceComparison:
    if index not in _INDEXES:
        raise InputError(f"{option('method', repr(index))} is neither 'harrell' nor 'uno'.")
    horizon = None if horizon is None else to_positive(horizon, "horizon")
    data = to_follow_up(time, event, markers, options)
    timeline = Timeline(data, competing_as_censored=True)
    precision = Precision(timeline, OF_PAIRS, asked)
    comparable = Comparable(timeline, uno=index == "uno", horizon=horizon)
    notes = data.rows.notes
    if competing := data.codes.competing:
        notes += (f"For C, the competing events ({listed(competing)}) count as censored.",)
    found = {name: comparable.concordance(scores) for name, scores in data.scores.items()}
    estimates = {}
    for name, each in found.items():
        own = precision.estimate(timeline.share(*each, comparable.sizes))
        parts: Any = vars(own) | {"notes": notes + marker_notes(name, [own])}
        estimates[name] = Concordance(
            **parts, index=index, horizon=horizon, n_events=comparable.n_events
        )
    pairs = precision.pairs(found, comparable.sizes[1])
    every = [note for each in estimates.values() for note in each.notes]
    every += [note for pair in pairs for note in pair.notes]
    return ConcordanceComparison(
        pairs=pairs,
        method=precision.test_method,
        notes=tuple(dict.fromkeys(every)),
        _markers=estimates,
    )
