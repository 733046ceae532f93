"""`rocline power`"""

from __future__ import annotations

from typing import Any

import click

from rocline.app.cli.options import (
    ALTERNATIVE,
    JSON,
    Flag,
    SectionedCommand,
    print_json,
    rate,
    under,
)

_FLAGS = [
    *under(
        "What you expect",
        Flag("--auc AUC", "The true AUC.", type=rate),
        Flag("--sensitivity RATE", "The true sensitivity, in place of an AUC.", type=rate),
        Flag("--specificity RATE", "The true specificity, in place of an AUC.", type=rate),
        Flag("--prevalence RATE", "With either, the share of positives enrolled.", type=rate),
        Flag("--versus AUC", "The true AUC of a second curve.", type=rate),
        Flag("--correlation X", "Of two scores of the same cases, within a class.", type=float),
        Flag("--unpaired", "The two curves come from separate samples."),
        Flag(
            "--spread X", "Positives' standard deviation over negatives'. Default: 1.", type=float
        ),
    ),
    *under(
        "The study",
        Flag("--n-pos N", "The number of positives.", type=int),
        Flag("--n-neg N", "The number of negatives.", type=int),
        Flag("--ratio X", "Negatives per positive. Default: 1.", type=float),
        Flag("--power RATE", "The power to aim for. Default: 0.8.", type=rate),
        Flag("--width X", "Aim for an interval of this full width instead.", type=rate),
    ),
    *under(
        "The test",
        Flag(
            "--null-auc X",
            "The AUC to test against (0.5), or for two curves the difference (0).",
            to="null",
            type=rate,
        ),
        Flag("--null-rate RATE", "The sensitivity or specificity to test against.", type=rate),
        Flag("--alpha RATE", "The significance level. Default: 0.05.", type=rate),
        Flag("--alternative SIDE", "two-sided (the default), greater or less.", type=ALTERNATIVE),
        Flag("--method NAME", "binormal (the default), obuchowski as in pROC, or buderer."),
    ),
    *under("Output", JSON),
]


@click.command(cls=SectionedCommand, params=_FLAGS)
def power(as_json: bool, **options: Any) -> None:
    """Plan a study: its size, its power, or the AUC it can detect.

    Whichever of the three you leave out is solved for.

    \b
    rocline power --auc 0.8 --null-auc 0.7
    rocline power --auc 0.8 --n-pos 40 --n-neg 120
    rocline power --auc 0.85 --versus 0.78 --correlation 0.5
    rocline power --auc 0.8 --width 0.1 --ratio 4
    rocline power --sensitivity 0.9 --width 0.1 --prevalence 0.2
    """
    from rocline.analyses import power as planning
    from rocline.app.document import FORMAT

    plan = planning.power(**{name: value for name, value in options.items() if value is not None})
    if as_json:
        print_json({"format": FORMAT} | plan.to_dict())
    else:
        click.echo(repr(plan))
