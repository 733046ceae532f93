"""Check follow-up times, event codes and horizons."""

from __future__ import annotations

import datetime
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, TypedDict

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option, refuse_unknown
from rocline.inputs.column import Column
from rocline.inputs.groups import distinct
from rocline.inputs.labels import choose_classes, infer_positive, mark_ones
from rocline.inputs.markers import marker_inputs, marker_scores
from rocline.inputs.numbers import to_positive
from rocline.inputs.rows import Rows, to_rows
from rocline.inputs.sample import Missing
from rocline.inputs.scores import Direction, Scores
from rocline.inputs.weights import to_amounts
from rocline.phrasing import listed

MOST_HORIZONS = 200
_MOST_CODES = 20
_CALENDAR = (np.datetime64, np.timedelta64, datetime.date, datetime.timedelta)


class FollowUpOptions(TypedDict, total=False):
    """The keyword options of every function of times, events and scores."""

    pos_label: Any
    censored: Any
    direction: Direction | Mapping[str, Direction]
    order: Sequence[Any] | Mapping[str, Sequence[Any]] | None
    sample_weight: Any
    frequency: Any
    cluster: Any
    missing: Missing


class Codes(NamedTuple):
    """How the values of the event column were read."""

    event: Any
    censored: tuple[Any, ...]
    competing: tuple[Any, ...] = ()


class FollowUp(NamedTuple):
    """Complete rows. One that is neither `event` nor `censored` ended in a competing event."""

    time: NDArray[np.float64]
    event: NDArray[np.bool_]
    censored: NDArray[np.bool_]
    codes: Codes
    scores: dict[str, Scores]
    rows: Rows


def to_follow_up(
    time: Any, event: Any, markers: Mapping[str, Any], options: FollowUpOptions
) -> FollowUp:
    """Check the columns, of which at least one row must have the event."""
    refuse_unknown(options, FollowUpOptions.__optional_keys__)
    inputs = {"time": time, "event": event} | marker_inputs(markers)
    if options.get("cluster") is not None:
        inputs["cluster"] = options["cluster"]
    rows = to_rows(
        inputs,
        sample_weight=options.get("sample_weight"),
        frequency=options.get("frequency"),
        missing=options.get("missing", "raise"),
    )
    if not len(rows.columns["time"].values):
        raise InputError(
            " ".join(["There are no rows with a time, an event and a score.", *rows.notes])
        )
    return FollowUp(
        _times(rows.columns["time"]),
        *_outcomes(rows.columns["event"], options.get("pos_label"), options.get("censored")),
        marker_scores(rows, markers, options.get("direction", "higher"), options.get("order")),
        rows,
    )


def to_horizons(horizons: Any) -> tuple[float, ...]:
    """One time or several, each above zero, in the order given."""
    given = list(horizons) if np.ndim(horizons) else [horizons]
    checked = tuple(to_positive(each, "horizons") for each in given)
    if not 0 < len(set(checked)) == len(checked) <= MOST_HORIZONS:
        raise InputError(f"Give {option('horizons')} from 1 to {MOST_HORIZONS} times, each once.")
    return checked


def _times(column: Column) -> NDArray[np.float64]:
    if column.levels and isinstance(column.levels[0], _CALENDAR):
        raise InputError(
            "time holds dates or durations. Give the length of follow-up as a number, such as "
            "days, in the unit of the horizons."
        )
    return to_amounts(column, "time", whole=False).values


def _outcomes(
    column: Column, pos_label: Any, censored: Any
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], Codes]:
    plain = column.levels is None and pos_label is None and censored is None
    if plain and (ones := mark_ones(column.values)) is not None:
        return ones, ~ones, Codes(1, (0,))
    places, values = distinct(column)
    labels = values.tolist()
    codes = _codes(labels, pos_label, censored)
    is_censored = np.array([label in codes.censored for label in labels])
    return places == labels.index(codes.event), is_censored[places], codes


def _codes(labels: list[Any], event: Any, censored: Any) -> Codes:
    if len(labels) > _MOST_CODES or any(isinstance(c, float) and c % 1 for c in labels):
        raise InputError(
            f"event holds {listed(labels, 4)}, which are not codes of outcomes. Use 0 for "
            "censored, 1 for the event and other whole numbers for competing events."
        )
    if censored is None:
        plain = (label for label in labels if label == 0 or str(label).lower() in ("0", "censored"))
        lost = [label for label in plain if label != event]
    else:
        lost = np.array(censored, object).ravel().tolist()
    if event is None:
        event = _plain_event(labels, lost, named=censored is not None)
    elif np.ndim(event) or event not in labels:
        raise InputError(f"The event {event!r} is not among the codes, {listed(labels)}.")
    others = [label for label in labels if label != event]
    # A 0 that no row has says that nobody is censored.
    if wrong := [code for code in lost if code not in others and (code != 0 or event == 0)]:
        raise InputError(
            f"{option('censored', repr(wrong[0]))} must name codes other than the event's, "
            f"{event!r}. The codes are {listed(labels)}."
        )
    if censored is None and not lost:
        if len(others) > 1:
            raise InputError(
                f"Besides the event there are the codes {listed(others)}. Say which mean censored, "
                f"as in {option('censored', repr(others[0]))}; the rest are competing events."
            )
        lost = others
    competing = tuple(label for label in others if label not in lost)
    if negative := [code for code in competing if isinstance(code, int | float) and code < 0]:
        raise InputError(
            f"The event code {negative[0]!r} may stand for a missing value. Empty its cells, list "
            f"it in {option('censored')}, or give a competing event a code above 1."
        )
    return Codes(event, tuple(lost), competing)


def _plain_event(labels: list[Any], lost: list[Any], *, named: bool) -> Any:
    """The event's code, where it cannot be mistaken. The user may have `named` the `lost` codes."""
    rest = [label for label in labels if label not in lost]
    ones = [label for label in rest if label in (1, "1")]
    if ones and (0 in lost or "0" in lost):
        return ones[0]
    # Beside a 0, a lone 2 may be a competing event.
    if len(rest) == 1 < len(labels) and (named or not {0, "0"} & {*lost}):
        return rest[0]
    if len(labels) == 2 and (place := infer_positive(labels)) is not None:
        return labels[place]
    if len(labels) == len(rest) == 1 and choose_classes(labels, None).positive is not None:
        return labels[0]
    if not rest:
        raise InputError(f"Every code means censored ({listed(labels)}), so no row has the event.")
    choices = " or ".join(option("pos_label", repr(label)) for label in rest[:4])
    raise InputError(
        f"The event codes are {listed(labels)}, which could be read in more than one way. Code "
        f"them 0 for censored and 1 for the event, or say which is the event: {choices}."
    )
