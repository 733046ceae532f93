"""Bootstrap replicates of counts tables. Nothing is sorted again: only the counts are redrawn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from rocline.errors import InputError, option
from rocline.inference import literature
from rocline.inference.design import Design, row_amounts
from rocline.inputs.numbers import to_whole
from rocline.methods import Method
from rocline.ranking import threads
from rocline.ranking.counts import Counts

# As text, since naming np.random would import it.
Rng: TypeAlias = "int | np.random.Generator | np.random.SeedSequence | None"
# Each class's amount at each step of a table, with a row per replicate.
Amounts = tuple[NDArray[Any], NDArray[Any]]

REPLICATES = 2000
MOST_DRAWS = 10**11
# Each stream has its own generator, so the answer does not depend on the number of threads.
_STREAMS = 8
# Enough that threads rarely meet at the GIL; memory use is some tens of times this.
_DRAWS_AT_ONCE = 1 << 17
# One binomial variate costs about as much as drawing this many cases one by one.
_CASES_PER_BINOMIAL = 16


class _Urn:
    """Kinds of unit, `sizes` of each, from which as many are drawn with replacement."""

    def __init__(self, sizes: NDArray[np.int64]) -> None:
        self.sizes, self._total = sizes, int(sizes.sum())
        self._one_by_one = self._total <= min(_CASES_PER_BINOMIAL * len(sizes), 2**32)
        self.work = max(len(sizes), self._total * self._one_by_one)
        repeats = self._one_by_one and (sizes != 1).any()
        self._kinds = np.repeat(np.arange(len(sizes)), sizes) if repeats else None

    def draw(self, rng: np.random.Generator, replicates: int) -> NDArray[Any]:
        n_kinds, n_draws = len(self.sizes), replicates * self._total
        if not self._one_by_one:
            # Empty kinds are left out, or rounding could hand the last of them a remainder.
            held = np.flatnonzero(self.sizes)
            drawn = np.zeros((replicates, n_kinds))
            drawn[:, held] = rng.multinomial(
                self._total, self.sizes[held] / self._total, replicates
            )
            return drawn
        # Twice as quick as rng.integers, and within 2**-32 of its distribution function.
        bits = rng.bit_generator.random_raw((n_draws + 1) // 2).view(np.uint32)[:n_draws]
        scaled = np.multiply(bits, self._total, dtype=np.uint64)
        scaled >>= np.uint64(32)
        picks = scaled.view(np.int64).reshape(replicates, -1)
        if self._kinds is not None:
            picks = self._kinds.take(picks, mode="wrap")
        return _tabulate(picks, None, n_kinds)


class _Cells(NamedTuple):
    """One class's cases, merged where they agree in all that a replicate can tell apart."""

    steps: Sequence[NDArray[Any]] | None  # in each table; None if the cells are the steps
    weight: NDArray[np.float64] | None = None
    cluster: NDArray[Any] | None = None


class Replicates:
    """Some replicates of one or more tables of the same cases."""

    def __init__(self, bootstrap: Bootstrap, drawn: Sequence[NDArray[Any]]) -> None:
        self._bootstrap, self._drawn = bootstrap, drawn

    def in_bag(self, table: int = 0) -> Amounts:
        return self._bootstrap.amounts(self._drawn, table)

    def out_of_bag(self) -> Amounts:
        """The expected amounts of the cases that were not drawn, in the first table."""
        left = [
            urn.sizes * (1 - 1 / np.maximum(urn.sizes, 1)) ** drawn
            for urn, drawn in zip(self._bootstrap.urns, self._drawn, strict=True)
        ]
        return self._bootstrap.amounts(left, 0)


class Bootstrap:
    """Redraws each class at its own size or, if rows are clustered, whole clusters.

    `corners` are the points of each table to keep; the steps between them are merged.
    """

    def __init__(
        self, design: Design, tables: Sequence[Counts], corners: Sequence[NDArray[np.intp]]
    ) -> None:
        self._n_steps = [len(points) - 1 for points in corners]
        self._clustered = design.clustered_rows is not None
        counts = design.counts
        if counts.thinned:
            raise InputError("Resampling needs the rows in memory, and a scan does not keep them.")
        if len(tables) == 1 and counts.exact and not self._clustered:
            self.urns = [_Urn(np.diff(totals[corners[0]])) for totals in (counts.tp, counts.fp)]
            self._cells = [_Cells(None)] * 2
        else:
            self.urns, self._cells = _from_rows(tables, corners)
        self._work = max(urn.work for urn in self.urns)
        if self._clustered:
            self._by_cluster = [self._cluster_amounts(cells) for cells in self._cells]
            self._work = max(self._work, *(len(cells.weight) for cells in self._cells))  # type: ignore[arg-type]
        self._work = max(self._work, *self._n_steps)

    def method(self, kind: str, replicates: int) -> Method:
        """A bootstrap of some `kind`. Its wording names only the replicates: what was drawn."""
        unit = "cluster" if self._clustered else "stratified"
        drawn = "whole clusters" if self._clustered else "each class at its own size"
        return Method(
            f"{kind} {unit} bootstrap, {replicates:,} replicates".lstrip(),
            f"{replicates:,} bootstrap replicates (Efron and Tibshirani, 1993) that redrew {drawn}",
            literature.EFRON_TIBSHIRANI,
        )

    def run(
        self, statistic: Callable[[Replicates], NDArray[Any]], replicates: int, rng: Rng
    ) -> NDArray[Any]:
        """The rows that `statistic` gives for `replicates` replicates, a few at a time."""
        require_few_draws(self._work, replicates)
        at_once = max(_DRAWS_AT_ONCE // self._work, 1)
        n_streams = min(_STREAMS, -(-replicates // at_once))
        seeds = to_generator(rng).integers(2**63, size=n_streams).tolist()

        def stream(place: int) -> list[NDArray[Any]]:
            own = np.random.Generator(np.random.SFC64(seeds[place]))
            size = len(range(place, replicates, n_streams))
            return [
                statistic(Replicates(self, self._draw(own, min(at_once, size - done))))
                for done in range(0, size, at_once)
            ]

        n_threads = threads.thread_count(self._work * replicates)
        parts = threads.map_threads(stream, range(n_streams), n_threads)
        return np.concatenate([batch for part in parts for batch in part])

    def amounts(self, drawn: Sequence[NDArray[Any]], table: int) -> Amounts:
        """The classes' amounts at each step of a table, from a number per kind of unit."""
        if self._clustered:
            numbers = drawn[0].T.astype(np.float64, order="C")
            pos, neg = (np.ascontiguousarray((own[table] @ numbers).T) for own in self._by_cluster)
            return pos, neg

        def of_class(cells: _Cells, numbers: NDArray[Any]) -> NDArray[Any]:
            if cells.steps is None:
                return numbers
            weights = numbers if cells.weight is None else numbers * cells.weight
            steps = np.tile(cells.steps[table], (len(numbers), 1))
            return _tabulate(steps, weights, self._n_steps[table])

        return of_class(self._cells[0], drawn[0]), of_class(self._cells[1], drawn[-1])

    def _cluster_amounts(self, cells: Any) -> list[Any]:
        """For each table, a sparse matrix of what each cluster adds to each step."""
        from scipy import sparse

        return [
            sparse.csr_array((cells.weight, (steps, cells.cluster)), (n, len(self.urns[0].sizes)))
            for steps, n in zip(cells.steps, self._n_steps, strict=True)
        ]

    def _draw(self, rng: np.random.Generator, replicates: int) -> list[NDArray[Any]]:
        drawn = [urn.draw(rng, replicates) for urn in self.urns]
        while self._clustered:
            both = [_any_drawn(drawn[0], cells.cluster) for cells in self._cells]
            lacking = np.flatnonzero(~(both[0] & both[1]))
            if not len(lacking):
                break
            drawn[0][lacking] = self.urns[0].draw(rng, len(lacking))
        return drawn


def require_few_draws(draws: int, replicates: int, most: int = MOST_DRAWS) -> None:
    """Refuse replicates of so many draws each that they would take too long."""
    if draws * replicates > most:
        raise InputError(
            f"{option('replicates', str(replicates))} on this many rows passes the limit of "
            f"{most:.0e} draws. Ask for fewer, or use a method that does not resample."
        )


def to_replicates(replicates: int | None, default: int = REPLICATES) -> int:
    """Check a number of replicates."""
    return default if replicates is None else to_whole(replicates, "replicates", 10, 1_000_000)


def refuse_unused(replicates: int | None, rng: Rng) -> None:
    """Refuse the options of resampling where nothing is resampled."""
    if replicates is not None or rng is not None:
        raise InputError(
            f"{option('replicates' if rng is None else 'rng')} has no effect without resampling. "
            f"Leave it out, or add {option('method', repr('bootstrap'))}."
        )


def to_generator(rng: Rng) -> np.random.Generator:
    """Check a seed or generator."""
    try:
        return np.random.default_rng(rng)
    except (TypeError, ValueError):
        raise InputError(
            f"{option('rng', repr(rng))} is not a seed. Use a whole number from 0 up, or a NumPy "
            "Generator."
        ) from None


def _any_drawn(drawn: NDArray[Any], clusters: Any) -> NDArray[Any]:
    """Whether each replicate has one of the clusters. The first few nearly always settle it."""
    found = drawn[:, clusters[:64]].any(axis=1)
    return np.asarray(found if found.all() else drawn[:, clusters].any(axis=1))


def _tabulate(places: NDArray[Any], weights: NDArray[Any] | None, width: int) -> NDArray[Any]:
    """The total at each place, for each row of `places`, which it overwrites."""
    if len(places) > 1:
        places += np.arange(0, len(places) * width, width)[:, None]
    # Unlike bincount, this does not first search the places for their range.
    totals = np.zeros((len(places), width), np.int64 if weights is None else np.float64)
    amounts = 1 if weights is None else weights.ravel().astype(np.float64, copy=False)
    np.add.at(totals.ravel(), places.ravel(), amounts)
    return totals


def _from_rows(
    tables: Sequence[Counts], corners: Sequence[NDArray[np.intp]]
) -> tuple[list[_Urn], list[_Cells]]:
    rows = tables[0].rows
    if tables[0].scores is None:
        raise InputError("A curve from points has no cases to resample. Use the default method.")
    if rows is None:
        raise InputError(
            "Resampling weighted cases needs the rows, and this curve kept only their totals. "
            "Use a method that does not resample, or build the curve with rocline.roc."
        )
    steps = []
    for counts, points in zip(tables, corners, strict=True):
        assert counts.rows is not None
        by_position = np.empty(len(rows.point), np.intp)
        by_position[counts.rows.position] = points.searchsorted(counts.rows.point) - 1
        steps.append(by_position[rows.position])
    classes = (np.flatnonzero(rows.positive), np.flatnonzero(~rows.positive))
    if rows.cluster is not None:
        present, cluster = np.unique(rows.cluster, return_inverse=True)
        amounts = row_amounts(rows)
        cells = [_Cells([s[own] for s in steps], amounts[own], cluster[own]) for own in classes]
        return [_Urn(np.ones(len(present), np.int64))], cells

    urns, cells = [], []
    traits = steps if rows.weight is None else [rows.weight, *steps]
    for own in classes:
        # In this order, a seed gives one answer however the cases are listed or counted.
        own = own[np.lexsort([trait[own] for trait in traits])]
        differs = np.any([np.diff(trait[own]) != 0 for trait in traits], axis=0)
        starts = np.flatnonzero(np.r_[True, differs])
        each = np.ones(len(own), np.int64) if rows.frequency is None else rows.frequency[own]
        urns.append(_Urn(np.add.reduceat(each, starts)))
        weight = None if rows.weight is None else rows.weight[own[starts]]
        cells.append(_Cells([step[own[starts]] for step in steps], weight))
    return urns, cells
