"""Statistical methods with their descriptions, from which a methods text is assembled."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

_SHORT = 80  # letters of a wording that may as well be repeated


class Statement(NamedTuple):
    """Sentences of a methods text, and the full references that they cite."""

    text: str
    references: tuple[str, ...] = ()
    wording: str = ""  # of the method that it describes
    brief: str = ""  # what it says once that method has been described
    unpublished: str = ""  # the name of a method in it that is rocline's own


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

    def stated(self, sentence: str, *references: str) -> Statement:
        """The sentence with this method's wording in place of its last "{}".

        `references` are those that the sentence itself cites.
        """
        before, _, after = sentence.rpartition("{}")
        own = "" if self.published else " This is rocline's own arrangement of published parts."
        brief = f"{before}{self} (described above){after}"
        text = before + self.wording + after + own
        return Statement(text, self.references + references, self.wording, brief, self * bool(own))


def methods_text(paragraphs: Iterable[Iterable[Statement]]) -> Statement:
    """A paragraph to a line, with nothing said twice, and all the references in order."""
    said: set[Statement] = set()
    lines = []
    for paragraph in paragraphs:
        sentences = []
        for part in (part for part in paragraph if part not in said):
            known = len(part.wording) > _SHORT and any(part.wording == o.wording for o in said)
            sentences.append(part.brief if known else part.text)
            said.add(part)
        lines.append(" ".join(sentences))
    references = sorted({each for part in said for each in part.references})
    return Statement("\n".join(filter(None, lines)), tuple(references))
