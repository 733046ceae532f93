"""The four cells at each risk threshold, from which net benefit follows."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from rocline.inputs.risks import require_risks
from rocline.ranking.counts import Counts


def cells_at(piece: Counts, thresholds: NDArray[np.float64]) -> NDArray[np.float64]:
    """Amounts, then squared weights, of TP, FN, FP and TN at each threshold: 2 x 4 x thresholds.

    The arrays of the pieces of a table add up to that of the whole.
    """
    assert piece.scores is not None
    require_risks(piece.scores[-1], piece.scores[0])
    points = [piece.point_at(threshold) for threshold in thresholds.tolist()]

    def split(*classes: NDArray[Any]) -> list[NDArray[Any]]:
        return [cell for own in classes for cell in (own[points] - own[0], own[-1] - own[points])]

    amounts = squares = split(piece.tp, piece.fp)
    if piece.squares is not None:
        squares = split(*(np.r_[0, own.cumsum()] for own in piece.squares))
    return np.array([amounts, squares], np.float64)
