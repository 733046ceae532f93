"""Where checked chunks wait between the passes of a scan, and the two ways to go over them."""

from __future__ import annotations

import array
import contextlib
import functools
import operator
import pickle
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Any, Protocol, TypeVar

from rocline.errors import InputError
from rocline.streaming.chunks import Chunk
from rocline.streaming.job import Budget
from rocline.streaming.scratch import Folder, ScratchFile, map_ahead

ResultT = TypeVar("ResultT")

Keyed = Iterable[tuple[Any, Any]]
Split = Callable[[Hashable, Chunk], Keyed]  # given a name for the chunk that no other has
Reduce = Callable[[Any, list[Any]], Keyed]


class InputChangedError(InputError):
    """Two passes over a source saw different rows."""

    def __init__(self) -> None:
        super().__init__(
            "Spark had to evaluate the DataFrame again, and got different rows. Write it to "
            "storage or checkpoint it, and use that."
        )


class Store(Protocol):
    """Chunks on this machine's disk or on Spark. The functions that it is given must pickle."""

    advanced: Callable[[float], object]  # told the share of a pass that is done
    close: Callable[[], object]  # gives back the space

    def total(self, work: Callable[[Chunk], ResultT]) -> ResultT:
        """The sum, by `+`, of `work` on each chunk."""

    def shuffle(self, split: Split, *reducers: Reduce, n_keys: int) -> Keyed:
        """Split each chunk into keyed pieces, and give all pieces of a key to the first reducer.

        It gives keyed pieces to the next in turn. Those of the last are returned, in the order of
        the keys that it was given. Keys are tuples of integers, about `n_keys` at each step.
        """


class DiskStore:
    """A `Store` in scratch files."""

    def __init__(self, folder: Folder, budget: Budget) -> None:
        self.advanced: Callable[[float], object] = lambda share: None
        self._folder, self._rows_each = folder, budget.range_rows
        self._chunks = _Shelf(folder)
        self.close: Callable[[], object] = self._chunks.close

    def add(self, chunk: Chunk) -> None:
        self._chunks.put(len(self._chunks.places), chunk)

    def total(self, work: Callable[[Chunk], ResultT]) -> ResultT:
        each = self._each(self._chunks, lambda _, chunks: work(*chunks), 0, 1)
        return functools.reduce(operator.add, each)

    def shuffle(self, split: Split, *reducers: Reduce, n_keys: int) -> Iterator[tuple[Any, Any]]:
        steps: list[Reduce] = [lambda key, chunks: split(key, *chunks), *reducers]

        def pieces(step: int, shelf: _Shelf) -> Iterator[tuple[Any, Any]]:
            lists = self._each(shelf, lambda *given: list(steps[step](*given)), step, len(steps))
            for made in lists:
                made.reverse()
                while made:
                    yield made.pop()

        shelves = [self._chunks]
        try:
            for step in range(len(reducers)):
                shelves.append(_Shelf(self._folder))
                for key, piece in pieces(step, shelves[step]):
                    shelves[-1].put(key, piece)
                if step:
                    shelves[step].close()
            yield from pieces(len(reducers), shelves[-1])
        finally:
            for shelf in shelves[1:]:
                shelf.close()

    def _each(
        self, shelf: _Shelf, work: Callable[[Any, list[Any]], ResultT], step: int, n_steps: int
    ) -> Iterator[ResultT]:
        keys = sorted(shelf.places)
        results = map_ahead(lambda key: work(key, shelf.get(key)), keys, self._rows_each)
        with contextlib.closing(results):
            for done, result in enumerate(results, 1):
                self.advanced((step + done / len(keys)) / n_steps)
                yield result


class _Shelf(ScratchFile):
    """Objects by key, any number to each."""

    def __init__(self, folder: Folder) -> None:
        super().__init__(folder)
        self.places: dict[Any, array.array[int]] = defaultdict(lambda: array.array("q"))

    def put(self, key: Any, item: object) -> None:
        # Arrays are written from where they lie, and later read in place.
        buffers: list[pickle.PickleBuffer] = []
        head = pickle.dumps(item, 5, buffer_callback=buffers.append)
        parts = [memoryview(head), *(buffer.raw() for buffer in buffers)]
        self.places[key].extend([self.append(*parts), len(parts), *map(len, parts)])

    def get(self, key: Any) -> list[Any]:
        items, numbers = [], iter(self.places[key])
        for offset in numbers:
            head, *buffers = self.read(offset, *(next(numbers) for _ in range(next(numbers))))
            items.append(pickle.loads(head, buffers=buffers))
        return items
