"""`rocline analyze`"""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from rocline.app.cli.analyze_flags import FLAGS
from rocline.app.cli.options import SectionedCommand
from rocline.app.cli.status import status_line
from rocline.app.command import command_line
from rocline.app.request import Request
from rocline.errors import InputError, option

if TYPE_CHECKING:
    from rocline.app.large import Status
    from rocline.app.result import Analysis
    from rocline.io.reader import Source

_STANDARD_INPUT = "-"


@click.command(cls=SectionedCommand, params=FLAGS)
@click.argument("file")
def analyze(
    file: str,
    apply_to: str | None,
    apply_sheet: str | None,
    as_json: bool,
    plot: Path | None,
    report: Path | None,
    table: Path | None,
    table_of: str | None,
    kind: str | None,
    log_fpr: bool,
    **fields: Any,
) -> None:
    """Analyse the scores in a file.

    FILE is CSV or TSV (gzipped too), XLSX, Parquet or JSON Lines; - is standard input. If only one
    column can be the label and one the score, no option is needed. Rows that lack a value are left
    out and counted.

    \b
    rocline analyze study.xlsx --label outcome --positive ill --score crp --plot roc.png
    rocline analyze study.xlsx --all-scores --lower albumin --report study.html
    rocline analyze loans.csv --label default --score pd --by segment --null-auc 0.8
    rocline analyze train.csv --min-specificity 99% --apply-to test.csv
    """
    from rocline.app.cli import outputs

    if plot is None and (kind or log_fpr):
        raise InputError(f"{option('kind' if kind else 'log_fpr')} needs {option('plot')}.")
    if table is None and table_of:
        raise InputError(f"{option('table_of')} needs {option('table')}.")
    if apply_to is None and apply_sheet:
        apply_to = file
    inputs = [0 if name == _STANDARD_INPUT else name for name in (file, apply_to) if name]
    outputs.require_writable((plot, report, table), inputs)

    with status_line() as status:
        analysis = _run(file, apply_to, apply_sheet, _request(fields), status)
        files = {}
        if plot is not None:
            from rocline.app.render.figures import analysis_figure

            status("Drawing", None)
            file_format = outputs.file_format(plot)
            files[plot] = analysis_figure(analysis, file_format, kind=kind, log_fpr=log_fpr)
        if report is not None:
            from rocline.app.render.page import render_report

            status("Writing the report", None)
            files[report] = render_report(analysis).encode(errors="replace")
        if table is not None:
            from rocline.app.render.tables import analysis_table
            from rocline.io.writing.tables import table_bytes

            status("Writing the table", None)
            files[table] = table_bytes(analysis_table(analysis, table_of), table.suffix)
        outputs.save(files)
    if as_json:
        outputs.print_json(analysis.to_dict())
    else:
        from rocline.app.render.text import analysis_text

        click.echo(analysis_text(analysis))
    outputs.announce(files)


def _request(fields: dict[str, Any]) -> Request:
    if len(fields["order"]) == 1:  # given once it is a list; repeated, a rating may hold a comma
        fields["order"] = tuple(rating.strip() for rating in fields["order"][0].split(","))
    return Request(**{name: value for name, value in fields.items() if value is not None})


def _run(
    file: str, apply_to: str | None, apply_sheet: str | None, request: Request, status: Status
) -> Analysis:
    from rocline.app import run
    from rocline.app.columns import with_layout
    from rocline.io.layout.choice import UnclearLayout

    source = _open(file, request.sheet, request)
    try:
        analysis = run.analyze(source, request, status=status)
    except UnclearLayout as doubt:
        if doubt.suggestion is None:
            raise
        command = command_line(with_layout(request, doubt.suggestion), file)
        raise InputError(f"{doubt.marked}\nName the ones to use, as in:\n  {command}") from None
    if apply_to is None:
        return analysis
    second = _open(apply_to, apply_sheet, request)
    if apply_sheet is None and request.sheet is not None and len(second.sheets) > 1:
        second = _open(apply_to, request.sheet, request)
    if Path(file).resolve() == Path(apply_to).resolve() and second.sheet == source.sheet:
        raise InputError(
            f"{option('apply_to')} names the table that chose the cutoff. Name another file, or "
            f"another sheet with {option('apply_sheet')}."
        )
    return run.applied_to(analysis, second)


def _open(file: str, sheet: str | None, request: Request) -> Source:
    from rocline.io.reader import open_source

    if file != _STANDARD_INPUT:
        return open_source(file, sheet=sheet, decimal=request.decimal)
    content = sys.stdin.buffer.read()
    return open_source(content, name="standard input", sheet=sheet, decimal=request.decimal)
