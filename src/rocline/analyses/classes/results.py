"""The results for several classes or labels: a curve for each, and the averages of their AUCs."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from rocline.analyses.auc_tables import auc_section
from rocline.analyses.classes import averages
from rocline.analyses.classes.averages import RowTerms
from rocline.analyses.classes.class_scores import (
    ClassScores,
)
from rocline.analyses.curve.build import from_sample
from rocline.analyses.curve.collections import CurvesByName, average_roc
from rocline.analyses.curve.roc import Roc
from rocline.errors import InputError, option
from rocline.inference.estimate import Estimate, to_level
from rocline.inference.formulas import (
    Formula,
    average_method,
    formula_bounds,
    formula_estimate,
    formula_method,
)
from rocline.inference.variance import Spread, placement_sums
from rocline.measures.areas import sample_auc
from rocline.measures.averaging import rises
from rocline.measures.precision import average_precision
from rocline.measures.shape import ks
from rocline.methods import Method
from rocline.phrasing import cell, ci_title, listed, span
from rocline.ranking.counts import ROUNDING, Counts
from rocline.ranking.tally import tally
from rocline.results import Table, Tabular, read_only
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Scheme = Literal["ovr", "ovo"]
Average = Literal["macro", "weighted", "micro"]

AVERAGES = {"ovr": ("macro", "weighted", "micro"), "ovo": ("macro", "weighted")}
_SCHEME_TITLES = {"ovr": "Each class against the rest", "ovo": "Each pair (Hand and Till)"}


def require_average(scheme: str, average: str, schemes: tuple[str, ...] = ("ovr", "ovo")) -> None:
    """Refuse a scheme or an average that does not exist."""
    if scheme not in schemes:
        raise InputError(
            f"{option('scheme', repr(scheme))} does not apply here. Choose from {listed(schemes)}."
        )
    if average not in AVERAGES[scheme]:
        raise InputError(
            f"{option('average', repr(average))} does not apply to {scheme!r}. "
            f"Choose from {listed(AVERAGES[scheme])}."
        )


@dataclass(frozen=True, repr=False, eq=False)
class Multilabel(Tabular):
    """A curve for each label, and their averages. Each metric is worked out on first use."""

    _SCHEMES: ClassVar[tuple[str, ...]] = ("ovr",)
    _NOUNS: ClassVar[tuple[str, str]] = ("label", "labels")

    _class_scores: ClassScores
    level: float
    _formula: Formula = "wilson"

    @property
    def method(self) -> Method:
        """How the intervals in `table` were found. Each average's interval names its own."""
        return formula_method(self._formula, weighted=self._class_scores.weight is not None)

    @property
    def labels(self) -> tuple[Any, ...]:
        """The classes, in the order of the columns."""
        return self._class_scores.labels

    @cached_property
    def per_class(self) -> Mapping[Any, Roc]:
        """Each class's curve against the rest."""
        places = {label: place for place, label in enumerate(self.labels)}
        return CurvesByName(places, self._class_scores.sample)

    def auc(self, scheme: Scheme = "ovr", average: Average = "macro") -> float:
        """An average AUC, of each class against the rest ("ovr") or of each pair ("ovo").

        "macro" counts each class alike, "weighted" by its size, and "micro" pools all scores.
        """
        require_average(scheme, average, self._SCHEMES)
        if average == "micro":
            return self._micro_auc
        aucs = self._aucs if scheme == "ovr" else averages.mean_pair_aucs(self._pair_aucs)
        return averages.mean(aucs, averages.class_shares(self._class_scores, average))

    def auc_interval(
        self, scheme: Scheme = "ovr", average: Average = "macro", *, level: float | None = None
    ) -> Estimate:
        """The interval of an average. It allows for the classes' sharing their rows."""
        require_average(scheme, average, self._SCHEMES)
        level = self.level if level is None else to_level(level)
        formula, method = self._formula, average_method(self._formula)
        if average == "micro":
            return formula_estimate(formula, self._micro_spread, level, method)
        spread = self._ovr_spreads[average] if scheme == "ovr" else self._ovo_terms[average].spread
        return formula_estimate(formula, spread, level, method, self._lone_notes)

    def curve(self, average: Average = "macro") -> Roc:
        """The curve whose area is that one-vs-rest average."""
        require_average("ovr", average)
        if average == "micro":
            return self._pooled
        class_scores = self._class_scores
        curves = class_scores.map_classes(lambda place: rises(self._counts_of(place)))
        return average_roc(curves, averages.class_shares(class_scores, average))

    @cached_property
    def table(self) -> Table:
        """A row per class: its counts, AUC with limits, Gini, KS and average precision."""
        class_scores, aucs = self._class_scores, self._aucs
        n_pos, n_neg, gaps, precisions, *spreads = map(
            np.array, zip(*class_scores.map_classes(self._metrics_of), strict=True)
        )
        low, high = formula_bounds(self._formula, Spread._make(spreads), self.level)
        columns = {"label": self._label_array, "n_pos": n_pos, "n_neg": n_neg, "auc": aucs}
        columns |= {"low": low, "high": high, "gini": 2 * aucs - 1, "ks": gaps}
        return Table(columns | {"average_precision": precisions}, self._lone_notes)

    @cached_property
    def averages(self) -> Table:
        """A row per scheme and average: the AUC with its limits."""
        kinds: list[Any] = [(s, average) for s in self._SCHEMES for average in AVERAGES[s]]
        estimates = [self.auc_interval(*kind) for kind in kinds]
        names, metrics = (
            np.array(kinds, object),
            np.array([(e.value, e.low, e.high) for e in estimates]),
        )
        titles = ("scheme", "average", "auc", "low", "high")
        return Table(dict(zip(titles, (*names.T, *metrics.T), strict=True)))

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What was assumed, left out or looks suspect."""
        worse = self._label_array[self._aucs < 0.5 - ROUNDING].tolist()
        doubt = (
            f"The AUC of {listed(worse)} is below 0.5, worse than chance: are the columns matched "
            "to the wrong classes, or is the direction reversed?",
        )
        return self._class_scores.notes + (doubt if worse else ()) + self._lone_notes

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw every class with the macro and micro averages. Of many, the extremes are named."""
        from rocline.plotting.classes import draw_classes

        return draw_classes(
            ax,
            self.labels,
            self._aucs,
            self._counts_of,
            macro=self.curve("macro")._counts,
            micro=self._pooled._counts,
            noun=self._NOUNS[1],
        )

    def _fields(self) -> dict[str, Any]:
        # Not the curves, which together are larger than the scores. Each has its own `to_dict`.
        names = ("labels", "level", "method", "averages", "table", "notes")
        return {name: getattr(self, name) for name in names}

    def sections(self) -> Iterator[Section]:
        columns = (self.averages[name] for name in ("scheme", "average", "auc", "low", "high"))
        rows = [
            (_SCHEME_TITLES[scheme], average, cell(auc), span(low, high))
            for scheme, average, auc, low, high in zip(*columns, strict=True)
        ]
        yield Section("Average AUC", ("", "Average", "AUC", ci_title(self.level)), rows, names=2)
        noun = self._NOUNS[0].capitalize()
        yield auc_section(
            _SCHEME_TITLES["ovr"], noun, lambda row: str(self.labels[row]), self.table, self.level
        )

    def _counts_of(self, place: int) -> Counts:
        return tally(self._class_scores.sample(place))

    def _metrics_of(self, place: int) -> tuple[float, ...]:
        """A class's cases, KS, average precision and spread."""
        sample, auc = self._class_scores.sample(place), self._aucs[place]
        counts = tally(sample, keep_rows=sample.weight is not None)
        n_pos, n_neg = counts.n_pos or 0, counts.n_neg or 0
        spread = Spread(auc, np.nan, np.nan, np.nan)
        if min(n_pos, n_neg) > 1:
            sums = placement_sums(counts.tp, counts.fp, counts.squares)
            spread = sums.spread(auc, counts.total_pos, counts.total_neg, n_pos, n_neg)
        return (n_pos, n_neg, ks(counts), average_precision(counts), *spread)

    @property
    def _pooled(self) -> Roc:
        return from_sample(self._class_scores.stacked())

    @property
    def _label_array(self) -> NDArray[np.object_]:
        return np.fromiter(self.labels, object, len(self.labels))

    @cached_property
    def _lone_notes(self) -> tuple[str, ...]:
        pos, neg = averages.class_sizes(self._class_scores)
        lone = self._label_array[np.minimum(pos.cases, neg.cases) == 1].tolist()
        note = (
            f"With a single positive or negative, there is no interval for {listed(lone)}. The "
            "averages' intervals allow for the most that one case can vary."
        )
        return (note,) if lone else ()

    @cached_property
    def _aucs(self) -> NDArray[np.float64]:
        class_scores = self._class_scores
        return read_only(
            np.array(class_scores.map_classes(lambda at: sample_auc(class_scores.sample(at))))
        )

    @cached_property
    def _pair_aucs(self) -> NDArray[np.float64]:
        return averages.pair_aucs(self._class_scores)

    @cached_property
    def _micro_auc(self) -> float:
        return sample_auc(self._class_scores.stacked())

    @property
    def _ovr_spreads(self) -> Mapping[str, Spread]:
        return {average: terms.spread for average, terms in self._ovr_terms.items()}

    @cached_property
    def _micro_spread(self) -> Spread:
        return self._terms("ovr", "micro").spread

    @cached_property
    def _ovr_terms(self) -> dict[str, RowTerms]:
        return averages.one_vs_rest_terms(self._class_scores, self._aucs)

    @cached_property
    def _ovo_terms(self) -> dict[str, RowTerms]:
        return averages.one_vs_one_terms(self._class_scores, self._pair_aucs)

    def _terms(self, scheme: Scheme, average: Average) -> RowTerms:
        if average == "micro":
            return averages.micro_terms(self._class_scores, self._micro_auc)
        return (self._ovr_terms if scheme == "ovr" else self._ovo_terms)[average]


@dataclass(frozen=True, repr=False, eq=False)
class Multiclass(Multilabel):
    """A curve for each class against the rest, their averages, and the AUC of each pair."""

    _SCHEMES: ClassVar[tuple[str, ...]] = ("ovr", "ovo")
    _NOUNS: ClassVar[tuple[str, str]] = ("class", "classes")

    @cached_property
    def pairs(self) -> Table:
        """A row per pair of classes: Hand and Till's AUC, and the two one-sided AUCs behind it."""
        first, second = np.triu_indices(len(self.labels), 1)
        by_first, by_second = self._pair_aucs[first, second], self._pair_aucs[second, first]
        names = {"label": self._label_array[first], "other": self._label_array[second]}
        sides = {"by_label": by_first, "by_other": by_second}
        return Table(names | {"auc": (by_first + by_second) / 2} | sides)
