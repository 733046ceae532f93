"""Number the distinct scores, and total the rows that come earlier and rank ahead of each row."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.scores import Scores
from rocline.ranking.memory import new_array
from rocline.ranking.order import rank_positions


class Steps(NamedTuple):
    """Each row's place among the distinct scores, from 0 for the strictest."""

    of_row: NDArray[np.int64]
    n_steps: int


def score_steps(scores: Scores, marked: NDArray[np.bool_] | None = None) -> Steps:
    """The step of each row.

    Neighbouring scores of which no row is `marked` share a step, which keeps the order of every
    pair that has a marked row.
    """
    rows, is_new = rank_positions(scores)
    changes = is_new[1:-1]
    if marked is not None:
        held = marked.take(rows)
        if not changes.all():
            edges = is_new.nonzero()[0]
            held = np.logical_or.reduceat(held, edges[:-1]).repeat(np.diff(edges))
        changes = changes & (held[1:] | held[:-1])
    ranked, of_row = np.zeros(len(rows), np.int64), new_array(len(rows), np.int64)
    ranked[1:] = changes
    of_row[rows] = ranked.cumsum(out=ranked)
    return Steps(of_row, ranked.item(-1) + 1)


def doubled_ahead(steps: Steps, amounts: NDArray[Any]) -> NDArray[Any]:
    """For each row, twice the total of the earlier rows on stricter steps, plus that on its own.

    The rows are split by one bit of the step at a time, from the highest, keeping their order.
    Among rows that agree so far, each with a 1 collects the earlier ones with a 0. That takes
    n log n time and linear memory, and integers stay exact.
    """
    size = len(amounts)
    shift = size.bit_length()
    keys = (steps.of_row << shift) + np.arange(size)
    ahead, running = np.zeros_like(amounts), np.zeros(size + 1, amounts.dtype)
    edges = np.array([0, size])  # of the runs of rows that agree so far
    for bit in reversed(range((steps.n_steps - 1).bit_length())):
        is_one = (keys & (1 << bit + shift)).astype(np.bool_)
        zeros, ones = (~is_one).nonzero()[0], is_one.nonzero()[0]
        order, split = np.concatenate((zeros, ones)), len(zeros)
        keys, amounts, ahead = (each.take(order, mode="wrap") for each in (keys, amounts, ahead))
        amounts[:split].cumsum(out=running[1 : split + 1])
        zero_edges = zeros.searchsorted(edges)
        edges -= zero_edges
        ones -= np.arange(len(ones))  # how many zeros came before each
        ahead[split:] += running.take(ones, mode="wrap")
        ahead[split:] -= running.take(zero_edges[:-1]).repeat(edges[1:] - edges[:-1])
        edges = np.concatenate((zero_edges[:-1], edges + split))
    amounts.cumsum(out=running[1:])
    ahead += ahead
    ahead += running[:-1]
    ahead -= running.take(edges[:-1]).repeat(edges[1:] - edges[:-1])
    in_order = np.empty_like(ahead)
    in_order[keys & (1 << shift) - 1] = ahead
    return in_order
