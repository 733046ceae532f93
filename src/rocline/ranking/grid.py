"""Count the pairs of 64-bit scores exactly, at the price of sorting 32-bit keys.

Scores are placed on a grid of 2**31 cells, in order. That settles every pair except those within
one cell, and the few rows of cells that hold both classes are then counted again in full.
"""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.scores import Scores
from rocline.ranking import probe
from rocline.ranking.pairs import Pairs, outright_pairs, score_pairs
from rocline.ranking.threads import map_blocks, sort_in_place

LEAST_ROWS = 6000
LAST_CELL = 2**31 - 2
# Past this share of rows in shared cells, counting them twice costs more than the grid saves.
MOST_CROWDED = 0.1
_MOST_REPEATS = 4
_CACHED_BITS = 20  # of a table of flags that stays in cache


class _Grid(NamedTuple):
    """Equal cells from `low` to `high`. Scores beyond those fall in the outer cells."""

    crowding: float  # the expected share of rows that are not alone in their cell
    view: np.dtype[Any]
    low: Any
    high: Any


def quickest_pairs(scores: Scores, positive: NDArray[np.bool_]) -> Pairs:
    """The pairs among rows, by way of a grid where that pays."""
    grid = _grid_for(scores)
    pairs = None if grid is None else _grid_pairs(scores, positive, grid)
    return pairs or score_pairs(scores, positive)


def _grid_for(scores: Scores) -> _Grid | None:
    values = scores.values
    if len(values) < LEAST_ROWS or values.itemsize != 8:
        return None
    if len(values) >= probe.LEAST_ROWS and probe.looks_sorted(values):
        return None
    seen = probe.probe(values)
    repeated = seen[1:] == seen[:-1]
    if np.count_nonzero(repeated) > _MOST_REPEATS:
        repeats = seen[1:].compress(repeated)
        if np.count_nonzero(repeats[1:] != repeats[:-1]) >= _MOST_REPEATS:
            return None
    rows_a_gap = len(values) / len(seen)
    if values.dtype.kind != "f":
        return _fit(seen, len(seen), rows_a_gap)
    finite = seen if math.isfinite(seen.item(-1) - seen.item(0)) else seen[np.isfinite(seen)]
    even = _fit(finite, len(seen), rows_a_gap)
    if even and even.crowding <= MOST_CROWDED / 100:
        return even
    # Read as integers, positive floats lie on a logarithmic scale, which suits skewed scores.
    skewed = _fit(seen[seen > 0].view(np.int64), len(seen), rows_a_gap)
    return min(filter(None, (even, skewed)), key=lambda grid: grid.crowding, default=None)


def _fit(seen: NDArray[Any], n_seen: int, rows_a_gap: float) -> _Grid | None:
    """A grid around `seen`, which are some of the `n_seen` scores probed, unless it is crowded."""
    if not len(seen):
        return None
    low, high = seen.item(0), seen.item(-1)
    if seen.dtype.kind == "f":
        # A margin takes in most of the scores beyond those seen, which may spare the second count.
        # Long inputs need that count anyway, and gain more from narrow cells.
        margin = (high - low) * min(0.5, 10 / rows_a_gap)
        low, high = low - margin, high + margin
    if not 1e-290 < high - low < (1e290 if seen.dtype.kind == "f" else 2**63):
        return None
    # The rows of a gap between two scores seen need this much room to have a cell each.
    room = (high - low) / LAST_CELL * rows_a_gap
    crowded_gaps = float(np.add.reduce(room / np.maximum(seen[1:] - seen[:-1], room)))
    crowding = (crowded_gaps + n_seen - len(seen)) / n_seen
    return _Grid(crowding, seen.dtype, low, high) if crowding <= MOST_CROWDED else None


def _grid_pairs(scores: Scores, positive: NDArray[np.bool_], grid: _Grid) -> Pairs | None:
    values = scores.values.view(grid.view)
    low, high = grid.view.type(grid.low), grid.view.type(grid.high)
    scale = LAST_CELL / (grid.high - grid.low)
    keys, ranked = np.empty(len(values), np.uint32), np.empty(len(values), np.uint32)

    def fill(rows: slice) -> None:
        block, distances = keys[rows], values[rows].clip(low, high)
        if scores.direction == "higher":
            np.subtract(high, distances, out=distances)
        else:
            distances -= low
        block.view(np.int32)[:] = np.multiply(distances, scale, out=distances.view(np.float64))
        block += block
        block |= positive[rows]
        ranked[rows] = block

    map_blocks(fill, len(keys))
    sort_in_place(ranked)
    rough, parts = outright_pairs(ranked, _shared_cells)
    if not any(map(len, parts)):
        return rough
    shared = np.concatenate(parts)
    if len(shared) > MOST_CROWDED * len(keys):
        return None
    unsure = _rows_in_cells(keys, shared, ranked.view(np.bool_))
    on_grid, _ = outright_pairs(np.sort(keys[unsure]), _shared_cells)
    exact = score_pairs(scores._replace(values=scores.values[unsure]), positive[unsure])
    return Pairs(rough.half_wins - on_grid.half_wins + exact.half_wins, rough.total)


def _shared_cells(ranked: NDArray[np.uint32], rows: slice) -> NDArray[np.uint32]:
    block = ranked[rows.start : rows.stop + 1]
    return block[(block[1:] ^ block[:-1] == 1).nonzero()]  # type: ignore[no-any-return]


def _rows_in_cells(
    keys: NDArray[np.uint32], cells: NDArray[np.uint32], scratch: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """The rows of `cells`, and harmlessly those of other cells that end in the same bits."""
    bits = min((128 * len(cells)).bit_length(), len(scratch).bit_length() - 1, 31)
    rows = _matching(keys, cells, scratch[: 1 << min(bits, _CACHED_BITS)])
    if bits > _CACHED_BITS:
        rows = rows[_matching(keys[rows], cells, scratch[: 1 << bits])]
    return rows


def _matching(
    keys: NDArray[np.uint32], cells: NDArray[np.uint32], wanted: NDArray[np.bool_]
) -> NDArray[np.intp]:
    """The keys whose cell has the place of one of `cells` in `wanted`, which it overwrites."""

    def places(some: NDArray[np.uint32]) -> NDArray[Any]:
        own = some >> 1
        own &= len(wanted) - 1
        return own

    wanted[:] = False
    wanted[places(cells)] = True

    def find(rows: slice) -> NDArray[np.intp]:
        return wanted.take(places(keys[rows]), mode="wrap").nonzero()[0] + int(rows.start)

    return np.concatenate(map_blocks(find, len(keys)))
