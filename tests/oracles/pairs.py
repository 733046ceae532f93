"""Slow, obviously right answers in exact fractions, and the inputs to ask them about."""

from fractions import Fraction

import numpy as np
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays

FLOAT_TYPES = ["float16", "float32", "float64"]
INTEGER_TYPES = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
SCORE_TYPES = [*FLOAT_TYPES, *INTEGER_TYPES, "bool"]
DIRECTIONS = st.sampled_from(["higher", "lower"])


def pair_auc(labels, scores, amounts=None, direction="higher"):
    """The share of (positive, negative) pairs that the positive wins, with ties counting half."""
    rows = _rows(labels, scores, amounts)
    won = total = 0
    for high, pos_amount in ((score, amount) for label, score, amount in rows if label):
        for low, neg_amount in ((score, amount) for label, score, amount in rows if not label):
            total += pos_amount * neg_amount
            won += pos_amount * neg_amount * (2 * (high > low) + (high == low))
    share = Fraction(won) / (2 * total)
    return share if direction == "higher" else 1 - share


def confusions(labels, scores, amounts=None, direction="higher"):
    """(threshold, tp, fp) with no case called positive, then at each distinct score."""
    rows = _rows(labels, scores, amounts)
    higher = direction == "higher"
    table = [(np.inf if higher else -np.inf, 0, 0)]
    for cut in sorted({score for _, score, _ in rows}, reverse=higher):
        called = [row for row in rows if (row[1] >= cut if higher else row[1] <= cut)]
        tp = sum(amount for label, _, amount in called if label)
        table.append((cut, tp, sum(amount for _, _, amount in called) - tp))
    return table


def exact_points(labels, scores, amounts=None):
    """The curve as (FPR, TPR) fractions."""
    table = confusions(labels, scores, amounts)
    _, pos, neg = table[-1]
    return [(Fraction(fp) / neg, Fraction(tp) / pos) for _, tp, fp in table]


def _rows(labels, scores, amounts):
    amounts = [1] * len(labels) if amounts is None else map(Fraction, np.asarray(amounts).tolist())
    scores = scores.tolist() if isinstance(scores, np.ndarray) else scores
    return [row for row in zip(labels, scores, amounts, strict=True) if row[2]]


def _edge_values(dtype):
    if dtype.kind == "b":
        return [False, True]
    if dtype.kind != "f":
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        return [low, low + 1, 0, 1, high // 2, high // 2 + 1, high - 1, high]
    limits, one = np.finfo(dtype), dtype.type(1)
    sizes = [0.0, limits.smallest_subnormal, limits.tiny, 0.5, 1.0, 2.0, limits.max, np.inf]
    sizes += [np.nextafter(one, 0 * one), np.nextafter(one, 2 * one)]
    return [sign * float(size) for size in sizes for sign in (1, -1)]


@st.composite
def labels_of(draw, size):
    labels = draw(st.lists(st.integers(0, 1), min_size=size - 2, max_size=size - 2))
    return np.array(draw(st.permutations([0, 1, *labels])))


@st.composite
def samples(draw, types=SCORE_TYPES, most=30):
    """Labels of both classes, and scores rich in ties, neighbours and extremes."""
    dtype = np.dtype(draw(st.sampled_from(types)))
    kinds = [arrays.from_dtype(dtype, allow_nan=False), st.sampled_from(_edge_values(dtype))]
    if dtype.kind == "f":
        step = float(np.finfo(dtype).eps)
        kinds.append(st.floats(-8, 8, width=8 * dtype.itemsize))
        kinds.append(st.integers(0, 40).map(lambda steps: 1 + steps * step))
    values = st.one_of(draw(st.lists(st.sampled_from(kinds), min_size=1, max_size=2)))
    size = draw(st.integers(2, most))
    if draw(st.booleans()):
        values = st.sampled_from(draw(st.lists(values, min_size=1, max_size=6)))
    scores = np.array(draw(st.lists(values, min_size=size, max_size=size)), dtype)
    if dtype.kind == "f":
        scores = draw(st.sampled_from([scores, abs(scores), -abs(scores)]))
    rising = np.sort(scores)
    return draw(labels_of(size)), draw(st.sampled_from([scores, scores, rising, rising[::-1]]))


@st.composite
def ratings(draw, most=24):
    """Few distinct scores and few rows, so that optima often tie."""
    size = draw(st.integers(2, most))
    scores = draw(st.lists(st.integers(0, 11), min_size=size, max_size=size))
    return draw(labels_of(size)), np.array(scores, float)


def amounts_for(labels, values):
    """An amount per row, above zero for at least one row of each class."""
    lists = st.lists(values, min_size=len(labels), max_size=len(labels)).map(np.array)
    return lists.filter(lambda amounts: all(amounts[labels == side].any() for side in (0, 1)))
