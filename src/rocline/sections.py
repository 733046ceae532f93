"""The form in which a result presents itself, in a terminal, a notebook, a report or the page."""

from __future__ import annotations

import html
import textwrap
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

ROWS_ON_SCREEN = 60
_WIDTH = 96


@dataclass(frozen=True)
class LazyRows:
    """The rows of a table that may be long. Only those that are shown get spelled."""

    count: int
    spell: Callable[[int], Sequence[str]]

    def __len__(self) -> int:
        return self.count

    def __getitem__(self, row: int) -> Sequence[str]:
        return self.spell(row)


class Section(NamedTuple):
    """A title, a table of spelled cells, and then sentences. Any of the three may be absent.

    The first `names` columns name a row, and the others hold numbers.
    """

    title: str = ""
    head: Sequence[str] = ()
    rows: Sequence[Sequence[str]] | LazyRows = ()
    sentences: Sequence[str] = ()
    names: int = 1

    def saying(self, *sentences: str) -> Section:
        """The section with more sentences. Empty ones are dropped."""
        return self._replace(sentences=[*self.sentences, *filter(None, sentences)])

    def shown(self, most_rows: int = ROWS_ON_SCREEN) -> Shown:
        """The first rows, without the columns that are empty in all of them."""
        rows = [self.rows[row] for row in range(min(len(self.rows), most_rows))]
        kept = [place for place, cells in enumerate(zip(*rows, strict=True)) if any(cells)]
        rest = len(self.rows) - len(rows)
        return Shown(
            self.title,
            [self.head[place] for place in kept] if self.head else [],
            [[row[place] for place in kept] for row in rows],
            [*[f"The full table has {rest:,} more rows."] * bool(rest), *self.sentences],
            sum(place < self.names for place in kept),
        )


class Shown(NamedTuple):
    """A section as it is laid out."""

    title: str
    head: list[str]
    rows: list[list[str]]
    sentences: list[str]
    names: int

    def text(self) -> str:
        """For a terminal. Sentences that stand alone are not wrapped."""
        indent = "  " * bool(self.title)
        lines = [printable(self.title)] * bool(self.title)
        if self.rows:
            table = _aligned([self.head, *self.rows] if self.head else self.rows, self.names)
            lines.append(textwrap.indent(table, indent))
        if not lines:
            return "\n".join(map(printable, self.sentences))
        return "\n".join([*lines, *(_wrapped(text, indent, indent) for text in self.sentences)])

    def html(self) -> str:
        """For a notebook or a report. All text is escaped."""
        parts = [f"<h3>{html.escape(self.title)}</h3>"] * bool(self.title)
        if self.rows:
            head = f"<thead>{self._html_row(self.head, 'col')}</thead>" * bool(self.head)
            body = "\n".join(self._html_row(row, "row") for row in self.rows)
            parts.append(f'<div class="scroll"><table>{head}<tbody>{body}</tbody></table></div>')
        if self.sentences:
            parts.append(f"<p>{html.escape(' '.join(self.sentences))}</p>")
        return f"<section>{''.join(parts)}</section>"

    def _html_row(self, cells: Sequence[str], scope: str) -> str:
        def tagged(place: int, text: str) -> str:
            if place < self.names:
                return f'<th scope="{scope}" class="name">{text}</th>'
            return f'<th scope="col">{text}</th>' if scope == "col" else f"<td>{text}</td>"

        return f"<tr>{''.join(tagged(*cell) for cell in enumerate(map(html.escape, cells)))}</tr>"


def as_text(sections: Iterable[Section], notes: Sequence[str] = ()) -> str:
    """Sections and then notes, for a terminal."""
    text = "\n\n".join(section.shown().text() for section in sections)
    gap = "\n" * ("\n\n" in text and bool(notes))
    return "\n".join([text + gap, *(_wrapped(f"Note: {note}", "", " " * 6) for note in notes)])


def as_html(sections: Iterable[Section], notes: Sequence[str] = ()) -> str:
    """Sections and then notes, for a notebook."""
    remarks = (f"<p><em>Note:</em> {html.escape(note)}</p>" for note in notes)
    body = "".join([*(section.shown().html() for section in sections), *remarks])
    # Notebooks would otherwise typeset a name between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{body}</div>'


def _aligned(rows: Sequence[Sequence[str]], names: int) -> str:
    rows = [list(map(printable, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, text: str) -> str:
        space = " " * (widths[place] - _width(text))
        return text + space if place < names else space + text

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows)


def _wrapped(text: str, first: str, later: str) -> str:
    indents = {"initial_indent": first, "subsequent_indent": later}
    return textwrap.fill(printable(text), _WIDTH, break_on_hyphens=False, **indents)  # type: ignore[arg-type]


def printable(text: str) -> str:
    """A file's text must not move the cursor or recolour the terminal."""
    if text.isprintable():
        return text
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text)
