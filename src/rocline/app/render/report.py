"""What a report holds, in whichever format. It has results, and no rows of data."""

from __future__ import annotations

import dataclasses
import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from rocline.app.command import command_line
from rocline.app.feature import Figure, Headline
from rocline.app.options import Outputs
from rocline.methods import Statement
from rocline.sections import Section
from rocline.version import __version__

if TYPE_CHECKING:
    from rocline.app.study import Study

# Far more than anyone reads, and still a file that opens.
MOST_ROWS = 5_000
_MOST_DETAILED = 6


class Report(NamedTuple):
    """The parts of a report, in order. An empty part is left out."""

    name: str  # of what was analysed
    answers: Sequence[str] = ()
    headlines: Sequence[Headline] = ()
    facts: Sequence[tuple[str, str]] = ()
    notes: Sequence[str] = ()
    figures: Sequence[Figure] = ()
    sections: Sequence[Section] = ()
    methods: Statement = Statement("")
    command: str = ""
    look: Outputs = Outputs()


def report_of(study: Study, look: Outputs) -> Report:
    """Files are named without their folders, since reports get passed on."""
    look = study.require_named(look)
    name, second = os.path.basename(study.source.name), study.request.apply_to
    request = dataclasses.replace(study.request, apply_to=second and os.path.basename(second))
    return Report(
        name,
        study.answers(),
        study.headlines(),
        [("File", name), *study.facts(), ("Software", f"rocline {__version__}")],
        study.notes,
        [figure for figure in study.figures() if figure.in_report],
        study.results(detailed=len(study.curves) <= _MOST_DETAILED),
        study.methods,
        command_line(request, name),
        Outputs(legend=look.legend, no_markers=look.no_markers),
    )


def report_bytes(report: Report, file_format: str) -> bytes:
    """The report as a "docx" or else an HTML file."""
    if file_format == "docx":
        from rocline.app.render.word import word_bytes

        return word_bytes(report)
    from rocline.app.render.page import page_html

    return page_html(report).encode(errors="replace")
