"""`rocline points`"""

from __future__ import annotations

from pathlib import Path

import click

from rocline.app.cli.options import (
    FIGURE_KINDS,
    JSON,
    LOG_FPR,
    PLOT,
    Flag,
    SectionedCommand,
    rate,
    under,
)
from rocline.errors import InputError, option

_FLAGS = [
    *under(
        "Points",
        Flag("--fpr LIST", "False positive rates."),
        Flag("--specificity LIST", "Specificities, in place of --fpr."),
        Flag("--tpr LIST", "True positive rates (sensitivities).", required=True),
        Flag("--percent", "The rates run from 0 to 100."),
        Flag("--prevalence RATE", "The share of positives, for PPV and NPV.", type=rate),
    ),
    *under(
        "A target point, to be judged against the curve",
        Flag("--target-fpr RATE", "Its false positive rate."),
        Flag("--target-specificity RATE", "Its specificity, in place of --target-fpr."),
        Flag("--target-tpr RATE", "Its true positive rate."),
    ),
    *under(
        "Output",
        JSON,
        PLOT,
        LOG_FPR,
        Flag(
            "--kind KIND",
            "The figure: roc, det or, with --prevalence, pr or gains.",
            type=click.Choice(FIGURE_KINDS[:4], case_sensitive=False),
        ),
    ),
]


@click.command(cls=SectionedCommand, params=_FLAGS)
def points(
    fpr: str | None,
    specificity: str | None,
    tpr: str,
    percent: bool,
    prevalence: float | None,
    target_fpr: str | None,
    target_specificity: str | None,
    target_tpr: str | None,
    as_json: bool,
    plot: Path | None,
    log_fpr: bool,
    kind: str | None,
) -> None:
    """Analyse a curve from its points.

    A LIST is set off by commas, spaces or line breaks, with rates like 0.12 or 12%. The points are
    sorted, and missing corners are added.

    \b
    rocline points --fpr 0.05,0.12,0.25 --tpr 0.45,0.72,0.88 --plot roc.png
    rocline points --specificity "95% 75%" --tpr "45% 88%" --target-fpr 0.1 --target-tpr 0.7
    """
    from rocline.app.cli import outputs
    from rocline.app.points import analyze_points

    if (fpr is None) == (specificity is None):
        raise InputError(f"Give either {option('fpr')} or {option('specificity')}.")
    if plot is None and (kind or log_fpr):
        raise InputError(f"{option('kind' if kind else 'log_fpr')} needs {option('plot')}.")
    outputs.require_writable([plot])
    result = analyze_points(
        specificity if fpr is None else fpr,
        tpr,
        target_fpr=target_fpr,
        target_specificity=target_specificity,
        target_tpr=target_tpr,
        specificity=fpr is None,
        percent=percent,
        prevalence=prevalence,
    )
    files = {}
    if plot is not None:
        from rocline.plotting.saving import figure_bytes

        files[plot] = figure_bytes(
            lambda: result.plot(kind=kind or "roc", log_fpr=log_fpr, prevalence=prevalence),
            outputs.file_format(plot),
        )
    outputs.save(files)
    if as_json:
        outputs.print_json(result.to_dict())
    else:
        click.echo(repr(result))
    outputs.announce(files)
