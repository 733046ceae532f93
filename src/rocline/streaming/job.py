"""What a scan reads, in what form the rows arrive, and what it tells its caller on the way."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, Literal, NamedTuple

from rocline.inputs.outcomes import LabelChoice
from rocline.inputs.scores import Direction

Stage = Literal["reading", "ranking", "grouping", "comparing"]


class Names(NamedTuple):
    """The columns to read."""

    label: str
    scores: tuple[str, ...]
    by: tuple[str, ...] = ()
    sample_weight: str | None = None
    frequency: str | None = None

    @property
    def distinct(self) -> list[str]:
        names = (self.label, *self.scores, *self.by, self.sample_weight, self.frequency)
        return list(dict.fromkeys(name for name in names if name is not None))


class Budget(NamedTuple):
    """How many rows are read, sorted as a chunk, and ranked as a range at one time."""

    batch_rows: int
    chunk_rows: int
    range_rows: int
    most_groups: int = 10**6


class Job(NamedTuple):
    """What to read, by which rules, and how much of it at once."""

    names: Names
    choice: LabelChoice
    directions: Mapping[str, Direction]  # of each score
    orders: Mapping[str, tuple[Any, ...]]  # of the scores that are ratings
    missing: str
    budget: Budget
    multiclass: bool = False  # whether each score is that of one class, of any number
    complete: bool = False  # whether a row that lacks one score counts for none


class Batch(NamedTuple):
    """Consecutive rows of a source."""

    columns: Mapping[str, Any]
    size: int
    place: str | None = None  # the partition, whose rows are counted from 0
    share_read: float | None = None  # of the whole source, once this batch is in
    notes: tuple[str, ...] = ()
    locate: Callable[[int], str] | None = None  # says where a row of the batch is, in words


class Progress(NamedTuple):
    """How far a stage of a scan has come. Reading is first; the others can come several times."""

    stage: Stage
    rows: int  # done so far in this stage
    share: float | None  # from 0 to 1; None if the size of the source is unknown


Report = Callable[[Progress], object]
