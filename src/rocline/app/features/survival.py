"""The AUC and cutoff at each horizon, and the concordance, of scores with follow-up."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any

from rocline.analyses.pair_tables import pair_row, pairs_section
from rocline.analyses.survival.comparison import compare_survival
from rocline.analyses.survival.concordance import Concordance, compare_concordance, concordance
from rocline.analyses.survival.curve import HorizonPoint
from rocline.analyses.survival.timed import SurvivalRoc, survival
from rocline.app.feature import Feature, Figure, Headline, interval_cells, plain_figure, stacked
from rocline.app.features.comparison import answer
from rocline.app.features.cutoffs import typed_threshold
from rocline.errors import InputError, option
from rocline.inference.contrasts import Pair
from rocline.inference.estimate import Estimates, limits
from rocline.inference.literature import HOLM
from rocline.io.reader import match_label
from rocline.methods import Statement
from rocline.phrasing import as_typed, cell, ci_title, counted, percent, rate
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_RATES = ("sensitivity", "specificity", "ppv", "npv")
# CDISC's CNSR is 1 for the censored, but the "cens" of several R data sets is 1 for the event.
_CENSORING = re.compile(r"(cnsr|cens(or(ed|ing)?)?)$", re.IGNORECASE)


class Survival(Feature):
    leading_table = "horizons"

    def run(self) -> None:
        self._require_clear_event()
        self.differences: list[tuple[str, Pair]] = []  # each with the name of its measure
        self._at_horizons()
        self._n_of_aucs = len(self.differences)  # those of C follow
        self.first = next(iter(self.timed.values()))
        # Uno's weights grow without bound near the end of follow-up, so a horizon stops them.
        last = {"method": "uno", "horizon": self.first.horizons.max()}
        self.indexes = [self._concordance(), self._concordance(**last)]
        self.cutoffs = {
            (name, horizon): self._cutoff(name, horizon)
            for name, result in self.timed.items()
            for horizon in result.curves
        }
        if not self.request.horizons:
            self.notes.append(
                "The horizons are near the quartiles of the event times. --horizon sets others."
            )
        one_figure = len(self.timed) == 1 or len(self.first.horizons) == 1
        self.leading_figure = "horizons" if one_figure else "time"

    def fields(self) -> dict[str, Any]:
        cutoffs = [
            {"score": name, "horizon": horizon, **point.to_dict(), "intervals": intervals}
            for (name, horizon), (point, intervals) in self.cutoffs.items()
        ]
        indexes = [{"score": n} | c.to_dict() for own in self.indexes for n, c in own.items()]
        differences = [{"measure": measure} | pair.to_dict() for measure, pair in self.differences]
        parts = {"cutoffs": cutoffs, "concordance": indexes, "differences": differences}
        return {"survival": {"scores": self.timed} | parts}

    def facts(self) -> Iterator[tuple[str, str]]:
        request, events = self.request, next(iter(self.indexes[0].values())).n_events
        yield "Time", str(request.time)
        yield "Event", f"{request.event} = {self.first.codes.event} ({counted(events, 'event')})"
        for name in self.timed:
            yield "Score", f"{name}; {request.direction_of(name)} means an earlier event"

    def answers(self) -> Iterator[str]:
        if self.request.reference is not None:
            yield from (answer(pair, measure) for measure, pair in self.differences)

    def headlines(self) -> Iterator[Headline]:
        name = max(self.timed, key=lambda name: self.indexes[0][name].value)
        whose = f", {name}" * (len(self.timed) > 1)
        for horizon, found in list(self.timed[name].estimates.items())[-3:]:
            yield Headline.of(f"AUC at {as_typed(horizon)}{whose}", found.value, found)
        index = self.indexes[0][name]
        yield Headline.of(index.name + whose, index.value, index)

    def sections(self, detailed: bool) -> Iterator[Section]:
        ci = ci_title(self.request.level)
        yield next(self._result.sections())
        rows = [
            (name, index.name, cell(index.value), limits(index), cell(index.se))
            for own in self.indexes
            for name, index in own.items()
        ]
        basis = f"Intervals: {next(iter(self.indexes[0].values())).method}."
        yield Section("Concordance", ("", "", "C", ci, "SE"), rows, [basis], names=2)
        if self.differences:
            pairs = [(f": {measure}", pair) for measure, pair in self.differences]
            yield pairs_section("Paired differences", pairs)
        yield self._cutoff_section(ci)

    def figures(self) -> Iterator[Figure]:
        if len(self.first.horizons) == 1:
            yield plain_figure("horizons", "The ROC curves at the horizon.", self._overlaid)
        else:
            for name, result in self.timed.items():
                plot = partial(result.plot, label=name if len(self.timed) > 1 else None)
                yield plain_figure("horizons", f"{name} at each horizon.", plot)
        caption = "The AUC against the horizon, with its pointwise band."
        yield plain_figure("time", caption, partial(self._overlaid, "time"))

    def tables(self) -> dict[str, Callable[[], Table]]:
        tables = {
            "horizons": self._horizon_table,
            "concordance": self._concordance_table,
            "thresholds": self._threshold_table,
        }
        rows = [{"measure": measure} | pair_row(pair) for measure, pair in self.differences]
        return tables | ({"comparisons": lambda: Table.of_rows(rows)} if rows else {})

    def methods(self) -> Iterator[Statement]:
        request = self.request
        event = f"{request.event} = {self.first.codes.event}"
        yield Statement(f"Follow-up was measured by {request.time!r}, and the event was {event}.")
        yield from self.first.statements
        for own in self.indexes:
            yield from next(iter(own.values())).statements
        if self.first.codes.competing:
            yield Statement("For C, competing events counted as censored.")
        holm = ", with Holm's adjustment within each measure," * (len(self.timed) > 2)
        for place, (_, pair) in enumerate(self.differences):
            kind = "AUC" if place < self._n_of_aucs else "C"
            yield pair.method.stated(
                f"Differences in {kind} were tested{holm} by {{}}.", *[HOLM] * bool(holm)
            )
            if pair.claim:
                yield Statement(f"Each {pair.claim}")
        for (name, _), (point, intervals) in self.cutoffs.items():
            how = f"chosen on these data at each horizon ({point.rule}), and is not corrected"
            how = "entered by hand" if request.for_score(name).thresholds else how
            yield Statement(f"The cutoff{f' of {name!r}' * bool(request.own)} was {how}.")
            yield intervals["sensitivity"].method.stated("Intervals at a cutoff come from {}.")
        if request.prevalence is not None:
            yield Statement(f"Predictive values assume a risk of {percent(request.prevalence)}.")

    def _require_clear_event(self) -> None:
        request = self.request
        if len(request.positive) > 1:
            raise InputError(f"With follow-up, {option('positive')} is the one code of the event.")
        if _CENSORING.search(str(request.event)) and not (request.positive or request.censored):
            raise InputError(
                f"In a column named {request.event!r}, 1 may mean censored or the event. Say which "
                f"code is censored, as in {option('censored', '1')} or {option('censored', '0')}."
            )

    def _call(self, one: Callable[..., Any], several: Callable[..., Any], **own: Any) -> Any:
        """Run an analysis of the one score, or its comparison of them all."""
        request, data = self.request, self.study.data
        time, event = (data.columns[str(name)] for name in (request.time, request.event))
        scores = {name: data.columns[name] for name in request.scores}
        own |= data.row_options | {
            "pos_label": match_label(request.positive[0], event) if request.positive else None,
            "censored": [match_label(typed, event) for typed in request.censored] or None,
            "direction": {name: request.direction_of(name) for name in scores},
            "order": data.orders,
            "cluster": data.cluster,
            "level": request.level,
            "published": request.published,
        }
        asked = {name: getattr(request, name) for name in ("reference", "margin", "alternative")}
        if len(scores) > 1:
            asked["reference"] = request.reference and self.study.source.find(request.reference)
            result = several(time, event, scores, **own, **asked)
        else:
            request.refuse(asked, "to one score with follow-up")
            ((name, column),) = scores.items()
            own |= {"direction": request.direction_of(name), "order": data.orders.get(name)}
            result = one(time, event, column, **own)
        self.notes += result.notes
        return result

    def _at_horizons(self) -> None:
        self._result = self._call(
            survival, compare_survival, horizons=self.request.horizons or None
        )
        self.timed: Mapping[str, SurvivalRoc] = {self.request.scores[0]: self._result}
        if len(self.request.scores) > 1:
            self.timed = dict(self._result.markers)
            for horizon, pairs in self._result.pairs.items():
                self.differences += [(f"AUC at {as_typed(horizon)}", pair) for pair in pairs]

    def _concordance(self, **index: Any) -> Mapping[str, Concordance]:
        result = self._call(concordance, compare_concordance, **index)
        if isinstance(result, Concordance):
            return {self.request.scores[0]: result}
        self.differences += [(result.markers[pair.first].name, pair) for pair in result.pairs]
        return dict(result.markers)

    def _cutoff(self, name: str, horizon: float) -> tuple[HorizonPoint, Estimates]:
        request, curve = self.request.for_score(name), self.timed[name].curves[horizon]
        if request.thresholds:
            threshold = typed_threshold(request.thresholds[0], curve)
            point = curve.at(threshold, prevalence=request.prevalence)
        else:
            point = curve.cutoff(**request.rule())
        intervals = point.intervals(request.level)
        self.notes += [
            *(f"{name} at {as_typed(horizon)}: {n}" for n in point.notes),
            *intervals.notes,
        ]
        return point, intervals

    def _cutoff_section(self, ci: str) -> Section:
        rules = dict.fromkeys(point.rule for point, _ in self.cutoffs.values())
        rows = []
        for (name, horizon), (point, intervals) in self.cutoffs.items():
            row = [point.condition_on(name), as_typed(horizon)]
            for part in _RATES[:2]:
                row += [rate(getattr(point, part)), limits(intervals[part], rate)]
            rows.append([*row, rate(point.ppv), rate(point.npv), rate(point.prevalence)])
        head = ("Positive if", "Horizon", "Sens.", ci, "Spec.", ci, "PPV", "NPV", "Risk")
        risk = "the share of all who have the event by the horizon"
        risk = risk if self.request.prevalence is None else "the prevalence that was given"
        risk = f"Risk is {risk}. PPV and NPV hold at it."
        return Section(f"Cutoffs: {'; '.join(rules)}", head, rows, [risk])

    def _overlaid(self, kind: Any = "roc") -> Axes:
        from rocline.plotting.style import as_text

        ax = None
        for name, result in self.timed.items():
            ax = result.plot(ax, kind=kind, label=name)
        assert ax is not None
        if kind == "time":
            ax.set_xlabel(f"Horizon ({as_text(self.request.time)})")
        return ax

    def _horizon_table(self) -> Table:
        rows = []
        for (name, horizon), (point, intervals) in self.cutoffs.items():
            own = self.timed[name].table
            place = own["horizon"].tolist().index(horizon)
            row = {"score": name} | {column: own[column].item(place) for column in own}
            row |= {"threshold": point.threshold, "risk": point.prevalence}
            for part in _RATES:
                row |= {part: getattr(point, part)} | interval_cells(part, intervals.get(part))
            rows.append(row)
        return Table.of_rows(rows)

    def _concordance_table(self) -> Table:
        parts = ("index", "horizon", "value", "se", "low", "high", "n_events")
        found = (each for own in self.indexes for each in own.items())
        return Table.of_rows([{"score": n} | {p: getattr(c, p) for p in parts} for n, c in found])

    def _threshold_table(self) -> Table:
        def of(result: SurvivalRoc) -> Table:
            curves, prevalence = result.curves.items(), self.request.prevalence
            tables = {as_typed(at): curve.table(prevalence=prevalence) for at, curve in curves}
            return stacked(tables, "horizon")

        return stacked({name: of(result) for name, result in self.timed.items()})
