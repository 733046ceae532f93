"""The time-dependent AUC of a score."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal, Unpack

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.survival import references
from rocline.analyses.survival.curve import CurvesByHorizon, HorizonRoc
from rocline.analyses.survival.uncertainty import (
    AT_HORIZON,
    Precision,
    codes_sentence,
    marker_notes,
)
from rocline.errors import InputError, option
from rocline.inference.censoring import Floats, Timeline
from rocline.inference.contrasts import Hypothesis, Pair, to_hypothesis
from rocline.inference.estimate import Estimate, limits
from rocline.inference.horizons import Census, Horizon, round_horizons, spread_horizons
from rocline.inputs.follow_up import Codes, FollowUpOptions, to_follow_up, to_horizons
from rocline.inputs.markers import require_one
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
_PARTS = {"auc": "value", "se": "se", "low": "low", "high": "high"}
_COUNTED = ("cases", "controls", "competing", "censored")


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class SurvivalRoc(Tabular):
    """The AUC at each of the `horizons`. Every array follows their order.

    `n_controls` includes `n_competing`, and with `n_cases` and `n_censored` makes up all rows.
    """

    horizons: Floats
    auc: Floats
    se: Floats
    low: Floats
    high: Floats
    n_cases: NDArray[np.int64]
    n_controls: NDArray[np.int64]
    n_competing: NDArray[np.int64]
    n_censored: NDArray[np.int64]
    codes: Codes  # how the event column was read
    level: float
    method: Method
    notes: tuple[str, ...]
    _estimates: Sequence[Estimate]
    _curves: CurvesByHorizon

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
        names = (*_PARTS, *(f"n_{kind}" for kind in _COUNTED))
        return Table({"horizon": self.horizons} | {name: getattr(self, name) for name in names})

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

    def _fields(self) -> dict[str, Any]:
        return super()._fields() | {"codes": self.codes._asdict()}

    def sections(self) -> Iterator[Section]:
        yield auc_section({"": self})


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
    return at_horizons(time, event, {"": score}, horizons, asked, options)[0][""]


_Found = tuple[dict[str, SurvivalRoc], dict[float, tuple[Pair, ...]], Method]


def at_horizons(
    time: Any,
    event: Any,
    markers: Mapping[str, Any],
    horizons: Any,
    asked: Hypothesis,
    options: FollowUpOptions,
) -> _Found:
    """Each marker's result, the pairs at each horizon, and the method of those."""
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
            **_arrays(own, censuses),
            _curves=CurvesByHorizon(timeline, markers[name], horizons, precision.asked.classical),
            codes=codes,
        )
        for name, own in estimates.items()
    }
    return results, pairs, precision.test_method


def _arrays(estimates: Sequence[Estimate], censuses: Sequence[Census]) -> dict[str, Any]:
    lists = {name: [getattr(each, part) for each in estimates] for name, part in _PARTS.items()}
    lists |= {f"n_{kind}": [getattr(each, kind) for each in censuses] for kind in _COUNTED}
    return {name: read_only(np.array(values)) for name, values in lists.items()}


def _horizon_notes(time: float, census: Census) -> tuple[str, ...]:
    notes = []
    if census.events_at_horizon:
        notes.append(
            f"A row whose time is exactly {as_typed(time)} is neither a case nor a control there, "
            "as in timeROC: it is listed as censored, and the risk leaves it out. To count the "
            f"{counted(census.events_at_horizon, 'event')} at that time, choose a horizon just "
            "after it."
        )
    if census.event_free < _FEW:
        notes.append(
            f"Follow-up goes past {as_typed(time)} for only {counted(census.event_free, 'row')}, "
            "so the AUC there is unstable."
        )
    return tuple(notes)


def auc_section(markers: Mapping[str, SurvivalRoc]) -> Section:
    """A row per marker and horizon."""
    first = next(iter(markers.values()))
    competing = bool(first.codes.competing)
    rows = [
        (
            *(name, as_typed(horizon), cell(found.value), limits(found), cell(found.se)),
            *(cell(own.n_cases[place]), cell(own.n_controls[place])),
            *(cell(own.n_competing[place]) * competing, cell(own.n_censored[place])),
        )
        for name, own in markers.items()
        for place, (horizon, found) in enumerate(own.estimates.items())
    ]
    head = ["", "Horizon", "AUC", ci_title(first.level), "SE", *map(str.capitalize, _COUNTED)]
    return Section("AUC at each horizon, weighted for censoring", head, rows).saying(
        codes_sentence(first.codes),
        "The controls include those with a competing event." * competing,
        f"Intervals: {first.method}.",
    )
