"""Figures that are given where they exist, and explained where they do not."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TypeVar

from rocline.app.command import spell_option
from rocline.errors import InputError

ResultT = TypeVar("ResultT")


class Attempts:
    """Collects the reasons for missing figures, such as a class with a single case."""

    def __init__(self, notes: Iterable[str] = ()) -> None:
        self._notes = list(notes)

    def of(self, compute: Callable[[], ResultT]) -> ResultT | None:
        try:
            return compute()
        except InputError as error:
            self._notes.append(error.spelled(spell_option))
            return None

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self._notes))
