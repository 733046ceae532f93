"""Decide which shape a table has and which columns play which part."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from rocline.errors import InputError, option
from rocline.inputs.notation import written
from rocline.io.grid import SAMPLE_ROWS
from rocline.io.layout.summaries import LABEL_WORDS, SCORE_WORDS, ColumnSummary, describe_columns
from rocline.io.source import Source
from rocline.io.spelling import NAMES_LISTED, words
from rocline.phrasing import listed

__all__ = ["Layout", "UnclearLayout", "announced_parts", "choose_layout", "describe_columns"]

_POSITIVE = (
    r"(pos|positive|default|defaulted|defaulter|bad|event|case|diseased?|abnormal|ill|sick)s?"
)
_NEGATIVE = r"(neg|negative|good|control|healthy|normal|well|performing|survivor)s?"
_COUNT = r"((n|no|num|number|count)( of)? )?{}( (n|count))?"
# The names by which a column announces its part, as words in lower case.
_NAMES = {
    "fpr": r"fpr|fpf|false pos(itive)? (rate|fraction)( fpr)?|(1|100|one)( minus)? spec(ificity)?",
    "tpr": r"tpr|tpf|true pos(itive)? (rate|fraction)( tpr)?|sens(itivit(y|ies))?|recall|hit rate",
    "specificity": r"tnr|true neg(ative)? rate|spec(ificit(y|ies))?",
    "positives": _COUNT.format(_POSITIVE),
    "negatives": _COUNT.format(f"({_NEGATIVE}|(non?|not) ?{_POSITIVE})"),
    "total": _COUNT.format(r"(total|n|all|obligor|account|loan|borrower|customer|patient)s?"),
}
_NO_LABEL = (
    "No column holds just two classes. For a table of grades, name its counts with "
    f"{option('positives')} and {option('negatives')} or {option('total')}; for points, "
    f"use {option('fpr')} and {option('tpr')}."
)


@dataclass(frozen=True)
class Layout:
    """Columns by their part. In a table of grades, `scores` holds the column of grades."""

    shape: Literal["cases", "grades", "points"]
    label: str | None = None
    scores: tuple[str, ...] = ()
    positives: str | None = None
    negatives: str | None = None
    total: str | None = None  # of both classes, in place of `negatives`
    fpr: str | None = None
    tpr: str | None = None
    specificity: str | None = None
    percent: bool = False  # whether the headers say that bare rates are percentages
    notes: tuple[str, ...] = ()


class UnclearLayout(InputError):
    """The user has to choose columns. `suggestion` is the likeliest choice, if there is one."""

    def __init__(self, message: str, suggestion: Layout | None = None) -> None:
        super().__init__(message)
        self.suggestion = suggestion


def choose_layout(
    source: Source,
    *,
    label: str | None = None,
    scores: Sequence[str] = (),
    all_scores: bool = False,
    positives: str | None = None,
    negatives: str | None = None,
    total: str | None = None,
    fpr: str | None = None,
    tpr: str | None = None,
    specificity: str | None = None,
    reserved: Sequence[str] = (),
) -> Layout:
    """Complete the user's choice. `reserved` columns, such as weights, already have a part."""
    typed = {"label": label, "positives": positives, "negatives": negatives, "total": total}
    typed |= {"fpr": fpr, "tpr": tpr, "specificity": specificity}
    given = {part: source.find(name) for part, name in typed.items() if name is not None}
    chosen = tuple(dict.fromkeys(map(source.find, scores)))
    taken = [*given.values(), *chosen]
    if len(set(taken)) < len(taken):
        twice = next(name for name in taken if taken.count(name) > 1)
        raise InputError(f"Column {twice!r} is named for two parts. Choose one for each.")
    free = [name for name in source.columns if name not in {*taken, *map(source.find, reserved)}]

    asks_points = bool(given.keys() & {"fpr", "tpr", "specificity"})
    asks_grades = bool(given.keys() & {"positives", "negatives", "total"})
    if ("label" in given) + asks_grades + asks_points > 1 or (asks_points and chosen):
        raise InputError(
            "These columns belong to different kinds of table. Name a label and scores, or grades "
            "with positive and negative counts, or the rates of points."
        )
    announced = {} if "label" in given else announced_parts(free)
    parts = announced | given
    has_points = "tpr" in parts and ("fpr" in parts or "specificity" in parts)
    if asks_points or (has_points and not (asks_grades or chosen or all_scores)):
        return _points(source, given, announced)
    if asks_grades or {"positives", "negatives"} <= parts.keys():
        return _grades(source, given, parts, chosen, free)
    return _cases(source, given.get("label"), chosen, all_scores, free)


def announced_parts(names: Sequence[str]) -> dict[str, str]:
    """The parts, such as "tpr" or "positives", that exactly one column is named after."""
    spelled = {name: " ".join(words(name)).removesuffix(" percent") for name in names}
    found = {
        part: [name for name in names if re.fullmatch(pattern, spelled[name])]
        for part, pattern in _NAMES.items()
    }
    return {part: matches[0] for part, matches in found.items() if len(matches) == 1}


def _points(source: Source, given: dict[str, str], announced: dict[str, str]) -> Layout:
    if "fpr" in given and "specificity" in given:
        raise InputError(f"Give either {option('fpr')} or {option('specificity')}, not both.")
    parts = announced | given
    across = "specificity" if "specificity" in given or "fpr" not in parts else "fpr"
    if "tpr" not in parts or across not in parts:
        raise _unclear(
            source,
            f"Points need two columns: {option('tpr')}, and {option('fpr')} or "
            f"{option('specificity')}.",
        )
    x, y = parts[across], parts["tpr"]
    notes = []
    if not {across, "tpr"} <= given.keys():
        x_name = "FPR" if across == "fpr" else across
        notes.append(f"Read a point from each row, with {x!r} as {x_name} and {y!r} as TPR.")
    percent = all("%" in name or "percent" in words(name) for name in (x, y))
    place = source.columns.index(y)
    rates = filter(None, (written(row[place]) for row in source.preview(SAMPLE_ROWS)))
    percent = percent and any(float(rate.plain) > 1 for rate in rates)
    layout = Layout("points", tpr=y, percent=percent, notes=tuple(notes))
    return replace(layout, fpr=x) if across == "fpr" else replace(layout, specificity=x)


def _grades(
    source: Source,
    given: dict[str, str],
    parts: dict[str, str],
    chosen: tuple[str, ...],
    free: Sequence[str],
) -> Layout:
    rest = "total" if "total" in given or "negatives" not in parts else "negatives"
    if not {"positives", rest} <= parts.keys() or {"negatives", "total"} <= given.keys():
        needs = f"{option('positives')}, and either {option('negatives')} or {option('total')}"
        raise _unclear(source, f"A table of grades needs two columns of counts: {needs}.")
    positives, other = parts["positives"], parts[rest]
    layout = Layout("grades", scores=chosen, positives=positives)
    layout = replace(layout, total=other) if rest == "total" else replace(layout, negatives=other)
    if not chosen:
        others = [c for c in describe_columns(source) if c.name in free and c.kind != "empty"]
        others = [c for c in others if c.name not in (positives, other)]
        graded = [c for c in others if set(words(c.name)) & SCORE_WORDS]
        others = graded or others
        layout = replace(layout, scores=tuple(c.name for c in others[:1]))
        if not others:
            raise _unclear(
                source,
                "No column holds grades. If each column holds the measurements of one class, stack "
                "them into one column of scores, beside a column of labels.",
            )
        if len(others) > 1:
            raise _unclear(source, "Say which column holds the grades.", layout)
    if rest == "negatives" and "total" in announced_parts([other]):
        doubt = (
            f"{other!r} was taken to count only negatives. If it counts all cases, it is the total."
        )
        return replace(layout, notes=(doubt,))
    if chosen and len(given) == 2:
        return layout
    note = (
        f"Read a grade from each row of {listed(layout.scores)}, with {positives!r} as the count "
        f"of positives and {other!r} as the count of {'all cases' if layout.total else rest}."
    )
    return replace(layout, notes=(note,))


def _cases(
    source: Source,
    label: str | None,
    chosen: tuple[str, ...],
    all_scores: bool,
    free: Sequence[str],
) -> Layout:
    if label is not None and chosen and not all_scores:
        return Layout("cases", label, chosen)
    available = set(free)
    columns = [column for column in describe_columns(source) if column.name in available]
    labels = (
        [label] if label else _likeliest([c for c in columns if c.plausible_label], LABEL_WORDS)
    )
    numeric = [c for c in columns if c.plausible_score and c.name not in labels[:1]]
    if not all_scores:
        numeric = [c for c in numeric if len(c.levels) != 2] or numeric
    if all_scores:
        scores = [*chosen, *(column.name for column in numeric)]
    else:
        scores = list(chosen) or _likeliest(numeric, SCORE_WORDS)
    settled = bool(chosen) or all_scores
    layout = Layout(
        "cases", labels[0] if labels else None, tuple(scores if settled else scores[:1])
    )
    doubts = []
    if len(labels) != 1:
        doubts.append(_doubt(labels, "label", _NO_LABEL))
    if not scores or (len(scores) > 1 and not settled):
        doubts.append(
            _doubt(scores, "score", "No other column holds numbers that could be scores.")
        )
    if doubts:
        if labels and not scores:  # perhaps ratings, or scores taken for row numbers
            rest = [c for c in columns if c.name != labels[0] and c.kind != "empty"]
            layout = replace(layout, scores=tuple(_likeliest(rest, SCORE_WORDS)[:1]))
        raise _unclear(source, " ".join(doubts), layout if labels and layout.scores else None)
    picked = [] if label else [f"{layout.label!r} as the label"]
    if all_scores or not chosen:
        picked.append(f"{listed(scores)} as the score{'s' * (len(scores) > 1)}")
    notes = [f"Used {' and '.join(picked)}."]
    identifiers = [c.name for c in columns if c.kind == "number" and c.is_identifier]
    if all_scores and identifiers:
        notes.append(f"Left out {listed(identifiers)} as row numbers or identifiers.")
    return replace(layout, notes=tuple(notes))


def _likeliest(columns: Sequence[ColumnSummary], telling: frozenset[str]) -> list[str]:
    return [c.name for c in sorted(columns, key=lambda c: not set(words(c.name)) & telling)]


def _doubt(names: Sequence[str], part: str, lack: str) -> str:
    return f"Each of {listed(names)} could be the {part}." if names else lack


def _unclear(source: Source, problem: str, suggestion: Layout | None = None) -> UnclearLayout:
    columns = f"The columns are {listed(source.columns, NAMES_LISTED)}."
    return UnclearLayout(f"{problem} {columns}", suggestion)
