"""One formula from several markers, and how it does, frozen, on a second table."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from rocline.analyses.combining import combine
from rocline.analyses.comparison import Comparison, compare
from rocline.analyses.curve.presenting import point_section
from rocline.app.feature import Feature, Figure, Headline, if_defined, plain_figure, verdict
from rocline.app.features.applied import Applied
from rocline.app.features.comparison import comparison_methods, measures
from rocline.app.features.curves import resampling
from rocline.app.features.cutoffs import Cutoff, find_cutoff
from rocline.errors import InputError, option
from rocline.inference.estimate import Estimate, limits
from rocline.measures.outcomes import risk_of
from rocline.methods import Statement
from rocline.phrasing import cell, ci_title, p_text, percent
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_DRAWN = 6


class Combined(Feature):
    leading_figure = "combined"
    leading_table = "formula"
    resampled = True

    def run(self) -> None:
        request, data = self.request, self.study.data
        self._markers = request.scores
        if len(self._markers) < 2:
            raise InputError(f"{option('combine')} needs two or more of {option('scores')}.")
        self.name = "combined" if "combined" not in self._markers else "combined formula"
        markers = {name: data.columns[name] for name in self._markers}
        self.model = combine(
            data.labels,
            markers,
            base=request.base,
            method=request.optimism,
            replicates=request.replicates,
            rng=request.seed,
            level=request.level,
            published=request.published,
            order=data.orders,
            pos_label=data.pos_label,
            cluster=data.cluster,
            **data.row_options,
        )
        self.notes += (f"Combination: {note}" for note in self.model.notes)
        self.cutoff = Cutoff(self.model.curve.cutoff(**request.rule()))
        self.cutoff_there: Cutoff | None = None
        self._applied = self.study.feature(Applied)
        self.comparison: Comparison | None = None
        self.intervals: dict[str, Estimate | None] = {}
        if self._applied:
            try:
                self._apply(self._applied)
            except InputError as error:
                raise error.within(self._applied.there.source.name) from None

    def risks(self, second: bool) -> Any:
        """The formula's risk for each row of the first table, or of the second."""
        columns = self._columns_there if second else self.study.data.columns
        return self.model.predict({name: columns[name] for name in self._markers})

    def fields(self) -> dict[str, Any]:
        applied = self.comparison and {
            "aucs": self.intervals,
            "comparison": self.comparison,
            "cutoff": self.cutoff_there,
        }
        found = {"combination": self.model, "combined_cutoff": self.cutoff}
        return found | {"applied_combination": applied}

    def answers(self) -> Iterator[str]:
        model, ci = self.model, ci_title(self.request.level)
        yield (
            f"Combined, the markers have an AUC of {cell(model.auc)} ({ci} "
            f"{limits(model.interval)}), corrected for optimism."
        )
        if own := self.intervals.get(self.name):
            yield f"On the second data set, their AUC is {cell(own.value)} ({ci} {limits(own)})."
        if model.added is not None:
            p_value = model.added["p_value"][-1]
            shown = verdict(p_value, self.request.level)
            yield (
                f"{shown} that adding {model.added['added'][-1]} improves on "
                f"{' + '.join(model.base)} (likelihood-ratio test, p {p_text(p_value)})."
            )

    def headlines(self) -> Iterator[Headline]:
        yield Headline.of("Combined AUC, corrected", self.model.auc, self.model.interval)
        if own := self.intervals.get(self.name):
            yield Headline.of("Combined AUC, second data set", own.value, own)

    def sections(self, detailed: bool) -> Iterator[Section]:
        yield from self.model.sections()
        point = self.cutoff.point
        yield point_section(point, "log odds").saying(
            f"That is a risk of {percent(float(risk_of(point.threshold)))}. These rates flatter "
            "the formula and its cutoff, which were fitted to the same cases."
        )
        if self._applied and self.comparison and (there := self.cutoff_there):
            aucs = self.comparison.values.items()
            rows = [(name, cell(auc), limits(self.intervals[name])) for name, auc in aucs]
            head = ("Score", "AUC", ci_title(self.request.level))
            sections = [Section("The frozen formula", head, rows), *self.comparison.sections()]
            sections.append(point_section(there.point, "log odds", there.intervals))
            yield from map(self._applied.placed, sections)

    def figures(self) -> Iterator[Figure]:
        def draw() -> Axes:
            ax = None
            for name in () if self.comparison else self._markers[:_MOST_DRAWN]:
                ax = self.study.curves[name].plot(ax, label=name, linewidth=1)
            ax = self.model.plot(ax, label=self.name, color="black", linestyle="-")
            if self.comparison:
                label, interval = f"{self.name}, second data set", self.intervals[self.name]
                self.comparison.curves[self.name].plot(ax, label=label, interval=interval or False)
            return ax

        caption = "The combined markers. The curve on the fitted cases flatters the formula."
        yield plain_figure("combined", caption, draw)

    def tables(self) -> dict[str, Callable[[], Table]]:
        model, comparison = self.model, self.comparison

        def formula() -> Table:
            terms = [
                {part: model.terms[part][row] for part in model.terms}
                for row in range(len(model.terms))
            ]
            constant = {"marker": "(intercept)", "coefficient": model.intercept}
            return Table.of_rows([dict.fromkeys(terms[0]) | constant, *terms])

        tables = {"formula": formula}
        if (added := model.added) is not None:
            tables["added"] = lambda: added
        if comparison:
            tables["applied-formula"] = lambda: comparison.table
        return tables

    def methods(self) -> Iterator[Statement]:
        yield from self.model.statements()
        yield Statement(
            f"The formula's cutoff was chosen on these data ({self.cutoff.point.rule})."
        )
        if self.comparison:
            yield Statement(
                "The formula and its cutoff were applied, unchanged, to a second data set."
            )
            yield comparison_methods(self.comparison)

    def _apply(self, applied: Applied) -> None:
        request, there, find = self.request, applied.there.data, applied.there.source.find
        self._columns_there = {name: there.columns[find(name)] for name in request.scores}
        scores = {self.name: self.model.predict(self._columns_there, log_odds=True)}
        self.comparison = compare(
            there.labels,
            scores | self._columns_there,
            reference=self.name,
            pos_label=there.pos_label,
            direction={name: request.direction_of(name) for name in request.scores},
            order=self.study.data.orders,
            **there.row_options,
            **next(measures(replace(request, alternative="two-sided"))),
        )
        method: Any = resampling(request) or {"method": request.formula}
        for name, curve in self.comparison.curves.items():
            interval = partial(curve.auc_interval, request.level, **method)
            self.intervals[name] = if_defined(interval, self.notes)
        frozen = replace(request, thresholds=(self.cutoff.point.threshold,), guarantee=None)
        self.cutoff_there = find_cutoff(self.comparison.curves[self.name], frozen)
        self.notes += (f"Frozen formula: {note}" for note in self.comparison.notes)
