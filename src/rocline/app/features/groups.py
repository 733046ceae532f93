"""The AUC of each score within each group, with the rates at the score's cutoff."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from rocline.analyses.comparison import Comparison, compare_unpaired
from rocline.analyses.groups.grouped import Grouped, grouped
from rocline.app.bands import bands_of, stated_bands
from rocline.app.command import spell_option
from rocline.app.feature import Figure, PerScore, plain_figure, stacked, verdict
from rocline.app.features.comparison import comparison_methods, measures
from rocline.app.features.cutoffs import Cutoffs
from rocline.app.options import Outputs
from rocline.errors import InputError, option
from rocline.inputs.bands import in_bands
from rocline.inputs.column import Column
from rocline.inputs.containers import to_column
from rocline.inputs.dates import in_periods
from rocline.methods import Statement
from rocline.phrasing import counted, listed, p_text
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_IN_PAIRS = 30
_MOST_IN_A_FIGURE = 6


class GroupTables(PerScore[Grouped]):
    """`results` cross all grouping columns. With several, `by_column` takes each one alone."""

    key, leading_table = "groups", "groups"

    def run(self) -> None:
        request, pieces = self.request, self.study.pieces
        self.bands: dict[str, Any] = {}
        self._doubts: list[str] = []  # on gaps and dates; the JSON gives them with each score
        self._columns = {} if pieces else self._read()
        self.alone = request.by if len(request.by) > 1 else ()
        super().run()
        self.by_column = {
            column: {name: self.measure(name, column) for name in self.results}
            for column in self.alone
        }
        self._doubts += pieces.group_notes() if pieces else ()
        self.pairs = {n: self._in_pairs(r) for n, r in self.results.items() if request.unpaired}
        if len(self.results) <= _MOST_IN_A_FIGURE and not (request.band or request.binormal):
            self.leading_figure = "groups"

    def by(self, column: str | None = None) -> dict[str, Column]:
        """All grouping columns, or one on the rows that have them all, so that tables add up."""
        if column is None:
            return self._columns
        gaps = [gap for own in self._columns.values() if (gap := own.missing()) is not None]
        return {column: self._columns[column]._replace(absent=np.any(gaps, 0) if gaps else None)}

    def measure(self, name: str, column: str | None = None) -> Grouped:
        if pieces := self.study.pieces:
            return pieces.grouped(name, self.study.required(Cutoffs).results[name].point, column)
        data, options = self.study.data, {"threshold": self._threshold(name)}
        options |= data.options(name) | {"level": self.request.level, "cluster": data.cluster}
        by, formula = self.by(column), self.request.formula
        return grouped(data.labels, data.columns[name], by, method=formula, **options)

    def score_fields(self, name: str) -> dict[str, Any]:
        return super().score_fields(name) | {
            "groups_by_column": {column: own[name] for column, own in self.by_column.items()},
            "group_comparison": self.pairs.get(name),
            "notes": self._doubts,
        }

    def score_notes(self, name: str) -> Iterator[str]:
        yield from self._doubts
        yield from self.pairs[name].notes if self.pairs else ()
        said = set(self.study.curves[name].notes)
        for title, results in self._groupings():
            notes = (*results[name].test.notes, *results[name].notes)
            yield from (f"By {title}: {note}" for note in notes if note not in said)
            said.update(notes)

    def answers(self) -> Iterator[str]:
        name = next(iter(self.results))  # the others are taken for its challengers
        for title, results in self._groupings()[: len(self.request.by)]:
            if (p_value := results[name].test.p_value) is not None:
                shown = verdict(p_value, self.request.level)
                yield f"{shown} that the AUC of {name} varies by {title} (p {p_text(p_value)})."

    def sections(self, detailed: bool) -> Iterator[Section]:
        for _, results in self._groupings():
            yield from (part for name in self.study.ranked for part in results[name].sections(name))
        for name, pairs in self.pairs.items():
            for section in pairs.sections():
                yield section._replace(title=f"{section.title} of {name}, between groups")

    def figures(self) -> Iterator[Figure]:
        for title, results in self._groupings():
            kind = "groups" if results is self.results else "groups-by-column"
            together = len(results) <= _MOST_IN_A_FIGURE
            for first, *others in [list(results)] if together else zip(results):
                beside = {name: results[name] for name in others}
                plot = partial(results[first].plot, label=first, beside=beside)
                caption = f"The AUC of {' and '.join([first, *others])} by {title}."
                yield plain_figure(kind, caption, plot)

    def overlay(self, ax: Axes, name: str, kind: Any, look: Outputs) -> None:
        shared: Any = {
            "log_fpr": look.log_fpr,
            "log_tpr": look.log_tpr,
            "prevalence": self.request.prevalence,
        }
        for group, curve in self.pairs[name].curves.items() if len(self.pairs) == 1 else ():
            curve.plot(ax, kind=kind, label=group, points=curve.at(self._threshold(name)), **shared)

    def tables(self) -> dict[str, Callable[[], Table]]:
        def each_alone() -> Table:
            tables = self.by_column.items()
            return stacked(
                {c: stacked({n: r.table for n, r in own.items()}) for c, own in tables}, "by"
            )

        tables = {"groups": self.stacked(lambda result: result.table)}
        return tables | {"groups-by-column": each_alone if self.alone else tables["groups"]}

    def methods(self) -> Iterator[Statement]:
        period = f", with dates taken by {self.request.period}" * bool(self.request.period)
        yield self.first.method.stated(
            f"The AUC was also found within each group of {listed(self.request.by)}{period}, "
            "with intervals from {}."
        )
        for name, bands in self.bands.items():
            how = (
                "at given edges" if np.ndim(bands) else f"into up to {bands} equal shares of cases"
            )
            yield Statement(f"{name!r} was cut {how}; each band includes its lower edge.")
        for test in (result.test for _, own in self._groupings() for result in own.values()):
            if test.p_value is not None:
                yield test.method.stated("Whether the groups' AUCs differ was tested by {}.")
        yield from map(comparison_methods, self.pairs.values())

    def _read(self) -> dict[str, Column]:
        request, data, source = self.request, self.study.data, self.study.source
        columns = {name: data.columns[name] for name in request.by}
        self._doubts += data.gap_notes(request.by, "group")
        self.bands = bands_of(source, request, columns, data.n_rows)
        self.notes += (
            f"Column {name!r} has many different numbers, so it is cut into bands. Choose them "
            f"with {spell_option('by_bands', '')}, where 'none' keeps each value."
            for name in self.bands
            if name not in stated_bands(source, request)
        )
        if self.bands:
            weight = data.row_options["sample_weight"]
            amounts = (
                own if own is None else to_column(own, "").values
                for own in (weight, data.frequency)
            )
            columns = in_bands(columns, self.bands, *amounts)
        if request.period is not None:
            columns, doubts = in_periods(columns, request.period)
            self._doubts += doubts
        return columns

    def _groupings(self) -> list[tuple[str, dict[str, Grouped]]]:
        """Each column alone, and then all together."""
        return [*self.by_column.items(), (" and ".join(self.request.by), self.results)]

    def _threshold(self, name: str) -> Any:
        return self.study.required(Cutoffs).results[name].point.threshold

    def _in_pairs(self, result: Grouped) -> Comparison:
        if result.shared_clusters:
            raise InputError(
                f"{option('unpaired', 'True')} takes the groups for separate samples, but they "
                f"share {counted(result.shared_clusters, 'cluster')}. Leave it out: the test that "
                "the groups' AUCs are equal allows for them."
            )
        if not 2 <= len(result.curves) <= _MOST_IN_PAIRS:
            raise InputError(
                f"{option('unpaired', 'True')} compares 2 to {_MOST_IN_PAIRS} groups with both "
                f"classes in pairs, but there are {len(result.curves):,}."
            )
        curves = {group_name(group): curve for group, curve in result.curves.items()}
        return compare_unpaired(curves, **next(measures(self.request)))


def group_name(group: Any) -> str:
    return ", ".join(map(str, group)) if isinstance(group, tuple) else str(group)
