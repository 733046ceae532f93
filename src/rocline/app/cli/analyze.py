"""`rocline analyze`"""

from __future__ import annotations

import sys
from typing import Any

import click

from rocline.app.cli.options import JSON, SectionedCommand, announce, flags_of, print_json, under
from rocline.app.cli.status import status_line
from rocline.app.command import command_line
from rocline.app.options import Outputs, Request
from rocline.errors import InputError

_FLAGS = [*flags_of(Request), *flags_of(Outputs), *under("Figures and files", JSON)]
_GATE_FAILED = 3


@click.command(cls=SectionedCommand, params=_FLAGS)
@click.argument("file")
def analyze(file: str, as_json: bool, **options: Any) -> None:
    """Analyse the scores in a file.

    FILE is CSV or TSV (gzipped too), a workbook, Parquet, JSON Lines, SPSS, Stata or SAS; or a
    folder or quoted pattern of parts; or - for standard input. If only one column can be the
    label and one the score, no option is needed. Rows that lack a value are left out and counted.

    \b
    rocline analyze study.xlsx --label outcome --positive ill --score crp --plot roc.png
    rocline analyze study.xlsx --all-scores --lower albumin --report study.html
    rocline analyze loans.csv --label default --score pd --by segment --null-auc 0.8
    rocline analyze train.csv --min-specificity 99% --apply-to test.csv
    """
    from rocline.app import saving
    from rocline.app.analyze import analyze_and_save
    from rocline.app.columns import Unsettled

    outputs = Outputs.of(**{name: options[name] for name in Outputs.options()})
    data: str | bytes = file
    name = None
    if "-" in (file, options["apply_to"]):
        saving.require_writable(outputs, [0])  # it may be redirected from a file
        piped = sys.stdin.buffer.read()
        data, name = (piped, "standard input") if file == "-" else (file, None)
        options["apply_to"] = piped if options["apply_to"] == "-" else options["apply_to"]
    try:
        with status_line() as status:
            study = analyze_and_save(data, options, name, status)
    except Unsettled as doubt:
        command = command_line(doubt.suggestion, file)
        raise InputError(f"{doubt.marked}\nName the ones to use, as in:\n  {command}") from None
    if as_json:
        print_json(study.to_dict())
    else:
        click.echo(repr(study))
    announce(saving.paths_of(outputs).values())
    if not study.passed:
        sys.exit(_GATE_FAILED)
