"""The time-dependent AUC of one score, or of several on the same rows."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np

from rocline.analyses.pair_tables import pair_row, pairs_section
from rocline.analyses.survival import references
from rocline.analyses.survival.curve import CurvesByHorizon, HorizonRoc
from rocline.analyses.survival.uncertainty import (
    AT_HORIZON,
    MOST_MARKERS,
    Precision,
    codes_sentence,
    marker_notes,
)
from rocline.errors import InputError, option
from rocline.inference.censoring import Floats, Timeline
from rocline.inference.contrasts import Hypothesis, Pair, to_hypothesis
from rocline.inference.estimate import Estimate, limits
from rocline.inference.horizons import Census, Horizon, round_horizons, spread_horizons
from rocline.inference.p_values import Alternative
from rocline.inputs.follow_up import Codes, FollowUpOptions, to_follow_up, to_horizons
from rocline.inputs.markers import require_one, to_markers
from rocline.inputs.scores import Scores
from rocline.methods import Method, Statement
from rocline.phrasing import as_typed, cell, ci_title, counted
from rocline.ranking.steps import score_steps
from rocline.results import Table, Tabular, read_only
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Kind = Literal["roc", "time"]

_FEW = 10
_COUNTED = ("cases", "controls", "competing", "censored")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SurvivalRoc(Tabular):
    """The AUC at each of the `horizons`. Every array follows their order.

    `n_controls` includes `n_competing`, and with `n_cases` and `n_censored` makes up all rows.
    """

    horizons: Floats
    codes: Codes  # how the event column was read
    level: float
    method: Method
    notes: tuple[str, ...]
    _estimates: Sequence[Estimate]
    _censuses: Sequence[Census]
    _curves: CurvesByHorizon

    auc = property(lambda self: self.table["auc"], doc="The cumulative/dynamic AUC.")
    se = property(lambda self: self.table["se"], doc="The AUC's standard error.")
    low = property(lambda self: self.table["low"], doc="The AUC's lower limit.")
    high = property(lambda self: self.table["high"], doc="The AUC's upper limit.")
    n_cases = property(lambda self: self.table["n_cases"], doc="Had the event before it.")
    n_controls = property(lambda self: self.table["n_controls"], doc="Known not to have had it.")
    n_competing = property(lambda self: self.table["n_competing"], doc="Had a competing event.")
    n_censored = property(lambda self: self.table["n_censored"], doc="Neither case nor control.")

    @property
    def curves(self) -> Mapping[float, HorizonRoc]:
        """The curve at each horizon, with its cutoffs."""
        return self._curves

    @property
    def estimates(self) -> Mapping[float, Estimate]:
        """The AUC with its interval, by horizon."""
        return dict(zip(self._curves, self._estimates, strict=True))

    @property
    def table(self) -> Table:
        """A row per horizon."""
        return Table.of_rows(
            [
                {"horizon": horizon, "auc": found.value}
                | {part: getattr(found, part) for part in ("se", "low", "high")}
                | {f"n_{kind}": getattr(census, kind) for kind in _COUNTED}
                for horizon, found, census in self._rows()
            ]
        )

    @property
    def statements(self) -> tuple[Statement, ...]:
        """What a paper says of the curves and their intervals."""
        competing = ", or had a competing event before it" * bool(self.codes.competing)
        curves = Statement(
            "Time-dependent ROC curves were cumulative/dynamic: cases had the event before the "
            f"horizon, and controls were followed past it{competing}. Each was weighted by the "
            "inverse of its Kaplan-Meier probability of remaining uncensored, with events taken to "
            "precede censoring at tied times (Uno et al., 2007; Blanche et al., 2013). This "
            "assumes that censoring is independent of the score and of the event.",
            (references.UNO_2007, references.BLANCHE),
        )
        return curves, self.method.stated("Intervals of the AUC at a horizon were found by {}.")

    def over_time(self) -> SurvivalRoc:
        """The same analysis at some forty horizons, across all the follow-up that can bear it."""
        curves = self._curves
        asked = Hypothesis(self.level, classical=curves.published)
        precision = Precision(curves.timeline, AT_HORIZON, asked)
        horizons = spread_horizons(curves.timeline, self.horizons, _FEW)
        return _analyse(precision, {"": curves.scores}, horizons, self.codes, ())[0][""]

    def plot(self, ax: Axes | None = None, *, kind: Kind = "roc", label: str | None = None) -> Axes:
        """Draw the curve at each horizon or, with `kind="time"`, the AUC over time in its band."""
        from rocline.plotting.follow_up import draw_horizons, draw_over_time

        if kind == "roc":
            curves = {horizon: curve._counts for horizon, curve in self.curves.items()}
            return draw_horizons(ax, curves, self._estimates, label)
        if kind != "time":
            raise InputError(f"{option('kind', repr(kind))} is neither 'roc' nor 'time'.")
        return draw_over_time(ax, self.over_time().table, self.horizons, self.level, label)

    def _rows(self) -> Iterator[tuple[float, Estimate, Census]]:
        return zip(self.horizons.tolist(), self._estimates, self._censuses, strict=True)

    def _fields(self) -> dict[str, Any]:
        columns = {name: self.table[name] for name in self.table.columns[1:]}
        return super()._fields() | columns | {"codes": self.codes._asdict()}

    def sections(self) -> Iterator[Section]:
        yield _auc_section({"": self})


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SurvivalComparison(Tabular):
    """Several scores at the same horizons. `method` is that of the differences."""

    method: Method
    notes: tuple[str, ...]
    _markers: Mapping[str, SurvivalRoc]
    _pairs: Mapping[float, tuple[Pair, ...]]

    @property
    def markers(self) -> Mapping[str, SurvivalRoc]:
        """Each score's own result, by name."""
        return MappingProxyType(self._markers)

    @property
    def pairs(self) -> Mapping[float, tuple[Pair, ...]]:
        """The differences at each horizon. Holm's adjustment is within a horizon."""
        return MappingProxyType(self._pairs)

    @property
    def table(self) -> Table:
        """A row per horizon and pair."""
        pairs = self._pairs.items()
        return Table.of_rows([{"horizon": at} | pair_row(p) for at, own in pairs for p in own])

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw each score's AUC over time, in its band."""
        for name, marker in self._markers.items():
            ax = marker.plot(ax, kind="time", label=name)
        assert ax is not None
        return ax

    def _fields(self) -> dict[str, Any]:
        pairs = [{"horizon": at} | p.to_dict() for at, own in self._pairs.items() for p in own]
        return {"markers": self._markers, "pairs": pairs} | super()._fields()

    def sections(self) -> Iterator[Section]:
        yield _auc_section(self._markers)
        pairs = [(f" at {as_typed(at)}", p) for at, own in self._pairs.items() for p in own]
        yield pairs_section("Paired differences in AUC at each horizon", pairs)


def survival(
    time: Any,
    event: Any,
    score: Any,
    *,
    horizons: Any = None,
    level: float = 0.95,
    published: bool = False,
    **options: Unpack[FollowUpOptions],
) -> SurvivalRoc:
    """Time-dependent ROC curves: how well a score tells who will have the event by each horizon.

    A case has the event before the horizon. A control is followed past it, or has a competing
    event first. Both are weighted to make up for the censored rows. As in R's timeROC, a row
    whose time is exactly the horizon is neither.

    Args:
        time: The length of each row's follow-up, in any unit.
        event: 0 for censored, 1 for the event, and other whole numbers for competing events.
        score: The marker or predicted risk, measured at time 0.
        horizons: One time or several. By default, round times near the quartiles of the events.
        level: The confidence level.
        published: Give the symmetric intervals of timeROC, which cover less with few cases.
        **options: Those of `roc`. `pos_label` is the code of the event, and `censored` the code,
            or list of codes, that means censored.

    Returns:
        Arrays `auc`, `se`, `low` and `high` by horizon, and `curves[horizon]`.

    Examples:
        >>> time, event = [1, 2, 3, 4, 6, 7, 8, 9], [1, 0, 1, 1, 0, 1, 0, 0]
        >>> timed = survival(time, event, [9, 4, 7, 3, 5, 2, 1, 2], horizons=[5])
        >>> timed.auc.round(3), timed.n_cases, timed.curves[5].cutoff().threshold
        (array([0.912]), array([3]), 3)

    References:
        Blanche P, Dartigues JF, Jacqmin-Gadda H (2013). Stat Med 32:5381-5397.
    """
    require_one(score, "compare_survival")
    asked = to_hypothesis(level, classical=published)
    return _checked(time, event, {"": score}, horizons, asked, options)[0][""]


def compare_survival(
    time: Any,
    event: Any,
    scores: Any,
    *,
    horizons: Any = None,
    reference: str | None = None,
    margin: float | None = None,
    alternative: Alternative = "two-sided",
    level: float = 0.95,
    published: bool = False,
    **options: Unpack[FollowUpOptions],
) -> SurvivalComparison:
    """Compare the time-dependent AUCs of scores that were measured on the same rows.

    Args:
        time: As in `survival`.
        event: As in `survival`.
        scores: A mapping from each marker's name to its scores, or a frame of them.
        horizons: As in `survival`.
        reference: Compare each other score with this one only.
        margin: How much worse than the reference still counts as no worse.
        alternative: "greater" tests superiority or, with a margin, non-inferiority.
        level: The confidence level.
        published: Give the normal tests of timeROC, which reject too often with few cases.
        **options: Those of `survival`. `direction` and `order` may be mappings by name.

    Returns:
        `pairs[horizon]`, each the first minus the second, and each score's result in `markers`.

    Examples:
        >>> time, event = [1, 2, 3, 4, 6, 7, 8, 9], [1, 0, 1, 1, 0, 1, 0, 0]
        >>> scores = {"a": [9, 4, 7, 3, 5, 2, 1, 2], "b": [5, 4, 2, 3, 6, 4, 1, 2]}
        >>> round(compare_survival(time, event, scores, horizons=5).pairs[5][0].difference, 3)
        0.381

    References:
        Blanche P, Dartigues JF, Jacqmin-Gadda H (2013). Stat Med 32:5381-5397.
    """
    asked = to_hypothesis(level, alternative, margin, reference, classical=published)
    markers = to_markers(scores, MOST_MARKERS)
    results, pairs, method = _checked(time, event, markers, horizons, asked, options)
    notes = [note for each in results.values() for note in each.notes]
    notes += [note for own in pairs.values() for pair in own for note in pair.notes]
    unique = tuple(dict.fromkeys(notes))
    return SurvivalComparison(method=method, notes=unique, _markers=results, _pairs=pairs)


_Found = tuple[dict[str, SurvivalRoc], dict[float, tuple[Pair, ...]], Method]


def _checked(
    time: Any,
    event: Any,
    markers: Mapping[str, Any],
    horizons: Any,
    asked: Hypothesis,
    options: FollowUpOptions,
) -> _Found:
    data = to_follow_up(time, event, markers, options)
    timeline = Timeline(data)
    return _analyse(
        Precision(timeline, AT_HORIZON, asked),
        {name: timeline.in_order(scores) for name, scores in data.scores.items()},
        round_horizons(timeline) if horizons is None else to_horizons(horizons),
        data.codes,
        data.rows.notes,
    )


def _analyse(
    precision: Precision,
    markers: Mapping[str, Scores],
    horizons: Sequence[float],
    codes: Codes,
    notes: tuple[str, ...],
) -> _Found:
    timeline = precision.timeline
    ever_cases = timeline.event & (timeline.time < max(horizons))
    steps = {name: score_steps(scores, ever_cases) for name, scores in markers.items()}
    estimates: dict[str, list[Estimate]] = {name: [] for name in markers}
    censuses, pairs = [], {}
    for time in horizons:
        horizon = Horizon(timeline, time)
        found = {name: horizon.auc(own) for name, own in steps.items()}
        for name, each in found.items():
            estimates[name].append(precision.estimate(horizon.share(*each)))
        pairs[time] = precision.pairs(found, horizon.sizes[1], horizon.correction)
        censuses.append(horizon.census)
        notes += _horizon_notes(time, horizon.census)
    results = {
        name: SurvivalRoc(
            horizons=read_only(np.array(horizons)),
            level=precision.asked.level,
            method=own[0].method,
            notes=notes + marker_notes(name, own),
            _estimates=own,
            _censuses=censuses,
            _curves=CurvesByHorizon(timeline, markers[name], horizons, precision.asked.classical),
            codes=codes,
        )
        for name, own in estimates.items()
    }
    return results, pairs, precision.test_method


def _horizon_notes(time: float, census: Census) -> tuple[str, ...]:
    notes = []
    if census.events_at_horizon:
        notes.append(
            f"A row whose time is exactly {as_typed(time)} is neither a case nor a control there, "
            f"as in timeROC. To count the {counted(census.events_at_horizon, 'event')} at that "
            "time, choose a horizon just after it."
        )
    if census.event_free < _FEW:
        notes.append(
            f"Follow-up goes past {as_typed(time)} for only {counted(census.event_free, 'row')}, "
            "so the AUC there is unstable."
        )
    return tuple(notes)


def _auc_section(markers: Mapping[str, SurvivalRoc]) -> Section:
    first = next(iter(markers.values()))
    competing = bool(first.codes.competing)
    rows = [
        (
            *(name, as_typed(horizon), cell(found.value), limits(found), cell(found.se)),
            *(cell(census.cases), cell(census.controls), cell(census.competing) * competing),
            cell(census.censored),
        )
        for name, marker in markers.items()
        for horizon, found, census in marker._rows()
    ]
    head = ("", "Horizon", "AUC", ci_title(first.level), "SE")
    head += ("Cases", "Controls", "Competing", "Censored")
    return Section("AUC at each horizon, weighted for censoring", head, rows).saying(
        codes_sentence(first.codes),
        "The controls include those with a competing event." * competing,
        f"Intervals: {first.method}.",
    )
