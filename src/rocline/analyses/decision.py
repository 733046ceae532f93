"""Decision curves: what acting on predicted risks is worth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from rocline.errors import InputError, option
from rocline.inference.benefit import MOVER, cluster_products, net_benefit
from rocline.inference.design import to_design
from rocline.inference.estimate import to_level
from rocline.inference.proportions import CellTotals, Floats
from rocline.inputs.matrix import named_columns
from rocline.inputs.numbers import to_rate
from rocline.inputs.risks import RiskOptions, risk_rows, risk_sample
from rocline.inputs.sample import both_classes
from rocline.measures.benefit import cells_at
from rocline.measures.criteria import to_prevalence
from rocline.methods import Statement
from rocline.phrasing import ci_title, fixed, percent, span
from rocline.ranking.counts import ROUNDING
from rocline.ranking.tally import tally
from rocline.results import Table, Tabular, read_only
from rocline.sections import LazyRows, Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_THRESHOLDS = 1000
_EVERY_PERCENT = np.arange(1, 100) / 100
_SHOWN = (0.01, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5)
_RUNS_NAMED = 3
_VICKERS = (
    "Vickers AJ, Elkin EB (2006). Decision curve analysis: a novel method for evaluating "
    "prediction models. Med Decis Making 26:565-574."
)


@dataclass(frozen=True, repr=False, eq=False, kw_only=True)
class DecisionCurve(Tabular):
    """Net benefit at each of `thresholds`, in true positives per case. Treating none has 0.

    For named models, `net_benefit`, `low` and `high` have a row per model.
    """

    thresholds: Floats
    names: tuple[Any, ...]
    net_benefit: Floats
    low: Floats
    high: Floats
    treat_all: Floats
    prevalence: float
    prevalence_given: bool
    level: float
    method: str
    notes: tuple[str, ...]

    @property
    def models(self) -> Mapping[Any, Table]:
        """Each model's columns. `avoided` is the net share spared a needless treatment."""
        odds = self.thresholds / (1 - self.thresholds)
        rows = zip(*map(np.atleast_2d, (self.net_benefit, self.low, self.high)), strict=True)
        tables = (
            {"threshold": self.thresholds, "net_benefit": value, "low": low, "high": high}
            | {"treat_all": self.treat_all, "avoided": (value - self.treat_all) / odds}
            for value, low, high in rows
        )
        return MappingProxyType(dict(zip(self.names, map(Table, tables), strict=True)))

    @property
    def table(self) -> Table:
        """A row per model and threshold."""
        tables = list(self.models.values())
        names = np.fromiter(self.names, object, len(self.names)).repeat(len(self.thresholds))
        columns = {name: np.concatenate([own[name] for own in tables]) for name in tables[0]}
        return Table({"model": names} | columns, self.notes)

    @property
    def reading(self) -> str:
        """Where each model is worth using, in plain words."""
        return " ".join(
            self._verdict(name, own["net_benefit"]) for name, own in self.models.items()
        )

    def sections(self) -> Iterator[Section]:
        whole = np.array_equal(self.thresholds, _EVERY_PERCENT)
        places = np.flatnonzero(np.isin(self.thresholds, _SHOWN if whole else self.thresholds))
        models = list(self.models.items())

        def spell(row: int) -> list[str]:
            place, (name, own) = places[row // len(models)], models[row % len(models)]
            first = row % len(models) == 0
            return [
                percent(self.thresholds[place]) * first,
                str(name) * (len(models) > 1),
                _benefit(own["net_benefit"][place]),
                span(own["low"][place], own["high"][place], _benefit),
                _benefit(self.treat_all[place]) * first,
                fixed(100 * own["avoided"][place], 1),
            ]

        numbers = ("Net benefit", ci_title(self.level), "Treat all", "Avoided per 100")
        source = "a given" if self.prevalence_given else "the observed"
        yield Section(
            f"Decision curve at {source} prevalence of {percent(self.prevalence)}",
            ("Threshold", "Model", *numbers),
            LazyRows(len(places) * len(models), spell),
            names=2,
        ).saying(
            self.reading,
            "Treating none has a net benefit of 0. Avoided is the net number of needless "
            "treatments spared, against treating all.",
        )

    def _verdict(self, name: Any, benefit: Floats) -> str:
        better = benefit > np.maximum(self.treat_all, 0) + ROUNDING
        if not better.any():
            return f"At these thresholds, {name!r} never beats both treating all and treating none."
        if not np.array_equal(self.thresholds, _EVERY_PERCENT):
            where = f"{better.sum():,} of the {len(better):,} given thresholds"
            return f"In this sample, {name!r} beats treating all and none at {where}."
        runs = np.flatnonzero(np.diff(np.r_[False, better, False])).reshape(-1, 2)
        longest = runs[np.sort(np.argsort(runs[:, 0] - runs[:, 1], kind="stable")[:_RUNS_NAMED])]
        spans = (dict.fromkeys(map(percent, self.thresholds[run - [0, 1]])) for run in longest)
        where = ", ".join(map(" to ".join, spans)) + " and others" * (len(runs) > _RUNS_NAMED)
        return f"In this sample, {name!r} beats treating all and none at thresholds of {where}."

    def statements(self) -> Iterator[Statement]:
        """The sentences of a methods text."""
        given = f", at a stated prevalence of {percent(self.prevalence)}" * self.prevalence_given
        text = "Net benefit is that of treating the cases whose risk is at or above a threshold"
        yield Statement(f"{text}{given}.", (_VICKERS,))
        yield MOVER.stated("Its pointwise intervals are by {}.")

    def plot(self, ax: Axes | None = None, *, band: bool = True) -> Axes:
        """Draw each model, with its pointwise `band`, against treating all and none."""
        from rocline.plotting.risks import draw_decision

        whole = np.array_equal(self.thresholds, _EVERY_PERCENT)
        return draw_decision(ax, self.models, self.level if band else None, trim=whole)


def decision_curve(
    y_true: Any,
    risk: Any,
    *,
    thresholds: Any = None,
    prevalence: float | None = None,
    level: float = 0.95,
    **options: Unpack[RiskOptions],
) -> DecisionCurve:
    """The net benefit of treating the cases whose risk reaches each threshold.

    Args:
        y_true: The outcomes, in two classes.
        risk: Predicted risks from 0 to 1, or a mapping or frame of several models' risks. A test
            that is either 0 or 1 counts as a model.
        thresholds: The risks at which treatment is worthwhile; by default 1%, 2% ... 99%.
        prevalence: Replaces the observed share of positives, as for a case-control study.
        level: The confidence level of the pointwise intervals.
        **options: `pos_label`, `sample_weight`, `frequency`, `cluster` and `missing`, as in `roc`.
            A row that lacks one model's risk is dropped from all.

    Returns:
        A `DecisionCurve`.

    Examples:
        >>> decision_curve([1, 1, 0, 0], [0.9, 0.3, 0.4, 0.1], thresholds=[0.2, 0.5]).net_benefit
        array([0.4375, 0.25  ])

    References:
        Vickers AJ, Elkin EB. Decision curve analysis: a novel method for evaluating prediction
        models. Med Decis Making 2006;26:565-574.
    """
    thresholds, named = to_thresholds(thresholds), named_columns(risk, "risk")
    if named is not None and not named:
        raise InputError("risk has no columns. Pass a column per model.")
    titles = {"risk": "risk"} if named is None else {name: f"risk {name!r}" for name in named}
    inputs = {titles[name]: data for name, data in (named or {"risk": risk}).items()}
    rows = risk_rows({"y_true": y_true} | inputs, options)
    positive = both_classes(rows)[0]
    cells, products = {}, {}
    for name, title in titles.items():
        sample = risk_sample(rows, title, positive)
        counts = tally(sample, keep_rows=sample.weight is not None or sample.cluster is not None)
        cells[name] = cells_at(counts, thresholds)
        if sample.cluster is not None:
            products[name] = cluster_products(to_design(counts, least=1), thresholds)
    return decision_curve_of(
        cells,
        thresholds,
        prevalence=prevalence,
        level=level,
        notes=rows.notes,
        products=products,
        named=named is not None,
    )


def to_thresholds(thresholds: Any) -> Floats:
    """Check risk thresholds, which keep their order."""
    if thresholds is None:
        return read_only(_EVERY_PERCENT.copy())
    given = np.ravel(thresholds)
    if not 0 < len(given) <= MOST_THRESHOLDS:
        raise InputError(f"Give from 1 to {MOST_THRESHOLDS:,} {option('thresholds')}.")
    return read_only(np.array([to_rate(each, "thresholds", ends=False) for each in given]))


def decision_curve_of(
    cells: Mapping[Any, Floats],
    thresholds: Floats,
    *,
    prevalence: float | None = None,
    level: float = 0.95,
    notes: tuple[str, ...] = (),
    products: Mapping[Any, Floats] | None = None,
    named: bool = True,
) -> DecisionCurve:
    """The decision curve of each model's `cells_at` the thresholds."""
    level, prevalence = to_level(level), to_prevalence(prevalence)
    odds = thresholds / (1 - thresholds)
    tables = [CellTotals(own[0], own[1], (products or {}).get(name)) for name, own in cells.items()]
    found = read_only(np.stack([net_benefit(own, odds, prevalence, level) for own in tables], 1))
    value, low, high = found if named else found[:, 0]
    amounts = tables[0].amounts[:, 0]
    share = prevalence or float(amounts[:2].sum() / amounts.sum())
    return DecisionCurve(
        thresholds=thresholds,
        names=tuple(cells),
        net_benefit=value,
        low=low,
        high=high,
        treat_all=read_only(share - (1 - share) * odds),
        prevalence=share,
        prevalence_given=prevalence is not None,
        level=level,
        method=MOVER,
        notes=notes,
    )


def _benefit(value: float) -> str:
    return fixed(value, 4)
