"""Statistical methods with their descriptions, from which a methods text is assembled."""

from __future__ import annotations

from typing import NamedTuple


class Statement(NamedTuple):
    """Sentences of a methods text, and the full references that they cite."""

    text: str
    references: tuple[str, ...] = ()


class Method(str):
    """The short name of a method, as results show it, carrying what a paper must say of it.

    `wording` completes "It was found by ...", in enough detail to reproduce the number. A method
    that is not `published` is rocline's own arrangement of the parts in `references`.
    """

    wording: str
    references: tuple[str, ...]
    published: bool

    def __new__(
        cls, name: str, wording: str = "", *references: str, published: bool = True
    ) -> Method:
        method = super().__new__(cls, name)
        method.wording, method.references, method.published = wording or name, references, published
        return method

    def stated(self, sentence: str) -> Statement:
        """The sentence with this method's wording in place of its last "{}"."""
        before, _, after = sentence.rpartition("{}")
        own = "" if self.published else " This is rocline's own arrangement of published parts."
        return Statement(before + self.wording + after + own, self.references)
