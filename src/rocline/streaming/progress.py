"""What a long scan tells its caller on the way."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple


class Progress(NamedTuple):
    """How far a stage has come. All reading comes before any ranking."""

    stage: Literal["reading", "ranking"]
    rows: int  # done so far in this stage
    share: float | None  # from 0 to 1; None if the size of the source is unknown


Report = Callable[[Progress], object]
