"""An analysis as text for a terminal."""

from __future__ import annotations

import textwrap
import unicodedata
from collections.abc import Sequence

from rocline.app.render import summary
from rocline.app.render.section import Section
from rocline.app.result import Analysis

_WIDTH = 96


def analysis_text(analysis: Analysis) -> str:
    """What was analysed, the sections, and then the notes."""
    parts = [_columns(summary.overview(analysis), names=2)]
    parts += map(_section_text, summary.sections(analysis))
    if notes := summary.notes(analysis):
        parts.append("\n".join(_wrapped(f"Note: {note}", "", "      ") for note in notes))
    return "\n\n".join(parts)


def _section_text(section: Section) -> str:
    lines = [_printable(section.title)]
    if section.rows:
        lines.append(textwrap.indent(_columns([section.head, *section.rows], section.names), "  "))
    return "\n".join([*lines, *(_wrapped(text, "  ", "  ") for text in section.sentences)])


def _columns(rows: Sequence[Sequence[str]], names: int) -> str:
    rows = [list(map(_printable, row)) for row in rows]
    widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]

    def padded(place: int, text: str) -> str:
        space = " " * (widths[place] - _width(text))
        return text + space if place < names else space + text

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in rows)


def _wrapped(text: str, first: str, later: str) -> str:
    return textwrap.fill(
        _printable(text),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=later,
        break_on_hyphens=False,
    )


def _printable(text: str) -> str:
    """A file's text must not move the cursor or recolour the terminal."""
    return (
        text
        if text.isprintable()
        else "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)
    )


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(c) in "WF" for c in text)
