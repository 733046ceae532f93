"""DeLong's method from the whole matrix of pairs, and data to try it on."""

import numpy as np
from hypothesis import strategies as st


def placements(labels, scores):
    labels, scores = np.asarray(labels, bool), np.asarray(scores, float)
    wins = (np.sign(scores[labels, None] - scores[~labels]) + 1) / 2
    return wins.mean(axis=1), wins.mean(axis=0)


def delong_covariance(labels, markers):
    sides = zip(*(placements(labels, scores) for scores in markers), strict=True)
    return sum(np.atleast_2d(np.cov(side)) / len(side[0]) for side in sides)


def binormal(rng, n_pos, n_neg, shift=1.2, markers=None):
    labels = np.arange(n_pos + n_neg) < n_pos
    size = len(labels) if markers is None else (markers, len(labels))
    return labels, rng.normal(size=size) + shift * labels


@st.composite
def tied_markers(draw, count=1):
    """Labels with at least two of each class, and `count` rows of small whole scores."""
    labels = np.array([0, 0, 1, 1, *draw(st.lists(st.integers(0, 1), max_size=20))])
    row = st.lists(st.integers(0, 7), min_size=len(labels), max_size=len(labels))
    return labels, np.array([draw(row) for _ in range(count)])
