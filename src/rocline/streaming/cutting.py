"""Cut any curves of a store's rows into ranges of scores, and rank each range in one place."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.sample import Sample
from rocline.inputs.scores import Direction, Scores
from rocline.streaming.chunks import Chunk
from rocline.streaming.keeping import Questions, Whole
from rocline.streaming.ranges import CurveSummary, RangeSummary, combine, summarise
from rocline.streaming.runs import Run, in_order, table
from rocline.streaming.stores import Store
from rocline.streaming.values import Scale, common_type, joined, unranked

_MARKS_PER_RANGE = 256

# The sets of rows to measure apart, such as all complete rows or each large group, by number.
Cohorts = Callable[[Chunk], Iterable[tuple[int, Chunk]]]
CurveKey = tuple[int, int]  # a cohort, and the place of a contest


class Contest(NamedTuple):
    """Scores, each with the label that it should rank first. Several are pooled as one curve."""

    positives: Mapping[str, Any]
    direction: Direction
    scale: Scale
    unit: float  # what weights are to count in

    def sample(self, chunk: Chunk) -> Sample:
        """A chunk's rows, once for each score."""

        def pooled(columns: Sequence[Any]) -> Any:
            return columns[0] if len(columns) == 1 or columns[0] is None else joined(columns)

        weight, count = chunk.weight, len(self.positives)
        if weight is not None and chunk.unit != self.unit:
            weight = weight * (chunk.unit / self.unit)
        values = pooled([chunk.scores[name].values for name in self.positives])
        return Sample(
            pooled([chunk.labelled(label) for label in self.positives.values()]),
            Scores(values, None, self.direction),
            pooled([weight] * count),
            pooled([chunk.frequency] * count),
            self.unit,
        )


def called_positive(scores: Scores, reached: NDArray[Any] | None) -> NDArray[np.bool_]:
    """Which scores are at or beyond the laxest one that a point reaches, if it reaches any."""
    if reached is None:
        return np.zeros(len(scores.values), np.bool_)
    values = scores.values.astype(common_type([scores.values, reached]), copy=False)
    return values >= reached if scores.direction == "higher" else values <= reached


class Cuts(NamedTuple):
    """The edges between a curve's ranges. A very common score has a range to itself."""

    scores: NDArray[Any]  # rising, in a type that holds all of the curve's scores
    above: NDArray[np.bool_]  # whether the edge is just above its score, or just below
    direction: Direction

    def slices(self, rising: NDArray[Any]) -> Iterator[tuple[int, slice]]:
        """Each range that holds some of the scores, numbered from the strictest."""
        rising = rising.astype(self.scores.dtype, copy=False)
        sides = (rising.searchsorted(self.scores, side) for side in ("right", "left"))
        edges = np.r_[0, np.where(self.above, *sides), len(rising)]
        for place in np.flatnonzero(np.diff(edges)).tolist():
            yield self._flipped(place), slice(edges[place], edges[place + 1])

    def is_one_score(self, number: int) -> bool:
        place = self._flipped(number)
        return place < len(self.above) and bool(self.above[place])

    def _flipped(self, place: int) -> int:
        return len(self.scores) - place if self.direction == "higher" else place


class CutCurve(NamedTuple):
    """A curve's ranges, with both classes' running totals at the start of each and at the end."""

    cuts: Cuts
    totals: NDArray[Any]
    whole: Whole


class Plan(NamedTuple):
    """The curve of each contest within each cohort that has both its classes."""

    cohorts: Cohorts
    contests: Sequence[Contest]
    curves: Mapping[CurveKey, CutCurve]

    @property
    def n_ranges(self) -> int:
        return sum(len(curve.totals) - 1 for curve in self.curves.values())


class _Sums(dict[Any, Any]):
    """Values by key, which add up key by key."""

    def __add__(self, other: _Sums) -> _Sums:
        for key, value in other.items():
            self[key] = self[key] + value if key in self else value
        return self


def plan_ranges(
    store: Store, cohorts: Cohorts, contests: Sequence[Contest], range_rows: int
) -> Plan:
    """Two passes: one samples the scores for even cuts, and one counts the cases between them."""
    rate = min(_MARKS_PER_RANGE / range_rows, 1.0)
    marks = store.total(functools.partial(_marks, cohorts, contests, rate))
    step = round(rate * range_rows)
    cuts = {key: _cuts(parts, step, contests[key[1]].direction) for key, parts in marks.items()}
    counted = store.total(functools.partial(_census, cohorts, contests, cuts))
    curves = {}
    for key, own in cuts.items():
        contest, (n_pos, n_neg) = contests[key[1]], counted[key, "cases"].tolist()
        totals = np.cumulative_sum(counted[key, "amounts"], axis=0, include_initial=True)
        if n_pos and n_neg:
            pos, neg = totals[-1].tolist()
            kind = contest.unit, contest.direction, contest.scale
            whole = Whole(pos, neg, n_pos, n_neg, *kind, Questions())
            curves[key] = CutCurve(own, totals, whole)
    return Plan(cohorts, contests, curves)


def cut_at_kept_points(curve: CurveSummary, range_rows: int) -> CutCurve | None:
    """Ranges of a ranked curve of plain rows, with no pass; None if its points are too sparse."""
    counts, direction = curve.counts, curve.whole.direction
    assert counts.scores is not None
    called, is_lower = counts.tp + counts.fp, direction == "lower"
    single = np.flatnonzero(counts.spans == 1)  # steps with known totals on both sides of a score
    common = single[np.diff(called)[single] > range_rows / 4]
    spaced = single[np.unique(called[single + 1] // range_rows, return_index=True)[1][1:]]
    edges = sorted(
        [(step, False) for step in np.union1d(spaced, common)] + [(step, True) for step in common],
        key=lambda edge: (edge[0] if is_lower else -edge[0], edge[1]),
    )
    steps, above = np.array(edges, np.intp).reshape(-1, 2).T
    points = np.r_[0, np.sort(steps + (above == is_lower)), len(called) - 1]
    if (np.diff(called[points])[~np.isin(points[:-1], common)] > 2 * range_rows).any():
        return None
    cuts = Cuts(unranked(counts.scores, counts.levels)[steps], above.astype(np.bool_), direction)
    return CutCurve(cuts, np.c_[counts.tp[points], counts.fp[points]], curve.whole)


def summarise_curves(
    store: Store, plan: Plan, questions: Sequence[Questions]
) -> dict[CurveKey, CurveSummary]:
    """Every curve of a plan, mostly by one shuffle. Each contest has its own `questions`."""
    wholes = {k: own.whole._replace(questions=questions[k[1]]) for k, own in plan.curves.items()}
    found = _summaries(store, plan, wholes)
    finer = {key: whole for key, own in found.items() if (whole := own.finer())}
    return found | _summaries(store, plan, finer)


def _summaries(
    store: Store, plan: Plan, wholes: Mapping[CurveKey, Whole]
) -> dict[CurveKey, CurveSummary]:
    curves = {key: plan.curves[key]._replace(whole=whole) for key, whole in wholes.items()}
    if not curves:
        return {}
    plan = plan._replace(curves=curves)
    split, rank = functools.partial(_cut_runs, plan), functools.partial(_rank, curves)
    ranked = itertools.groupby(store.shuffle(split, rank, n_keys=plan.n_ranges), lambda kv: kv[0])
    return {key: combine([each for _, each in own], curves[key].whole) for key, own in ranked}


def class_run(sample: Sample, member: NDArray[np.bool_]) -> Run:
    """Some rows of a sample, in order."""
    run = Run(sample.scores.values, sample.frequency, unit=sample.weight_unit)
    if sample.weight is not None:
        run = run._replace(weight=sample.amounts(slice(None)))
    return in_order([run.take(np.flatnonzero(member))])


def _samples(
    cohorts: Cohorts, contests: Sequence[Contest], chunk: Chunk
) -> Iterator[tuple[CurveKey, Sample]]:
    for cohort, rows in cohorts(chunk):
        for place, contest in enumerate(contests if rows.size else ()):
            yield (cohort, place), contest.sample(rows)


def _runs(sample: Sample) -> Iterator[tuple[int, Run]]:
    for side, member in enumerate((sample.positive, ~sample.positive)):
        if member.any():
            yield side, class_run(sample, member)


def _marks(cohorts: Cohorts, contests: Sequence[Contest], rate: float, chunk: Chunk) -> _Sums:
    """A random share of each curve's scores, after its lowest and its highest."""
    found = _Sums()
    for key, sample in _samples(cohorts, contests, chunk):
        values = sample.scores.values
        rng = np.random.default_rng([*key, len(values), int(np.count_nonzero(sample.positive))])
        picked = rng.integers(len(values), size=rng.binomial(len(values), rate))
        found[key] = [values[np.r_[values.argmin(), values.argmax(), picked]]]
    return found


def _cuts(parts: Sequence[NDArray[Any]], step: int, direction: Direction) -> Cuts:
    """They decide the balance of the work, never the answer."""
    marks = np.sort(np.concatenate([part[2:] for part in parts], dtype=common_type(parts)))
    scores = np.unique(marks[step // 2 :: step] if len(marks) > step else marks[:0])
    is_common = marks.searchsorted(scores, "right") - marks.searchsorted(scores) > step / 4
    scores = scores.repeat(1 + is_common)
    return Cuts(scores, np.r_[False, scores[1:] == scores[:-1]][: len(scores)], direction)


def _census(
    cohorts: Cohorts, contests: Sequence[Contest], cuts: Mapping[CurveKey, Cuts], chunk: Chunk
) -> _Sums:
    found = _Sums()
    for key, sample in _samples(cohorts, contests, chunk):
        cases = found[key, "cases"] = np.zeros(2, np.int64)
        kind = np.int64 if sample.weight is None else np.float64
        amounts = found[key, "amounts"] = np.zeros((len(cuts[key].scores) + 1, 2), kind)
        for side, run in _runs(sample):
            cases[side] = run.cases
            for number, entries in cuts[key].slices(run.scores):
                amounts[number, side] = run.take(entries).total(run.unit)
    return found


def _cut_runs(plan: Plan, _: Hashable, chunk: Chunk) -> Iterator[tuple[Any, tuple[int, Run]]]:
    for key, sample in _samples(plan.cohorts, plan.contests, chunk):
        for side, run in _runs(sample) if key in plan.curves else ():
            for number, entries in plan.curves[key].cuts.slices(run.scores):
                yield (*key, number), (side, run.take(entries))


def _rank(
    curves: Mapping[CurveKey, CutCurve], key: tuple[int, int, int], pieces: list[tuple[int, Run]]
) -> Iterator[tuple[CurveKey, RangeSummary]]:
    _, totals, whole = curves[key[:2]]
    positives, negatives = ([run for own, run in pieces if own == side] for side in (0, 1))
    own = table(positives, negatives, whole.direction, whole.unit)
    yield key[:2], summarise(own, totals[key[2]].tolist(), whole)
