"""The AUC of each score within each group, with the rates at the score's cutoff."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from rocline.analyses.comparison import Comparison, compare_unpaired
from rocline.analyses.groups.grouped import Grouped, grouped
from rocline.app.feature import Figure, PerScore, plain_figure
from rocline.app.features.comparison import comparison_methods, measures
from rocline.app.features.cutoffs import Cutoffs
from rocline.app.options import Outputs
from rocline.errors import InputError, option
from rocline.inputs.dates import in_periods
from rocline.methods import Statement
from rocline.phrasing import listed
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_IN_PAIRS = 30


class Groups(PerScore[Grouped]):
    key, leading_table = "groups", "groups"

    def run(self) -> None:
        request, pieces = self.request, self.study.pieces
        if not pieces:
            data = self.study.data
            self.by = {name: data.columns[name] for name in request.by}
            self.notes += data.gap_notes(request.by, "group")
            if request.period is not None:
                self.by, doubts = in_periods(self.by, request.period)
                self.notes += doubts
        super().run()
        self.notes += pieces.group_notes() if pieces else ()
        self.pairs = {n: self._in_pairs(r) for n, r in self.results.items() if request.unpaired}
        if len(self.results) == 1 and not (request.band or request.binormal):
            self.leading_figure = "groups"

    def measure(self, name: str) -> Grouped:
        if pieces := self.study.pieces:
            return pieces.grouped(name, self.study.required(Cutoffs).results[name].point)
        data, options = self.study.data, {"threshold": self._threshold(name)}
        options |= data.options(name) | {
            "level": self.request.level,
            "method": self.request.formula,
        }
        return grouped(data.labels, data.columns[name], self.by, **options)

    def score_fields(self, name: str) -> dict[str, Any]:
        return super().score_fields(name) | {"group_comparison": self.pairs.get(name)}

    def score_notes(self, name: str) -> Iterator[str]:
        result, own = self.results[name], self.study.curves[name].notes
        yield from result.test.notes + (self.pairs[name].notes if self.pairs else ())
        yield from (f"By group: {note}" for note in result.notes if note not in own)

    def sections(self, detailed: bool) -> Iterator[Section]:
        for name, result in self.ranked():
            yield from result.sections(name)
            for section in self.pairs[name].sections() if self.pairs else ():
                yield section._replace(title=f"{section.title} of {name}, between groups")

    def figures(self) -> Iterator[Figure]:
        for name, result in self.ranked():
            caption = f"The AUC of {name} in each group."
            yield plain_figure("groups", caption, result.plot, wide=True)

    def overlay(self, ax: Axes, name: str, kind: Any, look: Outputs) -> None:
        shared: Any = {
            "log_fpr": look.log_fpr,
            "log_tpr": look.log_tpr,
            "prevalence": self.request.prevalence,
        }
        for group, curve in self.pairs[name].curves.items() if len(self.pairs) == 1 else ():
            curve.plot(ax, kind=kind, label=group, points=curve.at(self._threshold(name)), **shared)

    def tables(self) -> dict[str, Callable[[], Table]]:
        return {"groups": self.stacked(lambda result: result.table)}

    def methods(self) -> Iterator[Statement]:
        period = f", with dates taken by {self.request.period}" * bool(self.request.period)
        yield self.first.method.stated(
            f"The AUC was also found within each group of {listed(self.request.by)}{period}, "
            "with intervals from {}."
        )
        for test in (result.test for result in self.results.values()):
            if test.p_value is not None:
                yield test.method.stated("Whether the groups' AUCs differ was tested by {}.")
        yield from map(comparison_methods, self.pairs.values())

    def _threshold(self, name: str) -> Any:
        return self.study.required(Cutoffs).results[name].point.threshold

    def _in_pairs(self, result: Grouped) -> Comparison:
        if not 2 <= len(result.curves) <= _MOST_IN_PAIRS:
            raise InputError(
                f"{option('unpaired', 'True')} compares 2 to {_MOST_IN_PAIRS} groups with both "
                f"classes in pairs, but there are {len(result.curves):,}."
            )
        curves = {group_name(group): curve for group, curve in result.curves.items()}
        return compare_unpaired(curves, **next(measures(self.request)))


def group_name(group: Any) -> str:
    return ", ".join(map(str, group)) if isinstance(group, tuple) else str(group)
