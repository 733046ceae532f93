"""Tests of whether the scores' areas differ."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from rocline.analyses.comparison import Comparison, compare, compare_unpaired
from rocline.app.feature import Feature, Figure, if_defined, plain_figure, stacked, verdict
from rocline.app.features.curves import SIDES, resampling
from rocline.app.options import Request
from rocline.errors import InputError, option
from rocline.inference.contrasts import Pair
from rocline.inference.literature import HOLM
from rocline.inference.p_values import CLAIMS
from rocline.methods import Statement
from rocline.phrasing import cell, ci_title, p_text, span
from rocline.results import Table
from rocline.sections import Section

if TYPE_CHECKING:
    from rocline.app.study import Study

MOST_ANSWERS = 3


def measures(request: Request) -> Iterator[dict[str, Any]]:
    """The keywords of each comparison to make: the AUC's first."""
    shared = {"level": request.level, "alternative": request.alternative}
    drawn = {"replicates": request.replicates, "rng": request.seed}
    is_classical = request.formula not in (None, "wilson")
    by_formula = shared | {"method": "delong" if is_classical else "guarded"}
    resampled = shared | drawn | {"method": "bootstrap" if is_classical else None}
    yield shared | drawn | {"method": "bootstrap"} if resampling(request) else by_formula
    if request.partial_fpr or request.partial_tpr:
        span = {"measure": "partial_auc", "fpr": request.partial_fpr, "tpr": request.partial_tpr}
        yield span | (resampled if request.bootstrap else by_formula)
    if request.bootstrap:
        yield resampled | {"measure": "average_precision"}


def question(study: Study) -> dict[str, Any]:
    """The keywords that set the scores against a reference, if one is named."""
    request = study.request
    if request.margin is not None and request.reference is None:
        raise InputError(f"{option('margin')} needs {option('reference')}.")
    reference = request.reference and study.source.find(request.reference)
    return {"reference": reference, "margin": request.margin}


def paired_options(study: Study) -> dict[str, Any]:
    """The keywords that give the library the labels and every score."""
    data, request = study.data, study.request
    return data.row_options | {
        "y_true": data.labels,
        "scores": {name: data.columns[name] for name in request.scores},
        "pos_label": data.pos_label,
        "direction": {name: request.direction_of(name) for name in request.scores},
        "order": data.orders,
        "cluster": data.cluster,
    }


def confidence_for(pair: Pair) -> float:
    """That which a claim needs. One side gets half the error, as in the interval and the gate."""
    return pair.level if pair.alternative == "two-sided" else (1 + pair.level) / 2


def answer(pair: Pair, measure: str) -> str:
    """Whether the data show what a pair's test seeks to show."""
    shown = verdict(1.0 if pair.p_holm is None else pair.p_holm, confidence_for(pair))
    claim = f"{CLAIMS[pair.alternative]} that of {pair.second}"
    if pair.null:
        side = "worse" if pair.null < 0 else "better"
        claim = f"is no {side} than that of {pair.second}, within a margin of {abs(pair.null):g}"
    ends = f", {ci_title(pair.level)} {span(pair.low, pair.high)}" * (pair.low is not None)
    one_sided = pair.alternative != "two-sided"
    kind = "one-sided " * one_sided + "Holm " * (pair.p_holm != pair.p_value)
    needed = f", where under {1 - confidence_for(pair):.3g} is needed" * one_sided
    return (
        f"{shown} that the {measure} of {pair.first} {claim} (difference {cell(pair.difference)}"
        f"{ends}; {kind}p {p_text(pair.p_holm)}{needed})."
    )


def comparison_methods(result: Comparison) -> Statement:
    cases = "on the cases with every score" if result.paired else "as separate samples"
    holm = ", with Holm's adjustment over the pairs," * (len(result.pairs) > 1)
    against = f" from {result.reference!r}" * (result.reference is not None)
    return result.method.stated(
        f"Differences in {result.measure}{against} were tested{sidedness(result.pairs[0])} "
        f"{cases}{holm} by {{}}.",
        *[HOLM] * bool(holm),
    )


def sidedness(pair: Pair) -> str:
    """For a methods text: how a test departs from the two-sided one of no difference."""
    if pair.alternative == "two-sided":
        return ""
    return f" against {pair.null:g}, {SIDES[pair.alternative]},"


class Comparisons(Feature):
    def run(self) -> None:
        request = self.request
        self.results: list[Comparison] = []
        pieces = self.study.pieces
        if not self.study.compares:
            self.notes.append(
                "So many scores are not compared. Ranking them with p-values adjusted for false "
                "discoveries needs the rows in memory."
            )
        # With groups, it is they that are separate samples.
        elif request.unpaired and not request.by:
            curves = pieces.curves if pieces else self.study.own_curves(request.scores)
            self.results = [compare_unpaired(curves, **each) for each in self._asked()]
        else:
            paired: Any = (
                pieces.compare if pieces else partial(compare, **paired_options(self.study))
            )
            # What the user asked for by name must not fail quietly.
            notes = None if request.reference else self.notes
            found = (if_defined(partial(paired, **each), notes) for each in self._asked())
            self.results = list(filter(None, found))
        self.resampled = bool(self.results) and request.bootstrap

    def fields(self) -> dict[str, Any]:
        return {"comparison": next(iter(self.results), None), "other_comparisons": self.results[1:]}

    def score_notes(self, name: str) -> Iterator[str]:
        own = [set(curve.notes) for curve in self.study.curves.values()]
        for note in (note for result in self.results for note in result.notes):
            if not all(note in notes for notes in own):
                yield f"Comparison: {note}"

    def answers(self) -> Iterator[str]:
        for result in self.results[:1]:
            few = len(result.pairs) <= MOST_ANSWERS and not self.request.combine
            if result.reference is not None or few:
                yield from (answer(pair, result.measure) for pair in result.pairs)

    def figures(self) -> Iterator[Figure]:
        for result in self.results[:1]:
            figure = plain_figure("differences", "The differences in AUC.", result.plot)
            yield figure._replace(in_report=result.reference is not None)

    def sections(self, detailed: bool) -> Iterator[Section]:
        for result in self.results:
            cases = {(curve.n_pos, curve.n_neg) for curve in self.study.curves.values()}
            fewer = result.paired and cases != {(result.n_pos, result.n_neg)}
            gaps = (
                "Scores have gaps, so these areas differ from those of each score's own cases. "
                "--complete-cases uses these cases throughout."
            )
            yield from (section.saying(gaps * fewer) for section in result.sections())

    def tables(self) -> dict[str, Callable[[], Table]]:
        def table() -> Table:
            return stacked({result.measure: result.table for result in self.results}, None)

        return {"comparisons": table} if self.results else {}

    def methods(self) -> Iterator[Statement]:
        return map(comparison_methods, self.results)

    def _asked(self) -> Iterator[dict[str, Any]]:
        """The margin is one of AUCs, and so the other measures go without."""
        asked = question(self.study)
        for measure in measures(self.request):
            yield measure | asked | ({"margin": None} if "measure" in measure else {})
